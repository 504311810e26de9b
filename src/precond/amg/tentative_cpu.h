/* Template: the QR factorization of the modes on an aggregate. */

/* The tentative prolongation starts as the modes themselves. */
static void Typed(restrict_modes)(const tentative_task *task, ss_range rows) {
  const ss_aggregation *work = task->work;
  const ss_host_csr *tentative = task->tentative;
  const T *modes = work->modes;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int64_t p = tentative->start[i], count = work->mode_count;
    if (p == tentative->start[i + 1])
      continue;
    const bool coupled = is_coupled(work, i);
    tentative->index[p] = work->aggregate[i / work->point_size];
    for (int64_t c = 0; c < count; c++)
      ((T *)tentative->values)[p * count + c] = !coupled ? 0
                                                : modes  ? modes[c * tentative->rows + i]
                                                         : (T)(i % work->point_size == c);
  }
}

static inline WIDE Typed(dot)(int64_t count, const WIDE *x, const WIDE *y) {
  WIDE sum = 0;
  for (int64_t k = 0; k < count; k++)
    sum += CONJ(x[k]) * y[k];
  return sum;
}

/* Gram-Schmidt, twice over. A mode that adds only rounding error gives a column of zeros. */
static void Typed(orthonormalize)(const tentative_task *task, int32_t aggregate, void *scratch) {
  const ss_host_csr *members = task->members, *tentative = task->tentative;
  const int64_t count = tentative->width, begin = members->start[aggregate];
  const int64_t rows = members->start[aggregate + 1] - begin;
  const double noise = IS_SINGLE ? 1e-6 : 1e-13;
  for (int64_t c = 0; c < count; c++) {
    WIDE *column = (WIDE *)scratch + c * rows;
    T *weights = (T *)task->coarse_modes + (c * members->rows + aggregate) * count;
    for (int64_t k = 0; k < rows; k++)
      column[k] = CONJ(((const T *)members->values)[(begin + k) * count + c]);
    const double before = sqrt(creal(Typed(dot)(rows, column, column)));
    for (int64_t pass = 0; pass < 2 * c; pass++) {
      const WIDE *earlier = (const WIDE *)scratch + pass % c * rows;
      const WIDE weight = Typed(dot)(rows, earlier, column);
      for (int64_t k = 0; k < rows; k++)
        column[k] -= weight * earlier[k];
      weights[pass % c] += (T)weight;
    }
    const double after = sqrt(creal(Typed(dot)(rows, column, column)));
    const bool counts = after > noise * before;
    weights[c] = counts ? (T)after : 0;
    for (int64_t k = 0; k < rows; k++) {
      column[k] *= counts ? 1 / after : 0;
      ((T *)tentative->values)[tentative->start[members->index[begin + k]] * count + c] =
          (T)column[k];
    }
  }
}
