/* The distribution of a factor over several ranks. The plan's other tables are replicated.
 *
 * A cluster belongs to one rank, or it is a large front that is distributed 2D block-cyclically
 * over a process grid, as in ScaLAPACK: panels over the process columns, and block rows over the
 * process rows. A panel is stored as slices, each a slab on one rank: its diagonal block, and
 * below that the block rows of each row class (block_cyclic.h). */
#ifndef SS_DIRECT_PLAN_DISTRIBUTION_H
#define SS_DIRECT_PLAN_DISTRIBUTION_H

#include "codelets/distributed_front/arguments.h"
#include "src/direct/plan/plan.h"

typedef struct ss_process_grid {
  ss_range ranks;
  int32_t process_rows;
  int32_t rotation; /* of the ranks within the grid, which balances narrow fronts */
  ss_block_cyclic layout;
  int32_t first_slice;
  ss_range transfers; /* that bring its children's blocks, and touch this rank */
} ss_process_grid;

typedef struct ss_slice {
  int32_t rank, row_class;
  int32_t part;    /* of the plan: the panel that it is cut from */
  ss_range blocks; /* it has the block rows of its class among these */
  ss_local_extent extent;
  ss_range entries;      /* of A, in the distribution's table, if it is this rank's */
  bool has_contribution; /* a transfer that this rank takes part in adds to it */
} ss_slice;

/* A whole part of the plan, or a slice. */
typedef struct ss_slab_id {
  bool is_slice;
  int32_t index;
} ss_slab_id;

/* The extend-add from one slab of a child's contribution block to one slab of a front. */
typedef struct ss_block_transfer {
  ss_slab_id source, target;
  int32_t from, to;       /* ranks */
  int32_t panel;          /* the target's part */
  ss_local_extent extent; /* and its shape */
  ss_range subblocks;
  int64_t size;  /* when packed */
  bool is_first; /* to reach its target */
} ss_block_transfer;

struct ss_factor_distribution {
  ss_process_grid *grids; /* of each cluster */
  ss_slice *slices;
  ss_block_transfer *transfers;
  ss_subblock *subblocks;
  ss_row_map *row_maps;
  ss_entry *entries[2]; /* of each side */
  int32_t slice_count, transfer_count, subblock_count, entry_count;
  int64_t row_map_count;
  int32_t all_pivots[2]; /* 0 and n */
  int64_t message_bytes; /* of messages that may be under way, in each direction */
  int64_t factor_bytes, most_factor_bytes; /* on all ranks, and on the fullest */
  int32_t widest, longest_period;          /* of the grids */
};

static inline bool ss_is_distributed(const ss_process_grid *grid) {
  return ss_range_size(grid->ranks) > 1;
}

static inline bool ss_process_grid_has(const ss_process_grid *grid, int32_t rank) {
  return rank >= grid->ranks.begin && rank < grid->ranks.end;
}

static inline int32_t ss_process_grid_rank(const ss_process_grid *grid, int32_t row_class,
                                           int32_t panel) {
  const int32_t count = ss_range_size(grid->ranks), column = panel % (count / grid->process_rows);
  return grid->ranks.begin +
         (row_class % grid->process_rows + column * grid->process_rows + grid->rotation) % count;
}

/* The master has the cluster's right-hand sides between the steps of a solve. */
static inline int32_t ss_process_grid_master(const ss_process_grid *grid) {
  return ss_process_grid_rank(grid, 0, 0);
}

/* The slices of a panel are its diagonal block, and then one for each row class. */
enum { SS_DIAGONAL_BLOCK = -1 };

static inline int32_t ss_slice_index(const ss_process_grid *grid, int32_t panel,
                                     int32_t row_class) {
  return grid->first_slice + panel * (grid->layout.period + 1) + row_class + 1;
}

/* The values in a slice's slab, which has records like a panel's if it is of L. */
int64_t ss_slice_size(const ss_factor_plan *plan, const ss_process_grid *grid,
                      const ss_slice *slice);

static inline bool ss_plan_is_distributed(const ss_factor_plan *plan, int32_t cluster) {
  return plan->distribution && ss_is_distributed(&plan->distribution->grids[cluster]);
}

/* The slices of some of a cluster's parts. There are none unless it is distributed. */
static inline ss_range ss_plan_slices(const ss_factor_plan *plan, int32_t cluster, ss_range parts) {
  if (!ss_plan_is_distributed(plan, cluster))
    return (ss_range){0, 0};
  const ss_process_grid *grid = &plan->distribution->grids[cluster];
  const int32_t first = plan->clusters[cluster].factor.begin;
  return (ss_range){ss_slice_index(grid, parts.begin - first, SS_DIAGONAL_BLOCK),
                    ss_slice_index(grid, parts.end - first, SS_DIAGONAL_BLOCK)};
}

/* The ranks that hold a cluster. */
static inline ss_range ss_plan_owners(const ss_factor_plan *plan, int32_t cluster) {
  return plan->distribution ? plan->distribution->grids[cluster].ranks : (ss_range){0, 1};
}

/* Whether this rank has all of a cluster's parts. */
static inline bool ss_plan_owns(const ss_factor_plan *plan, int32_t cluster) {
  return !ss_plan_is_distributed(plan, cluster) &&
         ss_plan_owners(plan, cluster).begin == plan->group->rank;
}

/* The largest part of the factor that one rank holds. */
static inline double ss_plan_largest_share(const ss_factor_plan *plan) {
  const ss_factor_distribution *distribution = plan->distribution;
  return distribution && distribution->factor_bytes > 0
             ? (double)distribution->most_factor_bytes / (double)distribution->factor_bytes
             : 1;
}

#endif
