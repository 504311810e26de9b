/* Template: the numeric pass of a sparse product, C(i,:) = the sum over j of A(i,j) B(j,:). */

/* A block of the left matrix has `height` values, and one of the right `size`. */
static inline __attribute__((always_inline)) void Typed(sum_blocks)(const multiplication *work,
                                                                    workspace scratch,
                                                                    ss_range rows, int64_t height,
                                                                    int64_t size) {
  const ss_host_product task = work->product;
  const ss_host_csr left = *task.left, right = *task.right, result = *work->result;
  const T *factors = left.values, *terms = right.values;
  const int64_t block = height * size;
  WIDE *sums = scratch.sums;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t base = result.start[i] + 1;
    int32_t count = 0;
    for (int32_t p = left.start[i], last = left.start[i + 1]; p < last; p++) {
      const int32_t j = left.index[p];
      for (int32_t q = right.start[j], end = right.start[j + 1]; q < end; q++) {
        const int32_t column = right.index[q], known = scratch.place[column] - base;
        const int32_t fresh = known < 0, place = known + (-fresh & (count - known));
        scratch.place[column] = base + place;
        scratch.found[count] = column;
        count += fresh;
        for (int64_t r = 0; r < height; r++) {
          const WIDE factor = factors[p * height + r];
          for (int64_t c = 0; c < size; c++)
            sums[place * block + r * size + c] += factor * terms[q * size + c];
        }
      }
    }
    int32_t *index = result.index + result.start[i];
    T *values = (T *)result.values + result.start[i] * block;
    if (task.sorts)
      sort_columns(scratch.found, count, index);
    for (int32_t k = 0; k < count; k++) {
      if (!task.sorts)
        index[k] = scratch.found[k];
      WIDE *sum = sums + (scratch.place[index[k]] - base) * block;
      for (int64_t c = 0; c < block; c++) {
        values[k * block + c] = (T)sum[c];
        sum[c] = 0;
      }
    }
  }
}

static void Typed(sum_rows)(const multiplication *work, workspace scratch, ss_range rows) {
  const ss_host_csr *left = work->product.left, *right = work->product.right;
  const int64_t size = (int64_t)right->height * right->width;
  if (left->height == 1 && size == 1)
    Typed(sum_blocks)(work, scratch, rows, 1, 1);
  else
    Typed(sum_blocks)(work, scratch, rows, left->height, size);
}
