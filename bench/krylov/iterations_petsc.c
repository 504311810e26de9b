/* Counts the iterations of StarSolve and of PETSc with the same method, on one rank.
 * Usage: iterations_petsc METHOD PRECOND FILE..., for real matrices; b is A times ones. */
#include "bench/problem.h"

#include <petscksp.h>
#include <starsolve.h>
#include <stdbool.h>
#include <string.h>

enum { LIMIT = 10000 };

static void check(int error) {
  if (error)
    die("a call failed: %s", starsolve_error_detail());
}

static void set_option(const char *name, const char *value) {
  check(PetscOptionsSetValue(NULL, name, value));
}

/* The true residual's norm, from the right where the method has a side. PETSc's MINRES only has the
 * preconditioner's norm, so with one its count is for another criterion. */
static void choose_method(const char *method, const char *precond) {
  const bool symmetric = strcmp(method, "cg") == 0 || strcmp(method, "minres") == 0;
  set_option("-ksp_type", strcmp(method, "bicgstab") == 0 ? "bcgs" : method);
  set_option("-pc_type", strcmp(precond, "ic") == 0 ? "icc" : precond);
  if (symmetric)
    set_option("-pc_jacobi_abs", "true");
  else
    set_option("-ksp_pc_side", "right");
  if (strcmp(method, "minres") != 0)
    set_option("-ksp_norm_type", "unpreconditioned");
  set_option("-options_left", "false");
}

/* Returns the true residual. */
static double solve_with_petsc(Mat matrix, Vec b, Vec x, PetscInt *iterations) {
  KSP solver = NULL;
  Vec r = NULL;
  PetscReal left = 0, given = 0;
  check(KSPCreate(PETSC_COMM_SELF, &solver) || KSPSetOperators(solver, matrix, matrix));
  check(KSPSetTolerances(solver, 1e-8, 0, 1e300, LIMIT) || KSPSetFromOptions(solver));
  check(KSPSolve(solver, b, x) || KSPGetIterationNumber(solver, iterations));
  check(VecDuplicate(b, &r) || MatResidual(matrix, b, x, r));
  check(VecNorm(r, NORM_2, &left) || VecNorm(b, NORM_2, &given) || VecDestroy(&r) ||
        KSPDestroy(&solver));
  return left / given;
}

static void compare(starsolve_context *context, const char *path) {
  starsolve_matrix *ours = NULL;
  starsolve_solver *solver = NULL;
  int64_t n = 0;
  double entries = 0, iterations = 0, residual = NAN;
  check(starsolve_matrix_read(context, STARSOLVE_F64, path, &ours) ||
        starsolve_matrix_get_shape(ours, NULL, &n, NULL) ||
        starsolve_matrix_get_stat(ours, "nnz", &entries));
  PetscInt *start = allocate(n + 1, sizeof *start),
           *index = allocate((int64_t)entries, sizeof *index), theirs = 0;
  double *values = allocate((int64_t)entries, sizeof *values),
         *right_side = allocate(n, sizeof *right_side);
  check(starsolve_matrix_get_csr(ours, sizeof(PetscInt) == 8 ? STARSOLVE_INDEX64 : 0, start, index,
                                 values));
  Mat matrix = NULL;
  Vec b = NULL, x = NULL;
  check(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, (PetscInt)n, (PetscInt)n, start, index, values,
                                  &matrix));
  check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, (PetscInt)n, right_side, &b) ||
        VecDuplicate(b, &x));
  check(VecSet(x, 1) || MatMult(matrix, x, b));
  const double their_residual = solve_with_petsc(matrix, b, x, &theirs);
  check(starsolve_solver_create(ours, NULL, &solver));
  const starsolve_status status = starsolve_solver_solve_array(solver, 1, right_side, right_side);
  starsolve_solver_get_stat(solver, "iterations", &iterations);
  starsolve_solver_get_stat(solver, "residual", &residual);
  const char *name = strrchr(path, '/');
  printf("%-30s StarSolve %5.0f (%.0e)  PETSc %5d (%.0e)  %s\n", name ? name + 1 : path, iterations,
         residual, (int)theirs, their_residual, status ? starsolve_status_string(status) : "");
  check(MatDestroy(&matrix) || VecDestroy(&b) || VecDestroy(&x));
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(ours);
  free(start), free(index), free(values), free(right_side);
}

int main(int argc, char **argv) {
  char options[256];
  starsolve_context *context = NULL;
  if (argc < 4)
    die("usage: %s METHOD PRECOND FILE...", argv[0]);
  snprintf(options, sizeof options, "method=%s precond=%s max_iterations=%d device=cpu", argv[1],
           argv[2], LIMIT);
  check(PetscInitializeNoArguments() || starsolve_context_create(options, &context));
  choose_method(argv[1], argv[2]);
  printf("%s with %s: iterations, and the true residual\n", argv[1], argv[2]);
  for (int k = 3; k < argc; k++)
    compare(context, argv[k]);
  starsolve_context_destroy(context);
  return PetscFinalize();
}
