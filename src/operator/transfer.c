/* The prolongation of p-multigrid, P = W R_to' B R_from, and its transpose. B evaluates the
 * basis of one space at the nodes of the other, and W divides each row by its multiplicity, so a
 * node gets the mean over its cells. */
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/operator/operator.h"
#include "src/vector/vector.h"

static starsolve_status check_spaces(const starsolve_field *from, const starsolve_field *to) {
  if (!to || !to->restriction || !from->basis || !to->basis)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "both spaces of a transfer need a restriction and a basis");
  if (!from->basis->cell || from->basis->cell != to->basis->cell)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a transfer needs Lagrange bases on the same kind of cell");
  if (to->restriction->ghosts.context != from->restriction->ghosts.context)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the spaces of a transfer are of different contexts");
  const starsolve_field *spaces[] = {from, to};
  for (int32_t k = 0; k < 2; k++)
    if (spaces[k]->restriction->nodes != spaces[k]->basis->tables.nodes)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the space '%s' has %d nodes in its restriction, but %d in its basis",
                      k ? "to" : "from", spaces[k]->restriction->nodes,
                      spaces[k]->basis->tables.nodes);
  if (from->restriction->cells != to->restriction->cells ||
      from->restriction->components != to->restriction->components)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a transfer cannot go from %d cells with %d components to %d with %d",
                    from->restriction->cells, from->restriction->components, to->restriction->cells,
                    to->restriction->components);
  return STARSOLVE_SUCCESS;
}

static void invert(const void *argument, int64_t first, int64_t end) {
  double *counts = *(double *const *)argument;
  for (int64_t i = first; i < end; i++)
    counts[i] = 1 / SS_MAX(counts[i], 1);
}

/* weights = 1 / (the number of cells of all pieces that have the row). Collective. */
static starsolve_status make_weights(int32_t count, const starsolve_field *to,
                                     starsolve_scalar scalar, starsolve_vector **weights) {
  const ss_ghosts *rows = &to->restriction->ghosts;
  starsolve_status status = STARSOLVE_SUCCESS;
  double *sums = NULL, *more = NULL;
  SS_TRY(ss_restriction_multiplicity(to->restriction, ss_scalar_check(scalar), &sums));
  for (int32_t k = 1; k < count; k++) {
    ss_free(more);
    SS_TRY(ss_restriction_multiplicity(to[k].restriction, status, &more));
    for (int64_t i = 0; i < rows->layout.own; i++)
      sums[i] += more[i];
  }
  SS_TRY(ss_vector_create(rows->context, scalar, rows->layout, 1, weights));
  SS_TRY(ss_for_numbers(rows->context, rows->layout.own, invert, &sums));
  SS_TRY(
      ss_store_values(rows->context, ss_vector_span(*weights, 0), scalar, rows->layout.own, sums));
done:
  ss_free(sums);
  ss_free(more);
  return ss_ranks_agree(rows->context, status);
}

/* One piece's term of P, or of its transpose. Collective. */
static starsolve_status make_term(const starsolve_field *from, const starsolve_field *to,
                                  starsolve_vector *weights, bool transposed, const char *options,
                                  ss_term **term) {
  starsolve_function *scale = NULL;
  starsolve_basis *basis = NULL;
  starsolve_status status = ss_basis_at_nodes(from->basis, to->basis, &basis);
  if (!status)
    status =
        ss_function_create_builtin(weights->context, "the transfer", &ss_builtin_scale, &scale);
  const starsolve_field fields[] = {
      {transposed ? "v" : "u", from->restriction, basis, NULL},
      {transposed ? "u" : "v", to->restriction, NULL, NULL},
      {"coefficient", ss_restriction_root(to->restriction), NULL, weights}};
  SS_TRY(ss_ranks_agree(weights->context, status));
  SS_TRY(ss_term_create(scale, weights->scalar, 3, fields, options, term));
done:
  starsolve_basis_destroy(basis);
  starsolve_function_destroy(scale);
  return status;
}

static starsolve_status make_sum(int32_t count, const starsolve_field *from,
                                 const starsolve_field *to, starsolve_vector *weights,
                                 bool transposed, const char *options, starsolve_matrix **op) {
  const double start = ss_clock_seconds();
  ss_term **terms = ss_memory_allocate(count, sizeof(ss_term *), true);
  starsolve_status status =
      ss_ranks_agree(weights->context, terms ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY);
  for (int32_t k = 0; !status && k < count; k++)
    status = make_term(&from[k], &to[k], weights, transposed, options, &terms[k]);
  status = ss_operator_create(weights->context, status, count, terms, false, start, op);
  for (int32_t k = 0; terms && k < count; k++)
    ss_term_release(terms[k]);
  ss_free(terms);
  return status;
}

starsolve_status ss_operator_create_transfer(int32_t count, const starsolve_field *from,
                                             const starsolve_field *to, starsolve_scalar scalar,
                                             const char *options, starsolve_matrix **interpolation,
                                             starsolve_matrix **transpose) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *weights = NULL;
  SS_TRY(make_weights(count, to, scalar, &weights));
  if (interpolation)
    SS_TRY(make_sum(count, from, to, weights, false, options, interpolation));
  if (transpose)
    SS_TRY(make_sum(count, from, to, weights, true, options, transpose));
done:
  starsolve_vector_destroy(weights);
  return interpolation ? ss_matrix_destroy_on_failure(status, interpolation) : status;
}

starsolve_status starsolve_operator_create_transfer(const starsolve_field *from,
                                                    const starsolve_field *to,
                                                    starsolve_scalar scalar, const char *options,
                                                    starsolve_matrix **interpolation,
                                                    starsolve_matrix **transpose) {
  if (interpolation)
    *interpolation = NULL;
  if (transpose)
    *transpose = NULL;
  SS_REQUIRE(from);
  SS_REQUIRE(from->restriction);
  const starsolve_status status = check_spaces(from, to);
  SS_CHECK(ss_ranks_agree_on(from->restriction->ghosts.context, status,
                             "the transfers that are wanted",
                             (int64_t[]){!interpolation, !transpose}, 2));
  return ss_operator_create_transfer(1, from, to, scalar, options, interpolation, transpose);
}
