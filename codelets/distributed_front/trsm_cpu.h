/* Template: the CPU kernel of the triangular solve for a slice, SS_STEP columns at a time. */

static void Typed(trsm_side)(const ss_trsm_arguments *task, int32_t side, const T *diagonal,
                             T *slice, ss_pivot_record *records) {
  const ss_front_kernels *kernels = ss_front_kernels_for(task->common.scalar);
  const ss_form form = task->common.form;
  const int32_t rows = task->rows, order = task->columns;
  for (int32_t j = 0; j < order; j += SS_STEP) {
    const int32_t count = SS_MIN(SS_STEP, order - j);
    const T *tile = diagonal + j * ((int64_t)order + 1);
    T *columns = slice + (int64_t)j * rows;
    if (form == SS_CHOLESKY)
      Blas(trsm)(CblasColMajor, CblasRight, CblasLower, CblasConjTrans, CblasNonUnit, rows, count,
                 BLAS_SCALAR(1), tile, order, columns, rows);
    else
      kernels->divide(form, side, rows, count, tile, order, columns, rows, records + j);
    const ss_update_arguments trail = ss_trsm_trail(task, j / SS_STEP);
    if (trail.columns > 0)
      kernels->update(form, (const ss_pivot_record *)(diagonal + trail.records),
                      &(ss_product){rows, trail.columns, trail.depth, slice + trail.a.offset,
                                    diagonal + trail.b.offset, slice + trail.c.offset, rows, order,
                                    rows, false, false});
  }
}

static void Typed(trsm)(const ss_trsm_arguments *task, void *const *buffers) {
  const int32_t sides = ss_form_sides(task->common.form), order = task->columns;
  ss_pivot_record *records = NULL;
  if (task->common.form != SS_CHOLESKY) {
    records =
        (ss_pivot_record *)((T *)buffers[sides] + ss_records_start((int64_t)task->rows * order));
    memcpy(records, (const T *)buffers[0] + ss_records_start((int64_t)order * order),
           (size_t)order * sizeof *records);
  }
  for (int32_t side = 0; side < sides; side++)
    Typed(trsm_side)(task, side, buffers[sides - 1 - side], buffers[sides + side], records);
}
