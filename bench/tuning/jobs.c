/* jobs [direct MODEL | cg MODEL | pde MESH] ...
 * Times each kind of job under the environment's settings, and prints the medians in milliseconds
 * on one line. A direct job has two: its analysis and its factorization. */
#include <starsolve.h>
#include <starsolve/problem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  starsolve_matrix *matrix;
  starsolve_vector *b, *x;
  starsolve_solver *solver;
} job;

static void check(starsolve_status status) {
  if (!status)
    return;
  fprintf(stderr, "jobs: %s\n", starsolve_error_detail());
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double stat_of(const job *work, const char *name) {
  double value = 0;
  check(starsolve_solver_get_stat(work->solver, name, &value));
  return value;
}

static double analyse(job *work) {
  starsolve_solver_destroy(work->solver);
  check(starsolve_solver_create(work->matrix, "method=cholesky", &work->solver));
  check(starsolve_solver_analyse(work->solver));
  return stat_of(work, "seconds.analyse");
}

static double factor(job *work) {
  check(starsolve_matrix_scale(work->matrix, 1.01, 0));
  check(starsolve_solver_factor(work->solver));
  return stat_of(work, "seconds.factor");
}

static double solve(job *work) {
  check(starsolve_solver_solve(work->solver, work->b, work->x));
  return stat_of(work, "seconds.solve");
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first run does not count. Then come at least three, and more within a quarter of a second. */
static void print_median(double (*run)(job *), job *work) {
  enum { LEAST = 3, MOST = 25 };
  double seconds[MOST];
  size_t count = 0;
  run(work);
  for (const double start = now(); count < LEAST || (count < MOST && now() - start < 0.25);)
    seconds[count++] = run(work);
  qsort(seconds, count, sizeof *seconds, compare);
  printf(" %.1f", 1e3 * seconds[count / 2]);
  fflush(stdout);
}

static void make_matrix(starsolve_context *context, const char *model, job *work) {
  int64_t rows = 0;
  check(starsolve_matrix_create_model(context, STARSOLVE_F64, model, &work->matrix));
  check(starsolve_matrix_get_shape(work->matrix, NULL, &rows, NULL));
  check(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &work->b));
  check(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &work->x));
  check(starsolve_vector_fill(work->b, 1, 0));
}

static void make_operator(starsolve_context *context, const char *model, job *work) {
  starsolve_mesh *mesh = NULL;
  starsolve_problem *problem = NULL;
  check(starsolve_mesh_create_model(context, model, &mesh));
  check(starsolve_problem_create(mesh, STARSOLVE_POISSON, 4, &problem));
  check(starsolve_problem_set_source(problem, NULL, &(double){1}, NULL, NULL));
  check(starsolve_problem_set_dirichlet(problem, NULL, STARSOLVE_ALL_COMPONENTS, NULL, NULL, NULL));
  check(starsolve_problem_get_system(problem, &work->matrix, &work->b, &work->x));
  starsolve_problem_destroy(problem);
  starsolve_mesh_destroy(mesh);
}

static void run_job(starsolve_context *context, const char *kind, const char *model) {
  const char *options = strcmp(kind, "cg") == 0    ? "method=cg precond=jacobi"
                        : strcmp(kind, "pde") == 0 ? "method=cg precond=pmg"
                                                   : NULL;
  job work = {0};
  if (!options && strcmp(kind, "direct") != 0) {
    fprintf(stderr, "jobs: %s is not direct, cg or pde\n", kind);
    exit(2);
  }
  (strcmp(kind, "pde") == 0 ? make_operator : make_matrix)(context, model, &work);
  if (options)
    check(starsolve_solver_create(work.matrix, options, &work.solver));
  else
    print_median(analyse, &work);
  print_median(options ? solve : factor, &work);
  starsolve_solver_destroy(work.solver);
  starsolve_vector_destroy(work.x);
  starsolve_vector_destroy(work.b);
  starsolve_matrix_destroy(work.matrix);
}

int main(int count, char **words) {
  starsolve_context *context = NULL;
  if (count < 3 || count % 2 == 0) {
    fprintf(stderr, "usage: jobs [direct MODEL | cg MODEL | pde MESH] ...\n");
    return 2;
  }
  check(starsolve_context_create(NULL, &context));
  for (int k = 1; k < count; k += 2)
    run_job(context, words[k], words[k + 1]);
  starsolve_context_destroy(context);
  return 0;
}
