/* Applies an element restriction or its transpose on the host, counts each row's multiplicity,
 * and finds nodes of one cell that share a row. */
#include "src/base/memory.h"
#include "src/operator/element/row_parts.h"
#include "src/vector/vector.h"

starsolve_status ss_check_real_column(const starsolve_vector *vector, const char *name,
                                      ss_layout layout, bool writes) {
  if (!vector)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s is NULL", name);
  if (vector->scalar != STARSOLVE_F32 && vector->scalar != STARSOLVE_F64)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s is %s, but must be f32 or f64", name,
                    ss_scalar_name(vector->scalar));
  SS_CHECK(ss_vector_check_free(vector, name, writes));
  return ss_vector_check_layout(vector, name, vector->scalar, layout, 1);
}

/* What a value is multiplied by, and its row in the local numbering. */
static int32_t factor_of(const starsolve_restriction *r, int32_t cell, int32_t node,
                         int32_t component, int64_t *row) {
  *row = ss_ghosts_local(&r->ghosts, ss_restriction_row(r, cell, node, component));
  return r->constrained && r->constrained[*row] ? 0 : ss_restriction_sign(r, cell, node);
}

void ss_restriction_gather(const starsolve_restriction *restriction, int32_t cell,
                           const double *local, double *nodal) {
  int64_t row = 0;
  for (int32_t c = 0; c < restriction->components; c++)
    for (int32_t n = 0; n < restriction->nodes; n++) {
      const int32_t factor = factor_of(restriction, cell, n, c, &row);
      *nodal++ = factor ? factor * local[row] : 0;
    }
}

typedef struct {
  const starsolve_restriction *restriction;
  starsolve_scalar scalar;
  const char *values; /* NULL for ones */
  ss_row_parts parts;
  double *sums;
} summation;

static starsolve_status sum_parts(const void *argument, ss_range run) {
  const summation *work = argument;
  const starsolve_restriction *r = work->restriction;
  for (int32_t index = run.begin; index < run.end; index++) {
    const ss_row_part part = ss_row_parts_at(&work->parts, index);
    for (int32_t cell = 0; cell < r->cells; cell++) {
      if (!ss_row_parts_meet(&work->parts, index, cell))
        continue;
      int64_t k = (int64_t)cell * ss_restriction_cell_size(r), row = 0;
      for (int32_t c = 0; c < r->components; c++)
        for (int32_t n = 0; n < r->nodes; n++, k++) {
          const int32_t factor = factor_of(r, cell, n, c, &row);
          if (factor && ss_row_part_has(part, row))
            work->sums[row] +=
                work->values ? factor * ss_scalar_load(work->scalar, work->values, k).real : 1;
        }
    }
  }
  return STARSOLVE_SUCCESS;
}

/* The transpose, of the cells' values or else of ones. */
static starsolve_status sum_cells(const starsolve_restriction *r, starsolve_status status,
                                  const starsolve_vector *x, double **sums) {
  starsolve_context *context = r->ghosts.context;
  summation work = {.restriction = r};
  *sums = NULL;
  if (!status)
    status = SS_NEW_ZEROED(*sums, ss_ghosts_local_rows(&r->ghosts));
  SS_TRY(ss_ranks_agree(context, status ? status : ss_row_parts_create(&r, 1, 1, &work.parts)));
  work.sums = *sums;
  if (x) {
    work.scalar = x->scalar;
    work.values = (const char *)ss_slab_acquire(x->slab, STARPU_R) + x->offset;
  }
  status = ss_row_parts_run(context, &work.parts, sum_parts, &work);
  if (x)
    ss_slab_release(x->slab);
  SS_TRY(ss_ghosts_reduce(&r->ghosts, status ? status : ss_sequence_peek(&context->sequence), 1,
                          *sums + r->ghosts.layout.own, *sums));
done:
  ss_free(work.parts.of_cell);
  return status;
}

starsolve_status ss_restriction_multiplicity(const starsolve_restriction *restriction,
                                             starsolve_status status, double **multiplicity) {
  return sum_cells(ss_restriction_root(restriction), status, NULL, multiplicity);
}

static starsolve_status check_cell_values(const starsolve_restriction *r,
                                          const starsolve_vector *vector, const char *name,
                                          bool writes) {
  ss_layout layout = vector ? vector->layout : r->ghosts.layout;
  layout.own = (int64_t)r->cells * ss_restriction_cell_size(r);
  return ss_check_real_column(vector, name, layout, writes);
}

static starsolve_status deliver(starsolve_status status, double *values, starsolve_vector *target) {
  if (!status)
    ss_span_store(ss_vector_span(target, 0), target->scalar, target->rows, values);
  ss_free(values);
  return status;
}

starsolve_status starsolve_restriction_apply(const starsolve_restriction *restriction,
                                             const starsolve_vector *x, starsolve_vector *y) {
  SS_REQUIRE(restriction);
  const int64_t size = ss_restriction_cell_size(restriction);
  double *local = NULL, *values = NULL;
  starsolve_status status = ss_check_real_column(x, "x", restriction->ghosts.layout, false);
  if (!status)
    status = check_cell_values(restriction, y, "y", true);
  if (!status)
    status = SS_NEW(values, restriction->cells * size);
  status = ss_ranks_agree(restriction->ghosts.context, status);
  if (!status)
    status = ss_ghosts_read(&restriction->ghosts, status, x, &local);
  for (int32_t cell = 0; !status && cell < restriction->cells; cell++)
    ss_restriction_gather(restriction, cell, local, values + cell * size);
  ss_free(local);
  return deliver(status, values, y);
}

starsolve_status starsolve_restriction_apply_transpose(const starsolve_restriction *restriction,
                                                       const starsolve_vector *x,
                                                       starsolve_vector *y) {
  SS_REQUIRE(restriction);
  double *sums = NULL;
  starsolve_status status = check_cell_values(restriction, x, "x", false);
  if (!status)
    status = ss_check_real_column(y, "y", restriction->ghosts.layout, true);
  status = sum_cells(restriction, status, x, &sums);
  return deliver(status, sums, y);
}

starsolve_status starsolve_restriction_get_multiplicity(const starsolve_restriction *restriction,
                                                        starsolve_vector *multiplicity) {
  SS_REQUIRE(restriction);
  double *sums = NULL;
  const starsolve_status status = ss_restriction_multiplicity(
      restriction,
      ss_check_real_column(multiplicity, "multiplicity", restriction->ghosts.layout, true), &sums);
  return deliver(status, sums, multiplicity);
}

/* Each node of each cell gets the next stamp, and leaves it on the runs of its rows. */
starsolve_status ss_restrictions_collide(const starsolve_restriction *const *list, int32_t count,
                                         int64_t size, bool *collide) {
  *collide = false;
  if (count == 0 ||
      (count == 1 && ss_restriction_is_of_space(list[0]) && list[0]->components % size == 0))
    return STARSOLVE_SUCCESS;
  const ss_layout *rows = &list[0]->ghosts.layout;
  ss_ghosts runs = {.layout = {.first = rows->first / size, .own = rows->own / size + 2}};
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *stamps = NULL, stamp = 0;
  for (int32_t k = 0; k < count; k++)
    for (int64_t g = 0; g < list[k]->ghosts.list.count; g++)
      SS_TRY(ss_row_set_add(&runs.list, list[k]->ghosts.list.rows[g] / size));
  ss_row_set_sort(&runs.list);
  SS_TRY(SS_NEW_ZEROED(stamps, ss_ghosts_local_rows(&runs)));
  for (int32_t cell = 0; cell < list[0]->cells && !*collide; cell++) {
    const int64_t before_cell = stamp;
    for (int32_t k = 0; k < count; k++)
      for (int32_t n = 0; n < list[k]->nodes; n++) {
        stamp++;
        for (int32_t c = 0; c < list[k]->components; c++) {
          const int64_t row = ss_restriction_row(list[k], cell, n, c);
          int64_t *last = &stamps[ss_ghosts_local(&runs, size == 1 ? row : row / size)];
          *collide |= *last > before_cell && *last != stamp;
          *last = stamp;
        }
      }
  }
done:
  ss_free(runs.list.rows);
  ss_free(stamps);
  return status;
}
