/* What a plan has besides when several ranks share it. Its other tables are the same on all.
 *
 * A piece is one rank's, or it is a large front on a grid of several. There each panel is cut into
 * slices: its square corner, and below that the rows of each suit (cycle.h). Suits go round the
 * grid's rows, and panels round its columns. */
#ifndef SS_DIRECT_PLAN_DIVISION_H
#define SS_DIRECT_PLAN_DIVISION_H

#include "codelets/grid/arguments.h"
#include "src/direct/plan/plan.h"

typedef struct ss_grid {
  ss_range ranks;
  int32_t height, turn; /* its rows; and how far the ranks are rotated, to even out narrow fronts */
  ss_cycle cycle;
  int32_t first_slice;
  ss_range routes; /* that bring its children's blocks, and touch this rank */
} ss_grid;

typedef struct ss_slice {
  int32_t rank, suit;
  ss_range blocks; /* it has those of its suit */
  ss_window window;
  ss_range entries; /* of A, in the division's table, if it is this rank's */
  bool is_fed;      /* by a route of this rank's */
} ss_slice;

/* A whole part of the plan, or a slice. */
typedef struct ss_holder {
  bool is_slice;
  int32_t index;
} ss_holder;

/* All that one holder of a child's block adds to one holder of a front. */
typedef struct ss_route {
  ss_holder source, target;
  int32_t from, to; /* ranks */
  int32_t panel;    /* the target's part */
  ss_window window; /* and its shape */
  ss_range parcels;
  int64_t size; /* when packed */
  bool is_first;
} ss_route;

struct ss_division {
  ss_grid *grids; /* of each piece */
  ss_slice *slices;
  ss_route *routes;
  ss_parcel *parcels;
  ss_spot *spots;
  ss_entry *entries[2]; /* of each side */
  int32_t slice_count, route_count, parcel_count, entry_count;
  int64_t spot_count;
  int32_t all_pivots[2]; /* 0 and n */
  int64_t transit_bytes; /* of messages that may be under way, in each direction */
  int64_t factor_bytes, most_factor_bytes; /* on all ranks, and on the fullest */
  int32_t widest, most_suits;              /* of the grids */
};

static inline bool ss_grid_is_shared(const ss_grid *grid) {
  return ss_range_size(grid->ranks) > 1;
}

static inline bool ss_grid_has(const ss_grid *grid, int32_t rank) {
  return rank >= grid->ranks.begin && rank < grid->ranks.end;
}

static inline int32_t ss_grid_rank(const ss_grid *grid, int32_t suit, int32_t panel) {
  const int32_t count = ss_range_size(grid->ranks), column = panel % (count / grid->height);
  return grid->ranks.begin + (suit % grid->height + column * grid->height + grid->turn) % count;
}

/* The rank that has the piece's vectors between the steps of a solve. */
static inline int32_t ss_grid_leader(const ss_grid *grid) {
  return ss_grid_rank(grid, 0, 0);
}

/* The slices of a panel are its corner, and then one for each suit. */
enum { SS_CORNER = -1 };

static inline int32_t ss_grid_slice(const ss_grid *grid, int32_t panel, int32_t suit) {
  return grid->first_slice + panel * (grid->cycle.suits + 1) + suit + 1;
}

/* The values in a slice's slab, which has notes like a panel's if it is of L. */
int64_t ss_slice_size(const ss_plan *plan, const ss_grid *grid, const ss_slice *slice);

/* Whether this rank has all of a piece's parts. */
static inline bool ss_plan_owns(const ss_plan *plan, int32_t piece) {
  const ss_grid *grid = plan->division ? &plan->division->grids[piece] : NULL;
  return !grid || (!ss_grid_is_shared(grid) && grid->ranks.begin == plan->group->rank);
}

/* The largest part of the factor that one rank holds. */
static inline double ss_plan_largest_share(const ss_plan *plan) {
  const ss_division *division = plan->division;
  return division && division->factor_bytes > 0
             ? (double)division->most_factor_bytes / (double)division->factor_bytes
             : 1;
}

/* The last steps of ss_plan_lay_out() and of ss_plan_link(). On one rank they do nothing. */
starsolve_status ss_plan_distribute(ss_plan *plan);
starsolve_status ss_plan_route(ss_plan *plan);

void ss_division_free(ss_division *division);

#endif
