/* PETSc's KSPCG with PCJACOBI, on the unpreconditioned norm. PETSC_OPTIONS can change the rest. */
#include "bench/krylov/driver.h"
#include "bench/problem.h"

#include <petscksp.h>

const char driver_name[] = "PETSc";
const bool driver_has_threads = false;

static Mat matrix;
static Vec b, x;
static KSP solver;

static void check(PetscErrorCode error) {
  if (error)
    die("PETSc failed with error %d", (int)error);
}

void driver_set_up(const rows *system, const char *options, double rtol, int32_t limit) {
  PC precond = NULL;
  check(PetscInitializeNoArguments());
  check(PetscOptionsInsertString(NULL, options));
  check(MatCreate(PETSC_COMM_WORLD, &matrix));
  check(MatSetSizes(matrix, system->count, system->count, system->n, system->n));
  check(MatSetType(matrix, MATAIJ));
  check(MatSeqAIJSetPreallocationCSR(matrix, system->start, system->index, system->values));
  check(MatMPIAIJSetPreallocationCSR(matrix, system->start, system->index, system->values));
  check(MatSetOption(matrix, MAT_SPD, PETSC_TRUE));
  check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, system->count, system->n, system->b, &b));
  check(VecDuplicate(b, &x));
  check(KSPCreate(PETSC_COMM_WORLD, &solver));
  check(KSPSetOperators(solver, matrix, matrix));
  check(KSPSetType(solver, KSPCG));
  check(KSPSetNormType(solver, KSP_NORM_UNPRECONDITIONED));
  check(KSPSetTolerances(solver, rtol, 0, PETSC_DEFAULT, limit));
  check(KSPGetPC(solver, &precond));
  check(PCSetType(precond, PCJACOBI));
  check(KSPSetFromOptions(solver));
}

int32_t driver_solve(void) {
  PetscInt iterations = 0;
  check(KSPSolve(solver, b, x));
  check(KSPGetIterationNumber(solver, &iterations));
  return iterations;
}

void driver_finish(double *solution) {
  const PetscScalar *values = NULL;
  PetscInt count = 0;
  check(VecGetLocalSize(x, &count));
  check(VecGetArrayRead(x, &values));
  for (PetscInt i = 0; i < count; i++)
    solution[i] = values[i];
  check(VecRestoreArrayRead(x, &values));
  check(KSPDestroy(&solver));
  check(VecDestroy(&x));
  check(VecDestroy(&b));
  check(MatDestroy(&matrix));
  check(PetscFinalize());
}
