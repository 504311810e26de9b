/* Meshes of a square or a cube of SIDE^d boxes, as Gmsh would list them. Each cell is turned and
 * mirrored at random. Cells of second order are bent by a quadratic map, which they follow exactly.
 */
#ifndef TESTS_MESH_SAMPLE_H
#define TESTS_MESH_SAMPLE_H

#include "src/mesh/build.h"
#include "tests/ranks.h"

#include <math.h>

enum { MOST_ELEMENTS = 512, ORIGIN = 1, AXIS = 2, LEFT = 3, ALL = 4, NEAR = 5 };

/* An element's entity is the first group that it is in. Cells in NEAR are also in ALL. */
typedef struct {
  int type, dimension, entity, count, nodes[27];
} element;

/* `side` is the number of boxes along an edge. The nodes are a lattice of half steps. */
typedef struct {
  const char *name;
  int dimension, side, simplex_type, cube_type;
} recipe;

typedef struct {
  recipe of;
  bool curved;
  int nodes, elements, cells, near_cells, left_sides;
  element list[MOST_ELEMENTS];
} sample;

static const recipe recipes[] = {{"triangles", 2, 6, 2, 0},
                                 {"quadrilaterals", 2, 8, 0, 3},
                                 {"both", 2, 14, 2, 3},
                                 {"curved triangles", 2, 2, 9, 0},
                                 {"9 nodes", 2, 1, 0, 10},
                                 {"both, with 8 nodes", 2, 4, 9, 16},
                                 {"tetrahedra", 3, 4, 4, 0},
                                 {"hexahedra", 3, 4, 0, 5},
                                 {"curved tetrahedra", 3, 2, 11, 0},
                                 {"27 nodes", 3, 2, 0, 12},
                                 {"20 nodes", 3, 2, 0, 17}};

/* Each of Gmsh's nodes, by the corners that it is the middle of. */
static const char *const nodes_of_type[] = {
    [1] = "0 1",
    [2] = "0 1 2",
    [3] = "0 1 2 3",
    [4] = "0 1 2 3",
    [5] = "0 1 2 3 4 5 6 7",
    [9] = "0 1 2 01 12 20",
    [10] = "0 1 2 3 01 12 23 30 02",
    [11] = "0 1 2 3 01 12 20 30 32 31",
    [12] = "0 1 2 3 4 5 6 7 01 03 04 12 15 23 26 37 45 47 56 67 02 05 07 16 27 46 06",
    [15] = "0",
    [16] = "0 1 2 3 01 12 23 30",
    [17] = "0 1 2 3 4 5 6 7 01 03 04 12 15 23 26 37 45 47 56 67"};

static int draw(int bound) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1;
  return (int)(state >> 33) % bound;
}

static void shuffle(int *values, int count) {
  for (int k = 1; k < count; k++) {
    const int other = draw(k + 1), value = values[k];
    values[k] = values[other];
    values[other] = value;
  }
}

static void place_of_node(const sample *s, int node, double x[3]) {
  const int n = 2 * s->of.side + 1, d = s->of.dimension;
  double u[3] = {0};
  for (int axis = 0; axis < d; axis++, node /= n)
    u[axis] = node % n / (n - 1.0);
  x[2] = 0;
  for (int axis = 0; axis < d; axis++)
    x[axis] = u[axis] + (s->curved ? 0.25 * pow(u[(axis + 1) % d], 2) : 0);
}

static inline double measure_of(const sample *s) {
  return !s->curved ? 1 : s->of.dimension == 2 ? 1 - 1.0 / 16 : 1 + 1.0 / 64;
}

static void add(sample *s, int type, int dimension, int entity, const int *corners) {
  element *e = &s->list[s->elements++];
  *e = (element){type, dimension, entity, 0, {0}};
  for (const char *word = nodes_of_type[type]; *word; word += *word == ' ') {
    const int length = (int)strcspn(word, " ");
    e->nodes[e->count++] = (corners[word[0] - '0'] + corners[word[length - 1] - '0']) / 2;
    word += length;
  }
  s->cells += entity >= ALL;
  s->near_cells += entity == NEAR;
  s->left_sides += entity == LEFT;
}

/* The box at node `base` of dimension d, with the edges `step`. */
static void add_cube(sample *s, int type, int d, int entity, int base, const int *step) {
  static const int round[] = {0, 1, 3, 2, 4, 5, 7, 6};
  int axes[3] = {0, 1, 2}, corners[8] = {0};
  const int flips = draw(1 << d);
  shuffle(axes, d);
  for (int k = 0; k < 1 << d; k++) {
    corners[k] = base;
    for (int axis = 0; axis < d; axis++)
      corners[k] += ((round[k] ^ flips) >> axis & 1) * step[axes[axis]];
  }
  add(s, type, d, entity, corners);
}

/* One simplex for each order in which to walk along the box's axes. */
static void add_simplices(sample *s, int type, int d, int entity, int base, const int *step) {
  static const char *const walks[] = {"012", "102", "021", "120", "201", "210"};
  for (int walk = 0; walk < (d == 2 ? 2 : 6); walk++) {
    int corners[4] = {base};
    for (int k = 0; k < SS_MIN(d, 3); k++)
      corners[k + 1] = corners[k] + step[walks[walk][k] - '0'];
    shuffle(corners, d + 1);
    add(s, type, d, entity, corners);
  }
}

static void add_box(sample *s, int i, int j, int k) {
  const recipe *r = &s->of;
  const int n = 2 * r->side + 1, d = r->dimension, step[] = {2, 2 * n, 2 * n * n, 0};
  const int base = i * step[0] + j * step[1] + k * step[2], entity = i ? ALL : NEAR;
  const bool simplex = r->simplex_type && (!r->cube_type || draw(2));
  if (simplex)
    add_simplices(s, r->simplex_type, d, entity, base, step);
  else
    add_cube(s, r->cube_type, d, entity, base, step);
  if (i == 0 && d == 3 && simplex)
    add_simplices(s, 2, 2, LEFT, base, step + 1);
  else if (i == 0)
    add_cube(s, d == 2 ? 1 : 3, d - 1, LEFT, base, step + 1);
  if (j == 0 && k == 0)
    add_cube(s, 1, 1, AXIS, base, step);
}

static sample *make_sample(recipe r) {
  static sample s;
  const int n = 2 * r.side + 1;
  s = (sample){.of = r, .curved = r.simplex_type + r.cube_type > 8};
  s.nodes = n * n * (r.dimension == 3 ? n : 1);
  add(&s, 15, 0, ORIGIN, (int[]){0});
  for (int k = 0; k < (r.dimension == 3 ? r.side : 1); k++)
    for (int j = 0; j < r.side; j++)
      for (int i = 0; i < r.side; i++)
        add_box(&s, i, j, k);
  return &s;
}

static const char *const group_names[] = {"",     "origin",           "x axis",
                                          "left", "<all> & \"more\"", "near"};

static int dimension_of_group(const sample *s, int group) {
  return group < LEFT ? group - 1 : s->of.dimension - (group == LEFT);
}

static bool is_in(const element *e, int group) {
  return e->entity == group || (e->entity == NEAR && group == ALL);
}

/* This rank's share of a group, counted from 1: whole elements, or just their corners. */
static int list_group(const sample *s, int group, bool whole, int32_t *start, int32_t *nodes) {
  static const int corners[] = {[1] = 2,  [2] = 3,  [3] = 4,  [4] = 4,  [5] = 8,  [9] = 3,
                                [10] = 4, [11] = 4, [12] = 8, [15] = 1, [16] = 4, [17] = 8};
  int count = 0;
  start[0] = 1;
  for (int k = 0; k < s->elements; k++) {
    const element *e = &s->list[k];
    const int length = whole ? e->count : corners[e->type];
    if (!is_in(e, group) || k % ranks != rank)
      continue;
    for (int node = 0; node < length; node++)
      nodes[start[count] - 1 + node] = e->nodes[node] + 1;
    start[count + 1] = start[count] + length;
    count++;
  }
  return count;
}

static inline starsolve_status create_from_arrays(starsolve_context *context, const sample *s,
                                                  starsolve_mesh **mesh) {
  static int32_t start[MOST_ELEMENTS + 1], nodes[27 * MOST_ELEMENTS];
  static double points[3 * 1000];
  const int first = s->nodes * rank / ranks, own = s->nodes * (rank + 1) / ranks - first;
  for (int64_t node = 0; node < own; node++)
    place_of_node(s, first + (int)node, points + node * s->of.dimension);
  SS_CHECK(starsolve_mesh_create(context, s->of.dimension, own, points,
                                 list_group(s, ALL, true, start, nodes), start, nodes,
                                 STARSOLVE_ONE_BASED, mesh));
  for (int group = ORIGIN; group <= NEAR; group++)
    SS_CHECK(starsolve_mesh_add_group(*mesh, group_names[group], dimension_of_group(s, group),
                                      list_group(s, group, false, start, nodes), start, nodes,
                                      STARSOLVE_ONE_BASED));
  return STARSOLVE_SUCCESS;
}

#endif
