/* The order of the nodes of VTK's Lagrange cells: corners, edges, faces, and the inside. */
#include "src/io/vtu/piece.h"

uint8_t ss_vtu_cell_type(starsolve_cell shape, int32_t degree) {
  static const uint8_t types[][2] = {[STARSOLVE_CELL_TRIANGLE] = {5, 69},
                                     [STARSOLVE_CELL_QUADRILATERAL] = {9, 70},
                                     [STARSOLVE_CELL_TETRAHEDRON] = {10, 71},
                                     [STARSOLVE_CELL_HEXAHEDRON] = {12, 72}};
  return types[shape][degree > 1];
}

/* A word has a letter for each axis: 0 or 1 for an end, and * for all steps between. Files of
 * version 1.0, the latest that meshio reads, have the upright edges in this order; VTK knows that.
 */
static void list_tensor(starsolve_cell shape, int32_t degree, int32_t *nodes) {
  const char *word = shape == STARSOLVE_CELL_QUADRILATERAL
                         ? "000 100 110 010 *00 1*0 *10 0*0 **0 "
                         : "000 100 110 010 001 101 111 011 *00 1*0 *10 0*0 *01 1*1 *11 0*1 "
                           "00* 10* 01* 11* 0** 1** *0* *1* **0 **1 *** ";
  for (; *word; word += 4) {
    int32_t from[3], to[3];
    for (int32_t axis = 0; axis < 3; axis++) {
      from[axis] = word[axis] == '*' ? 1 : (word[axis] - '0') * degree;
      to[axis] = word[axis] == '*' ? degree - 1 : from[axis];
    }
    for (int32_t k = from[2]; k <= to[2]; k++)
      for (int32_t j = from[1]; j <= to[1]; j++)
        for (int32_t i = from[0]; i <= to[0]; i++)
          *nodes++ = ss_shape_node(shape, degree, (int32_t[]){i, j, k});
  }
}

/* A node of a simplex is its weights for the corners, which add up to the degree. */
typedef struct {
  starsolve_cell shape;
  int32_t degree, weights[4];
} simplex_node;

static int32_t *put(simplex_node node, int32_t a, int32_t of_a, int32_t b, int32_t of_b,
                    int32_t *nodes) {
  node.weights[a] += of_a;
  node.weights[b] += of_b;
  *nodes = ss_shape_node(node.shape, node.degree, node.weights + 1);
  return nodes + 1;
}

/* Lists the ways to add `left` more to the weights of 3 or 4 `corners`. The inside of a simplex is
 * a smaller one. */
/* NOLINTNEXTLINE(misc-no-recursion): `left` falls by 3 or 4 each time */
static int32_t *list_simplex(simplex_node base, const int32_t *corners, int32_t count, int32_t left,
                             int32_t *nodes) {
  static const int32_t edges[][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};
  static const int32_t faces[][3] = {{0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}};
  if (left <= 0)
    return left ? nodes : put(base, 0, 0, 0, 0, nodes);
  for (int32_t k = 0; k < count; k++)
    nodes = put(base, corners[k], left, 0, 0, nodes);
  for (int32_t k = 0; k < (count == 3 ? 3 : 6); k++)
    for (int32_t step = 1; step < left; step++)
      nodes = put(base, corners[edges[k][0]], left - step, corners[edges[k][1]], step, nodes);
  for (int32_t face = 0; face < 4 && count == 4; face++) {
    simplex_node inner = base;
    for (int32_t k = 0; k < 3; k++)
      inner.weights[faces[face][k]]++;
    nodes = list_simplex(inner, faces[face], 3, left - 3, nodes);
  }
  for (int32_t k = 0; k < count; k++)
    base.weights[corners[k]]++;
  return list_simplex(base, corners, count, left - count, nodes);
}

void ss_vtu_list_nodes(starsolve_cell shape, int32_t degree, int32_t *nodes) {
  if (ss_shape_is_simplex(shape))
    list_simplex((simplex_node){shape, degree, {0}}, (int32_t[]){0, 1, 2, 3},
                 shape == STARSOLVE_CELL_TRIANGLE ? 3 : 4, degree, nodes);
  else
    list_tensor(shape, degree, nodes);
}
