/* What a library provides to the measurement of the bake-off problems. */
#ifndef SS_BENCH_OPERATORS_DRIVER_H
#define SS_BENCH_OPERATORS_DRIVER_H

#include "bench/harness/harness.h"
#include "bench/operators/box.h"

typedef struct {
  bool is_mass;    /* or else the Laplacian */
  bool on_lobatto; /* or else on Gauss points */
  int32_t degree, points;
} form;

/* Keeps a copy of x. The option `geometry` is stored or recomputed. */
void driver_create(const form *problem, const box *mesh, const double *x);
void driver_destroy(void);

/* y = A x, `count` times, and a wait for the last. */
void driver_apply(int64_t count);

/* Iterations of CG on A z = y from z = 0, with no preconditioner. Returns how many it took. */
int64_t driver_iterate(int64_t count);

/* Copies y, or z, to the host. */
void driver_read(bool solution, double *values);

#endif
