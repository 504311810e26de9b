/* Grids on the unit square or cube, whose nodes are numbered at random and whose cells are each
 * turned or mirrored at random. The first rank gives everything. */
#ifndef TESTS_SPACE_GRID_H
#define TESTS_SPACE_GRID_H

#include "tests/ranks.h"

#include <math.h>
#include <starsolve/problem.h>
#include <stddef.h>

typedef enum { TRIANGLES, QUADRILATERALS, MIXED, TETRAHEDRA, HEXAHEDRA, GRID_KINDS } grid_kind;

static const char *const grid_names[] = {"triangles", "quadrilaterals", "mixed cells", "tetrahedra",
                                         "hexahedra"};

static inline int grid_dimension(grid_kind kind) {
  return kind < TETRAHEDRA ? 2 : 3;
}

static uint64_t grid_seed;

static inline int random_below(int bound) {
  grid_seed = grid_seed * 6364136223846793005U + 1442695040888963407U;
  return (int)((grid_seed >> 33) % (uint64_t)bound);
}

static inline void shuffle(int32_t *items, int count) {
  for (int k = count; k > 1; k--) {
    const int other = random_below(k);
    const int32_t kept = items[k - 1];
    items[k - 1] = items[other];
    items[other] = kept;
  }
}

enum { MOST_GRID_NODES = 1100, MOST_GRID_CORNERS = 16000 };

typedef struct {
  int32_t count, start[MOST_GRID_CORNERS / 3], corners[MOST_GRID_CORNERS];
} corner_lists;

typedef struct {
  grid_kind kind;
  int d, k;
  int32_t numbers[MOST_GRID_NODES];
  double x[3 * MOST_GRID_NODES];
  corner_lists cells, group;
} grid;

static inline void add_corners(corner_lists *lists, const int32_t *corners, int count) {
  memcpy(lists->corners + lists->start[lists->count], corners, sizeof *corners * count);
  lists->start[lists->count + 1] = lists->start[lists->count] + count;
  lists->count++;
}

static inline int grid_step(const grid *g, int node, int axis) {
  for (; axis > 0; axis--)
    node /= g->k + 1;
  return node % (g->k + 1);
}

/* The cells of the box whose lowest node is `low`, as nodes of the lattice. */
static inline void add_box(grid *g, int low) {
  static const int paths[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
  static const int round[8] = {0, 1, 3, 2, 4, 5, 7, 6};
  const int steps[3] = {1, g->k + 1, (g->k + 1) * (g->k + 1)};
  int32_t corners[8], axes[3] = {0, 1, 2};
  if (g->kind == TRIANGLES || g->kind == TETRAHEDRA || (g->kind == MIXED && low % 2)) {
    for (int path = 0; path < (g->d == 2 ? 2 : 6); path++) {
      corners[0] = low;
      for (int j = 0; j < g->d; j++)
        corners[j + 1] = corners[j] + steps[paths[path][j]];
      shuffle(corners, g->d + 1);
      add_corners(&g->cells, corners, g->d + 1);
    }
    return;
  }
  const int flips = random_below(8);
  shuffle(axes, g->d);
  for (int c = 0; c < 1 << g->d; c++) {
    corners[c] = low;
    for (int j = 0; j < g->d; j++)
      corners[c] += ((round[c] ^ flips) >> j & 1) * steps[axes[j]];
  }
  add_corners(&g->cells, corners, 1 << g->d);
}

/* The members of `dimension` whose nodes have from `least` to `most` steps along `axis`. A side is
 * taken from the cell that lies above it, or on the top from the one below. */
static inline void add_group(grid *g, starsolve_mesh *mesh, const char *name, int dimension,
                             int axis, int least, int most) {
  g->group.count = 0;
  for (int cell = 0; cell < g->cells.count; cell++) {
    const int size = g->cells.start[cell + 1] - g->cells.start[cell];
    int32_t corners[8];
    int count = 0, below = 0;
    for (int c = 0; c < size; c++) {
      const int node = g->cells.corners[g->cells.start[cell] + c], step = grid_step(g, node, axis);
      below += step < least && least < g->k;
      if (step >= least && step <= most)
        corners[count++] = g->numbers[node];
    }
    if (!below && count == (dimension == g->d ? size : size == g->d + 1 ? g->d : size / 2))
      add_corners(&g->group, corners, count);
  }
  MUST(starsolve_mesh_add_group(mesh, name, dimension, rank ? 0 : g->group.count, g->group.start,
                                g->group.corners, 0));
}

/* A smooth map moves the inner nodes by about `warp`, but keeps the plane x = 1/2. The groups are
 * the sides "x0" to "z1", the faces "middle" at x = 1/2, the cells "left half", and the points
 * "origin" and "far", which is (1, 0, 0). */
static inline starsolve_mesh *grid_create(starsolve_context *context, grid_kind kind, int k,
                                          double warp) {
  static grid storage;
  static int32_t cell_nodes[MOST_GRID_CORNERS];
  const double pi = acos(-1);
  const int d = grid_dimension(kind), nodes = (k + 1) * (k + 1) * (d == 3 ? k + 1 : 1);
  grid *g = &storage;
  starsolve_mesh *mesh = NULL;
  grid_seed = 17 + (uint64_t)k;
  g->kind = kind, g->d = d, g->k = k, g->cells.count = 0;
  for (int n = 0; n < nodes; n++)
    g->numbers[n] = n;
  shuffle(g->numbers, nodes);
  for (int n = 0; n < nodes; n++) {
    double *x = g->x + (ptrdiff_t)g->numbers[n] * d, bump = warp;
    bool is_low = true;
    for (int i = 0; i < d; i++) {
      x[i] = (double)grid_step(g, n, i) / k;
      bump *= sin(pi * x[i]);
      is_low &= grid_step(g, n, i) < k;
    }
    for (int i = 0; i < d; i++)
      x[i] += i ? bump / i : bump * (1 - 2 * x[0]);
    if (is_low)
      add_box(g, n);
  }
  for (int c = 0; c < g->cells.start[g->cells.count]; c++)
    cell_nodes[c] = g->numbers[g->cells.corners[c]];
  MUST(starsolve_mesh_create(context, d, rank ? 0 : nodes, g->x, rank ? 0 : g->cells.count,
                             g->cells.start, cell_nodes, 0, &mesh));
  for (int side = 0; side < 2 * d; side++)
    add_group(g, mesh, (char[]){"xyz"[side / 2], "01"[side % 2], 0}, d - 1, side / 2, side % 2 * k,
              side % 2 * k);
  if (k % 2 == 0) {
    add_group(g, mesh, "middle", d - 1, 0, k / 2, k / 2);
    add_group(g, mesh, "left half", d, 0, 0, k / 2);
  }
  MUST(starsolve_mesh_add_group(mesh, "origin", 0, !rank, (int32_t[]){0, 1}, g->numbers, 0));
  MUST(starsolve_mesh_add_group(mesh, "far", 0, !rank, (int32_t[]){0, 1}, g->numbers + k, 0));
  return mesh;
}

typedef struct {
  double l2, h1;
} errors;

/* Solves to near rounding, measures the error, and destroys the problem. */
static inline errors solve_and_compare(starsolve_problem *problem,
                                       starsolve_position_callback exact, void *user) {
  starsolve_space *space = NULL;
  starsolve_vector *u = NULL;
  errors found = {NAN, NAN};
  MUST(starsolve_problem_solve(problem, "rtol=1e-12", &u));
  MUST(starsolve_problem_get_space(problem, &space));
  starsolve_problem_destroy(problem);
  MUST(starsolve_space_norm(space, u, exact, user, &found.l2, &found.h1));
  starsolve_space_destroy(space);
  starsolve_vector_destroy(u);
  return found;
}

#endif
