/* Applies a basis that is given by full tables, as a matrix product with a cell in each lane. */

enum { SS_BLOCK = 8 }; /* sums in flight: enough to hide the latency of a multiply-add */

SS_INLINE void ss_multiply_rows(const starsolve_real *table, int32_t rows, int32_t row_stride,
                                int32_t columns, int32_t column_stride, const ss_vector *from,
                                ss_vector *to, _Bool adds) {
  ss_vector sums[SS_BLOCK];
  SS_UNROLL
  for (int32_t i = 0; i < rows; i++)
    sums[i] = adds ? to[i] : (ss_vector){0};
  SS_KEEP_LOOP
  for (int64_t j = 0; j < columns; j++) {
    SS_UNROLL
    for (int32_t i = 0; i < rows; i++)
      sums[i] += table[i * row_stride + j * column_stride] * from[j];
  }
  SS_UNROLL
  for (int32_t i = 0; i < rows; i++)
    to[i] = sums[i];
}

/* to = table from, or to += that. */
SS_INLINE void ss_multiply(const starsolve_real *table, int32_t rows, int32_t row_stride,
                           int32_t columns, int32_t column_stride, const ss_vector *from,
                           ss_vector *to, _Bool adds) {
  const int64_t whole = rows - rows % SS_BLOCK;
  SS_KEEP_LOOP
  for (int64_t i = 0; i < whole; i += SS_BLOCK)
    ss_multiply_rows(table + i * row_stride, SS_BLOCK, row_stride, columns, column_stride, from,
                     to + i, adds);
  ss_multiply_rows(table + whole * row_stride, rows % SS_BLOCK, row_stride, columns, column_stride,
                   from, to + whole, adds);
}

SS_INLINE void ss_read_dense(const ss_field *field, ss_cell_batch *batch,
                             const ss_nodal_values *nodes, ss_vector *arrays) {
  void *const *tables = batch->call->tables[field->number];
  ss_gather(field, nodes, 0, field->nodes, batch->scratch);
  if (field->value_at >= 0)
    ss_multiply(tables[0], field->value_size * SS_POINTS, field->nodes, field->nodes, 1,
                batch->scratch, arrays + field->values, 0);
  if (field->derivative_at >= 0)
    ss_multiply(tables[1], field->derivative_size * SS_POINTS, field->nodes, field->nodes, 1,
                batch->scratch, arrays + field->derivatives[0], 0);
}

SS_INLINE void ss_write_dense(const ss_field *field, ss_cell_batch *batch,
                              const ss_nodal_values *nodes, const ss_vector *arrays) {
  void *const *tables = batch->call->tables[field->number];
  if (field->value_at >= 0)
    ss_multiply(tables[0], field->nodes, 1, field->value_size * SS_POINTS, field->nodes,
                arrays + field->values, batch->scratch, 0);
  if (field->derivative_at >= 0)
    ss_multiply(tables[1], field->nodes, 1, field->derivative_size * SS_POINTS, field->nodes,
                arrays + field->derivatives[0], batch->scratch, field->value_at >= 0);
  ss_scatter(field, nodes, 0, field->nodes, batch->scratch);
}
