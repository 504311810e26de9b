/* Factors that outgrow a GPU, factors cut for several, and other work on a GPU that is full. */
#include "src/direct/plan/build.h"
#include "src/direct/plan/footprint.h"
#include "src/order/order.h"
#include "src/task/data/arena.h"
#include "tests/systems.h"

#ifdef STARSOLVE_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

/* The tree of a 3D Laplacian, planned for memory that need not be there. */
typedef struct {
  starsolve_matrix *matrix;
  ss_pattern pattern;
  ss_elimination elimination;
  ss_supernodes supernodes;
  int32_t *order, *front_of;
  ss_factor_plan plan;
} tree;

static starsolve_status build_pattern(ss_jobs *jobs, void *argument) {
  tree *t = argument;
  return ss_pattern_build(jobs, t->matrix, &t->pattern);
}

static starsolve_status eliminate(ss_jobs *jobs, void *argument) {
  tree *t = argument;
  return ss_elimination_build(jobs, &t->pattern.graph, t->order, &t->elimination);
}

static tree make_tree(starsolve_context *context) {
  tree t = {0};
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap3d:36", &t.matrix));
  MUST(ss_jobs_run(context, NULL, false, build_pattern, &t));
  t.order = zeros((size_t)t.pattern.graph.vertices, sizeof *t.order);
  MUST(ss_order(context, &t.pattern.graph, SS_ORDERING_DISSECTION, t.order));
  MUST(ss_jobs_run(context, NULL, false, eliminate, &t));
  MUST(ss_supernodes_build(&t.elimination, NULL, &t.supernodes));
  t.front_of = zeros((size_t)t.supernodes.count, sizeof *t.front_of);
  return t;
}

static void free_tree(tree *t) {
  ss_plan_free(&t->plan);
  ss_supernodes_free(&t->supernodes);
  ss_elimination_free(&t->elimination);
  ss_pattern_free(&t->pattern);
  starsolve_matrix_destroy(t->matrix);
  free(t->order), free(t->front_of);
}

static starsolve_status plan_for(tree *t, ss_form form, ss_place allowed, const char *text,
                                 ss_budget budget) {
  ss_options options = t->matrix->context->options;
  MUST(ss_options_parse(&options, text));
  const ss_plan_input input = {&t->elimination,      &t->supernodes, &options, allowed,
                               t->matrix->csr.shape, budget,         NULL};
  ss_plan_free(&t->plan);
  t->plan = (ss_factor_plan){
      .scalar = STARSOLVE_F64, .form = form, .group = t->matrix->context, .n = t->elimination.n};
  MUST(ss_plan_fit(&input, &t->plan, t->front_of));
  return ss_budget_enforce(&t->plan, input.matrix, budget);
}

static double bytes_of(const ss_factor_plan *plan, ss_range parts) {
  double bytes = 0;
  for (int32_t part = parts.begin; part < parts.end; part++)
    bytes += 8.0 * (double)plan->parts[part].size;
  return bytes;
}

/* A cluster of subtrees with its children's blocks, or two panels. */
static double largest_task(const ss_factor_plan *plan) {
  double most = 0;
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++) {
    double bytes = bytes_of(plan, (ss_range){cluster->factor.begin, cluster->blocks.end}) +
                   8.0 * (double)cluster->scratch_size;
    for (int32_t c = cluster->children.begin; c < cluster->children.end; c++)
      bytes += bytes_of(plan, plan->clusters[plan->children[c]].blocks);
    if (!ss_cluster_is_subtrees(cluster))
      bytes = 2 * 8.0 * (double)plan->parts[cluster->factor.begin].size;
    most = fmax(most, bytes * ss_form_sides(plan->form));
  }
  return most;
}

static void check_paged_plans(tree *t, ss_form form, const char *name) {
  const ss_factor_plan *plan = &t->plan;
  MUST(plan_for(t, form, SS_ON_CUDA, NULL, (ss_budget){1, 1e12, 0, 1e12}));
  const double factor = (double)plan->factor_bytes;
  const double whole = ss_plan_bytes(plan, t->matrix->csr.shape);
  tap_ok(plan->paging.arena == 0 && ss_plan_has_one_sweep(plan), "%s: a factor that fits is whole",
         name);
  MUST(plan_for(t, form, SS_ON_CUDA, NULL, (ss_budget){1, factor / 2, 0, 1e12}));
  tap_ok(plan->paging.arena > 0 && (double)plan->paging.arena < factor / 2 &&
             largest_task(plan) <= (double)plan->paging.arena && !ss_plan_has_one_sweep(plan),
         "%s: in half its %.0f MB it is paged, and no task exceeds the arena: %.1f of %.1f MB",
         name, factor / 1e6, largest_task(plan) / 1e6, (double)plan->paging.arena / 1e6);
  tap_fails(plan_for(t, form, SS_ON_CUDA, NULL, (ss_budget){1, factor / 2, 0, factor / 4}),
            STARSOLVE_ERROR_MEMORY, "on the host", "too large for the GPU and the host together");
  tap_fails(plan_for(t, form, SS_ON_CUDA, NULL, (ss_budget){1, 1e6, 0, 1e12}),
            STARSOLVE_ERROR_MEMORY, "the GPU has", "too small a GPU for the least task");
  const double needed = strtod(strstr(starsolve_error_detail(), "needs") + 5, NULL);
  tap_ok(needed < whole / 3 &&
             !plan_for(t, form, SS_ON_CUDA, NULL, (ss_budget){1, 1.001 * needed, 0, 1e12}) &&
             plan_for(t, form, SS_ON_CUDA, NULL, (ss_budget){1, 0.95 * needed, 0, 1e12}),
         "%s: the %.0f bytes that the refusal names are enough, and needed", name, needed);
  MUST(plan_for(t, form, SS_ON_ANY, NULL, (ss_budget){1, 1e6, 0, 1e12}));
  tap_ok(plan->place == SS_ON_CPU, "%s: device=auto takes that to the cores", name);
}

static void check_plans_for_gpus(tree *t) {
  const ss_factor_plan *plan = &t->plan;
  const ss_budget four = {4, 1e12, 0, 1e12};
  MUST(plan_for(t, SS_CHOLESKY, SS_ON_CUDA, NULL, four));
  tap_ok(plan->blocks == 1, "a small factorization keeps to one of four GPUs");
  const double whole = ss_plan_bytes(plan, t->matrix->csr.shape);
  MUST(plan_for(t, SS_CHOLESKY, SS_ON_CUDA, NULL, (ss_budget){4, whole, 0, 1e12}));
  tap_ok(plan->blocks == 4 && plan->paging.arena == 0, "unless only all four together can hold it");
  MUST(plan_for(t, SS_CHOLESKY, SS_ON_CUDA, "blocks=4", four));
  double flops[4] = {0}, total = 0, most = 0, held = 0;
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++)
    for (int32_t part = cluster->factor.begin; part < cluster->blocks.end; part++)
      flops[plan->parts[part].block] +=
          cluster->cost.flops / (cluster->blocks.end - cluster->factor.begin);
  for (int32_t block = 0; block < 4; block++) {
    total += flops[block];
    most = fmax(most, flops[block]);
    held =
        fmax(held, (double)ss_plan_gpu_usage(plan, block, 4).factor / (double)plan->factor_bytes);
  }
  tap_ok(most < 0.45 * total && held < 0.6,
         "of four GPUs none has more than %.0f%% of the work or %.0f%% of L", 100 * most / total,
         100 * held);
  MUST(plan_for(t, SS_CHOLESKY, SS_ON_CPU, "blocks=4", four));
  tap_ok(plan->blocks == 1, "on cores there is one block");
}

static void check_arena(void) {
  const int64_t size = 1 << 26;
  ss_arena_extent extents[5] = {
      {.offset = 0, .size = size, .state = SS_EXTENT_DIRTY},
      {.offset = size, .size = size, .state = SS_EXTENT_DIRTY, .needed = true},
      {.offset = 2 * size, .size = size, .state = SS_EXTENT_DIRTY, .cold = true},
      {.offset = 3 * size, .size = size, .free_at = 1}};
  ss_arena arena = {extents, 4, 5, 1};
  const ss_range one = ss_arena_choose(&arena, size, false);
  const ss_range two = ss_arena_choose(&arena, size + 1, false);
  tap_ok(one.begin == 2 && one.end == 3 && two.begin == 2 && two.end == 4 &&
             ss_range_size(ss_arena_choose(&arena, 2 * size + 1, false)) == 0,
         "an arena gives up a finished slab before a live or a busy one, and never a needed one");
  ss_arena_assign(&arena, two, NULL, size + 256);
  tap_ok(arena.count == 4 && extents[3].offset == 3 * size + 256 && extents[3].size == size - 256 &&
             extents[3].free_at == 1,
         "what is left of a seat is free no sooner than the seat was");
}

static bool is_on(const starsolve_solver *solver, const char *wanted) {
  const char *device = "";
  MUST(starsolve_solver_get_stat_text(solver, "device", &device));
  return strcmp(device, wanted) == 0;
}

/* Factors twice, and solves for one and for many right-hand sides. */
static double exercise(starsolve_matrix *matrix, starsolve_solver *solver, const test_system *a) {
  double error = solve_and_check(solver, a, 1);
  update_matrix(matrix, a);
  error = worse(error, solve_and_check(solver, a, 11));
  return error / epsilon_of(a->scalar);
}

static test_system make_cube(int side, starsolve_scalar scalar) {
  return make_system(GRID, side * side * side + 1, scalar);
}

static void check_blocks(starsolve_context *context, const char *place) {
  static const char *const options[] = {"blocks=2 refine=0", "blocks=5 panel_width=64 refine=0",
                                        "blocks=3 panel_width=64 method=lu"};
  for (int i = 0; i < COUNT(options); i++) {
    test_system a = make_cube(14, i ? STARSOLVE_C64 : STARSOLVE_F64);
    starsolve_matrix *matrix = matrix_of(context, &a);
    starsolve_solver *solver = solver_of(matrix, place, options[i]);
    const double error = exercise(matrix, solver, &a);
    tap_ok(error < 50, "%s %s: backward error %.1f epsilons", place, options[i], error);
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
    free_system(&a);
  }
}

static starsolve_context *small_gpu(int megabytes, const char *scheduler, const char *options) {
  starsolve_context *context = NULL;
  char text[16];
  snprintf(text, sizeof text, "%d", megabytes);
  setenv("STARPU_LIMIT_CUDA_MEM", text, 1);
  setenv("STARPU_SCHED", scheduler, 1);
  MUST(starsolve_context_create(options, &context));
  unsetenv("STARPU_LIMIT_CUDA_MEM");
  unsetenv("STARPU_SCHED");
  return context;
}

enum { LIMIT = 20 }; /* megabytes */

static void check_paged(starsolve_context *context, starsolve_scalar scalar, const char *options) {
  const double limit = (LIMIT << 20) * context_stat(context, "devices");
  const char *scheduler = "";
  test_system a = make_cube(is_complex(scalar) ? 27 : 31, scalar);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, "refine=0", options);
  const double error = exercise(matrix, solver, &a), device = stat_of(solver, "memory.device");
  const double ratio =
      stat_of(solver, "memory.estimate") / (device + stat_of(solver, "memory.host"));
  MUST(starsolve_context_get_stat_text(context, "scheduler", &scheduler));
  tap_ok(error < 50 && is_on(solver, "cuda") && device <= limit && ratio > 0.8 && ratio < 1.25,
         "%s, %s %s: %.0f MB of L in %.0f MB; backward error %.1f epsilons; estimate %.2f times "
         "the memory used; %.0f tasks on cores",
         scheduler, scalar_names[scalar], options, stat_of(solver, "factor_bytes") / 1e6,
         device / 1e6, error, ratio, stat_of(solver, "tasks.cpu"));
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

/* Against a solve with a unit vector. */
static void check_inverse_diagonal(starsolve_context *context) {
  test_system a = make_cube(31, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, NULL, NULL);
  starsolve_vector *diagonal = NULL;
  double *x = zeros((size_t)a.n, sizeof *x), *values = zeros((size_t)a.n, sizeof *values);
  x[1234] = 1;
  MUST(starsolve_vector_create(context, a.scalar, a.n, 1, &diagonal));
  MUST(starsolve_solver_get_inverse_diagonal(solver, diagonal));
  MUST(starsolve_vector_get_values(diagonal, 0, values));
  MUST(starsolve_solver_solve_array(solver, 1, x, x));
  tap_ok(fabs(values[1234] / x[1234] - 1) < 1e-12,
         "the diagonal of the inverse, from a paged factor");
  starsolve_vector_destroy(diagonal);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(x), free(values);
  free_system(&a);
}

/* The front passes through the arena once for each panel, and its solves need a core. */
static void check_one_front(starsolve_context *context) {
  test_system a = make_system(RANDOM, 16000, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, "refine=0 ordering=amd", NULL);
  const double error = solve_and_check(solver, &a, 2) / epsilon_of(a.scalar);
  tap_ok(error < 50 && is_on(solver, "cuda") && stat_of(solver, "tasks.cpu") > 0,
         "%.0f MB of L, nearly all in one front: backward error %.1f epsilons",
         stat_of(solver, "factor_bytes") / 1e6, error);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

/* Each vector fits alone, or none does. */
static void check_vectors(starsolve_context *context, int64_t rows) {
  starsolve_vector *x = NULL, *y = NULL;
  double *values = zeros((size_t)rows, sizeof *values), worst = 0;
  for (int64_t i = 0; i < rows; i++)
    values[i] = (double)i;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &y));
  MUST(starsolve_vector_set_values(x, 0, values));
  MUST(starsolve_vector_copy(x, y));
  MUST(starsolve_vector_axpy(y, 2, 0, x));
  MUST(starsolve_vector_get_values(y, 0, values));
  for (int64_t i = 0; i < rows; i++)
    worst = worse(worst, fabs(values[i] - 3.0 * (double)i));
  tap_ok(worst == 0, "two vectors of %.0f MB are added on a GPU of %d MB", 8e-6 * (double)rows,
         LIMIT);
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(y);
  free(values);
}

/* The answer is right, or the status says that memory ran out. */
static void check_outcome(starsolve_matrix *matrix, const test_system *a, const char *what,
                          const char *options) {
  starsolve_solver *solver = solver_of(matrix, options, NULL);
  void *b = random_array(a->scalar, (size_t)a->n), *x = zeros((size_t)a->n, size_of(a->scalar));
  const starsolve_status status = starsolve_solver_solve_array(solver, 1, b, x);
  const bool may_refuse = strstr(options, "device=auto") == NULL;
  tap_ok(status ? may_refuse && status == STARSOLVE_ERROR_MEMORY
                : backward_error(a, 1, b, x) < 1e-7,
         "%s, %s: %s", what, options, status ? starsolve_error_detail() : "solved");
  starsolve_solver_destroy(solver);
  free(b), free(x);
}

static void check_solvers(starsolve_context *context, int side, const char *what) {
  static const char *const options[] = {"device=cuda",
                                        "device=auto",
                                        "device=cuda method=cg precond=jacobi",
                                        "device=cuda method=cg precond=amg",
                                        "device=cuda method=cg precond=ic",
                                        "device=cuda method=cg precond=block_jacobi subdomains=2",
                                        "device=auto method=gmres"};
  test_system a = make_cube(side, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  for (int i = 0; i < COUNT(options); i++)
    check_outcome(matrix, &a, what, options[i]);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

static void check_dense(starsolve_context *context, const char *what) {
  const int n = 1800;
  test_system a = make_system(RANDOM, n, STARSOLVE_F64);
  double *values = zeros((size_t)n * n, sizeof *values);
  starsolve_matrix *matrix = NULL;
  for (int e = 0; e < a.entries; e++) {
    values[a.row[e] + n * a.column[e]] += creal(a.value[e]);
    values[a.column[e] + n * a.row[e]] = values[a.row[e] + n * a.column[e]];
  }
  MUST(starsolve_matrix_create_dense(context, a.scalar, n, n, n, values, 0, &matrix));
  check_outcome(matrix, &a, what, "device=cuda method=lu");
  check_outcome(matrix, &a, what, "device=auto method=lu");
  check_outcome(matrix, &a, what, "device=cuda method=cg precond=none");
  starsolve_matrix_destroy(matrix);
  free(values);
  free_system(&a);
}

/* Allocates all but a little of the GPU, as a program might. */
static void *take_all_but(size_t left) {
  void *taken = NULL;
#ifdef STARSOLVE_HAVE_CUDA
  size_t available = 0, total = 0;
  cudaMemGetInfo(&available, &total);
  while (available > left && cudaMalloc(&taken, available - left) != cudaSuccess)
    available -= 1 << 20;
#endif
  return left > 0 ? taken : NULL;
}

static void give_back(void *taken) {
#ifdef STARSOLVE_HAVE_CUDA
  cudaFree(taken);
#endif
  (void)taken;
}

/* That happens after one solver's analysis, and before the others'. */
static void check_full_gpu(starsolve_context *context, int megabytes, bool is_enough) {
  test_system a = make_cube(31, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, "device=cuda", NULL);
  char what[64];
  snprintf(what, sizeof what, "%d MB left", megabytes);
  MUST(starsolve_solver_analyse(solver));
  void *taken = take_all_but((size_t)megabytes << 20);
  const starsolve_status status = starsolve_solver_factor(solver);
  tap_ok(is_enough ? !status && solve_and_check(solver, &a, 1) < 1e-14
                   : status == STARSOLVE_ERROR_MEMORY,
         "%s after the analysis: %s", what, status ? starsolve_error_detail() : "solved");
  check_solvers(context, 31, what);
  check_dense(context, what);
  give_back(taken);
  tap_ok(solve_and_check(solver, &a, 1) < 1e-14, "the same solver works once there is room again");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

static void check_full_at_start(void) {
  starsolve_context *context = NULL;
  void *taken = take_all_but(2 << 20);
  MUST(starsolve_context_create(NULL, &context));
  const double devices = context_stat(context, "devices");
  starsolve_context_destroy(context);
  give_back(taken);
  MUST(starsolve_context_create(NULL, &context));
  tap_ok(devices == context_stat(context, "devices") - 1,
         "a GPU that is full at the start is left out");
  starsolve_context_destroy(context);
}

/* Matrix-free, with multigrid and a factorization at its bottom. */
static void check_problem(int megabytes) {
  starsolve_context *context = small_gpu(megabytes, "prio", "device=auto");
  starsolve_mesh *mesh = NULL;
  starsolve_problem *problem = NULL;
  starsolve_vector *u = NULL;
  MUST(starsolve_mesh_create_model(context, "box:20", &mesh));
  MUST(starsolve_problem_create(mesh, STARSOLVE_POISSON, 3, &problem));
  MUST(starsolve_problem_set_dirichlet(problem, NULL, STARSOLVE_ALL_COMPONENTS, NULL, NULL, NULL));
  MUST(starsolve_problem_set_source(problem, NULL, (double[]){1}, NULL, NULL));
  MUST(starsolve_problem_solve(problem, NULL, &u));
  double centre = 0;
  MUST(starsolve_vector_norm(u, STARSOLVE_NORM_INFINITY, &centre));
  /* From the sine series of the solution on the unit cube. */
  tap_ok(fabs(centre - 0.056213) < 1e-5,
         "Poisson's equation beside a GPU of %d MB: u = %.6f at the centre", megabytes, centre);
  starsolve_vector_destroy(u);
  starsolve_problem_destroy(problem);
  starsolve_mesh_destroy(mesh);
  starsolve_context_destroy(context);
}

static void check_gpu(void) {
  static const char *const schedulers[] = {"eager", "ws", "lws", "dmda", "dmdas"};
  starsolve_context *context = small_gpu(LIMIT, "prio", "device=cuda");
  check_paged(context, STARSOLVE_F64, "method=cholesky");
  check_paged(context, STARSOLVE_C64, "method=cholesky");
  check_paged(context, STARSOLVE_F64, "method=ldlt");
  check_paged(context, STARSOLVE_F32, "method=lu");
  check_paged(context, STARSOLVE_F64, "blocks=3");
  check_one_front(context);
  check_inverse_diagonal(context);
  check_vectors(context, 1500000);
  check_vectors(context, 3000000);
  check_solvers(context, 40, "a small GPU");
  check_dense(context, "a small GPU, a dense matrix");
  starsolve_context_destroy(context);
  for (int s = 0; s < COUNT(schedulers); s++) {
    context = small_gpu(LIMIT, schedulers[s], "device=cuda");
    check_paged(context, STARSOLVE_F64, "method=cholesky");
    check_vectors(context, 1500000);
    starsolve_context_destroy(context);
  }
  check_full_at_start();
  check_problem(8);
  check_problem(60);
}

int main(void) {
  starsolve_context *context = NULL;
  MUST(starsolve_context_create(NULL, &context));
  const bool has_gpu = context_stat(context, "workers.cuda") > 0;
  tree t = make_tree(context);
  check_arena();
  check_paged_plans(&t, SS_CHOLESKY, "Cholesky");
  check_paged_plans(&t, SS_LU, "LU");
  check_plans_for_gpus(&t);
  free_tree(&t);
  check_blocks(context, "device=cpu");
  if (has_gpu) {
    check_blocks(context, "device=cuda");
    check_full_gpu(context, 56, true);
    check_full_gpu(context, 2, false);
  }
  starsolve_context_destroy(context);
  if (has_gpu)
    check_gpu();
  else
    tap_skip("factors, vectors and iterations that outgrow a GPU", "no GPU");
  return tap_finish();
}
