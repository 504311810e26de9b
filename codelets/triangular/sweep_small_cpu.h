/* Template: forward and backward for one right-hand side and a small front of a pivoted form.
 *
 * Such a front's time goes into loops of a few turns. So they take whole vectors, and read up to
 * OVERREAD bytes past a column's end. What comes of those is dropped, or they meet zeros. */

#define LANES ((int32_t)(OVERREAD / 2 / sizeof(T)))

/* result = L x. */
static SS_ALWAYS_INLINE void Typed(small_product)(int32_t rows, int32_t columns, const T *l,
                                                  int64_t stride, const T *x, T *restrict result) {
  for (int32_t first = 0; first < rows; first += 2 * LANES) {
    T sum[2 * LANES] = {0};
    for (int32_t j = 0; j < columns; j++)
#pragma GCC unroll 16
      for (int32_t i = 0; i < 2 * LANES; i++)
        sum[i] += l[first + i + j * stride] * x[j];
    memcpy(result + first, sum, sizeof sum);
  }
}

/* Zeros follow x. */
static SS_ALWAYS_INLINE T Typed(small_dot)(int32_t rows, const T *column, const T *x) {
  T sum[LANES] = {0};
  for (int32_t first = 0; first < rows; first += LANES) {
#pragma GCC unroll 8
    for (int32_t i = 0; i < LANES; i++)
      sum[i] += column[first + i] * x[first + i];
  }
#pragma GCC unroll 8
  for (int32_t half = LANES / 2; half > 0; half /= 2)
#pragma GCC unroll 8
    for (int32_t i = 0; i < half; i++)
      sum[i] += sum[i + half];
  return sum[0];
}

static SS_ALWAYS_INLINE void Typed(small_exchange)(bool backward, const ss_front *front,
                                                   void *const *buffers, T *own) {
  for (int32_t c = front->child_begin; c < front->child_end; c++) {
    const ss_child_vector run = ((const ss_child_vector *)buffers[SS_SWEEP_CHILD_VECTORS])[c];
    const int32_t *map = (const int32_t *)buffers[SS_SWEEP_MAPS] + run.map;
    T *child = (T *)buffers[run.buffer] + run.offset;
    for (int32_t i = 0; i < run.count; i++)
      if (backward)
        child[i] = own[map[i]];
      else
        own[map[i]] += child[i];
  }
}

static SS_ALWAYS_INLINE void Typed(small_forward)(const ss_front *front, void *const *buffers, T *y,
                                                  T *vector) {
  const int32_t pivots = front->pivots, rows = front->rows, rest = rows - pivots;
  const T *l = (const T *)buffers[SS_SWEEP_FACTOR] + front->factor;
  T own[SS_SMALL_SWEEP_ROWS], solved[SS_STEP], product[SS_SMALL_SWEEP_ROWS];
  for (int32_t i = 0; i < rows; i++)
    own[i] = i < pivots ? y[i] : 0;
  Typed(small_exchange)(false, front, buffers, own);
  Typed(small_product)(pivots, pivots, l, rows, own, solved);
  Typed(small_product)(rest, pivots, l + pivots, rows, solved, product);
  for (int32_t j = 0; j < pivots; j++)
    y[j] = solved[j];
  for (int32_t i = 0; i < rest; i++)
    vector[i] = own[pivots + i] - product[i];
}

static SS_ALWAYS_INLINE void Typed(small_backward)(ss_form form, const ss_front *front,
                                                   void *const *buffers, T *y, const T *vector) {
  const int32_t pivots = front->pivots, rows = front->rows, rest = rows - pivots;
  const T *slab = buffers[SS_SWEEP_FACTOR], *l = slab + front->factor;
  const ss_pivot_record *records = (const ss_pivot_record *)(slab + front->records);
  T own[SS_SMALL_SWEEP_ROWS + LANES], right[SS_STEP + LANES];
  for (int32_t i = 0; i < rest; i++)
    own[pivots + i] = vector[i];
  memset(own + rows, 0, LANES * sizeof(T));
  memset(right + pivots, 0, LANES * sizeof(T));
  for (int64_t j = 0; j < pivots; j++)
    right[j] = (form == SS_LDLH ? records[j].sign * y[j] : y[j]) -
               Typed(small_dot)(rest, l + j * rows + pivots, own + pivots);
  for (int64_t j = 0; j < pivots; j++)
    y[j] = own[j] = Typed(small_dot)(pivots, l + j * rows, right);
  Typed(small_exchange)(true, front, buffers, own);
}

#undef LANES
