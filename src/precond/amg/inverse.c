/* Forms the inverse of the coarsest level as a sparse matrix whose rows are full. A GPU then needs
 * no analysis on the host, and one launch in each cycle. */
#include "src/precond/amg/inverse.h"

#include "src/precond/multigrid/null_pivots.h"

void ss_level_inverse_free(ss_level_inverse *inverse) {
  starsolve_matrix_destroy(inverse->matrix);
  inverse->matrix = NULL;
  ss_task_rows_free(&inverse->rows);
}

starsolve_status ss_level_invert(ss_site site, const starsolve_matrix *level,
                                 ss_level_inverse *inverse) {
  const ss_task_rows given = ss_task_rows_of(level);
  const int64_t n = given.slabs.rows;
  ss_task_rows *rows = &inverse->rows;
  ss_task_array workspace = {0}, found = {0};
  int32_t has_failed = 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_level_inverse_free(inverse);
  site.batch = &(ss_batch){0};
  SS_TRY(ss_site_begin(site));
  SS_TRY(ss_task_rows_begin(site, &given.host, n, rows));
  SS_TRY(ss_task_rows_add_index(site, n * n, rows));
  SS_TRY(ss_task_rows_add_values(site, rows));
  SS_TRY(ss_task_array_create(ss_scratch_site(site), 2 * n * n * ss_scalar_parts(level->scalar),
                              sizeof(double), &workspace));
  SS_TRY(ss_task_array_create(ss_scratch_site(site), 1, sizeof has_failed, &found));
  SS_TRY(ss_invert_level_submit(site.queue, &given.slabs, ss_null_range_of(level->scalar).most,
                                level->diagonal_sizes, workspace.slab, &rows->slabs, found.slab));
  SS_TRY(ss_task_rows_lend(level->context, rows, rows, &inverse->matrix));
  SS_TRY(ss_matrices_find_tiles(site, &inverse->matrix, 1));
  SS_TRY(ss_task_read(site, found.slab, sizeof has_failed, &has_failed));
done:
  status = ss_site_end(site, status);
  ss_task_array_free(&workspace);
  ss_task_array_free(&found);
  if (has_failed)
    ss_level_inverse_free(inverse);
  return status;
}
