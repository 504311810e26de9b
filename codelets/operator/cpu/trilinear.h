/* A function of a hexahedron's eight corners, which the geometry most often is.
 *
 * It is kept as the coefficients of 1, x, y, xy, z, xz, yz and xyz. Along a line of points its
 * value and its derivatives are linear in x, so that a point costs one product for each and no
 * memory. */

/* A component's vectors: the coefficients, and then the terms along the present line. */
enum { SS_U = 8, SS_UX, SS_UY, SS_UXY, SS_UZ, SS_UXZ, SS_TRILINEAR_SIZE };

SS_INLINE ss_vector *ss_terms(const ss_field *field, const ss_cell_batch *batch,
                              int32_t component) {
  return batch->corners + (field->corners + component) * SS_TRILINEAR_SIZE;
}

/* From the corners to the coefficients, or the transpose. */
SS_INLINE void ss_butterflies(ss_vector *u, _Bool transposed) {
  SS_UNROLL
  for (int32_t axis = 0; axis < 3; axis++) {
    SS_UNROLL
    for (int32_t n = 0; n < 8; n++)
      if (!(n >> axis & 1)) {
        const ss_vector low = u[n], high = u[n + (1 << axis)];
        u[n] = transposed ? low - high : low + high;
        u[n + (1 << axis)] = transposed ? low + high : high - low;
      }
  }
  SS_UNROLL
  for (int32_t n = 0; n < 8; n++)
    u[n] *= (starsolve_real)0.125;
}

SS_INLINE void ss_read_corners(const ss_field *field, ss_cell_batch *batch) {
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    const ss_nodal_values nodes = ss_nodal_values_of(field, batch, c);
    ss_vector *u = ss_terms(field, batch, c);
    const _Bool packed = !field->indexed && !field->strided;
    if (!packed)
      ss_gather(field, &nodes, 0, 8, batch->scratch);
    SS_UNROLL
    for (int32_t n = 0; n < 8; n++)
      u[n] = (packed ? (const ss_vector *)nodes.values : batch->scratch)[n];
    ss_butterflies(u, 0);
  }
}

SS_INLINE void ss_write_corners(const ss_field *field, ss_cell_batch *batch) {
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    ss_vector *u = ss_terms(field, batch, c);
    ss_butterflies(u, 1);
    SS_UNROLL
    for (int32_t n = 0; n < 8; n++)
      batch->scratch[8 * c + n] = u[n];
  }
  SS_KEEP_LOOP
  for (int32_t c = 0; c < field->components; c++) {
    const ss_nodal_values nodes = ss_nodal_values_of(field, batch, c);
    ss_scatter(field, &nodes, 0, 8, batch->scratch + 8 * c);
  }
}

/* Clears an output's sums from `first` on. */
SS_INLINE void ss_clear_terms(const ss_field *field, ss_cell_batch *batch, int32_t first) {
  if (!SS_IS(field, SS_TRILINEAR))
    return;
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    SS_UNROLL
    for (int32_t n = first; n < SS_TRILINEAR_SIZE; n++)
      ss_terms(field, batch, c)[n] = (ss_vector){0};
  }
}

SS_INLINE void ss_open_line(const ss_field *field, ss_cell_batch *batch, int32_t j, int32_t k) {
  if (!SS_IS(field, SS_TRILINEAR))
    return;
  const starsolve_real y = field->positions[j], z = field->positions[k];
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    ss_vector *u = ss_terms(field, batch, c);
    u[SS_UY] = u[2] + z * u[6];
    u[SS_UXY] = u[3] + z * u[7];
    u[SS_UZ] = u[4] + y * u[6];
    u[SS_UXZ] = u[5] + y * u[7];
    u[SS_UX] = u[1] + z * u[5] + y * u[SS_UXY];
    u[SS_U] = u[0] + z * u[4] + y * u[SS_UY];
  }
}

SS_INLINE void ss_close_line(const ss_field *field, ss_cell_batch *batch, int32_t j, int32_t k) {
  if (!SS_IS(field, SS_TRILINEAR))
    return;
  const starsolve_real y = field->positions[j], z = field->positions[k];
  SS_UNROLL
  for (int32_t c = 0; c < field->components; c++) {
    ss_vector *u = ss_terms(field, batch, c);
    const ss_vector uxy = u[SS_UXY] + y * u[SS_UX];
    ss_vector uy = u[SS_UY];
    if (field->value_at >= 0) {
      uy += y * u[SS_U];
      u[0] += u[SS_U];
      u[4] += z * u[SS_U];
    }
    u[1] += u[SS_UX];
    u[2] += uy;
    u[3] += uxy;
    u[5] += z * u[SS_UX];
    u[6] += z * uy;
    u[7] += z * uxy;
    if (field->derivative_at >= 0) {
      u[4] += u[SS_UZ];
      u[5] += u[SS_UXZ];
      u[6] += y * u[SS_UZ];
      u[7] += y * u[SS_UXZ];
    }
  }
}

SS_INLINE void ss_read_trilinear(const ss_field *field, const ss_cell_batch *batch, int32_t c,
                                 int32_t i, ss_vector *in) {
  const ss_vector *u = ss_terms(field, batch, c);
  const starsolve_real x = field->positions[i];
  if (field->value_at >= 0)
    in[field->value_at + c] = u[SS_U] + x * u[SS_UX];
  if (field->derivative_at >= 0) {
    ss_vector *gradient = in + field->derivative_at + 3 * c;
    gradient[0] = u[SS_UX];
    gradient[1] = u[SS_UY] + x * u[SS_UXY];
    gradient[2] = u[SS_UZ] + x * u[SS_UXZ];
  }
}

SS_INLINE void ss_write_trilinear(const ss_field *field, ss_cell_batch *batch, int32_t c, int32_t i,
                                  const ss_vector *out) {
  ss_vector *u = ss_terms(field, batch, c);
  const starsolve_real x = field->positions[i];
  if (field->value_at >= 0) {
    u[SS_U] += out[field->value_at + c];
    u[SS_UX] += x * out[field->value_at + c];
  }
  if (field->derivative_at >= 0) {
    const ss_vector *gradient = out + field->derivative_at + 3 * c;
    u[SS_UX] += gradient[0];
    u[SS_UY] += gradient[1];
    u[SS_UXY] += x * gradient[1];
    u[SS_UZ] += gradient[2];
    u[SS_UXZ] += x * gradient[2];
  }
}
