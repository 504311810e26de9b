/* A linear map y = M x, opened for one user: a matrix of any kind, a preconditioner, or a
 * solver's inverse. It owns the workspace of its applications, so several may be open on one
 * matrix at once. */
#ifndef SS_MATRIX_MAP_H
#define SS_MATRIX_MAP_H

#include "src/base/memory.h"
#include "src/task/program.h"

typedef struct ss_map ss_map;

/* An implementation puts this first in a structure of its own. */
struct ss_map {
  /* Submits y = M x, for columns cut like the map. x and y do not overlap, and y may have no value
   * yet. Collective, and fit to be recorded. It sets the queue's block for each task.
   * `dots` is NULL unless the map `gives_dots`: then it may be a span for each block, and their
   * ss_numbers are set so that they add up, over blocks and ranks, to the sum of conj(x) y. */
  starsolve_status (*apply)(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                            const ss_span *dots);
  /* Waits for the tasks that use its workspace, and frees it. Not collective. NULL for a map that
   * is one allocation. */
  void (*close)(ss_map *map);
  ss_cut rows, columns; /* of y and of x; the same if the map is square */
  bool gives_dots;
  bool varies;               /* it is not one fixed linear map, such as an inner iteration */
  const ss_column *diagonal; /* NULL, or the map is y = diagonal .* x, which a caller may fuse */
};

static inline void ss_map_close(ss_map *map) {
  if (map && map->close)
    map->close(map);
  else
    ss_free(map);
}

typedef enum ss_transposition { SS_PLAIN, SS_TRANSPOSED, SS_ADJOINT } ss_transposition;

/* How a map is going to be used. */
typedef struct ss_map_use {
  ss_transposition transposition;
  ss_place place;
  int32_t blocks; /* wanted on this rank; a kind that cannot be cut gives 1 */
  int32_t unit;   /* blocks start at multiples of it; at least 1 */
} ss_map_use;

/* The even blocks of a rank's rows that a use asks for. */
static inline ss_cut ss_map_cut(int64_t rows, ss_map_use use) {
  const int64_t unit = SS_MAX(use.unit, 1);
  ss_cut cut = ss_cut_evenly(rows / unit, SS_MAX(SS_MIN(use.blocks, SS_MOST_BLOCKS), 1));
  for (int32_t b = 0; b < cut.blocks; b++)
    cut.start[b] *= unit;
  cut.start[cut.blocks] = rows;
  return cut;
}

#endif
