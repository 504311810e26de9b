/* Numbers the nodes, edges and faces of the reference cells, and evaluates their Lagrange
 * functions on equispaced nodes. */
#include "src/operator/element/shape.h"

#include <string.h>

const char *ss_shape_name(starsolve_cell shape) {
  static const char *const names[] = {"point",      "line",     "quadrilateral",
                                      "hexahedron", "triangle", "tetrahedron"};
  return names[shape];
}

int32_t ss_shape_nodes(starsolve_cell shape, int32_t degree) {
  int32_t count = 1;
  for (int32_t axis = 1; axis <= ss_shape_dimension(shape); axis++)
    count = ss_shape_is_simplex(shape) ? count * (degree + axis) / axis : count * (degree + 1);
  return count;
}

void ss_shape_steps(starsolve_cell shape, int32_t degree, int32_t node, int32_t steps[3]) {
  if (!ss_shape_is_simplex(shape)) {
    for (int32_t axis = 0; axis < 3; axis++, node /= degree + 1)
      steps[axis] = node % (degree + 1);
    return;
  }
  for (steps[2] = 0; node >= ss_shape_nodes(STARSOLVE_CELL_TRIANGLE, degree); steps[2]++)
    node -= ss_shape_nodes(STARSOLVE_CELL_TRIANGLE, degree--);
  for (steps[1] = 0; node > degree; steps[1]++)
    node -= 1 + degree--;
  steps[0] = node;
}

int32_t ss_shape_node(starsolve_cell shape, int32_t degree, const int32_t steps[3]) {
  if (!ss_shape_is_simplex(shape))
    return steps[0] + (degree + 1) * (steps[1] + (degree + 1) * steps[2]);
  const int32_t layer = degree - steps[2];
  return ss_shape_nodes(shape, degree) - ss_shape_nodes(shape, layer) + steps[1] * (layer + 1) -
         steps[1] * (steps[1] - 1) / 2 + steps[0];
}

uint8_t ss_shape_support(starsolve_cell shape, int32_t degree, int32_t node) {
  static const uint8_t low_side[] = {0x55, 0x33, 0x0f};
  int32_t steps[3];
  ss_shape_steps(shape, degree, node, steps);
  if (ss_shape_is_simplex(shape))
    return (uint8_t)((steps[0] + steps[1] + steps[2] < degree) | (steps[0] > 0) << 1 |
                     (steps[1] > 0) << 2 | (steps[2] > 0) << 3);
  uint8_t part = 0xff;
  for (int32_t axis = 0; axis < 3; axis++)
    if (steps[axis] % degree == 0)
      part &= (uint8_t)(steps[axis] ? ~low_side[axis] : low_side[axis]);
  return part;
}

starsolve_cell ss_part_shape(starsolve_cell shape, uint8_t part) {
  switch (__builtin_popcount(part)) {
  case 1:
    return SS_CELL_POINT;
  case 2:
    return STARSOLVE_CELL_LINE;
  case 3:
    return STARSOLVE_CELL_TRIANGLE;
  case 4:
    return ss_shape_is_simplex(shape) ? shape : STARSOLVE_CELL_QUADRILATERAL;
  default:
    return shape;
  }
}

/* Any set of a simplex's corners is a part. A cube's parts each have one node of degree 2. */
int32_t ss_shape_parts(starsolve_cell shape, int32_t dimension, uint8_t parts[12]) {
  const bool simplex = ss_shape_is_simplex(shape);
  const int32_t candidates = simplex ? ss_shape_whole(shape) : ss_shape_nodes(shape, 2);
  int32_t count = 0;
  for (int32_t k = 0; k < candidates; k++) {
    const uint8_t part = simplex ? (uint8_t)(k + 1) : ss_shape_support(shape, 2, k);
    if (ss_shape_dimension(ss_part_shape(shape, part)) == dimension)
      parts[count++] = part;
  }
  return count;
}

/* A part's first corner, and the steps from it to the ends of the part's axes. */
typedef struct {
  int32_t origin[3], axes[3][3];
} frame;

static frame frame_of(starsolve_cell shape, uint8_t part) {
  const starsolve_cell own = ss_part_shape(shape, part);
  int32_t corners[SS_MOST_CORNERS] = {0};
  for (int32_t corner = 0, count = 0; corner < SS_MOST_CORNERS; corner++)
    if (part >> corner & 1)
      corners[count++] = corner;
  frame f = {0};
  ss_shape_steps(shape, 1, corners[0], f.origin);
  for (int32_t axis = 0; axis < ss_shape_dimension(own); axis++) {
    ss_shape_steps(shape, 1, corners[ss_shape_is_simplex(own) ? axis + 1 : 1 << axis],
                   f.axes[axis]);
    for (int32_t k = 0; k < 3; k++)
      f.axes[axis][k] -= f.origin[k];
  }
  return f;
}

static frame turn_outward(starsolve_cell shape, uint8_t side, frame f) {
  const bool plane = ss_shape_dimension(shape) == 2;
  const int32_t up[3] = {0, 0, 1}, *u = f.axes[0], *v = plane ? up : f.axes[1];
  int32_t inner[3], outward = 0;
  ss_shape_steps(shape, 1, __builtin_ctz(~(uint32_t)side), inner);
  for (int32_t k = 0; k < 3; k++)
    outward += (f.origin[k] - inner[k]) *
               (u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3]);
  frame turned = f;
  for (int32_t k = 0; k < 3 && outward < 0; k++) {
    turned.origin[k] += plane ? u[k] : 0;
    turned.axes[0][k] = plane ? -u[k] : v[k];
    turned.axes[1][k] = plane ? 0 : u[k];
  }
  return turned;
}

int32_t ss_part_nodes(starsolve_cell shape, uint8_t part, int32_t degree, int32_t *nodes) {
  const starsolve_cell own = ss_part_shape(shape, part);
  frame f = frame_of(shape, part);
  if (ss_shape_dimension(own) == ss_shape_dimension(shape) - 1)
    f = turn_outward(shape, part, f);
  const int32_t count = ss_shape_nodes(own, degree);
  for (int32_t node = 0; node < count; node++) {
    int32_t along[3], steps[3];
    ss_shape_steps(own, degree, node, along);
    for (int32_t k = 0; k < 3; k++)
      steps[k] = degree * f.origin[k] + along[0] * f.axes[0][k] + along[1] * f.axes[1][k] +
                 along[2] * f.axes[2][k];
    nodes[node] = ss_shape_node(shape, degree, steps);
  }
  return count;
}

/* A value with its gradient. */
typedef struct {
  double value, gradient[3];
} jet;

/* Multiplies by the polynomial in t that is 1 at `step` / degree and 0 at the steps before it. t is
 * a coordinate, or 1 less a sum of coordinates. */
static void multiply(jet *product, jet t, int32_t degree, int32_t step) {
  for (int32_t m = 0; m < step; m++) {
    const double factor = (degree * t.value - m) / (step - m);
    for (int32_t k = 0; k < 3; k++)
      product->gradient[k] =
          product->gradient[k] * factor + product->value * t.gradient[k] * degree / (step - m);
    product->value *= factor;
  }
}

void ss_shape_evaluate(starsolve_cell shape, int32_t degree, const double point[3], double *values,
                       double *gradients) {
  const int32_t d = ss_shape_dimension(shape);
  for (int64_t node = 0; node < ss_shape_nodes(shape, degree); node++) {
    int32_t steps[3], left = degree;
    ss_shape_steps(shape, degree, (int32_t)node, steps);
    jet product = {.value = 1}, rest = {.value = 1};
    for (int32_t axis = 0; axis < d; axis++) {
      jet t = {.value = point[axis]};
      t.gradient[axis] = 1;
      multiply(&product, t, degree, steps[axis]);
      rest.value -= point[axis];
      rest.gradient[axis] = -1;
      left -= steps[axis];
      if (ss_shape_is_simplex(shape) && axis < d - 1)
        continue;
      multiply(&product, rest, degree, left);
      rest = (jet){.value = 1};
      left = degree;
    }
    values[node] = product.value;
    if (gradients)
      memcpy(gradients + 3 * node, product.gradient, sizeof product.gradient);
  }
}
