/* prepare: B(i,j) = r(i) A(i,j) c(j) in the factor's type, in the order of A's values and followed
 * by a 0 and a 1. If `conjugates`, the conjugates of all these follow.
 *
 * The scales are powers of two. They are the given ones, or those after the sweeps of Ruiz's
 * equilibration, each of which divides every row and column by the root of its largest entry.
 * Buffers: A (3, R), the given scales (R), their exponents (W), r and c (W), B's values (W). */
#include "codelets/front/front.h"
#include "src/task/parallel.h"

#include <stdatomic.h>

/* A core keeps the exponents apart, where its cache holds more of them. Until B's values are
 * written, their place has the exponent of each entry. */
typedef struct {
  const ss_prepare_arguments *task;
  void *const *buffers;
  int32_t parts;
  int32_t *exponents[2],
      *largest[2]; /* of the rows and of the columns, which only LU tells apart */
  int16_t *sizes;
  atomic_bool has_changed;
  _Atomic int64_t sum;
} call;

enum { ZERO_SIZE = INT16_MIN };

static ss_range rows_of(const call *work, int32_t part) {
  return ss_csr_part(work->task->shape.rows, work->buffers[0], work->parts, part);
}

static void start_part(void *argument, int32_t part) {
  const call *work = argument;
  const ss_prepare_arguments task = *work->task;
  const ss_range rows = rows_of(work, part);
  const int32_t *start = work->buffers[0];
  const double *given = work->buffers[SS_PREPARE_GIVEN];
  for (int64_t side = 0; side < ss_form_sides(task.form); side++)
    for (int32_t i = rows.begin; i < rows.end; i++) {
      work->exponents[side][i] = ss_size_exponent(given[side * task.shape.rows + i], 0);
      work->largest[side][i] = SS_NO_ENTRY;
    }
  for (int32_t p = start[rows.begin]; task.equilibrates && p < start[rows.end]; p++) {
    const ss_number value = ss_scalar_load(task.shape.scalar, work->buffers[2], p);
    const bool is_zero = value.real == 0 && value.imaginary == 0;
    work->sizes[p] = (int16_t)(is_zero ? ZERO_SIZE : ss_size_exponent(value.real, value.imaginary));
  }
}

static inline void raise_shared(int32_t *largest, int32_t value) {
  int32_t known = __atomic_load_n(largest, __ATOMIC_RELAXED);
  while (value > known && !__atomic_compare_exchange_n(largest, &known, value, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
}

static void measure_part(void *argument, int32_t part) {
  const call *work = argument;
  const int32_t *start = work->buffers[0], *index = work->buffers[1], *columns = work->exponents[1];
  const int16_t *sizes = work->sizes;
  const ss_range rows = rows_of(work, part);
  const bool is_lu = work->task->form == SS_LU, is_shared = work->parts > 1;
  int32_t *in_column = work->largest[1];
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t own = work->exponents[0][i], end = start[i + 1];
    int32_t largest = SS_NO_ENTRY;
    for (int32_t p = start[i]; p < end; p++) {
      const int32_t j = index[p],
                    size = sizes[p] == ZERO_SIZE ? SS_NO_ENTRY : sizes[p] + own + columns[j];
      largest = SS_MAX(largest, size);
      if (is_lu && is_shared)
        raise_shared(&in_column[j], size);
      else if (is_lu)
        in_column[j] = SS_MAX(in_column[j], size);
    }
    work->largest[0][i] = largest;
  }
}

static void divide_part(void *argument, int32_t part) {
  call *work = argument;
  const ss_range rows = rows_of(work, part);
  int32_t changes = 0;
  for (int32_t side = 0; side < ss_form_sides(work->task->form); side++)
    for (int32_t i = rows.begin; i < rows.end; i++) {
      const int32_t next = ss_next_exponent(work->exponents[side][i], work->largest[side][i]);
      changes |= next ^ work->exponents[side][i];
      work->exponents[side][i] = next;
      work->largest[side][i] = SS_NO_ENTRY;
    }
  if (changes)
    work->has_changed = true;
}

static void scales_part(void *argument, int32_t part) {
  call *work = argument;
  const ss_range rows = rows_of(work, part);
  int64_t sum = 0;
  for (int32_t side = 0; side < 2; side++) {
    double *scales = work->buffers[SS_PREPARE_SCALES + side];
    for (int32_t i = rows.begin; i < rows.end; i++) {
      scales[i] = ss_power_of_two(work->exponents[side][i]);
      sum += work->exponents[side][i];
    }
  }
  work->sum += sum;
}

static void values_part(void *argument, int32_t part) {
  const call *work = argument;
  const ss_prepare_arguments task = *work->task;
  const int32_t *start = work->buffers[0], *index = work->buffers[1];
  const double *rows = work->buffers[SS_PREPARE_SCALES];
  const double *columns = work->buffers[SS_PREPARE_SCALES + 1];
  void *prepared = work->buffers[SS_PREPARE_VALUES];
  const int64_t count = ss_prepared_count(task.shape.nnz);
  const ss_range range = rows_of(work, part);
  for (int32_t i = range.begin; i < range.end; i++)
    for (int32_t p = start[i]; p < start[i + 1]; p++) {
      const ss_number given = ss_scalar_load(task.shape.scalar, work->buffers[2], p);
      const double right = columns[index[p]];
      const ss_number value = {given.real * rows[i] * right, given.imaginary * rows[i] * right};
      ss_scalar_store(task.scalar, prepared, p, value);
      if (task.conjugates)
        ss_scalar_store(task.scalar, prepared, count + p,
                        (ss_number){value.real, -value.imaginary});
    }
  for (int32_t copy = 0; copy <= task.conjugates && part == 0; copy++)
    for (int32_t k = 0; k < 2; k++)
      ss_scalar_store(task.scalar, prepared, copy * count + task.shape.nnz + k, (ss_number){k, 0});
}

static void prepare_cpu(const void *arguments, void *const *buffers) {
  const ss_prepare_arguments *task = arguments;
  int32_t *rows = buffers[SS_PREPARE_HISTORY];
  const int64_t n = task->shape.rows, columns = task->form == SS_LU ? 2 * n : 0;
  call work = {.task = task,
               .buffers = buffers,
               .parts = ss_parallel_parts(2 * ss_csr_bytes(task->shape)),
               .exponents = {rows, rows + columns},
               .largest = {rows + n, rows + columns + n},
               .sizes = buffers[SS_PREPARE_VALUES],
               .has_changed = task->equilibrates};
  ss_parallel_for(work.parts, start_part, &work);
  for (int32_t sweep = 0; sweep < SS_RUIZ_SWEEPS && work.has_changed; sweep++) {
    work.has_changed = false;
    ss_parallel_for(work.parts, measure_part, &work);
    ss_parallel_for(work.parts, divide_part, &work);
  }
  ss_parallel_for(work.parts, scales_part, &work);
  ss_parallel_for(work.parts, values_part, &work);
  *task->report = ss_report_of_scales(work.sum);
}

static ss_codelet codelet = {.name = "prepare",
                             .colour = 0xb5c99a,
                             .cpu = prepare_cpu,
                             .cuda = SS_IF_CUDA(ss_prepare_cuda),
                             .teamed = true};

starsolve_status ss_prepare_submit(ss_queue queue, const ss_prepare_arguments *arguments,
                                   const ss_csr *matrix, const ss_slab *slabs) {
  const int32_t passes = 2 + arguments->equilibrates * SS_RUIZ_SWEEPS;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, SS_PREPARE_VALUES + 1);
  ss_csr_use(task, matrix);
  ss_task_use(task, slabs[0], STARPU_R);
  ss_task_use_all(task, slabs + 1, SS_PREPARE_VALUES - SS_PREPARE_GIVEN, STARPU_W);
  return ss_task_submit(task, queue,
                        (ss_cost){(double)passes * matrix->shape.nnz,
                                  passes * ss_csr_bytes(matrix->shape), passes + 1});
}
