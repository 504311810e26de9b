/* Template: the CPU kernel of points. */

static inline void Typed(points_of_size)(int32_t size, const T *restrict matrices,
                                         const T *restrict x, T *restrict y, int64_t first,
                                         int32_t count) {
  for (int64_t row = first * size; row < (first + count) * size; row += size)
    for (int32_t i = 0; i < size; i++) {
      T sum = 0;
      for (int32_t j = 0; j < size; j++)
        sum += matrices[(row + j) * size + i] * x[row + j];
      y[row + i] = sum;
    }
}

/* The commonest sizes are constants, and their loops are unrolled. */
static void Typed(points)(const void *arguments, void *const *buffers, int64_t first, int32_t count,
                          ss_number *sums) {
  const int32_t size = ((const ss_points_arguments *)arguments)->size;
  (void)sums;
  if (size == 2)
    Typed(points_of_size)(2, buffers[0], buffers[1], buffers[2], first, count);
  else if (size == 3)
    Typed(points_of_size)(3, buffers[0], buffers[1], buffers[2], first, count);
  else
    Typed(points_of_size)(size, buffers[0], buffers[1], buffers[2], first, count);
}
