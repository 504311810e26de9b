/* Greedy aggregation. A free point whose strong neighbours are in no aggregate starts one with
 * them. Each point that is left joins the aggregate that holds it most strongly. */
#include "src/base/memory.h"
#include "src/precond/amg/aggregation.h"

/* The point at the other end of entry p, if the entry is strong and the point is this rank's. */
static inline int32_t neighbour(const ss_aggregation *work, int32_t p) {
  const int32_t column = work->matrix->index[p];
  if (work->grades[p] < SS_GRADE_STRONG || column >= work->matrix->own)
    return -1;
  return work->point_size == 1 ? column : column / work->point_size;
}

static inline ss_range entries_of(const ss_aggregation *work, int64_t point) {
  const int32_t *start = work->matrix->start;
  return (ss_range){start[point * work->point_size], start[(point + 1) * work->point_size]};
}

static bool may_be_root(const ss_aggregation *work, int32_t point) {
  const ss_range entries = entries_of(work, point);
  bool has_neighbours = false;
  for (int32_t p = entries.begin; p < entries.end; p++) {
    const int32_t other = neighbour(work, p);
    if (other >= 0 && work->aggregate[other] >= 0)
      return false;
    has_neighbours |= other >= 0;
  }
  return has_neighbours;
}

static void plant_roots(ss_aggregation *work, int32_t points) {
  for (int32_t point = 0; point < points; point++) {
    if (work->aggregate[point] != SS_POINT_FREE || !may_be_root(work, point))
      continue;
    const ss_range entries = entries_of(work, point);
    for (int32_t p = entries.begin; p < entries.end; p++)
      if (neighbour(work, p) >= 0)
        work->aggregate[neighbour(work, p)] = work->aggregates;
    work->aggregate[point] = work->aggregates++;
  }
}

static int32_t strongest_holder(const ss_aggregation *work, int32_t point) {
  enum { MOST_HOLDERS = 16 };
  const ss_range entries = entries_of(work, point);
  int32_t holders[MOST_HOLDERS], count = 0, best = 0;
  int64_t holds[MOST_HOLDERS];
  for (int32_t p = entries.begin; p < entries.end; p++) {
    const int32_t other = neighbour(work, p), holder = other < 0 ? -1 : work->aggregate[other];
    int32_t k = 0;
    while (holder >= 0 && k < count && holders[k] != holder)
      k++;
    if (holder < 0 || k == MOST_HOLDERS)
      continue;
    if (k == count) {
      holders[count] = holder;
      holds[count++] = 0;
    }
    holds[k] += work->grades[p];
    best = holds[k] > holds[best] ? k : best;
  }
  return count > 0 ? holders[best] : SS_POINT_FREE;
}

typedef struct {
  const ss_aggregation *work;
  int32_t *joined;
} joining;

static starsolve_status join_run(const void *argument, ss_range points) {
  const joining *task = argument;
  for (int32_t point = points.begin; point < points.end; point++) {
    const int32_t aggregate = task->work->aggregate[point];
    task->joined[point] =
        aggregate == SS_POINT_FREE ? strongest_holder(task->work, point) : aggregate;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_aggregate_points(starsolve_context *context, ss_aggregation *work) {
  const ss_block_rows *matrix = work->matrix;
  const int32_t points = matrix->rows / work->point_size;
  joining task = {work, NULL};
  SS_CHECK(SS_NEW(task.joined, points));
  work->aggregates = 0;
  plant_roots(work, points);
  const starsolve_status status =
      ss_over_cores(context, "join", points, matrix->start[matrix->rows], join_run, &task);
  for (int32_t point = 0; !status && point < points; point++)
    work->aggregate[point] =
        task.joined[point] == SS_POINT_FREE ? work->aggregates++ : task.joined[point];
  ss_free(task.joined);
  return status;
}
