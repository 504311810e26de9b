/* Template: the CPU kernel of coarse_sizes. */

static void Typed(coarse_sizes)(const void *arguments, void *const *buffers, int64_t first,
                                int32_t count, ss_number *sums) {
  const ss_coarse_sizes_arguments *task = arguments;
  const int32_t *start = buffers[0], *index = buffers[1];
  const T *restriction = buffers[2], *fine_sizes = buffers[3];
  T *coarse = buffers[6], *sizes = buffers[7];
  (void)sums;
  for (int32_t i = (int32_t)first; i < first + count; i++) {
    double weights = 0, sum = 0;
    for (int32_t p = start[i]; p < start[i + 1]; p++) {
      const double weight = RE(CONJ(restriction[p]) * restriction[p]);
      weights += weight;
      sum += weight * fabs((double)RE(fine_sizes[index[p]]));
    }
    const double size = ss_coarse_size(sum, weights);
    const int32_t p = ss_csr_find(buffers[4], buffers[5], i, i);
    sizes[i] = (REAL)size;
    if (p >= 0 && ss_is_null(task->null, RE(coarse[p]), size))
      coarse[p] = (REAL)size;
  }
}
