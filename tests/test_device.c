/* Arrays in device memory. Built only with CUDA. */
#include "tests/systems.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static void *upload(const void *host, size_t bytes) {
  void *device = NULL;
  if (cudaMalloc(&device, bytes) || cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice))
    abort();
  return device;
}

static void check_pointers(starsolve_context *context, starsolve_scalar scalar, const char *place) {
  test_system a = make_system(RANDOM, 600, scalar);
  const size_t entries = (size_t)a.entries, bytes = 2 * (size_t)a.n * size_of(scalar);
  void *values = narrow(scalar, a.value, entries), *b = random_array(scalar, 2 * (size_t)a.n);
  void *x = zeros(bytes, 1);
  void *on_device[] = {
      upload(a.row, entries * sizeof(int)), upload(a.column, entries * sizeof(int)),
      upload(values, entries * size_of(scalar)), upload(b, bytes), upload(x, bytes)};
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, scalar, a.n, a.n, a.entries, on_device[0], on_device[1],
                                   on_device[2], STARSOLVE_LOWER, &matrix));
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  double error = 0;
  for (int round = 0; round < 3; round++) {
    MUST(starsolve_solver_solve_array(solver, 2, on_device[3], on_device[4]));
    cudaMemcpy(x, on_device[4], bytes, cudaMemcpyDeviceToHost);
    error = worse(error, backward_error(&a, 2, b, x));
    for (int i = 0; i < a.n; i++)
      a.value[i] += 3;
    free(values);
    values = narrow(scalar, a.value, entries);
    cudaMemcpy(on_device[2], values, entries * size_of(scalar), cudaMemcpyHostToDevice);
    MUST(starsolve_matrix_set_values(matrix, on_device[2]));
  }
  int start[601], copy[601];
  MUST(starsolve_matrix_get_csr(matrix, 0, start, NULL, NULL));
  MUST(starsolve_matrix_get_csr(matrix, 0, on_device[0], NULL, NULL));
  cudaMemcpy(copy, on_device[0], sizeof copy, cudaMemcpyDeviceToHost);
  tap_ok(error < 45 * epsilon_of(scalar) && memcmp(start, copy, sizeof copy) == 0,
         "%s, %s: indices, values, new values, b and x in device memory", scalar_names[scalar],
         place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  for (int i = 0; i < COUNT(on_device); i++)
    cudaFree(on_device[i]);
  free(values), free(b), free(x);
  free_system(&a);
}

static void delay(void *unused) {
  (void)unused;
  usleep(100000);
}

/* The array gets its value late, on the default stream of its GPU, while GPU 0 is current. */
static void check_own_stream(starsolve_context *context, int device) {
  const double values[2] = {1, 2};
  double seen = 0;
  starsolve_vector *vector = NULL;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 1, 1, &vector));
  cudaSetDevice(device);
  double *array = upload(values, sizeof values);
  cudaLaunchHostFunc(cudaStreamLegacy, delay, NULL);
  cudaMemcpyAsync(array, array + 1, sizeof *array, cudaMemcpyDeviceToDevice, cudaStreamLegacy);
  cudaSetDevice(0);
  MUST(starsolve_vector_set_values(vector, 0, array));
  MUST(starsolve_vector_get_values(vector, 0, &seen));
  int current = -1;
  cudaGetDevice(&current);
  tap_ok(seen == 2 && current == 0, "an array on GPU %d is copied after that GPU's work", device);
  starsolve_vector_destroy(vector);
  cudaFree(array);
}

/* A thread that has chosen no GPU would get a context on GPU 0, whichever the workers use. */
static void *solve_on_new_thread(void *context) {
  enum { ORDER = 400 };
  double b[ORDER] = {1}, x[ORDER];
  int (*get_context)(void **) = NULL;
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *current = NULL;
  *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:20", &matrix));
  for (int direct = 0; direct < 2; direct++) {
    starsolve_solver *solver =
        solver_of(matrix, "device=cuda", direct ? "method=cholesky" : "method=cg");
    MUST(starsolve_solver_solve_array(solver, 1, b, x));
    starsolve_solver_destroy(solver);
  }
  starsolve_matrix_destroy(matrix);
  tap_ok(get_context(&current) == 0 && !current, "solves leave a new thread without a context");
  dlclose(driver);
  return NULL;
}

int main(void) {
  starsolve_context *context = NULL;
  const starsolve_status status = starsolve_context_create("device=cuda", &context);
  if (status) {
    tap_fails(status, STARSOLVE_ERROR_DEVICE, "no GPU", "device=cuda without a GPU is an error");
    tap_skip("device pointers", "no GPU");
    return tap_finish();
  }
  for (int s = 0; s < COUNT(scalars); s++) {
    check_pointers(context, scalars[s], "device=cuda");
    check_pointers(context, scalars[s], "device=auto");
  }
  int devices = 0;
  cudaGetDeviceCount(&devices);
  for (int device = 0; device < devices; device++)
    check_own_stream(context, device);
  pthread_t thread;
  if (pthread_create(&thread, NULL, solve_on_new_thread, context) || pthread_join(thread, NULL))
    abort();
  starsolve_context_destroy(context);
  return tap_finish();
}
