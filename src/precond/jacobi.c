/* Jacobi: y = x ./ diag(A). */
#include "codelets/precond/precond.h"
#include "src/base/memory.h"
#include "src/precond/precond.h"

typedef struct {
  ss_map map;
  ss_column scale;
} jacobi;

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

static starsolve_status open_jacobi(const ss_precond_request *request, ss_precond_stats *stats,
                                    ss_map **map) {
  (void)stats;
  const ss_map start = {.apply = apply, .close = close_jacobi};
  SS_CHECK(ss_precond_create_map(request->matrix->context, &request->map->rows, sizeof(jacobi),
                                 start, map));
  jacobi *self = (jacobi *)*map;
  self->map.diagonal = &self->scale;
  return ss_precond_inverse_diagonal(request, &self->scale);
}

static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  (void)options;
  return ss_precond_vector_bytes(matrix);
}

const ss_precond ss_jacobi_precond = {
    .name = "jacobi",
    .needs = SS_NEEDS_DIAGONAL,
    .open = open_jacobi,
    .bytes = bytes,
    .preference = 1,
    .is_diagonal = true,
    .fills_device = true,
};
