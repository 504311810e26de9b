/* What the measurement of a linear system asks of a solver, direct or iterative.
 *
 * With device=cuda every `values`, `b` and `x` is in device memory, and the pattern is on the host.
 * Every rank gets whole arrays. A step that a solver lacks is NULL. */
#ifndef SS_BENCH_SYSTEM_DRIVER_H
#define SS_BENCH_SYSTEM_DRIVER_H

#include "bench/system/system.h"

typedef struct solver_driver {
  /* It gets the matrix of problem_by_columns(), as its users would hold one. */
  bool by_columns;
  /* Puts the matrix into the solver's own form. The arrays last until unload(). */
  void (*load)(const problem *matrix, double *values);
  void (*analyse)(void);
  /* For an iterative method, the set-up of the preconditioner. */
  void (*factor)(void);
  void (*refactor)(double *values);
  /* Sets the steps of refinement, for a solver that does not choose them itself. */
  void (*refine)(int32_t steps);
  /* Between these two, which are not timed, come any number of solves, each from zero. x starts as
   * zeros, and ends as the solution when summed over the ranks. */
  void (*begin_solves)(int32_t columns, double *b, double *x);
  void (*solve)(void);
  void (*end_solves)(void);
  /* How many factorizations the present values have taken. */
  double (*factorizations)(void);
  /* Records the solver's own counts. */
  void (*report)(void);
  void (*unload)(void);
} solver_driver;

extern const solver_driver driver;

#endif
