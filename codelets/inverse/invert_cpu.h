/* Template: the CPU kernels of invert. */

static SS_ALWAYS_INLINE T Typed(mirrored)(ss_tile_form form, T value) {
  return form == SS_AS_ADJOINT ? CONJ(value) : value;
}

/* C = alpha A B + beta C, with B as it is. Small ones do not repay a call of BLAS. */
SS_VECTORIZED static void Typed(multiply)(ss_tile_form form, REAL alpha, ss_tile a, ss_tile b,
                                          bool adds, ss_tile c) {
  const int64_t worth_blas = 2048;
  if ((int64_t)c.rows * c.columns * b.rows >= worth_blas) {
    ss_tile_kernels_for(NULL, c.scalar)
        ->multiply(NULL, (ss_tile_product){form, SS_AS_IS, alpha, adds, a, b, c});
    return;
  }
  for (int64_t j = 0; j < c.columns; j++) {
    const T *right = (const T *)b.values + j * b.stride;
    T *restrict column = (T *)c.values + j * c.stride;
    if (!adds)
      memset(column, 0, (size_t)c.rows * sizeof *column);
    for (int64_t k = 0; k < a.columns; k++) {
      const T *left = (const T *)a.values + k * a.stride;
      T sum = 0;
      if (form == SS_AS_IS) {
        const T factor = alpha * right[k];
#pragma omp simd
        for (int32_t i = 0; i < a.rows; i++)
          column[i] += left[i] * factor;
        continue;
      }
#pragma omp simd reduction(+ : sum)
      for (int32_t i = 0; i < a.rows; i++)
        sum += Typed(mirrored)(form, left[i]) * right[i];
      column[k] += alpha * sum;
    }
  }
}

/* The inverse of a lower triangle, stored in `packed`. */
static ss_tile Typed(invert_triangle)(ss_tile lower, T *packed) {
  const int64_t n = lower.columns;
  for (int64_t j = 0; j < n; j++) {
    T *x = packed + j * n;
    for (int64_t i = 0; i < n; i++)
      x[i] = (REAL)(i == j);
    for (int64_t k = j; k < n; k++) {
      const T *column = (const T *)lower.values + k * lower.stride;
      x[k] /= RE(column[k]);
      for (int64_t i = k + 1; i < n; i++)
        x[i] -= column[i] * x[k];
    }
  }
  return ss_tile_packed(lower.scalar, lower.columns, lower.columns, packed);
}

static void Typed(mirror)(ss_tile_form form, ss_tile from, ss_tile to) {
  for (int64_t i = 0; i < from.rows; i++)
    for (int64_t j = 0; j < from.columns; j++)
      ((T *)to.values)[j + i * to.stride] =
          Typed(mirrored)(form, ((const T *)from.values)[i + j * from.stride]);
}

/* Rounding must not leave an unsymmetric part, which would grow down the tree. */
static void Typed(symmetrize)(ss_tile_form form, ss_tile tile) {
  T *z = tile.values;
  for (int64_t j = 0; j < tile.columns; j++)
    for (int64_t i = j; i < tile.rows; i++) {
      const T mean = (z[i + j * tile.stride] + Typed(mirrored)(form, z[j + i * tile.stride])) / 2;
      z[j + i * tile.stride] = Typed(mirrored)(form, mean);
      z[i + j * tile.stride] = mean;
    }
}

/* Fills in the rows and columns of a front's pivots, by the formulas in arguments.h. */
static void Typed(complete)(const ss_invert_arguments *task, const ss_inverted_front *front,
                            void *const *buffers) {
  const int32_t order = front->square.order, last_side = ss_form_sides(task->form) - 1;
  const ss_tile_form adjoint = task->form == SS_LDLT ? SS_AS_TRANSPOSE : SS_AS_ADJOINT;
  const int8_t *signs = (const int8_t *)buffers[SS_INVERT_SIGNS] + front->first;
  T *values = (T *)buffers[front->square.buffer] + front->square.offset;
  const ss_tile z = ss_tile_packed(task->scalar, order, order, values);
  T triangle[SS_STEP * SS_STEP], middle_values[SS_STEP * SS_STEP];

  for (int32_t tile = ss_tiles(front->pivots, SS_STEP) - 1; tile >= 0; tile--) {
    const ss_pivot_tile at = ss_pivot_tile_of(front, tile);
    const int32_t k = at.origin, width = at.width, r = k + width;
    const ss_tile z_rr = block_of(z, r, at.below, r, at.below),
                  z_kk = block_of(z, k, width, k, width);
    const ss_tile z_rk = block_of(z, r, at.below, k, width),
                  z_kr = block_of(z, k, width, r, at.below);
    const ss_tile work = ss_tile_packed(z.scalar, at.below, width, values + (int64_t)order * order);
    ss_tile inverse[2], below[2];
    for (int32_t side = 0; side <= last_side; side++) {
      const ss_tile columns = {z.scalar, order - k, width, at.stride,
                               (T *)buffers[at.buffer + side * task->panels] + at.offset};
      inverse[side] = ss_tile_rows(columns, 0, width);
      if (task->form == SS_CHOLESKY)
        inverse[side] = Typed(invert_triangle)(inverse[side], triangle);
      below[side] = ss_tile_below(columns, width);
      Typed(multiply)(SS_AS_IS, 1, below[side], inverse[side], false, work);
      if (side == 0)
        Typed(multiply)(SS_AS_IS, -1, z_rr, work, false, z_rk);
      else
        Typed(multiply)(adjoint, -1, work, z_rr, false, z_kr);
    }

    const ss_tile middle = ss_tile_packed(z.scalar, width, width, middle_values);
    for (int64_t j = 0; j < width; j++)
      for (int64_t i = 0; i < width; i++)
        middle_values[i + j * width] =
            (REAL)signs[k + i] * ((const T *)inverse[0].values)[i + j * inverse[0].stride];
    Typed(multiply)(adjoint, -1, below[last_side], z_rk, true, middle);
    Typed(multiply)(adjoint, 1, inverse[last_side], middle, false, z_kk);
    if (last_side == 0) {
      Typed(mirror)(adjoint, z_rk, z_kr);
      Typed(symmetrize)(adjoint, z_kk);
    }
  }
}

/* child(i,j) = parent(map(i), map(j)), beyond the pivots of the child. */
static void Typed(extract)(void *argument, int32_t part) {
  const ss_team_call *call = argument;
  const ss_extraction *extraction = call->arguments;
  const ss_square parent = extraction->parent, child = extraction->child;
  const int32_t count = extraction->count, pivots = child.order - count;
  const int32_t *map = (const int32_t *)call->buffers[SS_INVERT_MAPS] + extraction->map;
  const int64_t end = ss_parallel_start(count, call->parts, part + 1);
  for (int64_t j = ss_parallel_start(count, call->parts, part); j < end; j++) {
    const T *from =
        (const T *)call->buffers[parent.buffer] + parent.offset + (int64_t)map[j] * parent.order;
    T *to = (T *)call->buffers[child.buffer] + child.offset + pivots + (pivots + j) * child.order;
    for (int32_t i = 0; i < count; i++)
      to[i] = from[map[i]];
  }
}
