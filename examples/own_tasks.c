/* A program with a StarPU runtime and tasks of its own, which StarSolve joins. Our tasks write the
 * right-hand sides and read the solutions, and StarPU orders them with the library's. */
#include <math.h>
#include <starsolve.h>
#include <starsolve/starpu.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 40, N = SIDE * SIDE, MODES = 3 };

static const double pi = 3.14159265358979323846;

static void check(starsolve_status status) {
  if (status == STARSOLVE_SUCCESS)
    return;
  fprintf(stderr, "%s: %s\n", starsolve_status_string(status), starsolve_error_detail());
  exit(EXIT_FAILURE);
}

static void check_starpu(int code) {
  if (code == 0)
    return;
  fprintf(stderr, "StarPU failed with code %d\n", code);
  exit(EXIT_FAILURE);
}

/* Writes an eigenvector of the grid's Laplacian. */
static void load(void *buffers[], void *arguments) {
  int64_t offset = 0;
  double angle = 0;
  void *values = NULL;
  starpu_codelet_unpack_args(arguments, &offset, &angle);
  check(starsolve_buffer_get_values(buffers[0], offset, &values));
  for (int32_t y = 0; y < SIDE; y++)
    for (int32_t x = 0; x < SIDE; x++)
      ((double *)values)[y * SIDE + x] = sin(angle * (x + 1)) * sin(angle * (y + 1));
}

/* Reads a vector of the library's, and writes its length to a variable of ours. */
static void measure(void *buffers[], void *arguments) {
  int64_t offset = 0;
  void *values = NULL;
  double sum = 0;
  starpu_codelet_unpack_args(arguments, &offset);
  check(starsolve_buffer_get_values(buffers[0], offset, &values));
  for (int32_t i = 0; i < N; i++)
    sum += ((double *)values)[i] * ((double *)values)[i];
  *(double *)STARPU_VARIABLE_GET_PTR(buffers[1]) = sqrt(sum); /* NOLINT: StarPU's own cast */
}

static struct starpu_codelet codelet_of(const char *name, starpu_cpu_func_t function) {
  struct starpu_codelet codelet;
  starpu_codelet_init(&codelet);
  codelet.name = name;
  codelet.cpu_funcs[0] = function;
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  return codelet;
}

int main(void) {
  struct starpu_codelet loading = codelet_of("load", load);
  struct starpu_codelet measuring = codelet_of("measure", measure);
  starsolve_context *context = NULL;
  starsolve_matrix *a = NULL;
  starsolve_solver *solver = NULL;
  starsolve_vector *u = NULL;

  check_starpu(starpu_init(NULL));
  check(starsolve_context_create(NULL, &context));
  check(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:40", &a));
  check(starsolve_solver_create(a, NULL, &solver));
  check(starsolve_solver_factor_begin(solver));

  starpu_data_handle_t handle, results[MODES];
  int64_t offset = 0;
  double length[MODES];
  check(starsolve_vector_create(context, STARSOLVE_F64, N, 1, &u));
  check(starsolve_vector_get_handle(u, &handle, &offset, NULL));

  for (int32_t k = 0; k < MODES; k++) {
    const double angle = pi * (k + 1) / (SIDE + 1);
    starpu_variable_data_register(&results[k], STARPU_MAIN_RAM, (uintptr_t)&length[k],
                                  sizeof length[k]);
    check_starpu(starpu_task_insert(&loading, STARPU_RW, handle, STARPU_VALUE, &offset,
                                    sizeof offset, STARPU_VALUE, &angle, sizeof angle, 0));
    check(starsolve_solver_solve(solver, u, u));
    check_starpu(starpu_task_insert(&measuring, STARPU_R, handle, STARPU_W, results[k],
                                    STARPU_VALUE, &offset, sizeof offset, 0));
  }

  /* A solve divides an eigenvector, of length (SIDE + 1) / 2, by its eigenvalue. */
  int right = 1;
  for (int32_t k = 0; k < MODES; k++) {
    const double expected = (SIDE + 1) / 2.0 / (4 - 4 * cos(pi * (k + 1) / (SIDE + 1)));
    starpu_data_unregister(results[k]); /* waits for our task */
    printf("mode %d: length %.6f, expected %.6f\n", (int)k + 1, length[k], expected);
    right &= fabs(length[k] / expected - 1) < 1e-9;
  }

  starsolve_vector_destroy(u);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(a);
  starsolve_context_destroy(context);
  starpu_shutdown();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
