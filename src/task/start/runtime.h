/* The process's one StarPU, shared by all contexts: started by the first, or the host program's. */
#ifndef SS_TASK_START_RUNTIME_H
#define SS_TASK_START_RUNTIME_H

#include "src/base/options.h"

#include <sched.h>
#include <starpu.h>
#include <stdbool.h>

/* Where a task may run. SS_ON_CUDA alone means the GPU of its block; with SS_ON_CPU, any worker. */
typedef enum ss_place { SS_ON_CPU = 1, SS_ON_CUDA = 2, SS_ON_ANY = 3 } ss_place;

enum { SS_MOST_DEVICES = 16, SS_REASON_SIZE = 256 };

typedef struct ss_machine {
  bool tasks_may_submit; /* StarPU forbids that under a limit on submitted tasks */
  int32_t cpu_workers, cuda_workers, devices;
  int32_t device_id;    /* CUDA's number for the first GPU */
  uint32_t device_node; /* its memory node */
  int64_t device_bytes; /* what StarPU may use there */
  uint32_t device_workers[SS_MOST_DEVICES][STARPU_NMAXWORKERS / 32 + 1]; /* of each GPU, as bits */
  uint32_t device_nodes[SS_MOST_DEVICES];
  char device_name[256];
  char why_no_gpu[SS_REASON_SIZE]; /* if one was left out, or else "" */
  char starpu_version[40];
  const char *scheduler;
} ss_machine;

/* ss_options_from_environment(), but never while another thread starts StarPU, which changes the
 * environment. */
starsolve_status ss_runtime_read_options(ss_options *options);

typedef struct ss_share ss_share;

/* The arguments count if this call is the one that starts StarPU: `with_cuda` is false to leave the
 * GPUs out, and `share` is NULL for a process on its own. */
starsolve_status ss_runtime_retain(bool with_cuda, const ss_share *share);
void ss_runtime_release(void);

/* Valid while the runtime is retained. */
const ss_machine *ss_runtime_machine(void);

#endif
