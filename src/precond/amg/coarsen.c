/* P = (I - step A') T, where T fits the modes on aggregates of strongly coupled points, and A' is A
 * without its weak entries. The next level is P^H A P. Aggregates stay within a rank, but P and the
 * products reach across. */
#include "src/precond/amg/coarsen.h"

#include "src/base/memory.h"
#include "src/precond/amg/aggregation.h"
#include "src/precond/amg/exchange.h"

#include <math.h>
#include <string.h>

typedef struct {
  starsolve_context *context;
  ss_block_rows a, p;
  ss_border border; /* of a */
  ss_aggregation groups;
  double *roots;
  char *mode, *coarse_modes;
} step;

static starsolve_status find_roots(const void *argument, ss_range rows) {
  const step *work = argument;
  const ss_block_rows *a = &work->a;
  for (int32_t i = rows.begin; i < rows.end; i++)
    work->roots[i] =
        1 / sqrt(ss_scalar_load(a->scalar, a->values, ss_csr_find(a->start, a->index, i, i)).real);
  return STARSOLVE_SUCCESS;
}

/* The diagonal and a lone mode, with their ghosts. */
static starsolve_status prepare(step *work, ss_modes modes) {
  const ss_block_rows *a = &work->a;
  const int64_t size = ss_scalar_size(a->scalar);
  starsolve_status status = SS_NEW(work->roots, a->columns);
  if (!status)
    status = ss_over_cores(work->context, "diagonal", a->rows, a->start[a->rows], find_roots, work);
  SS_CHECK(ss_border_fetch_values(&work->border, status, sizeof *work->roots, work->roots));
  work->groups.roots = work->roots;
  if (modes.count != 1)
    return STARSOLVE_SUCCESS;
  status = SS_NEW(work->mode, a->columns * size);
  if (!status)
    memcpy(work->mode, modes.values, (size_t)(a->rows * size));
  work->groups.modes = work->mode;
  return ss_border_fetch_values(&work->border, status, size, work->mode);
}

static starsolve_status aggregate(step *work) {
  const ss_block_rows *a = &work->a;
  ss_aggregation *groups = &work->groups;
  char *lump = NULL;
  SS_CHECK(SS_NEW(lump, a->rows * ss_scalar_size(a->scalar)));
  groups->lump = lump;
  SS_CHECK(SS_NEW(groups->grades, a->start[a->rows]));
  SS_CHECK(SS_NEW(groups->step, a->rows));
  SS_CHECK(SS_NEW(groups->aggregate, a->rows / groups->point_size));
  SS_CHECK(ss_grade_couplings(work->context, groups));
  return ss_aggregate_points(work->context, groups);
}

/* Leaves P with the rows of A's ghosts below its own. */
static starsolve_status find_prolongation(step *work, int64_t first) {
  const ss_aggregation *groups = &work->groups;
  const int64_t count = groups->mode_count;
  ss_block_rows tentative = {0};
  starsolve_status status = SS_NEW_ZEROED(work->coarse_modes, groups->aggregates * count * count *
                                                                  ss_scalar_size(work->a.scalar));
  if (!status)
    status = ss_fit_modes(work->context, groups, first, &tentative, work->coarse_modes);
  status = ss_border_fetch_rows(&work->border, status, &tentative);
  const ss_rows_product smoothing = {&work->a,          &tentative,   true,        groups->grades,
                                     SS_GRADE_SMOOTHED, groups->step, groups->lump};
  if (!status)
    status = ss_block_rows_multiply(work->context, smoothing, &work->p);
  ss_block_rows_free(&tentative);
  return ss_border_fetch_rows(&work->border, status, &work->p);
}

/* Makes the diagonal real, and 1 where the fit gave a column of zeros. */
static void mend_diagonal(const step *work, ss_block_rows *coarse) {
  const int32_t count = work->groups.mode_count;
  for (int32_t i = 0; i < coarse->rows; i++) {
    const int32_t p = ss_csr_find(coarse->start, coarse->index, i, i);
    const bool unused =
        ss_scalar_load(coarse->scalar, work->coarse_modes, (int64_t)(i % count) * coarse->rows + i)
            .real == 0;
    const double value = unused ? 1 : ss_scalar_load(coarse->scalar, coarse->values, p).real;
    ss_scalar_store(coarse->scalar, coarse->values, p, (ss_number){value, 0});
  }
}

/* A rank multiplies by the adjoint of its own rows of P, and returns the others' rows of the
 * result. */
static starsolve_status project(step *work, ss_coarsening *result) {
  starsolve_context *context = work->context;
  ss_block_rows ap = {0}, r = {0}, coarse = {0};
  ss_border border = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_border_create(context, status, &work->p, &border));
  status =
      ss_block_rows_multiply(context,
                             (ss_rows_product){&work->a, &work->p, .grades = work->groups.grades,
                                               .least = SS_GRADE_LUMPED},
                             &ap);
  if (!status)
    status = ss_block_rows_adjoint(context, &work->p, work->a.rows, work->a.first, &r);
  if (!status)
    status = ss_block_rows_multiply(context, (ss_rows_product){&r, &ap, .sorts = true}, &coarse);
  ss_block_rows_free(&ap);
  SS_TRY(ss_border_return_rows(&border, status, &coarse));
  status = ss_block_rows_expand(context, &coarse);
  if (!status)
    mend_diagonal(work, &coarse);
  SS_TRY(ss_block_rows_publish(context, status, true, &coarse, &result->coarse));
  SS_TRY(ss_border_return_rows(&border, status, &r));
  SS_TRY(ss_block_rows_publish(context, ss_block_rows_expand(context, &r), false, &r,
                               &result->restriction));
  work->p.rows = work->a.rows;
  SS_TRY(ss_block_rows_publish(context, ss_block_rows_expand(context, &work->p), false, &work->p,
                               &result->prolongation));
  result->coarse->modes =
      (ss_modes){work->groups.mode_count, work->groups.mode_count, work->coarse_modes};
  work->coarse_modes = NULL;
done:
  ss_block_rows_free(&r);
  ss_block_rows_free(&coarse);
  ss_border_free(&border);
  return status;
}

starsolve_status ss_amg_coarsen(const starsolve_matrix *matrix, ss_modes modes, double threshold,
                                double largest, ss_coarsening *result) {
  const double slowest = 0.4; /* aggregates for each point */
  starsolve_context *context = matrix->context;
  step work = {.context = context};
  work.groups = (ss_aggregation){
      &work.a,      modes.point_size,       modes.count ? modes.count : modes.point_size,
      modes.values, .threshold = threshold, .largest = largest};
  ss_layout aggregates;
  ss_held_rows held;
  *result = (ss_coarsening){0};
  ss_rows_hold(matrix, true, &held);
  starsolve_status status = ss_block_rows_of(&held, &work.a);
  SS_TRY(ss_border_create(context, status, &work.a, &work.border));
  SS_TRY(prepare(&work, modes));
  status = aggregate(&work);
  SS_TRY(ss_layout_create(context, status, work.groups.aggregates, &aggregates));
  result->stalls = context->ranks > 1 && (double)(aggregates.total * modes.point_size) >
                                             slowest * (double)matrix->rows.total;
  if (aggregates.total == 0 || result->stalls)
    goto done;
  SS_TRY(find_prolongation(&work, aggregates.first));
  SS_TRY(project(&work, result));
done:
  ss_block_rows_free(&work.a);
  ss_rows_release(&held);
  ss_block_rows_free(&work.p);
  ss_border_free(&work.border);
  void *arrays[] = {work.roots,       work.mode,        work.coarse_modes,    work.groups.grades,
                    work.groups.step, work.groups.lump, work.groups.aggregate};
  for (int32_t k = 0; k < SS_LENGTH(arrays); k++)
    ss_free(arrays[k]);
  return status;
}

void ss_coarsening_free(ss_coarsening *result) {
  starsolve_matrix_destroy(result->prolongation);
  starsolve_matrix_destroy(result->restriction);
  starsolve_matrix_destroy(result->coarse);
  *result = (ss_coarsening){0};
}
