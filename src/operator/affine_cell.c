/* The element matrix of an affine cell, by the tensor representation (Kirby and Logg). A built-in
 * function with constant coefficients is there one matrix D times each point's weight, so
 *   A(n, m) = the sum over a and b of D(a, b) K(a, b, n, m),
 * where K is the integral of number a of function n times number b of function m over the
 * reference cell. That is computed once. */
#include "codelets/common/blas.h"
#include "codelets/operator/tables.h"
#include "src/base/memory.h"
#include "src/operator/element_matrix.h"

#include <string.h>

/* Beyond this the whole K leaves the cache, and sum factorization is faster. */
enum { MOST_NODES = 125 };
enum { LANES = 4, MOST_TERMS = 16 }; /* an H1 function has a value and up to 3 derivatives */

static bool has_constant_coefficients(const ss_term *term) {
  bool constant = term->function->builtin && term->geometry.basis && term->pair[SS_IN] &&
                  term->pair[SS_IN]->basis && term->pair[SS_IN]->basis->continuity == STARSOLVE_H1;
  for (const ss_binding *u = term->bindings[SS_IN]; u < term->bindings[SS_IN] + term->counts[SS_IN];
       u++)
    constant &= !u->vector || (!u->basis && u->restriction->nodes == 1);
  return constant;
}

/* The entries of one K(a, b): for all m and n, or for m = n. It is filled up to whole vectors. */
static int64_t block_size(const ss_linearization *work) {
  const int64_t nodes = work->term->pair[SS_IN]->restriction->nodes;
  return ((work->form == SS_WHOLE_CELL ? nodes * nodes : nodes) + LANES - 1) / LANES * LANES;
}

/* Column m of every K(a, b). */
static void integrate_column(const ss_linearization *work, const ss_tables *tables, int32_t m,
                             double *scratch) {
  const int64_t numbers = ss_binding_numbers(work->term->pair[SS_IN]), points = tables->points;
  double *unit = scratch, *at_points = unit + tables->nodes, *rest = at_points + numbers * points;
  memset(unit, 0, sizeof *unit * tables->nodes);
  unit[m] = 1;
  ss_tables_evaluate(tables, false, unit, at_points, rest);
  ss_tables_evaluate(tables, true, unit, at_points + tables->value_size * points, rest);
  for (int64_t k = 0; k < numbers * points; k++)
    at_points[k] *= work->term->rule->weights[k % points];
  for (int32_t a = 0; a < numbers; a++)
    for (int32_t b = 0; b < numbers; b++)
      ss_tables_integrate(tables, a, -1, at_points + b * points,
                          work->reference + (a * numbers + b) * block_size(work) +
                              (int64_t)m * tables->nodes,
                          rest);
}

starsolve_status ss_affine_prepare(ss_linearization *work) {
  const ss_term *term = work->term;
  const bool whole = work->form == SS_WHOLE_CELL;
  if (!has_constant_coefficients(term) ||
      (whole && term->pair[SS_IN]->restriction->nodes > MOST_NODES))
    return STARSOLVE_SUCCESS;
  const ss_tables *tables = ss_basis_host_tables(term->pair[SS_IN]->basis);
  const int32_t numbers = ss_binding_numbers(term->pair[SS_IN]);
  double *scratch = NULL;
  SS_CHECK(SS_NEW_ZEROED(work->reference, block_size(work) * numbers * numbers));
  SS_CHECK(SS_NEW(scratch,
                  tables->nodes + (int64_t)numbers * tables->points + ss_tables_scratch(tables)));
  for (int32_t m = 0; whole && m < tables->nodes; m++)
    integrate_column(work, tables, m, scratch);
  for (int32_t k = 0; !whole && k < numbers * numbers; k++)
    ss_tables_integrate(tables, k / numbers, k % numbers, term->rule->weights,
                        work->reference + k * block_size(work), scratch);
  ss_free(scratch);
  return STARSOLVE_SUCCESS;
}

int64_t ss_affine_scratch(const ss_linearization *work) {
  const int64_t in = work->qfunction->in_size;
  return work->reference ? in + in * work->qfunction->out_size + block_size(work) : 0;
}

/* D(o, i) is at [i * out_size + o]. The active numbers of `in` are zero, and are left so. */
static void differentiate(const ss_linearization *work, int32_t cell, double *in, double *D) {
  const ss_term *term = work->term;
  for (int32_t k = 0; k < term->counts[SS_IN]; k++)
    if (work->passive[k])
      ss_restriction_gather(term->bindings[SS_IN][k].restriction, cell, work->passive[k],
                            in + term->bindings[SS_IN][k].value_at);
  ss_geometry_factors(term, SS_GEOMETRY_AFFINE, cell,
                      in + term->point_layouts[SS_GEOMETRY_STORED].factors_at, NULL);
  ss_qfunction_columns(work->qfunction, term->parameters, work->active, work->places, in, D);
}

/* The pairs of numbers (a, b) that the function has: where D(a, b) is for the first components, how
 * far on it is for each further one, and K(a, b). */
typedef struct {
  int32_t count;
  int64_t at[MOST_TERMS], row_step[MOST_TERMS], column_step[MOST_TERMS];
  const double *K[MOST_TERMS];
} pairs;

static void list_pairs(const ss_linearization *work, pairs *list) {
  const ss_binding *u = work->term->pair[SS_IN], *v = work->term->pair[SS_OUT];
  const int64_t numbers = ss_binding_numbers(u), size = block_size(work);
  const int64_t height = work->qfunction->out_size, d = numbers - 1;
  list->count = 0;
  for (int64_t b = u->value_at < 0; b < (u->derivative_at < 0 ? 1 : numbers); b++)
    for (int64_t a = v->value_at < 0; a < (v->derivative_at < 0 ? 1 : numbers); a++) {
      const int32_t k = list->count++;
      list->at[k] = (b ? u->derivative_at + b - 1 : u->value_at) * height +
                    (a ? v->derivative_at + a - 1 : v->value_at);
      list->row_step[k] = a ? d : 1;
      list->column_step[k] = (b ? d : 1) * height;
      list->K[k] = work->reference + (a * numbers + b) * size;
    }
}

static SS_ALWAYS_INLINE void combine(const pairs *list, const double *D, int64_t row,
                                     int64_t column, int64_t size, double *restrict block) {
  double factors[MOST_TERMS];
  for (int32_t k = 0; k < list->count; k++)
    factors[k] = D[list->at[k] + row * list->row_step[k] + column * list->column_step[k]];
  for (int64_t first = 0; first < size; first += LANES) {
    double sums[LANES] = {0};
    for (int32_t k = 0; k < list->count; k++)
#pragma omp simd
      for (int32_t lane = 0; lane < LANES; lane++)
        sums[lane] += factors[k] * list->K[k][first + lane];
    memcpy(block + first, sums, sizeof sums);
  }
}

/* A short run of a constant length is copied without a call. */
static SS_ALWAYS_INLINE void copy(double *target, const double *source, int64_t count) {
  if (count == LANES)
    memcpy(target, source, sizeof(double[LANES]));
  else
    memcpy(target, source, sizeof *source * count);
}

SS_VECTORIZED static void combine_all(const ss_linearization *work, const double *D, double *block,
                                      double *entries) {
  const starsolve_restriction *r = work->term->pair[SS_IN]->restriction;
  const int64_t nodes = r->nodes, components = r->components, size = block_size(work);
  pairs list;
  list_pairs(work, &list);
  for (int64_t row = 0; row < components; row++)
    for (int64_t column = 0; column < components; column++) {
      if (work->form == SS_NODE_DIAGONALS && row != column)
        continue;
      combine(&list, D, row, column, size, block);
      if (work->form != SS_WHOLE_CELL)
        copy(entries + (row * components + column) * nodes, block, nodes);
      for (int64_t m = 0; work->form == SS_WHOLE_CELL && m < nodes; m++)
        copy(entries + ((column * nodes + m) * components + row) * nodes, block + m * nodes, nodes);
    }
}

void ss_affine_entries(const ss_linearization *work, int32_t cell, double *scratch,
                       double *entries) {
  const int64_t in = work->qfunction->in_size;
  double *D = scratch + in;
  differentiate(work, cell, scratch, D);
  combine_all(work, D, D + in * work->qfunction->out_size, entries);
}
