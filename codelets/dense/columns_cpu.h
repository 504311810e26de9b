/* Template: the CPU kernels of scale and sums. */

static void Typed(scale_part)(void *argument, int32_t part) {
  const ss_team_call *work = argument;
  const ss_dense_scale_arguments task = *(const ss_dense_scale_arguments *)work->arguments;
  const int64_t rows = task.shape.rows, columns = task.shape.columns;
  const WIDE factor = (WIDE)(task.factor.real + task.factor.imaginary * I);
  const T *left = task.has_left ? work->buffers[1] : NULL;
  const T *right = task.has_right ? work->buffers[1 + task.has_left] : NULL;
  for (int64_t j = columns * part / work->parts; j < columns * (part + 1) / work->parts; j++) {
    const WIDE own = right ? factor * right[j] : factor;
    T *column = (T *)work->buffers[0] + j * rows;
    for (int64_t i = 0; i < rows; i++)
      column[i] = (T)(column[i] * (left ? own * left[i] : own));
  }
}

static void Typed(sum_part)(void *argument, int32_t part) {
  const ss_team_call *work = argument;
  const ss_dense_sums_arguments task = *(const ss_dense_sums_arguments *)work->arguments;
  const int64_t rows = task.shape.rows, columns = task.shape.columns;
  for (int64_t j = columns * part / work->parts; j < columns * (part + 1) / work->parts; j++) {
    const T *column = (const T *)work->buffers[0] + j * rows;
    double sizes = 0, squares = 0, *sums = work->buffers[1];
    for (int64_t i = 0; i < rows; i++) {
      const double size = IS_COMPLEX ? ss_modulus(column[i]) : ABS(column[i]);
      sizes += size;
      squares += (size / task.unit) * (size / task.unit);
    }
    sums[j] = sizes;
    sums[columns + j] = squares;
  }
}
