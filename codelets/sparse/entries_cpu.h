/* Template: the CPU kernels of sparse_diagonal, sparse_measure and sparse_scale. */

static void Typed(diagonal)(const pass *work, ss_range rows, int32_t part) {
  const int32_t size = ((const ss_csr_diagonal_arguments *)work->task)->size;
  const int32_t *start = work->buffers[0], *index = work->buffers[1];
  const T *values = work->buffers[2];
  (void)part;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t first = i - i % size;
    T *row = (T *)work->buffers[3] + (int64_t)i * size;
    for (int32_t k = 0; k < size; k++) {
      const int32_t p = ss_csr_find(start, index, i, first + k);
      row[k] = p < 0 ? 0 : values[p];
    }
  }
}

static void Typed(measure)(const pass *work, ss_range range, int32_t part) {
  const ss_csr_measure_arguments task = *(const ss_csr_measure_arguments *)work->task;
  const int32_t *start = work->buffers[0], *rows = task.continues ? work->buffers[5] : NULL;
  const T *values = work->buffers[2];
  double *sums = task.keeps || task.continues ? work->buffers[4] : NULL;
  ss_csr_measures found = {0, 0};
  for (int32_t i = range.begin; i < range.end; i++) {
    double sum = task.continues ? sums[rows[i]] : 0, squares = 0;
    for (int32_t p = start[i]; p < start[i + 1]; p++) {
      const double size = ABS(values[p]), scaled = size * task.scale;
      sum += size;
      squares += scaled * scaled;
    }
    if (sums)
      sums[rows ? rows[i] : i] = sum;
    found = (ss_csr_measures){ss_larger_size(found.largest_sum, sum), found.squares + squares};
  }
  work->measures[part] = found;
}

/* The two sides are multiplied first, so that equal sides keep a real matrix exactly symmetric. */
static void Typed(scale)(const pass *work, ss_range range, int32_t part) {
  const ss_csr_scale_arguments task = *(const ss_csr_scale_arguments *)work->task;
  const int32_t *start = work->buffers[0], *index = work->buffers[1];
  const int32_t *rows = work->buffers[task.rows];
  const T *left = work->buffers[task.left], *right = work->buffers[task.right];
  T *values = work->buffers[2];
  WIDE factor;
  memcpy(&factor, &task.factor, sizeof factor);
  (void)part;
  for (int32_t i = range.begin; i < range.end; i++) {
    const WIDE of_row = task.left ? left[task.rows ? rows[i] : i] : 1;
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      values[p] = (T)(values[p] * (factor * (task.right ? of_row * right[index[p]] : of_row)));
  }
}
