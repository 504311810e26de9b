/* What must hold across the terms of an operator: its constraints are the union of those of all
 * active fields, and no passive vector that is written overlaps another. */
#include "src/operator/term/sum.h"

#include "src/base/memory.h"
#include "src/vector/vector.h"

#include <string.h>

/* The constraints of one side's own rows. */
typedef struct {
  const bool *rows; /* NULL if no active field has any */
  bool *allocation; /* of them, unless all active fields have one restriction's */
} constraints;

static starsolve_status unite(const ss_operator *op, ss_side side, int64_t rows,
                              constraints *united) {
  for (int32_t m = 0; m < op->count; m++)
    for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
      const ss_binding *binding = &op->summands[m].term->bindings[side][k];
      const bool *constrained = binding->restriction->constrained;
      if (binding->vector || !constrained || constrained == united->rows)
        continue;
      if (!united->rows) {
        united->rows = constrained;
        continue;
      }
      if (!united->allocation) {
        SS_CHECK(SS_NEW(united->allocation, rows));
        united->rows = memcpy(united->allocation, united->rows, (size_t)rows);
      }
      for (int64_t i = 0; i < rows; i++)
        united->allocation[i] |= constrained[i];
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status set_masks(ss_operator *op, ss_side side, const bool *united) {
  for (int32_t m = 0; m < op->count; m++)
    for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
      const ss_binding *binding = &op->summands[m].term->bindings[side][k];
      const ss_ghosts *ghosts = &binding->restriction->ghosts;
      bool **mask = &op->summands[m].masks[side][k];
      if (binding->vector || united == binding->restriction->constrained) {
        *mask = binding->restriction->constrained;
        continue;
      }
      const starsolve_status status = SS_NEW(*mask, ss_ghosts_local_rows(ghosts));
      if (!status)
        memcpy(*mask, united, (size_t)ghosts->layout.own);
      SS_CHECK(ss_ghosts_fetch(ghosts, status, sizeof(bool), *mask));
    }
  return STARSOLVE_SUCCESS;
}

static bool are_equal(const bool *a, const bool *b, int64_t rows) {
  if (a && b)
    return a == b || memcmp(a, b, (size_t)rows) == 0;
  return ss_next_set(a ? a : b, 0, rows) == rows;
}

static starsolve_status find_identity_rows(ss_operator *op, constraints in, constraints out,
                                           int64_t rows) {
  op->identity_rows = in.rows;
  if (in.rows == out.rows)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(op->storage, rows));
  for (int64_t i = 0; i < rows; i++)
    op->storage[i] = in.rows[i] && out.rows[i];
  op->identity_rows = op->storage;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_operator_constrain(starsolve_matrix *matrix) {
  ss_operator *op = matrix->state;
  const int64_t rows = matrix->rows.own;
  constraints in = {0}, out = {0};
  starsolve_status status = unite(op, SS_IN, matrix->columns.own, &in);
  if (!status)
    status = unite(op, SS_OUT, rows, &out);
  const int64_t kinds[] = {!!in.rows + !!in.allocation, !!out.rows + !!out.allocation};
  SS_TRY(ss_ranks_agree_on(matrix->context, status, "the fields that have constraints", kinds, 2));
  SS_TRY(set_masks(op, SS_IN, in.rows));
  SS_TRY(set_masks(op, SS_OUT, out.rows));

  const bool is_square = op->has_active[SS_IN] && op->has_active[SS_OUT] &&
                         matrix->rows.signature == matrix->columns.signature;
  op->same_constraints = ss_ranks_combine(matrix->context, SS_REDUCE_MIN,
                                          is_square && are_equal(in.rows, out.rows, rows));
  if (is_square && op->has_identity && in.rows && out.rows)
    status = find_identity_rows(op, in, out, rows);
  SS_TRY(ss_ranks_agree(matrix->context, status));
done:
  ss_free(in.allocation);
  ss_free(out.allocation);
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
