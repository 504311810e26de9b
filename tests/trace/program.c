/* A user's program, for test_record.sh to trace: program tasks|forest|solve */
#include "tests/ranks.h"

#include <starpu.h>
#include <string.h>
#include <time.h>

static void nap(void *buffers[], void *argument) {
  (void)buffers, (void)argument;
  nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

/* Task k runs k + 1 times, for 2 ms and 3 million flops. B is also one of StarPU's own states. */
static void run_tasks(void) {
  static const char *const names[] = {"B", "a <b> & \"c\"", "plain"};
  static struct starpu_codelet codelet = {.cpu_funcs = {nap}};
  if (starpu_init(NULL) != 0)
    exit(1);
  for (int k = 0; k < 3; k++)
    for (int turn = 0; turn <= k; turn++)
      if (starpu_task_insert(&codelet, STARPU_NAME, names[k], STARPU_FLOPS, 3e6, 0) != 0)
        exit(1);
  starpu_task_wait_for_all();
  starpu_shutdown();
}

/* The second rank gets the first one's 400,000 bytes, five times. */
static void run_forest(starsolve_context *context) {
  enum { COUNT = 50000 };
  static int64_t wanted[COUNT];
  const int64_t roots = rank == 0 ? COUNT : 0, leaves = COUNT - roots;
  starsolve_forest *forest = NULL;
  starsolve_vector *from = NULL, *to = NULL;
  for (int64_t k = 0; k < COUNT; k++)
    wanted[k] = k;
  MUST(starsolve_forest_create_global(context, roots, leaves, leaves, NULL, wanted,
                                      STARSOLVE_INDEX64, &forest));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, roots, 1, &from));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, leaves, 1, &to));
  for (int turn = 0; turn < 5; turn++) {
    MUST(starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_REPLACE, 1, from, to));
    MUST(starsolve_forest_broadcast_end(forest, from, to));
  }
  starsolve_forest_destroy(forest);
  starsolve_vector_destroy(from);
  starsolve_vector_destroy(to);
}

static void run_solve(starsolve_context *context) {
  static const char *const methods[] = {"method=cg", "method=cholesky"};
  double b[100] = {1}, x[100] = {0};
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:10", &matrix));
  for (int k = 0; k < 2; k++) {
    starsolve_solver *solver = NULL;
    MUST(starsolve_solver_create(matrix, methods[k], &solver));
    MUST(starsolve_solver_solve_array(solver, 1, b, x));
    starsolve_solver_destroy(solver);
  }
  starsolve_matrix_destroy(matrix);
}

int main(int count, char **words) {
  if (count != 2)
    return 2;
  if (strcmp(words[1], "tasks") == 0) {
    run_tasks();
    return 0;
  }
  ranks_begin();
  starsolve_context *context = ranks_context(NULL);
  (strcmp(words[1], "forest") == 0 ? run_forest : run_solve)(context);
  starsolve_context_destroy(context);
#ifdef STARSOLVE_HAVE_MPI
  if (ranks > 1)
    MPI_Finalize();
#endif
  return 0;
}
