/* The plan of a multifrontal factorization and its solves: every size, offset and index that
 * their tasks need, computed once for a pattern. build.h makes one.
 *
 * The assembly tree is partitioned into clusters of fronts, of two kinds:
 *   - subtrees of small fronts, which together are one task;
 *   - one large front, which is cut into panels (block columns) with tasks of their own.
 * Clusters are listed children first. Each has a range of fronts and a range of pivots, and the
 * parents of all its roots are in one cluster. A subtree need not reach down to the leaves. */
#ifndef SS_DIRECT_PLAN_PLAN_H
#define SS_DIRECT_PLAN_PLAN_H

#include "codelets/front/front.h"
#include "src/direct/symbolic/pattern.h"
#include "src/direct/symbolic/supernodes.h"

/* One slab of the factorization, and what is assembled into it. A cluster of subtrees has two:
 * its part of L, and its roots' contribution blocks. A large front has one for each panel, those
 * of L first. */
typedef struct ss_part {
  int64_t size;         /* on each side, with any records */
  ss_front_panel shape; /* of a panel */
  int32_t cluster;
  ss_range pivots;        /* none, unless it is a part of L */
  ss_range entries;       /* of A, in a part of L */
  ss_range contributions; /* of a panel */
  int32_t small_end;      /* as in ss_front */
  ss_range inputs;        /* the parts that it reads, in the plan's `inputs` */
  int32_t block;          /* the GPU block of the tasks that write it, as in ss_queue */
} ss_part;

typedef struct ss_front_cluster {
  int32_t parent;      /* -1 for a root */
  int32_t panel_width; /* SS_ONE_STRIP for subtrees */
  int32_t stage;       /* of its supernodes */
  ss_range fronts, pivots;
  ss_range factor, blocks; /* its parts: of L, and after them of contribution blocks */
  ss_range children;       /* in the plan's `children` */
  ss_range launches;
  int64_t factor_size, scratch_size;
  ss_cost cost;
  double remaining; /* estimated seconds from its end to the end of its root */
} ss_front_cluster;

/* The clusters that one task of a forward or backward substitution covers. */
typedef struct ss_sweep {
  ss_range clusters, fronts, pivots;
  ss_range children;    /* in the plan's `children` */
  ss_range launches[2]; /* forward, backward */
  int32_t panels;
  int64_t factor_size, vector_rows, output_rows;
} ss_sweep;

/* A front's place in the assembly tree. */
typedef struct ss_tree_node {
  int32_t parent;                    /* -1 for a root */
  int32_t destination;               /* of its block: its parent, unless that is a relay */
  int32_t first_child, next_sibling; /* in increasing order, ending in -1 */
  int32_t cluster;
  int32_t depth; /* within its cluster */
  int64_t map;   /* where its relative map starts */
} ss_tree_node;

/* In bytes, for a factor that its GPUs cannot hold (budget.h). Otherwise `arena` is 0. */
typedef struct ss_paging {
  int64_t arena, least_arena; /* on each GPU */
  int64_t resident;           /* of L, which stays there beside the arena */
  int64_t spilled;            /* of contribution blocks, which the host is expected to take */
  double budgeted;            /* what each GPU had free at the analysis, paged or not */
} ss_paging;

/* The granularity of the tasks. */
typedef struct ss_grain {
  double subtrees_flops;  /* the most in one cluster of subtrees */
  double subtrees_blocks; /* the most entries of contribution blocks alive in one */
  double panel_flops;     /* a front with more is cut into panels, if it has two panels' rows */
  int32_t panel_rows;     /* and so is one with more rows */
  int32_t least_width, most_width, panels_wanted;
  double subtrees_entries; /* the most of L in one cluster of subtrees */
} ss_grain;

/* All that makes one rank's plan differ from another's. */
typedef struct ss_plan_parameters {
  ss_place place;
  ss_paging paging;
  ss_grain grain;
} ss_plan_parameters;

typedef struct ss_factor_distribution ss_factor_distribution;

typedef struct ss_factor_plan {
  starsolve_scalar scalar;
  ss_form form;
  starsolve_context *group;             /* the ranks that share the factor */
  ss_factor_distribution *distribution; /* NULL on one rank */
  ss_place place;
  int32_t n, pivots; /* the unknowns of A; and with the spare ones, which are numbered after them */
  int32_t
      schur_size; /* 0, or the pivots of a last, large front that is assembled but not factored */
  int32_t block_width; /* of the strips of contribution blocks in subtrees */
  int32_t window;      /* how many clusters may be under way */
  int32_t blocks;      /* one for each GPU that shares the work, as a rule (footprint.h) */
  ss_paging paging;
  ss_grain grain;

  int32_t front_count, cluster_count, part_count, input_count, contribution_count,
      child_vector_count, entry_count;
  int32_t sweep_count, launch_count;
  int64_t map_count, item_count, item_capacity, launch_capacity;
  ss_front *fronts;
  ss_tree_node *tree;
  ss_front_cluster *clusters;
  int32_t *children; /* clusters */
  ss_sweep *sweeps;
  int32_t *first_pivot; /* of each sweep, and then their count */
  ss_part *parts;
  int32_t *inputs;
  ss_contribution *contributions;
  ss_child_vector *child_vectors;
  int32_t *order;     /* the unknown of each pivot */
  int32_t *row_order; /* for SS_LU, the equation of each */
  double *scales;     /* for a pivoted form, of A's rows and columns; then the host's place for two
                         tables */
  int32_t *maps;
  ss_entry *entries; /* `entry_count` for each side */
  ss_launch *launches;
  ss_item *items;
  struct ss_substitution *substitution; /* NULL, unless only diagonal blocks are factored */

  /* In bytes, for all sides on this rank: L as stored, and the peak of contribution blocks and
   * scratch with a full window. */
  int64_t factor_bytes, most_work_bytes;
} ss_factor_plan;

static inline bool ss_cluster_is_subtrees(const ss_front_cluster *cluster) {
  return cluster->panel_width == SS_ONE_STRIP;
}

static inline bool ss_part_is_factor(const ss_part *part) {
  return ss_range_size(part->pivots) > 0;
}

static inline ss_range ss_cluster_parts(const ss_front_cluster *cluster) {
  return (ss_range){cluster->factor.begin, cluster->blocks.end};
}

/* Whether the cluster is only assembled. */
static inline bool ss_cluster_is_schur(const ss_factor_plan *plan,
                                       const ss_front_cluster *cluster) {
  return plan->schur_size > 0 && cluster == plan->clusters + plan->cluster_count - 1;
}

/* A plan that a GPU may run sorts each cluster's fronts by level, the deepest first. Otherwise
 * they are in postorder. */
static inline bool ss_plan_has_levels(const ss_factor_plan *plan) {
  return plan->place & SS_ON_CUDA;
}

/* One for each stage, that is. Otherwise there is a sweep for each cluster. */
static inline bool ss_plan_has_one_sweep(const ss_factor_plan *plan) {
  return plan->place == SS_ON_CUDA && plan->blocks <= 1 && plan->paging.arena == 0 &&
         !plan->distribution;
}

/* The token that the task which fills a part of this rank's p-th cluster waits for. Each GPU
 * block has its own. */
static inline int32_t ss_plan_window_slot(const ss_factor_plan *plan, int32_t p, int32_t part) {
  return plan->blocks > 1 ? plan->parts[part].block % plan->cluster_count : p % plan->window;
}

/* Whether a factorization is so short that the gaps between its tasks count, and may be one task
 * with the first solve after it. It then keeps its workspace. */
bool ss_plan_is_brief(const ss_factor_plan *plan);

/* The values that a slab of L takes with the records of its pivots. */
int64_t ss_plan_size_with_records(const ss_factor_plan *plan, int64_t values, int32_t pivots);

void ss_plan_free(ss_factor_plan *plan);

#endif
