/* Checks of the arguments that several calls on a solver take. */
#include "src/base/hash.h"
#include "src/base/memory.h"
#include "src/engine/engine.h"

#include <inttypes.h>

starsolve_status ss_solver_check_transposition(starsolve_transposition transposition) {
  if ((uint32_t)transposition <= STARSOLVE_ADJOINT)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "%d is not a transposition; give STARSOLVE_PLAIN, _TRANSPOSED or _ADJOINT",
                  (int)transposition);
}

starsolve_status ss_solver_check_solve(const char *call, const starsolve_matrix *matrix,
                                       starsolve_transposition transposition,
                                       const starsolve_vector *b, const starsolve_vector *x) {
  SS_CHECK(ss_solver_check_transposition(transposition));
  if (!b || !x)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: %s is NULL", call, b ? "x" : "b");
  SS_CHECK(
      ss_vector_check_layout(b, "the right-hand side", matrix->scalar, matrix->rows, b->columns));
  SS_CHECK(ss_vector_check_layout(x, "the solution", matrix->scalar, matrix->rows, b->columns));
  SS_CHECK(ss_vector_check_free(x, "the solution", true));
  if (matrix->kind->check)
    SS_CHECK(matrix->kind->check(matrix, b, x));
  if (ss_vectors_overlap(b, x) && !ss_vectors_coincide(b, x))
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT,
        "the solution overlaps the right-hand side in part; it must be the same or apart");
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_solver_refuse_right_side(const starsolve_solver *solver,
                                             const starsolve_vector *b, int64_t column) {
  const int32_t base = ss_index_base(solver->matrix->flags);
  const char *values =
      (const char *)ss_slab_acquire(b->slab, STARPU_R) + ss_vector_span(b, column).offset;
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int64_t row = 0; row < b->rows && !status; row++) {
    const ss_number value = ss_scalar_load(b->scalar, values, row);
    if (!isfinite(hypot(value.real, value.imaginary)))
      status = SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                        "the right-hand side is %s at row %" PRId64 " of column %" PRId64
                        ", counting from %d",
                        isnan(value.real) || isnan(value.imaginary) ? "NaN" : "infinite",
                        b->layout.first + row + base, column + base, base);
  }
  ss_slab_release(b->slab);
  SS_CHECK(ss_ranks_agree(b->context, status));
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "the right-hand side is not finite");
}

starsolve_status ss_solver_copy_unknowns(const starsolve_solver *solver, uint32_t flags,
                                         int32_t count, const void *given, const char *name,
                                         int32_t **copy) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int64_t n = solver->matrix->rows.total, base = ss_index_base(flags);
  int32_t *seen_at = NULL;
  ss_array list = {0};
  SS_TRY(ss_array_open(given, count, ss_index_size(flags), name, &list));
  SS_TRY(SS_NEW(*copy, count));
  SS_TRY(SS_NEW_ZEROED(seen_at, n));
  for (int32_t k = 0; k < count; k++) {
    const int64_t unknown = ss_index_at(list.data, flags, k);
    if (unknown < base || unknown - base >= n)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s[%d] is %" PRId64 ", but the unknowns run from %" PRId64 " to %" PRId64,
                      name, k, unknown, base, n - 1 + base));
    const int32_t v = (*copy)[k] = (int32_t)(unknown - base);
    if (seen_at[v])
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s[%d] and %s[%d] are both %" PRId64 "; each unknown must come once", name,
                      seen_at[v] - 1, name, k, unknown));
    seen_at[v] = k + 1;
  }
done:
  ss_free(list.copy);
  ss_free(seen_at);
  return status;
}

starsolve_status ss_solver_agree_on_unknowns(const starsolve_solver *solver,
                                             starsolve_status status, const char *what,
                                             const int32_t *unknowns, int64_t count) {
  const int64_t digest = status ? 0 : ss_hash(0, unknowns, (size_t)count * sizeof *unknowns);
  return ss_ranks_agree_on(solver->matrix->context, status, what, (int64_t[]){count, digest}, 2);
}
