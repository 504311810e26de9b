/* Products, norms and orthonormalization of blocks of columns. Columns are only ever combined with
 * each other, so the rounding errors in each row are small beside that row, whatever its units. */
#include "src/direct/common/deflation/block.h"

#include "codelets/dense/dense.h"
#include "src/base/scalar_complex.h"
#include "src/direct/common/refine.h"

#include <cblas.h>

starsolve_status ss_block_keep(ss_algebra on, int64_t rows, int64_t columns,
                               starsolve_vector **kept) {
  return ss_ranks_agree(
      on.solver->group,
      ss_solver_keep_vector(on.solver, on.solver->matrix->scalar, rows, columns, kept));
}

void ss_block_draw(uint64_t *state, double size, const starsolve_vector *vector) {
  void *values = ss_slab_acquire(vector->slab, STARPU_W);
  for (int64_t i = 0; i < vector->rows * vector->columns; i++)
    ss_scalar_store(vector->scalar, values, i, (ss_number){size * ss_probe_draw(state), 0});
  ss_slab_release(vector->slab);
}

void ss_block_fill(ss_algebra on, double value, ss_block y) {
  ss_sequence_record(on.queue.sequence,
                     ss_panel_fill_submit(on.queue, y.extent, (ss_number){value, 0}, y.panel));
}

void ss_block_add(ss_algebra on, double a, ss_block x, double b, ss_block y) {
  ss_sequence_record(on.queue.sequence,
                     ss_panel_combine_submit(on.queue, y.extent, 2, (ss_number[]){{a, 0}, {b, 0}},
                                             (ss_panel[]){x.panel, y.panel}, y.panel));
}

void ss_block_scale(ss_algebra on, ss_pointwise operation, ss_block x,
                    const starsolve_vector *diagonal, ss_block y) {
  const ss_panel repeated = {ss_span_of(diagonal->slab), 0};
  ss_sequence_record(on.queue.sequence, ss_panel_pointwise_submit(on.queue, y.extent, operation,
                                                                  x.panel, repeated, y.panel));
}

static ss_tile tile_of(ss_block block) {
  return (ss_tile){block.extent.scalar, (int32_t)block.extent.rows, (int32_t)block.extent.columns,
                   (int32_t)block.panel.stride, NULL};
}

static void multiply(ss_algebra on, ss_tile_form form, double alpha, ss_block a, ss_block b,
                     double beta, ss_block c) {
  const ss_tile_product product = {form, SS_AS_IS, alpha, beta, tile_of(a), tile_of(b), tile_of(c)};
  ss_sequence_record(on.queue.sequence, ss_dense_multiply_submit(on.queue, product, a.panel.span,
                                                                 b.panel.span, c.panel.span));
}

void ss_block_inner(ss_algebra on, ss_block a, ss_block b, ss_block c) {
  multiply(on, SS_AS_ADJOINT, 1, a, b, 0, c);
}

void ss_block_multiply(ss_algebra on, double alpha, ss_block a, ss_block b, double beta,
                       ss_block c) {
  multiply(on, SS_AS_IS, alpha, a, b, beta, c);
}

/* The dot products with y, or the norms if that is NULL. */
static starsolve_status sum_columns(ss_algebra on, ss_block x, const ss_block *y, double *results) {
  const int32_t each = y ? ss_scalar_parts(x.extent.scalar) : SS_NORM_SUMS;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *sums = NULL;
  SS_TRY(ss_ranks_agree(on.solver->group, ss_solver_keep_vector(on.solver, STARSOLVE_F64, each,
                                                                x.extent.columns, &sums)));
  const ss_span target = ss_span_of(sums->slab);
  SS_TRY(ss_direct_await(
      on.solver, y ? ss_panel_dots_submit(on.queue, x.extent, 1, &x.panel, y->panel, target)
                   : ss_panel_norm_submit(on.queue, x.extent, STARSOLVE_NORM_2, x.panel, target)));
  const double *values = ss_slab_acquire(sums->slab, STARPU_R);
  for (int64_t j = 0; j < x.extent.columns; j++)
    results[j] = y ? values[j * each] : ss_norm_of_sums(STARSOLVE_NORM_2, values + j * each);
  ss_slab_release(sums->slab);
  ss_ranks_all_reduce(on.solver->group, SS_REDUCE_MAX, results, x.extent.columns);
done:
  starsolve_vector_destroy(sums);
  return status;
}

starsolve_status ss_block_norms(ss_algebra on, ss_block x, double *norms) {
  return sum_columns(on, x, NULL, norms);
}

starsolve_status ss_block_dots(ss_algebra on, ss_block x, ss_block y, double *dots) {
  return sum_columns(on, x, &y, dots);
}

starsolve_status ss_block_decompose(ss_algebra on, ss_block x, ss_block y, ss_decomposing how,
                                    ss_decomposition *found) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *product = NULL;
  SS_TRY(ss_block_keep(on, x.extent.columns, y.extent.columns, &product));
  ss_block_inner(on, x, y, ss_block_of(product));
  SS_TRY(ss_decompose(on, product, how, found));
done:
  starsolve_vector_destroy(product);
  return status;
}

starsolve_status ss_block_transform(ss_algebra on, ss_block x, const double complex *w,
                                    ss_block y) {
  const bool in_place = x.panel.span.slab == y.panel.span.slab;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *weights = NULL, *copy = NULL;
  SS_TRY(ss_block_keep(on, x.extent.columns, y.extent.columns, &weights));
  if (in_place)
    SS_TRY(ss_block_keep(on, y.extent.rows, y.extent.columns, &copy));
  void *values = ss_slab_acquire(weights->slab, STARPU_W);
  for (int64_t i = 0; i < weights->rows * weights->columns; i++)
    ss_complex_store(weights->scalar, values, i, w[i]);
  ss_slab_release(weights->slab);
  ss_block_multiply(on, 1, x, ss_block_of(weights), 0, in_place ? ss_block_of(copy) : y);
  if (in_place)
    ss_block_add(on, 1, ss_block_of(copy), 0, y);
done:
  starsolve_vector_destroy(weights);
  starsolve_vector_destroy(copy);
  return status;
}

/* For D X^H X D = Q L Q^H,  W = D Q L^-1/2.  Near the end W is multiplied by Q^H, as in Loewdin's
 * method, so that each column stays what it was. */
starsolve_status ss_block_orthonormalize(ss_algebra on, ss_block x, bool *were_near) {
  const int32_t k = (int32_t)x.extent.columns;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_decomposition gram = {0};
  double complex *w = NULL;
  SS_TRY(ss_block_decompose(on, x, x, SS_GRAM_MATRIX, &gram));
  SS_TRY(ss_ranks_agree(on.solver->group, SS_NEW_ZEROED(w, 2 * (int64_t)k * k + k)));
  const double least = ss_scalar_epsilon(x.extent.scalar) * gram.values[0];
  const double complex *dq = gram.vectors[0];
  double complex *symmetric = w + (int64_t)k * k;
  *were_near = gram.values[k - 1] > gram.values[0] / 2;
  for (int64_t j = 0; j < k; j++)
    for (int64_t i = 0; i < k; i++)
      w[i + j * k] = dq[i + j * k] / sqrt(fmax(gram.values[j], least));
  if (*were_near) {
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasConjTrans, k, k, k, &(double complex){1}, w, k,
                dq, k, &(double complex){0}, symmetric, k);
    for (int32_t j = 0; j < k; j++) /* row j of D Q has the norm D(j) */
      cblas_zdscal(k, 1 / cblas_dznrm2(k, dq + j, k), symmetric + (int64_t)j * k, 1);
  }
  SS_TRY(ss_block_transform(on, x, *were_near ? symmetric : w, x));
done:
  ss_decomposition_free(&gram);
  ss_free(w);
  return status;
}
