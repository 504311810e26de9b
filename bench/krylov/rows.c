/* A benchmark's system, spread over the ranks. */
#include "bench/krylov/driver.h"
#include "bench/problem.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>

static void add_entry(rows *own, int32_t *next, int32_t row, int32_t column, double value) {
  if (row < own->first || row >= own->first + own->count)
    return;
  const int32_t at = next[row - own->first]++;
  if (!own->index)
    return;
  own->index[at] = column;
  own->values[at] = value;
  own->b[row - own->first] += value;
}

static void add_entries(const problem *upper, rows *own, int32_t *next) {
  for (int32_t i = 0; i < upper->n; i++)
    for (int32_t k = upper->start[i]; k < upper->start[i + 1]; k++) {
      add_entry(own, next, i, upper->index[k], upper->values[k]);
      if (upper->index[k] != i)
        add_entry(own, next, upper->index[k], i, upper->values[k]);
    }
}

rows take_rows(const char *name, uint64_t seed, int64_t rank, int64_t ranks) {
  problem upper = problem_create(name, seed);
  rows own = {.n = upper.n, .first = (int32_t)(upper.n * rank / ranks)};
  own.count = (int32_t)(upper.n * (rank + 1) / ranks) - own.first;
  int32_t *next = allocate(own.count, sizeof *next);
  own.start = allocate(own.count + 1, sizeof *own.start);
  add_entries(&upper, &own, next);
  for (int32_t i = 0; i < own.count; i++) {
    own.start[i + 1] = own.start[i] + next[i];
    next[i] = own.start[i];
  }
  own.index = allocate(own.start[own.count], sizeof *own.index);
  own.values = allocate(own.start[own.count], sizeof *own.values);
  own.b = allocate(own.count, sizeof *own.b);
  add_entries(&upper, &own, next);
  problem_free(&upper);
  free(next);
  return own;
}

double residual_of(const rows *own, double *x) {
  double squares[2] = {0, 0};
  MPI_Allreduce(MPI_IN_PLACE, x, own->n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int32_t i = 0; i < own->count; i++) {
    double r = own->b[i];
    for (int32_t k = own->start[i]; k < own->start[i + 1]; k++)
      r -= own->values[k] * x[own->index[k]];
    squares[0] += r * r;
    squares[1] += own->b[i] * own->b[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sqrt(squares[0] / squares[1]);
}
