/* The fused kernel: a loop over batches of cells, vectorized across the cells of a batch
 * (Kronbichler and Kormann). SS_INPUTS(step, ...) calls step(field, ...) for each input, and
 * SS_OUTPUTS for each output. */

/* For SS_SEPARATE. An array's index is a constant, so that the axis is one too. */
SS_INLINE void ss_move_separately(const ss_field *field, ss_cell_batch *batch,
                                  const ss_nodal_values *nodes, ss_vector *arrays, int32_t axis) {
  if (axis >= SS_AXES || (axis < 0 ? field->value_at : field->derivative_at) < 0)
    return;
  ss_vector *array = arrays + (axis < 0 ? field->values : field->derivatives[axis]);
  if (field->number < SS_INPUT_COUNT)
    ss_interpolate(field, batch, nodes, axis, array, 0, 0);
  else
    ss_integrate(field, batch, nodes, axis, array, 0, 0);
}

SS_INLINE void ss_move_all_separately(const ss_field *field, ss_cell_batch *batch,
                                      const ss_nodal_values *nodes, ss_vector *arrays) {
  ss_move_separately(field, batch, nodes, arrays, -1);
  ss_move_separately(field, batch, nodes, arrays, 0);
  ss_move_separately(field, batch, nodes, arrays, 1);
  ss_move_separately(field, batch, nodes, arrays, 2);
}

SS_INLINE void ss_open_cells(const ss_field *field, ss_cell_batch *batch) {
  if (SS_IS(field, SS_TRILINEAR))
    ss_read_corners(field, batch);
  if (SS_IS(field, SS_TRILINEAR) || SS_IS(field, SS_IN_PLACE))
    return;
  SS_KEEP_LOOP
  for (int32_t c = 0; c < field->components; c++) {
    const ss_nodal_values nodes = ss_nodal_values_of(field, batch, c);
    ss_vector *arrays = batch->scratch + c * field->step;
    if (SS_IS(field, SS_COLLOCATED))
      ss_interpolate(field, batch, &nodes, -1, arrays + field->values, field->derivative_at >= 0,
                     arrays + field->derivatives[2]);
    else if (SS_IS(field, SS_SEPARATE))
      ss_move_all_separately(field, batch, &nodes, arrays);
    else if (SS_IS(field, SS_DENSE))
      ss_read_dense(field, batch, &nodes, arrays);
    else if (SS_IS(field, SS_COPIED) && field->nodes == 1)
      ss_gather(field, &nodes, 0, 1, arrays + field->values);
    else if (SS_IS(field, SS_COPIED))
      for (int32_t z = 0; z < SS_LAYERS; z++)
        ss_gather(field, &nodes, z * SS_LAYER, SS_LAYER, arrays + field->values + z * SS_PITCH);
  }
}

SS_INLINE void ss_close_cells(const ss_field *field, ss_cell_batch *batch) {
  if (SS_IS(field, SS_TRILINEAR)) {
    ss_write_corners(field, batch);
    return;
  }
  SS_KEEP_LOOP
  for (int32_t c = 0; c < field->components; c++) {
    const ss_nodal_values nodes = ss_nodal_values_of(field, batch, c);
    ss_vector *arrays = batch->scratch + c * field->step;
    if (SS_IS(field, SS_COLLOCATED))
      ss_integrate(field, batch, &nodes, -1, arrays + field->values, field->derivative_at >= 0,
                   arrays + field->derivatives[2]);
    else if (SS_IS(field, SS_SEPARATE))
      ss_move_all_separately(field, batch, &nodes, arrays);
    else if (SS_IS(field, SS_DENSE))
      ss_write_dense(field, batch, &nodes, arrays);
    else if (SS_IS(field, SS_COPIED))
      for (int32_t z = 0; z < SS_LAYERS; z++)
        ss_scatter(field, &nodes, z * SS_LAYER, SS_LAYER, arrays + field->values + z * SS_PITCH);
  }
}

/* Where number k of a component's value is, at point `at` of layer z. */
SS_INLINE ss_vector *ss_value(const ss_field *field, const ss_cell_batch *batch, int32_t c,
                              int32_t k, int64_t z, int64_t at) {
  const _Bool constant = field->method <= SS_COPIED && field->nodes == 1;
  if (SS_IS(field, SS_IN_PLACE))
    return (ss_vector *)batch->call->data[field->number].values +
           (batch->number * field->components + c) * field->nodes +
           (constant ? 0 : z * SS_LAYER + at);
  return batch->scratch + field->values + c * field->step + k * SS_POINTS +
         (constant ? 0 : z * SS_PITCH + at);
}

SS_INLINE ss_vector *ss_derivative(const ss_field *field, const ss_cell_batch *batch, int32_t c,
                                   int32_t k, int64_t z, int64_t at) {
  return batch->scratch + field->derivatives[k] + c * field->step + z * field->pitches[k] + at;
}

SS_INLINE void ss_read_point(const ss_field *field, const ss_cell_batch *batch, int64_t x,
                             int64_t y, int64_t z, ss_vector *in) {
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    if (SS_IS(field, SS_TRILINEAR)) {
      ss_read_trilinear(field, batch, c, x, in);
      continue;
    }
    SS_UNROLL
    for (int32_t k = 0; k < field->value_size; k++)
      in[field->value_at + c * field->value_size + k] =
          *ss_value(field, batch, c, k, z, y * SS_LINE + x);
    SS_UNROLL
    for (int32_t k = 0; k < field->derivative_size; k++)
      in[field->derivative_at + c * field->derivative_size + k] =
          *ss_derivative(field, batch, c, k, z, y * SS_LINE + x);
  }
}

SS_INLINE void ss_write_point(const ss_field *field, ss_cell_batch *batch, int64_t x, int64_t y,
                              int64_t z, const ss_vector *out) {
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    if (SS_IS(field, SS_TRILINEAR)) {
      ss_write_trilinear(field, batch, c, x, out);
      continue;
    }
    SS_UNROLL
    for (int32_t k = 0; k < field->value_size; k++)
      *ss_value(field, batch, c, k, z, y * SS_LINE + x) =
          out[field->value_at + c * field->value_size + k];
    SS_UNROLL
    for (int32_t k = 0; k < field->derivative_size; k++)
      *ss_derivative(field, batch, c, k, z, y * SS_LINE + x) =
          out[field->derivative_at + c * field->derivative_size + k];
  }
}

/* The point function is scalar code. The compiler turns this loop into one pass of vector code if
 * it can, and the arrays into registers. */
SS_INLINE ss_vector ss_point_in_lanes(const starsolve_real *parameters, const ss_vector *in,
                                      ss_vector *out) {
  ss_vector dot;
  SS_KEEP_LOOP
  for (int32_t lane = 0; lane < SS_LANES; lane++) {
    starsolve_real given[SS_IN_SIZE + 1], made[SS_OUT_SIZE + 1];
    SS_UNROLL
    for (int32_t k = 0; k < SS_IN_SIZE; k++)
      given[k] = ((const starsolve_real *)&in[k])[lane];
    ((starsolve_real *)&dot)[lane] = ss_point(parameters, given, made);
    SS_UNROLL
    for (int32_t k = 0; k < SS_OUT_SIZE; k++)
      ((starsolve_real *)&out[k])[lane] = made[k];
  }
  return dot;
}

SS_INLINE ss_vector ss_run_line(ss_cell_batch *batch, int32_t y, int32_t z) {
  const starsolve_real weight =
      (SS_AXES > 1 ? ss_weights[y] : 1) * (SS_AXES > 2 ? ss_weights[z] : 1);
  ss_vector dot = {0};
  SS_INPUTS(ss_prefetch_nodes, batch, z * SS_LINES + y);
  SS_OUTPUTS(ss_prefetch_nodes, batch, z * SS_LINES + y);
  SS_INPUTS(ss_open_line, batch, y, z);
  SS_OUTPUTS(ss_clear_terms, batch, SS_U);
  SS_KEEP_LOOP
  for (int64_t x = 0; x < SS_LINE; x++) {
    ss_vector in[SS_IN_SIZE + 1], out[SS_OUT_SIZE + 1];
    ss_prefetch(batch);
    SS_INPUTS(ss_read_point, batch, x, y, z, in);
    if (SS_WEIGHT_AT >= 0)
      in[SS_WEIGHT_AT] = weight * ss_weights[x] - (ss_vector){0};
    dot += ss_point_in_lanes(batch->parameters, in, out);
    SS_OUTPUTS(ss_write_point, batch, x, y, z, out);
  }
  SS_OUTPUTS(ss_close_line, batch, y, z);
  return dot;
}

SS_EXPORT double ss_entry(const ss_cpu_call *restrict call, void *restrict scratch) {
  ss_vector corners[SS_CORNER_FIELDS * SS_TRILINEAR_SIZE + 1];
  /* The compiler knows that a copy can be read in every lane, also under a condition. */
  starsolve_real parameters[SS_PARAMETERS];
  __builtin_memcpy(parameters, call->parameters, sizeof parameters);
  double total = 0;
  for (int64_t cell = call->first; cell < call->last; cell += SS_LANES) {
    ss_cell_batch batch = {.call = call,
                           .number = cell / SS_LANES,
                           .parameters = parameters,
                           .scratch = scratch,
                           .corners = corners};
    batch.next = batch.number + (cell + SS_LANES < call->prefetch_end);
    batch.count = call->last - cell < SS_LANES ? (int32_t)(call->last - cell) : SS_LANES;
    batch.ahead = (const char *)call->data[SS_STREAM].values +
                  (batch.number + (batch.next - batch.number) * SS_STREAM_LEAD) * SS_STREAM_BYTES;
    ss_vector dot = {0};
    SS_INPUTS(ss_open_cells, &batch);
    SS_OUTPUTS(ss_clear_terms, &batch, 0);
    SS_KEEP_LOOP
    for (int32_t z = 0; z < SS_LAYERS; z++) {
      SS_INPUTS(ss_open_layer, &batch, z);
      SS_KEEP_LOOP
      for (int32_t y = 0; y < SS_LINES; y++)
        dot += ss_run_line(&batch, y, z);
      SS_OUTPUTS(ss_close_layer, &batch, z);
    }
    if (batch.count < SS_LANES) {
      SS_OUTPUTS(ss_mask_idle_lanes, &batch);
    }
    SS_OUTPUTS(ss_close_cells, &batch);
    SS_UNROLL
    for (int32_t lane = 0; lane < SS_LANES; lane++)
      total += SS_GIVES_DOT && lane < batch.count ? dot[lane] : 0;
  }
  return total;
}
