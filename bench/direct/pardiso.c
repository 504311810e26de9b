/* MKL PARDISO with its threaded nested dissection and, unless the matrix is definite, its weighted
 * matching and scaling. */
#include "bench/system/driver.h"

#include <mkl_pardiso.h>
#include <mkl_service.h>
#include <stdlib.h>
#include <string.h>

enum { ANALYSE = 11, FACTOR = 22, SOLVE = 33, RELEASE = -1 };
/* Places in iparm, from 0. */
enum {
  NO_DEFAULTS = 0,
  ORDERING = 1,
  STEPS = 7,
  PERTURBATION = 9,
  SCALING = 10,
  MATCHING = 12,
  PERTURBED = 13,
  FACTOR_ENTRIES = 17,
  BUNCH_KAUFMAN = 20,
  TWO_LEVEL = 23,
  ZERO_BASED = 34
};

static void *handle[64];
static MKL_INT parameters[64], columns;
static const problem *pattern;
static double *values, *b, *x;

static void run(MKL_INT phase) {
  const MKL_INT one = 1, silent = 0, n = pattern->n;
  const MKL_INT types[] = {[DEFINITE] = 2, [SYMMETRIC] = -2, [GENERAL] = 11};
  MKL_INT error = 0, no_permutation = 0;
  double unused = 0;
  pardiso(handle, &one, &one, &types[pattern->kind], &phase, &n, values, pattern->start,
          pattern->index, &no_permutation, phase == SOLVE ? &columns : &one, parameters, &silent,
          phase == SOLVE ? b : &unused, phase == SOLVE ? x : &unused, &error);
  if (error != 0)
    die("PARDISO's phase %d failed with error %d", phase, error);
}

void driver_start(void) {
  MKLVersion mkl;
  mkl_get_version(&mkl);
  record_text("version", "MKL %d.%d PARDISO, %d threads", mkl.MajorVersion, mkl.UpdateVersion,
              mkl_get_max_threads());
}

void driver_stop(void) {
  mkl_free_buffers();
}

/* The flop count is not asked for, since computing it slows the analysis. */
static void load(const problem *source, double *first_values) {
  const bool pivots = source->kind != DEFINITE;
  pattern = source;
  values = allocate(source->start[source->n], sizeof *values);
  memcpy(values, first_values, (size_t)source->start[source->n] * sizeof *values);
  memset((void *)handle, 0, sizeof handle);
  memset(parameters, 0, sizeof parameters);
  parameters[NO_DEFAULTS] = 1;
  parameters[ORDERING] = 3;
  parameters[FACTOR_ENTRIES] = -1;
  parameters[PERTURBATION] = source->kind == GENERAL ? 13 : 8;
  parameters[SCALING] = parameters[MATCHING] = parameters[BUNCH_KAUFMAN] = pivots;
  /* Where Intel recommends it. It excludes the matching. */
  parameters[TWO_LEVEL] = !pivots && mkl_get_max_threads() > 8;
  parameters[ZERO_BASED] = 1;
}

static void unload(void) {
  run(RELEASE);
  free(values);
}

static void analyse(void) {
  run(ANALYSE);
}

static void factor(void) {
  run(FACTOR);
}

/* The two-level factorization goes on reading the array that it saw first, so that one is updated.
 */
static void refactor(double *new_values) {
  memcpy(values, new_values, (size_t)pattern->start[pattern->n] * sizeof *values);
  run(FACTOR);
}

static void report(void) {
  record("factor_nnz", parameters[FACTOR_ENTRIES] > 0 ? parameters[FACTOR_ENTRIES] : 0);
  if (pattern->kind != DEFINITE)
    record("perturbed", parameters[PERTURBED]);
}

static void refine(int32_t steps) {
  parameters[STEPS] = steps;
}

static void begin_solves(int32_t count, double *right_sides, double *solutions) {
  columns = count;
  b = right_sides;
  x = solutions;
}

static void solve(void) {
  run(SOLVE);
}

const solver_driver driver = {.load = load,
                              .analyse = analyse,
                              .factor = factor,
                              .refactor = refactor,
                              .refine = refine,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .report = report,
                              .unload = unload};
