/* Plans a CUDA kernel: each field's method of evaluation, the threads of a cell, the cells of a
 * thread block, and the layout of shared memory. */
#include "src/operator/cuda/plan.h"

#include "src/base/memory.h"

enum {
  MOST_ROWS = 256,         /* without a tensor basis */
  MOST_UNROLLED = 128,     /* values at a thread's points; more go to local memory */
  REGISTER_FILE = 1 << 16, /* of a multiprocessor */
  RESIDENT_THREADS = 2048,
  RESIDENT_BLOCKS = 32
};

int32_t ss_cuda_numbers(const ss_kernel_operand *operand) {
  return (operand->value_at >= 0 ? operand->basis->value_size : 0) +
         (operand->derivative_at >= 0 ? operand->basis->derivative_size : 0);
}

static ss_cuda_kind kind_of(const ss_kernel *kernel, const ss_kernel_operand *operand) {
  if (!operand->basis)
    return SS_CUDA_POINT;
  if (kernel->points_1d == 0)
    return SS_CUDA_DENSE;
  return operand->access == SS_PACKED && operand->components <= 3 && ss_is_trilinear(operand->basis)
             ? SS_CUDA_TRILINEAR
             : SS_CUDA_TENSOR;
}

/* The fields, and the threads of one cell. */
static void describe(const ss_kernel *kernel, ss_cuda_plan *plan) {
  int32_t numbers[2] = {0}, nodes = 1; /* at a point, of the inputs and of the outputs */
  *plan = (ss_cuda_plan){.kernel = kernel};
  plan->field_count = kernel->input_count + kernel->output_count;
  for (int32_t f = 0; f < plan->field_count; f++) {
    const bool is_output = f >= kernel->input_count;
    const ss_kernel_operand *operand = ss_operand_at(kernel, f);
    const ss_cuda_kind kind = kind_of(kernel, operand);
    plan->fields[f] = (ss_cuda_field){.operand = operand, .is_output = is_output, .kind = kind};
    if (kind == SS_CUDA_TENSOR || kind == SS_CUDA_DENSE) {
      numbers[is_output] += operand->components * ss_cuda_numbers(operand);
      nodes = SS_MAX(nodes, operand->nodes);
    }
    plan->cells_first |= kind == SS_CUDA_DENSE;
  }
  plan->widest = SS_MAX(SS_MAX(numbers[0], numbers[1]), 1);
  if (kernel->points_1d > 0) {
    plan->rows = kernel->points / kernel->points_1d;
  } else if (plan->cells_first) {
    const int32_t depth = SS_MIN(SS_MAX(24 / plan->widest, 2), 8);
    plan->rows = SS_MAX(ss_cuda_divide_up(kernel->points, depth), ss_cuda_divide_up(nodes, 12));
    plan->rows = SS_MIN(plan->rows, MOST_ROWS);
  } else {
    plan->rows = SS_MIN(kernel->points, MOST_ROWS);
  }
  plan->depth = ss_cuda_divide_up(kernel->points, plan->rows);
  plan->unrolled = plan->depth <= 20 && plan->depth * plan->widest <= MOST_UNROLLED;
}

/* The shared memory of one component of one cell. */
static int64_t tile_size(const ss_cuda_plan *plan, ss_cuda_field *field, int32_t capacity) {
  const ss_kernel_operand *operand = field->operand;
  if (field->kind == SS_CUDA_DENSE)
    return field->is_output ? (int64_t)ss_cuda_numbers(operand) * plan->kernel->points
                            : operand->nodes;
  const int32_t planes = operand->derivative_at >= 0 ? plan->kernel->dimension : 1;
  field->strides = ss_cuda_choose_strides(plan, field, capacity / planes);
  return (int64_t)planes * field->strides.tile;
}

/* Tensor and dense fields take turns at the start of the shared memory. Returns whether it fits. */
static bool lay_out_shared_memory(ss_cuda_plan *plan, int32_t capacity) {
  const int32_t cells = plan->tuning.cells;
  int64_t size = 0;
  for (ss_cuda_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    if (field->kind != SS_CUDA_TENSOR && field->kind != SS_CUDA_DENSE)
      continue;
    field->pass_width = SS_MIN(field->operand->components, plan->tuning.pass_width);
    while (field->operand->components % field->pass_width != 0)
      field->pass_width--;
    const int32_t tiles = cells * field->pass_width;
    const int64_t needed = tiles * tile_size(plan, field, capacity / tiles);
    size = SS_MAX(size, needed);
  }
  for (ss_cuda_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    if (field->kind == SS_CUDA_TRILINEAR && size <= capacity) {
      field->work_at = ss_cuda_divide_up((int32_t)size, 4) * 4;
      size = field->work_at +
             ss_cuda_trilinear_stride(plan->kernel) * cells * field->operand->components;
    }
  plan->work_size = (int32_t)SS_MIN(size, capacity);
  return size <= capacity;
}

/* One tensor input and one tensor output, with the same lines in the same places. */
static bool works_in_place(const ss_cuda_plan *plan) {
  const ss_cuda_field *sides[2] = {NULL};
  for (const ss_cuda_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    if (field->kind == SS_CUDA_TENSOR) {
      if (sides[field->is_output] || field->pass_width != field->operand->components)
        return false;
      sides[field->is_output] = field;
    }
  const ss_cuda_field *in = sides[0], *out = sides[1];
  return in && out && in->pass_width == out->pass_width &&
         in->operand->nodes == out->operand->nodes &&
         in->operand->interleaved == out->operand->interleaved && in->strides.j == out->strides.j &&
         in->strides.k == out->strides.k && in->strides.tile == out->strides.tile;
}

static bool can_clear(const ss_cuda_plan *plan) {
  const ss_kernel_operand *output = plan->kernel->outputs;
  return plan->kernel->output_count == 1 && output->access == SS_INDEXED &&
         plan->fields[plan->kernel->input_count].kind == SS_CUDA_TENSOR &&
         (output->components == 1 || output->interleaved);
}

starsolve_status ss_cuda_plan_create(const ss_kernel *kernel, const ss_cuda_tuning *tuning,
                                     int32_t shared_bytes, ss_cuda_plan *plan) {
  const int32_t value_bytes = (int32_t)ss_scalar_size(kernel->scalar);
  describe(kernel, plan);
  plan->tuning = tuning ? *tuning : ss_cuda_tune(plan);
  while (!lay_out_shared_memory(plan, shared_bytes / value_bytes)) {
    if (plan->tuning.pass_width > 1)
      plan->tuning.pass_width = 1;
    else if (plan->tuning.cells > 1)
      plan->tuning.cells /= 2;
    else
      return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "a cell with %d points needs more than this GPU's %d bytes of shared memory",
                      kernel->points, shared_bytes);
  }
  for (ss_cuda_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    field->preloaded =
        field->kind == SS_CUDA_POINT && !field->is_output &&
        (field->operand->nodes == 1 ||
         (plan->unrolled && field->operand->components * plan->depth <= plan->tuning.preloaded));
  plan->clears = can_clear(plan);
  plan->in_place = works_in_place(plan);
  plan->lanes = plan->cells_first ? SS_MIN(plan->tuning.cells, SS_WARP) : 1;
  plan->threads = ss_cuda_divide_up(plan->tuning.cells * plan->rows, SS_WARP) * SS_WARP;

  const int32_t by_registers = REGISTER_FILE / plan->tuning.registers / plan->threads;
  const int32_t by_memory = shared_bytes / (plan->work_size * value_bytes + 1280);
  const int32_t by_threads = SS_MIN(RESIDENT_THREADS / plan->threads, RESIDENT_BLOCKS);
  plan->blocks = SS_MAX(SS_MIN(SS_MIN(by_registers, by_memory), by_threads), 1);
  /* Each of four schedulers has a quarter of the registers, so an odd warp is dearly bought. */
  if (plan->blocks == by_registers && plan->blocks % 4 == 1 && plan->blocks > 1 &&
      plan->threads % (4 * SS_WARP) != 0)
    plan->blocks--;
  return ss_cuda_place_tables(plan);
}
