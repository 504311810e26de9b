/* Applies a basis, or its transpose, to one cell. A tensor-product basis goes by sum
 * factorization (Orszag), one direction at a time; any other by a product with its full table. */
#include "codelets/operator/tables.h"

#include "codelets/common/blas.h"
#include "src/base/memory.h"

#include <string.h>

static int64_t largest_stage(const ss_tables *tables) {
  return SS_MAX(tables->nodes, tables->points);
}

int64_t ss_tables_scratch(const ss_tables *tables) {
  return tables ? 2 * largest_stage(tables) + (int64_t)tables->nodes_1d * tables->points_1d : 0;
}

/* out[i][o] = sum over j of matrix[i][j] in[o][j]: the fastest axis is contracted and becomes the
 * slowest, so that after one step for each axis they are in order again. */
static inline __attribute__((always_inline)) void
contract_as(int64_t others, int64_t from, int64_t to, const double *restrict matrix,
            const double *restrict in, double *restrict out) {
  for (int64_t o = 0; o < others; o++)
    for (int64_t i = 0; i < to; i++) {
      double sum = matrix[i * from] * in[o * from];
#pragma GCC unroll 10
      for (int64_t j = 1; j < from; j++)
        sum += matrix[i * from + j] * in[o * from + j];
      out[i * others + o] = sum;
    }
}

/* A constant length keeps a row of `in` in registers. */
SS_VECTORIZED static void contract(int64_t others, int64_t from, int64_t to, const double *matrix,
                                   const double *in, double *out) {
  if (from == 2)
    contract_as(others, 2, to, matrix, in, out);
  else if (from == 3)
    contract_as(others, 3, to, matrix, in, out);
  else if (from == 4)
    contract_as(others, 4, to, matrix, in, out);
  else if (from == 5)
    contract_as(others, 5, to, matrix, in, out);
  else if (from == 6)
    contract_as(others, 6, to, matrix, in, out);
  else if (from == 8)
    contract_as(others, 8, to, matrix, in, out);
  else if (from == 10)
    contract_as(others, 10, to, matrix, in, out);
  else
    contract_as(others, from, to, matrix, in, out);
}

static const double *table_of(const ss_tables *tables, int32_t number) {
  const int64_t size = (int64_t)tables->points * tables->nodes;
  return number < tables->value_size ? tables->values + number * size
                                     : tables->derivatives + (number - tables->value_size) * size;
}

static const double *factor_of(const ss_tables *tables, int32_t number, int32_t axis) {
  return number == 1 + axis ? tables->derivatives : tables->values;
}

static void evaluate_number(const ss_tables *tables, int32_t number, const double *nodal,
                            double *at_points, double *scratch) {
  const int64_t nodes = tables->nodes;
  if (!tables->nodes_1d) {
    contract(1, nodes, tables->points, table_of(tables, number), nodal, at_points);
    return;
  }
  const int64_t from = tables->nodes_1d, to = tables->points_1d;
  int64_t size = nodes;
  for (int32_t axis = 0; axis < tables->dimension; axis++) {
    double *next =
        axis + 1 == tables->dimension ? at_points : scratch + axis * largest_stage(tables);
    contract(size / from, from, to, factor_of(tables, number, axis), nodal, next);
    size = size / from * to;
    nodal = next;
  }
}

void ss_tables_evaluate(const ss_tables *tables, bool derivative, const double *nodal,
                        double *at_points, double *scratch) {
  const int32_t count = derivative ? tables->derivative_size : tables->value_size;
  for (int32_t k = 0; k < count; k++)
    evaluate_number(tables, k + (derivative ? tables->value_size : 0), nodal,
                    at_points + (int64_t)k * tables->points, scratch);
}

SS_VECTORIZED static void integrate_dense(const ss_tables *tables, int32_t first, int32_t second,
                                          const double *at_points, double *restrict nodal) {
  const int64_t nodes = tables->nodes;
  const double *a = table_of(tables, first), *b = second < 0 ? NULL : table_of(tables, second);
  for (int64_t q = 0; !b && q < tables->points; q++)
    for (int64_t n = 0; n < nodes; n++)
      nodal[n] += at_points[q] * a[q * nodes + n];
  for (int64_t q = 0; b && q < tables->points; q++)
    for (int64_t n = 0; n < nodes; n++)
      nodal[n] += at_points[q] * a[q * nodes + n] * b[q * nodes + n];
}

void ss_tables_integrate(const ss_tables *tables, int32_t first, int32_t second,
                         const double *at_points, double *nodal, double *scratch) {
  if (!tables->nodes_1d) {
    integrate_dense(tables, first, second, at_points, nodal);
    return;
  }
  const int64_t from = tables->points_1d, to = tables->nodes_1d;
  double *matrix = scratch + 2 * largest_stage(tables);
  int64_t size = tables->points;
  for (int32_t axis = 0; axis < tables->dimension; axis++) {
    const double *a = factor_of(tables, first, axis), *b = factor_of(tables, second, axis);
    for (int64_t n = 0; n < to; n++)
      for (int64_t q = 0; q < from; q++)
        matrix[n * from + q] = a[q * to + n] * (second < 0 ? 1 : b[q * to + n]);
    double *next = scratch + axis % 2 * largest_stage(tables);
    contract(size / from, from, to, matrix, at_points, next);
    size = size / from * to;
    at_points = next;
  }
  for (int64_t n = 0; n < size; n++)
    nodal[n] += at_points[n];
}

void ss_operand_evaluate(const ss_kernel_operand *operand, int32_t points, const double *nodal,
                         double *in, double *scratch) {
  const ss_tables *basis = operand->basis;
  for (int64_t c = 0; c < operand->components; c++, nodal += operand->nodes) {
    for (int32_t q = 0; !basis && q < points; q++)
      in[(operand->value_at + c) * points + q] = nodal[operand->nodes == 1 ? 0 : q];
    if (basis && operand->value_at >= 0)
      ss_tables_evaluate(basis, false, nodal,
                         in + (operand->value_at + c * basis->value_size) * points, scratch);
    if (basis && operand->derivative_at >= 0)
      ss_tables_evaluate(basis, true, nodal,
                         in + (operand->derivative_at + c * basis->derivative_size) * points,
                         scratch);
  }
}

void ss_operand_integrate(const ss_kernel_operand *operand, int32_t points, const double *out,
                          double *nodal, double *scratch) {
  const ss_tables *basis = operand->basis;
  const size_t bytes = sizeof *nodal * operand->components * operand->nodes;
  if (!basis) {
    memcpy(nodal, out + (int64_t)operand->value_at * points, bytes);
    return;
  }
  memset(nodal, 0, bytes);
  for (int64_t c = 0; c < operand->components; c++, nodal += operand->nodes) {
    for (int32_t k = 0; operand->value_at >= 0 && k < basis->value_size; k++)
      ss_tables_integrate(basis, k, -1,
                          out + (operand->value_at + c * basis->value_size + k) * points, nodal,
                          scratch);
    for (int32_t k = 0; operand->derivative_at >= 0 && k < basis->derivative_size; k++)
      ss_tables_integrate(basis, basis->value_size + k, -1,
                          out + (operand->derivative_at + c * basis->derivative_size + k) * points,
                          nodal, scratch);
  }
}
