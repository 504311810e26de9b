/* A problem's matrix, vectors and solver. The unknown x is u less its Dirichlet values, so the
 * residual is made of forces alone, and a tolerance means the same in any units. */
#include "src/base/memory.h"
#include "src/engine/engine.h"
#include "src/matrix/matrix.h"
#include "src/precond/precond.h"
#include "src/space/problem/problem.h"
#include "src/task/runtime/trace.h"

/* Periodic sides cannot change u where it is given on the whole boundary. */
static starsolve_status check_periodic(const starsolve_problem *problem) {
  uint32_t fixed = 0;
  for (int64_t k = 0; k < problem->count; k++)
    if (problem->data[k].kind == SS_DIRICHLET && problem->data[k].group == SS_EVERYWHERE)
      fixed |= problem->data[k].components;
  return fixed == (1U << problem->space->components) - 1
             ? STARSOLVE_SUCCESS
             : ss_space_refuse_periodic(problem->space->mesh);
}

static starsolve_status build_matrix(starsolve_problem *problem) {
  if (problem->matrix)
    return STARSOLVE_SUCCESS;
  SS_PHASE("build");
  SS_CHECK(check_periodic(problem));
  const starsolve_space *space = problem->space;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_weak_form *form = NULL;
  SS_TRY(ss_ranks_agree(space->context,
                        ss_form_create(space, problem->equation, problem->function, &form)));
  SS_TRY(ss_dirichlet_mark(problem, form));
  SS_TRY(ss_form_check_nonsingular(form));
  SS_TRY(ss_materials_take(problem, form));
  SS_TRY(ss_form_survey(form));
  SS_TRY(form->discretization.level(&form->discretization, space->nodes.degree, STARSOLVE_F64, NULL,
                                    &problem->matrix));
  problem->matrix->discretization = &form->discretization;
done:
  if (status && form)
    form->discretization.destroy(&form->discretization);
  return status;
}

static starsolve_status build_vectors(const starsolve_problem *problem, starsolve_vector **b,
                                      starsolve_vector **g) {
  SS_PHASE("build");
  const starsolve_space *space = problem->space;
  const ss_weak_form *form = (const ss_weak_form *)problem->matrix->discretization;
  double *loads = NULL, *lifting = NULL;
  starsolve_status status = SS_NEW_ZEROED(lifting, ss_space_local_values(space));
  if (!status)
    status = SS_NEW_ZEROED(loads, ss_space_local_values(space));
  SS_TRY(ss_ranks_agree(space->context, status));
  SS_TRY(ss_dirichlet_values(problem, form, lifting));
  if (b)
    SS_TRY(ss_space_vector(space, ss_loads_add(problem, form, lifting, loads), loads, b));
  if (g)
    SS_TRY(ss_space_vector(space, status, lifting, g));
done:
  ss_free(loads);
  ss_free(lifting);
  return b ? ss_vector_destroy_on_failure(status, b) : status;
}

starsolve_status starsolve_problem_get_system(starsolve_problem *problem, starsolve_matrix **matrix,
                                              starsolve_vector **b, starsolve_vector **g) {
  if (matrix)
    *matrix = NULL;
  if (b)
    *b = NULL;
  if (g)
    *g = NULL;
  SS_REQUIRE(problem);
  SS_CHECK(ss_ranks_agree_on(problem->space->context, STARSOLVE_SUCCESS,
                             "the vectors that are wanted", (int64_t[]){!b, !g}, 2));
  SS_CHECK(build_matrix(problem));
  if (b || g)
    SS_CHECK(build_vectors(problem, b, g));
  if (matrix)
    *matrix = ss_matrix_retain(problem->matrix);
  return STARSOLVE_SUCCESS;
}

/* Collective. The solver of a sparse matrix is a direct one unless its options say otherwise. */
static bool needs_entries(const starsolve_problem *problem, const ss_options *options) {
  ss_place place = SS_ON_CPU;
  if (options->method == SS_METHOD_AUTO && options->precond == SS_PRECOND_AUTO) {
    ss_context_allowed_place(options, &place); /* the solver reports a failure */
    return ss_form_strategy((const ss_weak_form *)problem->matrix->discretization, place,
                            SS_FACTOR_WHOLE) == SS_FACTOR_WHOLE;
  }
  const bool is_direct =
      options->method != SS_METHOD_AUTO && !ss_options_is_iterative(options->method);
  const ss_precond *precond = ss_precond_of(options->precond);
  return is_direct || (precond && precond->needs == SS_NEEDS_SPARSE_MATRIX);
}

static starsolve_status replace_solver(starsolve_problem *problem, const ss_options *options) {
  const starsolve_space *space = problem->space;
  starsolve_matrix *assembled = NULL;
  starsolve_solver *solver = NULL;
  if (needs_entries(problem, options))
    SS_CHECK(ss_form_assemble((ss_weak_form *)problem->matrix->discretization, space->nodes.degree,
                              &assembled));
  const starsolve_status status = ss_ranks_agree(
      space->context, ss_solver_create(assembled ? assembled : problem->matrix, options, &solver));
  starsolve_matrix_destroy(assembled);
  if (!status && problem->solver) {
    solver->monitor = problem->solver->monitor;
    solver->monitor_user = problem->solver->monitor_user;
  }
  starsolve_solver_destroy(status ? solver : problem->solver);
  SS_CHECK(status);
  problem->solver = solver;
  problem->solver_is_current = true;
  return STARSOLVE_SUCCESS;
}

static starsolve_status prepare_solver(starsolve_problem *problem, const char *text) {
  const starsolve_context *context = problem->space->context;
  ss_options options = problem->solver ? problem->solver->options : context->options;
  const starsolve_status status = ss_options_parse(&options, text);
  SS_CHECK(ss_ranks_agree_on(context, status, "the method and the preconditioner",
                             (int64_t[]){options.method, options.precond}, 2));
  SS_CHECK(build_matrix(problem));
  if (!problem->solver || !problem->solver_is_current ||
      needs_entries(problem, &options) != ss_matrix_is_sparse(problem->solver->matrix))
    return replace_solver(problem, &options);
  return starsolve_solver_set_options(problem->solver, text ? text : "");
}

starsolve_status starsolve_problem_get_solver(starsolve_problem *problem,
                                              starsolve_solver **solver) {
  SS_REQUIRE_RESULT(solver);
  SS_REQUIRE(problem);
  SS_CHECK(prepare_solver(problem, NULL));
  problem->solver->references++;
  *solver = problem->solver;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_problem_solve(starsolve_problem *problem, const char *options,
                                         starsolve_vector **u) {
  SS_REQUIRE_RESULT(u);
  SS_REQUIRE(problem);
  starsolve_context *context = problem->space->context;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *b = NULL, *x = NULL;
  SS_TRY(prepare_solver(problem, options));
  SS_TRY(build_vectors(problem, &b, u));
  SS_TRY(starsolve_vector_create(context, STARSOLVE_F64, b->rows, 1, &x));
  SS_TRY(ss_problem_refine(problem, starsolve_solver_solve(problem->solver, b, x), b, x));
  SS_TRY(ss_ranks_agree(context, starsolve_vector_axpy(*u, 1, 0, x)));
done:
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
  return ss_vector_destroy_on_failure(status, u);
}
