/* Times CG with precond=pmg, alone or under mpirun. See doc/pmg.md.
 *
 *   pmg poisson|elasticity MESH DEGREE [OPTIONS ...]
 *
 * Each OPTIONS gives a line: one solver, set up once, and the median of its later solves. The whole
 * boundary is held at zero, and the source is smooth but no eigenfunction. */
#include "bench/memory.h"
#include "config.h"

#include <math.h>
#include <starsolve.h>
#include <starsolve/problem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef STARSOLVE_HAVE_MPI
#include <starsolve/mpi.h>
#endif

enum { SOLVES = 3 };

typedef struct {
  starsolve_matrix *matrix;
  starsolve_vector *b, *x;
  double seconds; /* for the mesh, the space, the operator and b */
} linear_system;

static void check(starsolve_status status) {
  if (!status)
    return;
  fprintf(stderr, "pmg: %s\n", starsolve_error_detail());
  exit(1);
}

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void source(const double *x, double *values, void *components) {
  for (int32_t c = 0; c < *(const int32_t *)components; c++)
    values[c] = 1 + exp(x[c]) * sin(7 * x[0] * x[1] + 5 * x[2] + c);
}

static linear_system build(starsolve_context *context, char *const *words) {
  const double start = now();
  const int elastic = strcmp(words[0], "elasticity") == 0;
  linear_system made = {0};
  starsolve_mesh *mesh = NULL;
  starsolve_problem *problem = NULL;
  double dimension = 0;
  check(strchr(words[1], ':') ? starsolve_mesh_create_model(context, words[1], &mesh)
                              : starsolve_mesh_read(context, words[1], &mesh));
  check(starsolve_mesh_get_stat(mesh, "dimension", &dimension));
  int32_t components = elastic ? (int32_t)dimension : 1;
  check(starsolve_problem_create(mesh, elastic ? STARSOLVE_ELASTICITY : STARSOLVE_POISSON,
                                 strtol(words[2], NULL, 10), &problem));
  check(starsolve_problem_set_source(problem, NULL, NULL, source, &components));
  check(starsolve_problem_set_dirichlet(problem, NULL, STARSOLVE_ALL_COMPONENTS, NULL, NULL, NULL));
  check(starsolve_problem_get_system(problem, &made.matrix, &made.b, &made.x));
  starsolve_problem_destroy(problem);
  starsolve_mesh_destroy(mesh);
  made.seconds = now() - start;
  return made;
}

static double stat_of(const starsolve_solver *solver, const char *name) {
  double value = 0;
  check(starsolve_solver_get_stat(solver, name, &value));
  return value;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* `idle` is the device's memory in use before the problem was made. */
static void run(const linear_system *problem, const char *options, double idle, int prints) {
  starsolve_solver *solver = NULL;
  double seconds[1 + SOLVES];
  const char *device = NULL;
  check(starsolve_solver_create(problem->matrix, "method=cg precond=pmg rtol=1e-8", &solver));
  check(starsolve_solver_set_options(solver, options));
  const double start = now();
  check(starsolve_solver_factor(solver));
  const double setup = now() - start;
  for (int32_t k = 0; k <= SOLVES; k++) {
    const double before = now();
    check(starsolve_solver_solve(solver, problem->b, problem->x));
    seconds[k] = now() - before;
  }
  qsort(seconds + 1, SOLVES, sizeof *seconds, compare);
  check(starsolve_solver_get_stat_text(solver, "device", &device));
  const double n = stat_of(solver, "n"), median = seconds[1 + SOLVES / 2];
  if (prints)
    printf(
        "  %-4s n %.0f  levels %.0f  iterations %.0f  problem %.2f s  set-up %.2f s  first %.4f s"
        "  solve %.4f s  %.2f MDoF/s  %.0f B/DoF  %s\n",
        device, n, stat_of(solver, "precond.levels"), stat_of(solver, "iterations"),
        problem->seconds, setup, seconds[0], median, 1e-6 * n / median,
        (memory_device_used() - idle) / n, options);
  fflush(stdout);
  starsolve_solver_destroy(solver);
}

static starsolve_context *start(int under_mpirun) {
  starsolve_context *context = NULL;
  (void)under_mpirun;
#ifdef STARSOLVE_HAVE_MPI
  int provided = 0;
  if (under_mpirun) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    check(starsolve_context_create_mpi(MPI_COMM_WORLD, NULL, &context));
    return context;
  }
#endif
  check(starsolve_context_create(NULL, &context));
  return context;
}

int main(int count, char **words) {
  if (count < 4 || (strcmp(words[1], "poisson") != 0 && strcmp(words[1], "elasticity") != 0)) {
    fprintf(stderr, "usage: pmg poisson|elasticity MESH DEGREE [OPTIONS ...]\n");
    return 2;
  }
  const int under_mpirun = getenv("OMPI_COMM_WORLD_SIZE") != NULL;
  starsolve_context *context = start(under_mpirun);
  double rank = 0, devices = 0;
  check(starsolve_context_get_stat(context, "rank", &rank));
  check(starsolve_context_get_stat(context, "devices", &devices));
  if (devices > 0)
    memory_use_device();
  const double idle = memory_device_used();
  const linear_system problem = build(context, words + 1);
  if (rank == 0)
    printf("%s %s degree %s\n", words[1], words[2], words[3]);
  for (int k = 4; k == 4 || k < count; k++)
    run(&problem, k < count ? words[k] : "", idle, rank == 0);
  starsolve_vector_destroy(problem.b);
  starsolve_vector_destroy(problem.x);
  starsolve_matrix_destroy(problem.matrix);
  starsolve_context_destroy(context);
#ifdef STARSOLVE_HAVE_MPI
  if (under_mpirun)
    MPI_Finalize();
#endif
  return 0;
}
