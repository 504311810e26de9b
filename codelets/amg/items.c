/* Parallel loops over items on the cores, and the submission of the set-up's tasks. */
#include "codelets/amg/items_cpu.h"
#include "src/task/parallel.h"

#include <stdlib.h>

enum { BYTES_A_STEP = 16 };

typedef struct {
  ss_items_pass pass;
  const void *on;
  int64_t count, parts;
} loop;

static void run_part(void *argument, int32_t part) {
  const loop *work = argument;
  work->pass(work->on, (ss_range){(int32_t)(work->count * part / work->parts),
                                  (int32_t)(work->count * (part + 1) / work->parts)});
}

void ss_items_run(ss_items_pass pass, const void *on, int32_t count, int64_t work) {
  const int32_t parts = SS_MIN(ss_parallel_parts(BYTES_A_STEP * (double)work), count);
  if (parts > 0)
    ss_parallel_for(parts, run_part, &(loop){pass, on, count, parts});
}

void ss_items_sum_up(int32_t *numbers, int32_t count) {
  int64_t sum = 0;
  for (int32_t k = 0; k < count; k++) {
    sum += numbers[k];
    numbers[k] = (int32_t)SS_MIN(sum, INT32_MAX);
  }
}

static int compare(const void *first, const void *second) {
  return *(const int32_t *)first - *(const int32_t *)second;
}

/* A short list is ranked by counting, which has no branch to mispredict. */
void ss_items_sort(int32_t *numbers, int32_t count) {
  enum { LONGEST_COUNTED = 256 };
  int32_t sorted = 1, found[LONGEST_COUNTED];
  while (sorted < count && numbers[sorted - 1] < numbers[sorted])
    sorted++;
  if (sorted >= count)
    return;
  if (count > LONGEST_COUNTED) {
    qsort(numbers, (size_t)count, sizeof *numbers, compare);
    return;
  }
  memcpy(found, numbers, (size_t)count * sizeof *numbers);
  for (int32_t k = 0; k < count; k++) {
    int32_t rank = 0;
    for (int32_t other = 0; other < count; other++)
      rank += found[other] < found[k];
    numbers[rank] = found[k];
  }
}

starsolve_status ss_items_submit(ss_codelet *codelet, ss_queue queue, void *arguments, size_t size,
                                 const ss_operand *operands, int32_t count, int64_t work) {
  for (int32_t k = 0; k < count; k++)
    ((ss_operands *)arguments)->present |= (uint32_t)(operands[k].slab != NULL) << k;
  ss_task *task = ss_task_create(codelet, arguments, size, count);
  for (int32_t k = 0; k < count; k++)
    if (operands[k].slab)
      ss_task_use(task, operands[k].slab, operands[k].mode);
  return ss_task_submit(task, queue, (ss_cost){(double)work, BYTES_A_STEP * (double)work, 1});
}
