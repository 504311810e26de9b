/* Template: the kernels of ss_tile_kernels, on BLAS and LAPACK and the fronts' Cholesky. */

static void Typed(multiply_part)(void *argument, int32_t part) {
  const ss_tile_product p = product_part(*(const ss_tile_product *)argument, part);
  const int32_t depth = p.a_form ? p.a.rows : p.a.columns;
  /* Some BLAS scale C by a beta of 0, which keeps NaN, and none touches it if A is empty. */
  for (int64_t j = 0; p.beta == 0 && j < p.c.columns; j++)
    memset((T *)p.c.values + j * p.c.stride, 0, (size_t)p.c.rows * sizeof(T));
  if (p.a_form == SS_AS_IS && p.b_form == SS_AS_ADJOINT && p.alpha == -1)
    update(p.a, p.b, p.c, false);
  else if (p.c.columns == 1 && p.b_form == SS_AS_IS)
    Blas(gemv)(CblasColMajor, forms[p.a_form], p.a.rows, p.a.columns, BLAS_SCALAR(p.alpha),
               p.a.values, p.a.stride, p.b.values, 1, BLAS_SCALAR(1), p.c.values, 1);
  else
    Blas(gemm)(CblasColMajor, forms[p.a_form], forms[p.b_form], p.c.rows, p.c.columns, depth,
               BLAS_SCALAR(p.alpha), p.a.values, p.a.stride, p.b.values, p.b.stride, BLAS_SCALAR(1),
               p.c.values, p.c.stride);
}

static starsolve_status Typed(multiply)(ss_device_worker *worker, ss_tile_product product) {
  (void)worker;
  ss_parallel_for(product_parts(&product), Typed(multiply_part), &product);
  return STARSOLVE_SUCCESS;
}

static void Typed(trsm)(ss_trsm_kind how, ss_tile t, ss_tile b) {
  const bool right = how == SS_RIGHT_BY_LOWER_ADJOINT;
  const enum CBLAS_UPLO half = ss_trsm_is_upper(how) ? CblasUpper : CblasLower;
  const enum CBLAS_DIAG diagonal = ss_trsm_is_unit(how) ? CblasUnit : CblasNonUnit;
  const enum CBLAS_TRANSPOSE form = ss_trsm_is_adjoint(how) ? CblasConjTrans : CblasNoTrans;
  if (b.columns == 1 && !right)
    Blas(trsv)(CblasColMajor, half, form, diagonal, b.rows, t.values, t.stride, b.values, 1);
  else
    Blas(trsm)(CblasColMajor, right ? CblasRight : CblasLeft, half, form, diagonal, b.rows,
               b.columns, BLAS_SCALAR(1), t.values, t.stride, b.values, b.stride);
}

static starsolve_status Typed(factor)(ss_device_worker *worker, bool pivoted, ss_tile a,
                                      int32_t *pivots, void *workspace, ss_pivot_report *report) {
  /* A pivot that fails is left on the diagonal: LU's as 0, and Cholesky's as NaN. */
  if (pivoted) {
    Lapack(getrf)(LAPACK_COL_MAJOR, a.rows, a.columns, a.values, a.stride, pivots);
  } else {
    ss_front_kernels_for(a.scalar)->factor(a.columns, a.columns, a.values, a.stride, 0,
                                           &SS_EMPTY_TALLY);
    trsm(worker, SS_RIGHT_BY_LOWER_ADJOINT, a, ss_tile_below(a, a.columns));
  }
  (void)workspace;
  *report = (ss_pivot_report){0, -1, false, 0};
  for (int32_t k = 0; k < a.columns && report->failed < 0; k++) {
    const double complex pivot = ((const T *)a.values)[k * ((int64_t)a.stride + 1)];
    const double size = cabs(pivot);
    if (pivoted)
      report->half_turns += ss_half_turns(creal(pivot), cimag(pivot)) + (pivots[k] != k + 1);
    report->overflowed = !isfinite(size);
    if (report->overflowed || size == 0)
      report->failed = k;
    else
      report->log_sum += log(size);
  }
  for (int32_t k = 0; pivoted && k < a.columns; k++)
    ss_trace_swaps(pivots, a.columns, k, pivots + a.columns + 2 * k);
  return STARSOLVE_SUCCESS;
}

static starsolve_status Typed(swap)(ss_device_worker *worker, bool undo, const int32_t *pivots,
                                    int32_t width, ss_tile b) {
  (void)worker;
  for (int64_t j = 0; j < b.columns; j++) {
    T *column = (T *)b.values + j * b.stride;
    for (int32_t turn = 0; turn < width; turn++) {
      const int32_t k = undo ? width - 1 - turn : turn;
      const T value = column[k];
      column[k] = column[pivots[k] - 1];
      column[pivots[k] - 1] = value;
    }
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status Typed(copy)(ss_device_worker *worker, bool add, ss_tile a, ss_tile b) {
  (void)worker;
  for (int64_t j = 0; j < b.columns; j++) {
    const T *from = (const T *)a.values + j * a.stride;
    T *to = (T *)b.values + j * b.stride;
    if (!add)
      memcpy(to, from, (size_t)b.rows * sizeof(T));
    for (int32_t i = 0; add && i < b.rows; i++)
      to[i] += from[i];
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status Typed(conjugate)(ss_device_worker *worker, ss_tile b) {
  (void)worker;
  for (int64_t j = 0; IS_COMPLEX && j < b.columns; j++) {
    T *column = (T *)b.values + j * b.stride;
    for (int32_t i = 0; i < b.rows; i++)
      column[i] = CONJ(column[i]);
  }
  return STARSOLVE_SUCCESS;
}

static const ss_tile_kernels Typed(kernels) = {
    Typed(multiply), herk, trsm, Typed(factor), Typed(swap), Typed(copy), Typed(conjugate)};
