/* Finds the null pivots of a coarse level, and fixes their unknowns.
 *
 * A null vector of the finest matrix is one of each coarse matrix C, but only up to the rounding
 * errors of the finest entries, which are far larger than C's own. So each level carries a diagonal
 * matrix S with the sizes of the finest diagonal, and v counts as null if v^H C v <= tau v^H S v.
 *
 * By Sylvester's law of inertia, the Cholesky factorization of C - tau S meets a pivot that is not
 * positive for each such direction. Adding S(k,k) to the diagonal there fixes one unknown of a part
 * that floats, which gives a generalized inverse of C. A part
 * that has shrunk to one unknown on an earlier level is fixed there. */
#include "src/precond/multigrid/null_pivots.h"

#include "codelets/precond/precond.h"
#include "src/matrix/sparse/row_block.h"

/* tau is above the errors of assembly and of the Galerkin products. Single precision has no digits
 * to spare: a grid of 1000 x 1000 has a regular eigenvalue of 40 epsilon. A negative one is never
 * regular, so it may be larger, as in a matrix that was printed with few digits. */
ss_null_range ss_null_range_of(starsolve_scalar scalar) {
  const double epsilon = ss_scalar_epsilon(scalar);
  return (ss_null_range){-sqrt(epsilon), (ss_scalar_is_single(scalar) ? 2 : 64) * epsilon};
}

static starsolve_status submit_sizes(const ss_precond_request *request,
                                     const starsolve_matrix *restriction,
                                     starsolve_matrix *coarse) {
  const starsolve_matrix *fine = request->matrix;
  const int64_t size = ss_scalar_size(fine->scalar);
  ss_pool *pool = ss_precond_pool(request, true);
  if (!coarse->diagonal_sizes)
    coarse->diagonal_sizes = ss_slab_create(pool, coarse->rows.own * size, NULL);
  if (coarse->rows.own == 0)
    return STARSOLVE_SUCCESS;
  ss_slab diagonal = fine->diagonal_sizes ? NULL
                                          : ss_slab_create(ss_precond_pool(request, false),
                                                           fine->rows.own * size, NULL);
  starsolve_status status = STARSOLVE_SUCCESS;
  if (diagonal)
    SS_TRY(ss_csr_diagonal_submit(request->queue, &ss_matrix_row_block(fine).inner->csr, 1,
                                  ss_span_of(diagonal)));
  SS_TRY(ss_coarse_sizes_submit(request->queue, ss_null_range_of(fine->scalar),
                                &ss_matrix_row_block(restriction).inner->csr,
                                diagonal ? diagonal : fine->diagonal_sizes,
                                &ss_matrix_row_block(coarse).inner->csr, coarse->diagonal_sizes));
done:
  ss_slab_destroy(diagonal);
  return status;
}

starsolve_status ss_level_carry_sizes(const ss_precond_request *request,
                                      const starsolve_matrix *restriction,
                                      starsolve_matrix *coarse) {
  return request->may_be_singular
             ? ss_ranks_agree(coarse->context, submit_sizes(request, restriction, coarse))
             : STARSOLVE_SUCCESS;
}

starsolve_status ss_gather_sizes(const starsolve_matrix *matrix, starsolve_matrix *whole) {
  const int64_t size = ss_scalar_size(matrix->scalar), rows = matrix->rows.own;
  starsolve_status status = STARSOLVE_SUCCESS;
  char *own = NULL;
  ss_by_rank all = {0};
  status = SS_NEW(own, rows * size);
  if (!status && rows > 0)
    status = ss_slab_read(matrix->diagonal_sizes, rows * size, 1, own, 0);
  SS_TRY(ss_ranks_gather(matrix->context, status, own, rows, size, &all));
  if (whole) {
    whole->diagonal_sizes = ss_slab_create(whole->context->pool, whole->rows.own * size, NULL);
    status = ss_slab_write(whole->diagonal_sizes, whole->rows.own * size, 1, all.items, 0);
  }
  status = ss_ranks_agree(matrix->context, status);
done:
  ss_by_rank_free(&all);
  ss_free(own);
  return status;
}

/* An unknown of the coarsest level. */
typedef struct {
  int32_t position; /* of its diagonal entry */
  double entry, size;
} unknown;

static starsolve_status read_diagonal(const starsolve_matrix *whole, unknown **unknowns) {
  const int32_t rows = (int32_t)whole->rows.own;
  SS_CHECK(SS_NEW(*unknowns, rows));
  const void *values = ss_slab_acquire(whole->csr.values, STARPU_R);
  const void *sizes =
      whole->diagonal_sizes ? ss_slab_acquire(whole->diagonal_sizes, STARPU_R) : NULL;
  for (int32_t i = 0; i < rows; i++) {
    const int32_t p = ss_csr_find(whole->host.start, whole->host.index, i, i);
    const double entry = p < 0 ? 0 : ss_scalar_load(whole->scalar, values, p).real;
    const double size = sizes ? ss_scalar_load(whole->scalar, sizes, i).real : 0;
    (*unknowns)[i] = (unknown){p, entry, fmax(entry, size)};
  }
  if (whole->diagonal_sizes)
    ss_slab_release(whole->diagonal_sizes);
  ss_slab_release(whole->csr.values);
  return STARSOLVE_SUCCESS;
}

/* Factors C - shift S. */
static starsolve_status factor_lowered(starsolve_solver *solver, const unknown *unknowns,
                                       double shift) {
  starsolve_matrix *whole = solver->matrix;
  void *values = ss_slab_acquire(whole->csr.values, STARPU_RW);
  for (const unknown *own = unknowns; own < unknowns + whole->rows.own; own++)
    if (own->position >= 0)
      ss_scalar_store(whole->scalar, values, own->position,
                      (ss_number){own->entry - shift * own->size, 0});
  ss_slab_release(whole->csr.values);
  whole->version++;
  return starsolve_solver_factor(solver);
}

static starsolve_status factor_and_fix(starsolve_solver *solver, unknown *unknowns) {
  const starsolve_matrix *whole = solver->matrix;
  const ss_null_range null = ss_null_range_of(whole->scalar);
  for (int64_t fixed = 0;; fixed++) {
    const starsolve_status status = factor_lowered(solver, unknowns, null.most);
    const double column = solver->results.failed_column - ss_index_base(whole->flags);
    if ((status != STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE && status != STARSOLVE_ERROR_SINGULAR) ||
        isnan(column) || fixed == whole->rows.own)
      return status;
    if (fixed == 0) /* refuses a matrix that is indefinite */
      SS_CHECK(factor_lowered(solver, unknowns, null.least));
    unknowns[(int64_t)column].entry += unknowns[(int64_t)column].size;
  }
}

/* Fixes the unknown of each column that LU finds dependent, by doubling its diagonal entry. */
static starsolve_status factor_and_fix_general(starsolve_solver *solver) {
  starsolve_matrix *whole = solver->matrix;
  for (int64_t fixed = 0;; fixed++) {
    const starsolve_status status = starsolve_solver_factor(solver);
    const double column = solver->results.failed_column - ss_index_base(whole->flags);
    if (status != STARSOLVE_ERROR_SINGULAR || isnan(column) || fixed == whole->rows.own)
      return status;
    const int32_t p =
        ss_csr_find(whole->host.start, whole->host.index, (int32_t)column, (int32_t)column);
    void *values = ss_slab_acquire(whole->csr.values, STARPU_RW);
    const ss_number entry = ss_scalar_load(whole->scalar, values, p);
    ss_scalar_store(whole->scalar, values, p, (ss_number){2 * entry.real, 2 * entry.imaginary});
    ss_slab_release(whole->csr.values);
    whole->version++;
  }
}

starsolve_status ss_semidefinite_open(const ss_precond_request *request, starsolve_matrix *whole,
                                      ss_map **map) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_solver *solver = NULL;
  unknown *unknowns = NULL;
  if (!(request->may_be_singular || request->is_general) || whole->nnz == 0)
    return ss_factored_map_open(whole, request->options, request->queue.place, map);
  *map = NULL;
  SS_TRY(read_diagonal(whole, &unknowns));
  SS_TRY(ss_coarse_solver_create(whole, request->options, request->queue.place, &solver));
  SS_TRY(request->is_general ? factor_and_fix_general(solver) : factor_and_fix(solver, unknowns));
  SS_TRY(solver->engine->open_inverse(solver, map));
done:
  starsolve_solver_destroy(solver);
  ss_free(unknowns);
  return status;
}
