/* The table of engines, and the choice of one for a matrix and its options. */
#include "src/base/memory.h"
#include "src/direct/direct.h"
#include "src/matrix/sparse/sparse.h"
#include "src/solver/solver.h"

/* The first that accepts a problem takes it. */
static const ss_engine *const engines[] = {
    &ss_sparse_engine, &ss_distributed_engine, &ss_dense_ldlt_engine,
    &ss_dense_engine,  &ss_iterative_engine,
};

static const ss_engine *find(const starsolve_matrix *matrix, int32_t method, bool is_iterative) {
  for (int32_t k = 0; k < SS_LENGTH(engines); k++) {
    const ss_engine *engine = engines[k];
    if (engine->is_iterative == is_iterative && (!engine->kind || engine->kind == matrix->kind) &&
        (engine->method == SS_METHOD_AUTO || engine->method == method))
      return engine;
  }
  return NULL;
}

starsolve_status ss_solver_choose_engine(const starsolve_matrix *matrix, const ss_options *options,
                                         bool preconditioned, const ss_engine **engine) {
  const int32_t method = options->method;
  const ss_engine *direct = find(matrix, method, false);
  const bool iterates = method == SS_METHOD_AUTO
                            ? preconditioned || options->precond != SS_PRECOND_AUTO || !direct
                            : ss_options_is_iterative(method);
  SS_CHECK(ss_context_allowed_place(options, &(ss_place){SS_ON_CPU}));
  if (!iterates && preconditioned)
    return SS_ERROR(STARSOLVE_ERROR_OPTION,
                    "method=%s takes no preconditioner; give an iterative method, or auto",
                    ss_options_method_name(method));
  if (!iterates && !direct)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a direct method cannot factor %s; give method=cg, minres, gmres or bicgstab",
                    matrix->kind->name);
  *engine = iterates ? find(matrix, method, true) : direct;
  if (!iterates && matrix->kind == &ss_sparse_kind)
    ss_matrix_fetch_pattern(matrix);
  return STARSOLVE_SUCCESS;
}
