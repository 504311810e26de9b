/* The workers and GPUs of the running StarPU, and a model of their speed. */
#ifndef SS_TASK_RUNTIME_MACHINE_H
#define SS_TASK_RUNTIME_MACHINE_H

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

/* Valid while a context exists. */
const ss_machine *ss_runtime_machine(void);
/* For the code that starts StarPU. */
void ss_runtime_set_machine(const ss_machine *found);

/* The analytic cost model: a task takes the longer of its arithmetic and its memory traffic, plus,
 * on a GPU, a delay for each launch that waits for the one before. */
typedef struct ss_cost {
  double flops, bytes, launches;
} ss_cost;

double ss_cost_seconds(ss_cost cost, bool on_gpu);

/* A priority within the scheduler's range. */
int32_t ss_clamp_priority(int64_t priority);

#endif
