/* Sum factorization: a tensor basis is applied one direction at a time, each by the even-odd
 * decomposition (Solomonoff). A line stays in registers from its loads to its stores, so a
 * contraction may overwrite its input. */

/* A table of `rows` by `columns`, or the transpose of one. Reversing both its rows and its columns
 * multiplies it by `parity`. */
typedef struct {
  const double *entries;
  int32_t rows, columns, row_stride, column_stride, parity;
} ss_matrix_1d;

SS_INLINE ss_matrix_1d ss_transposed(ss_matrix_1d table) {
  return (ss_matrix_1d){table.entries,       table.columns,    table.rows,
                        table.column_stride, table.row_stride, table.parity};
}

/* From the nodes to the points along `axis`, for the derivative along `derivative`, or -1. */
SS_INLINE ss_matrix_1d ss_from_nodes(const ss_field *field, int32_t axis, int32_t derivative) {
  return (ss_matrix_1d){axis == derivative ? field->differentiation : field->interpolation,
                        SS_LINE,
                        field->nodes_1d,
                        field->nodes_1d,
                        1,
                        axis == derivative ? -1 : 1};
}

SS_INLINE ss_matrix_1d ss_from_points(const ss_field *field) {
  return (ss_matrix_1d){field->collocated, SS_LINE, SS_LINE, SS_LINE, 1, -1};
}

/* The even (sign 1) or the odd (sign -1) part of an entry. */
SS_INLINE starsolve_real ss_even_odd_entry(ss_matrix_1d table, int32_t row, int32_t column,
                                           int32_t sign) {
  const double *entries = table.entries + row * table.row_stride;
  return (starsolve_real)((entries[column * table.column_stride] +
                           sign * entries[(table.columns - 1 - column) * table.column_stride]) /
                          2);
}

/* to = table from, or to += that. The even and the odd part of a line each meet a quarter of the
 * table, which halves the products. */
SS_INLINE void ss_contract(ss_matrix_1d table, const ss_vector *from, int32_t from_stride,
                           ss_vector *to, int32_t to_stride, _Bool adds) {
  const int32_t pairs = table.columns / 2, halves = table.columns - pairs;
  ss_vector even[SS_LONGEST / 2 + 1], odd[SS_LONGEST / 2 + 1];
  SS_UNROLL
  for (int32_t j = 0; j < pairs; j++) {
    const ss_vector low = from[j * from_stride], high = from[(table.columns - 1 - j) * from_stride];
    even[j] = low + high;
    odd[j] = low - high;
  }
  if (halves > pairs)
    even[pairs] = from[pairs * from_stride];
  SS_UNROLL
  for (int32_t i = 0; i < (table.rows + 1) / 2; i++) {
    ss_vector a = ss_even_odd_entry(table, i, 0, 1) * even[0], b = {0};
    SS_UNROLL
    for (int32_t j = 1; j < halves; j++)
      a += ss_even_odd_entry(table, i, j, 1) * even[j];
    SS_UNROLL
    for (int32_t j = 0; j < pairs; j++)
      b = j == 0 ? ss_even_odd_entry(table, i, j, -1) * odd[j]
                 : b + ss_even_odd_entry(table, i, j, -1) * odd[j];
    ss_vector *low = &to[i * to_stride], *high = &to[(table.rows - 1 - i) * to_stride];
    const _Bool middle = 2 * i + 1 == table.rows;
    const ss_vector first = !middle ? a + b : table.parity > 0 ? a : b;
    const ss_vector second = table.parity > 0 ? a - b : b - a;
    *low = adds ? *low + first : first;
    if (!middle)
      *high = adds ? *high + second : second;
  }
}

/* The same along the first axis of a layer of `lines` lines. */
SS_INLINE void ss_along_lines(ss_cell_batch *batch, ss_matrix_1d table, int32_t lines,
                              const ss_vector *from, ss_vector *to, _Bool adds) {
  SS_KEEP_LOOP
  for (int32_t j = 0; j < lines; j++) {
    ss_prefetch(batch);
    ss_contract(table, from + j * table.columns, 1, to + j * table.rows, 1, adds);
  }
}

/* Along the second axis of a layer whose lines have SS_LINE items. */
SS_INLINE void ss_across_lines(ss_cell_batch *batch, ss_matrix_1d table, const ss_vector *from,
                               ss_vector *to, _Bool adds) {
  SS_KEEP_LOOP
  for (int32_t i = 0; i < SS_LINE; i++) {
    ss_prefetch(batch);
    ss_contract(table, from + i, SS_LINE, to + i, SS_LINE, adds);
  }
}

/* Fills `to` with the values at the points, or with the derivative along axis `derivative`. If
 * `differentiates`, it also fills the component's array `third` with their derivative along the
 * third axis.
 */
SS_INLINE void ss_interpolate(const ss_field *field, ss_cell_batch *batch,
                              const ss_nodal_values *nodes, int32_t derivative, ss_vector *to,
                              _Bool differentiates, ss_vector *third) {
  const int32_t size = field->nodes_1d, lines = SS_AXES > 1 ? size : 1,
                layers = SS_AXES > 2 ? size : 1;
  ss_vector *gathered = batch->scratch, *halfway = gathered + size * lines;
  SS_KEEP_LOOP
  for (int32_t k = 0; k < layers; k++) {
    ss_vector *layer = to + k * SS_PITCH;
    ss_gather(field, nodes, k * lines * size, lines * size, field->identity ? layer : gathered);
    if (!field->identity)
      ss_along_lines(batch, ss_from_nodes(field, 0, derivative), lines, gathered,
                     SS_AXES > 1 ? halfway : layer, 0);
    if (!field->identity && SS_AXES > 1)
      ss_across_lines(batch, ss_from_nodes(field, 1, derivative), halfway, layer, 0);
  }
  if (SS_AXES < 3)
    return;
  SS_KEEP_LOOP
  for (int32_t i = 0; i < SS_LAYER; i++) {
    ss_prefetch(batch);
    if (!field->identity)
      ss_contract(ss_from_nodes(field, 2, derivative), to + i, SS_PITCH, to + i, SS_PITCH, 0);
    if (differentiates)
      ss_contract(ss_from_points(field), to + i, SS_PITCH, third + i, SS_PITCH, 0);
  }
}

/* The transpose, which overwrites `from`. */
SS_INLINE void ss_integrate(const ss_field *field, ss_cell_batch *batch,
                            const ss_nodal_values *nodes, int32_t derivative, ss_vector *from,
                            _Bool differentiates, const ss_vector *third) {
  const int32_t size = field->nodes_1d, lines = SS_AXES > 1 ? size : 1,
                layers = SS_AXES > 2 ? size : 1;
  ss_vector *sums = batch->scratch, *halfway = sums + size * lines;
  const int32_t columns = SS_AXES > 2 ? SS_LAYER : 0;
  SS_KEEP_LOOP
  for (int32_t i = 0; i < columns; i++) {
    ss_prefetch(batch);
    if (differentiates)
      ss_contract(ss_transposed(ss_from_points(field)), third + i, SS_PITCH, from + i, SS_PITCH, 1);
    if (!field->identity)
      ss_contract(ss_transposed(ss_from_nodes(field, 2, derivative)), from + i, SS_PITCH, from + i,
                  SS_PITCH, 0);
  }
  SS_KEEP_LOOP
  for (int32_t k = 0; k < layers; k++) {
    const ss_vector *layer = from + k * SS_PITCH;
    if (!field->identity && SS_AXES > 1)
      ss_across_lines(batch, ss_transposed(ss_from_nodes(field, 1, derivative)), layer, halfway, 0);
    if (!field->identity)
      ss_along_lines(batch, ss_transposed(ss_from_nodes(field, 0, derivative)), lines,
                     SS_AXES > 1 ? halfway : layer, sums, 0);
    ss_scatter(field, nodes, k * lines * size, lines * size, field->identity ? layer : sums);
  }
}

/* The derivatives within layer `z`, made just before the point function reads them. */
SS_INLINE void ss_open_layer(const ss_field *field, ss_cell_batch *batch, int32_t z) {
  if (!SS_IS(field, SS_COLLOCATED) || field->derivative_at < 0)
    return;
  SS_KEEP_LOOP
  for (int32_t c = 0; c < field->components; c++) {
    ss_vector *arrays = batch->scratch + c * field->step;
    const ss_vector *layer = arrays + field->values + z * SS_PITCH;
    ss_along_lines(batch, ss_from_points(field), SS_LINES, layer, arrays + field->derivatives[0],
                   0);
    if (SS_AXES > 1)
      ss_across_lines(batch, ss_from_points(field), layer, arrays + field->derivatives[1], 0);
  }
}

SS_INLINE void ss_close_layer(const ss_field *field, ss_cell_batch *batch, int32_t z) {
  if (!SS_IS(field, SS_COLLOCATED) || field->derivative_at < 0)
    return;
  const ss_matrix_1d table = ss_transposed(ss_from_points(field));
  SS_KEEP_LOOP
  for (int32_t c = 0; c < field->components; c++) {
    ss_vector *arrays = batch->scratch + c * field->step;
    ss_vector *layer = arrays + field->values + z * SS_PITCH;
    ss_along_lines(batch, table, SS_LINES, arrays + field->derivatives[0], layer,
                   field->value_at >= 0);
    if (SS_AXES > 1)
      ss_across_lines(batch, table, arrays + field->derivatives[1], layer, 1);
  }
}
