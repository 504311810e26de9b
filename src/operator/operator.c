/* Creates operators and sums of them, changes their parameters, and destroys them. */
#include "src/operator/operator.h"
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/operator/plan/plan.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void leave(ss_summand *summand, const starsolve_matrix *matrix) {
  ss_term *term = summand->term;
  pthread_mutex_lock(&term->mutex);
  for (int64_t u = term->user_count; u-- > 0;)
    if (term->users[u] == matrix)
      term->users[u] = term->users[--term->user_count];
  pthread_mutex_unlock(&term->mutex);
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++)
      if (summand->masks[side][k] != term->bindings[side][k].restriction->constrained)
        ss_free(summand->masks[side][k]);
  ss_term_release(term);
}

static starsolve_status join(ss_term *term, starsolve_matrix *matrix) {
  ss_operator *op = matrix->state;
  term->references++;
  op->summands[op->count++].term = term;
  pthread_mutex_lock(&term->mutex);
  const starsolve_status status = ss_memory_grow(&term->users, &term->user_capacity,
                                                 term->user_count + 1, sizeof(starsolve_matrix *));
  if (!status)
    term->users[term->user_count++] = matrix;
  pthread_mutex_unlock(&term->mutex);
  return status;
}

static void destroy(starsolve_matrix *matrix) {
  ss_operator *op = matrix->state;
  if (!op)
    return;
  ss_map_close(op->map);
  while (op->plans) {
    ss_operator_plan *plan = op->plans;
    op->plans = plan->next;
    ss_plan_destroy(plan);
  }
  for (int32_t m = 0; m < op->count; m++)
    leave(&op->summands[m], matrix);
  pthread_mutex_destroy(&op->plan_mutex);
  pthread_mutex_destroy(&op->apply_mutex);
  ss_free(op->summands);
  ss_free(op->storage);
  ss_free(op);
}

const ss_matrix_kind ss_operator_kind = {.name = "a matrix-free operator",
                                         .destroy = destroy,
                                         .open = ss_operator_open,
                                         .diagonal = ss_operator_diagonal,
                                         .local = ss_operator_local,
                                         .check = ss_operator_check_passive};

starsolve_status ss_operator_check(const starsolve_matrix *op, const char *caller) {
  if (!op)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: the operator is NULL", caller);
  if (op->kind != &ss_operator_kind)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s takes an operator, not %s", caller,
                    op->kind->name);
  return STARSOLVE_SUCCESS;
}

/* The rows of x or y, which are none if no term has such a field. */
static starsolve_status find_layout(int32_t count, ss_term *const *terms, ss_side side,
                                    ss_layout *layout, bool *found) {
  for (int32_t t = 0; t < count; t++)
    for (int32_t k = 0; k < terms[t]->counts[side]; k++) {
      const ss_binding *binding = &terms[t]->bindings[side][k];
      const ss_layout own = binding->restriction->ghosts.layout;
      if (binding->vector)
        continue;
      if (*found && own.signature != layout->signature)
        return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                        "the field '%s' of %s has other rows than the operators before it: %" PRId64
                        " in all, and not %" PRId64,
                        binding->name, terms[t]->function->name, own.total, layout->total);
      *layout = own;
      *found = true;
    }
  return STARSOLVE_SUCCESS;
}

/* About what an application reads besides x and y. */
static double bytes_of(const ss_term *term) {
  const int32_t geometry = ss_geometry_choose(term, NULL, term->cells);
  double numbers = term->point_layouts[geometry].factor_count, indices = 0;
  if (geometry == SS_GEOMETRY_STORED)
    numbers *= term->points;
  if (geometry == SS_GEOMETRY_RECOMPUTED)
    numbers = term->geometry.basis->tables.nodes * term->geometry.space;
  for (int32_t k = 0; k < term->counts[SS_IN]; k++)
    if (term->bindings[SS_IN][k].vector)
      numbers += ss_restriction_cell_size(term->bindings[SS_IN][k].restriction);
  for (int32_t k = 0; k < term->counts[SS_OUT]; k++)
    indices += term->bindings[SS_OUT][k].restriction->nodes;
  return term->cells * (numbers * (double)ss_scalar_size(term->scalar) + 4 * indices);
}

static starsolve_status begin(starsolve_context *context, int32_t count, ss_term *const *terms,
                              starsolve_matrix **made) {
  ss_layout layouts[2] = {{0}, {0}};
  bool found[2] = {false, false};
  ss_operator *op = NULL;
  SS_CHECK(find_layout(count, terms, SS_IN, &layouts[SS_IN], &found[SS_IN]));
  SS_CHECK(find_layout(count, terms, SS_OUT, &layouts[SS_OUT], &found[SS_OUT]));
  SS_CHECK(ss_matrix_create(context, &ss_operator_kind, terms[0]->scalar, layouts[SS_OUT],
                            layouts[SS_IN], made));
  SS_CHECK(SS_NEW_ZEROED(op, 1));
  (*made)->state = op;
  pthread_mutex_init(&op->plan_mutex, NULL);
  pthread_mutex_init(&op->apply_mutex, NULL);
  op->options = terms[0]->options;
  memcpy(op->has_active, found, sizeof found);
  SS_CHECK(SS_NEW_ZEROED(op->summands, count));
  for (int32_t t = 0; t < count; t++) {
    SS_CHECK(join(terms[t], *made));
    (*made)->bytes += bytes_of(terms[t]);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_operator_create_unplanned(starsolve_context *context, starsolve_status status,
                                              int32_t count, ss_term *const *terms,
                                              bool has_identity, starsolve_matrix **op) {
  *op = NULL;
  SS_TRY(ss_ranks_agree(context, status ? status : begin(context, count, terms, op)));
  ss_operator *state = (*op)->state;
  state->has_identity = has_identity;
  SS_TRY(ss_operator_constrain(*op));
  (*op)->hermitian = state->same_constraints;
  for (int32_t t = 0; t < count; t++)
    (*op)->hermitian &= terms[t]->signature.symmetric;
done:
  return ss_matrix_destroy_on_failure(status, op);
}

starsolve_status ss_operator_create(starsolve_context *context, starsolve_status status,
                                    int32_t count, ss_term *const *terms, bool has_identity,
                                    double start, starsolve_matrix **op) {
  SS_CHECK(ss_operator_create_unplanned(context, status, count, terms, has_identity, op));
  ss_operator *state = (*op)->state;
  state->seconds = ss_clock_seconds() - start;
  return ss_matrix_destroy_on_failure(ss_operator_open(*op, ss_plan_default_use(*op), &state->map),
                                      op);
}

starsolve_status starsolve_operator_create(const starsolve_function *function,
                                           starsolve_scalar scalar, int64_t field_count,
                                           const starsolve_field *fields, const char *options,
                                           starsolve_matrix **op) {
  SS_REQUIRE_RESULT(op);
  SS_REQUIRE(function);
  const double start = ss_clock_seconds();
  ss_term *term = NULL;
  starsolve_status status = ss_term_create(function, scalar, field_count, fields, options, &term);
  status = ss_operator_create(function->context, status, 1, &term, true, start, op);
  ss_term_release(term);
  return status;
}

static starsolve_status add_terms(const starsolve_matrix *first, const starsolve_matrix *part,
                                  ss_term ***terms, int64_t *count, int64_t *capacity) {
  SS_CHECK(ss_operator_check(part, "starsolve_operator_create_sum"));
  const ss_operator *op = part->state;
  if (part->context != first->context || part->scalar != first->scalar)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the operators of a sum need one context and one type, such as the first's %s",
                    ss_scalar_name(first->scalar));
  SS_CHECK(ss_memory_grow(terms, capacity, *count + op->count, sizeof(ss_term *)));
  for (int32_t m = 0; m < op->count; m++)
    (*terms)[(*count)++] = op->summands[m].term;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_operator_create_sum(int64_t count, starsolve_matrix *const *parts,
                                               starsolve_matrix **op) {
  SS_REQUIRE_RESULT(op);
  SS_REQUIRE(parts);
  if (count < 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a sum cannot have %" PRId64 " operators", count);
  SS_CHECK(ss_operator_check(parts[0], __func__));
  const double start = ss_clock_seconds();
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_term **terms = NULL;
  int64_t term_count = 0, capacity = 0;
  bool has_identity = false;
  for (int64_t p = 0; !status && p < count; p++) {
    status = add_terms(parts[0], parts[p], &terms, &term_count, &capacity);
    has_identity |= !status && ((const ss_operator *)parts[p]->state)->has_identity;
  }
  status = ss_ranks_agree_on(parts[0]->context, status, "the operators in a sum", &term_count, 1);
  status = ss_operator_create(parts[0]->context, status, (int32_t)term_count, terms, has_identity,
                              start, op);
  ss_free(terms);
  return status;
}

starsolve_status starsolve_operator_update(starsolve_matrix *op) {
  SS_CHECK(ss_operator_check(op, __func__));
  const ss_operator *state = op->state;
  for (int32_t m = 0; m < state->count; m++) {
    ss_term *term = state->summands[m].term;
    pthread_mutex_lock(&term->mutex);
    for (int64_t u = 0; u < term->user_count; u++)
      term->users[u]->version++;
    pthread_mutex_unlock(&term->mutex);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_parameters(const ss_operator *op, int64_t count,
                                         const double *values) {
  if (op->count > 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a sum has no parameters; set those of its parts");
  if (count < 0 || count > SS_PARAMETERS)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a function has up to %d parameters, not %" PRId64,
                    SS_PARAMETERS, count);
  if (count > 0 && !values)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array values is NULL");
  for (int32_t k = 0; k < count; k++)
    if (!isfinite(values[k]))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "parameter %d is %g", k, values[k]);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_operator_set_parameters(starsolve_matrix *op, int64_t count,
                                                   const double *values) {
  SS_CHECK(ss_operator_check(op, __func__));
  if (op->discretization)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "this operator is a problem's; change it with starsolve_problem_set_material");
  SS_CHECK(ss_ranks_agree(op->context, check_parameters(op->state, count, values)));
  ss_term *term = ((ss_operator *)op->state)->summands[0].term;
  for (int32_t k = 0; k < count; k++)
    term->parameters[k] = values[k];
  ss_term_publish_parameters(term);
  return starsolve_operator_update(op);
}
