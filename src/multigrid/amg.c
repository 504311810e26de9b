#include "src/multigrid/amg.h"

/* A hierarchy of one level. */
starsolve_status ss_amg_open(const ss_precond_request *request, ss_inverse_opener open_inverse,
                             ss_multigrid_facts *facts, ss_map **map) {
  if (!ss_matrix_is_sparse(request->matrix))
    return ss_matrix_refuse(request->matrix, "be coarsened");
  *facts = (ss_multigrid_facts){1, 1, 1, (double)request->matrix->rows.total};
  return ss_coarsest_open(request, open_inverse, map);
}

double ss_amg_bytes(const starsolve_matrix *matrix) {
  return 2 * matrix->bytes;
}
