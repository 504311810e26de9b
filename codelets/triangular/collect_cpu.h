/* Template: the CPU kernel of collect, which permutes and scales a solve's result into x. */

static void Typed(collect)(const ss_collect_arguments *task, void *const *buffers) {
  const int32_t *order = buffers[SS_COLLECT_ORDER], *start = buffers[SS_COLLECT_STARTS];
  const double *scales = buffers[SS_COLLECT_SCALES];
  const int32_t batch = 256; /* rows that stay in cache while each column takes its part */
  const ss_columns columns = task->columns;
  for (int32_t sweep = 0; sweep < task->sweeps; sweep++) {
    const T *work = buffers[SS_COLLECT_WORK + sweep];
    const int64_t begin = start[sweep], end = start[sweep + 1];
    for (int64_t first = begin; first < end; first += batch)
      for (int64_t c = 0; c < columns.count; c++) {
        T *x = (T *)buffers[SS_COLLECT_SOLUTION] + (columns.first + c) * columns.rows;
        for (int64_t i = first; i < end && i < first + batch; i++) {
          const int64_t row = task->reorders ? order[i] : i;
          if (row >= columns.rows)
            continue;
          T value = work[(i - begin) * columns.count + c];
          value = task->conjugates ? CONJ(value) : value;
          value = task->scales ? (T)(scales[row] * value) : value;
          x[row] = task->add ? x[row] + value : value;
        }
      }
  }
}
