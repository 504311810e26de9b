/* A matrix that every rank knows whole, and a preconditioner of it on the ranks' shares. */
#ifndef TESTS_PRECOND_RIG_H
#define TESTS_PRECOND_RIG_H

#include "src/precond/precond.h"
#include "tests/ranks.h"
#include "tests/systems.h"

typedef double complex number;

enum { JACOBI, POINT_BLOCK, CHEBYSHEV, IC, ILU };
static const char *const kind_names[] = {"jacobi", "point_block", "chebyshev", "ic", "ilu"};

/* Triples in any order, without duplicates. */
static inline test_system empty_system(starsolve_scalar scalar, int n, int capacity) {
  return (test_system){scalar,
                       n,
                       0,
                       capacity,
                       zeros(capacity, sizeof(int)),
                       zeros(capacity, sizeof(int)),
                       zeros(capacity, sizeof(number))};
}

/* Of a dense matrix by rows, whose zeros are not stored. */
static inline test_system sparse_of(starsolve_scalar scalar, int n, const number *dense) {
  test_system a = empty_system(scalar, n, n * n + 1);
  for (int p = 0; p < n * n; p++)
    if (dense[p] != 0)
      add_entry(&a, p / n, p % n, dense[p]);
  return a;
}

typedef struct {
  const test_system *a;
  starsolve_matrix *matrix;
  ss_sequence sequence;
  ss_options options;
  ss_precond_request request;
  ss_precond_stats stats;
  ss_map *inverse;
  double *block_of; /* names each row's rank and block */
} rig;

/* Where a rank's rows start. The shares are uneven, and the second of three ranks has none. */
static inline int share_start(const starsolve_context *context, int n, int unit, int of_rank) {
  return of_rank == 0 ? 0 : of_rank == context->ranks ? n : n / unit * 3 / 5 * unit;
}

/* Messages count from 1. The options give the device, the blocks and the point size. */
static inline void rig_open(rig *r, starsolve_context *context, const test_system *a,
                            const char *options) {
  *r = (rig){.a = a, .options = context->options, .block_of = zeros(a->n, sizeof(double))};
  MUST(ss_options_parse(&r->options, options));
  const int unit = r->options.point_size, first = share_start(context, a->n, unit, context->rank);
  const int own = share_start(context, a->n, unit, context->rank + 1) - first;
  test_system mine = empty_system(a->scalar, a->n, a->entries);
  for (int p = 0; p < a->entries; p++)
    if (a->row[p] >= first && a->row[p] < first + own)
      add_entry(&mine, a->row[p] + 1, a->column[p] + 1, a->value[p]);
  void *values = zeros(mine.entries, size_of(a->scalar));
  MUST(starsolve_matrix_create_coo(context, a->scalar, own, own, mine.entries, mine.row,
                                   mine.column, values, STARSOLVE_ONE_BASED | STARSOLVE_OWN_SIZES,
                                   &r->matrix));
  free(values);
  values = narrow(a->scalar, mine.value, mine.entries);
  MUST(starsolve_matrix_set_values(r->matrix, values)); /* which lets NaN in */
  free(values);
  free_system(&mine);
  const ss_place place = r->options.device == SS_DEVICE_CUDA ? SS_ON_CUDA : SS_ON_CPU;
  ss_sequence_init(&r->sequence, context);
  r->request = (ss_precond_request){
      r->matrix, NULL, &r->options, {&r->sequence, place, 0, 0}, .definite = false};
  const ss_map_use use = {SS_PLAIN, place, r->options.blocks > 0 ? r->options.blocks : 1, unit};
  MUST(r->matrix->kind->open(r->matrix, use, &r->request.map));
  const ss_cut *cut = &r->request.map->rows;
  for (int b = 0; b < cut->blocks; b++)
    for (int64_t i = cut->start[b]; i < cut->start[b + 1]; i++)
      r->block_of[first + i] = context->rank * SS_MOST_BLOCKS + b;
  ss_ranks_all_reduce(context, SS_REDUCE_SUM, r->block_of, a->n);
}

static inline starsolve_status rig_set_up(rig *r, int32_t kind, bool definite) {
  ss_map_close(r->inverse);
  r->request.definite = definite;
  int32_t value = SS_PRECOND_AUTO;
  while (strcmp(ss_options_precond_name(value), kind_names[kind]) != 0)
    value++;
  return ss_precond_open(ss_precond_of(value), &r->request, &r->stats, &r->inverse);
}

static inline void rig_close(rig *r) {
  ss_map_close(r->inverse);
  ss_map_close(r->request.map);
  ss_sequence_close(&r->sequence);
  starsolve_matrix_destroy(r->matrix);
  free(r->block_of);
}

/* This rank's rows of a whole vector, as blocks of one slab. */
static inline ss_column rig_column(const rig *r, const number *whole) {
  const ss_layout rows = r->matrix->rows;
  const int64_t bytes = rows.own * (int64_t)size_of(r->a->scalar);
  ss_slab slab = ss_slab_create(r->matrix->context->pool, bytes, NULL);
  void *values = narrow(r->a->scalar, whole + rows.first, rows.own);
  memcpy(ss_slab_acquire(slab, STARPU_W), values, bytes);
  ss_slab_release(slab);
  free(values);
  return ss_column_over(ss_span_of(slab), r->a->scalar, &r->request.map->rows);
}

/* The reverse, into a new array. It destroys the column. */
static inline number *rig_gather(rig *r, const ss_column *column) {
  const ss_layout rows = r->matrix->rows;
  number *whole = zeros(r->a->n, sizeof *whole);
  MUST(ss_sequence_wait(&r->sequence, NULL));
  const void *values = ss_slab_acquire(column->spans[0].slab, STARPU_R);
  for (int64_t i = 0; i < rows.own; i++)
    whole[rows.first + i] = widen(r->a->scalar, values, i);
  ss_slab_release(column->spans[0].slab);
  ss_slab_destroy(column->spans[0].slab);
  ss_ranks_all_reduce(r->matrix->context, SS_REDUCE_SUM, (double *)whole, 2 * (int64_t)r->a->n);
  return whole;
}

static inline number *random_vector(const test_system *a) {
  number *v = zeros(a->n, sizeof *v);
  for (int i = 0; i < a->n; i++)
    v[i] = random_value(a->scalar);
  return v;
}

/* The preconditioner times b, in a new array: at once, and then recorded and run twice. Where those
 * differ in any bit, it is NaN. */
static inline number *rig_apply(rig *r, const number *b) {
  const int n = r->a->n;
  number *poison = zeros(n, sizeof *poison);
  for (int i = 0; i < n; i++)
    poison[i] = NAN;
  const ss_column x = rig_column(r, b), y = rig_column(r, poison), again = rig_column(r, poison);
  ss_program *program = NULL;
  MUST(r->inverse->apply(r->inverse, r->request.queue, &x, &y, NULL));
  MUST(ss_program_begin(&r->sequence, true, &program));
  MUST(ss_program_end(program, r->inverse->apply(r->inverse, r->request.queue, &x, &again, NULL)));
  ss_program_submit(program, 2);
  number *result = rig_gather(r, &y), *repeated = rig_gather(r, &again);
  for (int i = 0; i < n; i++)
    result[i] = result[i] == repeated[i] ? result[i] : NAN;
  ss_program_destroy(program);
  ss_slab_destroy(x.spans[0].slab);
  free(poison), free(repeated);
  return result;
}

/* A x, in a new array; with `block_of`, only the entries within the blocks count. */
static inline number *times(const test_system *a, const double *block_of, const number *x) {
  number *y = zeros(a->n, sizeof *y);
  for (int p = 0; p < a->entries; p++)
    if (!block_of || block_of[a->row[p]] == block_of[a->column[p]])
      y[a->row[p]] += a->value[p] * x[a->column[p]];
  return y;
}

/* Whether they differ by at most so many roundings of the largest entry. It frees `found`. */
static inline bool agrees(const test_system *a, number *found, const number *expected,
                          double roundings) {
  double largest = 0;
  int wrong = 0;
  for (int i = 0; i < a->n; i++)
    largest = fmax(largest, cabs(expected[i]));
  for (int i = 0; i < a->n; i++)
    if (!(cabs(found[i] - expected[i]) <= roundings * epsilon_of(a->scalar) * largest) && !wrong++)
      tap_note("row %d: %.17g%+gi, not %.17g%+gi", i, creal(found[i]), cimag(found[i]),
               creal(expected[i]), cimag(expected[i]));
  free(found);
  return wrong == 0;
}

/* Whether the preconditioner inverts m, for a random vector. */
static inline bool rig_inverts(rig *r, const test_system *m, const double *block_of,
                               double roundings) {
  number *b = random_vector(m), *y = rig_apply(r, b);
  const bool good = agrees(m, times(m, block_of, y), b, roundings);
  free(b), free(y);
  return good;
}

/* Each checks one family, with options that name a device and a number of blocks. */
typedef void (*rig_check)(starsolve_context *context, starsolve_scalar scalar, const char *options);

#endif
