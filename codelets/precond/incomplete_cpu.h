/* Template: the incomplete factorization. */

/* Subtracts from `row` the row of U that its entry p calls for. where[j] is the position of column
 * j, if that is at least row.begin. */
static inline void Typed(eliminate)(const ss_incomplete *factors, ss_incomplete_row row,
                                    int32_t p) {
  const int32_t *index = factors->index, *where = factors->where, k = index[p];
  const ss_incomplete_row above = factors->rows[k];
  T *values = factors->values;
  const T entry = values[p];
  if ((above.end - above.diagonal) / 16 < row.end - p) {
    for (int32_t q = above.diagonal + 1; q < above.end; q++)
      if (where[index[q]] >= row.begin)
        values[where[index[q]]] -= entry * values[q];
  } else { /* a dense row is searched, or the time would be quadratic */
    for (int32_t target = p + 1; target < row.end; target++) {
      const int32_t q = ss_csr_find(factors->start, index, k, index[target]);
      if (q >= 0 && where[index[target]] == target)
        values[target] -= entry * values[q];
    }
  }
  values[p] = entry * values[above.diagonal];
  if (factors->mirror && factors->mirror[p] >= 0)
    values[factors->mirror[p]] = CONJ(values[p]);
}

/* Leaves 1 / D on the diagonal. */
static inline ss_pivot_fault Typed(factor_row)(const ss_incomplete *factors, ss_incomplete_row row,
                                               double shift, double estimate) {
  const T *given = factors->given;
  T *values = factors->values;
  for (int32_t p = row.begin; p < row.end; p++) {
    const bool kept = !factors->mirror || factors->mirror[p] >= 0;
    values[p] = kept ? given[p] : 0;
    factors->where[factors->index[p]] = kept ? p : -1;
  }
  values[row.diagonal] *= (REAL)(1 + shift);
  const double noise = 4 * ss_scalar_epsilon(factors->scalar) * ABS(values[row.diagonal]);
  for (int32_t p = row.begin; p < row.diagonal; p++)
    Typed(eliminate)(factors, row, p);
  if (ABS(values[row.diagonal]) < sqrt(ss_scalar_epsilon(factors->scalar)) * fabs(estimate))
    values[row.diagonal] = (REAL)estimate;
  const T pivot = factors->mirror ? RE(values[row.diagonal]) : values[row.diagonal];
  const double size = ABS(pivot);
  if (factors->positive && RE(pivot) <= noise)
    return SS_PIVOT_NOT_POSITIVE;
  if (size <= noise)
    return SS_PIVOT_ZERO;
  values[row.diagonal] = (T)((WIDE)CONJ(pivot) / size / size);
  for (int32_t p = row.diagonal + 1; p < row.end; p++)
    values[p] *= values[row.diagonal];
  T probe = 0;
  for (int32_t p = row.begin; p < row.end; p++)
    probe += 0 * values[p];
  return probe == 0 ? SS_PIVOT_FINE : SS_PIVOT_NOT_FINITE;
}

static ss_pivot_fault Typed(factor)(const ss_incomplete *factors, ss_range block, double shift,
                                    int32_t *row) {
  for (*row = block.begin; *row < block.end; ++*row) {
    const ss_pivot_fault fault = Typed(factor_row)(
        factors, factors->rows[*row], shift, factors->estimates ? factors->estimates[*row] : 0);
    if (fault)
      return fault;
  }
  for (int32_t i = block.begin; i < block.end; i++) {
    T *inverse = (T *)factors->values + factors->rows[i].diagonal;
    *inverse = factors->mirror ? -(REAL)ABS(*inverse) : -*inverse;
  }
  return SS_PIVOT_FINE;
}
