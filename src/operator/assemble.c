/* Assembles an operator into a sparse matrix. Each rank adds its element matrices straight into
 * compressed rows, a part of the rows on each core. Several ranks then exchange those entries. */
#include "src/base/memory.h"
#include "src/matrix/sparse/exchange.h"
#include "src/matrix/sparse/sparse.h"
#include "src/operator/operator.h"
#include "src/operator/sparsity.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
  const starsolve_matrix *matrix;
  bool is_symmetric;
  ss_sparsity pattern;
  ss_host_csr rows; /* in the pattern's local numbering, and in double precision until the end */
} assembly;

static bool is_identity_row(const assembly *work, int64_t row) {
  const ss_operator *op = work->matrix->state;
  return op->identity_rows && row < work->matrix->rows.own && op->identity_rows[row];
}

static int32_t row_length(const assembly *work, const ss_sparsity_part *part, int32_t row) {
  const int32_t k = row / work->pattern.unit - part->first;
  const int64_t last = part->start[k + 1] - 1;
  if (work->pattern.sides[SS_OUT].constrained[row] || last < part->start[k])
    return is_identity_row(work, row);
  return part->offsets[last] + ss_sparsity_free_rows(&work->pattern, SS_IN, part->neighbours[last]);
}

static ss_range rows_of(const assembly *work, const ss_sparsity_part *part) {
  return (ss_range){part->first * work->pattern.unit,
                    (part->first + part->count) * work->pattern.unit};
}

static starsolve_status allocate_rows(assembly *work) {
  const ss_sparsity *pattern = &work->pattern;
  ss_host_csr *rows = &work->rows;
  int64_t entries = 0;
  *rows = (ss_host_csr){.scalar = work->matrix->scalar,
                        .height = 1,
                        .width = 1,
                        .rows = (int32_t)ss_ghosts_local_rows(&pattern->sides[SS_OUT].rows),
                        .own = (int32_t)work->matrix->columns.own,
                        .columns = (int32_t)ss_ghosts_local_rows(&pattern->sides[SS_IN].rows)};
  SS_CHECK(SS_NEW_ZEROED(rows->start, (int64_t)rows->rows + 1));
  for (int32_t index = 0; index < pattern->terms->parts.count; index++) {
    const ss_range own = rows_of(work, &pattern->parts[index]);
    for (int32_t row = own.begin; row < own.end; row++) {
      entries += row_length(work, &pattern->parts[index], row);
      rows->start[row + 1] = (int32_t)SS_MIN(entries, INT32_MAX);
    }
  }
  SS_CHECK(ss_matrix_check_size(STARSOLVE_F64, rows->rows, rows->columns, entries));
  SS_CHECK(SS_NEW(rows->index, entries));
  return SS_ALLOCATE(rows->values, entries, sizeof(double), false);
}

/* Sets a row's columns, and its values to 0 or to the identity's. */
static void begin_row(const assembly *work, const ss_sparsity_part *part, int32_t row) {
  const ss_sparsity *pattern = &work->pattern;
  const int32_t first = work->rows.start[row], k = row / pattern->unit - part->first;
  int32_t *index = work->rows.index + first;
  double *values = (double *)work->rows.values + first;
  memset(values, 0, sizeof *values * (work->rows.start[row + 1] - first));
  if (is_identity_row(work, row)) {
    *index = row;
    *values = 1;
  }
  if (pattern->sides[SS_OUT].constrained[row])
    return;
  for (int64_t p = part->start[k]; p < part->start[k + 1]; p++)
    for (int32_t c = 0, column = part->neighbours[p] * pattern->unit; c < pattern->unit; c++)
      if (!pattern->sides[SS_IN].constrained[column + c])
        *index++ = column + c;
}

/* One thread's work on one term. The arrays are by side, and have one cell. */
typedef struct {
  const assembly *work;
  const ss_sparsity_part *part;
  const ss_linearization *term;
  int32_t counts[2], *nodes[2], *signs[2];
} adder;

static starsolve_status check_symmetric(const double *values, int64_t n) {
  double largest = 0, difference = 0;
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i <= j; i++) {
      largest = SS_MAX(largest, fabs(values[j * n + i]));
      difference = SS_MAX(difference, fabs(values[j * n + i] - values[i * n + j]));
    }
  if (!(difference > 1e-10 * largest))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "a function has STARSOLVE_FUNCTION_SYMMETRIC, but a cell's matrix, with entries "
                  "up to %.3g, differs from its transpose by %.3g",
                  largest, difference);
}

/* Where a neighbour's columns start in each row of the part's node k, if it has free ones. */
static int32_t offset_of(const ss_sparsity_part *part, int32_t k, int32_t neighbour) {
  int64_t low = part->start[k];
  for (int64_t count = part->start[k + 1] - low; count > 1; count -= count / 2)
    low += part->neighbours[low + count / 2] <= neighbour ? count / 2 : 0;
  return part->offsets[low];
}

/* Adds the block of the cell's nodes i and j, if the first is the part's. A symmetric matrix is
 * read in its lower triangle alone. */
static inline __attribute__((always_inline)) void
add_block(const adder *self, int32_t unit, const double *entries, int32_t i, int32_t j) {
  const ss_sparsity *pattern = &self->work->pattern;
  const int32_t node = self->nodes[SS_OUT][i], other = self->nodes[SS_IN][j];
  const int32_t k = node - self->part->first;
  if (k < 0 || k >= self->part->count || self->part->start[k] == self->part->start[k + 1])
    return;
  const bool *fixed_rows = pattern->sides[SS_OUT].constrained + (int64_t)node * unit;
  const bool *fixed_columns = pattern->sides[SS_IN].constrained + (int64_t)other * unit;
  const int32_t *start = self->work->rows.start + (int64_t)node * unit;
  const int64_t offset = offset_of(self->part, k, other), height = self->term->counts[SS_OUT];
  const double sign = self->signs[SS_OUT][i] * self->signs[SS_IN][j];
  const bool mirrors = self->work->is_symmetric;
#pragma GCC unroll 3
  for (int64_t a = 0; a < unit; a++) {
    const int64_t row = i + a * self->counts[SS_OUT];
    if (fixed_rows[a])
      continue;
    double *target = (double *)self->work->rows.values + start[a] + offset;
#pragma GCC unroll 3
    for (int64_t b = 0; b < unit; b++) {
      const int64_t column = j + b * self->counts[SS_IN];
      if (!fixed_columns[b])
        *target++ +=
            sign * entries[mirrors && row < column ? row * height + column : column * height + row];
    }
  }
}

/* Mirrored entries of a symmetric matrix get the same terms in the same order, and so are equal. */
static inline __attribute__((always_inline)) void add_blocks(const adder *self, int32_t unit,
                                                             const double *entries) {
  const bool mirrors = self->work->is_symmetric;
  for (int32_t j = 0; j < self->counts[SS_IN]; j++)
    for (int32_t i = mirrors ? j : 0; i < self->counts[SS_OUT]; i++) {
      add_block(self, unit, entries, i, j);
      if (mirrors && i > j)
        add_block(self, unit, entries, j, i);
    }
}

static starsolve_status add_cell(void *argument, int32_t cell, const double *entries) {
  adder *self = argument;
  const ss_term *term = self->term->term;
  const ss_sparsity *pattern = &self->work->pattern;
  if (self->work->is_symmetric && !term->function->builtin)
    SS_CHECK(check_symmetric(entries, self->term->counts[SS_IN]));
  for (ss_side side = SS_IN; side <= SS_OUT; side++)
    self->counts[side] =
        ss_sparsity_cell(pattern, term, side, cell, self->nodes[side], self->signs[side]);
  if (pattern->unit == 1) /* a constant unit unrolls a block */
    add_blocks(self, 1, entries);
  else if (pattern->unit == 3)
    add_blocks(self, 3, entries);
  else
    add_blocks(self, pattern->unit, entries);
  return STARSOLVE_SUCCESS;
}

static starsolve_status add_term(const assembly *work, int32_t index,
                                 const ss_linearization *term) {
  const int64_t most = SS_MAX(term->counts[SS_IN], term->counts[SS_OUT]);
  int32_t *arrays = NULL;
  SS_CHECK(SS_NEW(arrays, 4 * most));
  adder self = {work, &work->pattern.parts[index], term, .nodes = {arrays, arrays + most},
                .signs = {arrays + 2 * most, arrays + 3 * most}};
  const starsolve_status status = ss_linearization_visit(term, index, add_cell, &self);
  ss_free(arrays);
  return status;
}

static int64_t global_row(const ss_ghosts *rows, int64_t local) {
  return local < rows->layout.own ? rows->layout.first + local
                                  : rows->list.rows[local - rows->layout.own];
}

static starsolve_status check_finite(const assembly *work, int32_t row) {
  const double *values = work->rows.values;
  const double limit = ss_scalar_is_single(work->matrix->scalar) ? FLT_MAX : DBL_MAX;
  for (int32_t p = work->rows.start[row]; p < work->rows.start[row + 1]; p++)
    if (!(fabs(values[p]) <= limit))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                      "the operator's entry at row %" PRId64 " and column %" PRId64
                      " is %s (counting from 0)",
                      global_row(&work->pattern.sides[SS_OUT].rows, row),
                      global_row(&work->pattern.sides[SS_IN].rows, work->rows.index[p]),
                      isnan(values[p]) ? "NaN" : "infinite");
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill_parts(const void *argument, ss_range run) {
  const assembly *work = argument;
  for (int32_t index = run.begin; index < run.end; index++) {
    const ss_range rows = rows_of(work, &work->pattern.parts[index]);
    for (int32_t row = rows.begin; row < rows.end; row++)
      begin_row(work, &work->pattern.parts[index], row);
    for (int32_t m = 0; m < work->pattern.term_count; m++)
      SS_CHECK(add_term(work, index, &work->pattern.terms[m]));
    for (int32_t row = rows.begin; row < rows.end; row++)
      SS_CHECK(check_finite(work, row));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status round_to_single(ss_host_csr *rows) {
  float *values = NULL;
  SS_CHECK(SS_NEW(values, rows->start[rows->rows]));
  for (int32_t p = 0; p < rows->start[rows->rows]; p++)
    values[p] = (float)((const double *)rows->values)[p];
  ss_free(rows->values);
  rows->values = values;
  return STARSOLVE_SUCCESS;
}

static starsolve_status assemble_own(assembly *work) {
  SS_CHECK(ss_sparsity_create(work->matrix, &work->pattern));
  SS_CHECK(allocate_rows(work));
  SS_CHECK(ss_row_parts_run(work->matrix->context, &work->pattern.terms->parts, fill_parts, work));
  return ss_scalar_is_single(work->matrix->scalar) ? round_to_single(&work->rows)
                                                   : STARSOLVE_SUCCESS;
}

/* As coordinate triples, of the lower triangle if that is enough. Collective. */
static starsolve_status exchange(const assembly *work, starsolve_matrix **matrix) {
  const starsolve_matrix *op = work->matrix;
  const ss_host_csr *own = &work->rows;
  const int64_t most = own->start[own->rows], size = ss_scalar_size(op->scalar);
  int64_t *rows = NULL, count = 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(op->context, SS_NEW(rows, 2 * most)));
  int64_t *columns = rows + most;
  for (int32_t i = 0; i < own->rows; i++)
    for (int32_t p = own->start[i]; p < own->start[i + 1]; p++) {
      rows[count] = global_row(&work->pattern.sides[SS_OUT].rows, i);
      columns[count] = global_row(&work->pattern.sides[SS_IN].rows, own->index[p]);
      memmove((char *)own->values + count * size, (char *)own->values + p * size, (size_t)size);
      count += !work->is_symmetric || rows[count] >= columns[count];
    }
  SS_TRY(starsolve_matrix_create_coo(
      op->context, op->scalar, op->rows.own, op->columns.own, count, rows, columns, own->values,
      STARSOLVE_INDEX64 | STARSOLVE_OWN_SIZES | (work->is_symmetric ? STARSOLVE_LOWER : 0),
      matrix));
done:
  ss_free(rows);
  return status;
}

starsolve_status starsolve_operator_assemble(const starsolve_matrix *op,
                                             starsolve_matrix **matrix) {
  SS_REQUIRE_RESULT(matrix);
  SS_CHECK(ss_operator_check(op, __func__));
  const ss_operator *state = op->state;
  assembly work = {op, op->hermitian, .pattern = {ss_sparsity_unit(state), state->count}};
  ss_linearization *terms = NULL;
  starsolve_status status = ss_operator_check_entries(op);
  SS_TRY(ss_ranks_agree(op->context, status ? status : SS_NEW_ZEROED(terms, state->count)));
  work.pattern.terms = terms;
  for (int32_t m = 0; m < state->count; m++) {
    work.is_symmetric &= state->summands[m].term->pair[SS_IN] != NULL;
    SS_TRY(ss_linearization_open(&state->summands[m], status, SS_WHOLE_CELL, work.pattern.unit,
                                 &terms[m]));
  }
  SS_TRY(ss_ranks_agree(op->context, assemble_own(&work)));
  SS_TRY(op->context->ranks > 1
             ? exchange(&work, matrix)
             : ss_sparse_adopt(op->context, status, work.is_symmetric, &work.rows, matrix));
  if (ss_matrix_is_sparse(*matrix))
    ss_matrix_drop_value_map(*matrix);
done:
  for (int32_t m = 0; terms && m < state->count; m++)
    ss_linearization_close(&terms[m]);
  ss_free(terms);
  ss_sparsity_free(&work.pattern);
  ss_host_csr_free(&work.rows);
  return ss_matrix_destroy_on_failure(status, matrix);
}

starsolve_status ss_operator_local(const starsolve_matrix *matrix, starsolve_matrix **local) {
  starsolve_matrix *assembled = NULL;
  SS_CHECK(starsolve_operator_assemble(matrix, &assembled));
  const starsolve_status status = assembled->kind->local(assembled, local);
  starsolve_matrix_destroy(assembled);
  return status;
}
