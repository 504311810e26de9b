/* Point-block Jacobi: the unknowns of each point are multiplied by the inverse of their own block.
 */
#include "codelets/precond/precond.h"
#include "codelets/precond/setup.h"
#include "src/base/memory.h"
#include "src/precond/kinds.h"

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

enum { SHARES = 64 };

typedef struct {
  const ss_precond_request *request;
  char *values;
  struct {
    ss_pivot_fault fault;
    int64_t row;
  } found[SHARES];
} inversion;

static starsolve_status invert_share(void *argument, int32_t share) {
  inversion *work = argument;
  const starsolve_matrix *matrix = work->request->matrix;
  const int32_t size = work->request->options->point_size;
  const int64_t points = matrix->rows.own / size;
  for (int64_t k = points * share / SHARES; k < points * (share + 1) / SHARES; k++) {
    const ss_pivot_fault fault =
        ss_point_invert(matrix->scalar, size, work->request->definite,
                        work->values + k * size * size * ss_scalar_size(matrix->scalar));
    if (fault) {
      work->found[share].fault = fault;
      work->found[share].row = k * size;
      break;
    }
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status invert_shares(ss_jobs *jobs, void *argument) {
  return ss_jobs_for(jobs, "invert", SHARES, invert_share, argument);
}

/* The first fault is reported, however the workers share the points. */
static starsolve_status invert_all(const ss_precond_request *request, char *values) {
  const starsolve_matrix *matrix = request->matrix;
  const int32_t size = request->options->point_size;
  inversion work = {.request = request, .values = values};
  SS_CHECK(ss_jobs_run(matrix->context, NULL, ss_jobs_pay_off(matrix->rows.own * size),
                       invert_shares, &work));
  for (int32_t share = 0; share < SHARES; share++) {
    const bool singular = work.found[share].fault == SS_PIVOT_ZERO;
    if (work.found[share].fault)
      return SS_ERROR(singular ? STARSOLVE_ERROR_SINGULAR : STARSOLVE_ERROR_NOT_FINITE,
                      "precond=point_block: the %d x %d block that starts at row %lld, counting "
                      "from %d, %s",
                      size, size, ss_precond_row_name(matrix, work.found[share].row),
                      ss_index_base(matrix->flags),
                      singular ? "is singular; try another point_size, or precond=jacobi"
                               : "holds NaN or infinity");
  }
  return STARSOLVE_SUCCESS;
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

static starsolve_status allocate(const ss_precond_request *request, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  point_block *made = NULL;
  SS_CHECK(check_cut(request));
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  made->map = (ss_map){.apply = apply, .close = close_point_block};
  made->size = request->options->point_size;
  *map = &made->map;
  /* The slab of an empty block has one byte. */
  return SS_NEW(made->inverses, matrix->rows.own * made->size * ss_scalar_size(matrix->scalar) + 1);
}

starsolve_status ss_point_block_open(const ss_precond_request *request, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_cut *cut = &request->map->rows;
  ss_pool *pool = matrix->context->pool;
  SS_CHECK(ss_ranks_agree(matrix->context, allocate(request, map)));
  point_block *made = (point_block *)*map;
  const int64_t row_bytes = made->size * ss_scalar_size(matrix->scalar);
  ss_slab all = ss_slab_create(pool, matrix->rows.own * row_bytes, made->inverses);
  starsolve_status status = ss_precond_settle(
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
