/* Checks and submits the applications that a caller asks for, y = A x and y += A x, and gives an
 * operator's statistics. */
#include "src/base/names.h"
#include "src/operator/operator.h"
#include "src/operator/plan/plan.h"
#include "src/vector/vector.h"

static starsolve_status check_active(const starsolve_matrix *matrix, ss_side side,
                                     const starsolve_vector *vector, int64_t columns) {
  const char *name = side == SS_IN ? "x" : "y", *noun = side == SS_IN ? "input" : "output";
  if (!((const ss_operator *)matrix->state)->has_active[side])
    return vector ? SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                             "the operator has no active %s, so %s must be NULL", noun, name)
                  : STARSOLVE_SUCCESS;
  if (!vector)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the operator has an active %s, but %s is NULL", noun,
                    name);
  SS_CHECK(ss_vector_check_layout(vector, name, matrix->scalar,
                                  side == SS_IN ? matrix->columns : matrix->rows, columns));
  return ss_vector_check_free(vector, name, side == SS_OUT);
}

static starsolve_status check_call(const starsolve_matrix *matrix, const starsolve_vector *x,
                                   const starsolve_vector *y, int64_t columns) {
  SS_CHECK(check_active(matrix, SS_IN, x, columns));
  SS_CHECK(check_active(matrix, SS_OUT, y, columns));
  if (x && y && ss_vectors_overlap(x, y))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "x and y must not overlap");
  return ss_operator_check_passive(matrix, x, y);
}

static starsolve_status apply(const starsolve_matrix *matrix, const starsolve_vector *x,
                              starsolve_vector *y, bool adds) {
  ss_operator *op = matrix->state;
  const int64_t columns = x ? x->columns : y ? y->columns : 1;
  const ss_queue queue = ss_context_queue(matrix->context, 0);
  SS_CHECK(ss_ranks_agree_on(matrix->context, check_call(matrix, x, y, columns), "the columns of x",
                             &columns, 1));
  starsolve_status status = STARSOLVE_SUCCESS;
  pthread_mutex_lock(&op->apply_mutex);
  for (int64_t j = 0; j < columns; j++) {
    ss_column in, out;
    if (x)
      in = ss_column_over(ss_vector_span(x, j), matrix->scalar, &op->map->columns);
    if (y)
      out = ss_column_over(ss_vector_span(y, j), matrix->scalar, &op->map->rows);
    const starsolve_status submitted =
        ss_operator_submit(op->map, queue, x ? &in : NULL, y ? &out : NULL, NULL, adds);
    status = status ? status : submitted;
  }
  pthread_mutex_unlock(&op->apply_mutex);
  return ss_ranks_agree(matrix->context, status);
}

starsolve_status starsolve_operator_apply(const starsolve_matrix *op, const starsolve_vector *x,
                                          starsolve_vector *y) {
  SS_CHECK(ss_operator_check(op, __func__));
  return apply(op, x, y, false);
}

starsolve_status starsolve_operator_apply_add(const starsolve_matrix *op, const starsolve_vector *x,
                                              starsolve_vector *y) {
  SS_CHECK(ss_operator_check(op, __func__));
  return apply(op, x, y, true);
}

starsolve_status starsolve_operator_get_stat(const starsolve_matrix *op, const char *name,
                                             double *value) {
  SS_CHECK(ss_operator_check(op, __func__));
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  ss_operator *state = op->state;
  pthread_mutex_lock(&state->plan_mutex);
  const ss_operator_plan *plan = state->latest;
  pthread_mutex_unlock(&state->plan_mutex);
  double cells = 0, by_geometry[SS_GEOMETRY_STORED + 1] = {0}, cpu = 0, cuda = 0, bytes = 0;
  for (const ss_cell_set *set = plan->sets; set < plan->sets + plan->set_count; set++) {
    cells += set->count;
    if (set->summand->term->point_layouts[SS_GEOMETRY_STORED].factor_count > 0)
      by_geometry[set->geometry] += set->count;
    cpu += set->loop.backend->cpu ? set->count : 0;
    cuda += set->loop.backend->cuda ? set->count : 0;
    bytes += (double)set->bytes;
  }
  const ss_stat stats[] = {{"cells", cells},
                           {"cells.affine", by_geometry[SS_GEOMETRY_AFFINE]},
                           {"cells.recomputed", by_geometry[SS_GEOMETRY_RECOMPUTED]},
                           {"cells.stored", by_geometry[SS_GEOMETRY_STORED]},
                           {"cells.interpreted", cells - cpu - cuda},
                           {"cells.cpu", cpu},
                           {"cells.cuda", cuda},
                           {"bytes", bytes},
                           {"seconds.setup", state->seconds + plan->seconds},
                           {"seconds.compile", plan->compile_seconds}};
  return ss_stats_get(stats, SS_LENGTH(stats), name, value);
}
