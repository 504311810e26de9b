/* Template: the CPU kernels of forward and backward. `n` is the number of right-hand sides. */
#include "codelets/triangular/sweep_small_cpu.h"

/* below -= L above, or going backward, above -= L^T below, for up to four columns of L. */
static SS_ALWAYS_INLINE void Typed(couple_four)(bool backward, int32_t rows, int32_t columns,
                                                const T *l, int64_t stride, T *restrict above,
                                                T *restrict below, int64_t n) {
  /* A missing column repeats the first, and counts for nothing. */
  const T *l0 = l, *l1 = l + (columns > 1) * stride, *l2 = l + (columns > 2) * 2 * stride;
  const T *l3 = l + (columns > 3) * 3 * stride;
  if (n == 1 && backward) {
    T s0 = 0, s1 = 0, s2 = 0, s3 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3)
    for (int32_t i = 0; i < rows; i++) {
      s0 += l0[i] * below[i];
      s1 += l1[i] * below[i];
      s2 += l2[i] * below[i];
      s3 += l3[i] * below[i];
    }
    const T sums[4] = {s0, s1, s2, s3};
    for (int32_t j = 0; j < columns; j++)
      above[j] -= sums[j];
  } else if (n == 1) {
    const T y0 = above[0], y1 = columns > 1 ? above[1] : 0, y2 = columns > 2 ? above[2] : 0;
    const T y3 = columns > 3 ? above[3] : 0;
    for (int32_t i = 0; i < rows; i++)
      below[i] -= (l0[i] * y0 + l1[i] * y1) + (l2[i] * y2 + l3[i] * y3);
  } else {
    for (int32_t i = 0; i < rows; i++)
      for (int32_t j = 0; j < columns; j++) {
        const T value = l[i + j * stride], *from = backward ? below + i * n : above + j * n;
        T *to = backward ? above + j * n : below + i * n;
#pragma omp simd
        for (int64_t c = 0; c < n; c++)
          to[c] -= value * from[c];
      }
  }
}

/* The same for any number of columns. */
static SS_ALWAYS_INLINE void Typed(couple)(bool backward, int32_t rows, int32_t columns, const T *l,
                                           int32_t stride, T *above, T *below, int32_t n) {
  const int64_t worth_blas = 1024;
  if (rows == 0)
    return;
  if (n > 1 && (int64_t)rows * columns * n >= worth_blas) {
    Blas(gemm)(CblasColMajor, CblasNoTrans, backward ? CblasNoTrans : CblasTrans, n,
               backward ? columns : rows, backward ? rows : columns, BLAS_SCALAR(-1),
               backward ? below : above, n, l, stride, BLAS_SCALAR(1), backward ? above : below, n);
    return;
  }
  for (int64_t j = 0; j < columns; j += 4)
    Typed(couple_four)(backward, rows, (int32_t)SS_MIN(4, columns - j), l + j * stride, stride,
                       above + j * n, below, n);
}

/* Substitution with a few columns' triangle. */
static SS_ALWAYS_INLINE void Typed(substitute)(bool backward, int32_t columns, const T *l,
                                               int64_t stride, T *y, int64_t n) {
  for (int32_t turn = 0; turn < columns; turn++) {
    const int32_t j = backward ? columns - 1 - turn : turn;
    const REAL inverse = 1 / RE(l[j + j * stride]);
    for (int32_t k = backward ? j + 1 : 0; k < (backward ? columns : j); k++) {
      const T value = backward ? l[k + j * stride] : l[j + k * stride];
#pragma omp simd
      for (int64_t c = 0; c < n; c++)
        y[j * n + c] -= value * y[k * n + c];
    }
    for (int64_t c = 0; c < n; c++)
      y[j * n + c] *= inverse;
  }
}

/* The same for a pivoted form, whose tile is an inverse. */
static SS_ALWAYS_INLINE void Typed(multiply)(bool backward, int32_t columns, const T *inverse,
                                             int32_t stride, T *y, int32_t n) {
  T negated[SS_STEP * SS_MOST_SWEPT];
  for (int32_t i = 0; i < columns * n; i++) {
    negated[i] = -y[i];
    y[i] = 0;
  }
  Typed(couple)(backward, columns, columns, inverse, stride, backward ? y : negated,
                backward ? negated : y, n);
}

/* One panel: its own triangle, the `later` pivots of its front, and the `rest` of the front. */
static SS_ALWAYS_INLINE void Typed(sweep_panel)(bool backward, bool pivoted, int32_t columns,
                                                int32_t later, int32_t rest, const T *l, T *y,
                                                T *vector, int32_t n) {
  const int32_t pivots = columns + later, stride = pivots + rest,
                width = pivoted  ? SS_STEP
                        : n == 1 ? 4
                                 : 16;
  const int32_t steps = ss_tiles(columns, width);
  if (backward)
    Typed(couple)(true, rest, columns, l + pivots, stride, y, vector, n);
  for (int32_t turn = 0; turn < steps; turn++) {
    const int32_t j = (backward ? steps - 1 - turn : turn) * width;
    const int32_t count = SS_MIN(width, columns - j);
    const T *corner = l + j + (int64_t)j * stride;
    T *own = y + (int64_t)j * n;
    if (!backward && pivoted)
      Typed(multiply)(false, count, corner, stride, own, n);
    else if (!backward)
      Typed(substitute)(false, count, corner, stride, own, n);
    Typed(couple)(backward, pivots - j - count, count, corner + count, stride, own,
                  own + (int64_t)count * n, n);
    if (backward && pivoted)
      Typed(multiply)(true, count, corner, stride, own, n);
    else if (backward)
      Typed(substitute)(true, count, corner, stride, own, n);
  }
  if (!backward)
    Typed(couple)(false, rest, columns, l + pivots, stride, y, vector, n);
}

static SS_ALWAYS_INLINE void Typed(exchange)(bool backward, const ss_front *front,
                                             void *const *buffers, T *y, T *vector, int64_t n) {
  const ss_child_vector *child_vectors = buffers[SS_SWEEP_CHILD_VECTORS];
  for (const ss_child_vector *child_vector = child_vectors + front->child_begin;
       child_vector < child_vectors + front->child_end; child_vector++) {
    const int32_t *map = (const int32_t *)buffers[SS_SWEEP_MAPS] + child_vector->map;
    T *child = (T *)buffers[child_vector->buffer] + child_vector->offset * n;
    for (int32_t i = 0; i < child_vector->count; i++, child += n) {
      T *own = map[i] < front->pivots ? y + map[i] * n : vector + (map[i] - front->pivots) * n;
#pragma omp simd
      for (int64_t c = 0; c < n; c++)
        if (backward)
          child[c] = own[c];
        else
          own[c] += child[c];
    }
  }
}

/* Gives the task's pivots their values. In a loop of their own, the scattered reads overlap. */
static SS_ALWAYS_INLINE void Typed(start)(bool backward, const ss_sweep_arguments *task,
                                          void *const *buffers, int64_t n) {
  const int32_t *order = (const int32_t *)buffers[SS_SWEEP_ORDER] + task->first_pivot;
  const double *scales = task->form == SS_CHOLESKY ? NULL : buffers[SS_SWEEP_SCALES];
  const T *b = (const T *)buffers[SS_SWEEP_RIGHT_SIDE] + task->columns.first * task->columns.rows;
  T *y = buffers[SS_SWEEP_WORK];
  for (int64_t i = 0; i < task->pivots && (!backward || task->starts); i++)
    for (int64_t c = 0; c < n; c++) {
      if (order[i] >= task->columns.rows) { /* a spare unknown */
        y[i * n + c] = 0;
        continue;
      }
      const T value = b[(backward ? task->first_pivot + i : order[i]) + c * task->columns.rows];
      y[i * n + c] = scales && !backward ? (T)(scales[order[i]] * value) : value;
    }
  if (IS_COMPLEX && (backward ? task->form != SS_LDLT : task->conjugates))
    for (int64_t i = 0; i < task->pivots * n; i++)
      y[i] = CONJ(y[i]);
}

static SS_ALWAYS_INLINE void Typed(apply_signs)(const ss_pivot_record *records, int32_t count, T *y,
                                                int64_t n) {
  for (int32_t i = 0; i < count; i++)
    for (int64_t c = 0; c < n; c++)
      y[i * n + c] *= records[i].sign;
}

static SS_ALWAYS_INLINE void Typed(sweep_front)(bool backward, ss_form form, const ss_front *front,
                                                void *const *buffers, T *y, T *vector, int32_t n) {
  const int32_t pivots = front->pivots, rest = front->rows - pivots;
  const int32_t width = front->panel_width, panels = pivots <= width ? 1 : ss_tiles(pivots, width);
  if (!backward) {
    memset(vector, 0, (size_t)rest * n * sizeof *vector);
    Typed(exchange)(false, front, buffers, y, vector, n);
  }
  for (int32_t step = 0; step < panels; step++) {
    const int32_t panel = backward ? panels - 1 - step : step, j = panel * width;
    const int32_t columns = SS_MIN(width, pivots - j);
    const T *slab = buffers[front->panel_buffer + panel];
    T *own = y + (int64_t)j * n;
    if (backward && form == SS_LDLH)
      Typed(apply_signs)((const ss_pivot_record *)(slab + ss_front_records(front, panel)), columns,
                         own, n);
    Typed(sweep_panel)(backward, form != SS_CHOLESKY, columns, pivots - j - columns, rest,
                       slab + front->factor, own, vector, n);
  }
  if (backward)
    Typed(exchange)(true, front, buffers, y, vector, n);
}

/* A task on a core has one cluster. If that has several fronts, they share one slab. */
static SS_ALWAYS_INLINE void Typed(sweep_fronts)(bool backward, const ss_sweep_arguments *task,
                                                 void *const *buffers, int32_t n) {
  const ss_front *fronts = buffers[SS_SWEEP_FRONTS], *last = &fronts[task->front_end - 1];
  const int64_t size = sizeof(T);
  const char *slab = buffers[SS_SWEEP_FACTOR];
  stream panels = stream_of(backward, slab, last->factor * size);
  stream records = stream_of(backward, slab, last->records * size);
  Typed(start)(backward, task, buffers, n);
  for (int32_t turn = 0; turn < task->front_end - task->front_begin; turn++) {
    const ss_front *front = backward ? last - turn : &fronts[task->front_begin + turn];
    const int64_t begin = front->factor * size, end = begin + size * front->rows * front->pivots;
    T *y = (T *)buffers[SS_SWEEP_WORK] + (int64_t)(front->first - task->first_pivot) * n;
    T *vector = (T *)buffers[front->vector_buffer] + front->vector * n;
    fetch_ahead(backward, &panels, backward ? begin : end);
    if (backward && task->form == SS_LDLH)
      fetch_ahead(true, &records, front->records * size);
    const bool is_small = n == 1 && task->form != SS_CHOLESKY && front->pivots <= SS_STEP &&
                          front->rows <= SS_SMALL_SWEEP_ROWS && end + OVERREAD <= panels.size;
    if (is_small && backward)
      Typed(small_backward)(task->form, front, buffers, y, vector);
    else if (is_small)
      Typed(small_forward)(front, buffers, y, vector);
    else
      Typed(sweep_front)(backward, task->form, front, buffers, y, vector, n);
  }
}

/* The direction, and a single right-hand side, become constants in the code above. */
SS_VECTORIZED static void Typed(sweep)(const ss_sweep_arguments *task, void *const *buffers) {
  const int32_t n = task->columns.count;
  if (task->backward && n == 1)
    Typed(sweep_fronts)(true, task, buffers, 1);
  else if (task->backward)
    Typed(sweep_fronts)(true, task, buffers, n);
  else if (n == 1)
    Typed(sweep_fronts)(false, task, buffers, 1);
  else
    Typed(sweep_fronts)(false, task, buffers, n);
}
