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

/* An even share of the rows, with b = A times ones. */
rows take_rows(const char *name, uint64_t seed, int64_t rank, int64_t ranks);
/* |b - A x| / |b|, where x has all rows, and zeros in those of other ranks. Collective. */
double residual_of(const rows *own, double *x);

extern const char driver_name[];
extern const bool driver_has_threads; /* that call MPI */

/* `options` are in the solver's own words, and override what follows. */
void driver_set_up(const rows *system, const char *options, double rtol, int32_t limit);
/* Jacobi-preconditioned CG from zero, until |r| <= rtol |b|. It waits, and returns the iterations.
 */
int32_t driver_solve(void);
/* Copies out the rank's rows of x, and frees all. */
void driver_finish(double *x);

#endif
