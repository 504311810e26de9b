/* Point-block Jacobi: y = B^-1 x, where B has the diagonal blocks of A that couple the unknowns of
 * one point. The cores invert them. */
#include "codelets/precond/precond.h"
#include "codelets/precond/setup.h"
#include "src/base/memory.h"
#include "src/precond/precond.h"

typedef struct {
  ss_map map;
  int32_t size;
  char *inverses; /* the slabs' home */
  ss_slab slabs[SS_MOST_BLOCKS];
} point_block;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const point_block *points = (const point_block *)map;
  (void)dots;
  return ss_points_submit(queue, points->size, points->slabs, x, y);
}

static void close_point_block(ss_map *map) {
  point_block *points = (point_block *)map;
  for (int32_t b = 0; b < SS_MOST_BLOCKS; b++)
    ss_slab_destroy(points->slabs[b]);
  ss_free(points->inverses);
  ss_free(points);
}

typedef struct {
  const ss_precond_request *request;
  char *values;
  _Atomic int64_t *first_fault; /* twice the point's row, plus 1 if its block is singular */
} inversion;

static starsolve_status invert_run(const void *argument, ss_range points) {
  const inversion *work = argument;
  const starsolve_scalar scalar = work->request->matrix->scalar;
  const int32_t size = work->request->options->point_size;
  for (int64_t k = points.begin; k < points.end; k++) {
    const ss_pivot_fault fault =
        ss_point_invert(scalar, size, work->request->definite,
                        work->values + k * size * size * ss_scalar_size(scalar));
    const int64_t found = 2 * k * size + (fault == SS_PIVOT_ZERO);
    int64_t known = *work->first_fault;
    while (fault && found < known &&
           !atomic_compare_exchange_weak(work->first_fault, &known, found))
      continue;
  }
  return STARSOLVE_SUCCESS;
}

/* The first fault is reported, however the workers share the points. */
static starsolve_status invert_all(const ss_precond_request *request, char *values) {
  const starsolve_matrix *matrix = request->matrix;
  const int32_t size = request->options->point_size;
  _Atomic int64_t fault = INT64_MAX;
  SS_CHECK(ss_jobs_run_loop(matrix->context, "invert", (int32_t)(matrix->rows.own / size),
                            matrix->rows.own * size, invert_run,
                            &(inversion){request, values, &fault}));
  if (fault == INT64_MAX)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(fault % 2 ? STARSOLVE_ERROR_SINGULAR : STARSOLVE_ERROR_NOT_FINITE,
                  "precond=point_block: the %d x %d block that starts at row %lld, counting "
                  "from %d, %s",
                  size, size, ss_precond_row_name(matrix, fault / 2), ss_index_base(matrix->flags),
                  fault % 2 ? "is singular; try another point_size, or precond=jacobi"
                            : "holds NaN or infinity");
}

static starsolve_status check_cut(const ss_precond_request *request) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_cut *cut = &request->map->rows;
  const int32_t size = request->options->point_size;
  if (matrix->rows.total % size != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "point_size=%d does not divide the %lld rows", size,
                    (long long)matrix->rows.total);
  if (matrix->rows.own % size != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "point_size=%d does not divide the %lld rows of rank %d; give each rank whole "
                    "points",
                    size, (long long)matrix->rows.own, matrix->context->rank);
  for (int32_t b = 0; b < cut->blocks; b++)
    if (cut->start[b] % size != 0)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "point_size=%d does not divide the %lld rows before block %d; use blocks=1",
                      size, (long long)cut->start[b], b);
  return STARSOLVE_SUCCESS;
}

static starsolve_status open_point_block(const ss_precond_request *request, ss_precond_stats *stats,
                                         ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_cut *cut = &request->map->rows;
  ss_pool *pool = matrix->context->pool;
  (void)stats;
  SS_CHECK(ss_ranks_agree(matrix->context, check_cut(request)));
  const ss_map start = {.apply = apply, .close = close_point_block};
  SS_CHECK(ss_precond_create_map(request->matrix->context, &request->map->rows, sizeof(point_block),
                                 start, map));
  point_block *made = (point_block *)*map;
  made->size = request->options->point_size;
  const int64_t row_bytes = made->size * ss_scalar_size(matrix->scalar);
  /* The slab of an empty block has one byte. */
  SS_CHECK(
      ss_ranks_agree(matrix->context, SS_NEW(made->inverses, matrix->rows.own * row_bytes + 1)));
  ss_slab all = ss_slab_create(pool, matrix->rows.own * row_bytes, made->inverses);
  starsolve_status status = ss_precond_wait(
      request, matrix->kind->diagonal(matrix, request->queue, made->size, ss_span_of(all)));
  if (!status) {
    status = invert_all(request, ss_slab_acquire(all, STARPU_RW));
    ss_slab_release(all);
  }
  ss_slab_destroy(all);
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  for (int32_t b = 0; b < cut->blocks; b++)
    made->slabs[b] = ss_slab_create(pool, ss_cut_rows(cut, b) * row_bytes,
                                    made->inverses + cut->start[b] * row_bytes);
  return STARSOLVE_SUCCESS;
}

static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  return options->point_size * ss_precond_vector_bytes(matrix);
}

const ss_precond ss_point_block_precond = {
    .name = "point_block",
    .needs = SS_NEEDS_DIAGONAL_BLOCKS,
    .open = open_point_block,
    .bytes = bytes,
};
