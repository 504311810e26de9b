/* Whether a matrix agrees with the expanded problem that it should be. */
#ifndef TESTS_MATRIX_AGREEMENT_H
#define TESTS_MATRIX_AGREEMENT_H

#include "src/vector/vector.h"
#include "tests/matrix/problem.h"

/* Notes what has failed. Callers go on, since the other ranks do. */
#define HOLDS(condition) holds(condition, #condition, __LINE__)

static inline bool holds(bool condition, const char *text, int line) {
  if (!condition)
    tap_note("rank %d, line %d: %s", rank, line, text);
  return condition;
}

static inline number *product_of(const problem *a, int how, const number *x, int64_t columns) {
  const int64_t from = how ? a->rows : a->columns, to = how ? a->columns : a->rows;
  number *y = zeroed(to * columns, sizeof *y);
  for (int64_t j = 0; j < columns; j++)
    for (const triple *t = a->given; t < a->given + a->count; t++)
      y[j * to + (how ? t->column : t->row)] +=
          (how == STARSOLVE_ADJOINT ? conj(t->value) : t->value) *
          x[j * from + (how ? t->row : t->column)];
  return y;
}

typedef struct {
  number *x, *y; /* whole */
  starsolve_vector *input, *output;
  int64_t total, first; /* of y */
} operands;

static inline operands make_operands(starsolve_context *context, const problem *a, int how,
                                     int64_t columns) {
  const int64_t total[] = {a->columns, a->rows}, first[] = {a->first_column, a->first_row};
  const int64_t own[] = {a->own_columns, a->own_rows}, from = how != 0, to = !from;
  operands on = {draw_values(a->scalar, total[from] * columns), .total = total[to],
                 .first = first[to]};
  on.y = product_of(a, how, on.x, columns);
  on.input = vector_of(context, a->scalar, on.x, total[from], first[from], own[from], columns);
  on.output = vector_of(context, a->scalar, NULL, total[to], first[to], own[to], columns);
  MUST(starsolve_vector_fill(on.output, NAN, 0));
  return on;
}

static inline void free_operands(operands *on) {
  starsolve_vector_destroy(on->input);
  starsolve_vector_destroy(on->output);
  free(on->x), free(on->y);
}

static inline bool product_agrees(const starsolve_matrix *matrix, const problem *a, int how,
                                  int64_t columns) {
  operands on = make_operands(matrix->context, a, how, columns);
  MUST(starsolve_matrix_apply_as(matrix, (starsolve_transposition)how, on.input, on.output));
  const bool same = HOLDS(vector_is(on.output, on.y, on.total, on.first));
  free_operands(&on);
  return same;
}

static inline bool residual_agrees(const starsolve_matrix *matrix, const problem *a) {
  operands on = make_operands(matrix->context, a, STARSOLVE_PLAIN, 2);
  number *b = draw_values(a->scalar, 2 * a->rows);
  starsolve_vector *right =
      vector_of(matrix->context, a->scalar, b, a->rows, a->first_row, a->own_rows, 2);
  MUST(starsolve_matrix_residual(matrix, right, on.input, on.output));
  for (int64_t i = 0; i < 2 * a->rows; i++)
    b[i] -= on.y[i];
  const bool same = HOLDS(vector_is(on.output, b, a->rows, a->first_row));
  starsolve_vector_destroy(right);
  free_operands(&on);
  free(b);
  return same;
}

/* As a solver uses it: recorded, run twice, with the dot product if there is one. */
static inline bool map_agrees(const starsolve_matrix *matrix, const problem *a, int how,
                              int32_t blocks) {
  starsolve_context *context = matrix->context;
  operands on = make_operands(context, a, how, 1);
  ss_sequence sequence;
  ss_sequence_init(&sequence, context);
  const ss_queue queue = {&sequence, ss_matrix_queue(matrix).place, 0, 0};
  ss_map *map = NULL;
  ss_program *program = NULL;
  MUST(matrix->kind->open(matrix, (ss_map_use){(ss_transposition)how, queue.place, blocks, 3},
                          &map));
  bool same = HOLDS(map->rows.blocks == blocks && map->gives_dots == (a->rows == a->columns));
  const ss_column x = ss_column_over(ss_vector_span(on.input, 0), a->scalar, &map->columns);
  const ss_column y = ss_column_over(ss_vector_span(on.output, 0), a->scalar, &map->rows);
  const ss_cut one_each = ss_cut_evenly(blocks, blocks);
  ss_column dots = ss_column_create(context->pool, STARSOLVE_C64, &one_each);
  MUST(ss_program_begin(&sequence, true, &program));
  MUST(
      ss_program_end(program, map->apply(map, queue, &x, &y, map->gives_dots ? dots.spans : NULL)));
  ss_program_submit(program, 2);
  MUST(ss_sequence_wait(&sequence, NULL));
  same &= HOLDS(vector_is(on.output, on.y, on.total, on.first));
  number dot = 0, part = 0;
  for (int32_t b = 0; b < blocks; b++) {
    same &= HOLDS(map->rows.start[b] % 3 == 0);
    if (map->gives_dots)
      MUST(ss_slab_read(dots.spans[b].slab, sizeof part, 1, &part, 0));
    dot += part;
  }
  ranks_sum((double *)&dot, 2);
  for (int64_t i = 0; map->gives_dots && i < a->rows; i++)
    dot -= conj(on.x[i]) * on.y[i];
  ss_program_destroy(program);
  ss_map_close(map);
  ss_sequence_close(&sequence);
  ss_column_destroy(&dots);
  free_operands(&on);
  return HOLDS(dot == 0) && same;
}

/* By rows. */
typedef struct {
  number *values;
  bool *stored;
} dense;

static inline dense dense_of(const problem *a) {
  dense d = {zeroed(a->rows * a->columns, sizeof(number)), zeroed(a->rows * a->columns, 1)};
  for (const triple *t = a->given; t < a->given + a->count; t++) {
    d.values[t->row * a->columns + t->column] += t->value;
    d.stored[t->row * a->columns + t->column] = true;
  }
  return d;
}

/* Against `columns` columns of the rank's rows, from `first` on. */
static inline bool rows_agree(const starsolve_matrix *matrix, const problem *a, dense d,
                              int64_t first, int64_t columns) {
  const int64_t nnz = (int64_t)stat_of(matrix, "nnz.own");
  int64_t *start = zeroed(a->own_rows + 1, 8), *index = zeroed(nnz, 8), p = 0;
  void *values = zeroed(nnz, sizeof(number));
  MUST(starsolve_matrix_get_csr(matrix, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, start, index,
                                values));
  bool same = start[0] == 1;
  for (int64_t i = 0; i < a->own_rows && same; i++) {
    for (int64_t j = 0, at = (a->first_row + i) * a->columns + first; j < columns; j++, at++)
      if (d.stored[at]) {
        same = same && p < nnz && index[p] == j + 1 && load(a->scalar, values, p) == d.values[at];
        p++;
      }
    same &= start[i + 1] == p + 1;
  }
  free(start), free(index), free(values);
  return HOLDS(same && p == nnz);
}

static inline bool norms_agree(const starsolve_matrix *matrix, const problem *a, dense d) {
  const starsolve_norm norms[] = {STARSOLVE_NORM_1, STARSOLVE_NORM_INFINITY,
                                  STARSOLVE_NORM_FROBENIUS};
  double *sums = zeroed(a->rows + a->columns, sizeof *sums), expected[3] = {0, 0, 0}, found = -1;
  for (int64_t i = 0; i < a->rows; i++)
    for (int64_t j = 0; j < a->columns; j++) {
      const double size = cabs(d.values[i * a->columns + j]);
      expected[0] = fmax(expected[0], sums[a->rows + j] += size);
      expected[1] = fmax(expected[1], sums[i] += size);
      expected[2] = hypot(expected[2], size);
    }
  bool same = true;
  for (int k = 0; k < 3; k++) {
    MUST(starsolve_matrix_norm(matrix, norms[k], &found));
    same &= HOLDS(fabs(found - expected[k]) <= 1e-13 * expected[k]);
  }
  free(sums);
  return same;
}

static inline bool diagonal_agrees(const starsolve_matrix *matrix, const problem *a, dense d,
                                   int32_t size) {
  const int64_t own = a->own_rows, first = a->first_row;
  number *expected = zeroed(own * size, sizeof *expected);
  for (int64_t i = 0; i < own; i++)
    for (int64_t k = 0, j = i - i % size; k < size && j < own; k++, j++)
      expected[i * size + k] = d.values[(first + i) * a->columns + first + j];
  starsolve_vector *found = vector_of(matrix->context, a->scalar, NULL, 0, 0, own * size, 1);
  MUST(starsolve_vector_fill(found, NAN, 0));
  MUST(size == 1 ? starsolve_matrix_get_diagonal(matrix, found)
                 : matrix->kind->diagonal(matrix, ss_matrix_queue(matrix), size,
                                          ss_vector_span(found, 0)));
  const bool same = HOLDS(vector_is(found, expected, 0, 0));
  starsolve_vector_destroy(found);
  free(expected);
  return same;
}

/* The sizes and entries, of the matrix and of its block, and what it claims of its symmetry. */
static inline bool entries_agree(const starsolve_matrix *matrix, const problem *a,
                                 bool with_norms) {
  int64_t found[6], nnz = 0;
  MUST(starsolve_matrix_get_shape(matrix, NULL, &found[0], &found[1]));
  MUST(starsolve_matrix_get_range(matrix, &found[2], &found[3], &found[4], &found[5]));
  const int64_t sizes[] = {a->own_rows,     a->own_columns, a->first_row,
                           a->first_column, a->rows,        a->columns};
  const dense d = dense_of(a);
  bool same = HOLDS(memcmp(found, sizes, sizeof sizes) == 0), truthful = true;
  for (int64_t at = 0; at < a->rows * a->columns; at++) {
    nnz += d.stored[at];
    if (matrix->hermitian)
      truthful &= d.values[at] == conj(d.values[at % a->rows * a->rows + at / a->rows]);
  }
  same &= HOLDS(truthful && stat_of(matrix, "nnz") == (double)nnz);
  starsolve_matrix *block = NULL;
  MUST(starsolve_matrix_get_block(matrix, &block));
  same &= rows_agree(matrix, a, d, 0, a->columns);
  same &= rows_agree(block, a, d, a->first_column, a->own_columns);
  same &= HOLDS(block->version == matrix->version && block->context->ranks == 1);
  starsolve_matrix_destroy(block);
  for (int32_t size = 1; with_norms && a->rows == a->columns && size <= 3; size += 2)
    same &= diagonal_agrees(matrix, a, d, size);
  if (with_norms)
    same &= norms_agree(matrix, a, d);
  free(d.values), free(d.stored);
  return same;
}

#endif
