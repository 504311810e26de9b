/* The relative maps and the places of A's entries, in one pass over the rows of L.
 *
 * Row i belongs to every front on the paths from its entries' fronts up to its own. Rows come in
 * increasing order, so each front's rows need no sorting and no storing: a row's position in a
 * front is the number that the front has seen so far. */
#include "src/direct/plan.h"
#include "src/runtime/memory.h"

typedef struct {
  int32_t parent, first;
  int32_t last_row, position; /* the latest row seen, and where it is in the front */
  int32_t *map;               /* the next place in the front's relative map */
  int32_t rows, width;        /* of its panels */
  int32_t *next_entry;        /* for each of its panels */
  uint32_t factor;
} walker;

typedef struct {
  ss_plan *plan;
  const ss_pattern *pattern;
  int32_t *pivot_of; /* each unknown's */
  int32_t *front_of; /* each pivot's */
  int32_t *next_entry;
  walker *walkers;
} mapper;

/* Entries are grouped by front, or in a large front by panel. */
static void start_walkers(mapper *work) {
  const ss_plan *plan = work->plan;
  for (int32_t f = 0, group = 0; f < plan->front_count; f++) {
    const ss_front *front = &plan->fronts[f];
    const int32_t width = plan->pieces[plan->kin[f].piece].panel_width;
    work->walkers[f] = (walker){plan->kin[f].parent,
                                front->first,
                                -1,
                                0,
                                plan->maps + plan->kin[f].map,
                                front->rows,
                                width,
                                work->next_entry + group,
                                (uint32_t)front->factor};
    group += ss_tiles(front->pivots, width);
  }
}

static inline int32_t panel_of(const walker *front, int32_t column) {
  return column < front->width ? 0 : column / front->width;
}

/* A front's pivots keep their order. Counts each group's entries as well. */
static void number_pivots(mapper *work, const ss_elimination *tree, const int32_t *front_of_column) {
  for (int32_t j = 0; j < tree->n; j++) {
    walker *front = &work->walkers[front_of_column[j]];
    const int32_t v = tree->vertex[j], column = front->position++, pivot = front->first + column;
    work->plan->order[pivot] = v;
    work->pivot_of[v] = pivot;
    work->front_of[pivot] = front_of_column[j];
    front->next_entry[panel_of(front, column)] += tree->below[j] + (work->pattern->diagonal[v] >= 0);
  }
}

static void place_groups(mapper *work) {
  ss_plan *plan = work->plan;
  for (int32_t f = 0; f < plan->front_count; f++) {
    const ss_piece *piece = &plan->pieces[plan->kin[f].piece];
    walker *front = &work->walkers[f];
    for (int32_t panel = 0; panel < ss_range_size(piece->factor); panel++) {
      ss_range *entries = &plan->parts[piece->factor.begin + panel].entries;
      const int32_t count = front->next_entry[panel];
      if (f == piece->fronts.begin)
        entries->begin = plan->entry_count;
      front->next_entry[panel] = plan->entry_count;
      plan->fronts[f].entry_end = entries->end = plan->entry_count += count;
    }
    front->position--; /* the last pivot's */
  }
}

static inline void add_entry(const mapper *work, walker *front, int32_t row, int32_t column,
                             int32_t value) {
  const int32_t panel = panel_of(front, column), top = panel * front->width;
  const uint32_t place =
      front->factor + (uint32_t)(column - top) * (uint32_t)(front->rows - top) + (uint32_t)(row - top);
  work->plan->entries[front->next_entry[panel]++] = (ss_entry){(uint32_t)value, place};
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

static void map_rows(const mapper *work, ss_range rows) {
  const ss_pattern *pattern = work->pattern;
  const ss_graph *graph = &pattern->graph;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t v = work->plan->order[i], home = work->front_of[i];
    const int32_t own = i - work->walkers[home].first;
    if (pattern->diagonal[v] >= 0)
      add_entry(work, &work->walkers[home], own, own, pattern->diagonal[v]);
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++) {
      const int32_t j = work->pivot_of[graph->adjacent[edge]];
      if (j > i)
        continue;
      const int32_t f = work->front_of[j];
      walker *front = &work->walkers[f];
      if (f != home && front->last_row != i)
        climb(work->walkers, f, home, i);
      add_entry(work, front, f == home ? own : front->position, j - front->first,
                ss_pattern_position(pattern, v, edge));
    }
  }
}

starsolve_status ss_plan_map(ss_plan *plan, ss_jobs *jobs, const ss_pattern *pattern,
                             const ss_elimination *elimination, const int32_t *front_of_column) {
  starsolve_status status = STARSOLVE_SUCCESS;
  mapper work = {.plan = plan, .pattern = pattern};
  (void)jobs;
  for (int32_t part = 0; part < plan->part_count; part++)
    if (plan->parts[part].shape.rows > 0 && plan->parts[part].size > UINT32_MAX)
      return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "a panel of %d x %d has more than 2^32 entries; lower the option panel_width",
                      plan->parts[part].shape.rows, plan->parts[part].shape.columns);
  SS_TRY(SS_NEW(plan->order, plan->n));
  SS_TRY(SS_NEW(plan->maps, plan->map_count));
  SS_TRY(SS_NEW(work.pivot_of, plan->n));
  SS_TRY(SS_NEW(work.front_of, plan->n));
  SS_TRY(SS_NEW_ZEROED(work.next_entry, (int64_t)plan->front_count + plan->part_count));
  SS_TRY(SS_NEW(work.walkers, plan->front_count));
  start_walkers(&work);
  number_pivots(&work, elimination, front_of_column);
  place_groups(&work);
  SS_TRY(SS_NEW(plan->entries, plan->entry_count));
  map_rows(&work, (ss_range){0, plan->n});
done:
  ss_free(work.pivot_of);
  ss_free(work.front_of);
  ss_free(work.next_entry);
  ss_free(work.walkers);
  return status;
}
