/* Starting beside mock GPUs that cannot be used. StarPU would abort if it tried to measure one. */
#include "tests/launch/mock_cuda.h"
#include "tests/systems.h"

#include <starpu_config.h>

static bool solves_on_cores(test_system *a) {
  starsolve_context *context = NULL;
  MUST(starsolve_context_create(NULL, &context));
  starsolve_matrix *matrix = matrix_of(context, a);
  starsolve_solver *solver = solver_of(matrix, NULL, NULL);
  const bool right = solve_and_check(solver, a, 1) < 1e-14 && context_stat(context, "devices") == 0;
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(context);
  return right;
}

int main(void) {
  test_system a = make_system(GRID, 400, STARSOLVE_F64);
  starsolve_context *context = NULL;
  unsetenv("STARPU_NCUDA");
  mock_cuda = (mock_machine){.count = 1};
  tap_ok(solves_on_cores(&a), "device=auto takes the cores if the build has no code for the GPU");
  tap_fails(starsolve_context_create("device=cuda", &context), STARSOLVE_ERROR_DEVICE,
            "capability 7.5, can load; configure it with --with-cuda-arch=75",
            "device=cuda names the flag");

  mock_cuda = (mock_machine){.count = 2, .full = true};
  tap_ok(solves_on_cores(&a), "another number of GPUs, all full, is no obstacle");
  tap_fails(starsolve_context_create("device=cuda", &context), STARSOLVE_ERROR_DEVICE,
            "GPU 1 was full", "except to device=cuda");

  mock_cuda = (mock_machine){.count = 2};
  MUST(starsolve_context_create("device=cpu", &context));
  starsolve_context_destroy(context);
  tap_ok(mock_cuda.visited == 0, "device=cpu touches no GPU");

  setenv("STARPU_WORKERS_CUDAID", "1", 1);
  tap_ok(solves_on_cores(&a) && mock_cuda.visited == 2 && getenv("STARPU_WORKERS_CUDAID"),
         "a GPU that is named is checked too, and no other is touched");
  setenv("STARPU_WORKERS_CUDAID", "2", 1);
  tap_fails(starsolve_context_create(NULL, &context), STARSOLVE_ERROR_OPTION, "CUDA shows 2",
            "one that is not there is refused");
  unsetenv("STARPU_WORKERS_CUDAID");
  free_system(&a);
  return tap_finish();
}
