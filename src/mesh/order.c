/* Partitions and orders cells for locality. METIS partitions the dual graph among ranks, and
 * recursive coordinate bisection (Berger and Bokhari) of the centroids orders each part. */
#include "src/order/order.h"
#include "src/mesh/build.h"
#include "src/operator/term/host.h"

#include <math.h>
#include <string.h>

enum { LEAST_FOR_METIS = 16 }; /* cells a part; with fewer METIS may leave parts empty */
enum { LEAST_FOR_JOB = 8192 };

/* Its place in the mesh's bounding box, in units of 2^-31 of the longest side. */
typedef struct {
  uint32_t centre[3], cell;
} centroid;

/* No two are equal. */
static uint64_t key_of(centroid item, int32_t axis) {
  const uint32_t along = axis == 0 ? item.centre[0] : axis == 1 ? item.centre[1] : item.centre[2];
  return (uint64_t)along << 32 | item.cell;
}

static void swap(centroid *a, centroid *b) {
  const centroid kept = *a;
  *a = *b;
  *b = kept;
}

/* Quickselect (Hoare), with Lomuto's partition, which needs no branch: afterwards no centroid
 * before `middle` follows one after it. */
static inline __attribute__((always_inline)) void split(centroid *centroids, int32_t count,
                                                        int32_t middle, int32_t axis) {
  uint32_t random = 1;
  for (int32_t low = 0, high = count - 1; low < high;) {
    random = random * 1664525 + 1013904223;
    swap(&centroids[low + (int32_t)((uint64_t)random * (uint32_t)(high - low + 1) >> 32)],
         &centroids[high]);
    const uint64_t pivot = key_of(centroids[high], axis);
    int32_t place = low;
    for (int32_t k = low; k < high; k++) {
      const bool precedes = key_of(centroids[k], axis) < pivot;
      swap(&centroids[k], &centroids[place]);
      place += precedes;
    }
    swap(&centroids[place], &centroids[high]);
    low = place <= middle ? place + 1 : low;
    high = place >= middle ? place - 1 : high;
  }
}

/* Across the longest side of their bounding box. */
static void halve(centroid *centroids, int32_t count) {
  uint32_t low[3] = {UINT32_MAX, UINT32_MAX, UINT32_MAX}, high[3] = {0, 0, 0};
  for (int32_t k = 0; k < count; k++)
#pragma GCC unroll 3
    for (int32_t axis = 0; axis < 3; axis++) {
      low[axis] = SS_MIN(low[axis], centroids[k].centre[axis]);
      high[axis] = SS_MAX(high[axis], centroids[k].centre[axis]);
    }
  if (high[0] - low[0] >= SS_MAX(high[1] - low[1], high[2] - low[2]))
    split(centroids, count, count / 2, 0);
  else if (high[1] - low[1] >= high[2] - low[2])
    split(centroids, count, count / 2, 1);
  else
    split(centroids, count, count / 2, 2);
}

typedef struct {
  centroid *centroids;
  int32_t count;
} cluster;

static starsolve_status bisect(ss_jobs *jobs, cluster cells);

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count */
static starsolve_status bisect_job(ss_jobs *jobs, void *argument) {
  const cluster cells = *(cluster *)argument;
  ss_free(argument);
  return bisect(jobs, cells);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count */
static starsolve_status bisect(ss_jobs *jobs, cluster cells) {
  for (; cells.count > 4; cells.count /= 2) {
    const cluster upper = {cells.centroids + cells.count / 2, cells.count - cells.count / 2};
    cluster *spawned = NULL;
    halve(cells.centroids, cells.count);
    if (upper.count < LEAST_FOR_JOB) {
      SS_CHECK(bisect(jobs, upper));
      continue;
    }
    SS_CHECK(SS_NEW(spawned, 1));
    *spawned = upper;
    ss_jobs_spawn(jobs, "bisect", upper.count, bisect_job, spawned);
  }
  return STARSOLVE_SUCCESS;
}

typedef struct {
  const starsolve_mesh *mesh;
  centroid *centroids;
  int32_t parts;
  const int32_t *start;
} ordering;

static starsolve_status bisect_parts(ss_jobs *jobs, void *argument) {
  const ordering *work = argument;
  for (const int32_t *start = work->start; start < work->start + work->parts; start++)
    SS_CHECK(bisect(jobs, (cluster){work->centroids + start[0], start[1] - start[0]}));
  return STARSOLVE_SUCCESS;
}

static starsolve_status locate_cells(const void *argument, ss_range run) {
  const ordering *work = argument;
  const starsolve_mesh *mesh = work->mesh;
  const int64_t d = mesh->dimension;
  double size = 0;
  for (int32_t axis = 0; axis < d; axis++)
    size = SS_MAX(size, mesh->high[axis] - mesh->low[axis]);
  for (centroid *item = work->centroids + run.begin; item < work->centroids + run.end; item++) {
    const ss_group_member cell = ss_mesh_cell(mesh, (int32_t)item->cell);
    const double *x = ss_member_coordinates(mesh, cell);
    const int32_t nodes = mesh->cells[cell.list].nodes;
    for (int32_t axis = 0; axis < d; axis++) {
      double sum = 0;
      for (int32_t node = 0; node < nodes; node++)
        sum += x[node * d + axis] - mesh->low[axis];
      const double share = sum / (size * nodes);
      item->centre[axis] = share > 0 ? (uint32_t)(0x1p31 * SS_MIN(share, 1) + 0.5) : 0;
    }
  }
  return STARSOLVE_SUCCESS;
}

/* Two cells may share more than one side, but the graph has one edge for them. */
static starsolve_status cut_graph(int32_t cells, const int32_t *neighbours, int32_t parts,
                                  int32_t *part_of) {
  ss_graph graph = {.vertices = cells};
  SS_CHECK(SS_NEW(graph.start, 1 + (int64_t)cells * (1 + SS_MOST_SIDES)));
  graph.adjacent = graph.start + cells + 1;
  graph.start[0] = 0;
  for (int32_t cell = 0, end = 0; cell < cells; cell++, neighbours += SS_MOST_SIDES) {
    for (int32_t last = -1;; last = graph.adjacent[end++]) {
      int32_t next = cells;
      for (int32_t side = 0; side < SS_MOST_SIDES; side++)
        next = neighbours[side] > last ? SS_MIN(next, neighbours[side]) : next;
      if (next == cells)
        break;
      graph.adjacent[end] = next;
    }
    graph.start[cell + 1] = end;
  }
  const starsolve_status status = ss_partition_metis(&graph, parts, part_of);
  ss_free(graph.start);
  return status;
}

starsolve_status ss_mesh_partition(const starsolve_mesh *mesh, const int32_t *neighbours,
                                   int32_t parts, int32_t *order, int32_t *start) {
  const int32_t cells = ss_mesh_own_cells(mesh);
  const bool by_graph = parts > 1 && cells / parts >= LEAST_FOR_METIS;
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *part_of = order;
  centroid *centroids = NULL;
  memset(part_of, 0, sizeof *part_of * (size_t)cells);
  if (by_graph)
    SS_TRY(cut_graph(cells, neighbours, parts, part_of));
  SS_TRY(SS_NEW_ZEROED(centroids, cells));
  memset(start, 0, sizeof *start * ((size_t)parts + 1));
  for (int32_t cell = 0; cell < cells; cell++)
    start[part_of[cell]]++;
  for (int32_t part = 0; part < parts; part++)
    start[part + 1] += start[part];
  for (int32_t cell = cells; cell-- > 0;)
    centroids[--start[part_of[cell]]].cell = (uint32_t)cell;
  ordering work = {mesh, centroids, parts, start};
  SS_TRY(ss_for_items(mesh->context, cells, 16, locate_cells, &work));
  SS_TRY(ss_jobs_run(mesh->context, NULL, cells >= 2 * LEAST_FOR_JOB, bisect_parts, &work));
  for (int32_t k = 0; k < cells; k++)
    order[k] = (int32_t)centroids[k].cell;
  for (int32_t part = 0; part < parts && !by_graph; part++)
    start[part] = (int32_t)(((int64_t)cells * part + parts - 1) / parts);
done:
  ss_free(centroids);
  return status;
}

typedef struct {
  const starsolve_mesh *mesh;
  const int32_t *order, *place; /* of each cell in its list */
  const ss_cells *moved;
} permutation;

static starsolve_status move_cells(const void *argument, ss_range run) {
  const permutation *work = argument;
  const starsolve_mesh *mesh = work->mesh;
  for (int32_t k = run.begin; k < run.end; k++) {
    const ss_group_member cell = ss_mesh_cell(mesh, work->order[k]);
    const ss_cells *to = &work->moved[cell.list];
    const int64_t at = work->place[work->order[k]], numbers = (int64_t)to->nodes * mesh->dimension;
    to->tags[at] = mesh->cells[cell.list].tags[cell.cell];
    memcpy(to->vertices + at * to->corners, ss_member_vertices(mesh, cell),
           sizeof(int64_t) * to->corners);
    memcpy(to->coordinates + at * numbers, ss_member_coordinates(mesh, cell),
           sizeof(double) * numbers);
  }
  return STARSOLVE_SUCCESS;
}

/* A group that has many of the cells is sorted by marking them. */
static starsolve_status sort_group(const starsolve_mesh *mesh, ss_group *group) {
  const int32_t cells = ss_mesh_own_cells(mesh);
  bool *marks = NULL;
  if (group->dimension < mesh->dimension || group->count <= cells / 64) {
    ss_group_sort(group);
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(SS_NEW_ZEROED(marks, cells));
  for (int64_t k = 0; k < group->count; k++)
    marks[ss_member_index(mesh, group->members[k])] = true;
  group->count = 0;
  for (int32_t index = 0; index < cells; index++)
    if (marks[index])
      group->members[group->count++] = ss_mesh_cell(mesh, index);
  ss_free(marks);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_mesh_permute(starsolve_mesh *mesh, const int32_t *order) {
  const int32_t cells = ss_mesh_own_cells(mesh);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_cells moved[SS_MOST_SHAPES] = {0};
  int32_t *place = NULL, next[SS_MOST_SHAPES] = {0};
  SS_TRY(SS_NEW(place, cells));
  for (int32_t list = 0; list < mesh->lists; list++)
    SS_TRY(ss_cells_allocate(mesh->cells[list].shape, mesh->degree, mesh->cells[list].count,
                             &moved[list]));
  for (int32_t k = 0; k < cells; k++)
    place[order[k]] = next[ss_mesh_cell(mesh, order[k]).list]++;
  SS_TRY(ss_for_items(mesh->context, cells, 32, move_cells,
                      &(permutation){mesh, order, place, moved}));
  for (int32_t index = -1; index < mesh->group_count; index++) {
    ss_group *group = ss_mesh_group(mesh, index);
    for (int64_t k = 0; k < group->count; k++)
      group->members[k].cell = place[ss_member_index(mesh, group->members[k])];
    SS_TRY(sort_group(mesh, group));
  }
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells old = mesh->cells[list];
    mesh->cells[list] = moved[list];
    moved[list] = old;
  }
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_cells_free(&moved[list]);
  ss_free(place);
  return status;
}

starsolve_status ss_mesh_order(starsolve_mesh *mesh) {
  int32_t *order = NULL, start[2];
  SS_CHECK(SS_NEW(order, ss_mesh_own_cells(mesh)));
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_mesh_partition(mesh, NULL, 1, order, start));
  SS_TRY(ss_mesh_permute(mesh, order));
done:
  ss_free(order);
  return status;
}
