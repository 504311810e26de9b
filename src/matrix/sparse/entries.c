/* The diagonal of a sparse matrix, and its scaling A(i,j) *= factor left(i) right(j). After any
 * change of the values, it updates the matrix's version and symmetry. */
#include "src/base/memory.h"
#include "src/matrix/sparse/halo.h"
#include "src/vector/vector.h"

starsolve_status ss_sparse_diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                    ss_span target) {
  return ss_ranks_agree(
      matrix->context,
      ss_csr_diagonal_submit(queue, &ss_matrix_row_block(matrix).inner->csr, size, target));
}

starsolve_status ss_sparse_local(const starsolve_matrix *matrix, starsolve_matrix **local) {
  *local = ss_matrix_retain(ss_matrix_row_block(matrix).inner);
  ss_matrix_fetch_pattern(*local);
  return STARSOLVE_SUCCESS;
}

/* Only its diagonal can keep a mirrored matrix from being Hermitian. It is picked out where the
 * values are. */
static starsolve_status find_hermitian(starsolve_matrix *inner, ss_queue queue) {
  const starsolve_scalar scalar = inner->scalar;
  inner->hermitian = ss_matrix_is_mirrored(inner);
  if (!inner->hermitian || !ss_scalar_is_complex(scalar))
    return STARSOLVE_SUCCESS;
  ss_slab diagonal =
      ss_slab_create(inner->context->pool, inner->rows.own * ss_scalar_size(scalar), NULL);
  starsolve_status status = ss_csr_diagonal_submit(queue, &inner->csr, 1, ss_span_of(diagonal));
  if (!status) {
    const void *values = ss_slab_acquire(diagonal, STARPU_R);
    status = ss_sequence_peek(queue.sequence);
    for (int64_t i = 0; !status && i < inner->rows.own && inner->hermitian; i++)
      inner->hermitian = ss_scalar_load(scalar, values, i).imaginary == 0;
    ss_slab_release(diagonal);
  }
  ss_slab_destroy(diagonal);
  return status;
}

/* Gives the matrix the flags and the symmetry of its inner block, and a new version. */
static starsolve_status conclude_change(starsolve_matrix *matrix, starsolve_status status) {
  starsolve_matrix *inner = ss_matrix_row_block(matrix).inner;
  status = ss_ranks_agree(matrix->context, status);
  if (status) {
    inner->flags &= SS_INDEX_FLAGS;
    inner->hermitian = false;
  }
  inner->version++;
  matrix->version = inner->version;
  matrix->flags = inner->flags;
  matrix->hermitian = ss_ranks_combine(matrix->context, SS_REDUCE_MIN, inner->hermitian);
  return status;
}

starsolve_status ss_sparse_note_change(starsolve_matrix *matrix, starsolve_status status,
                                       uint32_t flags) {
  starsolve_matrix *inner = ss_matrix_row_block(matrix).inner;
  inner->flags = flags;
  return conclude_change(matrix, status ? status : find_hermitian(inner, ss_matrix_queue(matrix)));
}

/* A triangle's two sides must stay images of each other to the last bit. */
static bool keeps_symmetry(const starsolve_matrix *matrix, ss_number factor,
                           const starsolve_vector *left, const starsolve_vector *right) {
  if (left || right)
    return left == right && !ss_scalar_is_complex(matrix->scalar);
  return factor.imaginary == 0 || (matrix->flags & (STARSOLVE_SYMMETRIC | STARSOLVE_SKEW));
}

/* Makes the tasks for the inner and the outer block, where those have entries. */
static starsolve_status prepare_scaling(const starsolve_matrix *matrix, ss_queue queue,
                                        const ss_halo *halo, ss_number factor, const ss_span *left,
                                        const ss_column *right, ss_task *tasks[2]) {
  const ss_row_block block = ss_matrix_row_block(matrix);
  if (right) {
    SS_CHECK(ss_halo_begin(halo, queue, right));
    SS_CHECK(ss_halo_end(halo, queue));
  }
  if (block.inner->nnz > 0)
    tasks[0] =
        ss_csr_scale_create(&block.inner->csr, factor, NULL, left, right ? right->spans : NULL);
  if (block.outer)
    tasks[1] = ss_csr_scale_create(&block.outer->csr, factor, block.rows_slab, left,
                                   right ? halo->ghosts.spans : NULL);
  const bool lacks_one = (block.inner->nnz > 0 && !tasks[0]) || (block.outer && !tasks[1]);
  return lacks_one ? STARSOLVE_ERROR_MEMORY : STARSOLVE_SUCCESS;
}

starsolve_status ss_sparse_scale(starsolve_matrix *matrix, ss_number factor,
                                 const starsolve_vector *left, const starsolve_vector *right) {
  const ss_row_block block = ss_matrix_row_block(matrix);
  const ss_queue queue = ss_matrix_queue(matrix);
  const ss_cut cut = ss_cut_evenly(matrix->columns.own, 1);
  const ss_span left_span = left ? ss_vector_span(left, 0) : (ss_span){0};
  const ss_column right_column =
      ss_column_over(right ? ss_vector_span(right, 0) : (ss_span){0}, matrix->scalar, &cut);
  const uint32_t flags =
      keeps_symmetry(matrix, factor, left, right) ? matrix->flags : matrix->flags & SS_INDEX_FLAGS;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_halo halo = {0};
  ss_task *tasks[2] = {NULL, NULL};
  if (right)
    SS_TRY(ss_halo_open(matrix, STARSOLVE_SUCCESS, &block, &cut, queue.place, &halo));
  SS_TRY(ss_ranks_agree(matrix->context,
                        prepare_scaling(matrix, queue, &halo, factor, left ? &left_span : NULL,
                                        right ? &right_column : NULL, tasks)));
  for (int32_t k = 0; k < 2 && !status; k++) {
    if (tasks[k])
      status = ss_csr_scale_submit(queue, &(k ? block.outer : block.inner)->csr, tasks[k]);
    tasks[k] = NULL;
  }
  /* What keeps the symmetry keeps a real diagonal, so nothing more can fail once it is scaled. */
  block.inner->flags = flags;
  block.inner->hermitian = block.inner->hermitian && ss_matrix_is_mirrored(block.inner);
  SS_TRY(conclude_change(matrix, status));
done:
  ss_free(tasks[0]);
  ss_free(tasks[1]);
  ss_halo_close(&halo);
  return status;
}
