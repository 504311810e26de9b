/* The sizes of a matrix's rows, whether it is Hermitian, and whether vectors are null, from
 * products with random vectors. If z has independent entries of mean zero, the standard deviation
 * of (A z)(i) is in proportion to the 2-norm of row i, as in Bradley and Murray's matrix-free
 * equilibration. */
#include "src/krylov/probe.h"

#include "codelets/precond/precond.h"
#include "codelets/vector/vector.h"
#include "src/krylov/method.h"
#include "src/precond/spectrum.h"

#include <float.h>
#include <math.h>

/* A failure is left in the queue's sequence, because other ranks wait for this one's messages. */
typedef struct {
  const starsolve_matrix *matrix;
  ss_map *map;
  ss_queue queue;
  ss_column z, y;
} probe;

static void note(const probe *work, starsolve_status status) {
  ss_sequence_record(work->queue.sequence, status);
}

static probe begin(const starsolve_matrix *matrix, ss_map *map, ss_queue queue) {
  ss_pool *pool = matrix->context->pool;
  const probe work = {matrix, map, queue, ss_column_create(pool, matrix->scalar, &map->rows),
                      ss_column_create(pool, matrix->scalar, &map->rows)};
  for (int32_t b = 0; b < map->rows.blocks; b++)
    note(&work,
         ss_span_fill_submit(ss_queue_for(queue, b), matrix->scalar, ss_cut_rows(&map->rows, b),
                             (ss_number){0, 0}, work.y.spans[b]));
  return work;
}

static starsolve_status wait_and_agree(const probe *work) {
  return ss_ranks_agree(work->matrix->context, ss_sequence_wait(work->queue.sequence, NULL));
}

/* z = random vector number `sample`, which is the same on any number of ranks. */
static starsolve_status seed(const probe *work, int32_t sample) {
  const ss_layout rows = work->matrix->rows;
  return ss_seed_submit(work->queue, sample * rows.total + rows.first, NULL, &work->z);
}

/* y = A z, for that z. */
static starsolve_status multiply(const probe *work, int32_t sample) {
  note(work, seed(work, sample));
  SS_CHECK(wait_and_agree(work));
  note(work, work->map->apply(work->map, work->queue, &work->z, &work->y, NULL));
  return wait_and_agree(work);
}

/* With fewer than three products, the rows whose sums come out near zero would outweigh the rest.
 */
starsolve_status ss_probe_row_sizes(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    ss_slab sizes) {
  const int32_t products = 3;
  starsolve_status status = STARSOLVE_SUCCESS;
  probe work = begin(matrix, map, queue);
  note(&work, ss_fill_submit(queue, STARSOLVE_F64, matrix->rows.own, (ss_number){0, 0}, sizes));
  for (int32_t sample = 0; sample < products; sample++) {
    SS_TRY(multiply(&work, sample));
    for (int32_t b = 0; b < map->rows.blocks; b++) {
      const ss_krylov_block block = {.queue = ss_queue_for(queue, b),
                                     .scalar = matrix->scalar,
                                     .rows = ss_cut_rows(&map->rows, b)};
      note(&work, ss_add_sizes_submit(&block, work.y.spans[b], ss_sizes_of(sizes, &map->rows, b)));
    }
  }
  SS_TRY(wait_and_agree(&work));
done:
  ss_column_destroy(&work.z);
  ss_column_destroy(&work.y);
  return status;
}

/* conj(u) y, over blocks and ranks. */
static starsolve_status dot(const probe *work, const ss_column *u, ss_number *product) {
  starsolve_context *context = work->matrix->context;
  const ss_projection step = {.source = &work->y, .v = &work->y, .w = &work->y, .u = u};
  ss_block_sums sums;
  ss_block_sums_create(context->pool, work->y.cut.blocks, &sums);
  note(work, ss_project_submit(work->queue, step, sums.slabs));
  const starsolve_status status = wait_and_agree(work);
  if (!status)
    *product = ss_block_sums_reduce(context, &sums);
  ss_block_sums_destroy(&sums);
  return status;
}

/* Compares (u, A v) with the conjugate of (v, A u). Their rounding errors are about eps |A u|. */
starsolve_status ss_probe_asymmetry(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    bool *asymmetric) {
  const double noise = 1e3 * (ss_scalar_is_single(matrix->scalar) ? FLT_EPSILON : DBL_EPSILON);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_number forms[2] = {{0, 0}, {0, 0}}, squares = {0, 0};
  probe work = begin(matrix, map, queue);
  for (int32_t sample = 0; sample < 2; sample++) {
    SS_TRY(multiply(&work, sample));
    note(&work, seed(&work, !sample));
    SS_TRY(dot(&work, &work.z, &forms[sample]));
  }
  SS_TRY(dot(&work, &work.y, &squares));
  *asymmetric = hypot(forms[0].real - forms[1].real, forms[0].imaginary + forms[1].imaginary) >
                noise * sqrt(squares.real);
done:
  ss_column_destroy(&work.z);
  ss_column_destroy(&work.y);
  return status;
}

/* |y|, without overflow. */
static starsolve_status norm_of_product(const probe *work, double *norm) {
  starsolve_context *context = work->matrix->context;
  double own[SS_MOST_BLOCKS][SS_NORM_SUMS] = {{0}}, sums[SS_NORM_SUMS] = {0};
  for (int32_t b = 0; b < work->y.cut.blocks; b++) {
    const int64_t rows = ss_cut_rows(&work->y.cut, b);
    ss_slab slab = ss_slab_create(context->pool, sizeof own[b], own[b]);
    note(work, ss_panel_norm_submit(ss_queue_for(work->queue, b),
                                    (ss_extent){work->y.scalar, rows, 1}, STARSOLVE_NORM_2,
                                    (ss_panel){work->y.spans[b], rows}, ss_span_of(slab)));
    const double *found = ss_slab_acquire(slab, STARPU_R);
    for (int32_t k = 0; k < SS_NORM_SUMS; k++)
      sums[k] += found[k];
    ss_slab_release(slab);
    ss_slab_destroy(slab);
  }
  SS_CHECK(wait_and_agree(work));
  ss_ranks_all_reduce(context, SS_REDUCE_SUM, sums, SS_NORM_SUMS);
  *norm = ss_norm_of_sums(STARSOLVE_NORM_2, sums);
  return STARSOLVE_SUCCESS;
}

/* |A w| for a unit vector w in the span of N, and |U^H A z|. For vectors that are not null, both
 * are about the root mean square of A z. */
starsolve_status ss_probe_null_spaces(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                      ss_projector *right, ss_projector *left, double shares[2]) {
  starsolve_status status = STARSOLVE_SUCCESS;
  double size = 0, of_null = 0;
  probe work = begin(matrix, map, queue);
  SS_TRY(multiply(&work, 0));
  SS_TRY(norm_of_product(&work, &size));
  size /= sqrt((double)matrix->rows.total);
  note(&work, ss_projector_submit(left, queue, &work.y));
  SS_TRY(wait_and_agree(&work));
  const double outside = ss_projector_removed(left);
  note(&work, ss_projector_submit_sample(right, queue, &work.z));
  SS_TRY(wait_and_agree(&work));
  note(&work, map->apply(map, queue, &work.z, &work.y, NULL));
  SS_TRY(norm_of_product(&work, &of_null));
  shares[0] = size > 0 ? of_null / size : 0;
  shares[1] = size > 0 ? outside / size : 0;
  ss_ranks_all_reduce(matrix->context, SS_REDUCE_MAX, shares, 2);
done:
  ss_column_destroy(&work.z);
  ss_column_destroy(&work.y);
  return status;
}
