/* Interpolates a cell's polynomial to evenly spaced nodes. A tensor-product cell applies one
 * matrix along each axis (sum factorization), and a simplex applies a full one. */
#include "src/io/vtu/sampler.h"

#include "src/base/memory.h"
#include "src/operator/element/basis.h"

/* matrix(row, n) = the product over m != n of (t - x(m)) / (x(n) - x(m)), at t = 2 row / to - 1. */
static void tabulate_line(int32_t from, int32_t to, double *matrix) {
  const ss_rule nodes = ss_rule_lobatto(from + 1);
  for (int32_t row = 0; row <= to; row++)
    for (int32_t n = 0; n <= from; n++, matrix++) {
      *matrix = 1;
      for (int32_t m = 0; m <= from; m++)
        if (m != n)
          *matrix *= (2.0 * row / to - 1 - nodes.points[m]) / (nodes.points[n] - nodes.points[m]);
    }
}

static starsolve_status tabulate_simplex(starsolve_context *context, starsolve_cell shape,
                                         int32_t from, int32_t to, const ss_sampler *sampler) {
  const int32_t d = ss_shape_dimension(shape);
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_basis *functions = NULL, *even = NULL, *sampled = NULL;
  SS_TRY(starsolve_basis_create_lagrange(context, shape, from, STARSOLVE_GAUSS, 1, &functions));
  SS_TRY(starsolve_basis_create_lagrange(context, shape, to, STARSOLVE_GAUSS, 1, &even));
  for (int32_t node = 0; node < sampler->rows; node++) {
    int32_t steps[3];
    ss_shape_steps(shape, to, node, steps);
    for (int32_t axis = 0; axis < d; axis++)
      even->node_positions[node * d + axis] = (double)steps[axis] / to;
  }
  SS_TRY(ss_basis_at_nodes(functions, even, &sampled));
  SS_TRY(starsolve_basis_get_tables(sampled, sampler->matrix, NULL, NULL));
done:
  starsolve_basis_destroy(functions);
  starsolve_basis_destroy(even);
  starsolve_basis_destroy(sampled);
  return status;
}

starsolve_status ss_sampler_create(starsolve_context *context, starsolve_cell shape, int32_t from,
                                   int32_t to, ss_sampler *sampler) {
  const bool simplex = ss_shape_is_simplex(shape);
  const starsolve_cell factor = simplex ? shape : STARSOLVE_CELL_LINE;
  *sampler = (ss_sampler){.passes = simplex ? 1 : ss_shape_dimension(shape),
                          .rows = ss_shape_nodes(factor, to),
                          .columns = ss_shape_nodes(factor, from),
                          .inputs = ss_shape_nodes(shape, from)};
  const int64_t entries = (int64_t)sampler->rows * sampler->columns,
                nodes = ss_shape_nodes(shape, to);
  SS_CHECK(SS_NEW(sampler->matrix, entries + 2 * nodes));
  sampler->values = sampler->matrix + entries;
  sampler->spare = sampler->values + nodes;
  if (from == to && to <= 2)
    sampler->passes = 0;
  else if (simplex)
    return tabulate_simplex(context, shape, from, to, sampler);
  else
    tabulate_line(from, to, sampler->matrix);
  return STARSOLVE_SUCCESS;
}

void ss_sampler_free(ss_sampler *sampler) {
  ss_free(sampler->matrix);
}

/* Each pass takes the fastest axis and leaves it as the slowest. */
const double *ss_sampler_apply(const ss_sampler *sampler) {
  double *x = sampler->values, *y = sampler->spare;
  for (int32_t pass = 0, size = sampler->inputs; pass < sampler->passes; pass++) {
    const int32_t lines = size / sampler->columns;
    for (int32_t row = 0; row < sampler->rows; row++)
      for (int32_t line = 0; line < lines; line++) {
        double sum = 0;
        for (int32_t k = 0; k < sampler->columns; k++)
          sum += sampler->matrix[row * sampler->columns + k] * x[line * sampler->columns + k];
        y[row * lines + line] = sum;
      }
    size = lines * sampler->rows;
    double *const result = y;
    y = x;
    x = result;
  }
  return x;
}
