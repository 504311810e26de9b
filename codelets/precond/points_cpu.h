/* Template: the CPU kernel of points. */

static inline void Typed(points_of_size)(int32_t size, const T *restrict matrices,
                                         const T *restrict x, T *restrict y, ss_stretch points) {
  for (int64_t first = points.begin * size; first < points.end * size; first += size)
    for (int32_t i = 0; i < size; i++) {
      T sum = 0;
      for (int32_t j = 0; j < size; j++)
        sum += matrices[(first + j) * size + i] * x[first + j];
      y[first + i] = sum;
    }
}

/* The commonest sizes are constants, and their loops are unrolled. */
static void Typed(points)(const void *arguments, void *const *buffers, ss_stretch points) {
  const int32_t size = ((const ss_points_arguments *)arguments)->size;
  if (size == 2)
    Typed(points_of_size)(2, buffers[0], buffers[1], buffers[2], points);
  else if (size == 3)
    Typed(points_of_size)(3, buffers[0], buffers[1], buffers[2], points);
  else
    Typed(points_of_size)(size, buffers[0], buffers[1], buffers[2], points);
}
