/* The extend-adds in which the child or the parent is distributed, as transfers between slabs;
 * and the places of A's entries in the slices. Only what involves this rank is listed.
 *
 * A distributed parent gets each entry straight from the rank that has it. A parent on one rank
 * gets the child's panels gathered whole, and goes on as if they were its own. */
#include "src/base/memory.h"
#include "src/direct/plan/distribution.h"
#include "src/direct/plan/stages.h"

/* A front whose contribution block leaves its cluster. Its rows are sorted into lists of row
 * maps, by their row class in the source and then in the target. */
typedef struct {
  int32_t front;
  ss_block_cyclic layout; /* its own */
  int64_t map;            /* -1 if the target is the same front */
  int64_t lists;          /* in `starts` */
} child;

/* The source or the target of a transfer. */
typedef struct {
  ss_slab_id slab_id;
  int32_t rank, row_class;
  ss_local_extent extent;
} endpoint;

typedef struct {
  ss_factor_plan *plan;
  ss_factor_distribution *distribution;
  ss_block_cyclic target;
  child *children;
  int64_t *starts;
  int64_t child_count, start_count;
  int64_t child_capacity, start_capacity, row_map_capacity, subblock_capacity, transfer_capacity;
} builder;

static int32_t target_row(const builder *work, const child *from, int32_t row) {
  return from->map < 0 ? from->layout.pivots + row : work->plan->maps[from->map + row];
}

static int32_t list_of(const builder *work, const child *from, int32_t row) {
  const int32_t own =
      ss_cyclic_block_of(from->layout, from->layout.pivots + row) % from->layout.period;
  return own * work->target.period +
         ss_cyclic_block_of(work->target, target_row(work, from, row)) % work->target.period;
}

static int32_t position_of(ss_block_cyclic layout, int32_t row) {
  return layout.period == 1 ? row : ss_cyclic_position(layout, row);
}

static starsolve_status add_child(builder *work, int32_t front, ss_block_cyclic layout,
                                  int64_t map) {
  ss_factor_distribution *distribution = work->distribution;
  const int32_t lists = layout.period * work->target.period, order = layout.rows - layout.pivots;
  const child added = {front, layout, map, work->start_count};
  SS_CHECK(SS_GROW(work->children, work->child_capacity, work->child_count + 1));
  SS_CHECK(SS_GROW(work->starts, work->start_capacity, work->start_count + lists + 2));
  SS_CHECK(
      SS_GROW(distribution->row_maps, work->row_map_capacity, distribution->row_map_count + order));
  work->children[work->child_count++] = added;
  int64_t *start = work->starts + added.lists;
  for (int32_t list = 0; list < lists + 2; list++)
    start[list] = list < 2 ? distribution->row_map_count : 0;
  for (int32_t row = 0; row < order; row++)
    start[list_of(work, &added, row) + 2]++;
  for (int32_t list = 0; list < lists; list++)
    start[list + 2] += start[list + 1];
  for (int32_t row = 0; row < order; row++)
    distribution->row_maps[start[list_of(work, &added, row) + 1]++] =
        (ss_row_map){row, position_of(layout, layout.pivots + row),
                     position_of(work->target, target_row(work, &added, row))};
  work->start_count += lists + 1;
  distribution->row_map_count += order;
  return STARSOLVE_SUCCESS;
}

/* The first row map of a list that reaches `least` in all three of its numbers. */
static int64_t first_row_map(const ss_row_map *row_maps, int64_t low, int64_t high,
                             ss_row_map least) {
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    const ss_row_map row_map = row_maps[middle];
    if (row_map.row < least.row || row_map.from < least.from || row_map.to < least.to)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int32_t first_column(const builder *work, const child *from, int32_t target_column) {
  const int32_t pivots = from->layout.pivots;
  return from->map < 0 ? target_column - pivots
                       : ss_map_lower_bound(work->plan->maps + from->map,
                                            from->layout.rows - pivots, target_column);
}

/* `shape` has how the source is stored. */
static starsolve_status add_subblock(builder *work, const child *from, endpoint source,
                                     endpoint target, ss_subblock shape,
                                     ss_block_transfer *transfer) {
  ss_factor_distribution *distribution = work->distribution;
  const ss_local_extent here = source.extent, there = target.extent;
  const int32_t origin = here.origin - from->layout.pivots;
  const int32_t left = SS_MAX(origin, first_column(work, from, there.origin));
  const int32_t right =
      SS_MIN(origin + here.columns, first_column(work, from, there.origin + there.columns));
  if (left >= right)
    return STARSOLVE_SUCCESS;
  const int64_t *list =
      work->starts + from->lists + source.row_class * work->target.period + target.row_class;
  const ss_row_map *row_maps = distribution->row_maps;
  const int64_t top =
      first_row_map(row_maps, list[0], list[1], (ss_row_map){left, here.first, there.first});
  int64_t bottom =
      first_row_map(row_maps, top, list[1], (ss_row_map){0, here.first + here.rows, 0});
  bottom = first_row_map(row_maps, top, bottom, (ss_row_map){0, 0, there.first + there.rows});
  if (top == bottom)
    return STARSOLVE_SUCCESS;
  shape.offset -= here.first;
  shape.packed = transfer->size;
  shape.row_maps = top;
  shape.rows = (int32_t)(bottom - top);
  shape.first_column = left;
  shape.columns = SS_MIN(right, row_maps[bottom - 1].row + 1) - left;
  shape.source_column = left - origin;
  shape.map = from->map < 0 ? -1 : from->map + left;
  shape.target_column = from->layout.pivots + left;
  SS_CHECK(
      SS_GROW(distribution->subblocks, work->subblock_capacity, distribution->subblock_count + 1));
  distribution->subblocks[distribution->subblock_count++] = shape;
  transfer->size += (int64_t)shape.rows * shape.columns;
  return STARSOLVE_SUCCESS;
}

/* `children` lie in the one slab `source`: the roots of a cluster of subtrees, or else one
 * front. */
static starsolve_status add_transfer(builder *work, ss_range children, endpoint source,
                                     endpoint target, int32_t panel, bool *has_contribution) {
  const ss_factor_plan *plan = work->plan;
  ss_factor_distribution *distribution = work->distribution;
  const int32_t rank = plan->group->rank;
  if ((source.rank != rank && target.rank != rank) || target.extent.rows == 0)
    return STARSOLVE_SUCCESS;
  ss_block_transfer transfer = {source.slab_id,
                                target.slab_id,
                                source.rank,
                                target.rank,
                                panel,
                                target.extent,
                                {distribution->subblock_count, 0},
                                0,
                                !*has_contribution};
  for (const child *from = work->children + children.begin; from < work->children + children.end;
       from++) {
    const int32_t pivots = from->layout.pivots, order = from->layout.rows - pivots;
    ss_subblock shape = {.order = source.extent.rows, .width = SS_ONE_STRIP};
    if (ss_cluster_is_subtrees(&plan->clusters[plan->tree[from->front].cluster])) {
      source.extent = (ss_local_extent){pivots, order, pivots, order};
      shape = (ss_subblock){
          .offset = plan->fronts[from->front].block, .order = order, .width = plan->block_width};
    }
    SS_CHECK(add_subblock(work, from, source, target, shape, &transfer));
  }
  transfer.subblocks.end = distribution->subblock_count;
  if (transfer.size == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(
      SS_GROW(distribution->transfers, work->transfer_capacity, distribution->transfer_count + 1));
  distribution->transfers[distribution->transfer_count++] = transfer;
  *has_contribution = true;
  return STARSOLVE_SUCCESS;
}

static endpoint endpoint_of_part(const ss_factor_plan *plan, int32_t part, int32_t rank) {
  const ss_front_panel shape = plan->parts[part].shape;
  return (endpoint){
      {false, part}, rank, 0, {shape.origin, shape.columns, shape.origin, shape.rows}};
}

static endpoint endpoint_of_slice(const ss_factor_distribution *distribution, int32_t index) {
  const ss_slice *slice = &distribution->slices[index];
  return (endpoint){{true, index}, slice->rank, slice->row_class, slice->extent};
}

/* From every slab of one part of cluster p's contribution blocks. */
static starsolve_status add_transfers(builder *work, ss_range children, int32_t p, int32_t part,
                                      endpoint target, int32_t panel, bool *has_contribution) {
  const ss_process_grid *grid = &work->distribution->grids[p];
  if (!ss_is_distributed(grid))
    return add_transfer(work, children, endpoint_of_part(work->plan, part, grid->ranks.begin),
                        target, panel, has_contribution);
  const ss_range slices = ss_plan_slices(work->plan, p, (ss_range){part, part + 1});
  for (int32_t s = slices.begin; s < slices.end; s++)
    SS_CHECK(add_transfer(work, children, endpoint_of_slice(work->distribution, s), target, panel,
                          has_contribution));
  return STARSOLVE_SUCCESS;
}

static ss_block_cyclic undistributed(const ss_front *front) {
  return (ss_block_cyclic){front->rows, front->pivots, front->rows, 1};
}

static starsolve_status add_roots(builder *work, int32_t p) {
  const ss_factor_plan *plan = work->plan;
  const ss_process_grid *grid = &work->distribution->grids[p];
  for (int32_t f = plan->clusters[p].fronts.begin; f < plan->clusters[p].fronts.end; f++)
    if (plan->fronts[f].is_root)
      SS_CHECK(add_child(work, f,
                         ss_is_distributed(grid) ? grid->layout : undistributed(&plan->fronts[f]),
                         plan->tree[f].map));
  return STARSOLVE_SUCCESS;
}

/* The children's roots are listed cluster by cluster. */
static starsolve_status add_transfers_to_slice(builder *work, int32_t s) {
  const ss_factor_plan *plan = work->plan;
  ss_slice *slice = &work->distribution->slices[s];
  for (ss_range roots = {0, 0}; roots.end < work->child_count; roots.begin = roots.end) {
    const int32_t p = plan->tree[work->children[roots.begin].front].cluster;
    while (roots.end < work->child_count &&
           plan->tree[work->children[roots.end].front].cluster == p)
      roots.end++;
    for (int32_t part = plan->clusters[p].blocks.begin; part < plan->clusters[p].blocks.end; part++)
      SS_CHECK(add_transfers(work, roots, p, part, endpoint_of_slice(work->distribution, s),
                             slice->part, &slice->has_contribution));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status transfer_to_grid(builder *work, int32_t p) {
  const ss_factor_plan *plan = work->plan;
  const ss_process_grid *grids = work->distribution->grids;
  const ss_range children = plan->clusters[p].children;
  const ss_range slices = ss_plan_slices(plan, p, ss_cluster_parts(&plan->clusters[p]));
  const int32_t rank = plan->group->rank;
  work->target = grids[p].layout;
  work->child_count = work->start_count = 0;
  for (int32_t c = children.begin; c < children.end; c++)
    if (ss_process_grid_has(&grids[p], rank) ||
        ss_process_grid_has(&grids[plan->children[c]], rank))
      SS_CHECK(add_roots(work, plan->children[c]));
  for (int32_t s = slices.begin; s < slices.end; s++)
    SS_CHECK(add_transfers_to_slice(work, s));
  return STARSOLVE_SUCCESS;
}

static starsolve_status transfer_to_rank(builder *work, const ss_front_cluster *cluster,
                                         int32_t rank) {
  const ss_factor_plan *plan = work->plan;
  for (int32_t c = cluster->children.begin; c < cluster->children.end; c++) {
    const int32_t p = plan->children[c], front = plan->clusters[p].fronts.begin;
    const ss_process_grid *grid = &work->distribution->grids[p];
    if (!ss_is_distributed(grid))
      continue;
    work->target = undistributed(&plan->fronts[front]);
    work->child_count = work->start_count = 0;
    SS_CHECK(add_child(work, front, grid->layout, -1));
    for (int32_t part = plan->clusters[p].blocks.begin; part < plan->clusters[p].blocks.end; part++)
      SS_CHECK(add_transfers(work, (ss_range){0, 1}, p, part, endpoint_of_part(plan, part, rank),
                             cluster->factor.begin, &(bool){false}));
  }
  return STARSOLVE_SUCCESS;
}

static void distribute_entries(const ss_factor_plan *plan, ss_block_cyclic layout,
                               ss_slice *slice) {
  ss_factor_distribution *distribution = plan->distribution;
  const ss_part *panel = &plan->parts[slice->part];
  const ss_front_panel shape = panel->shape;
  const ss_local_extent extent = slice->extent;
  slice->entries.begin = distribution->entry_count;
  for (int32_t e = panel->entries.begin; e < panel->entries.end; e++) {
    const ss_entry entry = plan->entries[e];
    const uint32_t column = entry.place / (uint32_t)shape.rows;
    const int32_t row = shape.origin + (int32_t)(entry.place % (uint32_t)shape.rows);
    const int32_t block = ss_cyclic_block_of(layout, row);
    if (block % layout.period != slice->row_class || block < slice->blocks.begin ||
        block >= slice->blocks.end)
      continue;
    const uint32_t place =
        column * (uint32_t)extent.rows + (uint32_t)(ss_cyclic_position(layout, row) - extent.first);
    for (int64_t side = 0; side < ss_form_sides(plan->form); side++)
      distribution->entries[side][distribution->entry_count] =
          (ss_entry){plan->entries[side * plan->entry_count + e].value, place};
    distribution->entry_count++;
  }
  slice->entries.end = distribution->entry_count;
}

static starsolve_status place_entries(const ss_factor_plan *plan) {
  ss_factor_distribution *distribution = plan->distribution;
  int64_t most = 0;
  for (const ss_part *part = plan->parts; part < plan->parts + plan->part_count; part++)
    most += ss_plan_is_distributed(plan, part->cluster) ? ss_range_size(part->entries) : 0;
  for (int32_t side = 0; side < ss_form_sides(plan->form); side++)
    SS_CHECK(SS_NEW(distribution->entries[side], most + 1));
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_range slices = ss_plan_slices(plan, p, plan->clusters[p].factor);
    for (int32_t s = slices.begin; s < slices.end; s++)
      if (distribution->slices[s].rank == plan->group->rank)
        distribute_entries(plan, distribution->grids[p].layout, &distribution->slices[s]);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_plan_list_transfers(ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_factor_distribution *distribution = plan->distribution;
  builder work = {.plan = plan, .distribution = distribution};
  if (!distribution)
    return status;
  SS_TRY(SS_GROW(distribution->row_maps, work.row_map_capacity, 1));
  SS_TRY(SS_GROW(distribution->subblocks, work.subblock_capacity, 1));
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    ss_process_grid *grid = &distribution->grids[p];
    grid->transfers.begin = distribution->transfer_count;
    SS_TRY(ss_is_distributed(grid)
               ? transfer_to_grid(&work, p)
               : transfer_to_rank(&work, &plan->clusters[p], grid->ranks.begin));
    grid->transfers.end = distribution->transfer_count;
  }
  SS_TRY(place_entries(plan));
done:
  ss_free(work.children);
  ss_free(work.starts);
  return status;
}
