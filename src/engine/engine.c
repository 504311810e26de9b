/* What engines need beside their own algorithms: work vectors, and solvers of their own. */
#include "src/engine/engine.h"

starsolve_status ss_solver_keep_vector(const starsolve_solver *solver, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, starsolve_vector **kept) {
  const starsolve_matrix *matrix = solver->matrix;
  const ss_layout alone = {0, rows, rows, (uint64_t)rows};
  if (*kept && (*kept)->columns == columns && (*kept)->rows == rows && (*kept)->scalar == scalar)
    return STARSOLVE_SUCCESS;
  starsolve_vector_destroy(*kept);
  *kept = NULL;
  return ss_vector_create(matrix->context, scalar, rows == matrix->rows.own ? matrix->rows : alone,
                          columns, kept);
}

starsolve_status ss_solver_keep_columns(const starsolve_solver *solver, int64_t columns,
                                        starsolve_vector **kept) {
  return ss_solver_keep_vector(solver, solver->matrix->scalar, solver->matrix->rows.own, columns,
                               kept);
}

starsolve_status ss_solver_create_beside(const starsolve_solver *other, starsolve_matrix *matrix,
                                         const ss_options *options, starsolve_solver **solver) {
  SS_CHECK(ss_solver_create(matrix, options, solver));
  (*solver)->group = (*solver)->sequence.context = other->group;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_coarse_solver_create(starsolve_matrix *matrix, const ss_options *options,
                                         ss_place place, starsolve_solver **solver) {
  ss_options direct = *options;
  direct.method = ss_flags_is_triangle(matrix->flags) ? SS_METHOD_CHOLESKY : SS_METHOD_LU;
  direct.precision = SS_PRECISION_FULL;
  direct.singular = SS_SINGULAR_REFUSE;
  direct.blocks = SS_AUTO;
  if (place != SS_ON_ANY)
    direct.device = place == SS_ON_CUDA ? SS_DEVICE_CUDA : SS_DEVICE_CPU;
  return ss_solver_create(matrix, &direct, solver);
}

starsolve_status ss_factored_map_open(starsolve_matrix *matrix, const ss_options *options,
                                      ss_place place, ss_map **map) {
  starsolve_solver *solver = NULL;
  *map = NULL;
  SS_CHECK(ss_coarse_solver_create(matrix, options, place, &solver));
  starsolve_status status = starsolve_solver_factor(solver);
  status = status ? status : solver->engine->open_inverse(solver, map);
  starsolve_solver_destroy(solver);
  return status;
}
