/* Stories of pivoted factorizations, and of what a factor can tell. */
#ifndef TESTS_FAULTS_FACTORS_H
#define TESTS_FAULTS_FACTORS_H

#include "tests/faults/solvers.h"

static void play_saddle(stage *s) {
  CALL(starsolve_matrix_create_model(s->context, STARSOLVE_F64, "saddle3d:3", &s->m[0]));
  play_solver(s);
}

/* A cell has three velocities and then its pressure. */
static void play_fields(stage *s) {
  enum { N = 4 * 27 };
  int32_t fields[N];
  CALL(starsolve_matrix_create_model(s->context, STARSOLVE_F64, "saddle3d:3", &s->m[0]));
  for (int32_t i = 0; i < N; i++)
    fields[i] = i % 4 == 3;
  CALL(starsolve_matrix_set_fields(s->m[0], fields));
  play_solver(s);
}

static void play_flow(stage *s) {
  starsolve_vector **v = s->v;
  CALL(starsolve_matrix_create_model(s->context, STARSOLVE_C64, "convection3d:3", &s->m[0]));
  play_solver(s);
  CALL(starsolve_matrix_apply_as(s->m[0], STARSOLVE_ADJOINT, v[0], v[1]));
  CALL(starsolve_solver_solve_as(s->solver[0], STARSOLVE_ADJOINT, v[1], v[2]));
  expect(s, norm_of(s, v[2]), sqrt(2 * 27), "the norm of the adjoint's solution");
}

/* The Laplacian of a ring, which is singular. */
static void make_ring(stage *s) {
  enum { N = 70 };
  int32_t row[2 * N], column[2 * N];
  double values[2 * N];
  for (int32_t k = 0; k < 2 * N; k++) {
    const int32_t i = k / 2, j = (i + k % 2) % N;
    row[k] = SS_MAX(i, j);
    column[k] = SS_MIN(i, j);
    values[k] = i == j ? 2 : -1;
  }
  CALL(starsolve_matrix_create_coo(s->context, STARSOLVE_F64, N, N, rank == 0 ? 2 * N : 0, row,
                                   column, values, STARSOLVE_LOWER, &s->m[0]));
}

/* Ones, but for the antidiagonal: the leading blocks are singular, which no matching can see. */
static void play_delays(stage *s) {
  enum { N = 70 };
  int32_t row[N * N], column[N * N];
  double values[N * N], delayed = 0;
  for (int32_t k = 0; k < N * N; k++) {
    row[k] = k / N;
    column[k] = k % N;
    values[k] = row[k] + column[k] == N - 1 ? 0.75 : 1;
  }
  CALL(starsolve_matrix_create_coo(s->context, STARSOLVE_F64, N, N, rank == 0 ? N * N : 0, row,
                                   column, values, 0, &s->m[0]));
  begin_solver(s, 1);
  solve_for_ones(s);
  CALL(starsolve_solver_get_stat(s->solver[0], "delayed_pivots", &delayed));
  expect(s, delayed > 0, true, "whether pivots were delayed");
}

static starsolve_status find_singular(starsolve_solver *solver) {
  const starsolve_status status = starsolve_solver_factor(solver);
  if (!status)
    return SS_ERROR(STARSOLVE_ERROR_STATE, "a singular matrix was factored");
  return status == STARSOLVE_ERROR_SINGULAR ? STARSOLVE_SUCCESS : status;
}

static void play_singular(stage *s) {
  make_ring(s);
  begin_solver(s, 1);
  CALL(find_singular(s->solver[0]));
}

/* The vector of ones is the ring's null vector. */
static void play_null_space(stage *s) {
  starsolve_vector **v = s->v;
  make_ring(s);
  begin_solver(s, 1);
  CALL(starsolve_solver_get_null_space(s->solver[0], STARSOLVE_ADJOINT, &v[3]));
  expect(s, norm_of(s, v[3]), 1, "the norm of the null vector");
  CALL(starsolve_matrix_apply(s->m[0], v[0], v[1]));
  CALL(starsolve_solver_solve(s->solver[0], v[1], v[2]));
  expect(s, norm_of(s, v[2]), 0, "the least norm of a solution");
}

/* It is declared to an iterative method, and is also the right-hand side. */
static void play_declared_null_space(stage *s) {
  starsolve_vector **v = s->v;
  make_ring(s);
  begin_solver(s, 1);
  CALL(starsolve_matrix_set_null_space(s->m[0], STARSOLVE_ADJOINT, v[0]));
  CALL(starsolve_vector_fill(v[2], 1, 0));
  CALL(starsolve_solver_solve(s->solver[0], v[0], v[2]));
  expect(s, norm_of(s, v[2]), 0, "the least norm of a least-squares solution");
}

static void ask_factor(stage *s) {
  starsolve_vector **v = s->v;
  int32_t rows[UNKNOWNS], columns[UNKNOWNS];
  double condition = 0;
  begin_solver(s, 1);
  starsolve_solver *solver = s->solver[0];
  CALL(starsolve_solver_get_permutations(solver, 0, rows, columns));
  for (starsolve_factor f = STARSOLVE_FACTOR_P; f <= STARSOLVE_FACTOR_Q; f++) {
    CALL(starsolve_solver_get_factor(solver, f, &s->m[f]));
    CALL(starsolve_matrix_apply(s->m[f], v[0], v[1]));
    CALL(starsolve_solver_solve_factor(solver, f, STARSOLVE_PLAIN, v[1], v[2]));
    CALL(starsolve_vector_axpy(v[2], -1, 0, v[0]));
    expect(s, norm_of(s, v[2]), 0, "the error of a solve with one factor");
  }
  CALL(starsolve_solver_estimate_condition(solver, STARSOLVE_NORM_1, &condition));
  CALL(starsolve_solver_get_inverse_diagonal(solver, v[2]));
  note(s, condition);
  note_vector(s, v[2]);
}

static void play_queries(stage *s) {
  const int32_t unknowns[] = {20, 3, 9};
  double values[9] = {0};
  ask_factor(s);
  CALL(starsolve_solver_get_schur_complement(s->solver[0], 3, unknowns, 0, 0, values));
  note(s, values[4] + values[5]);
}

static void play_dense_queries(stage *s) {
  make_dense(s);
  ask_factor(s);
}

#endif
