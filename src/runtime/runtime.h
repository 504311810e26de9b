/* The process's one StarPU, shared by all contexts: started by the first, or the host program's. */
#ifndef SS_RUNTIME_RUNTIME_H
#define SS_RUNTIME_RUNTIME_H

#include "src/runtime/options.h"

#include <starpu.h>
#include <stdbool.h>

/* Where a task may run. SS_ON_CUDA alone means the first GPU; with SS_ON_CPU, any worker. */
typedef enum ss_place { SS_ON_CPU = 1, SS_ON_CUDA = 2, SS_ON_ANY = 3 } ss_place;

typedef struct ss_machine {
  int32_t cpu_workers, cuda_workers, devices;
  int32_t device_id;                                    /* CUDA's number for the first GPU */
  uint32_t device_node;                                 /* its memory node */
  int64_t device_bytes;                                 /* what StarPU may use there */
  uint32_t device_workers[STARPU_NMAXWORKERS / 32 + 1]; /* a bit for each of its workers */
  char device_name[256];
  char starpu_version[40];
  const char *scheduler;
} ss_machine;

/* ss_options_from_environment(), but never while another thread starts StarPU, which changes the
 * environment. */
starsolve_status ss_runtime_read_options(ss_options *options);

/* `with_cuda` is false to leave the GPUs out, if this call is the one that starts StarPU. */
starsolve_status ss_runtime_retain(bool with_cuda);
void ss_runtime_release(void);

/* Valid while the runtime is retained. */
const ss_machine *ss_runtime_machine(void);

#endif
