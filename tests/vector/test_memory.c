/* Wrapping, slices, access and their misuse, as the host sees them. */
#include "src/base/memory.h"
#include "src/vector/vector.h"
#include "tests/vector/samples.h"

#include <starsolve/starpu.h>

static const starsolve_memory host = STARSOLVE_MEMORY_HOST;
static const starsolve_status argument = STARSOLVE_ERROR_ARGUMENT, state = STARSOLVE_ERROR_STATE;

static bool are_equal(const double *a, const double *b, int32_t count) {
  bool equal = true;
  for (int32_t i = 0; i < count; i++)
    equal &= a[i] == b[i];
  return equal;
}

#define ARE(array, ...)                                                                            \
  are_equal(array, (double[]){__VA_ARGS__}, SS_LENGTH(((double[]){__VA_ARGS__})))

static double *acquire(const starsolve_vector *vector, starsolve_access access) {
  void *values = NULL;
  MUST(starsolve_vector_acquire(vector, host, access, NULL, &values));
  return values;
}

static void check_wrap(starsolve_context *context, const char *device) {
  double array[] = {1, 2, 3, -1, 4, 5, 6}, got[6];
  starsolve_vector *x = NULL, *slice = NULL;
  int64_t stride = 0;
  void *values = NULL;
  MUST(starsolve_vector_wrap(context, STARSOLVE_F64, 3, 2, 4, array, &x));
  MUST(starsolve_vector_scale(x, 2, 0));
  MUST(starsolve_vector_get_values(x, 0, got));
  MUST(starsolve_vector_scale(x, 5, 0));
  array[3] = -2;
  MUST(starsolve_vector_acquire(x, host, STARSOLVE_ACCESS_READ_WRITE, &stride, &values));
  tap_ok(values == array && stride == 4 && ARE(got, 2, 4, 6, 8, 10, 12) &&
             ARE(array, 10, 20, 30, -2, 40, 50, 60),
         "%s: an acquire brings a wrapped array up to date, but for its gaps", device);
  array[0] = 7;
  MUST(starsolve_vector_release(x));
  MUST(starsolve_vector_slice_rows(x, 1, 2, &slice));
  MUST(starsolve_vector_axpy(x, 1, 0, x));
  MUST(starsolve_vector_destroy(x));
  tap_ok(ARE(array, 14, 40, 60, -2, 80, 100, 120), "%s: so does the destroy", device);
  MUST(starsolve_vector_fill(slice, 0, 0));
  MUST(starsolve_vector_destroy(slice));
  tap_ok(ARE(array, 14, 0, 0, -2, 80, 0, 0), "%s: and that of a slice which outlives it", device);
}

static void check_ranges(starsolve_context *context, const char *device) {
  starsolve_vector *x = NULL, *y = NULL, *top = NULL, *bottom = NULL;
  double got[8] = {0};
  MUST(starsolve_vector_create_from(context, STARSOLVE_F64, 4, 2, 5,
                                    (double[]){1, 2, 3, 4, 0, 5, 6, 7, 8}, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 3, 2, &y));
  MUST(starsolve_vector_copy_rows(x, 2, 2, 1, y));
  MUST(starsolve_vector_set_rows(y, 0, 1, 2, (double[]){9, -1, 10}));
  MUST(starsolve_vector_get_rows(y, 0, 2, 3, got));
  tap_ok(ARE(got, 9, 3, 0, 10, 7, 0), "%s: ranges of rows are copied, set and read", device);
  MUST(starsolve_vector_slice_rows(x, 0, 2, &top));
  MUST(starsolve_vector_slice_rows(x, 2, 2, &bottom));
  MUST(starsolve_vector_axpy(top, 10, 0, bottom));
  const double *from = acquire(top, STARSOLVE_ACCESS_READ);
  double *to = acquire(bottom, STARSOLVE_ACCESS_WRITE);
  for (int32_t k = 0; k < 4; k++)
    to[k / 2 * 4 + k % 2] = -from[k / 2 * 4 + k % 2];
  MUST(starsolve_vector_release(top));
  tap_fails(starsolve_vector_fill(x, 0, 0), state, "a view of the same",
            "a held slice guards its vector");
  MUST(starsolve_vector_release(bottom));
  MUST(starsolve_vector_scale(x, -1, 0));
  MUST(starsolve_vector_get_values(x, 0, got));
  tap_ok(ARE(got, -31, -42, 31, 42, -75, -86, 75, 86), "%s: two slices are held at once", device);
  tap_fails(starsolve_vector_copy_rows(x, 0, 3, 1, x), argument, "overlaps",
            "a copy onto itself, shifted");
  tap_fails(starsolve_vector_get_rows(x, INT64_MAX, 2, 0, got), argument, "not within",
            "a range beyond");
  starsolve_vector *all[] = {x, y, top, bottom};
  for (int32_t k = 0; k < SS_LENGTH(all); k++)
    MUST(starsolve_vector_destroy(all[k]));
}

static void check_integers(starsolve_context *context, const char *device) {
  for (starsolve_scalar scalar = STARSOLVE_I32; scalar <= STARSOLVE_BYTE; scalar++) {
    const int64_t size = ss_scalar_size(scalar),
                  expected[] = {0, 200, 200, 0, 200, 0, 200, 200, 0, 200};
    starsolve_vector *x = NULL, *slice = NULL;
    int64_t got[10];
    bool right = true;
    MUST(starsolve_vector_create(context, scalar, 5, 2, &x));
    MUST(starsolve_vector_slice_rows(x, 1, 2, &slice));
    MUST(starsolve_vector_fill(slice, 200, 0));
    MUST(starsolve_vector_copy_rows(x, 2, 1, 4, x));
    MUST(starsolve_vector_get_values(x, 0, got));
    for (int32_t i = 0; i < 10; i++) {
      const void *at = (const char *)got + i * size;
      int32_t narrow = 0;
      memcpy(&narrow, at, size == 4 ? 4 : 0);
      right &= expected[i] == (size == 8 ? got[i] : size == 4 ? narrow : *(const uint8_t *)at);
    }
    tap_ok(right, "%s: %s values are filled, sliced and copied", device, ss_scalar_name(scalar));
    tap_ok(starsolve_vector_fill(x, 0.5, 0) == argument &&
               starsolve_vector_fill(x, 0x1p63, 0) == argument &&
               starsolve_vector_fill(x, NAN, 0) == argument &&
               starsolve_vector_scale(x, 2, 0) == argument &&
               starsolve_vector_norm(x, STARSOLVE_NORM_1, (double[2]){0}) == argument &&
               strstr(starsolve_error_detail(), ss_scalar_name(scalar)),
           "and refuse fractions and arithmetic");
    MUST(starsolve_vector_destroy(x));
    MUST(starsolve_vector_destroy(slice));
  }
}

/* What a callback is shown: a slab with no home and no value. Each turn starts in another way. */
static void check_borrowed(starsolve_context *context, const char *device) {
  bool right = true;
  for (int32_t turn = 0; turn < 4; turn++) {
    ss_slab slab = ss_slab_create(context->pool, 4 * sizeof(double), NULL);
    starsolve_vector over =
        ss_vector_over(context, STARSOLVE_F64, (ss_layout){0, 4, 4, 4}, ss_span_of(slab));
    starsolve_vector *slice = NULL;
    double got[4];
    MUST(starsolve_vector_slice_rows(&over, 1, 2, &slice));
    if (turn == 0) {
      MUST(starsolve_vector_fill(slice, 3, 0));
    } else if (turn == 1) {
      MUST(starsolve_vector_set_values(slice, 0, (double[]){3, 3}));
    } else if (turn == 2) {
      MUST(starsolve_vector_norm(&over, STARSOLVE_NORM_1, got));
      MUST(starsolve_vector_fill(slice, 3 + got[0], 0));
    } else {
      double *values = acquire(slice, STARSOLVE_ACCESS_WRITE);
      values[0] = values[1] = 3;
    }
    right &= ss_vector_force_release(&over) == (turn == 3 ? state : STARSOLVE_SUCCESS);
    if (turn == 3)
      MUST(starsolve_vector_release(slice));
    MUST(starsolve_vector_destroy(slice));
    MUST(starsolve_vector_destroy(&over));
    MUST(starsolve_vector_get_values(&over, 0, got));
    right &= ARE(got, 0, 3, 3, 0);
    ss_slab_destroy(slab);
  }
  tap_ok(right, "%s: a callback's output reads as zeros, and survives a destroy", device);
}

static void add_one(void *buffers[], void *offset) {
  void *values = NULL;
  MUST(starsolve_buffer_get_values(buffers[0], *(const int64_t *)offset, &values));
  *(double *)values += 1;
}

static void check_own_task(starsolve_context *context, const char *device) {
  static struct starpu_codelet codelet = {
      .cpu_funcs = {add_one}, .nbuffers = 1, .modes = {STARPU_RW}};
  starsolve_vector *x = NULL, *column = NULL;
  struct starpu_task *task = starpu_task_create();
  int64_t offset = 0;
  double got[4];
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 2, 2, &x));
  MUST(starsolve_vector_slice_columns(x, 1, 1, &column));
  MUST(starsolve_vector_fill(x, 2, 0));
  MUST(starsolve_vector_get_handle(column, &task->handles[0], &offset, NULL));
  task->cl = &codelet;
  task->cl_arg = &offset;
  const int failure = starpu_task_submit(task);
  MUST(starsolve_vector_scale(x, 10, 0));
  MUST(starsolve_vector_get_values(x, 0, got));
  tap_ok(!failure && ARE(got, 20, 20, 30, 20), "%s: the caller's task runs between ours", device);
  MUST(starsolve_vector_destroy(x));
  MUST(starsolve_vector_destroy(column));
}

/* Fails each allocation in turn. */
static void check_allocations(const char *device) {
  const int64_t live = ss_memory_live_count();
  int32_t refusals = 0, faults = 0;
  for (int64_t turn = 1, left = 0; left <= 0; turn++) {
    starsolve_vector *x = NULL, *y = NULL, *slice = NULL;
    starsolve_status status = STARSOLVE_SUCCESS;
    double array[] = {1, 2, 3}, dot = 0, norm = 0;
    starsolve_context *own = ranks_context(device); /* its end waits for the tasks to be freed */
    ss_memory_fail_after(turn);
    SS_TRY(starsolve_vector_wrap(own, STARSOLVE_F64, 3, 1, 0, array, &x));
    SS_TRY(starsolve_vector_create_from(own, STARSOLVE_F64, 2, 1, 0, (double[]){1, 1}, &y));
    SS_TRY(starsolve_vector_slice_rows(x, 1, 2, &slice));
    SS_TRY(starsolve_vector_axpy(slice, 1, 0, y));
    SS_TRY(starsolve_vector_dot(slice, y, &dot));
    SS_TRY(starsolve_vector_norm(slice, STARSOLVE_NORM_2, &norm));
  done:
    left = ss_memory_fail_after(0);
    MUST(starsolve_vector_destroy(x));
    MUST(starsolve_vector_destroy(y));
    MUST(starsolve_vector_destroy(slice));
    MUST(starsolve_context_destroy(own));
    refusals += status == STARSOLVE_ERROR_MEMORY;
    faults += (status ? status != STARSOLVE_ERROR_MEMORY : dot != 7 || norm != 5) ||
              ss_memory_live_count() > live;
  }
  tap_ok(faults == 0 && refusals >= 10, "%s: %d failed allocations leave nothing behind", device,
         refusals);
}

static void check_misuse(starsolve_context *context) {
  starsolve_vector *x = NULL, *y = NULL;
  double got[3] = {0};
  void *values = NULL;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 2, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 2, 1, &y));
  tap_fails(starsolve_vector_release(x), state, "not acquired", "a release alone");
  tap_fails(starsolve_vector_acquire(x, host, 0, NULL, &values), argument, "0 is not an access",
            "a bad access");
  double *written = acquire(x, STARSOLVE_ACCESS_WRITE);
  written[0] = written[1] = 4;
  tap_fails(starsolve_vector_get_values(x, 0, got), state, "for writing",
            "reading what is being written");
  tap_fails(starsolve_vector_axpy(y, 1, 0, x), state, "x is acquired", "computing with it");
  tap_fails(starsolve_vector_acquire(x, host, STARSOLVE_ACCESS_WRITE, NULL, &values), state,
            "acquired", "acquiring it again");
  tap_fails(starsolve_vector_destroy(x), state, "release", "destroying it");
  MUST(starsolve_vector_release(x));
  const double *first = acquire(x, STARSOLVE_ACCESS_READ),
               *second = acquire(x, STARSOLVE_ACCESS_READ);
  MUST(starsolve_vector_axpy(y, 2, 0, x));
  MUST(starsolve_vector_get_values(y, 0, got));
  tap_ok(first == second && first[1] == 4 && ARE(got, 8, 8), "readers and tasks share a vector");
  MUST(starsolve_vector_release(x));
  tap_fails(starsolve_vector_set_values(x, 0, got), state, "for reading",
            "writing what is being read");
  MUST(starsolve_vector_release(x));
  if (!has_gpu(context))
    tap_fails(
        starsolve_vector_acquire(x, STARSOLVE_MEMORY_DEVICE, STARSOLVE_ACCESS_READ, NULL, &values),
        STARSOLVE_ERROR_DEVICE, "no GPU", "device access without a GPU");
  MUST(starsolve_vector_destroy(x));
  MUST(starsolve_vector_destroy(y));
  tap_fails(starsolve_vector_wrap(context, STARSOLVE_F64, 2, 1, 0, (char *)got + 1, &x), argument,
            "aligned", "a crooked array");
}

/* Every pair of rectangles of a 3 x 3 vector. */
static void check_overlap(starsolve_context *context) {
  const int64_t firsts[] = {0, 0, 0, 1, 1, 2, 1}, ends[] = {1, 2, 3, 2, 3, 3, 1};
  starsolve_vector *x = NULL;
  bool right = true;
  MUST(starsolve_vector_create(context, STARSOLVE_C32, 3, 3, &x));
  for (int32_t code = 0; code < 7 * 7 * 7 * 7; code++) {
    const int32_t range[] = {code % 7, code / 7 % 7, code / 49 % 7, code / 343};
    starsolve_vector parts[2];
    bool meet = true;
    for (int32_t k = 0; k < 2; k++) {
      const starsolve_vector band =
          ss_vector_rows(x, firsts[range[k]], ends[range[k]] - firsts[range[k]]);
      parts[k] =
          ss_vector_columns(&band, firsts[range[2 + k]], ends[range[2 + k]] - firsts[range[2 + k]]);
      const int32_t a = range[k + k], b = range[k + k + 1];
      meet &= SS_MAX(firsts[a], firsts[b]) < SS_MIN(ends[a], ends[b]);
    }
    right &= ss_vectors_overlap(&parts[0], &parts[1]) == meet;
  }
  tap_ok(right, "slices overlap just when their rows and their columns do");
  MUST(starsolve_vector_destroy(x));
}

static void check_device(const char *device) {
  starsolve_context *context = ranks_context(device);
  check_wrap(context, device);
  check_ranges(context, device);
  check_integers(context, device);
  check_borrowed(context, device);
  check_own_task(context, device);
  MUST(starsolve_context_destroy(context));
  check_allocations(device);
}

int main(void) {
  starsolve_context *context = ranks_context(NULL);
  check_device("device=cpu");
  if (has_gpu(context))
    check_device("device=cuda");
  else
    tap_skip("the same on a GPU", "no GPU");
  check_misuse(context);
  check_overlap(context);
  MUST(starsolve_context_destroy(context));
  return tap_finish();
}
