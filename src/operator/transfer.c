/* The prolongation of p-multigrid, P = W R_to' B R_from, and its transpose. B evaluates the
 * basis of one space at the nodes of the other, and W divides each row by its multiplicity, so a
 * node gets the mean over its cells. Between continuous spaces on one mesh all cells agree, so
 * there R_to has each node in its first cell alone, and W is the identity. */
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

/* weights = 1 / (the number of cells that have the row). Collective. */
static starsolve_status make_weights(const starsolve_restriction *restriction,
                                     starsolve_scalar scalar, starsolve_vector **weights) {
  const ss_ghosts *rows = &restriction->ghosts;
  starsolve_status status = STARSOLVE_SUCCESS;
  double *sums = NULL;
  SS_TRY(ss_restriction_multiplicity(restriction, ss_scalar_check(scalar), &sums));
  SS_TRY(ss_vector_create(rows->context, scalar, rows->layout, 1, weights));
  for (int64_t i = 0; i < rows->layout.own; i++)
    sums[i] = 1 / SS_MAX(sums[i], 1);
  SS_TRY(
      ss_store_values(rows->context, ss_vector_span(*weights, 0), scalar, rows->layout.own, sums));
done:
  ss_free(sums);
  return ss_ranks_agree(rows->context, status);
}

typedef struct {
  const starsolve_restriction *restriction;
  int64_t *ends;
} reach;

/* One past the last own row of each cell, or 0. */
static starsolve_status find_ends(const void *argument, ss_range run) {
  const reach *work = argument;
  const starsolve_restriction *r = work->restriction;
  for (int32_t cell = run.begin; cell < run.end; cell++) {
    int64_t end = 0;
    for (int32_t n = 0; n < r->nodes; n++) {
      const int64_t row = ss_restriction_row(r, cell, n, 0);
      end = ss_layout_owns(&r->ghosts.layout, row) ? SS_MAX(end, row + r->components) : end;
    }
    work->ends[cell] = end;
  }
  return STARSOLVE_SUCCESS;
}

/* A space numbers its own nodes as its cells meet them, list after list, so a cell is the first to
 * have those from the `end` of all cells before it. */
static starsolve_status drop_repeats(const starsolve_restriction *r, int64_t *end,
                                     starsolve_restriction **made) {
  int64_t *fresh = NULL;
  SS_CHECK(SS_NEW_ZEROED(fresh, r->cells));
  SS_CHECK(ss_restriction_without_repeats(r, fresh, made));
  SS_CHECK(ss_for_items(r->ghosts.context, r->cells, r->nodes, find_ends, &(reach){r, fresh}));
  for (int32_t cell = 0; cell < r->cells; cell++) {
    const int64_t own_end = fresh[cell];
    fresh[cell] = *end;
    *end = SS_MAX(*end, own_end);
  }
  return STARSOLVE_SUCCESS;
}

/* `weights` is NULL if the rows have no repeats. */
typedef struct {
  starsolve_context *context;
  int32_t count;
  const starsolve_field *from, *to;
  starsolve_vector *weights;
  starsolve_scalar scalar;
  const char *options;
} transfer;

/* One piece's term of P, or of its transpose. Collective. */
static starsolve_status make_term(const transfer *work, int32_t piece, bool transposed,
                                  ss_term **term) {
  const starsolve_field *from = &work->from[piece], *to = &work->to[piece];
  starsolve_function *scale = NULL;
  starsolve_basis *basis = NULL;
  starsolve_status status = ss_basis_at_nodes(from->basis, to->basis, &basis);
  if (!status)
    status = ss_function_create_builtin(work->context, "the transfer", &ss_builtin_scale, &scale);
  const starsolve_field fields[] = {
      {transposed ? "v" : "u", from->restriction, basis, NULL},
      {transposed ? "u" : "v", to->restriction, NULL, NULL},
      {"coefficient", ss_restriction_root(to->restriction), NULL, work->weights}};
  SS_TRY(ss_ranks_agree(work->context, status));
  SS_TRY(ss_term_create(scale, work->scalar, work->weights ? 3 : 2, fields, work->options, term));
done:
  starsolve_basis_destroy(basis);
  starsolve_function_destroy(scale);
  return status;
}

static starsolve_status make_sum(const transfer *work, bool transposed, starsolve_matrix **op) {
  const double start = ss_clock_seconds();
  ss_term **terms = ss_memory_allocate(work->count, sizeof(ss_term *), true);
  starsolve_status status =
      ss_ranks_agree(work->context, terms ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY);
  for (int32_t k = 0; !status && k < work->count; k++)
    status = make_term(work, k, transposed, &terms[k]);
  status = ss_operator_create(work->context, status, work->count, terms, false, start, op);
  for (int32_t k = 0; terms && k < work->count; k++)
    ss_term_release(terms[k]);
  ss_free(terms);
  return status;
}

static starsolve_status make_both(const transfer *work, starsolve_matrix **interpolation,
                                  starsolve_matrix **transpose) {
  if (interpolation)
    SS_CHECK(make_sum(work, false, interpolation));
  const starsolve_status status = transpose ? make_sum(work, true, transpose) : STARSOLVE_SUCCESS;
  return interpolation ? ss_matrix_destroy_on_failure(status, interpolation) : status;
}

starsolve_status ss_operator_create_transfer(int32_t count, const starsolve_field *from,
                                             const starsolve_field *to, starsolve_scalar scalar,
                                             const char *options, starsolve_matrix **interpolation,
                                             starsolve_matrix **transpose) {
  starsolve_context *context = to->restriction->ghosts.context;
  starsolve_field *once = NULL;
  int64_t end = 0;
  starsolve_status status = SS_NEW_ZEROED(once, count);
  for (int32_t k = 0; !status && k < count; k++) {
    starsolve_restriction *restriction = NULL;
    status = drop_repeats(to[k].restriction, &end, &restriction);
    once[k] = (starsolve_field){NULL, restriction, to[k].basis, NULL};
  }
  SS_TRY(ss_ranks_agree(context, status));
  SS_TRY(make_both(&(transfer){context, count, from, once, NULL, scalar, options}, interpolation,
                   transpose));
done:
  for (int32_t k = 0; once && k < count; k++)
    starsolve_restriction_destroy((starsolve_restriction *)once[k].restriction);
  ss_free(once);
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
  starsolve_status status = check_spaces(from, to);
  SS_CHECK(ss_ranks_agree_on(from->restriction->ghosts.context, status,
                             "the transfers that are wanted",
                             (int64_t[]){!interpolation, !transpose}, 2));
  transfer work = {to->restriction->ghosts.context, 1, from, to, NULL, scalar, options};
  SS_TRY(make_weights(to->restriction, scalar, &work.weights));
  SS_TRY(make_both(&work, interpolation, transpose));
done:
  starsolve_vector_destroy(work.weights);
  return status;
}
