/* From a matrix to its tentative prolongation: the strength of connection, the aggregates, which
 * stay within a rank, and a QR factorization of the near-null space on each. */
#include "src/precond/amg/coarsen.h"

/* Sets the starts of T's rows. */
static starsolve_status aggregate(ss_site site, const ss_level_rows *level,
                                  const ss_level_rows *adjoint, ss_slab starts,
                                  ss_aggregate_totals *totals) {
  enum { NEIGHBOURS, DEGREE, JOINED, BIDS, WEIGHTS, STANDS, TOTALS, ARRAYS };
  const int64_t points = level->matrix.rows / level->point_size;
  const int64_t entries = (int64_t)level->matrix.nnz + (adjoint ? adjoint->matrix.nnz : 0);
  const int64_t counts[ARRAYS] = {entries, points, points, points, entries, points, 1};
  const int64_t sizes[ARRAYS] = {sizeof(int32_t),  sizeof(int32_t), sizeof(int32_t),
                                 sizeof(uint64_t), sizeof(uint8_t), sizeof(uint8_t),
                                 sizeof *totals};
  ss_task_array arrays[ARRAYS] = {{0}};
  starsolve_status status = STARSOLVE_SUCCESS;
  if (adjoint) /* first, since the rows of A say which points are isolated */
    SS_TRY(ss_strength_submit(site.queue, adjoint));
  SS_TRY(ss_strength_submit(site.queue, level));
  for (int32_t k = 0; k < ARRAYS; k++)
    SS_TRY(ss_task_array_create(ss_scratch_site(site), counts[k], sizes[k], &arrays[k]));
  const ss_aggregate_workspace workspace = {arrays[NEIGHBOURS].slab, arrays[DEGREE].slab,
                                            arrays[JOINED].slab,     arrays[BIDS].slab,
                                            arrays[WEIGHTS].slab,    arrays[STANDS].slab};
  SS_TRY(ss_aggregate_submit(site.queue, level, adjoint, workspace, starts, arrays[TOTALS].slab));
  SS_TRY(ss_task_read(site, arrays[TOTALS].slab, sizeof *totals, totals));
done:
  for (int32_t k = 0; k < ARRAYS; k++)
    ss_task_array_release(site, &arrays[k]);
  return status;
}

static starsolve_status fit_modes(ss_site site, const ss_level_rows *level, int32_t nnz,
                                  ss_coarsening *step) {
  ss_task_rows *tentative = &step->tentative, members = {0};
  const int64_t count = level->mode_count;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_task_rows_add_index(site, nnz, tentative));
  SS_TRY(ss_task_rows_add_values(site, tentative));
  SS_TRY(ss_task_array_create(site, tentative->slabs.columns * count * count,
                              ss_scalar_size(level->matrix.scalar), &step->coarse_modes));
  SS_TRY(ss_restrict_modes_submit(site.queue, level, &tentative->slabs));
  SS_TRY(ss_task_rows_transpose(ss_scratch_site(site), &tentative->slabs, 0, &members));
  SS_TRY(ss_factor_modes_submit(site.queue, &tentative->slabs, &members.slabs,
                                step->coarse_modes.slab));
done:
  ss_task_rows_release(site, &members);
  return status;
}

starsolve_status ss_amg_find_tentative(const ss_fine_level *fine, const ss_level_rows *sides,
                                       ss_coarsening *step) {
  const double slowest = 0.4; /* aggregates for each point */
  const starsolve_matrix *matrix = fine->matrix;
  starsolve_context *context = matrix->context;
  const ss_site site = fine->site;
  ss_level_rows level = sides[0], adjoint = sides[ss_amg_sides(fine) - 1];
  const ss_host_csr like = {matrix->scalar, 1, .width = level.mode_count};
  ss_task_rows *tentative = &step->tentative;
  ss_task_array of_points = {0};
  ss_aggregate_totals totals = {0, 0};
  ss_layout aggregates;
  starsolve_status status = ss_task_rows_begin(site, &like, level.matrix.rows, tentative);
  for (int32_t side = 0; side < ss_amg_sides(fine) && !status; side++)
    status =
        ss_task_array_create(site, sides[side].matrix.nnz, sizeof(uint8_t), &step->strength[side]);
  if (!status)
    status = ss_task_array_create(ss_scratch_site(site), level.matrix.rows / level.point_size,
                                  sizeof(int32_t), &of_points);
  level.strength = step->strength[0].slab;
  adjoint.strength = step->strength[1].slab;
  level.aggregate = adjoint.aggregate = of_points.slab;
  if (!status)
    status = aggregate(site, &level, adjoint.strength ? &adjoint : NULL, tentative->slabs.start,
                       &totals);
  SS_TRY(ss_layout_create(context, status, totals.aggregates, &aggregates));
  step->stalls = context->ranks > 1 && (double)(aggregates.total * level.point_size) >
                                           slowest * (double)matrix->rows.total;
  if (aggregates.total == 0 || step->stalls)
    goto done;
  tentative->slabs.columns = tentative->host.columns = tentative->host.own = totals.aggregates;
  tentative->host.first = aggregates.first;
  SS_TRY(ss_ranks_agree(context, fit_modes(site, &level, totals.rows, step)));
done:
  ss_task_array_release(site, &of_points);
  return status;
}
