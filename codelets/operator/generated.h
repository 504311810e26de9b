/* What the two generators provide.
 *
 * Creation runs on the caller's thread, on several at once. It gives STARSOLVE_ERROR_ARGUMENT with
 * the compiler's message if the source does not compile, and STARSOLVE_ERROR_UNSUPPORTED if there
 * is no compiler or the kernel is past the generator's limits. A kernel may be run by several
 * threads at once, is destroyed after its last run has ended, and destroying NULL does nothing. */
#ifndef SS_CODELETS_OPERATOR_GENERATED_H
#define SS_CODELETS_OPERATOR_GENERATED_H

#include "codelets/operator/kernel.h"
#include "src/jit/compile.h"
#include "src/task/cuda/device.h"

typedef struct ss_cpu_kernel ss_cpu_kernel;

starsolve_status ss_cpu_kernel_create(const ss_kernel *kernel, ss_cpu_kernel **generated,
                                      int32_t *lanes, int64_t *scratch_bytes);
void ss_cpu_kernel_destroy(ss_cpu_kernel *generated);

/* On this thread alone, with `scratch` aligned to 64 bytes. Returns the sum of ss_point(). */
double ss_cpu_kernel_run(const ss_cpu_kernel *generated, const ss_run *run, void *scratch);

/* ss_point() alone, in double precision, from text like a kernel's source: for the interpreter. */
typedef double (*ss_point_function)(const double *parameters, const double *in, double *out);

starsolve_status ss_cpu_point_create(const char *source, ss_module **module,
                                     ss_point_function *function);

/* A build without CUDA has these too, and creation is then unsupported. */
typedef struct ss_cuda_kernel ss_cuda_kernel;

starsolve_status ss_cuda_kernel_create(const ss_kernel *kernel, ss_cuda_kernel **generated,
                                       int32_t *lanes);
void ss_cuda_kernel_destroy(ss_cuda_kernel *generated);

/* Launches on the worker's stream, on any of the GPUs. Unless `dot` is NULL, the sum of ss_point()
 * is added to that device number's real part, with the same bits every time. */
starsolve_status ss_cuda_kernel_launch(const ss_cuda_kernel *generated, const ss_run *run,
                                       ss_number *dot, ss_device_worker *worker);

/* On a worker: whether it pays to leave the zeroing of so many bytes, the whole of the only output,
 * to a launch whose cells reach their rows in about rising order. That run's `clears` is then the
 * number of rows, at most SS_INDEX_MASK, and it sets `dot`. */
bool ss_cuda_kernel_can_clear(const ss_cuda_kernel *generated, const void *values, int64_t bytes);

#endif
