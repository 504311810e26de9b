/* Jacobi: y = x ./ diag(A). */
#include "codelets/precond/precond.h"
#include "src/base/memory.h"
#include "src/precond/kinds.h"

typedef struct {
  ss_map map;
  ss_column scale;
} jacobi;

starsolve_status ss_jacobi_scale(const ss_precond_request *request, ss_column *scale) {
  const starsolve_matrix *matrix = request->matrix;
  ss_pool *pool = matrix->context->pool;
  ss_slab entries = ss_slab_create(pool, matrix->rows.own * ss_scalar_size(matrix->scalar), NULL);
  const ss_column diagonal =
      ss_column_over(ss_span_of(entries), matrix->scalar, &request->map->rows);
  *scale = ss_column_create(pool, matrix->scalar, &request->map->rows);
  starsolve_status status = matrix->kind->diagonal(matrix, request->queue, 1, ss_span_of(entries));
  if (!status)
    status = ss_reciprocal_submit(request->queue, request->definite, &diagonal, scale);
  status = ss_precond_settle(request, status);
  ss_slab_destroy(entries);
  return status;
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  (void)dots;
  return ss_relax_submit(queue,
                         (ss_relaxation){.weight = 1, .scale = map->diagonal, .b = x, .next = y});
}

static void close_jacobi(ss_map *map) {
  ss_column_destroy(&((jacobi *)map)->scale);
  ss_free(map);
}

starsolve_status ss_jacobi_open(const ss_precond_request *request, ss_map **map) {
  jacobi *made = NULL;
  const starsolve_status status = SS_NEW_ZEROED(made, 1);
  if (!status) {
    made->map = (ss_map){.apply = apply, .close = close_jacobi, .diagonal = &made->scale};
    *map = &made->map;
  }
  SS_CHECK(ss_ranks_agree(request->matrix->context, status));
  return ss_jacobi_scale(request, &made->scale);
}
