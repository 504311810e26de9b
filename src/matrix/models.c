/* The model problems: stencils on a grid of K nodes a side, with -1 off the diagonal. */
#include "src/matrix/matrix.h"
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

/* Lists, in increasing order, the nodes that the stencil of node (x, y, z) reaches. */
static int32_t neighbours(const model *kind, int32_t side, int32_t node, int32_t *found) {
  const int32_t depth = kind->dimensions == 3 ? side : 1;
  const int32_t x = node % side, y = node / side % side, z = node / side / side;
  int32_t count = 0;
  for (int32_t k = SS_MAX(z - 1, 0); k <= SS_MIN(z + 1, depth - 1); k++)
    for (int32_t j = SS_MAX(y - 1, 0); j <= SS_MIN(y + 1, side - 1); j++)
      for (int32_t i = SS_MAX(x - 1, 0); i <= SS_MIN(x + 1, side - 1); i++)
        if (kind->corners || (i != x) + (j != y) + (k != z) <= 1)
          found[count++] = (k * side + j) * side + i;
  return count;
}

static starsolve_status fill(const model *kind, int32_t side, starsolve_matrix *matrix) {
  ss_csr_shape *shape = &matrix->csr.shape;
  SS_CHECK(SS_NEW(matrix->row_start, shape->rows + 1));
  SS_CHECK(SS_NEW(matrix->column_index, matrix->entries));
  matrix->values =
      ss_memory_allocate(matrix->entries, (size_t)ss_scalar_size(shape->scalar), false);
  if (!matrix->values)
    return STARSOLVE_ERROR_MEMORY;
  int32_t nodes[27], p = 0;
  for (int32_t row = 0; row < shape->rows; row++) {
    matrix->row_start[row] = p;
    const int32_t count = neighbours(kind, side, row / kind->unknowns, nodes);
    for (int32_t k = 0; k < count; k++)
      for (int32_t unknown = 0; unknown < kind->unknowns; unknown++, p++) {
        const int32_t column = nodes[k] * kind->unknowns + unknown;
        matrix->column_index[p] = column;
        ss_scalar_store(shape->scalar, matrix->values, p,
                        (ss_number){column == row ? kind->diagonal : -1, 0});
      }
  }
  matrix->row_start[shape->rows] = shape->nnz = p;
  matrix->layout = STARSOLVE_LOWER;
  SS_CHECK(ss_matrix_publish(matrix));
  ss_matrix_forget_origins(matrix);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_create_model(starsolve_context *context, starsolve_scalar scalar,
                                               const char *name, starsolve_matrix **matrix) {
  SS_REQUIRE(matrix);
  *matrix = NULL;
  SS_REQUIRE(context);
  SS_REQUIRE(name);
  const model *kind = NULL;
  double side = 0;
  SS_CHECK(parse(name, &kind, &side));
  const double nodes = pow(side, kind->dimensions), rows = nodes * kind->unknowns;
  const double couplings = kind->corners
                               ? pow(3 * side - 2, kind->dimensions)
                               : nodes + 2 * kind->dimensions * (nodes / side) * (side - 1);
  const double entries = couplings * kind->unknowns * kind->unknowns;
  if (entries > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%.80s has %.3g entries; the limit is %d", name,
                    entries, SS_MATRIX_LIMIT);
  SS_CHECK(ss_matrix_begin(context, scalar == STARSOLVE_SCALAR_AUTO ? STARSOLVE_F64 : scalar,
                           (int64_t)rows, (int64_t)rows, (int64_t)entries, matrix));
  const starsolve_status status = fill(kind, (int32_t)side, *matrix);
  if (status) {
    starsolve_matrix_destroy(*matrix);
    *matrix = NULL;
  }
  return status;
}
