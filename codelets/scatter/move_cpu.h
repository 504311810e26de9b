/* Template: the CPU kernel of a move, for the edges from `begin` to `end` - 1. */

/* Inlined with a constant `op`, it gives a tight loop for each common form of the edges. */
__attribute__((always_inline)) static inline void
Typed(sweep)(int32_t op, const ss_move_arguments *task, const T *restrict source,
             T *restrict target, const int32_t *list, int64_t begin, int64_t end) {
  const ss_end from = task->edges.from, to = task->edges.to;
  const int64_t width = task->width;
  if (!from.listed && !to.listed) {
    source += from.first * width;
    target += to.first * width;
    for (int64_t k = begin * width; k < end * width; k++)
      target[k] = Typed(combine)(op, target[k], source[k]);
  } else if (width > 1) {
    for (int64_t q = begin; q < end; q++) {
      const T *value = source + ss_end_at(from, list, q) * width;
      T *sum = target + ss_end_at(to, list, q) * width;
      for (int64_t k = 0; k < width; k++)
        sum[k] = Typed(combine)(op, sum[k], value[k]);
    }
  } else if (!to.listed) {
    for (int64_t q = begin; q < end; q++)
      target[to.first + q] = Typed(combine)(op, target[to.first + q], source[list[from.first + q]]);
  } else {
    for (int64_t q = begin; q < end; q++) {
      T *sum = target + list[to.first + q];
      *sum = Typed(combine)(op, *sum, source[ss_end_at(from, list, q)]);
    }
  }
}

static void Typed(move)(const ss_move_arguments *task, void *const *buffers, const int32_t *list,
                        int64_t begin, int64_t end) {
  T *source = buffers[0], *target = buffers[1];
  const int32_t op = task->op, step = 1 + ss_op_takes_pairs(op);
  if (step == 2 || task->fetches) {
    for (int64_t q = begin; q < end; q++) {
      T *value = source + ss_end_at(task->edges.from, list, q) * task->width;
      T *sum = target + ss_end_at(task->edges.to, list, q) * task->width;
      for (int64_t k = 0; k < task->width; k += step)
        Typed(apply)(op, task->fetches, sum + k, value + k);
    }
  } else if (op == STARSOLVE_OP_REPLACE) {
    Typed(sweep)(STARSOLVE_OP_REPLACE, task, source, target, list, begin, end);
  } else if (op == STARSOLVE_OP_SUM) {
    Typed(sweep)(STARSOLVE_OP_SUM, task, source, target, list, begin, end);
  } else {
    Typed(sweep)(op, task, source, target, list, begin, end);
  }
}
