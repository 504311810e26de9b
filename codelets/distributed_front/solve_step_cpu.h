/* Template: the CPU kernels for the steps of a substitution through a distributed front. `n` is
 * the number of right-hand sides. */

static T *Typed(row)(const solve_step *work, int64_t row) {
  return (T *)work->buffers[SS_SOLVE_VECTOR] + row * work->task->columns.count;
}

static void Typed(start)(const solve_step *work) {
  const ss_solve_step_arguments *task = work->task;
  const int32_t *order = (const int32_t *)work->buffers[SS_SOLVE_ORDER] + task->first_pivot;
  const double *scales = task->form == SS_CHOLESKY ? NULL : work->buffers[SS_SOLVE_SCALES];
  const bool conjugates = task->backward ? task->form != SS_LDLT : task->conjugates;
  const int64_t n = task->columns.count, pivots = task->layout.pivots;
  T *y = Typed(row)(work, 0);
  for (int64_t c = 0; c < n; c++) {
    const T *b = (const T *)work->buffers[SS_SOLVE_RIGHT_SIDE] +
                 (task->columns.first + c) * task->columns.rows;
    for (int64_t i = 0; i < pivots; i++) {
      T value = 0; /* for a spare unknown */
      if (task->backward)
        value = task->starts ? b[task->first_pivot + i] : y[i * n + c];
      else if (order[i] < task->columns.rows)
        value = (T)((scales ? scales[order[i]] : 1) * b[order[i]]);
      y[i * n + c] = conjugates ? CONJ(value) : value;
    }
  }
  memset(y + pivots * n, 0, (size_t)((task->layout.rows - pivots) * n) * sizeof *y);
}

static void Typed(child_vectors)(const solve_step *work) {
  const ss_solve_step_arguments *task = work->task;
  const ss_child_vector *child_vectors = work->buffers[SS_SOLVE_CHILD_TABLE];
  const int64_t n = task->columns.count;
  for (const ss_child_vector *entry = child_vectors + task->child_begin;
       entry < child_vectors + task->child_end; entry++) {
    const int32_t *map = (const int32_t *)work->buffers[SS_SOLVE_MAPS] + entry->map;
    T *child = (T *)work->buffers[SS_SOLVE_OUTPUTS + entry->buffer - task->first_child];
    for (int64_t i = 0; i < entry->count; i++) {
      T *own = Typed(row)(work, map[i]), *other = child + (entry->offset + i) * n;
      for (int64_t c = 0; c < n; c++)
        *(task->backward ? other + c : own + c) = task->backward ? own[c] : own[c] + other[c];
    }
  }
}

static void Typed(add)(const solve_step *work) {
  const T *other = work->buffers[SS_SOLVE_OTHER];
  T *own = Typed(row)(work, work->task->row);
  for (int64_t i = 0; i < (int64_t)work->task->count * work->task->columns.count; i++)
    own[i] = work->task->fresh ? other[i] : own[i] + other[i];
}

/* below -= L above, or going backward, above -= L^T below. */
static void Typed(couple)(const ss_solve_step_arguments *task, int32_t rows, int32_t columns,
                          const T *l, T *above, T *below) {
  const int32_t n = task->columns.count, stride = task->extent.rows;
  const bool back = task->backward;
  if (rows > 0 && n == 1)
    Blas(gemv)(CblasColMajor, back ? CblasTrans : CblasNoTrans, rows, columns, BLAS_SCALAR(-1), l,
               stride, back ? below : above, 1, BLAS_SCALAR(1), back ? above : below, 1);
  else if (rows > 0)
    Blas(gemm)(CblasColMajor, CblasNoTrans, back ? CblasNoTrans : CblasTrans, n,
               back ? columns : rows, back ? rows : columns, BLAS_SCALAR(-1), back ? below : above,
               n, l, stride, BLAS_SCALAR(1), back ? above : below, n);
}

/* A pivoted form's tile is an inverse. */
static void Typed(solve_tile)(const ss_solve_step_arguments *task, int32_t order, const T *tile,
                              T *y) {
  const int32_t n = task->columns.count;
  if (task->form == SS_CHOLESKY) {
    Blas(trsm)(CblasColMajor, CblasRight, CblasLower, task->backward ? CblasNoTrans : CblasTrans,
               CblasNonUnit, n, order, BLAS_SCALAR(1), tile, task->extent.rows, y, n);
    return;
  }
  T negated[SS_STEP * SS_MOST_SWEPT];
  for (int32_t i = 0; i < order * n; i++) {
    negated[i] = -y[i];
    y[i] = 0;
  }
  Typed(couple)(task, order, order, tile, task->backward ? y : negated,
                task->backward ? negated : y);
}

static void Typed(diagonal)(const solve_step *work) {
  const ss_solve_step_arguments *task = work->task;
  const int32_t order = task->extent.rows, steps = ss_tiles(order, SS_STEP);
  const int64_t n = task->columns.count;
  const T *l = work->buffers[SS_SOLVE_OTHER], *sums = Typed(row)(work, task->layout.rows);
  T *y = Typed(row)(work, task->extent.origin);
  for (int64_t i = 0; i < order * n && task->backward; i++) {
    if (task->form == SS_LDLH)
      y[i] *= ((const ss_pivot_record *)(l + ss_records_start(ss_extent_size(task->extent))))[i / n]
                  .sign;
    y[i] += task->fresh ? 0 : sums[i];
  }
  for (int32_t turn = 0; turn < steps; turn++) {
    const int32_t j = (task->backward ? steps - 1 - turn : turn) * SS_STEP;
    const int32_t count = SS_MIN(SS_STEP, order - j);
    const T *tile = l + j * ((int64_t)order + 1);
    if (!task->backward)
      Typed(solve_tile)(task, count, tile, y + j * n);
    Typed(couple)(task, order - j - count, count, tile + count, y + j * n, y + (j + count) * n);
    if (task->backward)
      Typed(solve_tile)(task, count, tile, y + j * n);
  }
}

/* A part is one block going forward, and a strip of columns going backward. */
static void Typed(slice_part)(void *argument, int32_t part) {
  const solve_step *work = argument;
  const ss_solve_step_arguments *task = work->task;
  const ss_block_cyclic layout = task->layout;
  const int32_t left = task->backward ? part * STRIP : 0;
  const int32_t columns = SS_MIN(task->extent.columns - left, task->backward ? STRIP : INT32_MAX);
  const T *l = (const T *)work->buffers[SS_SOLVE_OTHER] + (int64_t)left * task->extent.rows;
  T *above = Typed(row)(work, task->backward ? layout.rows + left : task->extent.origin);
  if (task->backward && task->fresh)
    memset(above, 0, (size_t)columns * task->columns.count * sizeof *above);
  for (int32_t block = task->first_block, turn = 0; block < ss_cyclic_blocks(layout);
       block += layout.period, turn++) {
    if (task->backward || turn == part)
      Typed(couple)(task, ss_cyclic_height(layout, block), columns, l, above,
                    Typed(row)(work, ss_cyclic_start(layout, block)));
    l += ss_cyclic_height(layout, block);
  }
}

static void Typed(solve_step)(solve_step *work) {
  static void (*const serial[])(const solve_step *) = {Typed(start), Typed(child_vectors),
                                                       Typed(add), Typed(diagonal)};
  const ss_solve_step_arguments *task = work->task;
  if (task->kind != SS_SOLVE_SLICE) {
    serial[task->kind](work);
    return;
  }
  ss_parallel_for(task->backward ? ss_tiles(task->extent.columns, STRIP)
                                 : ss_tiles(ss_cyclic_blocks(task->layout) - task->first_block,
                                            task->layout.period),
                  Typed(slice_part), work);
}
