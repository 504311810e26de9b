/* The engine for method=ldlt on a dense matrix. A sparse solver factors a copy, as a single front,
 * and so gives the inertia and symmetric factors. New values reach the copy through the host. */
#include "src/base/memory.h"
#include "src/direct/dense/engine.h"
#include "src/matrix/sparse/compress.h"

#include <starsolve/dense.h>

typedef struct {
  starsolve_solver *inner;
  int64_t version; /* of the values in its matrix */
} ldlt_state;

starsolve_solver *ss_dense_ldlt_inner(const starsolve_solver *solver) {
  return solver->state ? ((const ldlt_state *)solver->state)->inner : NULL;
}

static void reset(starsolve_solver *solver) {
  starsolve_solver_destroy(ss_dense_ldlt_inner(solver));
  ss_free(solver->state);
  solver->state = NULL;
}

/* From values by rows. */
static starsolve_status create_copy(const starsolve_matrix *matrix, const void *values,
                                    starsolve_matrix **copy) {
  const int32_t n = (int32_t)matrix->rows.own, base = ss_index_base(matrix->flags);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *starts = NULL, *columns = NULL;
  SS_TRY(SS_NEW(starts, n + 1));
  SS_TRY(SS_NEW(columns, matrix->entries));
  for (int32_t i = 0; i <= n; i++)
    starts[i] = i * n + base;
  for (int32_t p = 0; p < n * n; p++)
    columns[p] = p % n + base;
  const ss_matrix_request request = {
      matrix->scalar, SS_CSR, n, n, 0, starts, columns, values, matrix->flags & STARSOLVE_ONE_BASED,
      true,           true};
  SS_TRY(ss_matrix_from_arrays(matrix->context, status, &request, copy));
done:
  ss_free(starts);
  ss_free(columns);
  return status;
}

static starsolve_status take_values(starsolve_solver *solver, ldlt_state *state) {
  const starsolve_matrix *matrix = solver->matrix;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *copy = NULL;
  char *values = NULL;
  SS_CHECK(
      ss_matrix_check_size(matrix->scalar, matrix->rows.own, matrix->rows.own, matrix->entries));
  SS_CHECK(SS_NEW(values, (int64_t)matrix->bytes));
  SS_TRY(starsolve_matrix_get_dense(matrix, STARSOLVE_ROW_MAJOR, 0, values));
  if (state->inner) {
    SS_TRY(starsolve_matrix_set_values(state->inner->matrix, values));
  } else {
    SS_TRY(create_copy(matrix, values, &copy));
    SS_TRY(ss_solver_create(copy, &solver->options, &state->inner));
  }
  state->version = matrix->version;
done:
  starsolve_matrix_destroy(copy);
  ss_free(values);
  return status;
}

static starsolve_status prepare(starsolve_solver *solver) {
  ldlt_state *state = solver->state;
  if (!state) {
    SS_CHECK(SS_NEW_ZEROED(state, 1));
    solver->state = state;
  }
  if (!state->inner || state->version != solver->matrix->version)
    SS_CHECK(take_values(solver, state));
  state->inner->options = solver->options;
  state->inner->options.ordering = SS_ORDERING_NATURAL;
  state->inner->options.precision = SS_PRECISION_FULL;
  return STARSOLVE_SUCCESS;
}

/* Takes over what a step of the inner solver has come to. */
static starsolve_status conclude(starsolve_solver *solver, starsolve_status status) {
  const ldlt_state *state = solver->state;
  solver->results = state->inner->results;
  solver->stage = state->inner->stage;
  solver->singularity = state->inner->singularity;
  solver->version = state->version;
  for (int32_t on_gpu = 0; on_gpu < 2; on_gpu++)
    solver->sequence.tasks[on_gpu] += atomic_exchange(&state->inner->sequence.tasks[on_gpu], 0);
  return status;
}

static starsolve_status analyse(starsolve_solver *solver) {
  SS_CHECK(prepare(solver));
  return conclude(solver, starsolve_solver_analyse(ss_dense_ldlt_inner(solver)));
}

static starsolve_status factor_begin(starsolve_solver *solver) {
  SS_CHECK(prepare(solver));
  return conclude(solver, starsolve_solver_factor_begin(ss_dense_ldlt_inner(solver)));
}

static starsolve_status factor(starsolve_solver *solver) {
  SS_CHECK(prepare(solver));
  return conclude(solver, starsolve_solver_factor(ss_dense_ldlt_inner(solver)));
}

static starsolve_status solve_as(starsolve_solver *solver, ss_transposition transposition,
                                 const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(prepare(solver));
  return conclude(solver, starsolve_solver_solve_as(ss_dense_ldlt_inner(solver),
                                                    (starsolve_transposition)transposition, b, x));
}

static starsolve_status solve(starsolve_solver *solver, const starsolve_vector *b,
                              starsolve_vector *x) {
  return solve_as(solver, SS_PLAIN, b, x);
}

static starsolve_status open_inverse(starsolve_solver *solver, ss_map **map) {
  starsolve_solver *inner = ss_dense_ldlt_inner(solver);
  return inner->engine->open_inverse(inner, map);
}

static starsolve_status test_singularity(starsolve_solver *solver) {
  return conclude(solver, ss_sparse_engine.test_singularity(ss_dense_ldlt_inner(solver)));
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const ldlt_state *state = solver->state;
  if (!state || !state->inner)
    return;
  state->inner->engine->describe(state->inner, description);
  if (state->version == solver->matrix->version)
    return;
  description->log_abs_det = description->sign_real = description->sign_imaginary = NAN;
  description->positive = description->negative = description->zero = description->rank = NAN;
}

const ss_engine ss_dense_ldlt_engine = {.analyse = analyse,
                                        .factor_begin = factor_begin,
                                        .factor = factor,
                                        .solve = solve,
                                        .solve_as = solve_as,
                                        .open_inverse = open_inverse,
                                        .test_singularity = test_singularity,
                                        .reset = reset,
                                        .describe = describe};
