/* Operations on a sparse matrix in compressed rows. */
#ifndef SS_CODELETS_SPARSE_H
#define SS_CODELETS_SPARSE_H

#include "codelets/sparse/arguments.h"
#include "src/task/jobs.h"
#include "src/task/task.h"

typedef struct ss_csr {
  ss_csr_shape shape;
  ss_slab start, index, values;
  ss_slab tiles; /* tile_count of them, and the end */
  int32_t tile_count, longest_row;
} ss_csr;

/* Stored entry p is the sum of the caller's values named by source[q], for q = p alone or, with
 * duplicates, from start[p] to start[p+1] - 1. A source is twice the caller's position, plus 1 if
 * the value is reflected. No `source` means that the two orders are the same. */
typedef struct ss_value_map {
  ss_mirror mirror;
  uint32_t *source;
  int32_t *start;
  ss_slab source_slab, start_slab;
  ss_slab given_slab; /* NULL, or where the caller's values last came from a device */
} ss_value_map;

static inline double ss_csr_bytes(ss_csr_shape shape) {
  return 4.0 * shape.rows + (double)shape.nnz * (double)(4 + ss_scalar_size(shape.scalar));
}

/* Of y = A x, which reads A and x and writes y for each vector. */
static inline ss_cost ss_csr_product_cost(ss_csr_shape shape, int64_t vectors) {
  const double bytes =
      ss_csr_bytes(shape) + 2.0 * shape.rows * (double)ss_scalar_size(shape.scalar);
  return (ss_cost){2.0 * shape.nnz * (double)vectors * ss_scalar_flops(shape.scalar),
                   bytes * (double)vectors, 1};
}

static inline void ss_csr_use(ss_task *task, const ss_csr *matrix) {
  const ss_slab slabs[] = {matrix->start, matrix->index, matrix->values};
  ss_task_use_all(task, slabs, 3, STARPU_R);
}

/* Counts the tiles of a pattern, and stores them with their end unless `tiles` is NULL. */
int32_t ss_csr_find_tiles(int32_t rows, const int32_t *start, ss_csr_tile *tiles);

/* The rows of one of a team's parts, which have about equal work. */
ss_range ss_csr_part(int32_t rows, const int32_t *start, int32_t parts, int32_t part);

/* y = A x for one vector. `dot` is NULL or gets the ss_number conj(x) . y. If A is `interior`, the
 * task has that name. */
starsolve_status ss_csr_multiply_submit(ss_queue queue, const ss_csr *matrix, bool interior,
                                        ss_span x, ss_span y, const ss_span *dot);

/* y = A x for packed vectors. A GPU takes several in one pass over A. */
starsolve_status ss_csr_multiply_many_submit(ss_queue queue, const ss_csr *matrix, int64_t vectors,
                                             ss_slab x, ss_slab y);

/* y(rows) += A ghosts, and the dot product of x with what is added goes on top of `dot`. */
starsolve_status ss_csr_boundary_submit(ss_queue queue, const ss_csr *matrix, ss_slab rows,
                                        ss_span ghosts, ss_span x, ss_span y, const ss_span *dot);

/* The blocks of `size` rows on the diagonal, by rows. */
starsolve_status ss_csr_diagonal_submit(ss_queue queue, const ss_csr *matrix, int32_t size,
                                        ss_span target);

/* Writes one ss_csr_measures. `sums` is NULL or gets each row's sum; but with `rows`, row i is
 * added to sums(rows(i)), and the measures go on from what they were. */
starsolve_status ss_csr_measure_submit(ss_queue queue, const ss_csr *matrix, double scale,
                                       ss_slab sums, ss_slab rows, ss_slab measures);

/* A(i,j) *= factor left(rows(i)) right(j). Each of `rows`, `left` and `right` may be NULL. */
ss_task *ss_csr_scale_create(const ss_csr *matrix, ss_number factor, ss_slab rows,
                             const ss_span *left, const ss_span *right);
/* The two steps let ranks agree that all can scale before any does. A task that is not submitted
 * goes to ss_free(). */
starsolve_status ss_csr_scale_submit(ss_queue queue, const ss_csr *matrix, ss_task *task);

/* r = b - A x for a square A, with one ss_residual_norms for each vector. */
starsolve_status ss_residual_submit(ss_queue queue, const ss_csr *matrix, ss_residual_job job,
                                    ss_slab x, ss_slab b, ss_slab r, ss_slab norms);

/* Writes one ss_inspection of a square matrix. */
starsolve_status ss_inspect_submit(ss_queue queue, const ss_csr *matrix, bool mirrored,
                                   ss_slab inspection);

/* Sets the matrix's values from the caller's: in a slab, as a task; or on the host, at once.
 * Positions from `count` on are in `received`, which is NULL if there are none. */
starsolve_status ss_gather_submit(ss_queue queue, const ss_csr *matrix,
                                  const ss_value_map *value_map, ss_slab given, int64_t count,
                                  ss_slab received);
void ss_gather_now(ss_jobs *jobs, ss_csr_shape shape, const ss_value_map *value_map,
                   const void *given, void *values);

#endif
