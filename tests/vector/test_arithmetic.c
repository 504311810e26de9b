/* Arithmetic on vectors against long double, alone or on several ranks. */
#include "src/base/memory.h"
#include "tests/vector/samples.h"

enum { MANY = 11, COLUMNS = 3 };

static int64_t own_rows(int64_t rows) {
  return rank == 1 ? 0 : rows + rank;
}

static bool updates_are_right(sample *x, sample *y, sample *w) {
  const double imaginary = ss_scalar_is_complex(x->scalar) ? 0.5 : 0;
  const exact a = make_exact(-1.25, imaginary), b = make_exact(0.75, -imaginary);
  bool right = true;
#define EXPECT(call, result, formula)                                                              \
  MUST(call);                                                                                      \
  for (int64_t i = 0; i < x->count; i++)                                                           \
    (result)->model[i] = (formula);                                                                \
  right &= follows_model(result, 8)
  EXPECT(starsolve_vector_multiply(x->vector, y->vector, w->vector), w, x->model[i] * y->model[i]);
  EXPECT(starsolve_vector_divide(w->vector, y->vector, w->vector), w, w->model[i] / y->model[i]);
  EXPECT(starsolve_vector_divide(x->vector, w->vector, w->vector), w, x->model[i] / w->model[i]);
  EXPECT(starsolve_vector_scale(y->vector, -1.25, imaginary), y, a * y->model[i]);
  EXPECT(starsolve_vector_axpy(y->vector, 0.5, 0, x->vector), y, 0.5L * x->model[i] + y->model[i]);
  EXPECT(starsolve_vector_axpby(y->vector, -1.25, imaginary, x->vector, 0.75, -imaginary), y,
         a * x->model[i] + b * y->model[i]);
  EXPECT(starsolve_vector_waxpy(x->vector, -1.25, imaginary, y->vector, w->vector), w,
         a * x->model[i] + y->model[i]);
  EXPECT(starsolve_vector_axpy(y->vector, -1.25, imaginary, y->vector), y, (a + 1) * y->model[i]);
  MUST(starsolve_vector_fill(w->vector, NAN, 0));
  EXPECT(starsolve_vector_axpby(w->vector, 2, 0, x->vector, 0, 0), w, 2 * x->model[i]);
  EXPECT(starsolve_vector_fill(w->vector, -1.25, imaginary), w, a);
  EXPECT(starsolve_vector_copy(y->vector, w->vector), w, y->model[i]);
  EXPECT(starsolve_vector_scale(w->vector, 0, 0), w, 0);
#undef EXPECT
  return right;
}

/* y itself is the last term, so it lies beyond the first task. */
static bool maxpy_is_right(sample *samples, starsolve_vector **vectors) {
  const sample *y = &samples[MANY - 1];
  const starsolve_scalar wide = ss_scalar_is_complex(y->scalar) ? STARSOLVE_C64 : STARSOLVE_F64;
  double a[2 * MANY];
  for (int32_t k = 0; k < 2 * MANY; k++)
    a[k] = (k % 5 - 2) / 4.0 + (k > 9);
  MUST(starsolve_vector_maxpy(y->vector, MANY, a, vectors));
  for (int64_t i = 0; i < y->count; i++) {
    exact sum = y->model[i];
    for (int32_t k = 0; k < MANY; k++)
      sum += load_exact(wide, a, k) * samples[k].model[i];
    y->model[i] = sum;
  }
  return follows_model(y, 4 * MANY);
}

static bool dots_are_right(const sample *samples, int32_t count, starsolve_vector **vectors) {
  const sample *y = &samples[1];
  const starsolve_scalar wide = ss_scalar_is_complex(y->scalar) ? STARSOLVE_C64 : STARSOLVE_F64;
  double dots[2 * MANY * COLUMNS], expected[MANY * COLUMNS][3] = {{0}};
  MUST(count == 1 ? starsolve_vector_dot(vectors[0], y->vector, dots)
                  : starsolve_vector_mdot(y->vector, count, vectors, dots));
  for (int64_t at = 0; at < count * y->columns; at++) {
    const int64_t first = at % y->columns * y->rows;
    exact sum = 0;
    for (int64_t i = first; i < first + y->rows; i++)
      sum += conjl(samples[at / y->columns].model[i]) * y->model[i];
    expected[at][0] = (double)creall(sum);
    expected[at][1] = (double)cimagl(sum);
    expected[at][2] = 64 * DBL_EPSILON * (double)y->rows;
  }
  ranks_sum(&expected[0][0], 3 * MANY * COLUMNS);
  bool right = true;
  for (int64_t at = 0; at < count * y->columns; at++) {
    const exact gap = load_exact(wide, dots, at) - make_exact(expected[at][0], expected[at][1]);
    if (cabsl(gap) <= expected[at][2])
      continue;
    tap_note("dot product %d of %d is off by %Lg + %Lg i", (int)at, count, creall(gap),
             cimagl(gap));
    right = false;
  }
  return right;
}

static bool is_near(double value, long double expected) {
  const bool near = fabsl(value - expected) <= 1e-14L * expected;
  if (!near)
    tap_note("%.17g should be %.17Lg", value, expected);
  return near;
}

/* `size` is a power of two near the values. */
static bool norms_are_right(const sample *x, double size) {
  double one[COLUMNS], two[COLUMNS], greatest[COLUMNS], frobenius[2] = {0, -1}, total = 0;
  MUST(starsolve_vector_norm(x->vector, STARSOLVE_NORM_1, one));
  MUST(starsolve_vector_norm(x->vector, STARSOLVE_NORM_2, two));
  MUST(starsolve_vector_norm(x->vector, STARSOLVE_NORM_INFINITY, greatest));
  MUST(starsolve_vector_norm(x->vector, STARSOLVE_NORM_FROBENIUS, frobenius));
  bool right = true;
  for (int64_t j = 0; j < x->columns; j++) {
    long double sum = 0, squares = 0;
    double of_ranks[2 + 4] = {0}, maximum = 0;
    for (int64_t i = 0; i < x->rows; i++) {
      const exact value = x->model[i + j * x->rows] / size;
      const long double square = creall(value) * creall(value) + cimagl(value) * cimagl(value);
      sum += sqrtl(square);
      squares += square;
      of_ranks[2 + rank] = fmax(of_ranks[2 + rank], (double)sqrtl(square));
    }
    of_ranks[0] = (double)sum;
    of_ranks[1] = (double)squares;
    ranks_sum(of_ranks, 2 + 4);
    for (int32_t other = 0; other < ranks; other++)
      maximum = fmax(maximum, of_ranks[2 + other]);
    total += of_ranks[1];
    right &= is_near(one[j] / size, of_ranks[0]) && is_near(two[j] / size, sqrtl(of_ranks[1])) &&
             is_near(greatest[j] / size, maximum);
  }
  return right && is_near(frobenius[0] / size, sqrtl(total)) && frobenius[1] == -1;
}

static void check_shape(starsolve_context *context, const char *device, starsolve_scalar scalar,
                        int64_t rows, int64_t columns, bool inner) {
  sample samples[MANY];
  starsolve_vector *vectors[MANY];
  const int32_t count = rows < 1000 ? MANY : 3;
  for (int32_t k = 0; k < count; k++) {
    samples[k] = make_sample(context, scalar, own_rows(rows), columns, inner && k % 3 != 1, 1);
    vectors[k] = samples[k].vector;
  }
  char name[100];
  snprintf(name, sizeof name, "%s, %s, %d x %d%s", device, ss_scalar_name(scalar), (int)rows,
           (int)columns, inner ? " slices" : "");
  bool right = dots_are_right(samples, 1, vectors);
  right &= dots_are_right(samples, count, vectors);
  right &= norms_are_right(&samples[0], 1);
  all_ok(right, "%s: dot products and norms", name);
  right = count < MANY || maxpy_is_right(samples, vectors);
  all_ok(updates_are_right(&samples[0], &samples[1], &samples[2]) && right, "%s: updates", name);
  for (int32_t k = 0; k < count; k++)
    free_sample(&samples[k]);
}

static void set_one(const sample *x, int64_t row, double real, double imaginary) {
  double value[2];
  ss_scalar_store(x->scalar, value, 0, (ss_number){real, imaginary});
  MUST(starsolve_vector_set_rows(x->vector, rank == 0 ? row : 0, rank == 0, 0, value));
}

static void check_extremes(starsolve_context *context, const char *device,
                           starsolve_scalar scalar) {
  const double doubles[] = {0x1p1008, 0x1p450, 0x1p444, 0x1p-450, 0x1p-456, 0x1p-1020};
  const double singles[] = {0x1p126, 0x1p-124};
  const bool is_single = ss_scalar_is_single(scalar);
  bool right = true, spreads = true;
  for (int32_t k = 0; k < (is_single ? SS_LENGTH(singles) : SS_LENGTH(doubles)); k++) {
    const double size = is_single ? singles[k] : doubles[k];
    sample x = make_sample(context, scalar, own_rows(2100), 1, false, size);
    right &= norms_are_right(&x, size);
    MUST(starsolve_vector_divide(x.vector, x.vector, x.vector));
    for (int64_t i = 0; i < x.count; i++)
      x.model[i] = 1;
    right &= follows_model(&x, 1);
    free_sample(&x);
  }
  all_ok(right, "%s, %s: norms and quotients neither overflow nor underflow", device,
         ss_scalar_name(scalar));
  sample x = make_sample(context, scalar, own_rows(2100), 1, false, 1);
  for (int32_t turn = 0; turn < 3; turn++) {
    set_one(&x, turn == 0 ? 2099 : 7,
            turn == 1 && !ss_scalar_is_complex(scalar) ? NAN
            : turn == 2                                ? NAN
                                                       : -INFINITY,
            turn == 1 ? NAN : 0);
    for (starsolve_norm norm = STARSOLVE_NORM_1; norm <= STARSOLVE_NORM_FROBENIUS; norm++) {
      double value = 0;
      MUST(starsolve_vector_norm(x.vector, norm, &value));
      spreads &= turn == 0 ? value == INFINITY : isnan(value);
    }
  }
  all_ok(spreads, "%s, %s: one infinity or NaN reaches every norm", device, ss_scalar_name(scalar));
  free_sample(&x);
}

static void check_refusals(starsolve_context *context) {
  const starsolve_status argument = STARSOLVE_ERROR_ARGUMENT;
  const bool is_last = rank == ranks - 1;
  starsolve_vector *x = NULL, *y = NULL, *other = NULL;
  double value[2] = {0}, zeros[20] = {0};
  int64_t first = 0, total = 0;
  void *values = NULL;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 10, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 10 + is_last, 1, &y));
  MUST(starsolve_vector_get_range(y, &first, &total));
  all_ok(first == 10L * rank && total == 10L * ranks + 1, "the global range");
  all_fail(starsolve_vector_axpy(y, 1, 0, x), argument, "x ", "axpy, with a mismatch on one rank");
  all_fail(starsolve_vector_copy(x, y), argument, "target ", "copy likewise");
  all_fail(starsolve_vector_multiply(x, y, x), argument, "y ", "a product likewise");
  all_fail(starsolve_vector_dot(x, y, value), argument, "x ", "a dot product likewise");
  all_fail(starsolve_vector_dot(is_last ? NULL : x, x, value), argument, "NULL", "one NULL vector");
  all_fail(starsolve_vector_norm(x, is_last ? 9 : STARSOLVE_NORM_2, value), argument,
           "9 is not a norm", "one bad norm");
  all_fail(starsolve_vector_slice_rows(x, is_last, 10, &other), argument, "10 rows from 1",
           "one bad slice");
  all_fail(starsolve_vector_wrap(context, STARSOLVE_F64, 10, 2, 10 - is_last, zeros, &other),
           argument, "stride of 9", "one bad stride");
  all_fail(starsolve_vector_create_from(context, STARSOLVE_F64, 10, 1, 0, is_last ? NULL : zeros,
                                        &other),
           argument, "NULL", "one missing array");
  all_fail(starsolve_vector_scale(x, 1, 2), argument, "imaginary part 2", "a complex coefficient");
  if (is_last)
    MUST(starsolve_vector_acquire(x, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_WRITE, NULL, &values));
  all_fail(starsolve_vector_norm(x, STARSOLVE_NORM_2, value), STARSOLVE_ERROR_STATE, "acquired",
           "a vector that one rank holds");
  if (is_last)
    MUST(starsolve_vector_release(x));
  ss_memory_fail_after(is_last);
  all_fail(starsolve_vector_dot(x, x, value), STARSOLVE_ERROR_MEMORY, "memory",
           "no memory on one rank");
  if (ranks > 1) {
    all_fail(starsolve_vector_create(context, STARSOLVE_F64, 3, 1 + is_last, &other), argument,
             "columns", "columns that differ between ranks");
    all_fail(starsolve_vector_norm(x, is_last ? STARSOLVE_NORM_1 : STARSOLVE_NORM_INFINITY, value),
             argument, "kind of norm", "norms that differ");
  }
  MUST(starsolve_vector_destroy(x));
  MUST(starsolve_vector_destroy(y));
}

static void sum_on_cores(const char *cores, double results[4]) {
  enum { ROWS = 300001 };
  double *values = must_have(ROWS, 2 * sizeof(double));
  for (int32_t i = 0; i < 2 * ROWS; i++)
    values[i] = (i % 7 - 2.9) / (1 + i % 1013);
  setenv("STARPU_NCPU", cores, 1);
  starsolve_context *context = ranks_context("device=cpu");
  starsolve_vector *x = NULL, *y = NULL;
  MUST(starsolve_vector_create_from(context, STARSOLVE_F64, ROWS, 1, 0, values, &x));
  MUST(starsolve_vector_wrap(context, STARSOLVE_F64, ROWS, 1, 0, values + ROWS, &y));
  MUST(starsolve_vector_axpby(y, 0.3, 0, x, 0.7, 0));
  MUST(starsolve_vector_dot(x, y, &results[0]));
  MUST(starsolve_vector_norm(y, STARSOLVE_NORM_1, &results[1]));
  MUST(starsolve_vector_norm(y, STARSOLVE_NORM_2, &results[2]));
  MUST(starsolve_context_get_stat(context, "workers.cpu", &results[3]));
  MUST(starsolve_vector_destroy(x));
  MUST(starsolve_vector_destroy(y));
  MUST(starsolve_context_destroy(context));
  free(values);
}

static void check_device(const char *device) {
  starsolve_context *context = ranks_context(device);
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++) {
    if (ranks > 1 && scalar != (starsolve_scalar)ranks)
      continue;
    check_shape(context, device, scalar, 301, COLUMNS, true);
    check_extremes(context, device, scalar);
    if (ranks > 1)
      continue;
    check_shape(context, device, scalar, 0, 2, false);
    check_shape(context, device, scalar, 301, 2, false);
    check_shape(context, device, scalar, 300007 / ss_scalar_size(scalar), 2, true);
  }
  MUST(starsolve_context_destroy(context));
}

int main(void) {
  ranks_begin();
  starsolve_context *context = ranks_context(NULL);
  check_device("device=cpu");
  if (has_gpu(context))
    check_device("device=cuda");
  else if (rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  check_refusals(context);
  MUST(starsolve_context_destroy(context));
  if (ranks == 1) {
    double alone[4], teamed[4];
    sum_on_cores("1", alone);
    sum_on_cores("3", teamed);
    tap_ok(alone[0] == teamed[0] && alone[1] == teamed[1] && alone[2] == teamed[2] &&
               alone[3] < teamed[3],
           "sums have the same bits on %g and on %g cores", alone[3], teamed[3]);
  }
  return ranks_finish();
}
