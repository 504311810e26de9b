/* Estimates the condition number |A| |A^-1| by Hager's method with Higham's safeguards, as LAPACK's
 * xLACN2 does. Every solve gives a lower bound on |A^-1|, and the largest is taken. On several
 * ranks, all run the same steps on whole vectors. */
#include "src/base/memory.h"
#include "src/direct/query/queries.h"

typedef struct {
  starsolve_solver *solver;
  starsolve_transposition forms[2]; /* whose 1-norm is wanted, and its adjoint */
  int64_t n;
  double unit; /* of right-hand sides: between 1 and |A|, so neither x nor A x overflows early */
  starsolve_vector *vector;
  char *values;
} estimator;

static double complex value_at(const estimator *work, int64_t i) {
  return ss_complex_load(work->vector->scalar, work->values, i);
}

static void set_value(const estimator *work, int64_t i, double complex value) {
  ss_complex_store(work->vector->scalar, work->values, i, work->unit * value);
}

/* Replaces the values by a solution, and gives its 1-norm in units. */
static starsolve_status solve(const estimator *work, bool adjoint, double *norm) {
  starsolve_solver *solver = work->solver;
  SS_CHECK(
      ss_ranks_agree(solver->group, starsolve_vector_set_values(work->vector, 0, work->values)));
  bool overflows = false;
  const starsolve_status status =
      ss_queries_solve(solver, work->forms[adjoint], work->vector, &overflows);
  *norm = INFINITY;
  if (overflows)
    return STARSOLVE_SUCCESS;
  SS_CHECK(status);
  SS_CHECK(
      ss_ranks_agree(solver->group, starsolve_vector_get_values(work->vector, 0, work->values)));
  *norm = 0;
  for (int64_t i = 0; i < work->n; i++)
    *norm += cabs(value_at(work, i)) / work->unit;
  return STARSOLVE_SUCCESS;
}

/* One step of gradient ascent: z = A^-H sign(y), j = argmax |z(j)|, y = A^-1 e(j). */
static starsolve_status ascend(const estimator *work, int64_t *peak, double *norm) {
  for (int64_t i = 0; i < work->n; i++) {
    const double complex value = value_at(work, i);
    set_value(work, i, value == 0 ? 1 : value / cabs(value));
  }
  double slopes = 0;
  SS_CHECK(solve(work, true, &slopes));
  if (isinf(slopes)) {
    *norm = slopes;
    return STARSOLVE_SUCCESS;
  }
  int64_t next = SS_MAX(*peak, 0);
  double steepest = cabs(value_at(work, next));
  for (int64_t i = 0; i < work->n; i++)
    if (cabs(value_at(work, i)) > steepest)
      steepest = cabs(value_at(work, next = i));
  if (next == *peak)
    return STARSOLVE_SUCCESS;
  *peak = next;
  for (int64_t i = 0; i < work->n; i++)
    set_value(work, i, i == next);
  return solve(work, false, norm);
}

static starsolve_status estimate(const estimator *work, double *best) {
  const int32_t most_steps = 4;
  const double n = (double)work->n;
  double norm = 0;
  for (int64_t i = 0; i < work->n; i++)
    set_value(work, i, 1);
  SS_CHECK(solve(work, false, &norm));
  *best = norm /= n;
  for (int64_t step = 0, peak = -1; step < most_steps && isfinite(norm); step++) {
    SS_CHECK(ascend(work, &peak, &norm));
    if (norm <= *best)
      break;
    *best = norm;
  }
  if (work->n == 1 || isinf(*best))
    return STARSOLVE_SUCCESS;
  /* Alternating signs catch the matrices whose large entries cancel in every step above. */
  for (int64_t i = 0; i < work->n; i++)
    set_value(work, i, (i % 2 ? -1 : 1) * (1 + (double)i / (n - 1)));
  SS_CHECK(solve(work, false, &norm));
  *best = fmax(*best, norm / (1.5 * n));
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_request(starsolve_norm norm, const double *condition) {
  if (!condition)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "starsolve_solver_estimate_condition: condition is NULL");
  if (norm == STARSOLVE_NORM_1 || norm == STARSOLVE_NORM_INFINITY)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the condition cannot be estimated in the norm %d; give STARSOLVE_NORM_1 or "
                  "_INFINITY",
                  (int)norm);
}

starsolve_status starsolve_solver_estimate_condition(starsolve_solver *solver, starsolve_norm norm,
                                                     double *condition) {
  SS_REQUIRE(solver);
  const starsolve_matrix *matrix = solver->matrix;
  const bool by_rows = norm == STARSOLVE_NORM_INFINITY;
  estimator work = {.n = matrix->rows.total};
  double size = 0, inverse_size = 0;
  starsolve_status status = check_request(norm, condition);
  SS_CHECK(ss_ranks_agree_on(matrix->context, status, "the norm", &(int64_t){norm}, 1));
  SS_CHECK(ss_queries_factor(solver, status, &work.solver));
  if (work.n == 0) {
    *condition = 1;
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(starsolve_matrix_norm(matrix, norm, &size));
  work.forms[!by_rows] = STARSOLVE_ADJOINT;
  work.forms[by_rows] = STARSOLVE_PLAIN;
  work.unit = sqrt(size);
  status = ss_solver_keep_vector(work.solver, matrix->scalar, work.n, 1, &work.vector);
  status = status ? status : SS_NEW(work.values, ss_vector_bytes(work.vector));
  SS_TRY(ss_ranks_agree(matrix->context, status));
  SS_TRY(estimate(&work, &inverse_size));
  *condition = size * inverse_size;
done:
  starsolve_vector_destroy(work.vector);
  ss_free(work.values);
  return status;
}
