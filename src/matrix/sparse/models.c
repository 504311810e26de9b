/* Generates the model problems, such as lap3d:K: finite-difference stencils on a grid of K nodes
 * a side. Each rank generates its own rows. */
#include "src/base/memory.h"
#include "src/base/names.h"
#include "src/matrix/sparse/distributed.h"
#include "src/task/runtime/trace.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
  FACES,  /* -1 for the nodes that share a face */
  BOX,    /* -1 for every unknown in the 3 x 3 x 3 box */
  FLOW,   /* FACES, plus central differences along a rotation about the cube's diagonal */
  STOKES, /* FACES for each of three velocities, and a pressure that holds their divergence */
} stencil;

typedef struct {
  const char *name;
  int32_t dimensions, unknowns; /* at each node */
  stencil stencil;
  double diagonal;
} model;

/* The eigenvalues of lap3d are algebraic integers, so a shift of 1.3 is none of them. */
static const model models[] = {{"lap2d", 2, 1, FACES, 4},     {"lap3d", 3, 1, FACES, 6},
                               {"block3d", 3, 3, BOX, 80},    {"shifted3d", 3, 1, FACES, 4.7},
                               {"saddle3d", 3, 4, STOKES, 6}, {"convection3d", 3, 1, FLOW, 6}};

static uint32_t flags_of(const model *kind) {
  return kind->stencil == FLOW ? 0 : STARSOLVE_LOWER;
}

static starsolve_status parse(const char *name, const model **kind, double *side) {
  char family[32];
  const size_t length = strcspn(name, ":");
  snprintf(family, sizeof family, "%.*s", (int)SS_MIN(length, sizeof family), name);
  int32_t index = 0;
  if (SS_FIND("model problem", family, models, &index))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s", starsolve_error_detail());
  const char *digits = name + length + (name[length] == ':');
  *kind = &models[index];
  *side = digits[strspn(digits, "0123456789")] ? 0 : (double)strtoll(digits, NULL, 10);
  if (*side < 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the model problem '%.80s' needs a whole size of 1 or more, as in %s:40", name,
                    family);
  return STARSOLVE_SUCCESS;
}

/* A rank's nodes of a model problem. */
typedef struct {
  const model *kind;
  starsolve_scalar scalar;
  int64_t side, first_node, nodes;
} grid;

enum { LONGEST_ROW = 81 };

/* Lists, in increasing order, the nodes that the stencil of node (x, y, z) reaches. */
static int32_t neighbours(const model *kind, int64_t side, int64_t node, int64_t *found) {
  const int64_t depth = kind->dimensions == 3 ? side : 1;
  const int64_t x = node % side, y = node / side % side, z = node / side / side;
  int32_t count = 0;
  for (int64_t k = SS_MAX(z - 1, 0); k <= SS_MIN(z + 1, depth - 1); k++)
    for (int64_t j = SS_MAX(y - 1, 0); j <= SS_MIN(y + 1, side - 1); j++) {
      const int32_t away = kind->stencil == BOX ? 0 : (j != y) + (k != z), reach = 1 - away;
      for (int64_t i = SS_MAX(x - reach, 0); i <= SS_MIN(x + reach, side - 1); i++)
        found[count++] = (k * side + j) * side + i;
    }
  return count;
}

/* The flow along an axis does not vary along it, so its part of the matrix is skew-symmetric. */
static double convection(int64_t side, int64_t node, int64_t step) {
  const int64_t x = node % side, y = node / side % side, z = node / side / side;
  const int64_t speed = llabs(step) == 1 ? y - z : llabs(step) == side ? z - x : x - y;
  return (double)(4 * (step > 0 ? speed : -speed)) / (double)(2 * side + 1);
}

/* Velocity `axis` of a cell lies on the face that it shares with the cell `step` further on. */
static double divergence(int64_t side, int32_t axis, int64_t step) {
  const int64_t strides[] = {1, side, side * side};
  return step == 0 ? 1 : step == strides[axis] ? -1 : 0;
}

/* From unknown `from` of `node` to unknown `to` of the node `step` further on; 0 is no entry. */
static double coupling(const grid *own, int64_t node, int32_t from, int64_t step, int32_t to) {
  enum { PRESSURE = 3 };
  const model *kind = own->kind;
  if (kind->stencil == STOKES && (from != to || from == PRESSURE)) {
    if ((from == PRESSURE) == (to == PRESSURE))
      return 0;
    return to == PRESSURE ? divergence(own->side, from, step) : divergence(own->side, to, -step);
  }
  if (step == 0 && from == to)
    return kind->diagonal;
  return kind->stencil == FLOW ? convection(own->side, node, step) - 1 : -1;
}

static int32_t read_row(const void *source, int32_t row, int64_t *columns, void *values) {
  const grid *own = source;
  const model *kind = own->kind;
  const int64_t node = own->first_node + row / kind->unknowns;
  int64_t nodes[27];
  const int32_t count = neighbours(kind, own->side, node, nodes);
  int32_t p = 0;
  for (int32_t k = 0; k < count; k++)
    for (int32_t unknown = 0; unknown < kind->unknowns; unknown++) {
      const double value = coupling(own, node, row % kind->unknowns, nodes[k] - node, unknown);
      if (value == 0)
        continue;
      columns[p] = nodes[k] * kind->unknowns + unknown;
      if (values)
        ss_scalar_store(own->scalar, values, p, (ss_number){value, 0});
      p++;
    }
  return p;
}

static starsolve_status build_local(starsolve_context *context, const grid *own, int64_t entries,
                                    starsolve_matrix **made) {
  const int64_t rows = own->nodes * own->kind->unknowns, size = ss_scalar_size(own->scalar);
  SS_CHECK(ss_matrix_begin_rows(context, own->scalar, rows, rows, entries, made));
  starsolve_matrix *matrix = *made;
  int64_t columns[LONGEST_ROW];
  for (int32_t row = 0, p = 0; row < rows; matrix->host.start[++row] = p) {
    const int32_t count = read_row(own, row, columns, (char *)matrix->host.values + p * size);
    for (int32_t k = 0; k < count; k++)
      matrix->host.index[p++] = (int32_t)columns[k];
  }
  matrix->flags = flags_of(own->kind);
  SS_CHECK(ss_matrix_finish(matrix));
  ss_matrix_drop_value_map(matrix);
  return STARSOLVE_SUCCESS;
}

static starsolve_status build_distributed(starsolve_context *context, grid *own,
                                          starsolve_matrix **matrix) {
  const int64_t rows = own->nodes * own->kind->unknowns;
  SS_CHECK(ss_distributed_begin(context, own->scalar, flags_of(own->kind), rows, rows, matrix));
  own->first_node = (*matrix)->rows.first / own->kind->unknowns;
  return ss_distributed_fill(*matrix, STARSOLVE_SUCCESS,
                             (ss_row_reader){read_row, own, LONGEST_ROW});
}

static double count_entries(const model *kind, double side) {
  if (kind->stencil == BOX)
    return pow(3 * side - 2, kind->dimensions) * kind->unknowns * kind->unknowns;
  const double nodes = pow(side, kind->dimensions);
  const double edges = kind->dimensions * (nodes / side) * (side - 1);
  return kind->stencil == STOKES ? 3 * (nodes + 2 * edges) + 2 * (3 * nodes + edges)
                                 : nodes + 2 * edges;
}

/* Finds this rank's share of the nodes, and the mean share of the entries. */
static starsolve_status find_sizes(const starsolve_context *context, const char *name, grid *own,
                                   int64_t *entries) {
  if (!name)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_matrix_create_model: name is NULL");
  double side = 0;
  SS_CHECK(parse(name, &own->kind, &side));
  SS_CHECK(ss_scalar_check(own->scalar));
  const model *kind = own->kind;
  const double nodes = pow(side, kind->dimensions);
  const double total = count_entries(kind, side);
  if (total / context->ranks > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%.80s has %.3g entries; the limit is %d a rank",
                    name, total, SS_MATRIX_LIMIT);
  own->side = (int64_t)side;
  own->nodes = ss_layout_even_share(context, (int64_t)nodes);
  *entries = (int64_t)total / context->ranks;
  return ss_matrix_check_size(own->scalar, own->nodes * kind->unknowns, 0, *entries);
}

starsolve_status starsolve_matrix_create_model(starsolve_context *context, starsolve_scalar scalar,
                                               const char *name, starsolve_matrix **matrix) {
  SS_PHASE("read");
  if (matrix)
    *matrix = NULL;
  SS_REQUIRE(context);
  if (!matrix)
    return ss_ranks_agree(context,
                          SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: matrix is NULL", __func__));
  grid own = {.kind = models, .scalar = scalar == STARSOLVE_SCALAR_AUTO ? STARSOLVE_F64 : scalar};
  int64_t entries = 0;
  starsolve_status status = find_sizes(context, name, &own, &entries);
  const int64_t alike[] = {own.scalar, own.kind - models, own.side};
  SS_CHECK(ss_ranks_agree_on(context, status, "the type and the model problem", alike,
                             SS_LENGTH(alike)));
  status = context->ranks > 1 ? build_distributed(context, &own, matrix)
                              : build_local(context, &own, entries, matrix);
  return ss_matrix_destroy_on_failure(status, matrix);
}
