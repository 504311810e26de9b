/* One level of smoothed aggregation. The prolongation is P = (I - omega D^-1 A') T, where T is the
 * tentative prolongation and A' the filtered matrix, A without its weak entries. The next level is
 * the Galerkin product P^H A P. Aggregates stay within a rank, but P and the products reach across
 * ranks. */
#include "src/precond/amg/coarsen.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/exchange.h"
#include "src/precond/amg/aggregation.h"

#include <math.h>
#include <string.h>

typedef struct {
  starsolve_context *context;
  ss_host_csr a, p;
  ss_ghosts exchange; /* of a */
  ss_aggregation aggregation;
  double *inverse_roots;
  char *mode, *coarse_modes;
} coarsening;

static starsolve_status find_inverse_roots(const void *argument, ss_range rows) {
  const coarsening *work = argument;
  const ss_host_csr *a = &work->a;
  for (int32_t i = rows.begin; i < rows.end; i++)
    work->inverse_roots[i] =
        1 / sqrt(ss_scalar_load(a->scalar, a->values, ss_csr_find(a->start, a->index, i, i)).real);
  return STARSOLVE_SUCCESS;
}

/* The diagonal and a lone mode, with their ghosts. */
static starsolve_status prepare(coarsening *work, ss_modes modes) {
  const ss_host_csr *a = &work->a;
  const int64_t size = ss_scalar_size(a->scalar);
  starsolve_status status = SS_NEW(work->inverse_roots, a->columns);
  if (!status)
    status = ss_jobs_run_loop(work->context, "diagonal", a->rows, a->start[a->rows],
                              find_inverse_roots, work);
  SS_CHECK(
      ss_ghosts_fetch(&work->exchange, status, sizeof *work->inverse_roots, work->inverse_roots));
  work->aggregation.inverse_roots = work->inverse_roots;
  if (modes.count != 1)
    return STARSOLVE_SUCCESS;
  status = SS_NEW(work->mode, a->columns * size);
  if (!status)
    memcpy(work->mode, modes.values, (size_t)(a->rows * size));
  work->aggregation.modes = work->mode;
  return ss_ghosts_fetch(&work->exchange, status, size, work->mode);
}

static starsolve_status aggregate(coarsening *work) {
  const ss_host_csr *a = &work->a;
  ss_aggregation *aggregation = &work->aggregation;
  char *lumped_sum = NULL;
  SS_CHECK(SS_NEW(lumped_sum, a->rows * ss_scalar_size(a->scalar)));
  aggregation->lumped_sum = lumped_sum;
  SS_CHECK(SS_NEW(aggregation->strength, a->start[a->rows]));
  SS_CHECK(SS_NEW(aggregation->omega, a->rows));
  SS_CHECK(SS_NEW(aggregation->aggregate, a->rows / aggregation->point_size));
  SS_CHECK(ss_strength_of_connection(work->context, aggregation));
  return ss_aggregate_points(work->context, aggregation);
}

/* Leaves P with the rows of A's ghosts below its own. */
static starsolve_status find_prolongation(coarsening *work, int64_t first) {
  const ss_aggregation *aggregation = &work->aggregation;
  const int64_t count = aggregation->mode_count;
  ss_host_csr tentative = {0};
  starsolve_status status = SS_NEW_ZEROED(
      work->coarse_modes, aggregation->aggregates * count * count * ss_scalar_size(work->a.scalar));
  if (!status)
    status = ss_tentative_prolongation(work->context, aggregation, first, &tentative,
                                       work->coarse_modes);
  status = ss_exchange_fetch_rows(&work->exchange, status, &tentative);
  const ss_host_product smoothing = {&work->a,
                                     &tentative,
                                     true,
                                     aggregation->strength,
                                     SS_ENTRY_KEPT,
                                     aggregation->omega,
                                     aggregation->lumped_sum};
  if (!status)
    status = ss_host_csr_multiply(work->context, smoothing, &work->p);
  ss_host_csr_free(&tentative);
  return ss_exchange_fetch_rows(&work->exchange, status, &work->p);
}

/* Makes the diagonal real, and 1 where the QR factorization gave a column of zeros. */
static void fix_diagonal(const coarsening *work, ss_host_csr *coarse) {
  const int32_t count = work->aggregation.mode_count;
  for (int32_t i = 0; i < coarse->rows; i++) {
    const int32_t p = ss_csr_find(coarse->start, coarse->index, i, i);
    const bool unused =
        ss_scalar_load(coarse->scalar, work->coarse_modes, (int64_t)(i % count) * coarse->rows + i)
            .real == 0;
    const double value = unused ? 1 : ss_scalar_load(coarse->scalar, coarse->values, p).real;
    ss_scalar_store(coarse->scalar, coarse->values, p, (ss_number){value, 0});
  }
}

/* P^H (A P). A rank multiplies by the adjoint of its own rows of P, and returns the others' rows of
 * the result. */
static starsolve_status galerkin_product(coarsening *work, ss_coarsening *result) {
  starsolve_context *context = work->context;
  ss_host_csr ap = {0}, r = {0}, coarse = {0};
  ss_ghosts exchange = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_exchange_create(context, status, &work->p, &exchange));
  status = ss_host_csr_multiply(context,
                                (ss_host_product){&work->a, &work->p,
                                                  .strength = work->aggregation.strength,
                                                  .least = SS_ENTRY_LUMPED},
                                &ap);
  if (!status)
    status = ss_host_csr_transpose(context, &work->p, true, work->a.rows, work->a.first, &r);
  if (!status)
    status = ss_host_csr_multiply(context, (ss_host_product){&r, &ap, .sorts = true}, &coarse);
  ss_host_csr_free(&ap);
  SS_TRY(ss_exchange_return_rows(&exchange, status, &coarse));
  status = ss_host_csr_expand(context, &coarse);
  if (!status)
    fix_diagonal(work, &coarse);
  SS_TRY(ss_sparse_adopt(context, status, true, &coarse, &result->coarse));
  SS_TRY(ss_exchange_return_rows(&exchange, status, &r));
  SS_TRY(
      ss_sparse_adopt(context, ss_host_csr_expand(context, &r), false, &r, &result->restriction));
  work->p.rows = work->a.rows;
  SS_TRY(ss_sparse_adopt(context, ss_host_csr_expand(context, &work->p), false, &work->p,
                         &result->prolongation));
  result->coarse->modes =
      (ss_modes){work->aggregation.mode_count, work->aggregation.mode_count, work->coarse_modes};
  work->coarse_modes = NULL;
done:
  ss_host_csr_free(&r);
  ss_host_csr_free(&coarse);
  ss_ghosts_free(&exchange);
  return status;
}

starsolve_status ss_amg_coarsen(const starsolve_matrix *matrix, ss_modes modes, double threshold,
                                double largest, ss_coarsening *result) {
  const double slowest = 0.4; /* aggregates for each point */
  starsolve_context *context = matrix->context;
  coarsening work = {.context = context};
  work.aggregation = (ss_aggregation){
      &work.a,      modes.point_size,       modes.count ? modes.count : modes.point_size,
      modes.values, .threshold = threshold, .largest = largest};
  ss_layout aggregates;
  ss_held_rows held;
  *result = (ss_coarsening){0};
  ss_rows_hold(matrix, true, &held);
  starsolve_status status = ss_held_rows_join(&held, &work.a);
  SS_TRY(ss_exchange_create(context, status, &work.a, &work.exchange));
  SS_TRY(prepare(&work, modes));
  status = aggregate(&work);
  SS_TRY(ss_layout_create(context, status, work.aggregation.aggregates, &aggregates));
  result->stalls = context->ranks > 1 && (double)(aggregates.total * modes.point_size) >
                                             slowest * (double)matrix->rows.total;
  if (aggregates.total == 0 || result->stalls)
    goto done;
  SS_TRY(find_prolongation(&work, aggregates.first));
  SS_TRY(galerkin_product(&work, result));
done:
  ss_host_csr_free(&work.a);
  ss_rows_release(&held);
  ss_host_csr_free(&work.p);
  ss_ghosts_free(&work.exchange);
  void *arrays[] = {work.inverse_roots,        work.mode,
                    work.coarse_modes,         work.aggregation.strength,
                    work.aggregation.omega,    work.aggregation.lumped_sum,
                    work.aggregation.aggregate};
  for (int32_t k = 0; k < SS_LENGTH(arrays); k++)
    ss_free(arrays[k]);
  return status;
}
