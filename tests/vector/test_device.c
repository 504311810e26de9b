/* Vectors in device memory: what moves when, wrapped device arrays, and a caller's stream. */
#include "src/base/clock.h"
#include "src/vector/vector.h"
#include "tests/vector/samples.h"

#include <starsolve/cuda.h>
#include <unistd.h>

enum { ROWS = 64, BYTES = ROWS * sizeof(double) };

static const starsolve_memory host = STARSOLVE_MEMORY_HOST, device = STARSOLVE_MEMORY_DEVICE;

#define CUDA(call) MUST((call) == cudaSuccess ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_DEVICE)

/* Whether StarPU has made just these transfers since the last call. */
static bool moved(int up, int down) {
  const int gpu = (int)ss_runtime_machine()->device_node;
  struct starpu_profiling_bus_info there, back;
  starpu_bus_get_profiling_info(starpu_bus_get_id(STARPU_MAIN_RAM, gpu), &there);
  starpu_bus_get_profiling_info(starpu_bus_get_id(gpu, STARPU_MAIN_RAM), &back);
  if (up >= 0 && (there.transfer_count != up || back.transfer_count != down))
    tap_note("%d transfers to the GPU, %d from it", there.transfer_count, back.transfer_count);
  return there.transfer_count == up && back.transfer_count == down;
}

/* Acquires and releases. It gives the last value, and then sets that one if it may. */
static double visit(starsolve_vector *x, starsolve_memory memory, starsolve_access access,
                    double value) {
  void *values = NULL;
  int64_t rows = 0;
  double old = 0;
  MUST(starsolve_vector_get_shape(x, NULL, &rows, NULL));
  MUST(starsolve_vector_acquire(x, memory, access, NULL, &values));
  double *last = (double *)values + rows - 1;
  if (access != STARSOLVE_ACCESS_WRITE)
    CUDA(cudaMemcpy(&old, last, sizeof old, cudaMemcpyDefault));
  if (access != STARSOLVE_ACCESS_READ)
    CUDA(cudaMemcpy(last, &value, sizeof value, cudaMemcpyDefault));
  MUST(starsolve_vector_release(x));
  return old;
}

static void check_transfers(starsolve_context *context) {
  const starsolve_access read = STARSOLVE_ACCESS_READ, both = STARSOLVE_ACCESS_READ_WRITE;
  starsolve_vector *x = NULL, *y = NULL, *slice = NULL;
  double value = 0;
  void *values = NULL;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &y));
  moved(-1, -1);
  visit(x, device, STARSOLVE_ACCESS_WRITE, 1);
  visit(x, host, STARSOLVE_ACCESS_WRITE, 2);
  tap_ok(moved(0, 0), "writing on either side moves nothing");
  tap_ok(visit(x, device, read, 0) == 2 && moved(1, 0),
         "the first read on the other side moves it");
  tap_ok(visit(x, host, read, 0) == 2 && visit(x, device, both, 3) == 2 && moved(0, 0),
         "later ones do not");
  MUST(starsolve_vector_scale(x, 2, 0));
  MUST(starsolve_vector_copy(x, y));
  MUST(starsolve_vector_axpy(y, 1, 0, x));
  tap_ok(visit(y, device, read, 0) == 12 && moved(0, 0), "small vectors on the GPU stay there");
  MUST(starsolve_vector_get_rows(y, ROWS - 1, 1, 0, &value));
  MUST(starsolve_vector_set_rows(x, ROWS - 1, 1, 0, &value));
  tap_ok(visit(x, device, read, 0) == 12 && moved(0, 0), "a range travels without the rest");
  MUST(starsolve_vector_slice_rows(x, ROWS - 2, 2, &slice));
  tap_ok(visit(slice, host, both, 5) == 12 && visit(x, device, both, 6) == 5 &&
             visit(slice, device, both, 7) == 6 && visit(x, host, read, 0) == 7 && moved(1, 2),
         "a slice and its vector agree on both sides");
  MUST(starsolve_vector_acquire(slice, device, both, NULL, &values));
  tap_fails(starsolve_vector_acquire(x, host, read, NULL, &values), STARSOLVE_ERROR_STATE,
            "on the device", "writing on one side bars the other");
  MUST(starsolve_vector_release(slice));
  MUST(starsolve_vector_destroy(slice));
  MUST(starsolve_vector_destroy(x));
  MUST(starsolve_vector_destroy(y));

  double *large = must_have(1 << 20, sizeof(double));
  MUST(starsolve_vector_wrap(context, STARSOLVE_F64, 1 << 20, 1, 0, large, &x));
  MUST(starsolve_vector_fill(x, 2, 0));
  MUST(starsolve_vector_dot(x, x, &value));
  MUST(starsolve_vector_destroy(x));
  tap_ok(value == 4 << 20 && large[5] == 2 && moved(0, 0), "a large array on the host stays there");
  free(large);
}

static void check_wrap(const char *options) {
  starsolve_context *context = ranks_context(options);
  starsolve_vector *x = NULL, *copy = NULL;
  double array[] = {1, 2, 3, -1, 4, 5, 6}, got[6], norm = 0;
  void *there = NULL, *values = NULL;
  CUDA(cudaMalloc(&there, sizeof array));
  CUDA(cudaMemcpy(there, array, sizeof array, cudaMemcpyDefault));
  MUST(starsolve_vector_create_from(context, STARSOLVE_F64, 3, 2, 4, there, &copy));
  MUST(starsolve_vector_wrap(context, STARSOLVE_F64, 3, 2, 4, there, &x));
  MUST(starsolve_vector_axpy(x, 2, 0, copy));
  MUST(starsolve_vector_acquire(x, device, STARSOLVE_ACCESS_READ, NULL, &values));
  MUST(starsolve_vector_get_values(x, 0, got));
  MUST(starsolve_vector_release(x));
  MUST(starsolve_vector_norm(x, STARSOLVE_NORM_FROBENIUS, &norm));
  tap_ok(values == there && got[0] == 3 && got[5] == 18 && norm == sqrt(819),
         "%s: a device array is wrapped", options);
  CUDA(cudaMemset((double *)there + 3, 0, sizeof(double)));
  visit(x, host, STARSOLVE_ACCESS_READ_WRITE, 7);
  MUST(starsolve_vector_destroy(x));
  CUDA(cudaMemcpy(array, there, sizeof array, cudaMemcpyDefault));
  tap_ok(array[0] == 3 && array[2] == 7 && array[3] == 0 && array[6] == 18,
         "and is up to date after the destroy");
  MUST(starsolve_vector_set_rows(copy, 0, 1, 4, (double *)there + 2));
  MUST(starsolve_vector_get_rows(copy, 0, 2, 0, there));
  CUDA(cudaMemcpy(got, there, sizeof got, cudaMemcpyDefault));
  tap_ok(got[0] == 7 && got[1] == 2 && got[2] == 18 && got[3] == 5,
         "ranges go to and from device arrays");
  MUST(starsolve_vector_destroy(copy));
  MUST(starsolve_context_destroy(context));
  CUDA(cudaFree(there));
}

static atomic_bool is_open, gave_up;

static void wait_at_gate(void *unused) {
  const double until = ss_clock_seconds() + 5;
  (void)unused;
  while (!is_open && ss_clock_seconds() < until)
    usleep(1000);
  gave_up = !is_open;
}

/* The stream stands at a gate while a later task is submitted, which must not overtake it. */
static void check_stream(starsolve_context *context, starsolve_access access) {
  const bool writes = access != STARSOLVE_ACCESS_READ;
  starsolve_vector *x = NULL;
  cudaStream_t stream = NULL;
  void *pinned = NULL, *values = NULL;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUDA(cudaMallocHost(&pinned, BYTES));
  double *array = pinned, got[ROWS];
  for (int32_t i = 0; i < ROWS; i++)
    array[i] = i;
  is_open = false;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &x));
  MUST(starsolve_vector_fill(x, 100, 0));
  MUST(starsolve_vector_acquire_on_stream(x, stream, access, NULL, &values));
  CUDA(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
  CUDA(cudaMemcpyAsync(writes ? values : pinned, writes ? pinned : values, BYTES, cudaMemcpyDefault,
                       stream));
  MUST(starsolve_vector_release_on_stream(x, stream));
  MUST(starsolve_vector_scale(x, 2, 0));
  usleep(50000);
  is_open = true;
  MUST(starsolve_vector_get_values(x, 0, got));
  CUDA(cudaStreamSynchronize(stream));
  tap_ok(!gave_up && (writes ? got[9] == 18 : got[9] == 200 && array[9] == 100),
         "tasks wait for a stream that %s, and the host does not", writes ? "writes" : "reads");
  MUST(starsolve_vector_destroy(x));
  CUDA(cudaFreeHost(pinned));
  CUDA(cudaStreamDestroy(stream));
}

static void check_borrowed(starsolve_context *context) {
  ss_slab slab = ss_slab_create(context->pool, BYTES, NULL);
  starsolve_vector over =
      ss_vector_over(context, STARSOLVE_F64, (ss_layout){0, ROWS, ROWS, ROWS}, ss_span_of(slab));
  tap_ok(visit(&over, device, STARSOLVE_ACCESS_READ_WRITE, 4) == 0 &&
             visit(&over, host, STARSOLVE_ACCESS_READ, 0) == 4,
         "a callback's output is acquired on the device");
  ss_slab_destroy(slab);
}

int main(void) {
  starsolve_context *context = ranks_context(NULL);
  if (has_gpu(context)) {
    check_transfers(context);
    check_wrap("device=auto");
    check_wrap("device=cpu");
    check_stream(context, STARSOLVE_ACCESS_READ_WRITE);
    check_stream(context, STARSOLVE_ACCESS_READ);
    check_borrowed(context);
  } else {
    tap_skip("vectors in device memory", "no GPU");
  }
  MUST(starsolve_context_destroy(context));
  return tap_finish();
}
