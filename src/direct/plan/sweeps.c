/* The tasks of the forward and backward substitutions, or sweeps, and the order in which a GPU
 * takes their fronts.
 *
 * As a rule there is a task for each cluster. A GPU that holds all of L takes the whole tree in
 * one, since a solve has too little work to hide the delay between tasks. */
#include "codelets/triangular/arguments.h"
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

/* A front's class picks its kernel. It is at least its children's, so a class is one launch. */
enum { TINY, SMALL, NARROW, MEDIUM, WIDE, CLASSES };

typedef struct {
  int32_t size_class;
  int32_t time; /* the step at which it can start, if each tile of pivots takes one */
} schedule;

static bool is_tiny_leaf(const ss_front *front) {
  return front->child_end == front->child_begin && front->pivots <= SS_TINY_LEAF &&
         front->rows - front->pivots <= SS_TINY_LEAF;
}

/* A launch of their own pays only if the tiny leaves would fill the device as small fronts. */
static bool has_many_tiny_leaves(const ss_factor_plan *plan, ss_range fronts) {
  const int32_t many = 4096;
  int32_t count = 0;
  for (int32_t f = fronts.begin; f < fronts.end && count < many; f++)
    count += is_tiny_leaf(&plan->fronts[f]);
  return count == many;
}

static int32_t class_of(const ss_front *front, bool has_tiny_class) {
  const int32_t tiles = ss_tiles(front->pivots, SS_STEP);
  if (has_tiny_class && is_tiny_leaf(front))
    return TINY;
  if (tiles == 1 && front->rows <= SS_SMALL_SWEEP_ROWS)
    return SMALL;
  return tiles <= 2 && front->rows <= 512    ? NARROW
         : tiles <= 8 && front->rows <= 2048 ? MEDIUM
                                             : WIDE;
}

/* Returns the number of steps. */
static int32_t find_times(const ss_factor_plan *plan, ss_range fronts, bool backward,
                          schedule *of) {
  const bool has_tiny_class = has_many_tiny_leaves(plan, fronts);
  int32_t steps = 0;
  for (int32_t turn = 0; turn < ss_range_size(fronts); turn++) {
    const int32_t f = backward ? fronts.end - 1 - turn : fronts.begin + turn;
    const int32_t parent = plan->tree[f].parent;
    const bool inside = parent >= 0 && parent < fronts.end;
    if (backward)
      of[f].time = inside ? of[parent].time + ss_tiles(plan->fronts[parent].pivots, SS_STEP) : 0;
    of[f].size_class = SS_MAX(of[f].size_class, class_of(&plan->fronts[f], has_tiny_class));
    const int32_t end = of[f].time + ss_tiles(plan->fronts[f].pivots, SS_STEP) + 1;
    steps = SS_MAX(steps, end);
    if (!backward && inside)
      of[parent] =
          (schedule){SS_MAX(of[parent].size_class, of[f].size_class), SS_MAX(of[parent].time, end)};
  }
  return steps;
}

/* A bucket sort by class and time. Without `items` it only counts. Going backward, a tile below
 * the pivots only passes its rows on to the children. */
static void bucket_items(const ss_factor_plan *plan, ss_range fronts, bool backward,
                         const schedule *of, int32_t steps, int64_t *slots, ss_item *items) {
  for (int32_t f = fronts.begin; f < fronts.end; f++) {
    const ss_front *front = &plan->fronts[f];
    const int32_t tiles = ss_tiles(front->pivots, SS_STEP), size_class = of[f].size_class;
    const bool has_rest =
        size_class > SMALL && (!backward || front->child_end > front->child_begin);
    const int32_t end = tiles + (has_rest ? ss_tiles(front->rows - front->pivots, SS_STEP) : 0);
    int64_t *start = slots + (int64_t)size_class * steps + of[f].time;
    for (int32_t tile = 0; tile < end; tile++) {
      const int64_t place = start[backward ? SS_MAX(tiles - 1 - tile, 0) : SS_MIN(tile, tiles)]++;
      if (items)
        items[place] = (ss_item){f, (uint16_t)tile, 0};
    }
  }
}

static starsolve_status list_sweep(ss_factor_plan *plan, ss_sweep *sweep, bool backward,
                                   schedule *of) {
  static const int32_t warps[2][CLASSES] = {{0, 0, 1, 2, 8}, {0, 0, 2, 4, 8}};
  static const ss_launch_kind kinds[CLASSES] = {SS_LAUNCH_LEAF_SWEEP, SS_LAUNCH_SMALL_SWEEP,
                                                SS_LAUNCH_SWEEP, SS_LAUNCH_SWEEP, SS_LAUNCH_SWEEP};
  const int32_t steps = find_times(plan, sweep->fronts, backward, of);
  int64_t *slots = NULL, first[CLASSES + 1] = {plan->item_count};
  SS_CHECK(SS_NEW_ZEROED(slots, (int64_t)CLASSES * steps));
  bucket_items(plan, sweep->fronts, backward, of, steps, slots, NULL);
  for (int64_t slot = 0, total = first[0]; slot < (int64_t)CLASSES * steps; slot++) {
    const int64_t count = slots[slot];
    slots[slot] = total;
    first[slot / steps + 1] = total += count;
  }
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_GROW(plan->items, plan->item_capacity, first[CLASSES]));
  SS_TRY(SS_GROW(plan->launches, plan->launch_capacity, plan->launch_count + CLASSES));
  bucket_items(plan, sweep->fronts, backward, of, steps, slots, plan->items);
  plan->item_count = first[CLASSES];
  sweep->launches[backward].begin = plan->launch_count;
  for (int32_t turn = 0; turn < CLASSES; turn++) {
    const int32_t c = backward ? CLASSES - 1 - turn : turn,
                  count = (int32_t)(first[c + 1] - first[c]);
    if (count > 0)
      plan->launches[plan->launch_count++] = (ss_launch){
          .kind = kinds[c], .detail = warps[backward][c], .first_item = first[c], .items = count};
  }
  sweep->launches[backward].end = plan->launch_count;
done:
  ss_free(slots);
  return status;
}

starsolve_status ss_plan_list_sweeps(ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  schedule *of = NULL;
  if (!ss_plan_has_levels(plan))
    return status;
  SS_TRY(SS_NEW_ZEROED(of, plan->front_count));
  for (ss_sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->sweep_count; sweep++) {
    SS_TRY(list_sweep(plan, sweep, false, of));
    SS_TRY(list_sweep(plan, sweep, true, of));
  }
done:
  ss_free(of);
  return status;
}

/* Adds a cluster to the end of a sweep. Without levels, its vectors already have their places on a
 * stack; a GPU works on many levels at once, so there each has a place of its own. */
static void add_cluster(ss_factor_plan *plan, int32_t p, ss_sweep *sweep) {
  const ss_front_cluster *cluster = &plan->clusters[p];
  for (int32_t f = cluster->fronts.begin; f < cluster->fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    const bool leaves = front->is_root && !ss_plan_has_one_sweep(plan);
    int64_t *rows = leaves ? &sweep->output_rows : &sweep->vector_rows;
    front->panel_buffer = SS_SWEEP_FACTOR + sweep->panels;
    front->panel_width = cluster->panel_width;
    front->vector_buffer = leaves ? SS_SWEEP_OUTPUT : SS_SWEEP_WORK;
    if (leaves || ss_plan_has_levels(plan))
      front->vector = *rows;
    *rows = SS_MAX(*rows, front->vector + front->rows - front->pivots);
    front->vector += leaves ? 0 : ss_range_size(sweep->pivots);
  }
  sweep->panels += ss_range_size(cluster->factor);
  sweep->factor_size += cluster->factor_size;
}

starsolve_status ss_plan_group_sweeps(ss_factor_plan *plan) {
  const bool one = ss_plan_has_one_sweep(plan);
  SS_CHECK(SS_NEW(plan->sweeps, plan->cluster_count));
  SS_CHECK(SS_NEW(plan->first_pivot, plan->cluster_count + 1));
  for (ss_range clusters = {0, 0}; clusters.end < plan->cluster_count;) {
    const int32_t s = plan->sweep_count++;
    clusters.begin = clusters.end++;
    while (one && clusters.end < plan->cluster_count &&
           plan->clusters[clusters.end].stage == plan->clusters[clusters.begin].stage)
      clusters.end++;
    const ss_front_cluster *first = &plan->clusters[clusters.begin],
                           *last = &plan->clusters[clusters.end - 1];
    plan->sweeps[s] = (ss_sweep){.clusters = clusters,
                                 .fronts = {first->fronts.begin, last->fronts.end},
                                 .pivots = {first->pivots.begin, last->pivots.end},
                                 .children = one ? (ss_range){0, 0} : first->children};
    plan->first_pivot[s] = first->pivots.begin;
    for (int32_t p = clusters.begin; p < clusters.end; p++)
      add_cluster(plan, p, &plan->sweeps[s]);
  }
  plan->first_pivot[plan->sweep_count] = plan->pivots;
  return STARSOLVE_SUCCESS;
}
