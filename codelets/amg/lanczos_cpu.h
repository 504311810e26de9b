/* Template: the CPU kernels of a step of Lanczos's method. */

static void Typed(lanczos)(const void *arguments, void *const *buffers, int64_t first,
                           int32_t count, ss_number *sums) {
  const ss_lanczos_arguments *task = arguments;
  const ss_lanczos_factors by = ss_lanczos_factors_of(buffers[0], task->slot);
  const T *product = buffers[2], *v = buffers[3], *scale = task->scaled ? buffers[5] : NULL;
  T *z = buffers[1], *w = buffers[4];
  double sum = sums->real;
  for (int64_t i = first; task->slot % 2 && i < first + count; i++)
    sum += creal((WIDE)CONJ(z[i]) * product[i]);
  for (int64_t i = first; task->slot % 2 == 0 && i < first + count; i++) {
    const double size = scale ? RE(scale[i]) : 1;
    WIDE value = task->slot == 0 ? ss_seed_at(task->first_row + i) / sqrt(size)
                                 : by.product * product[i] - by.current * v[i];
    if (task->slot > 2)
      value -= by.previous * w[i];
    w[i] = (T)value;
    z[i] = (T)(value * size);
    sum += creal(CONJ(value) * (value * size));
  }
  sums->real = sum;
}
