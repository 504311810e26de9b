/* Instantiates the CPU kernels of the fronts for each scalar type, and sums up what a task's pivots
 * give: the determinant, the inertia, and the first column that fails. */
#include "codelets/front/kernels.h"

#include "codelets/common/blas.h"
#include "src/base/memory.h"

#include <math.h>
#include <string.h>

static inline void tally_pivot(ss_tally *tally, double diagonal, int32_t column) {
  const double safe = 1e100; /* a diagonal is a square root, so it is within 1e162 of 1 */
  if (isnan(diagonal)) {
    tally->report.failed_column = SS_MIN(tally->report.failed_column, column);
    return;
  }
  tally->product *= diagonal;
  if (tally->product > safe || tally->product < 1 / safe) {
    tally->report.log_sum += log(tally->product);
    tally->product = 1;
  }
}

#define SS_TEMPLATE "codelets/front/product_cpu.h"
#include "codelets/common/instantiate.h"
#define SS_TEMPLATE "codelets/front/kernels_cpu.h"
#include "codelets/common/instantiate.h"
#define SS_TEMPLATE "codelets/front/pivot_cpu.h"
#include "codelets/common/instantiate.h"
#define SS_TEMPLATE "codelets/front/singletons_cpu.h"
#include "codelets/common/instantiate.h"

const ss_front_kernels *ss_front_kernels_for(starsolve_scalar scalar) {
  static const ss_front_kernels *const typed[] = SS_TYPED_TABLE(&, kernels);
  return typed[scalar];
}

void ss_front_factor(const ss_factor_common *task, int32_t rows, int32_t columns,
                     int32_t first_column, void *const panels[2], ss_spare_rows spare,
                     ss_pivot_record *records, ss_tally *tally) {
  const ss_front_kernels *kernels = ss_front_kernels_for(task->scalar);
  if (task->form == SS_CHOLESKY) {
    kernels->factor(rows, columns, panels[0], rows, first_column, tally);
    return;
  }
  kernels->factor_pivoted(task, rows, columns, panels, spare, records);
  for (int32_t j = 0; j < columns; j++)
    tally->report =
        ss_report_merge(tally->report, ss_report_of(&records[j], task->form, task->scalar));
}

int32_t ss_singletons_factor(starsolve_scalar scalar, const ss_singletons *run, ss_tally *tally) {
  static int32_t (*const typed[])(const ss_singletons *, ss_tally *) = SS_TYPED_TABLE(, singletons);
  return typed[scalar](run, tally);
}

void ss_tally_report(const ss_tally *tally, const ss_factor_common *task) {
  for (int32_t i = 0; i < task->report_count; i++)
    task->reports[i] = ss_report_empty();
  task->reports[0] = tally->report;
  task->reports[0].log_sum += log(tally->product);
}

bool ss_factor_skip(const void *arguments) {
  const ss_factor_common *task = arguments;
  return __atomic_load_n(task->failed_column, __ATOMIC_RELAXED) < task->first_column;
}

void ss_factor_note_failure(const void *arguments) {
  const ss_factor_common *task = arguments;
  for (int32_t i = 0; i < task->report_count; i++) {
    const int32_t column = task->reports[i].failed_column;
    int32_t known = __atomic_load_n(task->failed_column, __ATOMIC_RELAXED);
    while (column < known && !__atomic_compare_exchange_n(task->failed_column, &known, column, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      continue;
  }
}
