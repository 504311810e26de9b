/* One level of smoothed aggregation. The prolongation is P = (I - omega D^-1 A') T, where T is the
 * tentative prolongation and A' the filtered matrix, A without its weak entries. The next level is
 * R A P. The restriction R is P^H if A is Hermitian (Galerkin), and otherwise the adjoint of what
 * A^H makes of T (Petrov-Galerkin). For a negative A it is -P^H, so the next level is positive.
 *
 * On one rank new values keep every pattern; that of A P from the first such values on. On several,
 * P and the products reach across ranks: their rows are exchanged on the host, and new values keep
 * the strength and T. */
#include "src/precond/amg/coarsen.h"

#include "src/matrix/sparse/exchange.h"
#include "src/precond/amg/side.h"

/* omega = damping / (the largest eigenvalue of D^-1 A) lowers the prolongation's energy the most.
 */
static const double damping = 4.0 / 3;

/* What lasts for one set of values. */
typedef struct {
  const ss_fine_level *fine;
  ss_coarsening *step;
  starsolve_context *context;
  ss_site site;
  int32_t count;
  ss_side sides[SS_SIDES];
  bool keeps_ap; /* its pattern, which only a user of new values should pay for */
} coarsening;

static ss_jacobi_step jacobi_step_of(const ss_side *side) {
  return (ss_jacobi_step){side->weight.slab, side->centre.slab};
}

/* `drift` is NULL, or gets that of A. */
static starsolve_status weigh(const coarsening *work, ss_slab drift) {
  for (int32_t k = 0; k < work->count; k++) {
    ss_level_rows level = work->sides[k].level;
    level.strength = work->step->strength[k].slab;
    SS_CHECK(ss_jacobi_weights_submit(work->site.queue, &level,
                                      work->step->is_smoothed ? damping : 0, work->fine->largest,
                                      jacobi_step_of(&work->sides[k]), k == 0 ? drift : NULL));
  }
  return STARSOLVE_SUCCESS;
}

/* Finds the weights for new values, and whether the old strength still suits these. */
static starsolve_status weigh_again(const coarsening *work, bool *suits) {
  const double most_rows = 0.01;
  ss_task_array found = {0};
  ss_drift drift = {0, 0};
  starsolve_status status =
      ss_task_array_create(ss_scratch_site(work->site), 1, sizeof drift, &found);
  status = status ? status : weigh(work, found.slab);
  status = status ? status : ss_task_read(work->site, found.slab, sizeof drift, &drift);
  ss_task_array_release(work->site, &found);
  SS_CHECK(ss_ranks_agree(work->context, status));
  int64_t sums[] = {drift.rows, drift.nonzeros};
  ss_ranks_all_reduce_integers(work->context, SS_REDUCE_SUM, sums, SS_LENGTH(sums));
  *suits = (double)sums[0] <= most_rows * (double)work->fine->matrix->rows.total && sums[1] == 0;
  return STARSOLVE_SUCCESS;
}

/* Finds the pattern, unless it is known, and the values. A product of more than `most` values on
 * all ranks is not finished, and no longer `fits`. Collective, and agreed. */
static starsolve_status multiply(const coarsening *work, ss_sparse_product product,
                                 const ss_task_rows *right, int64_t most, ss_task_rows *result,
                                 bool *fits) {
  const bool is_ap = result == &work->step->ap;
  const ss_site scratch = ss_scratch_site(work->site);
  product.right = &right->slabs;
  if (!result->slabs.start) {
    most = work->step->is_smoothed ? most : INT64_MAX;
    SS_CHECK(ss_ranks_agree(
        work->context, ss_task_rows_plan_product(is_ap && !work->keeps_ap ? scratch : work->site,
                                                 &product, right, most, result)));
    *fits = ss_ranks_combine(work->context, SS_REDUCE_SUM,
                             (int64_t)result->slabs.nnz * result->slabs.width) <= most;
  }
  return *fits ? ss_ranks_agree(work->context, ss_task_rows_multiply(is_ap ? scratch : work->site,
                                                                     &product, result))
               : STARSOLVE_SUCCESS;
}

static starsolve_status find_restriction(const coarsening *work) {
  ss_coarsening *step = work->step;
  const ss_block_rows *own = &step->smoothed[work->count - 1].slabs;
  ss_task_rows blocks = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  if (!step->r.slabs.start)
    SS_TRY(ss_task_rows_transpose(own->width > 1 ? ss_scratch_site(work->site) : work->site, own,
                                  work->fine->matrix->rows.first,
                                  own->width > 1 ? &blocks : &step->r));
  if (!step->r.slabs.start)
    SS_TRY(ss_task_rows_expand(work->site, &blocks, own->width, 1, &step->r));
  SS_TRY(ss_task_rows_add_values(work->site, &step->r));
  SS_TRY(ss_adjoint_submit(work->site.queue, own, work->fine->kind == SS_AMG_NEGATIVE,
                           &step->r.slabs));
done:
  ss_task_rows_release(work->site, &blocks);
  return status;
}

/* A product with side k's rows on the left, and on the right rows that the ranks have between
 * them. */
static starsolve_status apply_side(const coarsening *work, starsolve_status status, int32_t k,
                                   ss_sparse_product product, const ss_task_rows *own,
                                   ss_task_rows *result, bool *fits) {
  const int64_t most_fill = 6; /* against A */
  const ss_fine_level *fine = work->fine;
  const int64_t most =
      most_fill * fine->matrix->nnz * SS_MAX(fine->mode_count, fine->point_size) / fine->point_size;
  ss_task_rows all = {0};
  product.left = &work->sides[k].rows.slabs;
  product.strength = work->step->strength[k].slab;
  status = ss_side_fetch_rows(fine, &work->sides[k], status, own, &all);
  status = status ? status : multiply(work, product, &all, most, result, fits);
  ss_task_rows_free(&all);
  return status;
}

/* P, R, and this rank's terms of R (A P). */
static starsolve_status find_products(const coarsening *work, starsolve_status status, bool *fits) {
  ss_coarsening *step = work->step;
  *fits = true;
  for (int32_t k = 0; k < work->count && *fits; k++) {
    const ss_sparse_product smoothing = {.least =
                                             step->is_smoothed ? SS_ENTRY_KEPT : SS_ENTRY_DIAGONAL,
                                         .step = jacobi_step_of(&work->sides[k])};
    SS_CHECK(apply_side(work, status, k, smoothing, &step->tentative, &step->smoothed[k], fits));
  }
  if (*fits)
    SS_CHECK(apply_side(work, find_restriction(work), 0,
                        (ss_sparse_product){.least = SS_ENTRY_LUMPED}, &step->smoothed[0],
                        &step->ap, fits));
  if (*fits)
    SS_CHECK(multiply(work, (ss_sparse_product){.left = &step->r.slabs}, &step->ap,
                      work->fine->most_entries, &step->coarse, fits));
  return STARSOLVE_SUCCESS;
}

static void drop_products(ss_coarsening *step) {
  for (int32_t k = 0; k < SS_STEP_MATRICES; k++) {
    starsolve_matrix_destroy(step->matrices[k]);
    step->matrices[k] = NULL;
  }
  ss_task_rows *products[] = {&step->smoothed[0], &step->smoothed[1], &step->ap,           &step->r,
                              &step->coarse,      &step->single_p,    &step->single_coarse};
  for (int32_t k = 0; k < SS_LENGTH(products); k++)
    ss_task_rows_free(products[k]);
}

static void drop_aggregates(ss_coarsening *step) {
  drop_products(step);
  ss_task_rows_free(&step->tentative);
  ss_task_array_free(&step->coarse_modes);
  for (int32_t k = 0; k < SS_SIDES; k++)
    ss_task_array_free(&step->strength[k]);
}

void ss_coarsening_free(ss_coarsening *step) {
  drop_aggregates(step);
  ss_task_rows_free(&step->adjoint);
  *step = (ss_coarsening){0};
}

/* Each rank returns the others' rows of R and of the next level. */
static starsolve_status distribute(const coarsening *work, starsolve_status status,
                                   const ss_task_rows *const *patterns,
                                   const ss_task_rows *const *blocks) {
  starsolve_matrix *matrices[SS_STEP_MATRICES] = {NULL};
  ss_ghosts exchange = {0};
  ss_host_csr rows = {0};
  ss_task_rows columns = {0}; /* of R^H */
  if (!status)
    status = ss_task_rows_expand(work->site, &work->step->smoothed[work->count - 1], 1,
                                 work->fine->mode_count, &columns);
  SS_TRY(ss_exchange_create(work->context, status, &columns.host, &exchange));
  for (int32_t k = 0; k < SS_STEP_MATRICES; k++) {
    status = ss_task_rows_copy(work->site, patterns[k], blocks[k]->slabs.values, &rows);
    if (k != SS_STEP_P)
      SS_TRY(ss_exchange_return_rows(&exchange, status, &rows));
    SS_TRY(ss_sparse_adopt(work->context, status, false, &rows, &matrices[k]));
    ss_host_csr_free(&rows);
  }
done:
  drop_products(work->step);
  memcpy(work->step->matrices, matrices, sizeof matrices);
  ss_host_csr_free(&rows);
  ss_ghosts_free(&exchange);
  ss_task_rows_free(&columns);
  return status;
}

static starsolve_status make_matrices(const coarsening *work) {
  ss_coarsening *step = work->step;
  const int32_t width = work->fine->mode_count;
  const ss_task_rows *blocks[] = {&step->smoothed[0], &step->r, &step->coarse};
  const ss_task_rows *singles[] = {&step->single_p, &step->r, &step->single_coarse};
  const ss_task_rows *const *patterns = width > 1 ? singles : blocks;
  starsolve_status status = STARSOLVE_SUCCESS;
  if (width > 1)
    status = ss_task_rows_expand(work->site, &step->smoothed[0], 1, width, &step->single_p);
  if (width > 1 && !status)
    status = ss_task_rows_expand(work->site, &step->coarse, 1, width, &step->single_coarse);
  if (work->context->ranks > 1)
    return distribute(work, status, patterns, blocks);
  for (int32_t k = 0; k < SS_STEP_MATRICES && !status; k++)
    status = ss_task_rows_lend(work->context, patterns[k], blocks[k], &step->matrices[k]);
  return status ? status : ss_matrices_find_tiles(work->site, step->matrices, SS_STEP_MATRICES);
}

static starsolve_status find_values(const coarsening *work, starsolve_status status) {
  const ss_fine_level *fine = work->fine;
  ss_coarsening *step = work->step;
  bool fits = true;
  if (work->context->ranks > 1)
    drop_products(step);
  SS_CHECK(find_products(work, status, &fits));
  if (!fits) {
    step->is_smoothed = false;
    drop_products(step);
    SS_CHECK(find_products(work, weigh(work, NULL), &fits));
  }
  if (!step->matrices[SS_STEP_COARSE])
    SS_CHECK(make_matrices(work));
  starsolve_matrix *coarse = step->matrices[SS_STEP_COARSE];
  const ss_block_rows inner = ss_task_rows_of(ss_matrix_row_block(coarse).inner).slabs;
  coarse->hermitian = fine->kind != SS_AMG_GENERAL;
  return ss_ranks_agree(work->context,
                        ss_coarse_diagonal_submit(work->site.queue, &inner, fine->mode_count,
                                                  step->coarse_modes.slab, coarse->hermitian));
}

starsolve_status ss_amg_coarsen(const ss_fine_level *given, ss_coarsening *step, bool *is_new) {
  ss_batch batch = {0};
  ss_fine_level level = *given, *fine = &level;
  level.site.batch = given->matrix->context->ranks == 1 ? &batch : NULL;
  coarsening work = {fine, step, fine->matrix->context, fine->site, .count = ss_amg_sides(fine)};
  starsolve_status status = STARSOLVE_SUCCESS;
  bool suits = false;
  SS_TRY(ss_site_begin(work.site));
  for (int32_t k = 0; k < work.count; k++)
    SS_TRY(ss_side_open(fine, k > 0 ? &step->adjoint : NULL, &work.sides[k]));
  if (step->coarse_modes.slab)
    SS_TRY(weigh_again(&work, &suits));
  *is_new = !suits;
  work.keeps_ap = suits;
  if (!suits) {
    drop_aggregates(step);
    SS_TRY(ss_amg_find_tentative(
        fine, (const ss_level_rows[]){work.sides[0].level, work.sides[1].level}, step));
    if (!step->coarse_modes.slab)
      goto done;
    step->is_smoothed = true;
    status = weigh(&work, NULL);
  }
  SS_TRY(find_values(&work, status));
done:
  status = ss_site_end(work.site, status);
  for (int32_t k = 0; k < work.count; k++)
    ss_side_close(&work.sides[k]);
  ss_task_rows_drop_values(&step->adjoint);
  (work.keeps_ap ? ss_task_rows_drop_values : ss_task_rows_free)(&step->ap);
  return status;
}
