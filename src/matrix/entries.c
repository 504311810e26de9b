/* The diagonal of a sparse matrix, and its scaling. */
#include "src/matrix/piece.h"
#include "src/vector/vector.h"

ss_piece ss_matrix_piece(const starsolve_matrix *matrix) {
  return (ss_piece){.inner = (starsolve_matrix *)matrix};
}

starsolve_status ss_sparse_diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size, ss_span target) {
  return ss_ranks_agree(matrix->context, ss_csr_diagonal_submit(queue, &ss_matrix_piece(matrix).inner->csr, size, target));
}

starsolve_status ss_sparse_local(const starsolve_matrix *matrix, starsolve_matrix **local) {
  *local = ss_matrix_retain(ss_matrix_piece(matrix).inner);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_sparse_scale(starsolve_matrix *matrix, ss_number factor, const starsolve_vector *left, const starsolve_vector *right) {
  const ss_span sides[] = {left ? ss_vector_span(left, 0) : (ss_span){0}, right ? ss_vector_span(right, 0) : (ss_span){0}};
  SS_CHECK(ss_csr_scale_submit(ss_matrix_queue(matrix), &matrix->csr, factor, NULL, left ? &sides[0] : NULL, right ? &sides[1] : NULL));
  return ss_matrix_note_change(matrix, matrix->layout & SS_INDEX_LAYOUT);
}
