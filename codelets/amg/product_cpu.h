/* Template: the values of a sparse product, C(i,:) = the sum over j of A(i,j) B(j,:). */

static inline __attribute__((always_inline)) void
Typed(sum_blocks)(const ss_sparse_product_arguments *given, int32_t *places, ss_range rows,
                  int64_t width) {
  const ss_sparse_product_arguments on = *given;
  const T *left = on.left, *restrict right = on.right, *weight = on.weight, *centre = on.centre;
  T *restrict values = on.values;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    for (int32_t q = on.start[i], end = on.start[i + 1]; q < end; q++) {
      places[on.index[q]] = q;
      for (int64_t c = 0; c < width; c++)
        values[q * width + c] = 0;
    }
    for (int32_t p = on.left_start[i], last = on.left_start[i + 1]; p < last; p++) {
      if (!ss_product_takes(&on, p))
        continue;
      const int32_t j = on.left_index[p];
      const T factor = !weight ? left[p] : j == i ? centre[i] : weight[i] * left[p];
      for (int32_t q = on.right_start[j], end = on.right_start[j + 1]; q < end; q++) {
        T *sum = values + places[on.right_index[q]] * width;
        for (int64_t c = 0; c < width; c++)
          sum[c] += factor * right[q * width + c];
      }
    }
  }
}

static void Typed(sum_rows)(const ss_sparse_product_arguments *on, int32_t *places, ss_range rows) {
  const int64_t translations = 3, rigid_motions = 6;
  if (on->width == 1)
    Typed(sum_blocks)(on, places, rows, 1);
  else if (!IS_COMPLEX && on->width == translations)
    Typed(sum_blocks)(on, places, rows, translations);
  else if (!IS_COMPLEX && on->width == rigid_motions)
    Typed(sum_blocks)(on, places, rows, rigid_motions);
  else
    Typed(sum_blocks)(on, places, rows, on->width);
}
