/* What the CPU and CUDA sides of selected inversion (Takahashi, Fagan and Chin) share.
 *
 * For B = L S R^H, each front gets the square of Z = B^-1 in its own rows and columns. The part
 * beyond its pivots is extracted from its parent's square, by the map of the extend-add. The rest
 * follows a tile k of pivots at a time, from the last to the first. With r for all rows after the
 * tile, and G and H for the tiles of L and R: Z(r,k) = -Z(r,r) L(r,k) G^-1,   Z(k,r) = -H^-H
 * R(r,k)^H Z(r,r), Z(k,k) = H^-H (S G^-1 - R(r,k)^H Z(r,k)). For a complex symmetric matrix, read
 * every adjoint as a transpose. */
#ifndef SS_CODELETS_INVERSE_ARGUMENTS_H
#define SS_CODELETS_INVERSE_ARGUMENTS_H

#include "codelets/common/fronts.h"
#include "codelets/common/pivots.h"
#include "codelets/dense/tile.h"

/* The factor's slabs follow the last of these, side by side, and then other clusters' squares. */
enum {
  SS_INVERT_FRONTS,
  SS_INVERT_EXTRACTIONS,
  SS_INVERT_PLACES,
  SS_INVERT_MAPS,
  SS_INVERT_SIGNS,
  SS_INVERT_ROOTS,
  SS_INVERT_SCRATCH,
  SS_INVERT_PICKED,
  SS_INVERT_FACTOR
};

/* A column-major array in one of a task's buffers. A tile's worth of further columns follows it, as
 * workspace. */
typedef struct ss_square {
  int64_t offset;
  int32_t buffer, order;
} ss_square;

/* On a device, a front has a thread block for each SS_STEP of its rows. They count from the start
 * of its level, as do those of an extraction, which has one for each SS_STEP of its columns. */
typedef struct ss_inverted_front {
  ss_square square;
  int64_t factor; /* its first panel's place in that panel's slab */
  int32_t first, pivots, panel_width;
  int32_t first_block;
} ss_inverted_front;

/* The child's last `count` rows and columns are those of the parent that its map names. */
typedef struct ss_extraction {
  ss_square parent, child;
  int64_t map;
  int32_t count;
  int32_t first_block;
} ss_extraction;

/* Fronts that do not depend on one another, with the most pivots first, and what is taken from
 * their squares afterwards. Each run ends where the next level's begins. */
typedef struct ss_inverted_level {
  int32_t front, extraction, place;
} ss_inverted_level;

typedef struct ss_invert_arguments {
  starsolve_scalar scalar;
  ss_form form;
  int32_t panels, outputs; /* the slabs of one side, and those that follow the sides */
  bool is_top;             /* its roots have no parent */
  int32_t level_count;
  /* The host's copies. */
  const ss_inverted_level *levels;
  const ss_inverted_front *fronts;
  const ss_extraction *extractions;
} ss_invert_arguments;

/* A tile of pivots: its columns in the front, and where one side's slab holds it. */
typedef struct ss_pivot_tile {
  int32_t origin, width, below; /* `below` counts the rows after it */
  int32_t buffer, stride;
  int64_t offset;
} ss_pivot_tile;

SS_SHARED ss_pivot_tile ss_pivot_tile_of(const ss_inverted_front *front, int32_t tile) {
  const int32_t origin = tile * SS_STEP, left = front->pivots - origin;
  const int32_t width = left < SS_STEP ? left : SS_STEP;
  const int32_t panel = origin / front->panel_width, top = panel * front->panel_width;
  const int32_t stride = front->square.order - top;
  const ss_pivot_tile found = {origin,
                               width,
                               front->square.order - origin - width,
                               SS_INVERT_FACTOR + panel,
                               stride,
                               front->factor + (origin - top) * ((int64_t)stride + 1)};
  return found;
}

typedef struct ss_pick_arguments {
  starsolve_scalar scalar;
  int64_t count;
} ss_pick_arguments;

SS_CUDA_IMPLEMENTATION(ss_invert_cuda);
SS_CUDA_IMPLEMENTATION(ss_pick_cuda);

#endif
