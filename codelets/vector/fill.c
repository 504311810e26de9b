/* fill: y(i) = value.
 * Buffers: y (W). */
#include "codelets/vector/panels.h"
#include "src/base/memory.h"

#include <string.h>

/* Doubles what is filled, up to a chunk that stays in the cache. */
static void fill_run(const void *arguments, int64_t count, void *const *at) {
  const ss_fill_arguments *task = arguments;
  const int64_t size = ss_scalar_size(task->shape.scalar), bytes = count * size, chunk = 1 << 13;
  char *y = at[0];
  if (task->pattern[0] == 0 && task->pattern[1] == 0) {
    memset(y, 0, (size_t)bytes);
    return;
  }
  memcpy(y, task->pattern, (size_t)size);
  for (int64_t filled = size; filled < bytes; filled += SS_MIN(filled, chunk))
    memcpy(y + filled, y, (size_t)SS_MIN(SS_MIN(filled, chunk), bytes - filled));
}

static void fill_cpu(const void *arguments, void *const *buffers) {
  ss_panels_run(arguments, buffers, fill_run);
}

static ss_codelet codelet = {.name = "fill",
                             .colour = 0xcccccc,
                             .cpu = fill_cpu,
                             .cuda = SS_IF_CUDA(ss_fill_cuda),
                             .teamed = true};

starsolve_status ss_panel_fill_submit(ss_queue queue, ss_extent extent, ss_number value,
                                      ss_panel y) {
  ss_fill_arguments arguments = {ss_panel_shape_of(extent, 1, &y), {0, 0}};
  union {
    float singles[4];
    double doubles[2];
    int32_t i32;
    int64_t i64;
    uint8_t byte;
  } one = {{0}};
  if (extent.scalar == STARSOLVE_I32)
    one.i32 = (int32_t)value.real;
  else if (extent.scalar == STARSOLVE_I64)
    one.i64 = (int64_t)value.real;
  else if (extent.scalar == STARSOLVE_BYTE)
    one.byte = (uint8_t)value.real;
  else
    ss_scalar_store(extent.scalar, &one, 0, value);
  memcpy(arguments.pattern, &one, sizeof one);
  return ss_panels_submit(queue, &codelet, &arguments.shape, sizeof arguments, &y);
}

starsolve_status ss_fill_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_number value, ss_slab target) {
  return ss_span_fill_submit(queue, scalar, count, value, ss_span_of(target));
}
