/* The tasks that apply an operator: one initializes the output, and one loops over a set of
 * cells. */
#ifndef SS_CODELETS_OPERATOR_OPERATOR_H
#define SS_CODELETS_OPERATOR_OPERATOR_H

#include "codelets/operator/qfunction.h"
#include "src/task/task.h"

enum { SS_MOST_RANGES = 2048 };

/* A kernel that can be run: generated for one kind of worker, or else interpreted. */
typedef struct ss_kernel_backend {
  ss_kernel kernel;
  const ss_qfunction *qfunction;
  ss_cpu_kernel *cpu;
  ss_cuda_kernel *cuda;
  int32_t lanes;
  char *scratch; /* `scratch_bytes`, a multiple of 64, for each CPU worker */
  int64_t scratch_bytes;
} ss_kernel_backend;

/* The interpreter has one lane. */
int64_t ss_interpret_scratch_bytes(const ss_kernel *kernel);
double ss_interpret(const ss_kernel *kernel, const ss_qfunction *qfunction, const ss_run *run,
                    void *scratch);

typedef struct ss_cell_range {
  int32_t first, last;
} ss_cell_range;

/* A loop of one kernel over some cells, with a phase for each colour. Phase p has the ranges
 * phase_start[p] to phase_start[p+1] - 1, at most SS_MOST_RANGES, which write different rows. */
typedef struct ss_cell_loop {
  const ss_kernel_backend *backend;
  int32_t phases, *phase_start;
  ss_cell_range *ranges;
  ss_slab parameters, cells;
  ss_slab arrays[SS_MOST_OPERANDS];     /* an operand's indices or packed values, or NULL */
  int64_t strides[SS_MOST_OPERANDS][3]; /* between cells, nodes and components */
  bool ascending; /* it is one range, and reaches the first output's rows in about rising order */
  ss_cost cost;
} ss_cell_loop;

/* The work of ss_start_submit(), done in the task of a cell loop on a GPU for its only output. */
typedef struct ss_start {
  int64_t rows;
  ss_span x;
  ss_slab mask;
} ss_start;

/* `values` has a span for each operand that is not packed. `dot` is NULL, or an ss_number to add
 * to. `start` is NULL if the loop `adds`, and may be otherwise. The loop must outlive the task,
 * which goes to its backend's kind of worker. */
starsolve_status ss_cell_loop_submit(ss_queue queue, const ss_cell_loop *loop, bool adds,
                                     const ss_span *values, const ss_span *dot,
                                     const ss_start *start);

/* As in start.h. Without a `mask` no row is of the identity, and `x` is ignored; `dot` may be NULL.
 */
starsolve_status ss_start_submit(ss_queue queue, starsolve_scalar scalar, int64_t rows, bool adds,
                                 ss_span y, ss_span x, ss_slab mask, const ss_span *dot);

#endif
