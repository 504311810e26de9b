/* Passes: the inverse of a small Hermitian matrix. */

SS_PASS void Typed(spread_rows)(const void *arguments, ss_range rows) {
  const ss_invert_level_arguments *on = (const ss_invert_level_arguments *)arguments;
  const T *values = (const T *)on->values, *sizes = (const T *)on->sizes;
  WIDE *dense = (WIDE *)on->dense;
  for (int32_t i = rows.begin; i < rows.end; i++)
    for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES) {
      const int32_t j = on->index[p];
      const double entry = RE(values[p]), size = sizes ? RE(sizes[i]) : 0;
      if (j == i)
        dense[i * on->rows + i] = WIDEN(entry - on->shift * SS_MAX(entry, size));
      if (j >= i)
        continue;
      dense[i * on->rows + j] = WIDEN(values[p]);
      dense[j * on->rows + i] = CONJ(WIDEN(values[p]));
    }
}

/* Sweeps one pivot, from one half of the workspace to the other. The matrix stays Hermitian, and
 * ends as minus the inverse. */
SS_PASS void Typed(sweep)(const void *arguments, ss_range entries) {
  const ss_invert_level_arguments *on = (const ss_invert_level_arguments *)arguments;
  const int32_t n = on->rows, k = on->pivot, half = k % 2 * n * n;
  const WIDE *from = (const WIDE *)on->dense + half;
  WIDE *to = (WIDE *)on->dense + (n * n - half);
  const double pivot = RE(from[k * n + k]), inverse = pivot > 0 ? 1 / pivot : 0;
  for (int32_t e = entries.begin; e < entries.end; e++) {
    const int32_t i = e / n, j = e % n;
    if (i != k && j != k)
      to[e] = from[e] - from[i * n + k] * sqrt(inverse) * (from[k * n + j] * sqrt(inverse));
    else
      to[e] = i == j ? WIDEN(-inverse) : from[e] * inverse;
    if (e == 0 && !(pivot > 0))
      *on->has_failed = 1;
  }
}

SS_PASS void Typed(store_inverse)(const void *arguments, ss_range entries) {
  const ss_invert_level_arguments *on = (const ss_invert_level_arguments *)arguments;
  const int32_t n = on->rows, half = n % 2 * n * n;
  for (int32_t e = entries.begin; e < entries.end; e++) {
    ((T *)on->inverse)[e] = NARROW(-((const WIDE *)on->dense)[half + e]);
    on->inverse_index[e] = e % n;
    if (e % n == 0)
      on->inverse_start[e / n + 1] = e + n;
  }
}

static void Typed(invert_level)(const ss_invert_level_arguments *given, ss_device_worker *worker) {
  ss_invert_level_arguments state = *given, *on = &state;
  const int32_t entries = on->rows * on->rows;
  SS_CLEAR((WIDE *)on->dense, entries);
  SS_CLEAR(on->has_failed, 1);
  SS_CLEAR(on->inverse_start, 1);
  SS_EACH_IN_LANES(spread_rows, on->rows, entries);
  for (on->pivot = 0; on->pivot != on->rows; on->pivot++)
    SS_EACH(sweep, entries, entries);
  SS_EACH(store_inverse, entries, entries);
}
