/* MKL PARDISO for real positive definite matrices, with its threaded nested dissection. */
#include "bench/driver.h"

#include <mkl_pardiso.h>
#include <mkl_service.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ANALYSE = 11, FACTOR = 22, SOLVE = 33, RELEASE = -1 };
/* Places in iparm, from 0. */
enum { NO_DEFAULTS = 0, ORDERING = 1, FACTOR_ENTRIES = 17, TWO_LEVEL = 23, ZERO_BASED = 34 };

static void *handle[64];
static MKL_INT parameters[64], columns;
static const problem *pattern;
static double *values, *b, *x;

static void run(MKL_INT phase) {
  const MKL_INT one = 1, positive_definite = 2, silent = 0, n = pattern->n;
  MKL_INT error = 0, no_permutation = 0;
  double unused = 0;
  pardiso(handle, &one, &one, &positive_definite, &phase, &n, values, pattern->start,
          pattern->index, &no_permutation, phase == SOLVE ? &columns : &one, parameters, &silent,
          phase == SOLVE ? b : &unused, phase == SOLVE ? x : &unused, &error);
  if (error != 0)
    die("PARDISO's phase %d failed with error %d", phase, error);
}

void driver_start(bool on_device, const char *options, char *version, size_t size) {
  (void)options;
  if (on_device)
    die("PARDISO runs on the CPU");
  MKLVersion mkl;
  mkl_get_version(&mkl);
  snprintf(version, size, "MKL %d.%d PARDISO, %d threads", mkl.MajorVersion, mkl.UpdateVersion,
           mkl_get_max_threads());
}

void driver_stop(void) {
  mkl_free_buffers();
}

/* The flop count is not asked for, since computing it slows the analysis. */
void driver_load(const problem *source, double *first_values) {
  if (source->method != BY_CHOLESKY)
    die("the driver of PARDISO has only Cholesky");
  pattern = source;
  values = allocate(source->start[source->n], sizeof *values);
  memcpy(values, first_values, (size_t)source->start[source->n] * sizeof *values);
  memset((void *)handle, 0, sizeof handle);
  memset(parameters, 0, sizeof parameters);
  parameters[NO_DEFAULTS] = 1;
  parameters[ORDERING] = 3;
  parameters[FACTOR_ENTRIES] = -1;
  parameters[TWO_LEVEL] = mkl_get_max_threads() > 8; /* where Intel recommends it */
  parameters[ZERO_BASED] = 1;
}

void driver_unload(void) {
  run(RELEASE);
  free(values);
}

void driver_analyse(void) {
  run(ANALYSE);
}

void driver_factor(void) {
  run(FACTOR);
}

/* The two-level factorization goes on reading the array that it saw first, so that one is updated.
 */
void driver_refactor(double *new_values) {
  memcpy(values, new_values, (size_t)pattern->start[pattern->n] * sizeof *values);
  run(FACTOR);
}

void driver_count(double *factor_entries, double *flops) {
  *factor_entries = parameters[FACTOR_ENTRIES] > 0 ? parameters[FACTOR_ENTRIES] : 0;
  *flops = 0;
}

bool driver_refine(int32_t steps) {
  (void)steps;
  return false;
}

void driver_begin_solves(int32_t count, double *right_sides, double *solutions) {
  columns = count;
  b = right_sides;
  x = solutions;
}

void driver_solve(void) {
  run(SOLVE);
}

void driver_end_solves(void) {
  b = x = NULL;
}
