/* The plan: all that a factorization and its solves need to know, computed once for a pattern.
 *
 * The tree of fronts is cut into clusters. A cluster is a forest, which is one task, or a single
 * large front, which is cut into panels with tasks of their own. Pieces are listed children first.
 * Each owns a run of fronts and a run of pivots, and all its roots have their parents in one
 * cluster. */
#ifndef SS_DIRECT_PLAN_PLAN_H
#define SS_DIRECT_PLAN_PLAN_H

#include "codelets/front/front.h"
#include "src/direct/symbolic/pattern.h"
#include "src/direct/symbolic/supernodes.h"

/* One slab of the factorization, with what the task that first fills it reads. A forest has two:
 * its factor, and its roots' blocks. A large front has one for each panel, those of L first. */
typedef struct ss_part {
  int64_t size;           /* on each side, with any records */
  ss_panel_shape shape;   /* of a panel */
  ss_range entries;       /* of A, in a part of L */
  ss_range contributions; /* of a panel */
  ss_range inputs;        /* the parts that it gathers from, in the plan's `inputs` */
  int32_t block;          /* of the tasks that write it, as in ss_queue */
} ss_part;

typedef struct ss_front_cluster {
  int32_t parent;      /* -1 for a root */
  int32_t panel_width; /* SS_ONE_STRIP for a forest */
  ss_range fronts, pivots;
  ss_range factor, blocks; /* its parts; the second run follows the first */
  ss_range children;       /* in the plan's `children` */
  ss_range launches;
  int64_t factor_size, scratch_size;
  ss_cost cost;
  double remaining; /* estimated seconds from its end to the end of its root */
} ss_front_cluster;

/* The clusters that one task of a solve covers. */
typedef struct ss_sweep {
  ss_range clusters, fronts, pivots;
  ss_range children;    /* in the plan's `children` */
  ss_range launches[2]; /* forward, backward */
  int32_t panels;
  int64_t factor_size, vector_rows, output_rows;
} ss_sweep;

/* How a front hangs in the tree. */
typedef struct ss_tree_node {
  int32_t parent; /* -1 for a root */
  int32_t cluster;
  int32_t depth; /* within its cluster */
  int64_t map;   /* where its relative map starts */
} ss_tree_node;

/* In bytes, for a factor that its GPUs cannot hold (room.h). Otherwise `arena` is 0. */
typedef struct ss_paging {
  int64_t arena, least_arena; /* on each GPU */
  int64_t resident;           /* of L, which stays there beside the arena */
  int64_t spilled;            /* of blocks, which the host is expected to take */
  double budgeted;            /* what each GPU had free at the analysis, paged or not */
} ss_paging;

/* How finely the tree is cut. */
typedef struct ss_grain {
  double subtrees_flops;  /* the most in one forest */
  double subtrees_blocks; /* the most entries of blocks alive in one forest */
  double panel_flops;     /* a front with more is cut into panels, if it has two panels' rows */
  int32_t panel_rows;     /* and so is one with more rows */
  int32_t least_width, most_width, panels_wanted;
  double subtrees_entries; /* the most of L in one forest */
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
  int32_t n;
  int32_t
      schur_size; /* 0, or the pivots of a last, large front that is assembled but not factored */
  int32_t block_width; /* of the strips of a forest's blocks */
  int32_t window;      /* how many clusters may be under way */
  int32_t blocks;      /* one for each GPU that shares the work, as a rule (devices.h) */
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
  int32_t *first_pivot; /* of each sweep, and then n */
  ss_part *parts;
  int32_t *inputs;
  ss_contribution *contributions;
  ss_child_vector *child_vectors;
  int32_t *order;     /* the unknown of each pivot */
  int32_t *row_order; /* for SS_LU, the equation of each */
  double *scales;     /* for a pivoted form, of A's rows and then of its columns */
  int32_t *maps;
  ss_entry *entries; /* `entry_count` for each side */
  ss_launch *launches;
  ss_item *items;

  /* In bytes, for all sides on this rank: L as stored; blocks and scratch with one cluster under
   * way, and with a full window. */
  int64_t factor_bytes, least_work_bytes, most_work_bytes;
} ss_factor_plan;

static inline bool ss_cluster_is_subtrees(const ss_front_cluster *cluster) {
  return cluster->panel_width == SS_ONE_STRIP;
}

/* Whether the cluster is only assembled. */
static inline bool ss_cluster_is_schur(const ss_factor_plan *plan,
                                       const ss_front_cluster *cluster) {
  return plan->schur_size > 0 && cluster == plan->clusters + plan->cluster_count - 1;
}

/* A plan that a GPU may run keeps each forest's fronts in levels, the deepest first. */
static inline bool ss_plan_has_levels(const ss_factor_plan *plan) {
  return plan->place & SS_ON_CUDA;
}

/* Otherwise there is a sweep for each cluster. */
static inline bool ss_plan_has_one_sweep(const ss_factor_plan *plan) {
  return plan->place == SS_ON_CUDA && plan->blocks <= 1 && plan->paging.arena == 0 &&
         !plan->distribution;
}

/* The place in the window of the task that fills a part of this rank's p-th cluster. Each block has
 * its own. */
static inline int32_t ss_plan_window_slot(const ss_factor_plan *plan, int32_t p, int32_t part) {
  return plan->blocks > 1 ? plan->parts[part].block % plan->cluster_count : p % plan->window;
}

/* The stages of planning, in order. After a failure, free the plan. */

/* partition.c: the clusters and their fronts, with sizes and kin. `front_of` gets each supernode's.
 */
starsolve_status ss_plan_partition(ss_factor_plan *plan, const ss_supernodes *supernodes,
                                   const ss_grain *grain, int32_t *front_of);
/* layout.c: the parts, every offset, and the memory needed. */
starsolve_status ss_plan_lay_out(ss_factor_plan *plan);
/* sweeps.c: the tasks of a solve, and where each front finds its panels and keeps its vector. */
starsolve_status ss_plan_group_sweeps(ss_factor_plan *plan);
/* maps.c: the order, the relative maps and the places of A's entries. */
starsolve_status ss_plan_map(ss_factor_plan *plan, ss_jobs *jobs, const ss_pattern *pattern,
                             const ss_elimination *elimination, const int32_t *front_of_column);
/* sources.c: what each front and panel gathers, and from which buffer. */
starsolve_status ss_plan_list_contributions(ss_factor_plan *plan);
/* launches.c, sweeps.c: the lists that a GPU runs, to factor and to solve. */
starsolve_status ss_plan_list_launches(ss_factor_plan *plan);
starsolve_status ss_plan_list_sweeps(ss_factor_plan *plan);

void ss_plan_free(ss_factor_plan *plan);

#endif
