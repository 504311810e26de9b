/* The loops of items.h on the cores, and the submission of a task with such operands. */
#ifndef SS_CODELETS_AMG_ITEMS_CPU_H
#define SS_CODELETS_AMG_ITEMS_CPU_H

#include "codelets/amg/amg.h"

typedef void (*ss_items_pass)(const void *on, ss_range items);

void ss_items_run(ss_items_pass pass, const void *on, int32_t count, int64_t work);
void ss_items_sum_up(int32_t *numbers, int32_t count);
/* Sorts distinct numbers. */
void ss_items_sort(int32_t *numbers, int32_t count);

/* A NULL slab is an operand that the task lacks. */
typedef struct ss_operand {
  ss_slab slab;
  enum starpu_data_access_mode mode;
} ss_operand;

/* The arguments start with an ss_operands. The task takes about `work` steps. */
starsolve_status ss_items_submit(ss_codelet *codelet, ss_queue queue, void *arguments, size_t size,
                                 const ss_operand *operands, int32_t count, int64_t work);

#define SS_SUBMIT(codelet, queue, arguments, operands, work)                                       \
  ss_items_submit(&(codelet), queue, &(arguments), sizeof(arguments), operands,                    \
                  SS_LENGTH(operands), work)

#define SS_DEFINE_CODELET(called, type, function)                                                  \
  static void called##_cpu(const void *arguments, void *const *buffers) {                          \
    type on;                                                                                       \
    ss_operands_bind(&on, arguments, sizeof on, buffers);                                          \
    (function)(&on, NULL);                                                                         \
  }                                                                                                \
  static ss_codelet called##_codelet = {.name = #called,                                           \
                                        .colour = 0xcc99dd,                                        \
                                        .cpu = called##_cpu,                                       \
                                        .cuda = SS_IF_CUDA(ss_amg_##called##_cuda),                \
                                        .teamed = true}

/* These define `called`_codelet, which runs the function `called` of a header of passes: one that
 * was included for each scalar type, or once. */
#define SS_ITEMS_CODELET(called, type)                                                             \
  static void (*const called##_typed[])(const type *, ss_device_worker *) =                        \
      SS_TYPED_TABLE(, called);                                                                    \
  SS_DEFINE_CODELET(called, type, called##_typed[on.operands.scalar])
#define SS_PATTERN_CODELET(called, type) SS_DEFINE_CODELET(called, type, called)

static inline void ss_raise(uint64_t *address, uint64_t value) {
  uint64_t known = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (known < value && !__atomic_compare_exchange_n(address, &known, value, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
}

#define SS_PASS static
#define SS_HELPER static inline
#define SS_EACH(pass, count, work) ((void)worker, ss_items_run(Typed(pass), on, count, work))
#define SS_EACH_IN_LANES SS_EACH
#define SS_SUM_UP(array, count) ss_items_sum_up(array, count)
#define SS_CLEAR(array, count) memset(array, 0, (size_t)(count) * sizeof *(array))
#define LANE 0
#define LANES 1
#define LANE_SUM(x) (x)
#define LANE_MAX(x) (x)
#define RAISE ss_raise
#define TAKE_NEXT(address) __atomic_fetch_add(address, 1, __ATOMIC_RELAXED)
#define WIDEN(x) ((WIDE)(x))
#define NARROW(x) ((T)(x))

#endif
