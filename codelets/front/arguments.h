/* What the CPU and CUDA sides of the factorization codelets share. */
#ifndef SS_CODELETS_FRONT_ARGUMENTS_H
#define SS_CODELETS_FRONT_ARGUMENTS_H

#include "codelets/common/fronts.h"
#include "codelets/front/delay.h"
#include "codelets/front/prepare.h"

/* Every task's arguments start with this. A task is skipped once a column before its own has
 * failed. Earlier ones still run, so the column reported is always the first. Only
 * Cholesky's pivots fail: one that is not positive leaves NaN on L's diagonal. */
typedef struct ss_factor_common {
  starsolve_scalar scalar;
  ss_form form;
  int32_t first_column;
  int32_t *failed_column; /* shared by the factorization; atomic */
  ss_report *reports;     /* of a task that eliminates: host memory that devices can write */
  int32_t report_count;
  double limit; /* on a pivot's growth, above which it is delayed if there is a spare row */
} ss_factor_common;

/* With two sides, those from SS_SUBTREES_ENTRIES to the last input come again for the second. */
enum {
  SS_SUBTREES_FRONTS,
  SS_SUBTREES_CONTRIBUTIONS,
  SS_SUBTREES_MAPS,
  SS_SUBTREES_ITEMS,
  SS_SUBTREES_VALUES,
  SS_SUBTREES_ENTRIES,
  SS_SUBTREES_FACTOR,
  SS_SUBTREES_SCRATCH,
  SS_SUBTREES_OUTPUT,
  SS_SUBTREES_INPUTS
};

typedef struct ss_subtrees_arguments {
  ss_factor_common common;
  int32_t front_begin, front_end, entry_begin, entry_end;
  int32_t pivots, block_width, inputs;
  int64_t factor_size; /* with the records */
  int64_t records;     /* where they start */
  int64_t diagonal;    /* where in the scratch a device collects L's diagonal */
  const ss_launch *launches;
  int32_t launch_count;
} ss_subtrees_arguments;

/* How far each of the task's buffers for side 1 is from that for side 0. */
SS_SHARED int32_t ss_subtrees_side_stride(const ss_subtrees_arguments *task) {
  return SS_SUBTREES_INPUTS - SS_SUBTREES_ENTRIES + task->inputs;
}

/* A large front is cut into panels, each a slab: `columns` columns from column `origin` of the
 * front, with the `rows` rows from that same row down. */
typedef struct ss_front_panel {
  int32_t origin, rows, columns;
} ss_front_panel;

typedef struct ss_assemble_arguments {
  ss_factor_common common;
  int64_t size;
  int32_t entry_begin, entry_end;
} ss_assemble_arguments;

enum { SS_EXTEND_CONTRIBUTIONS, SS_EXTEND_MAPS, SS_EXTEND_TARGET, SS_EXTEND_INPUTS };

typedef struct ss_extend_arguments {
  ss_factor_common common;
  ss_front_panel target;
  int32_t contribution_begin, small_end, contribution_end, inputs; /* as in ss_front */
  bool overwrite;
} ss_extend_arguments;

typedef struct ss_panel_arguments {
  ss_factor_common common;
  ss_front_panel panel;
  ss_spare_rows spare;
  int32_t
      earlier; /* panels that have shared those rows, and whose reports come before this one's */
} ss_panel_arguments;

/* The spare rows that those panels have left. They have ended by the time that this one starts. */
static inline ss_spare_rows ss_panel_spare_rows(const ss_panel_arguments *task) {
  ss_spare_rows spare = task->spare;
  for (int32_t k = 1; k <= task->earlier && spare.count > 0; k++) {
    spare.first += task->common.reports[-k].delayed;
    spare.count -= task->common.reports[-k].delayed;
  }
  return spare;
}

/* A column-major array in a slab. */
typedef struct ss_update_operand {
  int64_t offset;
  int32_t stride;
} ss_update_operand;

enum { SS_UPDATE_A, SS_UPDATE_C, SS_UPDATE_B };

typedef struct ss_update_arguments {
  ss_factor_common common;
  int32_t rows, columns, depth;
  ss_update_operand a, b, c;
  int64_t records;  /* where S is in B's slab, for SS_LDLH */
  int32_t b_buffer; /* SS_UPDATE_B, or SS_UPDATE_A if they share a slab */
  bool lower;       /* only C's entries on and below its diagonal matter */
} ss_update_arguments;

SS_CUDA_IMPLEMENTATION(ss_prepare_cuda);
SS_CUDA_IMPLEMENTATION(ss_subtrees_cuda);
SS_CUDA_IMPLEMENTATION(ss_assemble_cuda);
SS_CUDA_IMPLEMENTATION(ss_extend_cuda);
SS_CUDA_IMPLEMENTATION(ss_panel_cuda);
SS_CUDA_IMPLEMENTATION(ss_update_cuda);

#endif
