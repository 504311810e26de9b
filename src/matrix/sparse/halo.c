/* Sets up a halo exchange: a star forest whose roots are the entries of x, and whose leaves are
 * the ghost columns of each row block. */
#include "src/matrix/sparse/halo.h"

#include "src/base/memory.h"

starsolve_status ss_halo_open(const starsolve_matrix *matrix, starsolve_status status,
                              const ss_row_block *blocks, const ss_cut *columns, ss_place place,
                              ss_halo *halo) {
  starsolve_context *context = matrix->context;
  if (context->ranks == 1 && columns->blocks == 1)
    return status;
  ss_cut cut = {.blocks = columns->blocks};
  for (int32_t b = 0; b < cut.blocks; b++)
    cut.start[b + 1] = cut.start[b] + (status ? 0 : ss_row_block_ghosts(blocks[b]));
  int64_t *wanted = NULL;
  status = status ? status : SS_NEW(wanted, cut.start[cut.blocks]);
  for (int32_t b = 0; !status && b < cut.blocks; b++)
    for (int64_t k = 0; k < ss_cut_rows(&cut, b); k++)
      wanted[cut.start[b] + k] = blocks[b].ghosts[k];
  status = ss_scatter_open_ghosts(context, status, wanted, matrix->scalar, place, columns, &cut,
                                  &halo->scatter);
  if (!status)
    halo->ghosts = ss_column_create(context->pool, matrix->scalar, &cut);
  ss_free(wanted);
  return status;
}

void ss_halo_close(ss_halo *halo) {
  ss_scatter_close(halo->scatter);
  ss_column_destroy(&halo->ghosts);
}
