/* The kernel launches that factor a cluster of subtrees on a GPU. The fronts of one level are
 * independent and are batched, with an item for each thread block. */
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

#include <string.h>

typedef struct {
  ss_factor_plan *plan;
  int64_t first_item;              /* of the launch being filled */
  int32_t *active;                 /* workspace: fronts */
  int32_t *stepped, stepped_count; /* the present cluster's fronts that were not small */
} lister;

/* Adds the tiles of one column of tiles, from row `first` to before row `end`. */
static starsolve_status add_items(lister *work, int32_t front, int32_t first, int32_t end,
                                  int32_t column) {
  ss_factor_plan *plan = work->plan;
  SS_CHECK(SS_GROW(plan->items, plan->item_capacity, plan->item_count + end - first));
  for (int32_t row = first; row < end; row++)
    plan->items[plan->item_count++] = (ss_item){front, (uint16_t)row, (uint16_t)column};
  return STARSOLVE_SUCCESS;
}

/* The tiles on and below the diagonal, in bands of columns whose operands stay in the cache.
 * `mark` is added to their columns. */
static starsolve_status add_trapezoid(lister *work, int32_t front, int32_t rows, int32_t columns,
                                      int32_t mark) {
  const int32_t band = 16, tile_rows = ss_tiles(rows, SS_TILE), end = ss_tiles(columns, SS_TILE);
  for (int32_t left = 0; left < end; left += band)
    for (int32_t row = left; row < tile_rows; row++)
      for (int32_t column = left; column < SS_MIN(left + band, SS_MIN(end, row + 1)); column++)
        SS_CHECK(add_items(work, front, row, row + 1, mark + column));
  return STARSOLVE_SUCCESS;
}

/* Makes a launch of the items added since the last one, if there are any. */
static starsolve_status close_launch(lister *work, ss_launch_kind kind, int32_t detail,
                                     int32_t values) {
  ss_factor_plan *plan = work->plan;
  if (plan->item_count == work->first_item)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_GROW(plan->launches, plan->launch_capacity, plan->launch_count + 1));
  plan->launches[plan->launch_count++] = (ss_launch){
      kind, detail, work->first_item, (int32_t)(plan->item_count - work->first_item), values};
  work->first_item = plan->item_count;
  return STARSOLVE_SUCCESS;
}

static bool may_be_small(const ss_factor_plan *plan, const ss_front *front) {
  return front->rows <= ss_small_front_limit(plan->form, ss_scalar_size(plan->scalar)) &&
         (plan->form == SS_CHOLESKY || front->pivots <= SS_STEP);
}

/* The launch of a level's small fronts with more than `fewer` rows and up to `most`. */
static starsolve_status list_class(lister *work, ss_range level, int32_t fewer, int32_t most) {
  int32_t values = 0;
  for (int32_t f = level.begin; f < level.end; f++) {
    const ss_front *front = &work->plan->fronts[f];
    if (front->rows > fewer && front->rows <= most && may_be_small(work->plan, front)) {
      SS_CHECK(add_items(work, f, 0, 1, 0));
      values = SS_MAX(values, ss_small_front_size(work->plan->form, front->rows, front->pivots));
    }
  }
  /* Where all the fronts run at once, each gets the threads of the largest class. */
  const int64_t at_once = 800 / ss_form_sides(work->plan->form);
  const bool is_thin = work->plan->item_count - work->first_item < at_once;
  return close_launch(work, SS_LAUNCH_SMALL, is_thin ? SS_MAX(most, 96) : most, values);
}

/* Small fronts go by size class, so that each launch takes little more shared memory than it
 * needs. A class too thin to fill the device joins the next, or the level's larger fronts. `taken`
 * gets the most rows of a front that was listed. */
static starsolve_status list_small(lister *work, ss_range level, int32_t *taken) {
  enum { CLASSES = 5, FILLS_DEVICE = 1024 };
  static const int32_t bounds[CLASSES] = {32, 48, 64, 96, INT32_MAX};
  const ss_front *fronts = work->plan->fronts;
  int32_t count[CLASSES] = {0}, most_rows[CLASSES] = {0}, left = ss_range_size(level);
  for (int32_t f = level.begin; f < level.end; f++) {
    int32_t size = may_be_small(work->plan, &fronts[f]) ? 0 : CLASSES - 1;
    while (fronts[f].rows > bounds[size])
      size++;
    count[size]++;
    most_rows[size] = SS_MAX(most_rows[size], fronts[f].rows);
  }
  *taken = 0;
  for (int32_t size = 0, waiting = 0; size < CLASSES - 1; size++) {
    waiting += count[size];
    left -= count[size];
    if (count[size] == 0 || (waiting < FILLS_DEVICE && left > 0))
      continue;
    SS_CHECK(list_class(work, level, *taken, most_rows[size]));
    *taken = most_rows[size];
    waiting = 0;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status list_step(lister *work, int32_t step, int32_t count) {
  for (int32_t a = 0; a < count; a++) {
    const ss_front *front = &work->plan->fronts[work->active[a]];
    const int32_t below = front->rows - SS_MIN((step + 1) * SS_STEP, front->pivots);
    SS_CHECK(add_items(work, work->active[a], 0, ss_tiles(below, SS_STEP_ROWS), 0));
  }
  return close_launch(work, SS_LAUNCH_STEP, step, 0);
}

static starsolve_status list_delay(lister *work, int32_t step, int32_t count) {
  for (int32_t a = 0; a < count; a++)
    if (work->plan->fronts[work->active[a]].spare > 0)
      SS_CHECK(add_items(work, work->active[a], 0, 1, 0));
  return close_launch(work, SS_LAUNCH_DELAY, step, 0);
}

/* Also drops the fronts that have no more steps from the `count` that are active. */
static starsolve_status list_trail(lister *work, int32_t step, int32_t *count) {
  const int32_t next = (step + 1) * SS_STEP;
  int32_t kept = 0;
  for (int32_t a = 0; a < *count; a++) {
    const int32_t f = work->active[a];
    const ss_front *front = &work->plan->fronts[f];
    if (front->pivots <= next)
      continue;
    work->active[kept++] = f;
    SS_CHECK(add_trapezoid(work, f, front->rows - next,
                           SS_MIN(ss_trail_depth(step), front->pivots - next), 0));
  }
  *count = kept;
  return close_launch(work, SS_LAUNCH_TRAIL, step, 0);
}

/* If all of a level's tiles run at once, its blocks are gathered along with its panels, which takes
 * no longer. Otherwise that is left to their update, which saves a pass over memory. */
static bool gathers_blocks(const ss_factor_plan *plan, const int32_t *fronts, int32_t count) {
  const int64_t at_once = 600;
  int64_t tiles = 0;
  for (int32_t a = 0; a < count; a++) {
    const ss_front *front = &plan->fronts[fronts[a]];
    const int64_t across = ss_tiles(front->rows, SS_TILE) + 1;
    tiles += ss_form_sides(plan->form) * across * across / 2;
  }
  return tiles <= at_once;
}

static starsolve_status list_gather(lister *work, const int32_t *fronts, int32_t count,
                                    bool blocks) {
  for (int32_t a = 0; a < count; a++) {
    const ss_front *front = &work->plan->fronts[fronts[a]];
    const int32_t order = blocks ? front->rows - front->pivots : 0;
    if (front->contribution_end == front->contribution_begin)
      continue;
    SS_CHECK(add_trapezoid(work, fronts[a], front->rows, front->pivots, 0));
    SS_CHECK(add_trapezoid(work, fronts[a], order, order, SS_ITEM_IN_BLOCK));
  }
  return close_launch(work, SS_LAUNCH_GATHER, blocks, 0);
}

static starsolve_status list_level(lister *work, ss_range level) {
  const ss_front *fronts = work->plan->fronts;
  int32_t *larger = work->stepped + work->stepped_count, count = 0, small_rows = 0;
  SS_CHECK(list_small(work, level, &small_rows));
  for (int32_t f = level.begin; f < level.end; f++)
    if (fronts[f].rows > small_rows || !may_be_small(work->plan, &fronts[f]))
      larger[count++] = f;
  work->stepped_count += count;

  const bool gathered = gathers_blocks(work->plan, larger, count);
  SS_CHECK(list_gather(work, larger, count, gathered));
  memcpy(work->active, larger, (size_t)count * sizeof *larger);
  for (int32_t step = 0, active = count; active > 0; step++) {
    SS_CHECK(list_step(work, step, active));
    SS_CHECK(list_delay(work, step, active));
    SS_CHECK(list_trail(work, step, &active));
  }
  for (int32_t a = 0; a < count; a++) {
    const int32_t order = fronts[larger[a]].rows - fronts[larger[a]].pivots;
    SS_CHECK(add_trapezoid(work, larger[a], order, order, 0));
  }
  return close_launch(work, SS_LAUNCH_BLOCK, gathered, 0);
}

static starsolve_status list_subtrees(lister *work, ss_front_cluster *cluster) {
  ss_factor_plan *plan = work->plan;
  cluster->launches.begin = plan->launch_count;
  work->stepped_count = 0;
  for (int32_t f = cluster->fronts.begin, first = f; f < cluster->fronts.end; f++)
    if (f + 1 == cluster->fronts.end || plan->tree[f + 1].depth != plan->tree[f].depth) {
      SS_CHECK(list_level(work, (ss_range){first, f + 1}));
      first = f + 1;
    }
  for (int32_t a = 0; a < work->stepped_count; a++) {
    const int32_t f = work->stepped[a];
    SS_CHECK(add_items(work, f, 0, ss_tiles(plan->fronts[f].pivots, SS_STEP), 0));
  }
  SS_CHECK(close_launch(work, SS_LAUNCH_DIAGONAL, 0, 0));
  cluster->launches.end = plan->launch_count;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_plan_list_launches(ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  lister work = {.plan = plan};
  SS_TRY(SS_GROW(plan->launches, plan->launch_capacity, 1));
  SS_TRY(SS_GROW(plan->items, plan->item_capacity, 1));
  if (!ss_plan_has_levels(plan))
    goto done;
  SS_TRY(SS_NEW(work.active, plan->front_count));
  SS_TRY(SS_NEW(work.stepped, plan->front_count));
  for (ss_front_cluster *cluster = plan->clusters; cluster < plan->clusters + plan->cluster_count;
       cluster++)
    if (ss_cluster_is_subtrees(cluster))
      SS_TRY(list_subtrees(&work, cluster));
done:
  ss_free(work.active);
  ss_free(work.stepped);
  return status;
}
