/* Template: the kernels of ss_front_kernels. */

static void Typed(scatter)(const ss_entry *entries, int32_t count, const void *values,
                           void *factor) {
  for (int32_t e = 0; e < count; e++)
    ((T *)factor)[entries[e].place] = ((const T *)values)[entries[e].value];
}

SS_VECTORIZED static void Typed(extend_add)(const ss_source *source, const void *block,
                                            const int32_t *maps, const ss_target *target) {
  enum { RUN = 8 };
  const int32_t *map = maps + source->map, order = source->order;
  const int32_t end = target->origin + target->columns;
  for (int32_t j = ss_map_lower_bound(map, source->columns, target->origin);
       j < source->columns && map[j] < end; j++) {
    const T *restrict from =
        (const T *)block + source->offset + ss_strip_column(order, source->width, j);
    T *restrict to = (T *)target->values - target->origin +
                     ss_strip_column(target->order, target->width, map[j] - target->origin);
    int32_t i = j;
    for (; i + RUN <= order; i += RUN) {
      if (map[i + RUN - 1] - map[i] == RUN - 1) {
        T *restrict run = to + map[i];
        for (int32_t r = 0; r < RUN; r++)
          run[r] += from[i + r];
      } else {
        for (int32_t r = 0; r < RUN; r++)
          to[map[i + r]] += from[i + r];
      }
    }
    for (; i < order; i++)
      to[map[i]] += from[i];
  }
}

/* Our own product, for operands too small to repay BLAS's packing and its lock. A register tile is
 * two vectors of rows by four real numbers of B: four columns, or two complex ones. */
typedef REAL Typed(vector) __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));
#define LANES ((int32_t)(sizeof(Typed(vector)) / sizeof(REAL)))
#define PARTS (1 + IS_COMPLEX)
#define TILE_ROWS (2 * LANES / PARTS)
#define TILE_COLUMNS (4 / PARTS)

/* The tile's first `done` rows belong to the tile above, and only its first `columns` exist. */
static SS_ALWAYS_INLINE void Typed(update_tile)(int32_t done, int32_t columns, int32_t depth,
                                                const T *a, const T *b, int64_t a_stride, T *c,
                                                int64_t c_stride, bool overwrite) {
  Typed(vector) sum[4][2] = {{{0}}};
  const int32_t last = columns * PARTS - 1;
  const int32_t take[4] = {0, SS_MIN(1, last), SS_MIN(2, last), SS_MIN(3, last)};
  for (int32_t k = 0; k < depth; k++) {
    const Typed(vector) *left = (const Typed(vector) *)(a + k * a_stride);
    const REAL *right = (const REAL *)(b + k * a_stride);
#pragma GCC unroll 4
    for (int32_t j = 0; j < 4; j++) {
      sum[j][0] -= left[0] * right[take[j]];
      sum[j][1] -= left[1] * right[take[j]];
    }
  }
#pragma GCC unroll 4
  for (int32_t j = 0; j < TILE_COLUMNS; j++) {
    if (j >= columns)
      break;
#pragma GCC unroll 2
    for (int32_t half = 0; half < 2; half++) {
      Typed(vector) change = sum[j * PARTS][half];
      Typed(vector) *target = (Typed(vector) *)(c + j * c_stride) + half;
      for (int32_t lane = 0; lane < LANES && IS_COMPLEX; lane++)
        change[lane] += (REAL)(lane % 2 ? -1 : 1) * sum[j * PARTS + IS_COMPLEX][half][lane ^ 1];
      for (int32_t lane = 0; lane < LANES && done > 0 && !overwrite; lane++)
        change[lane] = half * LANES + lane < done * PARTS ? 0 : change[lane];
      if (!overwrite)
        change += *target;
      *target = change;
    }
  }
}

SS_VECTORIZED static void Typed(update_small)(int32_t rows, int32_t columns, int32_t depth,
                                              const T *a, int64_t a_stride, T *c, int64_t c_stride,
                                              bool overwrite) {
  if (rows < TILE_ROWS) {
    for (int32_t j = 0; j < columns; j++)
      for (int32_t i = j; i < rows; i++) {
        T sum = overwrite ? 0 : c[i + j * c_stride];
        for (int32_t k = 0; k < depth; k++)
          sum -= a[i + k * a_stride] * CONJ(a[j + k * a_stride]);
        c[i + j * c_stride] = sum;
      }
    return;
  }
  for (int32_t j = 0; j < columns; j += TILE_COLUMNS) {
    const int32_t width = SS_MIN(TILE_COLUMNS, columns - j);
    int32_t i = j;
    for (; i + TILE_ROWS <= rows && width == TILE_COLUMNS; i += TILE_ROWS)
      Typed(update_tile)(0, TILE_COLUMNS, depth, a + i, a + j, a_stride, c + i + j * c_stride,
                         c_stride, overwrite);
    for (; i < rows; i += TILE_ROWS) {
      const int32_t top = SS_MIN(i, rows - TILE_ROWS);
      Typed(update_tile)(i - top, width, depth, a + top, a + j, a_stride, c + top + j * c_stride,
                         c_stride, overwrite);
    }
  }
}

static void Typed(update)(int32_t rows, int32_t columns, int32_t depth, const void *a,
                          int32_t a_stride, void *c, int32_t c_stride, bool overwrite) {
  const int64_t cached = 96 * 1024; /* bytes of A that stay near the core between passes */
  if (columns <= 8 || (int64_t)rows * depth * (int64_t)sizeof(T) <= cached) {
    Typed(update_small)(rows, columns, depth, a, a_stride, c, c_stride, overwrite);
    return;
  }
  /* Over few columns, the wasted upper triangle costs less than a second call. */
  const int32_t top = 16 * columns > rows ? columns : 0;
  if (top > 0)
    BLAS_HERK(CblasColMajor, CblasLower, CblasNoTrans, top, depth, -1, a, a_stride,
              (REAL)!overwrite, c, c_stride);
  if (rows > top)
    Blas(gemm)(CblasColMajor, CblasNoTrans, CblasConjTrans, rows - top, columns, depth,
               BLAS_SCALAR(-1), (const T *)a + top, a_stride, a, a_stride, BLAS_SCALAR(!overwrite),
               (T *)c + top, c_stride);
}

/* Up to four columns, left-looking. */
SS_VECTORIZED static void Typed(factor_columns)(int32_t rows, int32_t columns, T *a, int64_t stride,
                                                int32_t first_column, ss_tally *tally) {
#pragma GCC unroll 4
  for (int32_t j = 0; j < 4; j++) {
    if (j >= columns)
      break;
    T *column = a + j * stride, multiplier[4] = {0};
    REAL pivot = RE(column[j]);
    for (int32_t k = 0; k < j; k++) {
      multiplier[k] = CONJ(a[j + k * stride]);
      pivot -= RE(a[j + k * stride] * multiplier[k]);
    }
    const REAL diagonal = pivot > 0 && pivot < INFINITY ? (REAL)sqrt((double)pivot) : NAN;
    const REAL inverse = 1 / diagonal;
    tally_pivot(tally, diagonal, first_column + j);
    column[j] = diagonal;
#pragma omp simd
    for (int32_t i = j + 1; i < rows; i++) {
      T value = column[i];
      for (int32_t k = 0; k < j; k++)
        value -= a[i + k * stride] * multiplier[k];
      column[i] = value * inverse;
    }
  }
}

/* The recursive algorithm as a loop: after each step, the last 2^t steps update as many ahead. */
static void Typed(factor)(int32_t rows, int32_t columns, void *panel, int32_t first_column,
                          ss_tally *tally) {
  const int64_t stride = rows;
  T *a = panel;
  for (int32_t j = 0; j < columns; j += 4) {
    const int32_t next = j + 4, depth = next & -next;
    Typed(factor_columns)(rows - j, SS_MIN(4, columns - j), a + j + j * stride, stride,
                          first_column + j, tally);
    if (next < columns)
      Typed(update)(rows - next, SS_MIN(depth, columns - next), depth,
                    a + next + (next - depth) * stride, rows, a + next + next * stride, rows,
                    false);
  }
}

static const ss_front_kernels Typed(kernels) = {Typed(scatter), Typed(extend_add), Typed(factor),
                                                Typed(update)};

#undef LANES
#undef PARTS
#undef TILE_ROWS
#undef TILE_COLUMNS
