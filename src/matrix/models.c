/* The model problems: stencils on a grid of K nodes a side, with -1 off the diagonal. */
#include "src/matrix/spread.h"
#include "src/runtime/memory.h"
#include "src/runtime/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  int32_t dimensions, unknowns; /* at each node */
  bool corners;                 /* the whole 3 x 3 x 3 box, or only the faces */
  double diagonal;
} model;

static const model models[] = {
    {"lap2d", 2, 1, false, 4}, {"lap3d", 3, 1, false, 6}, {"block3d", 3, 3, true, 80}};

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
      const int32_t away = kind->corners ? 0 : (j != y) + (k != z), reach = 1 - away;
      for (int64_t i = SS_MAX(x - reach, 0); i <= SS_MIN(x + reach, side - 1); i++)
        found[count++] = (k * side + j) * side + i;
    }
  return count;
}

static int32_t read_row(const void *source, int32_t row, int64_t *columns, void *values) {
  const grid *own = source;
  const model *kind = own->kind;
  const int64_t global_row = own->first_node * kind->unknowns + row;
  int64_t nodes[27];
  const int32_t count = neighbours(kind, own->side, own->first_node + row / kind->unknowns, nodes);
  int32_t p = 0;
  for (int32_t k = 0; k < count; k++)
    for (int32_t unknown = 0; unknown < kind->unknowns; unknown++, p++) {
      columns[p] = nodes[k] * kind->unknowns + unknown;
      if (values)
        ss_scalar_store(own->scalar, values, p,
                        (ss_number){columns[p] == global_row ? kind->diagonal : -1, 0});
    }
  return p;
}

static starsolve_status make_alone(starsolve_context *context, const grid *own, int64_t entries,
                                   starsolve_matrix **made) {
  const int64_t rows = own->nodes * own->kind->unknowns, size = ss_scalar_size(own->scalar);
  SS_CHECK(ss_matrix_begin(context, own->scalar, rows, rows, entries, made));
  starsolve_matrix *matrix = *made;
  matrix->csr.shape.nnz = (int32_t)entries;
  SS_CHECK(SS_NEW_ZEROED(matrix->row_start, rows + 1));
  SS_CHECK(ss_matrix_allocate_entries(matrix));
  int64_t columns[LONGEST_ROW];
  for (int32_t row = 0, p = 0; row < rows; matrix->row_start[++row] = p) {
    const int32_t count = read_row(own, row, columns, (char *)matrix->values + p * size);
    for (int32_t k = 0; k < count; k++)
      matrix->column_index[p++] = (int32_t)columns[k];
  }
  matrix->layout = STARSOLVE_LOWER;
  SS_CHECK(ss_matrix_publish(matrix));
  ss_matrix_forget_origins(matrix);
  return STARSOLVE_SUCCESS;
}

static starsolve_status make_spread(starsolve_context *context, grid *own,
                                    starsolve_matrix **matrix) {
  const int64_t rows = own->nodes * own->kind->unknowns;
  SS_CHECK(ss_spread_begin(context, own->scalar, STARSOLVE_LOWER, rows, rows, matrix));
  own->first_node = (*matrix)->rows.first / own->kind->unknowns;
  return ss_spread_fill(*matrix, STARSOLVE_SUCCESS, (ss_rows){read_row, own, LONGEST_ROW});
}

/* Finds this rank's share of the nodes, and the mean share of the entries. */
static starsolve_status plan(const starsolve_context *context, const char *name, grid *own,
                             int64_t *entries) {
  if (!name)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_matrix_create_model: name is NULL");
  double side = 0;
  SS_CHECK(parse(name, &own->kind, &side));
  SS_CHECK(ss_scalar_check(own->scalar));
  const model *kind = own->kind;
  const double nodes = pow(side, kind->dimensions);
  const double couplings = kind->corners
                               ? pow(3 * side - 2, kind->dimensions)
                               : nodes + 2 * kind->dimensions * (nodes / side) * (side - 1);
  const double total = couplings * kind->unknowns * kind->unknowns;
  if (total / context->ranks > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%.80s has %.3g entries; the limit is %d a rank",
                    name, total, SS_MATRIX_LIMIT);
  own->side = (int64_t)side;
  own->nodes = ss_spread_share(context, (int64_t)nodes);
  *entries = (int64_t)total / context->ranks;
  return ss_matrix_check_size(own->scalar, own->nodes * kind->unknowns, 0, *entries);
}

starsolve_status starsolve_matrix_create_model(starsolve_context *context, starsolve_scalar scalar,
                                               const char *name, starsolve_matrix **matrix) {
  if (matrix)
    *matrix = NULL;
  SS_REQUIRE(context);
  if (!matrix)
    return ss_ranks_agree(context,
                          SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: matrix is NULL", __func__));
  grid own = {.kind = models, .scalar = scalar == STARSOLVE_SCALAR_AUTO ? STARSOLVE_F64 : scalar};
  int64_t entries = 0;
  starsolve_status status = plan(context, name, &own, &entries);
  const int64_t alike[] = {own.scalar, own.kind - models, own.side};
  SS_CHECK(ss_ranks_agree_on(context, status, "the type and the model problem", alike,
                             SS_LENGTH(alike)));
  status = context->ranks > 1 ? make_spread(context, &own, matrix)
                              : make_alone(context, &own, entries, matrix);
  if (status) {
    starsolve_matrix_destroy(*matrix);
    *matrix = NULL;
  }
  return status;
}
