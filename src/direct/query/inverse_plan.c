/* Lays out a selected inversion. A front's square lives from its parent's level to its own. A level
 * is one front of a depth-first walk or, where the plan has levels, all of a cluster at one depth.
 */
#include "src/base/memory.h"
#include "src/direct/query/inverse.h"

#include <stdlib.h>

/* The entry of a front's square that is on the diagonal of A^-1. */
typedef struct {
  int32_t row, column;
  int32_t next; /* unknown of the same front, or -1 */
} wanted;

typedef struct {
  ss_square square;
  int32_t first_wanted;
  int64_t next_offset; /* for its children */
} node;

typedef struct {
  const ss_factor_plan *plan;
  ss_inversion *made;
  node *nodes;
  wanted *wanted;
  int32_t level_count;
} planner;

static int64_t square_size(const ss_front *front) {
  return (int64_t)front->rows * (front->rows + SS_MIN(front->pivots, SS_STEP));
}

/* Where a pivot is among a front's rows, or -1. */
static int32_t find_row(const ss_factor_plan *plan, const int32_t *rows, int32_t f, int32_t pivot) {
  const ss_front *front = &plan->fronts[f];
  const int32_t *rest = rows + plan->tree[f].map, count = front->rows - front->pivots;
  if (pivot < front->first + front->pivots)
    return pivot - front->first;
  const int32_t i = ss_map_lower_bound(rest, count, pivot);
  return i < count && rest[i] == pivot ? front->pivots + i : -1;
}

/* A^-1(v,v) is in the row of B^-1 where v is an unknown, and the column where it is an equation. */
static starsolve_status find_wanted(planner *work) {
  const ss_factor_plan *plan = work->plan;
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *rows = NULL, *front_of = NULL;
  SS_TRY(ss_plan_list_rows(plan, &rows));
  SS_TRY(SS_NEW_ZEROED(front_of, plan->n));
  for (int32_t f = 0; f < plan->front_count; f++)
    for (int32_t k = plan->fronts[f].first; k < plan->fronts[f].first + plan->fronts[f].pivots;
         k++) {
      front_of[k] = f;
      work->wanted[ss_plan_side_order(plan, 1)[k]].row = k;
      work->wanted[ss_plan_side_order(plan, 0)[k]].column = k;
    }
  for (int32_t v = 0; v < plan->n; v++) {
    wanted *entry = &work->wanted[v];
    const int32_t f = front_of[SS_MIN(entry->row, entry->column)];
    *entry = (wanted){find_row(plan, rows, f, entry->row), find_row(plan, rows, f, entry->column),
                      work->nodes[f].first_wanted};
    work->nodes[f].first_wanted = v;
    work->made->is_incomplete |= entry->row < 0 || entry->column < 0;
  }
done:
  ss_free(rows);
  ss_free(front_of);
  return status;
}

/* Even and odd depths each have a stack. In a walk, siblings take the place of their grandparent,
 * with the one that goes first on top. */
static void place_squares(planner *work, int32_t p) {
  const ss_factor_plan *plan = work->plan;
  const ss_range fronts = plan->clusters[p].fronts;
  ss_inverted_cluster *cluster = &work->made->clusters[p];
  int64_t peaks[2] = {0, 0}, level_end = 0;
  for (int32_t f = fronts.end - 1; f >= fronts.begin; f--) {
    const ss_tree_node tree = plan->tree[f];
    const int64_t size = square_size(&plan->fronts[f]);
    ss_square *square = &work->nodes[f].square;
    *square = (ss_square){cluster->roots_size, SS_INVERT_ROOTS, plan->fronts[f].rows};
    if (tree.depth == 0) {
      cluster->roots_size += size;
      continue;
    }
    if (!ss_plan_has_levels(plan)) {
      const int32_t grandparent = plan->tree[tree.parent].parent;
      square->offset = work->nodes[tree.parent].next_offset -= size;
      square->offset += tree.depth > 2 ? work->nodes[grandparent].square.offset : 0;
    } else {
      square->offset = plan->tree[f + 1].depth == tree.depth ? level_end : 0;
      level_end = square->offset + size;
    }
    square->buffer = SS_INVERT_SCRATCH;
    peaks[tree.depth % 2] = SS_MAX(peaks[tree.depth % 2], square->offset + size);
  }
  for (int32_t f = fronts.begin; f < fronts.end; f++)
    work->nodes[f].square.offset += plan->tree[f].depth % 2 ? peaks[0] : 0;
  cluster->scratch_size = peaks[0] + peaks[1];
}

/* The buffer of a task that has the roots of one of its cluster's children. */
static int32_t output_buffer(const planner *work, const ss_front_cluster *cluster, int32_t child) {
  const ss_factor_plan *plan = work->plan;
  int32_t buffer = SS_INVERT_FACTOR + ss_form_sides(plan->form) * ss_range_size(cluster->factor);
  for (int32_t c = cluster->children.begin; plan->children[c] != child; c++)
    buffer += ss_inversion_runs(work->made, plan->children[c]);
  return buffer;
}

static void add_front(planner *work, int32_t f, int32_t *extraction_blocks) {
  const ss_factor_plan *plan = work->plan;
  const ss_front *front = &plan->fronts[f];
  const ss_front_cluster *cluster = &plan->clusters[plan->tree[f].cluster];
  const ss_square square = work->nodes[f].square;
  ss_inversion *made = work->made;
  made->fronts[made->total.front++] = (ss_inverted_front){
      square, front->factor, front->first, front->pivots, cluster->panel_width, 0};
  for (int32_t v = work->nodes[f].first_wanted; v >= 0; v = work->wanted[v].next) {
    made->unknowns[made->total.place] = v;
    made->places[made->total.place++] =
        square.offset + work->wanted[v].row + (int64_t)work->wanted[v].column * square.order;
  }
  for (int32_t c = plan->tree[f].first_child; c >= 0; c = plan->tree[c].next_sibling) {
    ss_extraction extraction = {square, work->nodes[c].square, plan->tree[c].map,
                                plan->fronts[c].rows - plan->fronts[c].pivots, *extraction_blocks};
    if (extraction.count == 0 || !ss_inversion_runs(made, plan->tree[c].cluster))
      continue;
    if (plan->tree[c].depth == 0)
      extraction.child.buffer = output_buffer(work, cluster, plan->tree[c].cluster);
    made->extractions[made->total.extraction++] = extraction;
    *extraction_blocks += ss_tiles(extraction.count, SS_STEP);
  }
}

static int by_pivots(const void *a, const void *b) {
  const ss_inverted_front *left = a, *right = b;
  return left->pivots != right->pivots ? right->pivots - left->pivots : left->first - right->first;
}

static void add_cluster(planner *work, int32_t p) {
  const ss_factor_plan *plan = work->plan;
  const ss_front_cluster *cluster = &plan->clusters[p];
  ss_inversion *made = work->made;
  const int32_t first_level = work->level_count;
  for (int32_t f = cluster->fronts.end - 1; f >= cluster->fronts.begin;) {
    ss_inverted_front *fronts = made->fronts + made->total.front;
    int32_t count = 0, blocks = 0;
    made->levels[work->level_count++] = made->total;
    do {
      add_front(work, f--, &blocks);
      count++;
    } while (ss_plan_has_levels(plan) && f >= cluster->fronts.begin &&
             plan->tree[f].depth == plan->tree[f + 1].depth);
    qsort(fronts, (size_t)count, sizeof *fronts, by_pivots);
    for (int32_t i = 1; i < count; i++)
      fronts[i].first_block =
          fronts[i - 1].first_block + ss_tiles(fronts[i - 1].square.order, SS_STEP);
  }
  made->levels[work->level_count] = made->total;
  made->clusters[p].levels = (ss_range){first_level, work->level_count};
  made->clusters[p].cost =
      (ss_cost){2 * cluster->cost.flops, 4 * cluster->cost.bytes, cluster->cost.launches};
}

static void start_nodes(planner *work) {
  const ss_factor_plan *plan = work->plan;
  for (int32_t f = 0; f < plan->front_count; f++) {
    work->nodes[f] = (node){.first_wanted = -1};
    for (int32_t c = plan->tree[f].first_child; c >= 0; c = plan->tree[c].next_sibling)
      work->nodes[f].next_offset += plan->tree[c].depth > 0 ? square_size(&plan->fronts[c]) : 0;
  }
}

static void find_ranks(const ss_factor_plan *plan, ss_inverted_cluster *clusters) {
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    ss_range ranks = ss_plan_owners(plan, p);
    for (int32_t c = plan->clusters[p].children.begin; c < plan->clusters[p].children.end; c++) {
      const ss_range below = clusters[plan->children[c]].ranks;
      ranks = (ss_range){SS_MIN(ranks.begin, below.begin), SS_MAX(ranks.end, below.end)};
    }
    clusters[p].ranks = ranks;
  }
}

starsolve_status ss_inversion_plan(const ss_factor_plan *plan, ss_inversion *inversion) {
  starsolve_status status = STARSOLVE_SUCCESS;
  planner work = {.plan = plan, .made = inversion};
  *inversion = (ss_inversion){.rank = plan->group->rank};
  SS_TRY(SS_NEW(work.nodes, plan->front_count));
  SS_TRY(SS_NEW_ZEROED(work.wanted, plan->n));
  start_nodes(&work);
  SS_TRY(find_wanted(&work));
  if (inversion->is_incomplete)
    goto done;
  SS_TRY(SS_NEW_ZEROED(inversion->clusters, plan->cluster_count));
  SS_TRY(SS_NEW(inversion->levels, plan->front_count + 1));
  SS_TRY(SS_NEW(inversion->fronts, plan->front_count));
  SS_TRY(SS_NEW(inversion->extractions, plan->front_count));
  SS_TRY(SS_NEW(inversion->places, plan->n));
  SS_TRY(SS_NEW(inversion->unknowns, plan->n));
  find_ranks(plan, inversion->clusters);
  for (int32_t p = 0; p < plan->cluster_count; p++)
    if (ss_inversion_runs(inversion, p)) {
      place_squares(&work, p);
      add_cluster(&work, p);
    }
done:
  ss_free(work.nodes);
  ss_free(work.wanted);
  return status;
}

void ss_inversion_free(ss_inversion *inversion) {
  ss_free(inversion->clusters);
  ss_free(inversion->levels);
  ss_free(inversion->fronts);
  ss_free(inversion->extractions);
  ss_free(inversion->places);
  ss_free(inversion->unknowns);
}
