/* Template: the assembly of A's entries, the extend-add, and the Cholesky factorization of a panel.
 */

static void Typed(scatter)(const ss_entry *entries, int32_t count, const void *values,
                           void *factor) {
  for (int32_t e = 0; e < count; e++)
    ((T *)factor)[entries[e].place] = ((const T *)values)[entries[e].value];
}

SS_VECTORIZED static void Typed(extend_add)(const ss_contribution *source, const void *block,
                                            const int32_t *maps, const ss_target_panel *target) {
  enum { RUN = 8 };
  const int32_t *map = maps + source->map, order = source->order;
  const int32_t end = target->origin + target->columns;
  for (int32_t j = ss_map_lower_bound(map, source->columns, target->origin);
       j < source->columns && map[j] < end; j++) {
    const T *restrict from =
        (const T *)block + source->offset + ss_strip_column(order, source->width, j);
    T *restrict to = (T *)target->values - target->origin +
                     ss_strip_column(target->order, target->width, map[j] - target->origin);
    int32_t i = j;
    for (; i + RUN <= order; i += RUN) {
      if (map[i + RUN - 1] - map[i] == RUN - 1) {
        T *restrict run = to + map[i];
        for (int32_t r = 0; r < RUN; r++)
          run[r] += from[i + r];
      } else {
        for (int32_t r = 0; r < RUN; r++)
          to[map[i + r]] += from[i + r];
      }
    }
    for (; i < order; i++)
      to[map[i]] += from[i];
  }
}

/* Left-looking Cholesky of up to four columns: L(j,j) = sqrt(A(j,j) - sum |L(j,k)|^2), and
 * L(i,j) = (A(i,j) - sum L(i,k) conj(L(j,k))) / L(j,j). */
SS_VECTORIZED static void Typed(factor_columns)(int32_t rows, int32_t columns, T *a, int64_t stride,
                                                int32_t first_column, ss_tally *tally) {
#pragma GCC unroll 4
  for (int32_t j = 0; j < 4; j++) {
    if (j >= columns)
      break;
    T *column = a + j * stride, multiplier[4] = {0};
    REAL pivot = RE(column[j]);
    for (int32_t k = 0; k < j; k++) {
      multiplier[k] = CONJ(a[j + k * stride]);
      pivot -= RE(a[j + k * stride] * multiplier[k]);
    }
    const REAL diagonal = pivot > 0 && pivot < INFINITY ? (REAL)sqrt((double)pivot) : NAN;
    const REAL inverse = 1 / diagonal;
    tally_pivot(tally, diagonal, first_column + j);
    column[j] = diagonal;
#pragma omp simd
    for (int32_t i = j + 1; i < rows; i++) {
      T value = column[i];
      for (int32_t k = 0; k < j; k++)
        value -= a[i + k * stride] * multiplier[k];
      column[i] = value * inverse;
    }
  }
}

/* Recursive Cholesky (Gustavson) as a loop: once j columns are done, the last 2^t of them update
 * the next 2^t, where 2^t is the largest power of two that divides j. */
static void Typed(factor)(int32_t rows, int32_t columns, void *panel, int32_t stride,
                          int32_t first_column, ss_tally *tally) {
  T *a = panel;
  for (int32_t j = 0; j < columns; j += 4) {
    const int32_t next = j + 4, depth = next & -next;
    Typed(factor_columns)(rows - j, SS_MIN(4, columns - j), a + j + (int64_t)j * stride, stride,
                          first_column + j, tally);
    if (next >= columns)
      break;
    const T *left = a + next + (int64_t)(next - depth) * stride;
    Typed(product)(&(ss_product){rows - next, SS_MIN(depth, columns - next), depth, left, left,
                                 a + next + (int64_t)next * stride, stride, stride, stride,
                                 .lower = true});
  }
}
