/* The symbolic factorization: the relative maps of the extend-adds and the places of A's
 * entries, in one pass over the rows of L.
 *
 * Row i belongs to every front on the paths from its entries' fronts up to its own. A front's
 * rows below its pivots lie on one path of the elimination tree, so they arrive in increasing
 * order and need no sorting and no storing: a row's position is the number of rows that the
 * front has seen so far. That pass leaves out the relays of relays.c, which come after it. */
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

typedef struct {
  int32_t parent, first;
  int32_t last_row, position; /* the latest row seen, and where it is in the front */
  int32_t *map;               /* the next place in the front's relative map */
} walker;

/* What is known of an unknown's column of L. */
typedef struct {
  int32_t pivot, front, next_entry;
  uint32_t place; /* of row 0 of the front, in the column's slab */
} column;

typedef struct {
  ss_factor_plan *plan;
  const ss_pattern *pattern;
  const ss_elimination *tree;
  const int32_t *front_of;
  int32_t *pivot_of;    /* each column of the tree */
  int32_t *first_entry; /* of each pivot: entries are sorted by column */
  column *columns;
  walker *walkers;
} mapper;

/* A front's pivots keep their order. */
static void number_pivots(const mapper *work) {
  ss_factor_plan *plan = work->plan;
  for (int32_t f = 0; f < plan->front_count; f++)
    work->walkers[f] = (walker){plan->tree[f].destination, plan->fronts[f].first, -1, -1,
                                plan->maps + plan->tree[f].map};
  for (int32_t j = 0; j < plan->pivots; j++) {
    walker *front = &work->walkers[work->front_of[j]];
    work->pivot_of[j] = front->first + ++front->position;
  }
}

static void count_entries(void *argument, ss_range range) {
  const mapper *work = argument;
  for (int32_t j = range.begin; j < range.end; j++) {
    const int32_t v = work->tree->vertex[j], pivot = work->pivot_of[j];
    work->plan->order[pivot] = v;
    work->first_entry[pivot + 1] = work->tree->edges_below[j] + (work->pattern->diagonal[v] >= 0);
  }
}

static void place_entries(const mapper *work) {
  ss_factor_plan *plan = work->plan;
  int32_t *first = work->first_entry;
  first[0] = 0;
  for (int32_t pivot = 0; pivot < plan->pivots; pivot++)
    first[pivot + 1] += first[pivot];
  plan->entry_count = first[plan->pivots];
  for (ss_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    front->entry_end = first[front->first + front->pivots];
  for (ss_part *part = plan->parts; part < plan->parts + plan->part_count; part++)
    part->entries = (ss_range){first[part->pivots.begin], first[part->pivots.end]};
}

static void describe_columns(void *argument, ss_range range) {
  const mapper *work = argument;
  const ss_factor_plan *plan = work->plan;
  for (int32_t j = range.begin; j < range.end; j++) {
    const int32_t f = work->front_of[j], pivot = work->pivot_of[j];
    const ss_front *front = &plan->fronts[f];
    const int32_t width = plan->clusters[plan->tree[f].cluster].panel_width,
                  own = pivot - front->first;
    const int64_t top = own < width ? 0 : own - own % width;
    work->columns[work->tree->vertex[j]] =
        (column){pivot, f, work->first_entry[pivot],
                 (uint32_t)(front->factor + (own - top) * (front->rows - top) - top)};
  }
}

/* Adds row i, a pivot of `home`, to the fronts from f up. */
static inline void climb(walker *walkers, int32_t f, int32_t home, int32_t i) {
  walkers[f].last_row = i;
  walkers[f].position++;
  for (;;) {
    walker *child = &walkers[f], *parent = &walkers[child->parent];
    f = child->parent;
    if (f == home || parent->last_row == i) {
      *child->map++ = f == home ? i - parent->first : parent->position;
      return;
    }
    parent->last_row = i;
    *child->map++ = ++parent->position;
  }
}

/* `edge` is -1 for the diagonal. */
static inline void add_entry(const mapper *work, column *target, int32_t row, int32_t v,
                             int32_t edge) {
  const ss_pattern *pattern = work->pattern;
  const int32_t value = edge < 0 ? pattern->diagonal[v] : ss_pattern_position(pattern, v, edge);
  ss_entry *entry = &work->plan->entries[target->next_entry++];
  *entry = (ss_entry){(uint32_t)value, target->place + (uint32_t)row};
  if (pattern->mirror)
    entry[work->plan->entry_count] = (ss_entry){
        (uint32_t)(edge < 0 ? value : pattern->mirror[edge]) + pattern->conjugates, entry->place};
}

static void map_rows(void *argument, ss_range rows) {
  const mapper *work = argument;
  const ss_pattern *pattern = work->pattern;
  const ss_graph *graph = &pattern->graph;
  for (int32_t k = rows.begin; k < rows.end; k++) {
    const int32_t v = work->tree->order[k], i = work->columns[v].pivot,
                  home = work->columns[v].front;
    const int32_t own = i - work->walkers[home].first;
    if (pattern->diagonal[v] >= 0)
      add_entry(work, &work->columns[v], own, v, -1);
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++) {
      column *target = &work->columns[graph->adjacent[edge]];
      if (target->pivot > i)
        continue;
      const walker *front = &work->walkers[target->front];
      if (target->front != home && front->last_row != i)
        climb(work->walkers, target->front, home, i);
      add_entry(work, target, target->front == home ? own : front->position, v, edge);
    }
  }
}

/* Where a relay keeps the row that it saw at `position`: after its pivots, as its destination does.
 */
static int32_t relayed_row(const ss_factor_plan *plan, int32_t relay, int32_t position) {
  const int32_t pivots = plan->fronts[relay].pivots;
  return position < pivots ? position
                           : pivots + plan->maps[plan->tree[relay].map + position - pivots];
}

static void move_entries(const mapper *work, int32_t relay) {
  const ss_factor_plan *plan = work->plan;
  const ss_front *front = &plan->fronts[relay];
  for (int32_t pivot = front->first; pivot < front->first + front->pivots; pivot++) {
    const uint32_t top = work->columns[plan->order[pivot]].place;
    for (int32_t e = work->first_entry[pivot]; e < work->first_entry[pivot + 1]; e++) {
      const int32_t row = relayed_row(plan, relay, (int32_t)(plan->entries[e].place - top));
      for (int64_t side = 0; side < ss_form_sides(plan->form); side++)
        plan->entries[side * plan->entry_count + e].place = top + (uint32_t)row;
    }
  }
}

/* Whether the front has more rows than it has seen. If not, a relay's map is the identity already.
 */
static bool is_padded(const mapper *work, int32_t f) {
  return work->walkers[f].position + 1 < work->plan->fronts[f].rows;
}

/* Spreads each relay's rows out to their places, from the root down, and then points the maps at
 * the parents. */
static void map_relays(const mapper *work) {
  const ss_factor_plan *plan = work->plan;
  for (int32_t f = plan->front_count - 1; f >= 0; f--) {
    const int32_t destination = plan->tree[f].destination;
    if (destination >= 0 && is_padded(work, destination))
      for (int32_t *row = plan->maps + plan->tree[f].map; row < work->walkers[f].map; row++)
        *row = relayed_row(plan, destination, *row);
    if (is_padded(work, f))
      move_entries(work, f);
  }
  for (int32_t f = 0; f < plan->front_count; f++) {
    const ss_tree_node *node = &plan->tree[f];
    const bool padded = is_padded(work, f);
    const int32_t shift = node->parent == node->destination ? 0 : plan->fronts[node->parent].pivots;
    int32_t *map = plan->maps + node->map;
    for (int32_t i = 0; (padded || shift > 0) && i < plan->fronts[f].rows - plan->fronts[f].pivots;
         i++)
      map[i] = shift + (padded ? i : map[i]);
  }
}

starsolve_status ss_plan_map(ss_factor_plan *plan, ss_jobs *jobs, const ss_pattern *pattern,
                             const ss_elimination *elimination, const int32_t *front_of_column) {
  starsolve_status status = STARSOLVE_SUCCESS;
  mapper work = {
      .plan = plan, .pattern = pattern, .tree = elimination, .front_of = front_of_column};
  for (int32_t part = 0; part < plan->part_count; part++)
    if (plan->parts[part].shape.rows > 0 && plan->parts[part].size > UINT32_MAX)
      return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "a panel of %d x %d has more than 2^32 entries; lower the option panel_width",
                      plan->parts[part].shape.rows, plan->parts[part].shape.columns);
  SS_TRY(SS_NEW(plan->order, plan->pivots));
  SS_TRY(SS_NEW(plan->maps, plan->map_count));
  SS_TRY(SS_NEW(work.pivot_of, plan->pivots));
  SS_TRY(SS_NEW(work.first_entry, plan->pivots + 1));
  SS_TRY(SS_NEW(work.columns, plan->pivots));
  SS_TRY(SS_NEW(work.walkers, plan->front_count));
  number_pivots(&work);
  ss_jobs_for_rows(jobs, "count_entries", plan->pivots, count_entries, &work);
  place_entries(&work);
  SS_TRY(SS_NEW(plan->entries, (int64_t)ss_form_sides(plan->form) * plan->entry_count));
  ss_jobs_for_rows(jobs, "describe_columns", plan->pivots, describe_columns, &work);
  ss_row_schedule_run(jobs, "map_rows", &elimination->schedule, map_rows, &work);
  map_relays(&work);
done:
  ss_free(work.pivot_of);
  ss_free(work.first_entry);
  ss_free(work.columns);
  ss_free(work.walkers);
  return status;
}
