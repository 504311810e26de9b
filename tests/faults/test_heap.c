/* Repeating a call does not grow the heap, whether the library or StarPU would hold the memory.
 *
 *   test_heap [CALLS [NAME]]    repeats each call, or those whose names start so, that often */
#include "tests/ranks.h"

#include <malloc.h>
#include <starpu.h>

enum { SIDE = 4, ORDER = SIDE * SIDE };

/* The least block of the heap. A leak in each call costs at least this much. */
enum { LEAST_BLOCK = 32 };

/* On several ranks the heap may also grow by a bounded amount: MPI's free lists, and StarPU-MPI's
 * records of the tags that are not yet used again. A leak there costs 700 bytes a solve or more. */
enum { RANKS_ALLOWANCE = 48 << 10 };

typedef struct {
  starsolve_matrix *matrix;
  starsolve_solver *solver;
  starsolve_vector *b, *x;
  double values[ORDER * ORDER], array[ORDER];
} problem;

static void solve(problem *on) {
  MUST(starsolve_solver_solve(on->solver, on->b, on->x));
}

static void solve_array(problem *on) {
  static const double ones[ORDER] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  MUST(starsolve_solver_solve_array(on->solver, 1, ones, on->array));
}

static void refactor(problem *on) {
  MUST(starsolve_matrix_set_values(on->matrix, on->values));
  MUST(starsolve_solver_factor(on->solver));
}

static void solve_anew(problem *on) {
  starsolve_solver *solver = NULL;
  MUST(starsolve_solver_create(on->matrix, "method=cg", &solver));
  MUST(starsolve_solver_solve(solver, on->b, on->x));
  MUST(starsolve_solver_destroy(solver));
}

static void multiply(problem *on) {
  MUST(starsolve_matrix_apply(on->matrix, on->b, on->x));
  MUST(starsolve_vector_get_values(on->x, 0, on->array));
}

static void copy_out(problem *on) {
  MUST(starsolve_vector_get_values(on->b, 0, on->array));
}

static void acquire(problem *on) {
  void *values = NULL;
  MUST(
      starsolve_vector_acquire(on->b, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ, NULL, &values));
  MUST(starsolve_vector_release(on->b));
}

static void norm(problem *on) {
  MUST(starsolve_vector_norm(on->b, STARSOLVE_NORM_2, on->array));
}

static void create_sparse(starsolve_context *context, problem *on) {
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:4", &on->matrix));
  MUST(starsolve_matrix_get_csr(on->matrix, 0, NULL, NULL, on->values));
}

static void create_dense(starsolve_context *context, problem *on) {
  for (int32_t k = 0; k < ORDER * ORDER; k++)
    on->values[k] = k % (ORDER + 1) == 0 ? 2 * ORDER : 1;
  MUST(starsolve_matrix_create_dense(context, STARSOLVE_F64, ORDER, ORDER, 0, on->values, 0,
                                     &on->matrix));
}

static void double_values(void *buffers[], void *unused) {
  const struct starpu_vector_interface *x = buffers[0], *y = buffers[1];
  (void)unused;
  for (size_t i = 0; i < y->nx; i++)
    ((double *)y->ptr)[i] = 2 * ((const double *)x->ptr)[i]; // NOLINT(performance-no-int-to-ptr)
}

static void create_codelet(starsolve_context *context, problem *on) {
  static const struct starpu_codelet codelet = {.cpu_funcs = {double_values}};
  MUST(starsolve_matrix_create_codelet(context, STARSOLVE_F64, SIDE, SIDE, &codelet, NULL,
                                       STARSOLVE_HERMITIAN, &on->matrix));
}

typedef struct {
  const char *name, *options;
  void (*create)(starsolve_context *context, problem *on);
  void (*call)(problem *on);
  bool on_ranks;
} repetition;

static const repetition repetitions[] = {
    {"sparse solves", "method=cholesky", create_sparse, solve, true},
    {"sparse solves of arrays", "method=lu", create_sparse, solve_array, false},
    {"sparse refactorizations", "method=cholesky", create_sparse, refactor, true},
    {"sparse refactorizations", "method=ldlt", create_sparse, refactor, false},
    {"dense solves", "method=cholesky", create_dense, solve, false},
    {"dense refactorizations", "method=lu", create_dense, refactor, false},
    {"iterative solves", "method=cg", create_sparse, solve, true},
    {"iterative solves", "method=gmres precond=ilu", create_sparse, solve, false},
    {"iterative set-ups", "method=cg precond=ic", create_sparse, refactor, false},
    {"new solvers", "", create_sparse, solve_anew, true},
    {"sparse products", "", create_sparse, multiply, true},
    {"products by a codelet", "", create_codelet, multiply, false},
    {"copies of a vector", "", create_sparse, copy_out, false},
    {"acquires of a vector", "", create_sparse, acquire, false},
    {"norms of a vector", "", create_sparse, norm, false},
};

/* In use in all arenas. It is 0 under a sanitizer, which has a heap of its own. */
static int64_t heap_bytes(void) {
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 33
  const struct mallinfo2 heap = mallinfo2();
  return (int64_t)(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

/* The heap's low-water mark over so many calls, which what comes and goes does not move. */
static int64_t least_heap_bytes(const repetition *what, problem *on, int64_t calls) {
  const int64_t stride = calls / 256 + 1;
  int64_t least = INT64_MAX;
  for (int64_t k = 0; k < calls; k++) {
    what->call(on);
    const int64_t bytes = k % stride == 0 ? heap_bytes() : least;
    least = bytes < least ? bytes : least;
  }
  return least;
}

static void test_repetition(starsolve_context *context, const repetition *what, int64_t calls) {
  const int64_t window = ranks > 1 ? 16 : 128;
  problem on = {0};
  int64_t rows = 0;
  what->create(context, &on);
  MUST(starsolve_matrix_get_shape(on.matrix, NULL, &rows, NULL));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &on.b));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &on.x));
  MUST(starsolve_vector_fill(on.b, 1, 0));
  MUST(starsolve_solver_create(on.matrix, what->options, &on.solver));
  least_heap_bytes(what, &on, window);
  const int64_t before = least_heap_bytes(what, &on, window);
  least_heap_bytes(what, &on, calls - window);
  const int64_t growth = least_heap_bytes(what, &on, window) - before;
  all_ok(growth < calls * LEAST_BLOCK / 2 + (ranks > 1 ? RANKS_ALLOWANCE : 0),
         "%lld %s grow the heap by %lld bytes%s%s", (long long)calls, what->name, (long long)growth,
         *what->options ? ": " : "", what->options);
  MUST(starsolve_solver_destroy(on.solver));
  MUST(starsolve_vector_destroy(on.b));
  MUST(starsolve_vector_destroy(on.x));
  MUST(starsolve_matrix_destroy(on.matrix));
}

int main(int argc, char **argv) {
  const char *name = argc > 2 ? argv[2] : "";
  setenv("STARPU_NCPU", "1", 0); /* each thread caches some freed blocks, which count as in use */
  ranks_begin();
  const int64_t calls = argc > 1 ? strtoll(argv[1], NULL, 10) : ranks > 1 ? 128 : 4096;
  starsolve_context *context = ranks_context("");
  const bool measures = heap_bytes() > 0;
  if (!measures && rank == 0)
    tap_skip("the heap stays flat", "the allocator does not tell its size");
  for (size_t k = 0; measures && k < sizeof repetitions / sizeof *repetitions; k++)
    if ((ranks == 1 || repetitions[k].on_ranks) &&
        strncmp(repetitions[k].name, name, strlen(name)) == 0)
      test_repetition(context, &repetitions[k], calls);
  MUST(starsolve_context_destroy(context));
  return ranks_finish();
}
