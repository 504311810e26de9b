/* Functions of a space, between vectors, the host, callbacks and files. */
#include "src/base/memory.h"
#include "src/io/vtu/vtu.h"
#include "src/operator/term/host.h"
#include "src/space/samples.h"
#include "src/space/space.h"
#include "src/task/runtime/trace.h"
#include "src/vector/vector.h"

#include <inttypes.h>

starsolve_status ss_space_vector(const starsolve_space *space, starsolve_status status,
                                 const double *values, starsolve_vector **vector) {
  SS_CHECK(ss_ranks_agree(space->context, status));
  const int64_t rows = space->nodes.ghosts.layout.own * space->components;
  SS_CHECK(starsolve_vector_create(space->context, STARSOLVE_F64, rows, 1, vector));
  status = ss_store_values(space->context, ss_vector_span(*vector, 0), STARSOLVE_F64, rows, values);
  return ss_vector_destroy_on_failure(ss_ranks_agree(space->context, status), vector);
}

static starsolve_status read_own(const starsolve_space *space, const starsolve_vector *u,
                                 ss_space_values *values) {
  const int64_t rows = space->nodes.ghosts.layout.own * space->components;
  if (!u)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the vector u is NULL");
  if (u->scalar != STARSOLVE_F64 || u->columns != 1 || u->rows != rows)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a function of this space is %" PRId64 " x 1 and f64, but u is %" PRId64
                    " x %" PRId64 " and %s",
                    rows, u->rows, u->columns, ss_scalar_name(u->scalar));
  if (space->context->ranks > 1) {
    SS_CHECK(SS_NEW(values->copy, ss_space_local_values(space)));
    values->data = values->copy;
    return starsolve_vector_get_values(u, 0, values->copy);
  }
  SS_CHECK(ss_vector_check_free(u, "the vector", false));
  SS_CHECK(ss_slab_reserve(u->slab, false));
  values->data = (const double *)((const char *)ss_slab_acquire(u->slab, STARPU_R) + u->offset);
  values->held = u->slab;
  return ss_sequence_peek(&u->context->sequence);
}

starsolve_status ss_space_read(const starsolve_space *space, starsolve_status status,
                               const starsolve_vector *u, ss_space_values *values) {
  SS_CHECK(ss_ranks_agree(space->context, status ? status : read_own(space, u, values)));
  return values->copy ? ss_ghosts_fetch(&space->nodes.ghosts, STARSOLVE_SUCCESS,
                                        space->components * (int64_t)sizeof(double), values->copy)
                      : STARSOLVE_SUCCESS;
}

void ss_space_release(ss_space_values *values) {
  if (values->held)
    ss_slab_release(values->held);
  ss_free(values->copy);
}

typedef struct {
  starsolve_position_callback function;
  void *user;
  int32_t components;
  double *values;
} interpolation;

static starsolve_status take_value(void *argument, int32_t entity, int32_t node,
                                   const double x[3]) {
  const interpolation *work = argument;
  (void)entity;
  return ss_sample_function(work->function, work->user, "the function", x,
                            (1U << work->components) - 1,
                            work->values + (int64_t)node * work->components);
}

starsolve_status starsolve_space_interpolate(const starsolve_space *space,
                                             starsolve_position_callback function, void *user,
                                             starsolve_vector **u) {
  SS_REQUIRE_RESULT(u);
  SS_REQUIRE(space);
  interpolation work = {function, user, space->components, NULL};
  starsolve_status status = function ? SS_NEW_ZEROED(work.values, ss_space_local_values(space))
                                     : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the function is NULL");
  if (!status)
    status = ss_nodes_visit(&space->nodes, NULL, take_value, &work);
  status = ss_space_vector(space, status, work.values, u);
  ss_free(work.values);
  return status;
}

starsolve_status starsolve_space_write(const starsolve_space *space, const starsolve_vector *u,
                                       const char *name, const char *path) {
  SS_PHASE("write");
  SS_REQUIRE(space);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_space_values values = {0};
  if (!name || !*name || !path)
    status = SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s needs a name and a path", __func__);
  SS_TRY(ss_space_read(space, status, u, &values));
  const ss_vtu_field field = {name, space->components, values.data};
  const ss_vtu_fields fields = {.degree = space->nodes.degree,
                                .points = ss_ghosts_local_rows(&space->nodes.ghosts),
                                .nodes = {space->nodes.cells[0], space->nodes.cells[1]},
                                .count = 1,
                                .fields = &field};
  SS_TRY(ss_vtu_write(space->mesh, status, &fields, path));
done:
  ss_space_release(&values);
  return status;
}
