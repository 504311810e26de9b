/* StarSolve's matrix-free operators, and its own CG. */
#include "bench/harness/context.h"
#include "bench/operators/driver.h"

#include <starsolve/operator.h>
#include <stdio.h>

static starsolve_matrix *op;
static starsolve_solver *solver;
static starsolve_vector *x, *y, *z;

void driver_create(const form *problem, const box *mesh, const double *values) {
  const starsolve_quadrature rule = problem->on_lobatto ? STARSOLVE_LOBATTO : STARSOLVE_GAUSS;
  const int64_t numbers = 3 * (int64_t)mesh->vertices;
  starsolve_restriction *nodes = NULL, *corners = NULL;
  starsolve_basis *basis = NULL, *linear = NULL;
  starsolve_function *function = NULL;
  starsolve_vector *coordinates = NULL;
  check(starsolve_restriction_create(context, mesh->cells, mesh->cell_nodes, mesh->components, 1,
                                     mesh->rows, mesh->offsets, 0, &nodes));
  check(starsolve_restriction_create(context, mesh->cells, 8, 3, 1, numbers, mesh->corners, 0,
                                     &corners));
  check(starsolve_basis_create_lagrange(context, STARSOLVE_CELL_HEXAHEDRON, problem->degree, rule,
                                        problem->points, &basis));
  check(starsolve_basis_create_lagrange(context, STARSOLVE_CELL_HEXAHEDRON, 1, rule,
                                        problem->points, &linear));
  check(starsolve_function_create_builtin(context, problem->is_mass ? "mass" : "diffusion",
                                          &function));
  check(starsolve_vector_create_from(context, STARSOLVE_F64, numbers, 1, 0, mesh->coordinates,
                                     &coordinates));
  const starsolve_field fields[] = {{"u", nodes, basis, NULL},
                                    {"geometry", corners, linear, coordinates}};
  check(starsolve_operator_create(function, STARSOLVE_F64, 2, fields, "kernel=generated", &op));
  check(starsolve_vector_destroy(coordinates));
  check(starsolve_function_destroy(function));
  check(starsolve_basis_destroy(linear));
  check(starsolve_basis_destroy(basis));
  check(starsolve_restriction_destroy(corners));
  check(starsolve_restriction_destroy(nodes));
  check(starsolve_vector_create_from(context, STARSOLVE_F64, mesh->rows, 1, 0, values, &x));
  check(starsolve_vector_create(context, STARSOLVE_F64, mesh->rows, 1, &y));
}

void driver_destroy(void) {
  check(starsolve_solver_destroy(solver));
  check(starsolve_matrix_destroy(op));
  check(starsolve_vector_destroy(x));
  check(starsolve_vector_destroy(y));
  check(starsolve_vector_destroy(z));
}

void driver_apply(int64_t count) {
  const starsolve_memory side = on_gpu() ? STARSOLVE_MEMORY_DEVICE : STARSOLVE_MEMORY_HOST;
  void *values = NULL;
  for (int64_t i = 0; i < count; i++)
    check(starsolve_operator_apply(op, x, y));
  check(starsolve_vector_acquire(y, side, STARSOLVE_ACCESS_READ, NULL, &values));
  check(starsolve_vector_release(y));
}

int64_t driver_iterate(int64_t count) {
  char limit[64];
  double taken = 0;
  if (!solver) {
    int64_t rows = 0;
    check(starsolve_vector_get_shape(y, NULL, &rows, NULL));
    check(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &z));
    check(starsolve_solver_create(op, "method=cg precond=none rtol=1e-15", &solver));
  }
  snprintf(limit, sizeof limit, "max_iterations=%lld", (long long)count);
  check(starsolve_solver_set_options(solver, limit));
  check_solve(starsolve_solver_solve(solver, y, z));
  check(starsolve_solver_get_stat(solver, "iterations", &taken));
  return (int64_t)taken;
}

void driver_read(bool solution, double *values) {
  check(starsolve_vector_get_values(solution ? z : y, 0, values));
}
