/* Template: the CPU kernels of seed and project. */

static void Typed(seed)(const void *arguments, void *const *buffers, ss_stretch rows) {
  const ss_seed_arguments *task = arguments;
  const T *scale = task->scaled ? buffers[1] : NULL;
  T *v = buffers[0];
  for (int64_t i = rows.begin; i < rows.end; i++)
    v[i] = (REAL)(ss_seed_at(task->first_row + i) / (scale ? sqrt(ABS(scale[i])) : 1));
}

static void Typed(project)(const void *arguments, void *const *buffers, ss_stretch rows) {
  const project_parts *parts = arguments;
  const T *source = buffers[0], *v = buffers[1], *u = buffers[3];
  const T *scale = parts->task.scaled ? buffers[5] : NULL;
  const T factor = (T)(parts->task.factor.real + parts->task.factor.imaginary * I);
  T *w = buffers[2];
  WIDE sum = 0;
  for (int64_t i = rows.begin; i < rows.end; i++) {
    w[i] = source[i] - factor * v[i];
    sum += (WIDE)CONJ(u[i]) * (scale ? ABS(scale[i]) : 1) * (WIDE)w[i];
  }
  parts->sums[rows.part] = (ss_number){creal(sum), cimag(sum)};
}
