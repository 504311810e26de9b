/* Template: the strength of a matrix's entries. */

/* With one mode b, only an entry with Re(conj(b(i)) A(i,j) b(j)) < 0 is a coupling: for a constant
 * b, a negative one. */
static inline double Typed(coupling)(const ss_aggregation *work, int32_t i, int32_t j, T value) {
  const T *b = work->modes;
  const double sign = b ? creal((WIDE)CONJ(b[i]) * value * b[j]) : RE(value);
  return j != i && sign < 0 ? ABS(value) * work->inverse_roots[j] : 0;
}

/* One unknown and one mode: weak entries go to the diagonal, in the way that keeps A b. */
static void Typed(classify_row)(const ss_aggregation *work, int32_t i) {
  const int32_t begin = work->matrix->start[i], end = work->matrix->start[i + 1];
  const int32_t *index = work->matrix->index;
  const T *values = work->matrix->values, *b = work->modes;
  uint8_t *strength = work->strength;
  double strongest = 0, total = 0, kept = 0, diagonal = 0;
  for (int32_t p = begin; p < end; p++) {
    const double size = Typed(coupling)(work, i, index[p], values[p]);
    strongest = SS_MAX(strongest, size);
    total += size;
  }
  const bool isolated = total * work->inverse_roots[i] < least_coupling;
  const double unit = isolated ? 0 : 1 / strongest;
  WIDE lumped_sum = 0;
  for (int32_t p = begin; p < end; p++) {
    const int32_t j = index[p];
    const uint8_t category = strength_of(work, unit * Typed(coupling)(work, i, j, values[p]),
                                         values[p] == 0 ? SS_ENTRY_ZERO : SS_ENTRY_LUMPED);
    strength[p] = j == i ? SS_ENTRY_KEPT : category;
    if (j == i)
      diagonal = RE(values[p]);
    else if (category == SS_ENTRY_LUMPED)
      lumped_sum += b ? (WIDE)values[p] * b[j] : values[p];
    else
      kept += ABS(values[p]);
  }
  lumped_sum = !b ? lumped_sum : b[i] == 0 ? 0 : lumped_sum / b[i];
  const double lumped = ABS(diagonal + lumped_sum);
  const double bound = fmin(work->largest * SS_MAX(diagonal, lumped), lumped + kept);
  ((T *)work->lumped_sum)[i] = (T)lumped_sum;
  work->omega[i] = isolated ? 0 : damping / bound;
  work->aggregate[i] = isolated ? SS_POINT_ISOLATED : SS_POINT_FREE;
}

/* Goes through a point's blocks, and returns the strongest. With a `unit`, the first entry of each
 * gets the block's strength. */
static double Typed(visit_blocks)(const ss_aggregation *work, int32_t point, double unit,
                                  double *total) {
  const int32_t size = work->point_size, first = point * size;
  const int32_t *start = work->matrix->start + first, *index = work->matrix->index;
  const T *values = work->matrix->values;
  int32_t next[LARGEST_POINT];
  int64_t waiting[LARGEST_POINT]; /* the point of each row's next entry */
  double strongest = 0;
  for (int32_t r = 0; r < size; r++) {
    next[r] = start[r];
    waiting[r] = point_of(work, index[next[r]]);
  }
  for (;;) {
    int64_t other = INT64_MAX;
    for (int32_t r = 0; r < size; r++)
      other = SS_MIN(other, waiting[r]);
    if (other == INT64_MAX)
      return strongest;
    double squares = 0;
    int32_t leading = -1;
    for (int32_t r = 0; r < size; r++)
      while (waiting[r] == other) {
        const int32_t p = next[r]++;
        const double scaled =
            ABS(values[p]) * work->inverse_roots[first + r] * work->inverse_roots[index[p]];
        squares += scaled * scaled;
        leading = leading < 0 && scaled > 0 ? p : leading;
        waiting[r] = p + 1 < start[r + 1] ? point_of(work, index[p + 1]) : INT64_MAX;
      }
    if (other == point || leading < 0)
      continue;
    const double strength = sqrt(squares);
    strongest = SS_MAX(strongest, strength);
    *total += strength;
    if (unit > 0)
      work->strength[leading] = strength_of(work, unit * strength, SS_ENTRY_KEPT);
  }
}

static void Typed(classify_point)(const ss_aggregation *work, int32_t point) {
  const int32_t size = work->point_size, *start = work->matrix->start;
  const T *values = work->matrix->values;
  for (int32_t i = point * size; i < (point + 1) * size; i++) {
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      work->strength[p] = values[p] == 0 ? SS_ENTRY_ZERO : SS_ENTRY_KEPT;
    work->omega[i] = damping * work->inverse_roots[i] * work->inverse_roots[i] / work->largest;
    ((T *)work->lumped_sum)[i] = 0;
  }
  double total = 0;
  const double strongest = Typed(visit_blocks)(work, point, 0, &total);
  work->aggregate[point] = total < least_coupling ? SS_POINT_ISOLATED : SS_POINT_FREE;
  if (total >= least_coupling)
    Typed(visit_blocks)(work, point, 1 / strongest, &total);
}

static void Typed(classify)(const ss_aggregation *work, ss_range points) {
  const ss_host_csr *matrix = work->matrix;
  const int64_t longest = longest_ordinary_row(matrix);
  const int32_t size = work->point_size;
  for (int32_t point = points.begin; point < points.end; point++) {
    if (size == 1 && work->mode_count == 1)
      Typed(classify_row)(work, point);
    else
      Typed(classify_point)(work, point);
    for (int32_t i = point * size; i < (point + 1) * size; i++) {
      if (matrix->start[i + 1] - matrix->start[i] <= longest)
        continue;
      work->omega[i] = 0;
      for (int32_t p = matrix->start[i]; p < matrix->start[i + 1]; p++)
        if (matrix->index[p] != i)
          work->strength[p] = SS_MIN(work->strength[p], SS_ENTRY_LUMPED);
    }
  }
}
