/* A sparse LU for one core. sequential.c makes a driver of it, with iterative refinement. */
#ifndef SS_BENCH_DIRECT_SEQUENTIAL_H
#define SS_BENCH_DIRECT_SEQUENTIAL_H

#include "bench/system/driver.h"

/* The matrix is stored by COLUMNS, and lasts until lu_free(). */
void lu_analyse(const problem *matrix, double *values);
/* `again` if an earlier call has factored other values. */
void lu_factor(double *values, bool again);
/* x = A^-1 x. */
void lu_solve(double *x);
/* Of L and U, with one diagonal. */
double lu_entries(void);
void lu_free(void);

#endif
