/* Lays out a CPU kernel: chooses each field's method of evaluation, places its arrays in the
 * scratch memory, and plans the prefetches. */
#include "src/operator/cpu/layout.h"

#include "src/base/memory.h"

#include <assert.h>

static_assert(SS_CPU_OPERANDS == (int)SS_MOST_OPERANDS, "a call holds every operand");

/* Past these, unrolled code takes too long to compile, or offsets overflow. */
enum { LONGEST_LINE = 32, MOST_NUMBERS = 1024, MOST_SCRATCH = 1 << 24, MOST_CORNER_FIELDS = 12 };

static ss_cpu_method choose_method(const ss_cpu_layout *layout, const ss_kernel_operand *operand) {
  const ss_tables *basis = operand->basis;
  if (!basis || (basis->is_identity && operand->derivative_at < 0))
    return operand->access == SS_PACKED ? SS_IN_PLACE : SS_COPIED;
  if (basis->nodes_1d == 0)
    return SS_DENSE;
  if (ss_is_trilinear(basis) && layout->corner_fields + operand->components <= MOST_CORNER_FIELDS)
    return SS_TRILINEAR;
  return operand->derivative_at < 0 || basis->collocated ? SS_COLLOCATED : SS_SEPARATE;
}

/* Places one component's arrays, from 0 on. */
static void place_arrays(const ss_cpu_layout *layout, ss_cpu_field *field) {
  const int64_t layer = layout->line * layout->lines, points = layer * layout->layers;
  const ss_tables *basis = field->operand->basis;
  const int64_t layers = SS_MAX(layout->layers, basis && layout->axes == 3 ? basis->nodes_1d : 1);
  if (field->method == SS_IN_PLACE || field->method == SS_TRILINEAR)
    return;
  field->step = field->method == SS_DENSE ? field->value_size * points : layers * layout->pitch;
  for (int32_t k = 0; k < field->derivative_size; k++) {
    const bool whole = field->method == SS_SEPARATE || (field->method == SS_COLLOCATED && k == 2);
    field->derivatives[k] = field->step;
    field->pitches[k] = whole ? layout->pitch : 0;
    field->step += whole ? layers * layout->pitch : layer;
  }
}

/* An output overwrites the arrays of an input of its own shape, since each point is read before it
 * is written. That halves what must stay in the cache. */
static const ss_cpu_field *find_reusable_input(const ss_cpu_layout *layout,
                                               const ss_cpu_field *output, bool taken[]) {
  for (int32_t i = 0; i < layout->kernel->input_count; i++) {
    const ss_cpu_field *input = &layout->fields[i];
    if (!taken[i] && input->method == output->method && input->method >= SS_COLLOCATED &&
        input->step == output->step && input->value_size == output->value_size &&
        input->derivative_size == output->derivative_size &&
        input->operand->components == output->operand->components) {
      taken[i] = true;
      return input;
    }
  }
  return NULL;
}

/* The scratch starts with space for the nodes of any one field on their way. */
static void place_fields(ss_cpu_layout *layout) {
  bool taken[SS_MOST_INPUTS] = {false};
  layout->scratch = SS_MAX(2 * layout->longest * layout->longest, 8 * MOST_CORNER_FIELDS);
  for (int32_t i = 0; i < layout->count; i++)
    if (layout->fields[i].method == SS_DENSE)
      layout->scratch = SS_MAX(layout->scratch, layout->fields[i].operand->nodes);
  for (int32_t i = 0; i < layout->count; i++) {
    ss_cpu_field *field = &layout->fields[i];
    place_arrays(layout, field);
    const ss_cpu_field *input =
        i < layout->kernel->input_count ? NULL : find_reusable_input(layout, field, taken);
    field->values = input ? input->values : layout->scratch;
    layout->scratch += input ? 0 : field->step * field->operand->components;
    for (int32_t k = 0; k < field->derivative_size; k++)
      field->derivatives[k] += field->values;
  }
  for (int32_t i = layout->kernel->input_count; i < layout->count; i++) {
    const ss_kernel_operand *operand = layout->fields[i].operand;
    layout->fields[i].spare_indices = layout->scratch;
    if (operand->access == SS_INDEXED)
      layout->scratch += (int64_t)operand->nodes * (operand->index_each ? operand->components : 1);
  }
}

/* How often a field calls ss_prefetch() for one batch. */
static int64_t count_steps(const ss_cpu_layout *layout, const ss_cpu_field *field) {
  if (field->method != SS_COLLOCATED)
    return 0;
  const ss_tables *basis = field->operand->basis;
  const int64_t sweep = layout->axes > 1 ? basis->nodes_1d + layout->line : 1;
  int64_t steps = basis->is_identity ? 0 : sweep * (layout->axes > 2 ? basis->nodes_1d : 1);
  steps += layout->axes > 2 ? layout->line * layout->lines : 0;
  steps +=
      field->derivative_size > 0 ? layout->layers * (layout->axes > 1 ? 2 * layout->line : 1) : 0;
  return steps * field->operand->components;
}

static void choose_stream(ss_cpu_layout *layout) {
  int64_t steps = layout->kernel->points;
  for (int32_t i = 0; i < layout->count; i++) {
    const ss_kernel_operand *operand = layout->fields[i].operand;
    const int64_t bytes = (int64_t)operand->nodes * operand->components * layout->vector_bytes;
    steps += count_steps(layout, &layout->fields[i]);
    if (layout->fields[i].method == SS_IN_PLACE && operand->nodes > 1 &&
        bytes > layout->stream_bytes) {
      layout->stream = i;
      layout->stream_bytes = bytes;
    }
  }
  layout->stream_step = (int32_t)SS_MIN((layout->stream_bytes + steps - 1) / steps, 1024);
  layout->stream_lead = layout->stream_bytes > 0 ? (int32_t)(1 + 4096 / layout->stream_bytes) : 0;
}

/* One for each cache line, if the nodes of a line follow one another. But a line's end and its
 * inside are often numbered apart, so two at least. */
static int32_t count_samples(const ss_cpu_layout *layout, const ss_kernel_operand *operand) {
  const int32_t gaps = operand->basis ? SS_MAX(operand->basis->nodes_1d - 1, 1) : 1;
  const int64_t bytes = (int64_t)layout->vector_bytes / layout->lanes *
                        (operand->interleaved ? operand->components : 1);
  return (int32_t)SS_MIN(gaps, SS_MAX(2, (gaps * bytes + 63) / 64));
}

static void add_field(ss_cpu_layout *layout, const ss_kernel_operand *operand) {
  const ss_tables *basis = operand->basis;
  ss_cpu_field *field = &layout->fields[layout->count++];
  field->operand = operand;
  field->method = choose_method(layout, operand);
  field->value_size = operand->value_at < 0 ? 0 : basis ? basis->value_size : 1;
  field->derivative_size = operand->derivative_at < 0 || !basis ? 0 : basis->derivative_size;
  field->alias = -1;
  if (layout->count > layout->kernel->input_count && operand->alias >= 0)
    layout->fields[operand->alias].alias = layout->count - 1;
  else if (operand->access == SS_INDEXED)
    field->samples = count_samples(layout, operand);
  layout->longest = SS_MAX(layout->longest, basis ? basis->nodes_1d : 0);
  if (field->method == SS_TRILINEAR) {
    field->corners = layout->corner_fields;
    layout->corner_fields += operand->components;
  }
}

starsolve_status ss_cpu_lay_out(const ss_kernel *kernel, int32_t vector_bytes,
                                ss_cpu_layout *layout) {
  const int32_t axes = kernel->points_1d > 0 ? kernel->dimension : 1;
  const int32_t line = kernel->points_1d > 0 ? kernel->points_1d : kernel->points;
  *layout = (ss_cpu_layout){.kernel = kernel,
                            .lanes = vector_bytes / (kernel->scalar == STARSOLVE_F32 ? 4 : 8),
                            .vector_bytes = vector_bytes,
                            .axes = axes,
                            .line = line,
                            .lines = axes > 1 ? line : 1,
                            .layers = axes > 2 ? line : 1,
                            .longest = kernel->points_1d};
  /* An odd pitch spreads a line through the layers over the sets of the cache. */
  layout->pitch = line * layout->lines | (axes > 2);
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++)
    add_field(layout, ss_operand_at(kernel, k));
  if (layout->longest > LONGEST_LINE || kernel->in_size > MOST_NUMBERS ||
      kernel->out_size > MOST_NUMBERS)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a CPU kernel takes up to %d nodes or points in a direction, and %d numbers in "
                    "and out at a point; this one has %d, %d and %d",
                    LONGEST_LINE, MOST_NUMBERS, layout->longest, kernel->in_size, kernel->out_size);
  place_fields(layout);
  choose_stream(layout);
  if (layout->scratch > MOST_SCRATCH)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a CPU kernel holds up to %d numbers of a cell, not %lld", MOST_SCRATCH,
                    (long long)layout->scratch);
  return STARSOLVE_SUCCESS;
}
