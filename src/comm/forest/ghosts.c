/* A vector with ghosts is the first rows of a longer one, with a forest attached. */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"

typedef struct {
  starsolve_forest *forest;
  starsolve_vector *local; /* own rows, then ghosts */
} ghosting;

static void free_ghosting(void *attachment) {
  ghosting *ghosts = attachment;
  starsolve_forest_destroy(ghosts->forest);
  starsolve_vector_destroy(ghosts->local);
  ss_free(ghosts);
}

starsolve_status starsolve_vector_create_ghosted(starsolve_context *context,
                                                 starsolve_scalar scalar, int64_t rows,
                                                 int64_t columns, int64_t ghosts,
                                                 const void *ghost_index, uint32_t flags,
                                                 starsolve_vector **vector) {
  if (vector)
    *vector = NULL;
  SS_REQUIRE(context);
  ghosting parts = {NULL, NULL}, *attachment = NULL;
  starsolve_vector *made = NULL;
  ss_layout layout;
  starsolve_status status =
      vector ? STARSOLVE_SUCCESS
             : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: vector is NULL", __func__);
  SS_TRY(ss_forest_of_ghosts(context, status, rows, ghosts, ghost_index, flags, &parts.forest));
  status = starsolve_vector_create(context->self, scalar, rows + ghosts, columns, &parts.local);
  SS_TRY(ss_ranks_agree_on(context, status, "a vector's type and columns",
                           (const int64_t[]){scalar, columns}, 2));
  SS_TRY(ss_layout_create(context, SS_NEW(attachment, 1), rows, &layout));
  starsolve_vector own = ss_vector_rows(parts.local, 0, rows);
  own.context = context;
  SS_TRY(ss_ranks_agree(context, ss_vector_view(&own, layout, &made)));
  *attachment = parts;
  made->attachment = attachment;
  made->free_attachment = free_ghosting;
  if (vector)
    *vector = made;
done:
  if (status) {
    starsolve_vector_destroy(made);
    starsolve_vector_destroy(parts.local);
    starsolve_forest_destroy(parts.forest);
    ss_free(attachment);
  }
  return status;
}

static starsolve_status check_ghosted(const starsolve_vector *vector) {
  if (vector->attachment && vector->free_attachment == free_ghosting)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "the vector has no ghosts; create it with starsolve_vector_create_ghosted");
}

starsolve_status starsolve_vector_create_local_view(starsolve_vector *vector,
                                                    starsolve_vector **view) {
  SS_REQUIRE_RESULT(view);
  SS_REQUIRE(vector);
  SS_CHECK(check_ghosted(vector));
  const starsolve_vector *local = ((const ghosting *)vector->attachment)->local;
  const starsolve_vector all = ss_vector_rows(local, 0, local->rows);
  return ss_vector_view(&all, local->layout, view);
}

static starsolve_status begin_or_end(starsolve_vector *vector, ss_forest_call kind, starsolve_op op,
                                     bool begins) {
  const char *name =
      kind == SS_BROADCAST ? "starsolve_vector_update_ghosts" : "starsolve_vector_reduce_ghosts";
  if (!vector)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s_%s: vector is NULL", name,
                    begins ? "begin" : "end");
  starsolve_status status = check_ghosted(vector);
  if (status)
    return ss_ranks_agree(vector->context, status);
  const ghosting *ghosts = vector->attachment;
  const ss_forest_operation operation = {
      .kind = kind,
      .op = op,
      .block = 1,
      .roots = ss_vector_rows(ghosts->local, 0, vector->rows),
      .leaves = ss_vector_rows(ghosts->local, vector->rows, ghosts->local->rows - vector->rows)};
  status = ss_op_check(op, vector->scalar, 1);
  if (!status)
    status = ss_vector_check_free(vector, "the vector", true);
  return begins ? ss_forest_begin(ghosts->forest, status, &operation)
                : ss_forest_end(ghosts->forest, status, &operation, name);
}

starsolve_status starsolve_vector_update_ghosts_begin(starsolve_vector *vector) {
  return begin_or_end(vector, SS_BROADCAST, STARSOLVE_OP_REPLACE, true);
}

starsolve_status starsolve_vector_update_ghosts_end(starsolve_vector *vector) {
  return begin_or_end(vector, SS_BROADCAST, STARSOLVE_OP_REPLACE, false);
}

starsolve_status starsolve_vector_reduce_ghosts_begin(starsolve_vector *vector, starsolve_op op) {
  return begin_or_end(vector, SS_REDUCE, op, true);
}

starsolve_status starsolve_vector_reduce_ghosts_end(starsolve_vector *vector) {
  return begin_or_end(vector, SS_REDUCE, STARSOLVE_OP_REPLACE, false);
}
