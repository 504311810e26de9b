/* Passes: the strength of a matrix's entries, and the weights of damped Jacobi. */

SS_HELPER WIDE Typed(diagonal_of)(const ss_strength_arguments *on, int32_t i) {
  const int32_t p = ss_csr_find(on->start, on->index, i, i);
  return p < 0 ? WIDEN(0.0) : WIDEN(((const T *)on->values)[p]);
}

SS_PASS void Typed(invert_roots)(const void *arguments, ss_range rows) {
  const ss_strength_arguments *on = (const ss_strength_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const double size = ABS(Typed(diagonal_of)(on, i));
    on->inverse_roots[i] = size > 0 ? 1 / sqrt(size) : 0;
  }
}

static void Typed(inverse_roots)(const ss_strength_arguments *on, ss_device_worker *worker) {
  SS_EACH(invert_roots, on->rows, on->nnz);
}

/* The complex number of size 1 that makes A(i,i) positive, or 0. */
SS_HELPER WIDE Typed(phase_of)(const ss_strength_arguments *on, int32_t i) {
  const WIDE diagonal = Typed(diagonal_of)(on, i);
  return ABS(diagonal) > 0 ? CONJ(diagonal) * (1 / ABS(diagonal)) : diagonal;
}

/* With one mode b, only an entry with Re(conj(b(i)) A(i,j) b(j) / A(i,i)) < 0 is a coupling: for a
 * constant b, one whose sign is not the diagonal's. */
SS_HELPER double Typed(coupling)(const ss_strength_arguments *on, int32_t i, WIDE phase,
                                 int32_t p) {
  const T *b = (const T *)on->mode;
  const int32_t j = on->index[p];
  const WIDE value = WIDEN(((const T *)on->values)[p]);
  const WIDE turned = b ? phase * CONJ(WIDEN(b[i])) * value * WIDEN(b[j]) : phase * value;
  return j != i && RE(turned) < 0 ? ABS(value) * on->inverse_roots[j] : 0;
}

/* The same entry's part in the value of its row's unknown, up to a factor for the row. Next to a
 * far stiffer material that is large, although the coupling is weak. */
SS_HELPER double Typed(pull)(const ss_strength_arguments *on, int32_t p) {
  const T *b = (const T *)on->mode;
  return ABS(((const T *)on->values)[p]) * (b ? ABS(b[on->index[p]]) : 1);
}

/* Both are 0 if the smoother alone deals with the row. */
SS_HELPER row_units Typed(units_of_row)(const ss_strength_arguments *on, int32_t i, WIDE phase) {
  double strongest = 0, hardest = 0, total = 0;
  for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES) {
    const double size = Typed(coupling)(on, i, phase, p);
    const double force = size > 0 ? Typed(pull)(on, p) : 0;
    strongest = SS_MAX(strongest, size);
    hardest = SS_MAX(hardest, force);
    total += size;
  }
  strongest = LANE_MAX(strongest);
  hardest = LANE_MAX(hardest);
  const bool isolated = is_isolated(LANE_SUM(total) * on->inverse_roots[i]);
  const row_units units = {isolated ? 0 : 1 / strongest, isolated ? 0 : 1 / hardest};
  return units;
}

SS_PASS void Typed(classify_rows)(const void *arguments, ss_range rows) {
  const ss_strength_arguments *on = (const ss_strength_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const WIDE phase = Typed(phase_of)(on, i);
    const row_units units = Typed(units_of_row)(on, i, phase);
    const bool is_graded = !is_long(on, i);
    for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES) {
      const double size = is_graded ? Typed(coupling)(on, i, phase, p) : 0;
      uint8_t found = ABS(((const T *)on->values)[p]) == 0 ? SS_ENTRY_ZERO : SS_ENTRY_LUMPED;
      if (size > 0 && is_kept(on, units.pull * Typed(pull)(on, p)))
        found = SS_ENTRY_KEPT;
      found = strength_of(on, units.coupling * size, found);
      on->strength[p] = on->index[p] == i ? (uint8_t)SS_ENTRY_DIAGONAL : found;
    }
    if (LANE == 0)
      on->aggregate[i] = units.coupling == 0 ? SS_POINT_ISOLATED : SS_POINT_FREE;
  }
}

/* The Frobenius norm of the scaled block that starts at entry p of row i, or 0 if an earlier entry
 * of the point's rows is in that block. */
SS_HELPER double Typed(block_norm)(const ss_strength_arguments *on, int32_t i, int32_t p) {
  const int32_t first = i - i % on->point_size, column = on->index[p];
  const ss_range columns = columns_of_point(on, column);
  if (columns.begin == first || (p > on->start[i] && on->index[p - 1] >= columns.begin))
    return 0;
  double squares = 0;
  for (int32_t row = first; row < first + on->point_size; row++) {
    const int32_t end = on->start[row + 1];
    int32_t q = first_from(on, row, columns.begin, on->start[row] + (p - on->start[i]));
    if (row < i && q < end && on->index[q] < columns.end)
      return 0;
    for (; q < end && on->index[q] < columns.end; q++) {
      const double scaled = ABS(((const T *)on->values)[q]) * on->inverse_roots[row] *
                            on->inverse_roots[on->index[q]];
      squares += scaled * scaled;
    }
  }
  return sqrt(squares);
}

/* The first entry of each block gets the block's strength. */
SS_PASS void Typed(classify_points)(const void *arguments, ss_range points) {
  const ss_strength_arguments *on = (const ss_strength_arguments *)arguments;
  for (int32_t point = points.begin; point < points.end; point++) {
    const int32_t first = point * on->point_size, last = first + on->point_size;
    double strongest = 0, total = 0;
    for (int32_t i = first; i < last; i++)
      for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES) {
        const double norm = Typed(block_norm)(on, i, p);
        strongest = SS_MAX(strongest, norm);
        total += norm;
        on->strength[p] = norm > 0;
      }
    strongest = LANE_MAX(strongest);
    const double unit = is_isolated(LANE_SUM(total)) ? 0 : 1 / strongest;
    for (int32_t i = first; i < last; i++) {
      const bool is_smoothed = !is_long(on, i);
      for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES) {
        uint8_t found = is_smoothed ? SS_ENTRY_KEPT : SS_ENTRY_LUMPED;
        if (ABS(((const T *)on->values)[p]) == 0)
          found = SS_ENTRY_ZERO;
        if (is_smoothed && on->strength[p])
          found = strength_of(on, unit * Typed(block_norm)(on, i, p), found);
        on->strength[p] = on->index[p] == i ? (uint8_t)SS_ENTRY_DIAGONAL : found;
      }
    }
    if (LANE == 0)
      on->aggregate[point] = unit == 0 ? SS_POINT_ISOLATED : SS_POINT_FREE;
  }
}

static void Typed(strength)(const ss_strength_arguments *on, ss_device_worker *worker) {
  if (on->lumps)
    SS_EACH_IN_LANES(classify_rows, on->rows, on->nnz);
  else
    SS_EACH_IN_LANES(classify_points, on->rows / on->point_size, on->nnz);
}

/* Weak entries go to the diagonal, in the way that keeps A b. */
SS_PASS void Typed(weigh_rows)(const void *arguments, ss_range rows) {
  const ss_strength_arguments *on = (const ss_strength_arguments *)arguments;
  const T *values = (const T *)on->values, *b = (const T *)on->mode;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const WIDE diagonal = Typed(diagonal_of)(on, i);
    WIDE sum = WIDEN(0.0);
    double kept = 0;
    for (int32_t p = on->start[i] + LANE; on->lumps && p < on->start[i + 1]; p += LANES)
      if (on->strength[p] == SS_ENTRY_LUMPED)
        sum = sum + (b ? WIDEN(values[p]) * WIDEN(b[on->index[p]]) : WIDEN(values[p]));
      else if (on->strength[p] != SS_ENTRY_DIAGONAL)
        kept += ABS(values[p]);
    sum = LANE_SUM(sum);
    kept = LANE_SUM(kept);
    if (LANE > 0)
      continue;
    if (b)
      sum = ABS(b[i]) == 0 ? WIDEN(0.0) : sum * CONJ(WIDEN(b[i])) * (1 / ABS(b[i]) / ABS(b[i]));
    const double size = ABS(diagonal), lumped = ABS(diagonal + sum);
    const double bound =
        on->lumps ? fmin(on->largest * SS_MAX(size, lumped), lumped + kept) : on->largest * size;
    const bool is_smoothed = size > 0 && (on->lumps ? kept > 0 : !is_long(on, i));
    const WIDE omega =
        is_smoothed ? CONJ(diagonal) * (1 / size) * (on->damping / bound) : WIDEN(0.0);
    ((T *)on->weight)[i] = NARROW(-omega);
    ((T *)on->centre)[i] = NARROW(WIDEN(1.0) - omega * (diagonal + sum));
  }
}

SS_PASS void Typed(compare_rows)(const void *arguments, ss_range rows) {
  const ss_strength_arguments *on = (const ss_strength_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const WIDE phase = Typed(phase_of)(on, i);
    const bool is_graded = on->lumps && !is_long(on, i);
    const double unit = is_graded ? Typed(units_of_row)(on, i, phase).coupling : 0;
    double faded = 0, nonzeros = 0, strongest = 0;
    for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES) {
      nonzeros += on->strength[p] == SS_ENTRY_ZERO && ABS(((const T *)on->values)[p]) != 0;
      if (unit == 0 || on->strength[p] < SS_ENTRY_STRONG || on->index[p] == i)
        continue;
      const double fraction = unit * Typed(coupling)(on, i, phase, p);
      faded += has_faded(on, fraction);
      strongest = SS_MAX(strongest, fraction);
    }
    faded = LANE_SUM(faded);
    nonzeros = LANE_SUM(nonzeros);
    strongest = LANE_MAX(strongest);
    if (LANE == 0 && unit > 0 && (faded > 0 || strongest == 0))
      TAKE_NEXT(&on->drift->rows);
    if (LANE == 0 && nonzeros > 0)
      TAKE_NEXT(&on->drift->nonzeros);
  }
}

static void Typed(jacobi_weights)(const ss_strength_arguments *on, ss_device_worker *worker) {
  SS_EACH_IN_LANES(weigh_rows, on->rows, on->lumps ? on->nnz : on->rows);
  if (!on->drift)
    return;
  SS_CLEAR(on->drift, 1);
  SS_EACH_IN_LANES(compare_rows, on->rows, on->nnz);
}
