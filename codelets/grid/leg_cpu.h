/* Template: the CPU kernels of the legs. `n` is the number of right-hand sides. */

static T *Typed(row)(const leg *work, int64_t row) {
  return (T *)work->buffers[SS_LEG_VECTOR] + row * work->task->columns.count;
}

static void Typed(start)(const leg *work) {
  const ss_leg_arguments *task = work->task;
  const int32_t *order = (const int32_t *)work->buffers[SS_LEG_ORDER] + task->first_pivot;
  const double *scales = task->form == SS_CHOLESKY ? NULL : work->buffers[SS_LEG_SCALES];
  const bool conjugates = task->backward ? task->form != SS_LDLT : task->conjugates;
  const int64_t n = task->columns.count, pivots = task->cycle.pivots;
  T *y = Typed(row)(work, 0);
  for (int64_t c = 0; c < n; c++) {
    const T *b = (const T *)work->buffers[SS_LEG_RIGHT_SIDE] +
                 (task->columns.first + c) * task->columns.rows;
    for (int64_t i = 0; i < pivots; i++) {
      const T value = !task->backward ? (T)((scales ? scales[order[i]] : 1) * b[order[i]])
                      : task->starts  ? b[task->first_pivot + i]
                                      : y[i * n + c];
      y[i * n + c] = conjugates ? CONJ(value) : value;
    }
  }
  memset(y + pivots * n, 0, (size_t)((task->cycle.rows - pivots) * n) * sizeof *y);
}

static void Typed(links)(const leg *work) {
  const ss_leg_arguments *task = work->task;
  const ss_link *links = work->buffers[SS_LEG_LINK_TABLE];
  const int64_t n = task->columns.count;
  for (const ss_link *link = links + task->link_begin; link < links + task->link_end; link++) {
    const int32_t *map = (const int32_t *)work->buffers[SS_LEG_MAPS] + link->map;
    T *child = (T *)work->buffers[SS_LEG_CHILDREN + link->buffer - task->first_child];
    for (int64_t i = 0; i < link->count; i++) {
      T *own = Typed(row)(work, map[i]), *other = child + (link->offset + i) * n;
      for (int64_t c = 0; c < n; c++)
        *(task->backward ? other + c : own + c) = task->backward ? own[c] : own[c] + other[c];
    }
  }
}

static void Typed(add)(const leg *work) {
  const T *other = work->buffers[SS_LEG_OTHER];
  T *own = Typed(row)(work, work->task->row);
  for (int64_t i = 0; i < (int64_t)work->task->count * work->task->columns.count; i++)
    own[i] = work->task->fresh ? other[i] : own[i] + other[i];
}

/* below -= L above, or going backward, above -= L^T below. */
static void Typed(couple)(const ss_leg_arguments *task, int32_t rows, int32_t columns, const T *l,
                          T *above, T *below) {
  const int32_t n = task->columns.count, stride = task->window.rows;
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
static void Typed(solve_tile)(const ss_leg_arguments *task, int32_t order, const T *tile, T *y) {
  const int32_t n = task->columns.count;
  if (task->form == SS_CHOLESKY) {
    Blas(trsm)(CblasColMajor, CblasRight, CblasLower, task->backward ? CblasNoTrans : CblasTrans,
               CblasNonUnit, n, order, BLAS_SCALAR(1), tile, task->window.rows, y, n);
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

static void Typed(corner)(const leg *work) {
  const ss_leg_arguments *task = work->task;
  const int32_t order = task->window.rows, steps = ss_tiles(order, SS_STEP);
  const int64_t n = task->columns.count;
  const T *l = work->buffers[SS_LEG_OTHER], *sums = Typed(row)(work, task->cycle.rows);
  T *y = Typed(row)(work, task->window.origin);
  for (int64_t i = 0; i < order * n && task->backward; i++) {
    if (task->form == SS_LDLH)
      y[i] *= ((const ss_note *)(l + ss_notes_start(ss_window_size(task->window))))[i / n].sign;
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
  const leg *work = argument;
  const ss_leg_arguments *task = work->task;
  const ss_cycle cycle = task->cycle;
  const int32_t left = task->backward ? part * STRIP : 0;
  const int32_t columns = SS_MIN(task->window.columns - left, task->backward ? STRIP : INT32_MAX);
  const T *l = (const T *)work->buffers[SS_LEG_OTHER] + (int64_t)left * task->window.rows;
  T *above = Typed(row)(work, task->backward ? cycle.rows + left : task->window.origin);
  if (task->backward && task->fresh)
    memset(above, 0, (size_t)columns * task->columns.count * sizeof *above);
  for (int32_t block = task->first_block, turn = 0; block < ss_cycle_blocks(cycle);
       block += cycle.suits, turn++) {
    if (task->backward || turn == part)
      Typed(couple)(task, ss_cycle_height(cycle, block), columns, l, above,
                    Typed(row)(work, ss_cycle_start(cycle, block)));
    l += ss_cycle_height(cycle, block);
  }
}

static void Typed(leg)(leg *work) {
  static void (*const serial[])(const leg *) = {Typed(start), Typed(links), Typed(add),
                                                Typed(corner)};
  const ss_leg_arguments *task = work->task;
  if (task->leg != SS_LEG_SLICE) {
    serial[task->leg](work);
    return;
  }
  ss_team_run(task->backward
                  ? ss_tiles(task->window.columns, STRIP)
                  : ss_tiles(ss_cycle_blocks(task->cycle) - task->first_block, task->cycle.suits),
              Typed(slice_part), work);
}
