/* What must hold across the terms of an operator: its constraints are the union of those of all
 * active fields, and no passive vector that is written overlaps another. */
#include "src/operator/term/sum.h"

#include "src/base/memory.h"
#include "src/vector/vector.h"

#include <string.h>

/* NULL if no active field of that side has any. */
static starsolve_status unite(const ss_operator *op, ss_side side, int64_t rows, bool **united) {
  for (int32_t m = 0; m < op->count; m++)
    for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
      const ss_binding *binding = &op->summands[m].term->bindings[side][k];
      const bool *constrained = binding->restriction->constrained;
      if (binding->vector || !constrained)
        continue;
      if (!*united)
        SS_CHECK(SS_NEW_ZEROED(*united, rows));
      for (int64_t i = ss_next_set(constrained, 0, rows); i < rows;
           i = ss_next_set(constrained, i + 1, rows))
        (*united)[i] = true;
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status set_masks(ss_operator *op, ss_side side, const bool *united) {
  for (int32_t m = 0; m < op->count; m++)
    for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
      const ss_binding *binding = &op->summands[m].term->bindings[side][k];
      const ss_ghosts *ghosts = &binding->restriction->ghosts;
      bool **mask = &op->summands[m].masks[side][k];
      if (binding->vector)
        *mask = binding->restriction->constrained;
      if (binding->vector || !united)
        continue;
      const starsolve_status status = SS_NEW(*mask, ss_ghosts_local_rows(ghosts));
      if (!status)
        memcpy(*mask, united, (size_t)ghosts->layout.own);
      SS_CHECK(ss_ghosts_fetch(ghosts, status, sizeof(bool), *mask));
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_operator_constrain(starsolve_matrix *matrix) {
  ss_operator *op = matrix->state;
  bool *in = NULL, *out = NULL;
  starsolve_status status = unite(op, SS_IN, matrix->columns.own, &in);
  if (!status)
    status = unite(op, SS_OUT, matrix->rows.own, &out);
  SS_TRY(ss_ranks_agree_on(matrix->context, status, "the fields that have constraints",
                           (int64_t[]){in != NULL, out != NULL}, 2));
  SS_TRY(set_masks(op, SS_IN, in));
  SS_TRY(set_masks(op, SS_OUT, out));

  const bool is_square = op->has_active[SS_IN] && op->has_active[SS_OUT] &&
                         matrix->rows.signature == matrix->columns.signature;
  const int64_t rows = matrix->rows.own;
  const bool differ = !is_square || (in && out ? memcmp(in, out, (size_t)rows) != 0
                                               : ss_next_set(in ? in : out, 0, rows) < rows);
  op->same_constraints = ss_ranks_combine(matrix->context, SS_REDUCE_MAX, differ) == 0;
  if (is_square && op->has_identity && in && out) {
    for (int64_t i = 0; differ && i < rows; i++)
      out[i] &= in[i];
    op->identity_rows = out;
    out = NULL;
  }
done:
  ss_free(in);
  ss_free(out);
  return status;
}

/* A passive field that overlaps `vector`, or NULL. Several terms may write to `spared`. */
static const ss_binding *find_overlap(const ss_operator *op, const starsolve_vector *vector,
                                      ss_side first_side, const starsolve_vector *spared) {
  for (int32_t m = 0; vector && m < op->count; m++)
    for (ss_side side = first_side; side <= SS_OUT; side++)
      for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
        const ss_binding *binding = &op->summands[m].term->bindings[side][k];
        if (binding->vector && (side == SS_IN || binding->vector != spared) &&
            ss_vectors_overlap(binding->vector, vector))
          return binding;
      }
  return NULL;
}

starsolve_status ss_operator_check_passive(const starsolve_matrix *matrix,
                                           const starsolve_vector *x, const starsolve_vector *y) {
  const ss_operator *op = matrix->state;
  const ss_binding *clash = find_overlap(op, x, SS_OUT, NULL);
  clash = clash ? clash : find_overlap(op, y, SS_IN, NULL);
  for (int32_t m = 0; m < op->count; m++)
    for (ss_side side = SS_IN; side <= SS_OUT; side++)
      for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
        const ss_binding *binding = &op->summands[m].term->bindings[side][k];
        if (binding->vector)
          SS_CHECK(ss_vector_check_free(binding->vector, binding->name, side == SS_OUT));
        if (side == SS_OUT && !clash)
          clash = find_overlap(op, binding->vector, SS_IN, binding->vector);
      }
  return clash ? SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                          "the vector of '%s' overlaps another, and one of the two is written",
                          clash->name)
               : STARSOLVE_SUCCESS;
}
