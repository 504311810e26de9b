/* The storage layout: gives each panel, contribution block and solve vector its offset, and each
 * cluster its cost and its critical path. */
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

static int32_t rest_of(const ss_front *front) {
  return front->rows - front->pivots;
}

typedef enum { BLOCKS, VECTORS } stacked;

static int64_t size_of(const ss_factor_plan *plan, const ss_front *front, stacked kind) {
  return kind == BLOCKS ? ss_strip_size(rest_of(front), plan->block_width) : rest_of(front);
}

static int64_t *offset_of(ss_front *front, stacked kind) {
  return kind == BLOCKS ? &front->block : &front->vector;
}

/* The multifrontal stack, made of two. A front's contribution lives from its own batch to its
 * parent's, where a batch is a level, or one front of a postorder. Fronts of even depth stack
 * theirs from the start of a buffer and those of odd depth from its end, so a parent's never
 * lies on top of its children's and nothing is moved.
 * `freed` is workspace for each front. Returns the buffer's size; the roots' go to `output`. */
static int64_t stack(ss_factor_plan *plan, ss_range fronts, stacked kind, int64_t *freed,
                     int64_t *output) {
  int64_t top[2] = {0, 0}, peak = 0, pending = 0;
  for (int32_t f = fronts.begin; f < fronts.end; f++)
    freed[f] = 0;
  for (int32_t f = fronts.begin; f < fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    const int32_t depth = plan->tree[f].depth, side = depth % 2;
    const int64_t size = size_of(plan, front, kind);
    if (front->is_root) {
      *offset_of(front, kind) = *output;
      *output += size;
    } else {
      *offset_of(front, kind) = top[side];
      top[side] += size;
      freed[plan->tree[f].parent] += size;
    }
    peak = SS_MAX(peak, top[0] + top[1]);
    pending += freed[f];
    if (!ss_plan_has_levels(plan) || f + 1 == fronts.end || plan->tree[f + 1].depth != depth) {
      top[1 - side] -= pending;
      pending = 0;
    }
  }
  for (int32_t f = fronts.begin; f < fronts.end; f++) {
    int64_t *offset = offset_of(&plan->fronts[f], kind);
    if (plan->tree[f].depth % 2)
      *offset = peak - *offset - size_of(plan, &plan->fronts[f], kind);
  }
  return peak;
}

static void number_fronts(ss_factor_plan *plan, ss_front_cluster *cluster, int32_t first_pivot) {
  const int32_t sides = ss_form_sides(plan->form);
  const double size = (double)(sides * ss_scalar_size(plan->scalar));
  cluster->pivots = (ss_range){first_pivot, first_pivot};
  for (int32_t f = cluster->fronts.begin, depth = -1, steps = 0; f < cluster->fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    const double rest = rest_of(front), panel = (double)front->rows * front->pivots;
    const int32_t tiles = ss_tiles(front->pivots, SS_STEP);
    front->first = cluster->pivots.end;
    front->factor = cluster->factor_size;
    plan->tree[f].map = plan->map_count;
    cluster->pivots.end += front->pivots;
    cluster->factor_size += (int64_t)front->rows * front->pivots;
    plan->map_count += rest_of(front);
    cluster->cost.flops +=
        sides * ss_front_flops(front->pivots, front->rows) * ss_scalar_flops(plan->scalar);
    cluster->cost.bytes += (4 * panel + rest * rest) * size;
    /* A level takes two launches, and two for each step of its widest panel. */
    steps = plan->tree[f].depth == depth ? steps : -1;
    depth = plan->tree[f].depth;
    cluster->cost.launches += 2 * SS_MAX(tiles - steps, 0);
    steps = SS_MAX(steps, tiles);
  }
}

static int32_t part_count_of(const ss_factor_plan *plan, const ss_front_cluster *cluster) {
  const ss_front *front = &plan->fronts[cluster->fronts.begin];
  if (ss_cluster_is_subtrees(cluster))
    return 2;
  return ss_tiles(front->pivots, cluster->panel_width) +
         ss_tiles(rest_of(front), cluster->panel_width);
}

static ss_range add_panels(ss_factor_plan *plan, const ss_front_cluster *cluster, int32_t begin,
                           int32_t end) {
  const int32_t rows = plan->fronts[cluster->fronts.begin].rows, first = plan->part_count;
  for (int32_t j = begin; j < end; j += cluster->panel_width) {
    const ss_front_panel shape = {j, rows - j, SS_MIN(cluster->panel_width, end - j)};
    const int64_t values = (int64_t)shape.rows * shape.columns;
    const int32_t pivot = cluster->pivots.begin + j;
    const bool is_factor = pivot < cluster->pivots.end;
    plan->parts[plan->part_count++] = (ss_part){
        .size = is_factor ? ss_plan_size_with_records(plan, values, shape.columns) : values,
        .shape = shape,
        .pivots = is_factor ? (ss_range){pivot, pivot + shape.columns} : (ss_range){0, 0}};
  }
  return (ss_range){first, plan->part_count};
}

static ss_range add_part(ss_factor_plan *plan, int64_t size) {
  plan->parts[plan->part_count++] = (ss_part){.size = size};
  return (ss_range){plan->part_count - 1, plan->part_count};
}

static void place_parts(ss_factor_plan *plan, ss_front_cluster *cluster, int64_t *freed) {
  const int32_t pivots = ss_range_size(cluster->pivots);
  if (!ss_plan_has_levels(plan))
    stack(plan, cluster->fronts, VECTORS, freed, &(int64_t){0});
  if (ss_cluster_is_subtrees(cluster)) {
    int64_t output = 0;
    cluster->scratch_size = stack(plan, cluster->fronts, BLOCKS, freed, &output);
    cluster->scratch_size += ss_plan_has_levels(plan) ? pivots : 0; /* for L's diagonal */
    for (ss_front *front = plan->fronts + cluster->fronts.begin;
         front < plan->fronts + cluster->fronts.end; front++)
      front->records = ss_plan_size_with_records(plan, cluster->factor_size,
                                                 front->first - cluster->pivots.begin);
    cluster->factor = add_part(plan, ss_plan_size_with_records(plan, cluster->factor_size, pivots));
    plan->parts[cluster->factor.begin].pivots = cluster->pivots;
    cluster->blocks = add_part(plan, output);
    return;
  }
  cluster->factor = add_panels(plan, cluster, 0, pivots);
  cluster->blocks = add_panels(plan, cluster, pivots, plan->fronts[cluster->fronts.begin].rows);
}

/* A large front's updates run in parallel, so only its panels are on the critical path. */
static void find_critical_paths(ss_factor_plan *plan) {
  for (int32_t p = plan->cluster_count - 1; p >= 0; p--) {
    if (plan->clusters[p].parent < 0)
      continue;
    const ss_front_cluster *parent = &plan->clusters[plan->clusters[p].parent];
    const int32_t panels = parent->blocks.end - parent->factor.begin;
    const double share = ss_cluster_is_subtrees(parent) ? 1 : SS_MIN(1, 4.0 / panels);
    plan->clusters[p].remaining =
        parent->remaining + share * ss_cost_seconds(parent->cost, ss_plan_has_levels(plan));
  }
}

starsolve_status ss_plan_lay_out(ss_factor_plan *plan) {
  int64_t parts = 0, *freed = NULL;
  for (int32_t p = 0; p < plan->cluster_count; p++)
    parts += part_count_of(plan, &plan->clusters[p]);
  SS_CHECK(SS_NEW(plan->parts, parts));
  SS_CHECK(SS_NEW(freed, plan->front_count));
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    ss_front_cluster *cluster = &plan->clusters[p];
    number_fronts(plan, cluster, p > 0 ? cluster[-1].pivots.end : 0);
    place_parts(plan, cluster, freed);
    for (int32_t part = cluster->factor.begin; part < cluster->blocks.end; part++)
      plan->parts[part].cluster = p;
  }
  ss_free(freed);
  find_critical_paths(plan);
  return STARSOLVE_SUCCESS;
}
