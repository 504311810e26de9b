/* Interpolation between degrees. Each cell evaluates one space at the nodes of the other, and a
 * node gets the mean of what its cells have for it. */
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

/* One over the multiplicity. Collective. */
static starsolve_status make_shares(const starsolve_restriction *r, starsolve_scalar scalar,
                                    starsolve_vector **shares) {
  const ss_layout layout = r->ghosts.layout;
  starsolve_status status = STARSOLVE_SUCCESS;
  double *counts = NULL;
  SS_TRY(ss_restriction_multiplicity(r, ss_scalar_check(scalar), &counts));
  SS_TRY(ss_vector_create(r->ghosts.context, scalar, layout, 1, shares));
  for (int64_t i = 0; i < layout.own; i++)
    counts[i] = 1 / SS_MAX(counts[i], 1);
  ss_span_store(ss_vector_span(*shares, 0), scalar, layout.own, counts);
done:
  ss_free(counts);
  return ss_ranks_agree(r->ghosts.context, status);
}

static starsolve_status make(const starsolve_function *scale, starsolve_scalar scalar,
                             const starsolve_field fields[3], const char *options,
                             starsolve_matrix **op) {
  const double start = ss_clock_seconds();
  ss_term *term = NULL;
  starsolve_status status = ss_term_create(scale, scalar, 3, fields, options, &term);
  status = ss_operator_create(scale->context, status, 1, &term, false, start, op);
  ss_term_release(term);
  return status;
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
  starsolve_context *context = from->restriction->ghosts.context;
  starsolve_function *scale = NULL;
  starsolve_basis *basis = NULL;
  starsolve_vector *shares = NULL;
  starsolve_status status = check_spaces(from, to);
  if (!status)
    status = ss_basis_at_nodes(from->basis, to->basis, &basis);
  if (!status)
    status = ss_function_create_builtin(context, "the transfer", SS_BUILTIN_SCALE, &scale);
  const starsolve_status all = ss_ranks_agree_on(context, status, "the transfers that are wanted",
                                                 (int64_t[]){!interpolation, !transpose}, 2);
  SS_TRY(all ? all : status);
  SS_TRY(make_shares(to->restriction, scalar, &shares));
  starsolve_field fields[] = {{"u", from->restriction, basis, NULL},
                              {"v", to->restriction, NULL, NULL},
                              {"coefficient", ss_restriction_root(to->restriction), NULL, shares}};
  if (interpolation)
    SS_TRY(make(scale, scalar, fields, options, interpolation));
  fields[0].name = "v";
  fields[1].name = "u";
  if (transpose)
    SS_TRY(make(scale, scalar, fields, options, transpose));
done:
  if (status && interpolation) {
    starsolve_matrix_destroy(*interpolation);
    *interpolation = NULL;
  }
  starsolve_vector_destroy(shares);
  starsolve_basis_destroy(basis);
  starsolve_function_destroy(scale);
  return status;
}
