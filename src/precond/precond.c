/* Sets a preconditioner up from its descriptor, and has the steps that set-ups share. */
#include "src/precond/precond.h"

#include "codelets/precond/precond.h"
#include "src/base/memory.h"
#include "src/precond/pmg/problem.h"

bool ss_precond_suits(const ss_precond *precond, const starsolve_matrix *matrix) {
  const bool gives[] = {[SS_NEEDS_PRODUCTS] = true,
                        [SS_NEEDS_DIAGONAL] = matrix->kind->diagonal,
                        [SS_NEEDS_DIAGONAL_BLOCKS] = matrix->kind->diagonal,
                        [SS_NEEDS_ENTRIES] = matrix->kind->local,
                        [SS_NEEDS_SPARSE_MATRIX] = ss_matrix_is_sparse(matrix),
                        [SS_NEEDS_DISCRETIZATION] = matrix->discretization};
  return gives[precond->needs];
}

static starsolve_status refuse_matrix(const ss_precond *precond, const starsolve_matrix *matrix) {
  static const char *const parts[] = {[SS_NEEDS_DIAGONAL] = "the diagonal",
                                      [SS_NEEDS_DIAGONAL_BLOCKS] = "the diagonal blocks",
                                      [SS_NEEDS_ENTRIES] = "sparse entries"};
  const ss_matrix_kind *kind = matrix->kind;
  if (precond->needs == SS_NEEDS_DISCRETIZATION)
    return SS_ERROR(
        STARSOLVE_ERROR_UNSUPPORTED,
        "precond=%s needs the matrix of a finite-element problem, from "
        "starsolve_problem_get_system() or `starsolve pde`, or an operator on a space's "
        "fields, and this is %s; %s",
        precond->name, kind->name,
        ss_matrix_is_sparse(matrix) ? "use precond=amg"
        : kind->diagonal ? "use precond=chebyshev or jacobi, or precond=amg on a sparse form of it"
                         : "use precond=chebyshev or none");
  if (precond->needs == SS_NEEDS_SPARSE_MATRIX || precond->wraps_solver)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "precond=%s needs a sparse matrix, not %s; give one with "
                    "starsolve_solver_set_precond_source",
                    precond->name, kind->name);
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "precond=%s needs %s, which %s does not give; use %s", precond->name,
                  parts[precond->needs], kind->name,
                  kind->diagonal ? "precond=jacobi, point_block, chebyshev or none"
                                 : "precond=chebyshev or none");
}

starsolve_status ss_precond_open(const ss_precond *precond, const ss_precond_request *request,
                                 ss_precond_stats *stats, ss_map **map) {
  *map = NULL;
  *stats = ss_precond_no_stats();
  /* A caller's operator may be indefinite, so it gets p-multigrid only by name. */
  if (!ss_precond_suits(precond, request->matrix) &&
      !(precond->needs == SS_NEEDS_DISCRETIZATION && ss_matrix_is_on_space(request->matrix)))
    return refuse_matrix(precond, request->matrix);
  const starsolve_status status =
      precond->open ? precond->open(request, stats, map) : STARSOLVE_SUCCESS;
  if (status) {
    ss_map_close(*map);
    *map = NULL;
  }
  return status;
}

starsolve_status ss_precond_create_map(const starsolve_context *context, const ss_cut *cut,
                                       size_t bytes, ss_map start, ss_map **map) {
  ss_map *made = ss_memory_allocate(1, bytes, true);
  const starsolve_status status =
      ss_ranks_agree(context, made ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY);
  if (status || !made) {
    ss_free(made);
    return status;
  }
  *made = start;
  made->rows = made->columns = *cut;
  *map = made;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_precond_wait(const ss_precond_request *request, starsolve_status status) {
  ss_sequence_record(request->queue.sequence, status);
  const starsolve_status first = ss_sequence_wait(request->queue.sequence, NULL);
  return ss_ranks_agree(request->matrix->context, first ? first : status);
}

starsolve_status ss_precond_inverse_diagonal(const ss_precond_request *request, ss_column *scale) {
  const starsolve_matrix *matrix = request->matrix;
  ss_slab entries = ss_slab_create(ss_precond_pool(request, false),
                                   matrix->rows.own * ss_scalar_size(matrix->scalar), NULL);
  const ss_column diagonal =
      ss_column_over(ss_span_of(entries), matrix->scalar, &request->map->rows);
  *scale = ss_column_create(ss_precond_pool(request, true), matrix->scalar, &request->map->rows);
  starsolve_status status = matrix->kind->diagonal(matrix, request->queue, 1, ss_span_of(entries));
  if (!status)
    status = ss_reciprocal_submit(request->queue, request->definite, &diagonal, scale);
  status = ss_precond_wait(request, status);
  ss_slab_destroy(entries);
  return status;
}

starsolve_status ss_precond_open_solver(const starsolve_context *context, starsolve_solver *solver,
                                        ss_map **map) {
  starsolve_status status = starsolve_solver_factor(solver);
  if (!status && map)
    status = solver->engine->open_inverse(solver, map);
  status = ss_ranks_agree(context, status);
  return status ? SS_ERROR(status, "in the preconditioner: %s", starsolve_error_detail()) : status;
}
