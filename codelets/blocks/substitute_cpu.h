/* Template: the CPU kernel of substitute. `n` is the number of right-hand sides. */

/* sums = the row's couplings times the solution. */
static SS_ALWAYS_INLINE void Typed(couple)(bool is_adjoint, void *const *buffers, int32_t row,
                                           T *restrict sums, int64_t n) {
  const int32_t *start = buffers[SS_SUBSTITUTE_START];
  const ss_coupling *couplings = buffers[SS_SUBSTITUTE_COUPLINGS];
  const T *values = buffers[SS_SUBSTITUTE_VALUES], *z = buffers[SS_SUBSTITUTE_SOLUTION];
  for (int64_t c = 0; c < n; c++)
    sums[c] = 0;
  for (int32_t p = start[row]; p < start[row + 1]; p++) {
    const T stored = values[couplings[p].value], *known = z + couplings[p].row * n;
    const T value = IS_COMPLEX && is_adjoint ? CONJ(stored) : stored;
    for (int64_t c = 0; c < n; c++)
      sums[c] += value * CONJ(known[c]);
  }
}

static SS_ALWAYS_INLINE T Typed(right_side)(const ss_substitute_arguments *task,
                                            void *const *buffers, int32_t place, int64_t c) {
  const T *b = buffers[SS_SUBSTITUTE_RIGHT_SIDE];
  const T value = b[(task->columns.first + c) * task->columns.rows + place];
  return IS_COMPLEX && task->conjugates ? CONJ(value) : value;
}

/* Solves with the block of `size` rows that starts at row `first`. */
static SS_ALWAYS_INLINE void Typed(solve_block)(const ss_substitute_arguments *task,
                                                void *const *buffers, int32_t first, int32_t size,
                                                T *restrict t, T *restrict y, int64_t n) {
  const ss_block_row block = ((const ss_block_row *)buffers[SS_SUBSTITUTE_ROWS])[first];
  const int32_t *order = (const int32_t *)buffers[SS_SUBSTITUTE_ORDER] + first;
  const double *scales = buffers[SS_SUBSTITUTE_SCALES];
  const int32_t sides = SS_SUBSTITUTE_FACTOR + 2 * (block.cluster - task->small.clusters.begin);
  const T *g = (const T *)buffers[sides] + block.tile;
  const T *h = (const T *)buffers[sides + 1] + block.tile;
  T *z = (T *)buffers[SS_SUBSTITUTE_SOLUTION] + first * n;
  for (int32_t i = 0; i < size; i++) {
    Typed(couple)(task->is_adjoint, buffers, first + i, t + i * n, n);
    for (int64_t c = 0; c < n; c++)
      t[i * n + c] =
          (T)(scales[order[i]] * Typed(right_side)(task, buffers, order[i], c)) - t[i * n + c];
  }
  for (int32_t i = 0; i < size; i++) {
    for (int64_t c = 0; c < n; c++)
      y[i * n + c] = g[i] * t[c];
    for (int64_t j = 1; j < size; j++)
      for (int64_t c = 0; c < n; c++)
        y[i * n + c] += g[i + j * size] * t[j * n + c];
  }
  for (int64_t i = 0; i < size; i++) {
    for (int64_t c = 0; c < n; c++)
      t[c] = h[i * size] * CONJ(y[c]);
    for (int32_t j = 1; j < size; j++)
      for (int64_t c = 0; c < n; c++)
        t[c] += h[j + i * size] * CONJ(y[j * n + c]);
    for (int64_t c = 0; c < n; c++)
      z[i * n + c] = t[c];
  }
}

static SS_ALWAYS_INLINE void Typed(substitute_columns)(const ss_substitute_arguments *task,
                                                       void *const *buffers, int64_t n) {
  const ss_block_row *rows = buffers[SS_SUBSTITUTE_ROWS];
  const int32_t *order = buffers[SS_SUBSTITUTE_ORDER];
  const double *scales = buffers[SS_SUBSTITUTE_SCALES];
  T t[SS_STEP * SS_MOST_SWEPT], y[SS_STEP * SS_MOST_SWEPT], *next = buffers[SS_SUBSTITUTE_NEXT];
  for (ss_range left = task->small.rows; left.begin < left.end;) {
    const int32_t size = rows[task->is_adjoint ? left.end - 1 : left.begin].size;
    const int32_t first = task->is_adjoint ? left.end - size : left.begin;
    if (size == 1)
      Typed(solve_block)(task, buffers, first, 1, t, y, n);
    else
      Typed(solve_block)(task, buffers, first, size, t, y, n);
    left = task->is_adjoint ? (ss_range){left.begin, first} : (ss_range){first + size, left.end};
  }
  for (int32_t row = task->next.begin; row < task->next.end; row++) {
    const int32_t place = order[row];
    if (place >= task->columns.rows) /* a spare unknown */
      continue;
    Typed(couple)(task->is_adjoint, buffers, row, t, n);
    for (int64_t c = 0; c < n; c++)
      next[c * task->columns.rows + place] =
          Typed(right_side)(task, buffers, place, c) - (T)(t[c] / scales[place]);
  }
}

/* A single right-hand side becomes a constant in the code above. */
SS_VECTORIZED static void Typed(substitute)(const ss_substitute_arguments *task,
                                            void *const *buffers) {
  if (task->columns.count == 1)
    Typed(substitute_columns)(task, buffers, 1);
  else
    Typed(substitute_columns)(task, buffers, task->columns.count);
}
