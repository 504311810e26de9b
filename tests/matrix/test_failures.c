/* Files through the first rank; and bad input or lack of memory on one rank, which all must hear
 * of. */
#include "tests/matrix/agreement.h"

#include <unistd.h>

/* The same on all ranks. */
static void name_file(char *path, size_t size) {
  double process = rank == 0 ? getpid() : 0;
  ranks_sum(&process, 1);
  const char *folder = getenv("TMPDIR");
  snprintf(path, size, "%s/starsolve-sparse-%.0f.mtx", folder ? folder : "/tmp", process);
}

static void test_files(starsolve_context *context, const char *device) {
  const uint32_t layouts[] = {0, STARSOLVE_UPPER, STARSOLVE_LOWER | STARSOLVE_SKEW,
                              STARSOLVE_LOWER | STARSOLVE_SYMMETRIC};
  char path[512];
  name_file(path, sizeof path);
  starsolve_matrix *matrix = NULL, *copy = NULL;
  bool same = true;
  for (int k = 0; k < SS_LENGTH(layouts); k++) {
    problem a =
        make_problem(k % 2 ? STARSOLVE_C64 : STARSOLVE_F32, CSR, layouts[k], 19, k ? 19 : 11);
    problem whole = expand(&a);
    MUST(create(context, &a, &matrix));
    MUST(starsolve_matrix_write(matrix, path));
    MUST(starsolve_matrix_read(context, a.scalar, path, &copy));
    share_evenly(a.rows, &whole.first_row, &whole.own_rows);
    share_evenly(a.columns, &whole.first_column, &whole.own_columns);
    same &= entries_agree(copy, &whole, false);
    same &= HOLDS(copy->hermitian == matrix->hermitian);
    starsolve_matrix_destroy(matrix);
    starsolve_matrix_destroy(copy);
    free(a.given), free(whole.given);
  }
  all_ok(same, "%s: a matrix that is written reads back, distributed evenly", device);

  const int64_t rows = 70001; /* some rank has more than a batch */
  int64_t first = 0, own = 0, found = 0;
  share_unevenly(rows, &first, &own);
  number *values = draw_values(STARSOLVE_F64, 2 * rows);
  starsolve_vector *vector = vector_of(context, STARSOLVE_F64, values, rows, first, own, 2),
                   *back = NULL;
  MUST(starsolve_vector_write(vector, path));
  MUST(starsolve_vector_read(context, STARSOLVE_SCALAR_AUTO, path, &back));
  MUST(starsolve_vector_get_shape(back, NULL, &found, NULL));
  share_evenly(rows, &first, &own);
  all_ok(found == own && vector_is(back, values, rows, first), "%s: and so does a vector", device);
  if (rank == 0)
    remove(path);
  all_fail(starsolve_matrix_read(context, STARSOLVE_F64, path, &copy), STARSOLVE_ERROR_FILE, path,
           "%s: a missing file", device);
  strncat(path, "/x.mtx", sizeof path - strlen(path) - 1);
  all_fail(starsolve_vector_write(vector, path), STARSOLVE_ERROR_FILE, "x.mtx",
           "%s: a missing folder", device);
  starsolve_vector_destroy(vector);
  starsolve_vector_destroy(back);
  free(values);
}

static void test_bad_arrays(starsolve_context *context) {
  const starsolve_status bad = STARSOLVE_ERROR_ARGUMENT;
  const bool last = rank == ranks - 1;
  const int64_t start[] = {0, 1}, own[] = {rank}, far[] = {INT64_C(1) << 40}, zero[] = {0},
                one[] = {1};
  const double value[] = {1}, not_finite[] = {INFINITY};
  const uint32_t wide = STARSOLVE_INDEX64;
  starsolve_matrix *matrix = NULL;
#define CSR_OF(rows, columns, starts, indices, values, layout)                                     \
  starsolve_matrix_create_csr(context, STARSOLVE_F64, rows, columns, starts, indices, values,      \
                              layout, &matrix)
  all_fail(CSR_OF(1, ranks, start, last ? far : own, value, wide), bad,
           "column 1099511627776, is outside", "a column out of range");
  all_fail(CSR_OF(1, ranks, start, own, last ? not_finite : value, wide),
           STARSOLVE_ERROR_NOT_FINITE, "is infinite", "an infinite value");
  all_fail(CSR_OF(1, ranks, start, last ? NULL : own, value, wide), bad, "column_index is NULL",
           "a missing array");
  all_fail(CSR_OF(last ? -1 : 1, ranks, start, own, value, wide), bad, "cannot be -1 x",
           "a negative size");
  all_fail(CSR_OF(1, ranks + 1, start, own, value, wide | STARSOLVE_LOWER), bad, "must be square",
           "a triangle that is not square");
  all_fail(starsolve_matrix_create_coo(context, STARSOLVE_F64, 2, 2, 1, zero, last ? one : zero,
                                       value, wide | STARSOLVE_LOWER, &matrix),
           bad, "above the diagonal", "an entry in the wrong triangle");
  all_fail(
      starsolve_matrix_create_model(context, STARSOLVE_F64, last ? "lap4d:3" : "lap2d:3", &matrix),
      bad, "lap4d", "an unknown model");
  all_fail(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:3", last ? NULL : &matrix),
           bad, "NULL", "no place for the result");
  if (ranks == 1)
    return;
  all_fail(CSR_OF(1, ranks + last, start, own, value, wide), bad, "total sizes",
           "totals that differ");
  all_fail(CSR_OF(1, ranks, start, own, value, wide | (last ? STARSOLVE_LOWER : 0)), bad, "layout",
           "triangles that differ");
  all_fail(
      starsolve_matrix_create_model(context, STARSOLVE_F64, last ? "lap2d:4" : "lap2d:3", &matrix),
      bad, "model problem", "models that differ");

  const int64_t most = SS_MATRIX_LIMIT, column[] = {most * ranks - 1 - rank};
  int64_t found = 0;
  int32_t narrow = 0;
  MUST(CSR_OF(1, most * ranks, start, column, value, wide));
  MUST(starsolve_matrix_get_csr(matrix, wide, NULL, &found, NULL));
  all_ok(found == column[0], "columns past 32 bits come back");
  all_fail(starsolve_matrix_get_csr(matrix, 0, NULL, &narrow, NULL), bad, "STARSOLVE_INDEX64",
           "but not in 32");
  starsolve_matrix_destroy(matrix);
#undef CSR_OF
}

static void test_bad_calls(starsolve_context *context, const char *device) {
  const starsolve_status bad = STARSOLVE_ERROR_ARGUMENT;
  const bool last = rank == ranks - 1;
  starsolve_matrix *matrix = NULL, *block = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_C64, "lap2d:4", &matrix));
  const int64_t own = matrix->rows.own;
  starsolve_vector *x = vector_of(context, STARSOLVE_C64, NULL, 0, 0, own, 1);
  starsolve_vector *y = vector_of(context, STARSOLVE_C64, NULL, 0, 0, own, 1);
  starsolve_vector *longer = vector_of(context, STARSOLVE_C64, NULL, 0, 0, own + last, 1);
  double norm = 0;
  all_fail(starsolve_matrix_apply(matrix, longer, y), bad, "x ", "%s: x of the wrong size", device);
  all_fail(starsolve_matrix_apply(matrix, x, last ? NULL : y), bad, "y is NULL", "%s: no y",
           device);
  all_fail(starsolve_matrix_apply(matrix, x, last ? x : y), bad, "different", "%s: y is x", device);
  all_fail(starsolve_matrix_apply_as(matrix, (starsolve_transposition)(last ? 3 : 0), x, y), bad,
           "3 is not", "%s: an unknown transposition", device);
  all_fail(starsolve_matrix_residual(matrix, last ? y : x, x, y), bad, "b and r", "%s: r is b",
           device);
  all_fail(starsolve_matrix_get_diagonal(matrix, longer), bad, "diagonal ",
           "%s: a diagonal of the wrong size", device);
  all_fail(starsolve_matrix_scale(matrix, last ? NAN : 1, 0), STARSOLVE_ERROR_NOT_FINITE, "scaled",
           "%s: scaling by NaN", device);
  all_fail(starsolve_matrix_scale_sides(matrix, x, longer), bad, "right ",
           "%s: a side of the wrong size", device);
  all_fail(starsolve_matrix_norm(matrix, STARSOLVE_NORM_2, &norm), STARSOLVE_ERROR_UNSUPPORTED,
           "_FROBENIUS", "%s: the 2-norm", device);
  const int64_t entries = (int64_t)stat_of(matrix, "entries");
  number *values = zeroed(entries, sizeof *values);
  all_fail(starsolve_matrix_set_values(matrix, last ? NULL : values), bad, "NULL", "%s: no values",
           device);
  all_ok(matrix->version == 0 && matrix->hermitian, "%s: none of which has changed the matrix",
         device);
  values[entries - 1] = last ? NAN : 0;
  MUST(starsolve_matrix_set_values(matrix, values));
  all_fail(starsolve_matrix_norm(matrix, STARSOLVE_NORM_INFINITY, &norm),
           STARSOLVE_ERROR_NOT_FINITE, "A(15,15) is NaN", "%s: a norm names a NaN", device);
  MUST(starsolve_matrix_get_block(matrix, &block));
  if (ranks > 1)
    all_fail(starsolve_matrix_scale(block, 2, 0), STARSOLVE_ERROR_STATE, "block",
             "%s: changing a block", device);
  starsolve_matrix_destroy(block);
  starsolve_matrix_destroy(matrix);

  const int32_t index[] = {1};
  const number real[] = {1}, imaginary[] = {I};
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_C64, 2, 2, last, index, index, imaginary,
                                   STARSOLVE_LOWER, &matrix));
  bool truthful = !matrix->hermitian;
  MUST(starsolve_matrix_set_values(matrix, real));
  truthful &= matrix->hermitian;
  MUST(starsolve_matrix_set_values(matrix, imaginary));
  all_ok(truthful && !matrix->hermitian, "%s: a triangle is Hermitian only with a real diagonal",
         device);
  starsolve_matrix_destroy(matrix);
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(y);
  starsolve_vector_destroy(longer);
  free(values);
}

typedef struct {
  starsolve_context *context;
  problem a;
  operands on;
  starsolve_matrix *matrix;
  char path[512];
} trial;

enum { CREATE, SET_VALUES, APPLY, TRANSPOSE, CUT, NORM, SCALE, WRITE, READ, MODEL, STEPS };

static starsolve_status take_step(trial *t, int step) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *other = NULL;
  ss_map *map = NULL;
  void *values = own_values(&t->a);
  double norm = 0;
  if (step == CREATE)
    status = create(t->context, &t->a, &other);
  else if (step == SET_VALUES)
    status = starsolve_matrix_set_values(t->matrix, values);
  else if (step == APPLY || step == TRANSPOSE)
    status =
        starsolve_matrix_apply_as(t->matrix, step == APPLY ? STARSOLVE_PLAIN : STARSOLVE_TRANSPOSED,
                                  t->on.input, t->on.output);
  else if (step == CUT)
    status = t->matrix->kind->open(t->matrix, (ss_map_use){SS_PLAIN, SS_ON_CPU, 2, 1}, &map);
  else if (step == NORM)
    status = starsolve_matrix_norm(t->matrix, STARSOLVE_NORM_FROBENIUS, &norm);
  else if (step == SCALE)
    status = starsolve_matrix_scale_sides(t->matrix, NULL, t->on.input);
  else if (step == WRITE)
    status = starsolve_matrix_write(t->matrix, t->path);
  else if (step == READ)
    status = starsolve_matrix_read(t->context, t->a.scalar, t->path, &other);
  else
    status = starsolve_matrix_create_model(t->context, t->a.scalar, "lap2d:3", &other);
  ss_map_close(map);
  starsolve_matrix_destroy(other);
  free(values);
  return status;
}

/* Each allocation of each step fails in turn on one rank. The step is then taken again, on what the
 * failure has left. */
static void test_allocations(starsolve_context *context) {
  MUST(ss_sequence_wait(&context->sequence, NULL));
  const int64_t live = ss_memory_live_count();
  trial t = {context, make_problem(STARSOLVE_C64, COO, STARSOLVE_LOWER, 12, 12), {0}, NULL, ""};
  problem whole = expand(&t.a);
  name_file(t.path, sizeof t.path);
  t.on = make_operands(t.context, &whole, STARSOLVE_PLAIN, 1);
  bool sound = true;
  int refusals = 0;
  for (int step = 0; step < STEPS; step++)
    for (int64_t turn = 1;; turn++) {
      const int victim = step == WRITE || step == READ ? 0 : step % ranks;
      MUST(create(t.context, &t.a, &t.matrix));
      ss_memory_fail_after(rank == victim ? turn : 0);
      const starsolve_status status = take_step(&t, step);
      double found[] = {ss_memory_fail_after(0) > 0, status == STARSOLVE_ERROR_MEMORY,
                        status == STARSOLVE_SUCCESS};
      ranks_sum(found, 3);
      sound &= HOLDS(found[1] == ranks || found[2] == ranks);
      refusals += status != STARSOLVE_SUCCESS;
      if (step == SET_VALUES || step == APPLY || step == WRITE)
        MUST(take_step(&t, step));
      if (step == SET_VALUES)
        sound &= entries_agree(t.matrix, &whole, false);
      if (step == APPLY)
        sound &= HOLDS(vector_is(t.on.output, t.on.y, t.on.total, t.on.first));
      starsolve_matrix_destroy(t.matrix);
      if (found[0] > 0)
        break;
    }
  if (rank == 0)
    remove(t.path);
  free_operands(&t.on);
  free(t.a.given), free(whole.given);
  MUST(ss_sequence_wait(&context->sequence, NULL));
  all_ok(sound && refusals > 30 && HOLDS(ss_memory_live_count() == live),
         "%d failed allocations reach every rank, and nothing leaks", refusals);
}

static void test_device(starsolve_context *context, const char *device) {
  if (strcmp(device, "cpu") == 0) {
    test_bad_arrays(context);
    if (ranks <= 2)
      test_allocations(context);
  }
  test_bad_calls(context, device);
  test_files(context, device);
}

int main(void) {
  ranks_begin();
  on_each_device(test_device);
  return ranks_finish();
}
