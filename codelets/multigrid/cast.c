/* cast: y = scale x, from f32 or f64 to either.
 * Buffers: x (R), y (W). */
#include "codelets/multigrid/cast.h"

#include "codelets/multigrid/cast_arguments.h"
#include "codelets/precond/loop.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"

/* Its caller gives constant flags, so that each pair has a loop without branches. */
static inline void cast_between(double scale, const void *x, void *y, ss_stretch rows,
                                bool from_single, bool to_single) {
#pragma omp simd
  for (int64_t i = rows.begin; i < rows.end; i++) {
    const double value = scale * (from_single ? ((const float *)x)[i] : ((const double *)x)[i]);
    if (to_single)
      ((float *)y)[i] = (float)value;
    else
      ((double *)y)[i] = value;
  }
}

static void cast_rows(const void *arguments, void *const *buffers, ss_stretch rows) {
  const ss_cast_arguments *task = arguments;
  if (task->from == task->to)
    cast_between(task->scale, buffers[0], buffers[1], rows, task->to == STARSOLVE_F32,
                 task->to == STARSOLVE_F32);
  else if (task->to == STARSOLVE_F32)
    cast_between(task->scale, buffers[0], buffers[1], rows, false, true);
  else
    cast_between(task->scale, buffers[0], buffers[1], rows, true, false);
}

static void cast_cpu(const void *arguments, void *const *buffers) {
  static const ss_stretch_kernel typed[] = {[STARSOLVE_F64] = cast_rows};
  const ss_cast_arguments *task = arguments;
  ss_stretch_over(typed, STARSOLVE_F64, task->rows, 2, task, buffers);
}

static ss_codelet cast = {.name = "cast",
                          .colour = 0xaaaaaa,
                          .cpu = cast_cpu,
                          .cuda = SS_IF_CUDA(ss_cast_cuda),
                          .teamed = true};

static ss_span part_of(const ss_column *column, int32_t block, int64_t first, int64_t rows) {
  if (rows == ss_cut_rows(&column->cut, block))
    return column->spans[block];
  return ss_span_within(column->spans[block],
                        (first - column->cut.start[block]) * ss_scalar_size(column->scalar));
}

/* A block of y that is written in pieces, or has no rows, is given a value first. */
static starsolve_status cast_into(ss_queue queue, double scale, const ss_column *x,
                                  const ss_column *y, int32_t to) {
  const int64_t wanted = ss_cut_rows(&y->cut, to);
  bool has_value = false;
  for (int32_t from = 0; from < x->cut.blocks; from++) {
    const int64_t first = SS_MAX(x->cut.start[from], y->cut.start[to]);
    const int64_t rows = SS_MIN(x->cut.start[from + 1], y->cut.start[to + 1]) - first;
    if (!has_value && (wanted == 0 || (rows > 0 && rows < wanted))) {
      SS_CHECK(ss_span_fill_submit(queue, y->scalar, wanted, (ss_number){0, 0}, y->spans[to]));
      has_value = true;
    }
    if (rows <= 0)
      continue;
    const ss_cast_arguments arguments = {x->scalar, y->scalar, rows, scale};
    ss_task *task = ss_task_create(&cast, &arguments, sizeof arguments, 2);
    ss_task_use_span(task, part_of(x, from, first, rows), STARPU_R);
    ss_task_use_span(task, part_of(y, to, first, rows), STARPU_W);
    SS_CHECK(ss_task_submit(task, queue, ss_stretch_cost(STARSOLVE_F32, rows, 3)));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cast_submit(ss_queue queue, double scale, const ss_column *x,
                                const ss_column *y) {
  for (int32_t b = 0; b < y->cut.blocks; b++)
    SS_CHECK(cast_into(ss_queue_for(queue, b), scale, x, y, b));
  return STARSOLVE_SUCCESS;
}
