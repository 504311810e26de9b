/* The call of starsolve/factors.h that gives an orthonormal basis of the null space. */
#include "codelets/dense/dense.h"
#include "src/direct/common/deflation/deflation.h"
#include "src/direct/dense/engine.h"
#include "src/direct/query/queries.h"

starsolve_solver *ss_queries_holder(const starsolve_solver *solver) {
  starsolve_solver *own = ss_solver_delegate(solver);
  starsolve_solver *copy = own->engine == &ss_dense_engine ? ss_dense_sparse_copy(own) : NULL;
  return copy ? copy : own;
}

static ss_deflation *deflation_of(const starsolve_solver *solver) {
  const starsolve_solver *own = ss_queries_holder(solver);
  const bool is_current =
      solver->version == solver->matrix->version && own->version == own->matrix->version;
  return !own->engine->is_iterative && own->state && is_current ? ss_direct_of(own)->deflation
                                                                : NULL;
}

/* A refused matrix has a null space too, and is not factored again for it. */
static starsolve_status deflate(starsolve_solver *solver) {
  starsolve_solver *own = NULL;
  if (deflation_of(solver))
    return STARSOLVE_SUCCESS;
  const starsolve_status status = ss_queries_factor(solver, STARSOLVE_SUCCESS, &own);
  if (status)
    return status == STARSOLVE_ERROR_SINGULAR && deflation_of(solver) ? STARSOLVE_SUCCESS : status;
  SS_CHECK(own->engine->test_singularity(own));
  own = ss_queries_holder(solver);
  return ss_direct_of(own)->singularity == SS_SINGULAR && !deflation_of(solver)
             ? ss_singularity_refuse(own)
             : STARSOLVE_SUCCESS;
}

/* The null space of A^T is the conjugate of that of A^H. */
static starsolve_status copy_own_rows(ss_place place, const starsolve_vector *whole,
                                      bool conjugates, starsolve_vector *basis) {
  const ss_queue queue = {&basis->context->sequence, place, 0, 0};
  const starsolve_vector own = ss_vector_rows(whole, basis->layout.first, basis->rows);
  const ss_dense values = {{basis->scalar, (int32_t)basis->rows, (int32_t)basis->columns},
                           basis->slab};
  if (basis->rows == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_panel_copy_submit(queue, ss_vector_extent(&own), ss_vector_panel(&own),
                                ss_block_columns(ss_block_of(basis), 0, own.columns).panel));
  return conjugates && ss_scalar_is_complex(basis->scalar)
             ? ss_dense_conjugate_submit(queue, values)
             : STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_get_null_space(starsolve_solver *solver,
                                                 starsolve_transposition transposition,
                                                 starsolve_vector **basis) {
  if (basis)
    *basis = NULL;
  SS_REQUIRE(solver);
  const starsolve_matrix *matrix = solver->matrix;
  starsolve_status status = basis
                                ? ss_solver_check_transposition(transposition)
                                : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: basis is NULL", __func__);
  SS_CHECK(ss_ranks_agree_on(matrix->context, status, "the transposition",
                             &(int64_t){transposition}, 1));
  SS_CHECK(deflate(solver));
  ss_deflation *deflation = deflation_of(solver);
  const int32_t nullity = deflation ? deflation->nullity : 0;
  const int32_t side = nullity ? ss_deflation_side(deflation, (ss_transposition)transposition) : 0;
  if (nullity > 0)
    SS_CHECK(ss_deflation_find_null_space(deflation, side));
  const int32_t unused = deflation ? deflation->unused : 0;
  status = ss_vector_create(matrix->context, matrix->scalar, matrix->rows, nullity + unused, basis);
  if (!status && unused > 0 && matrix->rows.own > 0)
    ss_deflation_write_unit_vectors(deflation, *basis);
  if (!status && nullity > 0)
    status = copy_own_rows(deflation->on.queue.place, deflation->null_spaces[side],
                           transposition == STARSOLVE_TRANSPOSED, *basis);
  return ss_vector_destroy_on_failure(ss_ranks_agree(matrix->context, status), basis);
}
