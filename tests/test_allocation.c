/* Fails each of the library's allocations in turn, over a whole solve: the call returns a status
 * or recovers, the same objects then solve, and nothing leaks. */
#include "src/base/memory.h"
#include "tests/systems.h"

typedef struct {
  starsolve_context *context;
  starsolve_matrix *matrix;
  starsolve_solver *solver;
} objects;

/* Picks up where an earlier attempt failed. */
static starsolve_status attempt(objects *held, const test_system *a, const char *options,
                                const void *values, const void *b, void *x) {
  if (!held->context)
    SS_CHECK(starsolve_context_create(options, &held->context));
  if (!held->matrix)
    SS_CHECK(starsolve_matrix_create_coo(held->context, a->scalar, a->n, a->n, a->entries, a->row,
                                         a->column, values, STARSOLVE_LOWER, &held->matrix));
  if (!held->solver)
    SS_CHECK(starsolve_solver_create(held->matrix, NULL, &held->solver));
  return starsolve_solver_solve_array(held->solver, 2, b, x);
}

static void check(const test_system *a, const char *options) {
  void *values = narrow(a->scalar, a->value, (size_t)a->entries);
  void *b = random_array(a->scalar, 2 * (size_t)a->n), *x = zeros(2 * (size_t)a->n, sizeof(double));
  const int64_t live = ss_memory_live_count();
  int64_t turn = 0, refusals = 0, faults = 0;
  for (bool reached = true; reached;) {
    objects held = {NULL, NULL, NULL};
    memset(x, 0, 2 * (size_t)a->n * sizeof(double));
    ss_memory_fail_after(++turn);
    starsolve_status status = attempt(&held, a, options, values, b, x);
    reached = ss_memory_fail_after(0) <= 0;
    if (status == STARSOLVE_ERROR_MEMORY && strstr(starsolve_error_detail(), "memory")) {
      refusals++;
      status = attempt(&held, a, options, values, b, x);
    }
    starsolve_context_destroy(held.context);
    starsolve_matrix_destroy(held.matrix);
    starsolve_solver_destroy(held.solver);
    if (status || !(backward_error(a, 2, b, x) < 1e-14) || ss_memory_live_count() != live) {
      tap_note("allocation %lld: %s", (long long)turn,
               status ? starsolve_error_detail() : "wrong or leaked");
      faults++;
    }
  }
  tap_ok(faults == 0 && refusals > 50, "%s: %lld allocations failed in turn, %lld of them refused",
         options, (long long)turn - 1, (long long)refusals);
  free(values), free(b), free(x);
}

int main(void) {
  starsolve_context *keeps_starpu = NULL;
  test_system a = make_system(RANDOM, 400, STARSOLVE_F64);
  MUST(starsolve_context_create(NULL, &keeps_starpu));
  check(&a, "device=cpu ordering=dissection " FINE_TASKS);
  check(&a, "device=cpu ordering=metis");
  if (context_stat(keeps_starpu, "workers.cuda") > 0)
    check(&a, "device=cuda " FINE_TASKS);
  else
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(keeps_starpu);
  free_system(&a);
  return tap_finish();
}
