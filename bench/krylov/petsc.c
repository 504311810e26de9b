/* PETSc's KSP with the method and the preconditioner that the options name, and GAMG for amg.
 * PETSC_OPTIONS can change the rest. */
#include "bench/system/driver.h"

#include <petscksp.h>

static const problem *pattern;
static Mat matrix;
static Vec b, x;
static KSP solver;

static void check(PetscErrorCode error) {
  if (error)
    die("PETSc failed with error %d", (int)error);
}

static void set_option(const char *name, const char *value) {
  check(PetscOptionsSetValue(NULL, name, value));
}

/* The true residual's norm, from the right where the method has a side. PETSc's MINRES only has the
 * preconditioner's norm, so with one its count is for another criterion. */
void driver_start(void) {
  check(PetscInitializeNoArguments());
  set_option("-ksp_type", setting_is("method", "bicgstab") ? "bcgs" : setting("method", "cg"));
  set_option("-pc_type", setting_is("precond", "ic")    ? "icc"
                         : setting_is("precond", "amg") ? "gamg"
                                                        : setting("precond", "jacobi"));
  if (setting_is("method", "cg") || setting_is("method", "minres"))
    set_option("-pc_jacobi_abs", "true");
  else
    set_option("-ksp_pc_side", "right");
  if (!setting_is("method", "minres"))
    set_option("-ksp_norm_type", "unpreconditioned");
  set_option("-pc_gamg_esteig_ksp_type", "cg");
  set_option("-mg_levels_pc_type", "jacobi");
  set_option("-options_left", "false");
  record_text("version", "PETSc %d.%d, %d ranks", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR,
              ranks_count());
}

void driver_stop(void) {
  check(PetscFinalize());
}

static void load(const problem *source, double *values) {
  const int32_t *index = source->index + source->first_entry;
  pattern = source;
  values += source->first_entry;
  check(MatCreate(PETSC_COMM_WORLD, &matrix));
  check(MatSetSizes(matrix, source->rows, source->rows, source->n, source->n));
  check(MatSetType(matrix, MATAIJ));
  check(MatSetBlockSize(matrix, (PetscInt)setting_number("point_size", 1)));
  check(MatSeqAIJSetPreallocationCSR(matrix, source->own_start, index, values));
  check(MatMPIAIJSetPreallocationCSR(matrix, source->own_start, index, values));
  if (source->kind == DEFINITE)
    check(MatSetOption(matrix, MAT_SPD, PETSC_TRUE));
  check(KSPCreate(PETSC_COMM_WORLD, &solver));
  check(KSPSetOperators(solver, matrix, matrix));
  check(KSPSetTolerances(solver, setting_number("rtol", 1e-8), 0, 1e300,
                         (PetscInt)setting_number("max_iterations", 10000)));
  check(KSPSetFromOptions(solver));
}

static void factor(void) {
  check(KSPSetUp(solver));
}

static void begin_solves(int32_t columns, double *right_side, double *solution) {
  const int32_t first = pattern->first_row;
  (void)columns;
  check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, pattern->rows, pattern->n, right_side + first,
                              &b));
  check(
      VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, pattern->rows, pattern->n, solution + first, &x));
}

static void solve(void) {
  check(KSPSolve(solver, b, x));
}

static void end_solves(void) {
  check(VecDestroy(&b));
  check(VecDestroy(&x));
}

static void report(void) {
  PetscInt iterations = 0;
  check(KSPGetIterationNumber(solver, &iterations));
  record("iterations", iterations);
}

static void unload(void) {
  check(KSPDestroy(&solver));
  check(MatDestroy(&matrix));
}

const solver_driver driver = {.load = load,
                              .factor = factor,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .end_solves = end_solves,
                              .report = report,
                              .unload = unload};
