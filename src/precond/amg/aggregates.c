/* Greedy aggregation (Vanek, Mandel and Brezina). A free point whose strong neighbours are in no
 * aggregate is the root of a new one, with them. Each point that is left joins the aggregate to
 * which it is most strongly connected. */
#include "src/base/memory.h"
#include "src/precond/amg/aggregation.h"

/* The point at the other end of entry p, if the entry is strong and the point is this rank's. */
static inline int32_t neighbour(const ss_aggregation *work, int32_t p) {
  const int32_t column = work->matrix->index[p];
  if (work->strength[p] < SS_ENTRY_STRONG || column >= work->matrix->own)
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

static void start_aggregates(ss_aggregation *work, int32_t points) {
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

static int32_t strongest_aggregate(const ss_aggregation *work, int32_t point) {
  enum { MOST_CANDIDATES = 16 };
  const ss_range entries = entries_of(work, point);
  int32_t candidates[MOST_CANDIDATES], count = 0, best = 0;
  int64_t totals[MOST_CANDIDATES];
  for (int32_t p = entries.begin; p < entries.end; p++) {
    const int32_t other = neighbour(work, p), candidate = other < 0 ? -1 : work->aggregate[other];
    int32_t k = 0;
    while (candidate >= 0 && k < count && candidates[k] != candidate)
      k++;
    if (candidate < 0 || k == MOST_CANDIDATES)
      continue;
    if (k == count) {
      candidates[count] = candidate;
      totals[count++] = 0;
    }
    totals[k] += work->strength[p];
    best = totals[k] > totals[best] ? k : best;
  }
  return count > 0 ? candidates[best] : SS_POINT_FREE;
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
        aggregate == SS_POINT_FREE ? strongest_aggregate(task->work, point) : aggregate;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_aggregate_points(starsolve_context *context, ss_aggregation *work) {
  const ss_host_csr *matrix = work->matrix;
  const int32_t points = matrix->rows / work->point_size;
  joining task = {work, NULL};
  SS_CHECK(SS_NEW(task.joined, points));
  work->aggregates = 0;
  start_aggregates(work, points);
  const starsolve_status status =
      ss_jobs_run_loop(context, "join", points, matrix->start[matrix->rows], join_run, &task);
  for (int32_t point = 0; !status && point < points; point++)
    work->aggregate[point] =
        task.joined[point] == SS_POINT_FREE ? work->aggregates++ : task.joined[point];
  ss_free(task.joined);
  return status;
}
