/* Stories of solvers. The solution is always a vector of ones. */
#ifndef TESTS_FAULTS_SOLVERS_H
#define TESTS_FAULTS_SOLVERS_H

#include "tests/faults/data.h"

enum { SIDE = 6, UNKNOWNS = SIDE * SIDE };

/* With m[0] and solver[0], into v[2]. */
static void solve_for_ones(stage *s) {
  starsolve_vector **v = s->v;
  CALL(starsolve_matrix_apply(s->m[0], v[0], v[1]));
  CALL(starsolve_solver_solve(s->solver[0], v[1], v[2]));
  CALL(starsolve_vector_axpy(v[2], -1, 0, v[0]));
  expect(s, norm_of(s, v[2]), 0, "the solution's error");
}

static void begin_solver(stage *s, int64_t columns) {
  if (!s->m[0])
    CALL(starsolve_matrix_create_model(s->context, STARSOLVE_F64, "lap2d:6", &s->m[0]));
  CALL(starsolve_solver_create(s->m[0], s->options, &s->solver[0]));
  make_vectors(s, columns, 3);
}

/* The second solve is with new values. */
static void play_solver(stage *s) {
  begin_solver(s, 2);
  solve_for_ones(s);
  CALL(starsolve_matrix_scale(s->m[0], 3, 0));
  solve_for_ones(s);
}

static void make_dense(stage *s) {
  double values[UNKNOWNS];
  for (int32_t j = 0; j < SIDE; j++)
    for (int32_t i = 0; i < SIDE; i++)
      values[i + j * SIDE] = i == j ? 4 : 1.0 / (1 + i + j);
  CALL(
      starsolve_matrix_create_dense(s->context, STARSOLVE_F64, SIDE, SIDE, 0, values, 0, &s->m[0]));
}

static void play_dense_solver(stage *s) {
  make_dense(s);
  play_solver(s);
}

static void play_steps(stage *s) {
  int32_t order[UNKNOWNS];
  double b[UNKNOWNS] = {1}, x[UNKNOWNS] = {0}, value = 0;
  const char *text = "";
  begin_solver(s, 1);
  starsolve_solver *solver = s->solver[0];
  CALL(starsolve_solver_analyse(solver));
  CALL(starsolve_solver_get_ordering(solver, 0, order));
  CALL(starsolve_solver_set_ordering(solver, 0, order));
  CALL(starsolve_solver_set_options(solver, "task_flops=300"));
  CALL(starsolve_solver_factor_begin(solver));
  CALL(starsolve_solver_factor(solver));
  CALL(starsolve_solver_get_stat(solver, "log_abs_det", &value));
  CALL(starsolve_solver_get_stat_text(solver, "method", &text));
  CALL(starsolve_solver_solve_array(solver, 1, b, x));
  CALL(starsolve_matrix_solve(s->m[0], x, x));
  note(s, value);
  note(s, x[1]);
}

static int32_t keep_going(int64_t column, int64_t iteration, double residual, void *user) {
  (void)column, (void)iteration, (void)residual, (void)user;
  return 0;
}

static starsolve_status copy_by_call(const starsolve_vector *x, starsolve_vector *y, void *user) {
  (void)user;
  return starsolve_vector_copy(x, y);
}

static void copy_by_codelet(void *buffers[], void *user) {
  (void)user;
  const struct starpu_vector_interface *x = buffers[0], *y = buffers[1];
  memcpy((void *)y->ptr, (const void *)x->ptr, y->nx * y->elemsize); // NOLINT(*-int-to-ptr)
}

static void play_own_preconditioners(stage *s) {
  static const struct starpu_codelet codelet = {.cpu_funcs = {copy_by_codelet}};
  starsolve_matrix **m = s->m;
  int64_t rows = 0;
  begin_solver(s, 1);
  starsolve_solver *solver = s->solver[0];
  CALL(starsolve_solver_set_monitor(solver, keep_going, NULL));
  CALL(starsolve_matrix_get_shape(m[0], NULL, &rows, NULL));
  CALL(starsolve_matrix_create_callback(s->context, STARSOLVE_F64, rows, rows, copy_by_call, NULL,
                                        STARSOLVE_HERMITIAN, &m[1]));
  CALL(starsolve_matrix_create_codelet(s->context, STARSOLVE_F64, rows, rows, &codelet, NULL,
                                       STARSOLVE_HERMITIAN, &m[2]));
  const char *device = "";
  CALL(starsolve_solver_analyse(solver));
  CALL(starsolve_solver_get_stat_text(solver, "device", &device));
  for (int32_t k = 1; k <= (strcmp(device, "cpu") == 0 ? 2 : 1); k++) {
    CALL(starsolve_solver_set_precond_matrix(solver, m[k]));
    solve_for_ones(s);
  }
  CALL(starsolve_matrix_get_block(m[0], &m[3]));
  CALL(starsolve_solver_create(m[3], "method=cholesky", &s->solver[1]));
  CALL(starsolve_solver_set_precond_solver(solver, s->solver[1]));
  solve_for_ones(s);
}

static void play_own_source(stage *s) {
  begin_solver(s, 1);
  CALL(starsolve_matrix_create_model(s->context, STARSOLVE_F64, "lap2d:6", &s->m[1]));
  CALL(starsolve_matrix_set_near_null_space(s->m[1], 1, s->v[0]));
  CALL(starsolve_solver_set_precond_source(s->solver[0], s->m[1]));
  solve_for_ones(s);
}

#endif
