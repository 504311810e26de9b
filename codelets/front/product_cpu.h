/* Template: the products that update a front. */

/* Our own product, for operands too small to repay BLAS's packing and its lock. A register tile is
 * two vectors of rows by four real numbers of B: four columns, or two complex ones. */
typedef REAL Typed(vector) __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));
#define LANES ((int32_t)(sizeof(Typed(vector)) / sizeof(REAL)))
#define PARTS (1 + IS_COMPLEX)
#define TILE_ROWS (2 * LANES / PARTS)
#define TILE_COLUMNS (4 / PARTS)

/* The tile's first `done` rows belong to the tile above, and only its first `columns` exist. */
static SS_ALWAYS_INLINE void Typed(update_tile)(int32_t done, int32_t columns, int32_t depth,
                                                const T *a, const T *b, int64_t a_stride,
                                                int64_t b_stride, T *c, int64_t c_stride,
                                                bool overwrite) {
  Typed(vector) sum[4][2] = {{{0}}};
  const int32_t last = columns * PARTS - 1;
  const int32_t take[4] = {0, SS_MIN(1, last), SS_MIN(2, last), SS_MIN(3, last)};
  for (int32_t k = 0; k < depth; k++) {
    const Typed(vector) *left = (const Typed(vector) *)(a + k * a_stride);
    const REAL *right = (const REAL *)(b + k * b_stride);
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

SS_VECTORIZED static void Typed(update_small)(const ss_product *product) {
  const int32_t rows = product->rows, columns = product->columns, depth = product->depth;
  const int64_t a_stride = product->a_stride, b_stride = product->b_stride;
  const int64_t c_stride = product->c_stride;
  const bool overwrite = product->overwrite, lower = product->lower;
  const T *a = product->a, *b = product->b;
  T *c = product->c;
  if (rows < TILE_ROWS) {
    for (int32_t j = 0; j < columns; j++)
      for (int32_t i = lower ? j : 0; i < rows; i++) {
        T sum = overwrite ? 0 : c[i + j * c_stride];
        for (int32_t k = 0; k < depth; k++)
          sum -= a[i + k * a_stride] * CONJ(b[j + k * b_stride]);
        c[i + j * c_stride] = sum;
      }
    return;
  }
  for (int32_t j = 0; j < columns; j += TILE_COLUMNS) {
    const int32_t width = SS_MIN(TILE_COLUMNS, columns - j);
    int32_t i = lower ? j : 0;
    for (; i + TILE_ROWS <= rows && width == TILE_COLUMNS; i += TILE_ROWS)
      Typed(update_tile)(0, TILE_COLUMNS, depth, a + i, b + j, a_stride, b_stride,
                         c + i + j * c_stride, c_stride, overwrite);
    for (; i < rows; i += TILE_ROWS) {
      const int32_t top = SS_MIN(i, rows - TILE_ROWS);
      Typed(update_tile)(i - top, width, depth, a + top, b + j, a_stride, b_stride,
                         c + top + j * c_stride, c_stride, overwrite);
    }
  }
}

/* The product for C's rows from `top` to before `end`, in `columns` columns from `left`. */
static void Typed(update_by_blas)(const ss_product *product, int32_t top, int32_t end, int32_t left,
                                  int32_t columns) {
  if (end > top)
    Blas(gemm)(CblasColMajor, CblasNoTrans, CblasConjTrans, end - top, columns, product->depth,
               BLAS_SCALAR(-1), (const T *)product->a + top, product->a_stride,
               (const T *)product->b + left, product->b_stride, BLAS_SCALAR(!product->overwrite),
               (T *)product->c + top + (int64_t)left * product->c_stride, product->c_stride);
}

static void Typed(product)(const ss_product *product) {
  const int64_t cached = 96 * 1024; /* bytes of A that stay near the core between passes */
  const int32_t rows = product->rows, columns = product->columns, strip = 64;
  if (columns <= 8 || (int64_t)rows * product->depth * (int64_t)sizeof(T) <= cached) {
    Typed(update_small)(product);
    return;
  }
  /* Over few columns, the wasted upper triangle costs less than further calls. */
  const int32_t top = product->lower && 16 * columns > rows ? columns : 0;
  if (top > 0 && product->a == product->b)
    BLAS_HERK(CblasColMajor, CblasLower, CblasNoTrans, top, product->depth, -1, product->a,
              product->a_stride, (REAL)!product->overwrite, product->c, product->c_stride);
  for (int32_t j = 0; j < top && product->a != product->b; j += strip)
    Typed(update_by_blas)(product, j, top, j, SS_MIN(strip, top - j));
  Typed(update_by_blas)(product, top, rows, 0, columns);
}

/* Goes through copies of B that have the signs, or are conjugated. Not inlined, for their size. */
SS_VECTORIZED __attribute__((noinline)) static void
Typed(update_packed)(ss_form form, const ss_pivot_record *records, const ss_product *whole) {
  enum { COLUMNS = 256, DEPTH = 2048 / sizeof(T) };
  T packed[COLUMNS * DEPTH];
  for (int32_t j = 0; j < whole->columns; j += COLUMNS)
    for (int32_t k = 0; k < whole->depth; k += DEPTH) {
      const int32_t top = whole->lower ? j : 0;
      ss_product part = *whole;
      part.rows -= top;
      part.columns = part.b_stride = SS_MIN(COLUMNS, whole->columns - j);
      part.depth = SS_MIN((int32_t)DEPTH, whole->depth - k);
      part.a = (const T *)whole->a + top + (int64_t)k * whole->a_stride;
      part.b = packed;
      part.c = (T *)whole->c + top + (int64_t)j * whole->c_stride;
      part.overwrite = whole->overwrite && k == 0;
      for (int64_t l = 0; l < part.depth; l++) {
        const T *from = (const T *)whole->b + j + (k + l) * whole->b_stride;
        const REAL sign = form == SS_LDLT ? 1 : records[k + l].sign;
#pragma omp simd
        for (int32_t i = 0; i < part.columns; i++)
          packed[i + l * part.columns] = form == SS_LDLT ? CONJ(from[i]) : sign * from[i];
      }
      Typed(product)(&part);
    }
}

static void Typed(update)(ss_form form, const ss_pivot_record *records, const ss_product *product) {
  bool packs = form == SS_LDLT;
  for (int32_t k = 0; form == SS_LDLH && k < product->depth && !packs; k++)
    packs = records[k].sign < 0;
  if (packs)
    Typed(update_packed)(form, records, product);
  else
    Typed(product)(product);
}

#undef LANES
#undef PARTS
#undef TILE_ROWS
#undef TILE_COLUMNS
