#include "src/precond/kinds.h"

#include <math.h>

starsolve_status ss_precond_settle(const ss_precond_request *request, starsolve_status status) {
  ss_sequence_record(request->queue.sequence, status);
  const starsolve_status first = ss_sequence_wait(request->queue.sequence, NULL);
  return ss_ranks_agree(request->matrix->context, first ? first : status);
}

static starsolve_status refuse_kind(const starsolve_matrix *matrix, const char *name,
                                    const char *needs) {
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "precond=%s needs %s, which %s does not give; use %s", name, needs,
                  matrix->kind->name,
                  matrix->kind->diagonal ? "precond=jacobi, point_block, chebyshev or none"
                                         : "precond=chebyshev or none");
}

static starsolve_status open_kind(int32_t kind, const ss_precond_request *request,
                                  ss_precond_facts *facts, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  switch (kind) {
  case SS_PRECOND_JACOBI:
    return matrix->kind->diagonal ? ss_jacobi_open(request, map)
                                  : refuse_kind(matrix, "jacobi", "the diagonal");
  case SS_PRECOND_POINT_BLOCK:
    return matrix->kind->diagonal ? ss_point_block_open(request, map)
                                  : refuse_kind(matrix, "point_block", "the diagonal blocks");
  case SS_PRECOND_CHEBYSHEV:
    return ss_chebyshev_open(request, &facts->largest_eigenvalue, map);
  case SS_PRECOND_IC:
    return matrix->kind->local ? ss_incomplete_open(request, true, &facts->shift, map)
                               : refuse_kind(matrix, "ic", "sparse entries");
  case SS_PRECOND_ILU:
    return matrix->kind->local ? ss_incomplete_open(request, false, &facts->shift, map)
                               : refuse_kind(matrix, "ilu", "sparse entries");
  default:
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%d does not name a preconditioner", kind);
  }
}

starsolve_status ss_precond_open(int32_t kind, const ss_precond_request *request,
                                 ss_precond_facts *facts, ss_map **map) {
  *map = NULL;
  *facts = (ss_precond_facts){NAN, NAN};
  const starsolve_status status = open_kind(kind, request, facts, map);
  if (status) {
    ss_map_close(*map);
    *map = NULL;
    return status;
  }
  (*map)->rows = (*map)->columns = request->map->rows;
  return STARSOLVE_SUCCESS;
}
