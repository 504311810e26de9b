/* Proportional mapping (Pothen and Sun): each subtree gets a share of its parent's processors in
 * proportion to its work.
 *
 * Shares are real intervals, in which processor t is [t, t + 1), and a cluster goes to the
 * processors that its interval covers. So two uneven subtrees still keep all busy: the processor
 * at their border works on the lower clusters of both. */
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

#include <math.h>

typedef struct {
  double work, children; /* of its subtree, and of its children's subtrees */
  double begin, end;     /* the children's intervals are taken off the end */
  double length;
} subtree;

/* A processor at either end counts if its part is not much smaller than the others'. */
static ss_range covered(double begin, double end, int32_t processors) {
  const double fair = 0.4;
  const int32_t first = (int32_t)SS_MAX(0, SS_MIN(floor(begin), processors - 1));
  const int32_t last = (int32_t)SS_MAX(first, SS_MIN(floor(end), processors - 1));
  const double head = first + 1 - begin, tail = end - last;
  const double most = last - first > 1 ? 1 : SS_MAX(head, tail);
  if (first == last)
    return (ss_range){first, first + 1};
  return (ss_range){first + (head < fair * most), last + 1 - (tail < fair * most)};
}

static void divide(const ss_factor_plan *plan, int32_t processors, subtree *trees,
                   ss_range *processors_of_cluster) {
  subtree *all = &trees[plan->cluster_count];
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_front_cluster *cluster = &plan->clusters[p];
    trees[p].work = trees[p].children + ss_cost_seconds(cluster->cost, ss_plan_has_levels(plan));
    (cluster->parent < 0 ? all : &trees[cluster->parent])->children += trees[p].work;
  }
  all->end = all->length = processors;
  for (int32_t p = plan->cluster_count - 1; p >= 0; p--) {
    subtree *parent = plan->clusters[p].parent < 0 ? all : &trees[plan->clusters[p].parent];
    trees[p].length = parent->length * trees[p].work / parent->children;
    trees[p].end = parent->end;
    trees[p].begin = parent->end -= trees[p].length;
    processors_of_cluster[p] = covered(trees[p].begin, trees[p].end, processors);
  }
}

/* A cluster of subtrees is one task. It goes to the processor of its range that stores least of
 * L so far, which also distributes a chain. */
static void assign_subtrees(const ss_factor_plan *plan, double *held,
                            ss_range *processors_of_cluster) {
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    ss_range *own = &processors_of_cluster[p];
    if (ss_cluster_is_subtrees(&plan->clusters[p])) {
      int32_t best = own->begin;
      for (int32_t processor = own->begin; processor < own->end; processor++)
        best = held[processor] < held[best] ? processor : best;
      *own = (ss_range){best, best + 1};
    }
    for (int32_t processor = own->begin; processor < own->end; processor++)
      held[processor] += (double)plan->clusters[p].factor_size / ss_range_size(*own);
  }
}

starsolve_status ss_proportional_mapping(const ss_factor_plan *plan, int32_t processors,
                                         ss_range *processors_of_cluster) {
  starsolve_status status = STARSOLVE_SUCCESS;
  subtree *trees = NULL;
  double *held = NULL;
  SS_TRY(SS_NEW_ZEROED(trees, plan->cluster_count + 1));
  SS_TRY(SS_NEW_ZEROED(held, processors));
  divide(plan, processors, trees, processors_of_cluster);
  assign_subtrees(plan, held, processors_of_cluster);
done:
  ss_free(trees);
  ss_free(held);
  return status;
}

/* The panels of a front that several GPUs share go to them cyclically. */
starsolve_status ss_plan_map_to_gpus(ss_factor_plan *plan) {
  ss_range *processors = NULL;
  if (plan->blocks <= 1)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(processors, plan->cluster_count));
  const starsolve_status status = ss_proportional_mapping(plan, plan->blocks, processors);
  for (int32_t p = 0; p < plan->cluster_count && !status; p++) {
    const int32_t first = plan->clusters[p].factor.begin;
    for (int32_t part = first; part < plan->clusters[p].blocks.end; part++)
      plan->parts[part].block = processors[p].begin + (part - first) % ss_range_size(processors[p]);
  }
  ss_free(processors);
  return status;
}
