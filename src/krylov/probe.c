/* The sizes of a matrix's rows, and whether it is Hermitian, from products with random vectors. If
 * z has independent entries of mean zero, the spread of (A z)(i) is in proportion to the 2-norm of
 * row i, as in Bradley and Murray's matrix-free equilibration. */
#include "src/krylov/probe.h"

#include "codelets/precond/precond.h"
#include "codelets/vector/vector.h"
#include "src/krylov/steps.h"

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

static starsolve_status settle(const probe *work) {
  return ss_ranks_agree(work->matrix->context, ss_sequence_wait(work->queue.sequence, NULL));
}

/* z = random vector number `draw`, which is the same on any number of ranks. */
static starsolve_status seed(const probe *work, int32_t draw) {
  const ss_layout rows = work->matrix->rows;
  return ss_seed_submit(work->queue, draw * rows.total + rows.first, NULL, &work->z);
}

/* y = A z, for that z. */
static starsolve_status multiply(const probe *work, int32_t draw) {
  note(work, seed(work, draw));
  SS_CHECK(settle(work));
  note(work, work->map->apply(work->map, work->queue, &work->z, &work->y, NULL));
  return settle(work);
}

/* With fewer than three products, the rows whose sums come out near zero would outweigh the rest.
 */
starsolve_status ss_probe_row_sizes(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    ss_slab sizes) {
  const int32_t products = 3;
  starsolve_status status = STARSOLVE_SUCCESS;
  probe work = begin(matrix, map, queue);
  note(&work, ss_fill_submit(queue, STARSOLVE_F64, matrix->rows.own, (ss_number){0, 0}, sizes));
  for (int32_t draw = 0; draw < products; draw++) {
    SS_TRY(multiply(&work, draw));
    for (int32_t b = 0; b < map->rows.blocks; b++) {
      const ss_krylov_block block = {.queue = ss_queue_for(queue, b),
                                     .scalar = matrix->scalar,
                                     .rows = ss_cut_rows(&map->rows, b)};
      note(&work, ss_add_sizes_submit(&block, work.y.spans[b], ss_sizes_of(sizes, &map->rows, b)));
    }
  }
  SS_TRY(settle(&work));
done:
  ss_column_destroy(&work.z);
  ss_column_destroy(&work.y);
  return status;
}

/* conj(u) y, over blocks and ranks. */
static starsolve_status dot(const probe *work, const ss_column *u, ss_number *product) {
  starsolve_context *context = work->matrix->context;
  const int32_t blocks = work->y.cut.blocks;
  double total[2] = {0, 0};
  ss_slab sums[SS_MOST_BLOCKS] = {NULL};
  for (int32_t b = 0; b < blocks; b++)
    sums[b] = ss_slab_create(context->pool, sizeof(ss_number), NULL);
  note(work, ss_project_submit(
                 work->queue,
                 (ss_projection){.source = &work->y, .v = &work->y, .w = &work->y, .u = u}, sums));
  starsolve_status status = settle(work);
  for (int32_t b = 0; b < blocks; b++) {
    ss_number own = {0, 0};
    if (!status)
      status = ss_slab_read(sums[b], sizeof own, 1, &own, 0);
    total[0] += own.real;
    total[1] += own.imaginary;
    ss_slab_destroy(sums[b]);
  }
  ss_ranks_all_reduce(context, SS_REDUCE_SUM, total, 2);
  *product = (ss_number){total[0], total[1]};
  return ss_ranks_agree(context, status);
}

/* Compares conj(u) A v with the conjugate of conj(v) A u. Their rounding errors are about eps |A
 * u|. */
starsolve_status ss_probe_asymmetry(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    bool *asymmetric) {
  const double noise = 1e3 * (ss_scalar_is_single(matrix->scalar) ? FLT_EPSILON : DBL_EPSILON);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_number forms[2] = {{0, 0}, {0, 0}}, squares = {0, 0};
  probe work = begin(matrix, map, queue);
  for (int32_t draw = 0; draw < 2; draw++) {
    SS_TRY(multiply(&work, draw));
    note(&work, seed(&work, !draw));
    SS_TRY(dot(&work, &work.z, &forms[draw]));
  }
  SS_TRY(dot(&work, &work.y, &squares));
  *asymmetric = hypot(forms[0].real - forms[1].real, forms[0].imaginary + forms[1].imaginary) >
                noise * sqrt(squares.real);
done:
  ss_column_destroy(&work.z);
  ss_column_destroy(&work.y);
  return status;
}
