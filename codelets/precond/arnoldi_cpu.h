/* Template: the CPU kernels of seed and project. */

static void Typed(seed)(const void *arguments, void *const *buffers, int64_t first, int32_t count,
                        ss_number *sums) {
  const ss_seed_arguments *task = arguments;
  (void)sums;
  const T *scale = task->scaled ? buffers[1] : NULL;
  T *v = buffers[0];
  for (int64_t i = first; i < first + count; i++)
    v[i] = (REAL)(ss_seed_at(task->first_row + i) / (scale ? sqrt(ABS(scale[i])) : 1));
}

static void Typed(project)(const void *arguments, void *const *buffers, int64_t first,
                           int32_t count, ss_number *sums) {
  const ss_project_arguments *task = arguments;
  const T *source = buffers[0], *v = buffers[1], *u = buffers[3];
  const T *scale = task->scaled ? buffers[5] : NULL;
  const T factor = (T)(task->factor.real + task->factor.imaginary * I);
  T *w = buffers[2];
  WIDE sum = (WIDE)(sums->real + sums->imaginary * I);
  for (int64_t i = first; i < first + count; i++) {
    w[i] = source[i] - factor * v[i];
    sum += (WIDE)CONJ(u[i]) * (scale ? ABS(scale[i]) : 1) * (WIDE)w[i];
  }
  *sums = (ss_number){creal(sum), cimag(sum)};
}
