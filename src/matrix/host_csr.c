/* Allocates compressed rows on the host, and expands their blocks. */
#include "src/matrix/host_csr.h"

#include "src/base/memory.h"

#include <inttypes.h>

void ss_host_csr_free(ss_host_csr *matrix) {
  ss_free(matrix->ghosts);
  if (!matrix->borrowed) {
    ss_free(matrix->start);
    ss_free(matrix->index);
    ss_free(matrix->values);
  }
  *matrix = (ss_host_csr){0};
}

static starsolve_status check_count(int64_t count, const char *what) {
  if (count < INT32_MAX)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "a transpose or product of sparse matrices has %" PRId64
                  " %s on one rank; use more ranks",
                  count, what);
}

starsolve_status ss_host_csr_begin(const ss_host_csr *like, int64_t rows, ss_host_csr *made) {
  const int32_t ghosts = like->columns - like->own;
  *made = (ss_host_csr){.scalar = like->scalar,
                        .height = like->height,
                        .width = like->width,
                        .rows = (int32_t)rows,
                        .own = like->own,
                        .columns = like->columns,
                        .first = like->first};
  SS_CHECK(check_count(rows, "rows"));
  SS_CHECK(SS_NEW(made->ghosts, ghosts));
  for (int32_t g = 0; g < ghosts; g++)
    made->ghosts[g] = like->ghosts[g];
  return SS_NEW_ZEROED(made->start, rows + 1);
}

starsolve_status ss_host_csr_allocate(ss_host_csr *made) {
  int64_t entries = 0;
  for (int32_t i = 1; i <= made->rows; i++) {
    entries += made->start[i];
    made->start[i] = (int32_t)SS_MIN(entries, INT32_MAX);
  }
  SS_CHECK(check_count(entries, "entries"));
  SS_CHECK(ss_memory_check_fits((double)entries * (double)(4 + ss_host_csr_block_bytes(made)),
                                "a transpose or product of sparse matrices"));
  SS_CHECK(SS_NEW(made->index, entries));
  return SS_ALLOCATE(made->values, entries, ss_host_csr_block_bytes(made), false);
}

typedef struct {
  const ss_host_csr *blocks, *single;
} expansion;

static starsolve_status expand_rows(const void *argument, ss_range rows) {
  const expansion *work = argument;
  const ss_host_csr from = *work->blocks, to = *work->single;
  const int64_t size = ss_scalar_size(from.scalar), run = from.width * size;
  for (int32_t row = rows.begin; row < rows.end; row++) {
    const int32_t i = row / from.height, within = row % from.height;
    for (int64_t p = from.start[i], q = to.start[row]; p < from.start[i + 1];
         p++, q += from.width) {
      for (int32_t c = 0; c < from.width; c++)
        to.index[q + c] = from.index[p] * from.width + c;
      ss_copy_bytes((char *)to.values + q * size,
                    (const char *)from.values + (p * from.height + within) * run, run);
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_host_csr_expand(starsolve_context *context, ss_host_csr *matrix) {
  const int32_t height = matrix->height, width = matrix->width;
  if (height == 1 && width == 1)
    return STARSOLVE_SUCCESS;
  SS_CHECK(check_count((int64_t)matrix->columns * width, "columns"));
  ss_host_csr like = {matrix->scalar,
                      1,
                      1,
                      .own = matrix->own * width,
                      .columns = matrix->columns * width,
                      .first = matrix->first * width};
  ss_host_csr single = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(like.ghosts, like.columns - like.own));
  for (int32_t g = 0; g < like.columns - like.own; g++)
    like.ghosts[g] = matrix->ghosts[g / width] * width + g % width;
  SS_TRY(ss_host_csr_begin(&like, (int64_t)matrix->rows * height, &single));
  for (int32_t row = 0; row < single.rows; row++)
    single.start[row + 1] = (matrix->start[row / height + 1] - matrix->start[row / height]) * width;
  SS_TRY(ss_host_csr_allocate(&single));
  SS_TRY(ss_jobs_run_loop(context, "expand", single.rows, single.start[single.rows], expand_rows,
                          &(expansion){matrix, &single}));
done:
  ss_free(like.ghosts);
  ss_host_csr_free(matrix);
  *matrix = single;
  return status;
}
