/* Stories of vectors, forests and matrices. */
#ifndef TESTS_FAULTS_DATA_H
#define TESTS_FAULTS_DATA_H

#include "src/comm/ranks.h"
#include "tests/faults/stage.h"

#include <starsolve/starpu.h>

#ifdef STARSOLVE_HAVE_CUDA
#include <starsolve/cuda.h>
#endif

static const double counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

static void play_context(stage *s) {
  double value = 0;
  int64_t count = 0;
  const char *text = "";
  CALL(starsolve_context_set_progress(s->context, NULL, NULL));
  CALL(starsolve_context_get_stat(s->context, "ranks", &value));
  CALL(starsolve_context_get_stat_text(s->context, "scheduler", &text));
  CALL(starsolve_option_count(&count));
  CALL(starsolve_option_describe(count - 1, &text, NULL, NULL, NULL));
#ifdef STARSOLVE_HAVE_MPI
  MPI_Comm comm = MPI_COMM_NULL;
  CALL(starsolve_context_get_comm(s->context, &comm));
#endif
  expect(s, value, ranks, "the number of ranks");
}

static void play_storage(stage *s) {
  static _Thread_local double wrapped[12];
  starsolve_vector **v = s->v;
  double values[12] = {0};
  void *address = NULL;
  starpu_data_handle_t handle = NULL;
  int64_t offset = 0;
  CALL(starsolve_vector_create(s->context, STARSOLVE_F64, 6, 2, &v[0]));
  CALL(starsolve_vector_create_from(s->context, STARSOLVE_F64, 6, 2, 0, counting, &v[1]));
  CALL(starsolve_vector_wrap(s->context, STARSOLVE_F64, 6, 2, 0, wrapped, &v[2]));
  CALL(starsolve_vector_slice_rows(v[1], 1, 3, &v[3]));
  CALL(starsolve_vector_slice_columns(v[3], 1, 1, &v[4]));
  CALL(starsolve_vector_get_shape(v[4], NULL, &offset, NULL));
  CALL(starsolve_vector_get_range(v[4], &offset, NULL));
  CALL(starsolve_vector_get_handle(v[4], &handle, &offset, NULL));
  CALL(starsolve_vector_set_values(v[0], 0, counting));
  CALL(starsolve_vector_fill(v[4], -1, 0));
  CALL(starsolve_vector_copy(v[1], v[2]));
  CALL(starsolve_vector_set_rows(v[2], 4, 2, 0, counting));
  CALL(starsolve_vector_copy_rows(v[2], 3, 3, 0, v[0]));
  CALL(starsolve_vector_get_rows(v[0], 1, 2, 0, values));
  expect(s, values[3], 4, "a copied row");
  CALL(starsolve_vector_acquire(v[2], STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ_WRITE, NULL,
                                &address));
  CALL(starsolve_vector_release(v[2]));
#ifdef STARSOLVE_HAVE_CUDA
  CALL(starsolve_context_get_stat(s->context, "workers.cuda", values));
  if (values[0] > 0) {
    CALL(starsolve_vector_acquire_on_stream(v[0], NULL, STARSOLVE_ACCESS_READ, NULL, &address));
    CALL(starsolve_vector_release_on_stream(v[0], NULL));
  }
#endif
  CALL(starsolve_vector_write(v[0], file_named(s, ".mtx.gz")));
  CALL(starsolve_vector_read(s->context, STARSOLVE_F64, file_named(s, ".mtx.gz"), &v[5]));
  CALL(starsolve_vector_get_values(v[5], 0, values));
  expect(s, values[6], -1, "a value that was read back");
  note_vector(s, v[2]);
}

static void play_arithmetic(stage *s) {
  starsolve_vector **v = s->v;
  double dots[4] = {0};
  for (int32_t k = 0; k < 3; k++)
    CALL(starsolve_vector_create_from(s->context, STARSOLVE_F64, 4, 2, 0, counting + k, &v[k]));
  CALL(starsolve_vector_scale(v[0], 2, 0));
  CALL(starsolve_vector_axpy(v[0], -1, 0, v[1]));
  CALL(starsolve_vector_axpby(v[1], 3, 0, v[0], 0.5, 0));
  CALL(starsolve_vector_maxpy(v[2], 2, counting, v));
  CALL(starsolve_vector_waxpy(v[0], 2, 0, v[1], v[0]));
  CALL(starsolve_vector_multiply(v[0], v[1], v[1]));
  CALL(starsolve_vector_divide(v[1], v[2], v[1]));
  CALL(starsolve_vector_dot(v[0], v[1], dots));
  note(s, dots[1]);
  CALL(starsolve_vector_mdot(v[2], 2, v, dots));
  note(s, dots[3]);
}

/* Each rank's leaves are tied to the next rank's roots. */
static void play_forests(stage *s) {
  starsolve_forest **f = s->forest;
  const int32_t next = (rank + 1) % ranks, owners[] = {next, next, next}, turned[] = {2, 0, 1};
  const int32_t global[] = {3 * next + 1, 3 * next + 1, 3 * next};
  int32_t graph[3] = {0};
  int64_t count = 0;
  CALL(starsolve_forest_create(s->context, 3, 3, 3, NULL, owners, turned, 0, &f[0]));
  CALL(starsolve_forest_create_global(s->context, 3, 3, 3, turned, global, 0, &f[1]));
  CALL(starsolve_forest_compose(f[0], f[1], &f[2]));
  CALL(starsolve_forest_invert(f[0], &f[3]));
  CALL(starsolve_forest_restrict_roots(f[2], 2, turned, 0, &f[4]));
  CALL(starsolve_forest_restrict_leaves(f[3], 2, turned, 0, &f[5]));
  for (int32_t k = 2; k < 6; k++) {
    CALL(starsolve_forest_get_shape(f[k], NULL, NULL, &count));
    note(s, (double)count);
    CALL(starsolve_forest_get_graph(f[k], 0, NULL, NULL, graph));
    CALL(starsolve_forest_get_degrees(f[k], NULL, &count));
    note(s, (double)count * 10 + graph[0]);
  }
}

/* An end may report its begin's failure, and part of the operation may then have taken place. So
 * the caller starts again from the same values. */
static starsolve_status move(starsolve_forest *f, int32_t kind, starsolve_vector *const *v) {
  const starsolve_op sum = STARSOLVE_OP_SUM;
  if (kind == 0) {
    SS_CHECK(starsolve_forest_broadcast_begin(f, sum, 1, v[0], v[1]));
    return starsolve_forest_broadcast_end(f, v[0], v[1]);
  }
  if (kind == 1) {
    SS_CHECK(starsolve_forest_reduce_begin(f, sum, 1, v[1], v[0]));
    return starsolve_forest_reduce_end(f, v[1], v[0]);
  }
  if (kind == 2) {
    SS_CHECK(starsolve_forest_fetch_begin(f, sum, 1, v[1], v[0], v[2]));
    return starsolve_forest_fetch_end(f, v[1], v[0], v[2]);
  }
  if (kind == 3) {
    SS_CHECK(starsolve_forest_gather_begin(f, 1, v[2], v[1]));
    return starsolve_forest_gather_end(f, v[2], v[1]);
  }
  if (kind == 4) {
    SS_CHECK(starsolve_forest_scatter_begin(f, 1, v[0], v[2]));
    return starsolve_forest_scatter_end(f, v[0], v[2]);
  }
  SS_CHECK(starsolve_vector_update_ghosts_begin(v[0]));
  SS_CHECK(starsolve_vector_update_ghosts_end(v[0]));
  SS_CHECK(starsolve_vector_reduce_ghosts_begin(v[0], sum));
  return starsolve_vector_reduce_ghosts_end(v[0]);
}

static starsolve_status move_afresh(const stage *s, int32_t kind) {
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t k = 0; k < 3 && !status; k++)
    status = starsolve_vector_set_values(s->v[k], 0, counting + k);
  SS_CHECK(ss_ranks_agree(s->context, status));
  return move(s->forest[0], kind, s->v);
}

static void play_moves(stage *s) {
  starsolve_vector **v = s->v;
  const int32_t next = (rank + 1) % ranks, global[] = {3 * next + 1, 3 * next + 1, 3 * rank};
  CALL(starsolve_forest_create_global(s->context, 3, 3, 3, NULL, global, 0, &s->forest[0]));
  CALL(starsolve_vector_create_ghosted(s->context, STARSOLVE_F64, 3, 2, 2, global, 0, &v[0]));
  CALL(starsolve_vector_create_local_view(v[0], &v[3]));
  for (int32_t k = 1; k < 3; k++)
    CALL(starsolve_vector_create(s->context, STARSOLVE_F64, 3, 2, &v[k]));
  for (int32_t kind = 0; kind < 6; kind++) {
    CALL(move_afresh(s, kind));
    note(s, norm_of(s, v[0]) + 10 * norm_of(s, v[1]) + 100 * norm_of(s, v[2]));
  }
  note_vector(s, v[3]);
}

static void play_assembly(stage *s) {
  starsolve_matrix **m = s->m;
  const int32_t n = 2 * ranks, own = 2 * rank, start[] = {0, 3, 4};
  const int32_t index[] = {n - 1, own, n - 1, own + 1}, lines[] = {own, own, own, own + 1};
  double value = 0, values[8] = {0};
  CALL(starsolve_matrix_create_csr(s->context, STARSOLVE_F64, 2, n, start, index, counting, 0,
                                   &m[0]));
  CALL(starsolve_matrix_create_csc(s->context, STARSOLVE_F64, n, 2, start, index, counting, 0,
                                   &m[1]));
  CALL(starsolve_matrix_create_coo(s->context, STARSOLVE_F64, n, n, 4, index, lines, counting,
                                   STARSOLVE_LOWER, &m[2]));
  CALL(starsolve_matrix_set_values(m[2], counting + 3));
  CALL(starsolve_matrix_write(m[2], file_named(s, ".mtx")));
  CALL(starsolve_matrix_read(s->context, STARSOLVE_F64, file_named(s, ".mtx"), &m[3]));
  CALL(starsolve_matrix_read_for_solver(s->context, STARSOLVE_F64, file_named(s, ".mtx"), &m[5]));
  CALL(starsolve_matrix_get_block(m[3], &m[4]));
  CALL(starsolve_matrix_get_csr(m[4], STARSOLVE_INDEX64, NULL, NULL, values));
  CALL(starsolve_matrix_get_range(m[3], NULL, NULL, NULL, NULL));
  CALL(starsolve_matrix_get_stat(m[3], "nnz", &value));
  note(s, value + 10 * values[0]);
  for (int32_t k = 0; k < 4; k++) {
    CALL(starsolve_matrix_norm(m[k], k % 2 ? STARSOLVE_NORM_1 : STARSOLVE_NORM_FROBENIUS, &value));
    note(s, value);
  }
}

/* Gives v[0] to v[count - 1] the rows of m[0], and fills the first with ones. */
static void make_vectors(stage *s, int64_t columns, int32_t count) {
  starsolve_scalar scalar = STARSOLVE_F64;
  int64_t rows = 0;
  CALL(starsolve_matrix_get_shape(s->m[0], &scalar, &rows, NULL));
  for (int32_t k = 0; k < count; k++)
    CALL(starsolve_vector_create(s->context, scalar, rows, columns, &s->v[k]));
  CALL(starsolve_vector_fill(s->v[0], 1, 0));
}

static void use_matrix(stage *s) {
  starsolve_vector **v = s->v;
  make_vectors(s, 1, 4);
  CALL(starsolve_matrix_apply(s->m[0], v[0], v[1]));
  CALL(starsolve_matrix_get_diagonal(s->m[0], v[2]));
  CALL(starsolve_matrix_scale(s->m[0], 0.5, 0));
  CALL(starsolve_matrix_scale_sides(s->m[0], v[1], v[2]));
  CALL(starsolve_matrix_apply_as(s->m[0], STARSOLVE_ADJOINT, v[1], v[2]));
  CALL(starsolve_matrix_residual(s->m[0], v[0], v[2], v[3]));
  note_vector(s, v[3]);
}

static void play_sparse(stage *s) {
  CALL(starsolve_matrix_create_model(s->context, STARSOLVE_C64, "block3d:2", &s->m[0]));
  use_matrix(s);
}

static void play_dense(stage *s) {
  double values[9] = {0}, norm = 0;
  CALL(starsolve_matrix_create_dense(s->context, STARSOLVE_F64, 3, 3, 0, counting,
                                     STARSOLVE_ROW_MAJOR, &s->m[0]));
  CALL(starsolve_matrix_set_values(s->m[0], counting + 2));
  use_matrix(s);
  CALL(starsolve_matrix_get_dense(s->m[0], 0, 0, values));
  CALL(starsolve_matrix_norm(s->m[0], STARSOLVE_NORM_INFINITY, &norm));
  note(s, values[5] + norm);
}

#endif
