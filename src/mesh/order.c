/* Partitions and orders cells for locality. METIS partitions the dual graph, and recursive
 * coordinate bisection (Berger and Bokhari) of the centroids orders each part. */
#include "src/order/order.h"
#include "src/mesh/build.h"

#include <math.h>
#include <string.h>

enum {
  LEAST_FOR_METIS = 16, /* cells a part; with fewer METIS may leave parts empty */
  BLOCK_PARTS = 8,      /* halves, quarters and eighths of a rank's cells follow METIS's cuts */
  LEAST_FOR_BLOCKS = 256
};

typedef struct {
  double centre[3];
  int32_t cell;
} centroid;

static bool precedes(const centroid *a, const centroid *b, int32_t axis) {
  return a->centre[axis] != b->centre[axis] ? a->centre[axis] < b->centre[axis] : a->cell < b->cell;
}

/* Quickselect (Hoare): afterwards no centroid before `middle` follows one after it. */
static void split(centroid *centroids, int32_t count, int32_t middle, int32_t axis) {
  uint32_t random = 1;
  for (int32_t low = 0, high = count - 1; low < high;) {
    random = random * 1664525 + 1013904223;
    const centroid pivot =
        centroids[low + (int32_t)((uint64_t)random * (uint32_t)(high - low + 1) >> 32)];
    int32_t i = low, j = high;
    while (i <= j) {
      while (precedes(&centroids[i], &pivot, axis))
        i++;
      while (precedes(&pivot, &centroids[j], axis))
        j--;
      if (i <= j) {
        const centroid swapped = centroids[i];
        centroids[i++] = centroids[j];
        centroids[j--] = swapped;
      }
    }
    low = middle >= i || middle > j ? i : low;
    high = middle <= j || middle < i ? j : high;
  }
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the count */
static void bisect(centroid *centroids, int32_t count) {
  if (count <= 2)
    return;
  int32_t longest = 0;
  double extent = 0;
  for (int32_t axis = 0; axis < 3; axis++) {
    double low = INFINITY, high = -INFINITY;
    for (int32_t k = 0; k < count; k++) {
      low = SS_MIN(low, centroids[k].centre[axis]);
      high = SS_MAX(high, centroids[k].centre[axis]);
    }
    longest = high - low > extent ? axis : longest;
    extent = SS_MAX(extent, high - low);
  }
  split(centroids, count, count / 2, longest);
  bisect(centroids, count / 2);
  bisect(centroids + count / 2, count - count / 2);
}

static centroid centroid_of(const starsolve_mesh *mesh, int32_t index) {
  const ss_group_member cell = ss_mesh_cell(mesh, index);
  const double *x = ss_member_coordinates(mesh, cell), weight = 1.0 / mesh->cells[cell.list].nodes;
  centroid s = {.cell = index};
  for (int32_t node = 0; node < mesh->cells[cell.list].nodes; node++)
    for (int32_t axis = 0; axis < mesh->dimension; axis++)
      s.centre[axis] += weight * *x++;
  return s;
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
    centroids[--start[part_of[cell]]] = centroid_of(mesh, cell);
  for (int32_t part = 0; part < parts; part++)
    bisect(centroids + start[part], start[part + 1] - start[part]);
  for (int32_t k = 0; k < cells; k++)
    order[k] = centroids[k].cell;
  for (int32_t part = 0; part < parts && !by_graph; part++)
    start[part] = (int32_t)(((int64_t)cells * part + parts - 1) / parts);
done:
  ss_free(centroids);
  return status;
}

starsolve_status ss_mesh_permute(starsolve_mesh *mesh, const int32_t *order) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_cells moved[SS_MOST_SHAPES] = {0};
  int32_t *place = NULL, next[SS_MOST_SHAPES] = {0};
  SS_TRY(SS_NEW(place, ss_mesh_own_cells(mesh)));
  for (int32_t list = 0; list < mesh->lists; list++)
    SS_TRY(ss_cells_allocate(mesh->cells[list].shape, mesh->degree, mesh->cells[list].count,
                             &moved[list]));
  for (int32_t k = 0; k < ss_mesh_own_cells(mesh); k++) {
    const ss_group_member cell = ss_mesh_cell(mesh, order[k]);
    const ss_cells *to = &moved[cell.list];
    const int64_t at = place[order[k]] = next[cell.list]++;
    const int64_t numbers = (int64_t)to->nodes * mesh->dimension;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a cell's list exists */
    to->tags[at] = mesh->cells[cell.list].tags[cell.cell];
    memcpy(to->vertices + at * to->corners, ss_member_vertices(mesh, cell),
           sizeof(int64_t) * to->corners);
    memcpy(to->coordinates + at * numbers, ss_member_coordinates(mesh, cell),
           sizeof(double) * numbers);
  }
  for (int32_t index = -1; index < mesh->group_count; index++) {
    ss_group *group = ss_mesh_group(mesh, index);
    for (int64_t k = 0; k < group->count; k++)
      group->members[k].cell = place[ss_member_index(mesh, group->members[k])];
    ss_group_sort(group);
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

starsolve_status ss_mesh_order(starsolve_mesh *mesh, const int32_t *neighbours) {
  const int32_t cells = ss_mesh_own_cells(mesh);
  int32_t *order = NULL, start[BLOCK_PARTS + 1];
  SS_CHECK(SS_NEW(order, cells));
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_mesh_partition(mesh, neighbours, cells < LEAST_FOR_BLOCKS ? 1 : BLOCK_PARTS, order,
                           start));
  SS_TRY(ss_mesh_permute(mesh, order));
done:
  ss_free(order);
  return status;
}
