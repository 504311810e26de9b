/* For the headers that both C and CUDA include. */
#ifndef SS_CODELETS_PORTABLE_H
#define SS_CODELETS_PORTABLE_H

#include "src/base/scalar.h"
#include "src/task/cuda/device.h"

#ifdef __CUDACC__
#define SS_SHARED static inline __host__ __device__
#define SS_C_LINKAGE extern "C"
#else
#define SS_SHARED static inline
#define SS_C_LINKAGE
#endif

/* Declares a codelet's CUDA implementation, an ss_device_function. */
#define SS_CUDA_IMPLEMENTATION(name)                                                               \
  SS_C_LINKAGE starsolve_status name(const void *arguments, void *const *buffers,                  \
                                     ss_device_worker *worker)

#endif
