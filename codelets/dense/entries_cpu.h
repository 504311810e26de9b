/* Template: the CPU kernels of arrange and inspect. */

static inline T Typed(mirrored)(ss_mirror mirror, T value) {
  return mirror == SS_MIRROR_CONJUGATE ? CONJ(value) : mirror == SS_MIRROR_NEGATE ? -value : value;
}

/* Entries (i,j) and (j,i), for i >= j. */
static inline void Typed(arrange_pair)(const ss_arrange_arguments *task, T *below, T *above) {
  const T lower = task->by_rows ? *above : *below, upper = task->by_rows ? *below : *above;
  if (below == above) {
    *below = task->mirror == SS_MIRROR_NEGATE ? 0 : lower;
    return;
  }
  *below = task->from_upper ? Typed(mirrored)(task->mirror, upper) : lower;
  *above = task->from_lower ? Typed(mirrored)(task->mirror, lower) : upper;
}

static void Typed(arrange_strip)(void *argument, int32_t strip) {
  const ss_team_call *given = argument;
  const ss_arrange_arguments task = *(const ss_arrange_arguments *)given->arguments;
  const int64_t rows = task.shape.rows, columns = task.shape.columns, left = (int64_t)strip * SIDE;
  const T *source = task.in_place ? NULL : given->buffers[1];
  T *a = given->buffers[0];
  for (int64_t top = source ? 0 : left; top < rows; top += SIDE)
    for (int64_t j = left; j < SS_MIN(left + SIDE, columns); j++)
      for (int64_t i = source ? top : SS_MAX(top, j); i < SS_MIN(top + SIDE, rows); i++) {
        if (source)
          a[i + j * rows] = source[i * columns + j];
        else
          Typed(arrange_pair)(&task, &a[i + j * rows], &a[j + i * rows]);
      }
}

static inline double Typed(size_of)(T value) {
  return IS_COMPLEX ? ss_modulus(value) : ABS(value);
}

static inline bool Typed(is_hermitian_at)(const T *a, int64_t n, int64_t i, int64_t j,
                                          double tolerance) {
  const T value = a[i + j * n], mirror = CONJ(a[j + i * n]);
  if (value == mirror)
    return true;
  const double diagonal = fmin(ABS(a[i + i * n]), ABS(a[j + j * n]));
  return ABS(value - mirror) <= tolerance * fmax(diagonal, fmax(ABS(value), ABS(mirror)));
}

static void Typed(inspect_strip)(void *argument, int32_t strip) {
  const ss_team_call *given = argument;
  const ss_dense_inspect_arguments *task = given->arguments;
  const ss_dense_shape shape = task->shape;
  const int64_t n = shape.rows, top = (int64_t)strip * SIDE, height = SS_MIN(SIDE, n - top);
  const T *a = given->buffers[0];
  ss_dense_inspection *found = given->buffers[1];
  double sums[SIDE] = {0};
  for (int64_t j = 0; j < shape.columns; j++)
    for (int64_t i = 0; i < height; i++)
      sums[i] += Typed(size_of)(a[top + i + j * n]);
  for (int64_t i = 0; i < height; i++) {
    ss_raise_size(&found->norm, sums[i]);
    if (task->keeps_sums)
      ((double *)given->buffers[2])[top + i] = sums[i];
    for (int64_t j = 0; !isfinite(sums[i]) && j < shape.columns; j++)
      if (!isfinite(Typed(size_of)(a[top + i + j * n])))
        ss_raise_count(&found->not_finite, ss_dense_fault(shape, top + i, j));
  }
  /* After a fault, only the rows above it can hold an earlier one. */
  for (int64_t j = top, end = top + height; task->compares && j < n && end > top; j++)
    for (int64_t i = top; i < end && i <= j; i++)
      if (!Typed(is_hermitian_at)(a, n, i, j, task->tolerance)) {
        ss_raise_count(&found->not_hermitian, ss_dense_fault(shape, i, j));
        end = i;
      }
}
