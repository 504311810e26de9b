/* Iterative solvers over the caller's own code and solvers, and what they refuse. */
#include "src/base/memory.h"
#include "src/task/context.h"
#include "tests/krylov/problem.h"

#include <starpu.h>

typedef struct {
  problem *p;
  int calls, fail_at, nan_at;
} counted;

static starsolve_status multiply_on_host(const starsolve_vector *x, starsolve_vector *y,
                                         void *user) {
  counted *work = user;
  double *values = zeros((size_t)work->p->rows, sizeof *values);
  MUST(starsolve_vector_get_values(x, 0, values));
  double complex *product = product_of(work->p, values);
  work->calls++;
  for (int i = 0; i < work->p->rows; i++)
    values[i] = work->calls == work->nan_at ? NAN : creal(product[work->p->first + i]);
  MUST(starsolve_vector_set_values(y, 0, values));
  free(product);
  free(values);
  return work->calls == work->fail_at && rank == ranks - 1 ? STARSOLVE_ERROR_FILE
                                                           : STARSOLVE_SUCCESS;
}

static starsolve_status multiply_by_tasks(const starsolve_vector *x, starsolve_vector *y,
                                          void *matrix) {
  return starsolve_matrix_apply(matrix, x, y);
}

/* Another multiple of the identity at every call. */
static starsolve_status scale_anyhow(const starsolve_vector *x, starsolve_vector *y, void *calls) {
  return starsolve_vector_axpby(y, 1 + ++*(int *)calls % 3, 0, x, 0, 0);
}

static starsolve_status give_ones(const starsolve_vector *x, starsolve_vector *y, void *unused) {
  (void)x, (void)unused;
  return starsolve_vector_fill(y, 1, 0);
}

static void check_affine(starsolve_context *context) {
  double x[] = {0, 0};
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_callback(context, STARSOLVE_F64, 2, 2, give_ones, NULL, 0, &matrix));
  starsolve_solver *solver = solver_with(matrix, "method=gmres");
  all_fail(starsolve_solver_solve_array(solver, 1, x, x), STARSOLVE_ERROR_ARGUMENT, "not linear",
           "%s: zero does not solve A x = 0 if A is not linear", device);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void check_callbacks(starsolve_context *context) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 90);
  counted work = {&p, 0, 0, 0};
  starsolve_matrix *on_host = NULL, *by_tasks = NULL, *varying = NULL;
  int calls = 0;
  MUST(starsolve_matrix_create_callback(context, STARSOLVE_F64, p.rows, p.rows, multiply_on_host,
                                        &work, STARSOLVE_HERMITIAN, &on_host));
  MUST(starsolve_matrix_create_callback(context, STARSOLVE_F64, p.rows, p.rows, multiply_by_tasks,
                                        p.matrix, 0, &by_tasks));
  MUST(starsolve_matrix_create_callback(context, STARSOLVE_F64, p.rows, p.rows, scale_anyhow,
                                        &calls, STARSOLVE_VARYING, &varying));
  starsolve_solver *solver = solver_with(on_host, "method=auto");
  MUST(starsolve_solver_factor(solver));
  all_ok(work.calls == 3, "%s: the set-up finds a callback's row sizes in three products", device);
  work.calls = 0;
  MUST(solve(solver, &p));
  const double plain = number_of(solver, "iterations");
  all_ok(residual_of(&p) <= 1e-8 && text_is(solver, "method", "cg") && work.calls == plain + 1,
         "%s: a Hermitian callback gets CG, with one product more than iterations", device);
  MUST(starsolve_solver_set_options(solver, "precond=ic"));
  all_fail(solve(solver, &p), STARSOLVE_ERROR_UNSUPPORTED, "callback",
           "it has no entries for IC(0)");
  MUST(starsolve_solver_set_precond_source(solver, p.matrix));
  MUST(solve(solver, &p));
  all_ok(residual_of(&p) <= 1e-8 && number_of(solver, "iterations") < plain,
         "but another matrix can give them");
  work = (counted){&p, 0, 3, 0};
  all_fail(solve(solver, &p), STARSOLVE_ERROR_FILE, "callback failed",
           "one rank's callback fails the solve on all");
  work = (counted){&p, 0, 0, 3};
  all_fail(solve(solver, &p), STARSOLVE_ERROR_BREAKDOWN, "not finite",
           "NaN from a callback is a failure");
  MUST(solve(solver, &p));
  all_ok(residual_of(&p) <= 1e-8, "and the solver works afterwards");
  starsolve_solver_destroy(solver);

  solver = solver_with(by_tasks, "restart=100");
  MUST(starsolve_solver_set_precond_matrix(solver, varying));
  MUST(solve(solver, &p));
  all_ok(residual_of(&p) <= 1e-8 && text_is(solver, "method", "gmres") &&
             number_of(solver, "iterations") <= plain,
         "a callback may submit tasks, and GMRES turns flexible for a varying preconditioner");
  all_fail(starsolve_solver_set_options(solver, "method=cholesky"), STARSOLVE_ERROR_OPTION,
           "no preconditioner", "a direct method takes no preconditioner");
  starsolve_solver_destroy(solver);
  all_fail(starsolve_solver_create(on_host, "method=cholesky", &solver),
           STARSOLVE_ERROR_UNSUPPORTED, "method=cg", "nor a callback");
  starsolve_matrix_destroy(on_host);
  starsolve_matrix_destroy(by_tasks);
  starsolve_matrix_destroy(varying);
  free_problem(&p);
}

/* The matrix FIVE_VALUES. */
static void multiply_in_codelet(void *buffers[], void *first) {
  const double *x =
      (const double *)STARPU_VECTOR_GET_PTR(buffers[0]);   /* NOLINT(performance-no-int-to-ptr) */
  double *y = (double *)STARPU_VECTOR_GET_PTR(buffers[1]); /* NOLINT(performance-no-int-to-ptr) */
  for (int i = 0; i < (int)STARPU_VECTOR_GET_NX(buffers[1]); i++)
    y[i] = (1 + (*(int *)first + i) % 5) * x[i];
}

static void check_codelet(starsolve_context *context) {
  static const struct starpu_codelet codelet = {.cpu_funcs = {multiply_in_codelet}}, empty = {0};
  problem p = make_problem(context, FIVE_VALUES, STARSOLVE_F64, 70);
  starsolve_matrix *matrix = NULL;
  all_fail(starsolve_matrix_create_codelet(context, STARSOLVE_F64, p.rows, p.rows,
                                           rank ? &codelet : &empty, NULL, 0, &matrix),
           STARSOLVE_ERROR_ARGUMENT, "no function", "a codelet needs a function");
  MUST(starsolve_matrix_create_codelet(context, STARSOLVE_F64, p.rows, p.rows, &codelet, &p.first,
                                       STARSOLVE_HERMITIAN, &matrix));
  starsolve_solver *solver = solver_with(matrix, "method=minres");
  starsolve_matrix_destroy(matrix);
  MUST(solve(solver, &p));
  all_ok(residual_of(&p) <= 1e-8 && number_of(solver, "iterations") == 5,
         "%s: a CPU codelet as the matrix", device);
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

#ifdef STARSOLVE_HAVE_CUDA
static void copy_on_gpu(void *buffers[], void *unused) {
  (void)unused;
  void *x = (void *)STARPU_VECTOR_GET_PTR(buffers[0]); /* NOLINT(performance-no-int-to-ptr) */
  void *y = (void *)STARPU_VECTOR_GET_PTR(buffers[1]); /* NOLINT(performance-no-int-to-ptr) */
  cudaMemcpyAsync(y, x, STARPU_VECTOR_GET_NX(buffers[0]) * sizeof(double), cudaMemcpyDeviceToDevice,
                  starpu_cuda_get_local_stream());
}

static void check_cuda_codelet(starsolve_context *context) {
  static const struct starpu_codelet codelet = {.cuda_funcs = {copy_on_gpu}};
  if (context_stat(context, "workers.cuda") == 0)
    return;
  problem p = make_problem(context, FIVE_VALUES, STARSOLVE_F64, 70);
  starsolve_matrix *identity = NULL;
  MUST(starsolve_matrix_create_codelet(context, STARSOLVE_F64, p.rows, p.rows, &codelet, NULL,
                                       STARSOLVE_HERMITIAN, &identity));
  starsolve_solver *solver = solver_with(p.matrix, "method=cg");
  MUST(starsolve_solver_set_precond_matrix(solver, identity));
  MUST(solve(solver, &p));
  all_ok(residual_of(&p) <= 1e-8 && number_of(solver, "iterations") == 5,
         "%s: a CUDA codelet as the preconditioner", device);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(identity);
  free_problem(&p);
}
#endif

static void check_nested(starsolve_context *context) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 120),
          other = make_problem(context, DEFINITE, STARSOLVE_F64, 240);
  starsolve_matrix *local = NULL;
  MUST(starsolve_matrix_get_block(p.matrix, &local));
  starsolve_solver *outer = solver_with(p.matrix, "method=cg"),
                   *direct = solver_with(local, "method=cholesky");
  starsolve_solver *inner = solver_with(p.matrix, "method=cg rtol=1e-3"),
                   *misfit = solver_with(other.matrix, "method=cg");
  MUST(starsolve_solver_set_precond_solver(outer, direct));
  MUST(solve(outer, &p));
  const double iterations = number_of(outer, "iterations");
  all_ok(residual_of(&p) <= 1e-8 && iterations <= (ranks > 1 ? 15 : 1),
         "%s: a factor of each rank's block preconditions", device);
  MUST(starsolve_solver_set_options(direct, "ordering=natural"));
  MUST(starsolve_matrix_scale(p.matrix, 4, 0));
  for (int k = 0; k < p.all.entries; k++)
    p.all.value[k] *= 4;
  MUST(solve(outer, &p));
  all_ok(residual_of(&p) <= 1e-8 && number_of(outer, "iterations") == iterations,
         "it follows changes of its options and of the matrix");
  MUST(starsolve_solver_set_precond_solver(inner, direct));
  MUST(starsolve_solver_set_precond_solver(outer, inner));
  all_fail(starsolve_solver_set_precond_solver(inner, outer), STARSOLVE_ERROR_ARGUMENT, "itself",
           "solvers cannot precondition each other");
  all_fail(starsolve_solver_set_precond_solver(outer, misfit), STARSOLVE_ERROR_ARGUMENT, "rows",
           "nor one of another size");
  starsolve_solver_destroy(direct);
  starsolve_solver_destroy(inner);
  MUST(solve(outer, &p));
  all_ok(residual_of(&p) <= 1e-8 && number_of(outer, "iterations") <= 3,
         "three solvers nest, and keep each other alive");
  starsolve_solver_destroy(outer);
  starsolve_solver_destroy(misfit);
  starsolve_matrix_destroy(local);
  free_problem(&p);
  free_problem(&other);
}

static void check_rounded_factor(starsolve_context *context) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 60);
  double iterations[2];
  for (int k = 0; k < 2; k++) {
    starsolve_solver *solver = solver_with(
        p.matrix, "method=%s precond=block_jacobi inner_method=cholesky precision=mixed rtol=1e-12",
        k ? "fgmres" : "gmres");
    MUST(solve(solver, &p));
    iterations[k] = number_of(solver, "iterations");
    starsolve_solver_destroy(solver);
  }
  all_ok(residual_of(&p) <= 1e-12 && iterations[0] == iterations[1],
         "%s: GMRES turns flexible for a single-precision factor", device);
  free_problem(&p);
}

static int32_t stop_at_once(int64_t column, int64_t iteration, double residual, void *user) {
  (void)column, (void)residual, (void)user;
  return iteration > 0;
}

static void check_stopped_columns(starsolve_context *context) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 40);
  const size_t bytes = (size_t)p.rows * sizeof(double);
  double *values = zeros(2, bytes);
  memcpy(values, p.b, bytes);
  memcpy(values + p.rows, p.b, bytes);
  starsolve_solver *solver = solver_with(p.matrix, "method=cg");
  MUST(starsolve_solver_set_monitor(solver, stop_at_once, NULL));
  const starsolve_status status = starsolve_solver_solve_array(solver, 2, values, values);
  all_ok(status == STARSOLVE_ERROR_STOPPED && memcmp(values + p.rows, p.b, bytes) == 0,
         "%s: a solve that is stopped leaves the later columns of an array alone", device);
  starsolve_solver_destroy(solver);
  free(values);
  free_problem(&p);
}

/* A task of b's own context has failed, so b's values mean nothing. */
static void check_failed_context(starsolve_context *context) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 20);
  starsolve_context *other = NULL;
  starsolve_vector *b = NULL, *x = NULL;
  MUST(starsolve_context_create(NULL, &other));
  MUST(starsolve_vector_create_from(other, STARSOLVE_F64, p.rows, 1, 0, p.b, &b));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, p.rows, 1, &x));
  ss_sequence_record(&other->sequence, SS_ERROR(STARSOLVE_ERROR_DEVICE, "a task has failed"));
  starsolve_solver *solver = solver_with(p.matrix, "method=cg");
  all_fail(starsolve_solver_solve(solver, b, x), STARSOLVE_ERROR_DEVICE, "a task has failed",
           "a failure in the context of b fails the solve");
  starsolve_solver_destroy(solver);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
  starsolve_context_destroy(other);
  free_problem(&p);
}

/* Columns b, 0 and b of a wider vector, solved in place. */
static void check_views(starsolve_context *context, const char *method) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 50);
  const size_t stride = (size_t)p.rows + 2;
  double *values = zeros(3 * stride, sizeof *values);
  memcpy(values + 1, p.b, (size_t)p.rows * sizeof *values);
  memcpy(values + 1 + 2 * stride, p.b, (size_t)p.rows * sizeof *values);
  values[0] = values[3 * stride - 1] = 7;
  starsolve_vector *parent = NULL, *view = NULL, *shifted = NULL;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, (int64_t)stride, 3, &parent));
  MUST(starsolve_vector_set_values(parent, 0, values));
  MUST(starsolve_vector_slice_rows(parent, 1, p.rows, &view));
  MUST(starsolve_vector_slice_rows(parent, 2, p.rows, &shifted));
  starsolve_solver *solver = solver_with(p.matrix, "method=%s blocks=2", method);
  all_fail(starsolve_solver_solve(solver, view, shifted), STARSOLVE_ERROR_ARGUMENT, "overlaps",
           "x may not overlap b in part");
  MUST(starsolve_solver_solve(solver, view, view));
  MUST(starsolve_vector_get_values(parent, 0, values));
  const double worst = fmax(scaled_residual_of(&p, p.b, values + 1, 1),
                            scaled_residual_of(&p, p.b, values + 1 + 2 * stride, 1));
  all_ok(worst <= 1e-8 && values[stride + 1] == 0 && values[0] == 7 && values[3 * stride - 1] == 7,
         "%s: %s solves three columns of a view in place", device, method);
  starsolve_solver_destroy(solver);
  starsolve_vector_destroy(parent);
  starsolve_vector_destroy(view);
  starsolve_vector_destroy(shifted);
  free(values);
  free_problem(&p);
}

static void check_refusals(starsolve_context *context) {
  problem p = make_problem(context, INDEFINITE, STARSOLVE_F64, 60);
  starsolve_solver *solver = solver_with(p.matrix, "method=cg");
  starsolve_vector *b = NULL, *x = NULL;
  double *given = p.b;
  ((double *)p.x)[0] = 7;
  all_fail(solve(solver, &p), STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "minres",
           "%s: CG refuses an indefinite matrix", device);
  all_ok(((double *)p.x)[0] == 7 && text_is(solver, "reason", "indefinite matrix"),
         "and leaves x alone");
  MUST(starsolve_solver_set_options(solver, "method=minres"));
  MUST(starsolve_solver_set_precond_matrix(solver, p.matrix));
  all_fail(solve(solver, &p), STARSOLVE_ERROR_BREAKDOWN, "indefinite preconditioner",
           "MINRES refuses an indefinite preconditioner");
  MUST(starsolve_solver_set_precond_matrix(solver, NULL));
  MUST(starsolve_solver_set_options(solver, "rtol=0 atol=1e-3"));
  all_ok(!solve(solver, &p) && number_of(solver, "residual") > 1e-6,
         "atol alone can end an iteration");
  MUST(starsolve_vector_create(context, STARSOLVE_F64, p.rows, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, p.rows + (rank == ranks - 1), 1, &b));
  all_fail(starsolve_solver_solve(solver, b, x), STARSOLVE_ERROR_ARGUMENT, "right-hand side",
           "a wrong size on one rank fails on all");
  all_fail(starsolve_solver_solve(solver, x, rank == ranks - 1 ? NULL : x),
           STARSOLVE_ERROR_ARGUMENT, "NULL", "and so does NULL");
  all_fail(starsolve_solver_set_options(solver, rank == ranks - 1 ? "restart=0" : ""),
           STARSOLVE_ERROR_OPTION, "restart", "and a bad option");
  if (rank == ranks - 1)
    given[p.rows - 1] = NAN;
  all_fail(solve(solver, &p), STARSOLVE_ERROR_NOT_FINITE, "NaN at row 59", "NaN in b is named");
  if (ranks > 1) {
    MUST(starsolve_solver_set_options(solver, rank ? "method=cg" : "method=gmres"));
    all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_ARGUMENT, "must agree",
             "ranks with different methods are refused");
    MUST(starsolve_solver_set_options(solver,
                                      rank ? "method=cg precond=ic" : "method=auto precond=ic"));
    all_fail(starsolve_solver_analyse(solver), STARSOLVE_ERROR_ARGUMENT, "must agree",
             "even if auto would start as the others do");
    MUST(starsolve_solver_set_options(solver,
                                      rank ? "method=gmres precond=chebyshev chebyshev_degree=2"
                                           : "method=gmres precond=chebyshev chebyshev_degree=3"));
    all_fail(starsolve_solver_analyse(solver), STARSOLVE_ERROR_ARGUMENT, "must agree",
             "so are different values of a preconditioner's own option");
    MUST(starsolve_solver_set_options(
        solver, rank ? "precond=block_jacobi chebyshev_degree=2 subdomains=1"
                     : "precond=block_jacobi chebyshev_degree=2 subdomains=2"));
    all_ok(!starsolve_solver_analyse(solver),
           "but each rank may have its own number of subdomains");
  }
  starsolve_solver_destroy(solver);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
  free_problem(&p);
}

/* Solves a 2 x 2 system on the first rank, with b = (1, 0). */
static starsolve_status solve_tiny(starsolve_context *context, const double *values,
                                   uint32_t layout, const char *method, double *x) {
  static const int row[] = {0, 1, 1, 0}, column[] = {0, 1, 0, 1};
  static const double b[] = {1, 0};
  const int own = rank == 0 ? 2 : 0;
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, own, own,
                                   rank     ? 0
                                   : layout ? 3
                                            : 4,
                                   row, column, values, layout | STARSOLVE_OWN_SIZES, &matrix));
  starsolve_solver *solver = solver_with(matrix, "method=%s precond=none", method);
  const starsolve_status status = starsolve_solver_solve_array(solver, 1, b, x);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  return status;
}

static void check_breakdowns(starsolve_context *context) {
  static const double swap[] = {0, 0, 1, 1}, singular[] = {0, 1, 0, 0};
  double x[2] = {0, 0};
  all_fail(solve_tiny(context, swap, 0, "bicgstab", x), STARSOLVE_ERROR_BREAKDOWN, "(breakdown)",
           "%s: BiCGStab breaks down on a swap", device);
  all_ok(!solve_tiny(context, swap, STARSOLVE_LOWER, "auto", x) &&
             (rank > 0 || fabs(x[1] - 1) < 1e-15),
         "method=auto goes on from CG to MINRES");
  all_fail(solve_tiny(context, singular, 0, "gmres", x), STARSOLVE_ERROR_BREAKDOWN, "singular",
           "GMRES fails on a system with no solution");
  all_fail(solve_tiny(context, singular, 0, "minres", x), STARSOLVE_ERROR_BREAKDOWN, "singular",
           "and so does MINRES");
}

/* The last rank's allocations fail in turn. */
static void check_allocations(starsolve_context *context, const char *options) {
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 12);
  int64_t turn = 0, refusals = 0, faults = 0;
  for (double reached = 1; reached > 0;) {
    const int64_t live = ss_memory_live_count();
    starsolve_solver *solver = solver_with(p.matrix, "rtol=1e-2 %s", options);
    turn += ranks > 1 ? 3 : 1;
    ss_memory_fail_after(rank == ranks - 1 ? turn : 0);
    starsolve_status status = solve(solver, &p);
    reached = ss_memory_fail_after(0) <= 0 && rank == ranks - 1;
    ranks_sum(&reached, 1);
    refusals += status == STARSOLVE_ERROR_MEMORY;
    if (status == STARSOLVE_ERROR_MEMORY)
      status = solve(solver, &p);
    starsolve_solver_destroy(solver);
    faults += !(residual_of(&p) <= 1e-2) || status ||
              (strcmp(device, "cpu") == 0 && turn > 1 && ss_memory_live_count() != live);
  }
  all_ok(faults == 0 && refusals > 10, "%s: %s survives each allocation's failure", device,
         options);
  free_problem(&p);
}

static void cases(starsolve_context *context) {
  check_callbacks(context);
  check_affine(context);
  check_codelet(context);
#ifdef STARSOLVE_HAVE_CUDA
  check_cuda_codelet(context);
#endif
  check_nested(context);
  check_views(context, "gmres");
  if (ranks == 1) {
    check_views(context, "cholesky");
    check_failed_context(context);
  }
  check_rounded_factor(context);
  check_stopped_columns(context);
  check_refusals(context);
  check_breakdowns(context);
  check_allocations(context, "method=minres blocks=2");
  check_allocations(context, "method=gmres precond=block_jacobi subdomains=2");
}

int main(void) {
  return run_on_each_device(cases);
}
