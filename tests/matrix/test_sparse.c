/* Sparse matrices on any number of ranks, against plain references. */
#include "tests/matrix/agreement.h"
#include "tests/matrix/models.h"

#include "src/base/clock.h"
#include "src/vector/vector.h"

#include <pthread.h>

static bool scaling_agrees(starsolve_matrix *matrix, problem *whole, int turn) {
  const starsolve_scalar scalar = whole->scalar;
  const bool equal = turn % 4 == 3 && whole->rows == whole->columns;
  const bool has_left = turn % 4 != 1, has_right = turn % 4 != 2;
  const number factor = ss_scalar_is_complex(scalar) && turn % 3 == 0 ? 1 - 2 * I : -2;
  number *l = draw_values(scalar, whole->rows), *r = draw_values(scalar, whole->columns);
  starsolve_vector *left =
      vector_of(matrix->context, scalar, l, 0, whole->first_row, whole->own_rows, 1);
  starsolve_vector *right =
      vector_of(matrix->context, scalar, r, 0, whole->first_column, whole->own_columns, 1);
  const int64_t version = matrix->version;
  const bool was_hermitian = matrix->hermitian;
  MUST(starsolve_matrix_scale(matrix, creal(factor), cimag(factor)));
  bool same =
      HOLDS(matrix->version > version && matrix->hermitian == (was_hermitian && factor == -2));
  MUST(starsolve_matrix_scale_sides(matrix, has_left ? left : NULL,
                                    equal       ? left
                                    : has_right ? right
                                                : NULL));
  same &= HOLDS(matrix->hermitian == (was_hermitian && equal && !ss_scalar_is_complex(scalar)));
  for (triple *t = whole->given; t < whole->given + whole->count; t++)
    t->value *= factor * (has_left ? l[t->row] : 1) *
                (equal       ? l[t->column]
                 : has_right ? r[t->column]
                             : 1);
  same &= entries_agree(matrix, whole, false);
  same &= product_agrees(matrix, whole, STARSOLVE_ADJOINT, 1);
  starsolve_vector_destroy(left);
  starsolve_vector_destroy(right);
  free(l), free(r);
  return same;
}

static void set_new_values(starsolve_matrix *matrix, problem *a, starsolve_memory memory) {
  starsolve_vector *holder = NULL;
  draw_new_values(a);
  void *values = own_values(a), *held = NULL;
  MUST(starsolve_vector_create(matrix->context->self, a->scalar, a->entries, 1, &holder));
  MUST(starsolve_vector_set_values(holder, 0, values));
  MUST(starsolve_vector_acquire(holder, memory, STARSOLVE_ACCESS_READ, NULL, &held));
  MUST(starsolve_matrix_set_values(matrix, held));
  MUST(starsolve_vector_release(holder));
  starsolve_vector_destroy(holder);
  free(values);
}

static bool life_agrees(starsolve_context *context, problem *a, int turn) {
  const bool hermitian = is_triangle(a) && !(a->layout & STARSOLVE_SKEW) &&
                         !((a->layout & STARSOLVE_SYMMETRIC) && ss_scalar_is_complex(a->scalar));
  starsolve_matrix *matrix = NULL;
  MUST(create(context, a, &matrix));
  problem whole = expand(a);
  bool same =
      HOLDS(matrix->hermitian == hermitian && stat_of(matrix, "entries") == (double)a->entries);
  same &= entries_agree(matrix, &whole, true);
  for (int how = STARSOLVE_PLAIN; how <= STARSOLVE_ADJOINT; how++)
    same &= product_agrees(matrix, &whole, how, 1 + (turn + how) % 3);
  same &= map_agrees(matrix, &whole, STARSOLVE_PLAIN, 1 + turn % 3);
  same &= map_agrees(matrix, &whole, 1 + turn % 2, 1 + (turn + rank + 1) % 3);
  same &= scaling_agrees(matrix, &whole, turn);
  set_new_values(matrix, a, STARSOLVE_MEMORY_HOST);
  set_new_values(matrix, a,
                 ss_matrix_queue(matrix).place == SS_ON_CUDA ? STARSOLVE_MEMORY_DEVICE
                                                             : STARSOLVE_MEMORY_HOST);
  free(whole.given);
  whole = expand(a);
  same &= HOLDS(matrix->hermitian == hermitian);
  same &= entries_agree(matrix, &whole, false);
  same &= residual_agrees(matrix, &whole);
  starsolve_matrix_destroy(matrix);
  free(whole.given), free(a->given);
  return same;
}

/* One rank tries every type with every case; several take the types in turn, and three and four
 * share out the cases. */
static void test_forms(starsolve_context *context, const char *device) {
  static const char *const names[] = {"CSR", "CSC", "COO", "sorted CSR"};
  static const struct {
    int64_t rows, columns;
    uint32_t layout;
  } cases[] = {{31, 31, 0},
               {17, 40, STARSOLVE_INDEX64},
               {40, 9, STARSOLVE_OWN_SIZES | STARSOLVE_ONE_BASED},
               {29, 29, STARSOLVE_LOWER | STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED},
               {26, 26, STARSOLVE_UPPER | STARSOLVE_OWN_SIZES},
               {23, 23, STARSOLVE_UPPER | STARSOLVE_SYMMETRIC},
               {20, 20, STARSOLVE_LOWER | STARSOLVE_SKEW},
               {2, 2, 0},
               {5, 0, 0}};
  int turn = 0;
  for (int kind = 0; kind < FORMS; kind++) {
    bool same = true;
    for (int k = 0; k < (kind == SORTED_CSR ? 3 : SS_LENGTH(cases)); k++)
      for (int type = 0; type < (ranks == 1 ? 4 : ranks == 2 || (k + kind / 2 + ranks) % 2);
           type++) {
        const starsolve_scalar scalar = (starsolve_scalar)(STARSOLVE_F32 + (type + k + kind) % 4);
        problem a =
            make_problem(scalar, (form)kind, cases[k].layout, cases[k].rows, cases[k].columns);
        if (!life_agrees(context, &a, turn++ + ranks)) {
          tap_note("that was case %d in %s", k, ss_scalar_name(scalar));
          same = false;
        }
      }
    all_ok(same, "%s: matrices from %s are what they should be, through all changes", device,
           names[kind]);
  }
}

/* Rows on either side of each length at which the kernels change their way. */
static void test_uneven_rows(starsolve_context *context, const char *device,
                             starsolve_scalar scalar) {
  static const int64_t lengths[] = {0,    33,   64,   65,    256,  257,   700, 1900, 2016, 2017,
                                    2048, 2049, 5000, 40000, 2047, 20000, 1,   0,    70001};
  const int64_t n = strcmp(device, "cuda") == 0 ? 300000 : 71000, gap = n / SS_LENGTH(lengths);
  problem a = {scalar, SORTED_CSR, 0, n, n, .given = zeroed(3 * n + 400000, sizeof(triple))};
  for (int64_t i = 0; i < n; i++) {
    int64_t length = i % gap == 0 && i / gap < SS_LENGTH(lengths) ? lengths[i / gap] : draw(4);
    length = i > 1000 && i < 1400 ? (i - 1000) / 2 : i > 2000 && i < 2600 ? 0 : length;
    for (int64_t k = 0, step = n / SS_MAX(length, 1); k < length; k++)
      a.given[a.count++] = (triple){i, k * step + draw(step), 0};
  }
  draw_new_values(&a);
  share_problem(&a);
  starsolve_matrix *matrix = NULL;
  MUST(create(context, &a, &matrix));
  bool same = map_agrees(matrix, &a, STARSOLVE_PLAIN, 1);
  if (scalar == STARSOLVE_F64 || n > 100000) {
    same &= map_agrees(matrix, &a, STARSOLVE_PLAIN, 2);
    same &= product_agrees(matrix, &a, STARSOLVE_TRANSPOSED, 2);
    same &= product_agrees(matrix, &a, STARSOLVE_PLAIN, 6);
  }
  all_ok(same, "%s: rows of 0 to 70001 entries in %s", device, ss_scalar_name(scalar));
  starsolve_matrix_destroy(matrix);
  free(a.given);
}

/* The stencils, from the distances between nodes. */
static void test_model(starsolve_context *context, const char *device, const char *name,
                       int64_t nodes, int64_t unknowns, double diagonal) {
  const int64_t n = nodes * unknowns;
  problem a = {STARSOLVE_F64, CSR, 0, n, n, .given = zeroed(n * n, sizeof(triple))};
  double *dense = dense_model(name, n, unknowns, diagonal);
  for (int64_t at = 0; at < n * n; at++)
    if (dense[at] != 0)
      a.given[a.count++] = (triple){at / n, at % n, dense[at]};
  share_evenly(nodes, &a.first_row, &a.own_rows);
  a.first_column = a.first_row *= unknowns;
  a.own_columns = a.own_rows *= unknowns;
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_SCALAR_AUTO, name, &matrix));
  bool same = HOLDS(matrix->hermitian == !is_model(name, "convection3d"));
  same &= HOLDS(has_known_inertia(name, n, dense));
  same &= entries_agree(matrix, &a, true);
  draw_new_values(&a);
  while (a.first < a.count && a.given[a.first].row < a.first_row)
    a.first++;
  a.entries = (int64_t)stat_of(matrix, "entries");
  void *values = own_values(&a);
  MUST(starsolve_matrix_set_values(matrix, values));
  same &= entries_agree(matrix, &a, false);
  all_ok(same, "%s: %s, and new values for it", device, name);
  starsolve_matrix_destroy(matrix);
  free(values), free(a.given), free(dense);
}

/* Only the order of the ranks and positions gives 1: any other loses it, or keeps 1 more. */
static void test_sum_order(starsolve_context *context, const char *device) {
  const double terms[] = {1, 1e17, -1e17, 1};
  const int32_t ones[] = {1, 1, 1, 1};
  int64_t first = 0, count = 0;
  share_evenly(4, &first, &count);
  starsolve_matrix *matrix = NULL;
  double made = 0, set = 0, extreme = 0, tiny = 0;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, 2, 2, count, ones, ones, terms + first,
                                   0, &matrix));
  MUST(starsolve_matrix_norm(matrix, STARSOLVE_NORM_1, &made));
  MUST(starsolve_matrix_set_values(matrix, terms + first));
  MUST(starsolve_matrix_norm(matrix, STARSOLVE_NORM_1, &set));
  all_ok(made == 1 && set == 1, "%s: duplicates are summed in the order of the ranks", device);
  MUST(starsolve_matrix_scale(matrix, 0x1p900, 0));
  MUST(starsolve_matrix_norm(matrix, STARSOLVE_NORM_FROBENIUS, &extreme));
  for (int turn = 0; turn < 2; turn++)
    MUST(starsolve_matrix_scale(matrix, 0x1p-900, 0));
  MUST(starsolve_matrix_norm(matrix, STARSOLVE_NORM_FROBENIUS, &tiny));
  all_ok(extreme == 0x1p900 && tiny == 0x1p-900, "%s: the Frobenius norm survives its squares",
         device);
  starsolve_matrix_destroy(matrix);
}

/* x and y are columns of one vector, between rows that must stay as they are. */
static void test_views(starsolve_context *context, const char *device) {
  problem a = make_problem(STARSOLVE_C32, CSR, 0, 30, 30);
  const int64_t own = a.own_rows, tall = own + 3;
  number *x = draw_values(a.scalar, 60), *y = product_of(&a, STARSOLVE_PLAIN, x, 2);
  number *all = zeroed(4 * tall, sizeof *all);
  for (int64_t k = 0; k < 4 * tall; k++) {
    const int64_t i = k % tall - 1, j = k / tall;
    all[k] = i >= 0 && i < own && j < 2 ? x[j * 30 + a.first_row + i] : 7;
  }
  starsolve_vector *parent = vector_of(context, a.scalar, all, tall, 0, tall, 4), *views[4];
  starsolve_matrix *matrix = NULL;
  MUST(create(context, &a, &matrix));
  MUST(starsolve_vector_slice_rows(parent, 1, own, &views[3]));
  for (int64_t j = 0; j < 3; j++)
    MUST(starsolve_vector_slice_columns(views[3], j, 2, &views[j]));
  MUST(starsolve_matrix_apply(matrix, views[0], views[2]));
  for (int64_t k = 0; k < 2 * own; k++)
    all[(2 + k / own) * tall + 1 + k % own] = y[k / own * 30 + a.first_row + k % own];
  all_ok(vector_is(parent, all, tall, 0), "%s: a product between views of one vector", device);
  all_fail(starsolve_matrix_apply(matrix, views[0], views[1]), STARSOLVE_ERROR_ARGUMENT, "overlap",
           "%s: but not if they overlap", device);
  for (int k = 0; k < 4; k++)
    starsolve_vector_destroy(views[k]);
  starsolve_vector_destroy(parent);
  starsolve_matrix_destroy(matrix);
  free(x), free(y), free(all), free(a.given);
}

typedef struct {
  const starsolve_matrix *matrix;
  operands on;
  int how;
  bool same;
} sharer;

static void *multiply_often(void *argument) {
  sharer *work = argument;
  for (int turn = 0; turn < 20; turn++) {
    MUST(starsolve_matrix_apply_as(work->matrix, (starsolve_transposition)work->how, work->on.input,
                                   work->on.output));
    work->same &= vector_is(work->on.output, work->on.y, work->on.total, 0);
  }
  return NULL;
}

static void test_threads(starsolve_context *context, const char *device) {
  problem a = make_problem(STARSOLVE_F64, COO, 0, 300, 200);
  starsolve_matrix *matrix = NULL;
  MUST(create(context, &a, &matrix));
  sharer sharers[4];
  pthread_t threads[4];
  bool same = true;
  for (int k = 0; k < 4; k++) {
    sharers[k] = (sharer){matrix, make_operands(context, &a, k % 3, 1), k % 3, true};
    if (pthread_create(&threads[k], NULL, multiply_often, &sharers[k]))
      abort();
  }
  for (int k = 0; k < 4; k++) {
    pthread_join(threads[k], NULL);
    same &= sharers[k].same;
    free_operands(&sharers[k].on);
  }
  all_ok(same, "%s: threads multiply with one matrix", device);
  starsolve_matrix_destroy(matrix);
  free(a.given);
}

/* The block of lap2d:6 gives x for A x, and half of x once the matrix is doubled and gone. */
static void test_block_solver(starsolve_context *context, const char *device) {
  starsolve_matrix *matrix = NULL, *block = NULL;
  starsolve_solver *solver = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:6", &matrix));
  MUST(starsolve_matrix_get_block(matrix, &block));
  const int64_t own = block->rows.own;
  starsolve_vector *x = vector_of(block->context, STARSOLVE_F64, NULL, 0, 0, own, 1);
  starsolve_vector *b = vector_of(block->context, STARSOLVE_F64, NULL, 0, 0, own, 1);
  MUST(starsolve_vector_fill(x, 1, 0));
  MUST(starsolve_matrix_apply(block, x, b));
  MUST(starsolve_solver_create(block, "method=cholesky", &solver));
  MUST(starsolve_solver_solve(solver, b, x));
  MUST(starsolve_matrix_scale(matrix, 2, 0));
  starsolve_matrix_destroy(matrix);
  MUST(starsolve_solver_solve(solver, b, x));
  double found[36], error = 0;
  MUST(starsolve_vector_get_values(x, 0, found));
  for (int64_t i = 0; i < own; i++)
    error += fabs(found[i] - 0.5);
  all_ok(error < 1e-12, "%s: a solver of the rank's block follows the matrix", device);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(block);
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(b);
}

static void test_device(starsolve_context *context, const char *device) {
  test_forms(context, device);
  for (int type = STARSOLVE_F32; type <= STARSOLVE_C64; type++)
    if (ranks == 1 || (ranks == 2 && type == STARSOLVE_F64))
      test_uneven_rows(context, device, (starsolve_scalar)type);
  test_model(context, device, "lap2d:5", 25, 1, 4);
  test_model(context, device, "lap3d:4", 64, 1, 6);
  test_model(context, device, "block3d:3", 27, 3, 80);
  test_model(context, device, "shifted3d:6", 216, 1, 4.7);
  test_model(context, device, "saddle3d:3", 27, 4, 6);
  test_model(context, device, "saddle3d:1", 1, 4, 6);
  test_model(context, device, "convection3d:4", 64, 1, 6);
  test_model(context, device, "lap3d:1", 1, 1, 6);
  test_sum_order(context, device);
  test_views(context, device);
  test_block_solver(context, device);
  if (ranks == 1)
    test_threads(context, device);
}

/* The last rank keeps its x, and so its message, until the others have run a task. Each needs whole
 * lines of the grid, which are not packed, so that task is the interior product. */
static void test_overlap(void) {
  const bool holds = rank == ranks - 1;
  starsolve_context *context = ranks_context("device=cpu");
  starsolve_matrix *matrix = NULL;
  starsolve_vector *x = NULL, *y = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:12", &matrix));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, matrix->rows.own, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, matrix->rows.own, 1, &y));
  MUST(ss_sequence_wait(&context->sequence, NULL));
  const int64_t before = context->tasks[0];
  if (holds)
    starpu_data_acquire(x->slab, STARPU_RW);
  MUST(starsolve_matrix_apply(matrix, x, y));
  const double deadline = ss_clock_seconds() + 60;
  while (!holds && context->tasks[0] == before && ss_clock_seconds() < deadline)
    nanosleep(&(struct timespec){0, 1000000}, NULL);
  all_ok(rank != ranks - 2 || context->tasks[0] == before + 1,
         "the interior product runs while the halo is on its way");
  if (holds)
    starpu_data_release(x->slab);
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(y);
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(context);
}

int main(void) {
  ranks_begin();
  on_each_device(test_device);
  if (ranks > 1)
    test_overlap();
  return ranks_finish();
}
