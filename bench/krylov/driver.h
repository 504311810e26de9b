/* What the harness of the CG benchmark asks of each solver. */
#ifndef SS_BENCH_KRYLOV_DRIVER_H
#define SS_BENCH_KRYLOV_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

/* This rank's rows of both triangles, with global columns, and of b. */
typedef struct rows {
  int32_t n, first, count;
  int32_t *start, *index;
  double *values, *b;
} rows;

extern const char driver_name[];
extern const bool driver_has_threads; /* that call MPI */

/* `options` is for StarSolve. */
void driver_set_up(const rows *system, const char *options, double rtol, int32_t limit);
/* Jacobi-preconditioned CG from zero, until |r| <= rtol |b|. It waits, and returns the iterations.
 */
int32_t driver_solve(void);
/* Copies out the rank's rows of x, and frees all. */
void driver_finish(double *x);

#endif
