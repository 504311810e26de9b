/* Generates the built-in meshes of the unit cube: a uniform grid, and Kershaw's distortion of
 * it. Each rank makes only its own cells. */
#include "src/base/decimal.h"
#include "src/mesh/build.h"
#include "src/task/runtime/trace.h"

#include <stdlib.h>
#include <string.h>

enum { SIDES = 6, BRICK_CELLS = 64 };

typedef struct {
  int64_t side; /* cells along an edge */
  double epsilon;
  int64_t first; /* this rank's first cell, in the order of all */
  starsolve_mesh *mesh;
  int64_t capacity[1 + SIDES]; /* of the boundary's and the sides' members */
} cube;

static starsolve_status parse(const char *name, cube *c) {
  SS_REQUIRE(name);
  const size_t length = strcspn(name, ":");
  const bool kershaw = length == 7 && strncmp(name, "kershaw", length) == 0;
  if (!kershaw && (length != 3 || strncmp(name, "box", length) != 0))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "unknown mesh '%.80s'; the built-in ones are box:K and kershaw:K:EPS", name);
  const char *digits = name + length + (name[length] == ':');
  const char *end = digits + strspn(digits, "0123456789");
  c->side = end > digits ? strtoll(digits, NULL, 10) : 0;
  c->epsilon = 1;
  if (kershaw)
    end = *end == ':' ? ss_decimal_parse(end + 1, &(ss_decimal_style){0}, &c->epsilon) : NULL;
  if (!end || *end || c->side < 1 || !(c->epsilon >= 1e-6 && c->epsilon <= 1))
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT, "the mesh '%.80s' needs a whole size of 1 or more%s", name,
        kershaw ? " and an epsilon from 1e-6 to 1, as in kershaw:12:0.3" : ", as in box:16");
  return STARSOLVE_SUCCESS;
}

/* Kershaw's map of y or z. It squeezes the lower half of the cube to a width of epsilon / 2 near
 * x = 0 and the upper half near x = 1, and zigzags between these in six layers. */
static double skew(double epsilon, double x, double y) {
  static const double blends[] = {0, 0, 1, 0.5, 0, 1, 1};
  const int32_t layer = SS_MIN((int32_t)(6 * x), 5);
  const double blend = blends[layer] + (6 * x - layer) * (blends[layer + 1] - blends[layer]);
  return y + (1 - epsilon) * (2 * blend - 1) * SS_MIN(y, 1 - y);
}

static starsolve_status add_side(cube *c, int32_t index, ss_group_member side) {
  ss_group *group = ss_mesh_group(c->mesh, index);
  SS_CHECK(SS_GROW(group->members, c->capacity[index + 1], group->count + 1));
  group->members[group->count++] = side;
  return STARSOLVE_SUCCESS;
}

static starsolve_status make_cell(cube *c, int64_t cell, const int64_t at[3]) {
  static const uint8_t sides[SIDES] = {0x55, 0xaa, 0x33, 0xcc, 0x0f, 0xf0};
  const ss_cells *cells = &c->mesh->cells[0];
  const int64_t n = c->side;
  double x[2], y[2][2], z[2][2];
  for (int32_t i = 0; i < 2; i++) {
    x[i] = (double)(at[0] + i) / (double)n;
    for (int32_t j = 0; j < 2; j++) {
      y[i][j] = skew(c->epsilon, x[i], (double)(at[1] + j) / (double)n);
      z[i][j] = skew(c->epsilon, x[i], (double)(at[2] + j) / (double)n);
    }
  }
  for (int32_t corner = 0; corner < 8; corner++) {
    const int32_t i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
    double *point = cells->coordinates + 3 * (8 * cell + corner);
    cells->vertices[8 * cell + corner] = at[0] + i + (n + 1) * (at[1] + j + (n + 1) * (at[2] + k));
    point[0] = x[i];
    point[1] = y[i][j];
    point[2] = z[i][k];
  }
  cells->tags[cell] = 1 + at[0] + n * (at[1] + n * at[2]);
  c->mesh->groups[SIDES].members[cell] = (ss_group_member){(int32_t)cell, 0, 0xff};
  for (int32_t side = 0; side < SIDES; side++)
    if (at[side / 2] == (side % 2 ? n - 1 : 0)) {
      SS_CHECK(add_side(c, side, (ss_group_member){(int32_t)cell, 0, sides[side]}));
      SS_CHECK(add_side(c, -1, (ss_group_member){(int32_t)cell, 0, sides[side]}));
    }
  return STARSOLVE_SUCCESS;
}

typedef struct {
  int64_t low[3], size[3];
} brick;

static int64_t cells_in(brick b) {
  return b.size[0] * b.size[1] * b.size[2];
}

/* The cells are ordered by halving the longest edge again and again, down to small bricks. `cell`
 * is the brick's first, counted from this rank's first. */
/* NOLINTNEXTLINE(misc-no-recursion): each call halves the brick */
static starsolve_status fill(cube *c, brick b, int64_t cell) {
  const int64_t own = c->mesh->cells[0].count;
  if (cell >= own || cell + cells_in(b) <= 0)
    return STARSOLVE_SUCCESS;
  if (cells_in(b) > BRICK_CELLS) {
    int32_t axis = b.size[1] > b.size[2] ? 1 : 2;
    axis = b.size[0] > b.size[axis] ? 0 : axis;
    brick upper = b;
    b.size[axis] /= 2;
    upper.low[axis] += b.size[axis];
    upper.size[axis] -= b.size[axis];
    SS_CHECK(fill(c, b, cell));
    return fill(c, upper, cell + cells_in(b));
  }
  for (int64_t k = 0; k < b.size[2]; k++)
    for (int64_t j = 0; j < b.size[1]; j++)
      for (int64_t i = 0; i < b.size[0]; i++, cell++)
        if (cell >= 0 && cell < own)
          SS_CHECK(make_cell(c, cell, (int64_t[]){b.low[0] + i, b.low[1] + j, b.low[2] + k}));
  return STARSOLVE_SUCCESS;
}

static starsolve_status generate(starsolve_context *context, cube *c) {
  static const char *const names[] = {"left", "right", "front", "back", "bottom", "top", "domain"};
  const int64_t n = c->side;
  SS_CHECK(ss_cells_check_count(STARSOLVE_CELL_HEXAHEDRON, 1,
                                (double)n * (double)n * (double)n / context->ranks));
  const int64_t total = n * n * n, own = ss_layout_even_share(context, total);
  c->first = total / context->ranks * context->rank + SS_MIN(context->rank, total % context->ranks);
  SS_CHECK(ss_mesh_begin(context, &c->mesh));
  starsolve_mesh *mesh = c->mesh;
  mesh->dimension = 3;
  mesh->degree = mesh->lists = 1;
  mesh->vertices = mesh->vertex_bound = (n + 1) * (n + 1) * (n + 1);
  mesh->measure = mesh->high[0] = mesh->high[1] = mesh->high[2] = 1;
  SS_CHECK(ss_cells_allocate(STARSOLVE_CELL_HEXAHEDRON, 1, own, &mesh->cells[0]));
  for (int32_t index = 0; index <= SIDES; index++)
    SS_CHECK(ss_mesh_append_group(mesh, names[index], index + 1, index < SIDES ? 2 : 3));
  SS_CHECK(SS_NEW(mesh->groups[SIDES].members, own));
  mesh->groups[SIDES].count = own;
  SS_CHECK(fill(c, (brick){.size = {n, n, n}}, -c->first));
  ss_group_sort(&mesh->boundary);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_mesh_create_model(starsolve_context *context, const char *name,
                                             starsolve_mesh **mesh) {
  SS_PHASE("read");
  starsolve_status status = ss_mesh_check_result(mesh);
  SS_REQUIRE(context);
  cube c = {0};
  status = status ? status : parse(name, &c);
  int64_t values[2] = {c.side};
  memcpy(&values[1], &c.epsilon, sizeof c.epsilon);
  SS_CHECK(ss_ranks_agree_on(context, status, "the mesh's size and epsilon", values, 2));
  status = generate(context, &c);
  return ss_mesh_finish(context, status, c.mesh, mesh);
}
