/* Allocates compressed rows on the host. */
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
