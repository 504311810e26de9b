/* The element restriction and its transpose: gathers an operand's values into vectors with a
 * cell in each lane, and scatters them back with addition.
 *
 * Lanes move one by one, which needs no particular instructions, and is right when two cells of
 * a batch share a node. */

/* One component of one operand, for the cells in hand. */
typedef struct {
  starsolve_real *values;
  const ss_indices *indices;
  int64_t starts[SS_LANES], node_stride;
  int32_t count;
} ss_nodal_values;

SS_INLINE int32_t ss_index_count(const ss_field *field) {
  return field->nodes * (field->index_each ? field->components : 1);
}

SS_INLINE const ss_indices *ss_batch_indices(const ss_field *field, const ss_cell_batch *batch) {
  return (const ss_indices *)batch->call->data[field->number].indices +
         batch->number * ss_index_count(field);
}

SS_INLINE void ss_prefetch_values(const ss_field *field, const ss_operand_data *data,
                                  const uint32_t *index) {
  const int32_t arrays = field->planar ? field->components : 1;
  SS_KEEP_LOOP
  for (int32_t c = 0; c < arrays; c++) {
    const starsolve_real *values = (starsolve_real *)data->values + c * data->component_stride;
    SS_UNROLL
    for (int32_t lane = 0; lane < SS_LANES; lane++)
      __builtin_prefetch(&values[index[lane] & SS_INDEX_MASK], 0, 2);
  }
}

/* Asks for a share of the values that the next batch will touch, once for each line of points.
 * Processors do not foresee them, and would wait for one after another. Nodes along a line mostly
 * lie together, so a few of each line are enough, counting from its end. */
SS_INLINE void ss_prefetch_nodes(const ss_field *field, const ss_cell_batch *batch, int32_t line) {
  if (field->samples == 0)
    return;
  const ss_operand_data *data = batch->call->data;
  const int32_t count = ss_index_count(field), lines = SS_LAYERS * SS_LINES;
  const int32_t length = field->nodes_1d > 0 ? field->nodes_1d : 1, runs = count / length;
  const int32_t per_line = (runs + lines - 1) / lines;
  const int32_t end = (line + 1) * per_line < runs ? (line + 1) * per_line : runs;
  const ss_indices *next = (const ss_indices *)data[field->number].indices + batch->next * count;
  SS_KEEP_LOOP
  for (int32_t run = line * per_line; run < end; run++) {
    SS_UNROLL
    for (int32_t at = 0; at < length * (int32_t)sizeof(ss_indices); at += 64)
      __builtin_prefetch((const char *)&next[count + run * length] + at, 0, 2);
    SS_UNROLL
    for (int32_t i = 0; i < field->samples; i++) {
      const uint32_t *index =
          (const uint32_t *)&next[(run + 1) * length - 1 - i * (length - 1) / field->samples];
      ss_prefetch_values(field, &data[field->number], index);
      if (field->alias >= 0)
        ss_prefetch_values(field, &data[field->alias], index);
    }
  }
}

/* A batch that is not full writes through a copy of its indices, which skips the idle lanes. */
SS_INLINE void ss_mask_idle_lanes(const ss_field *field, ss_cell_batch *batch) {
  if (!field->indexed)
    return;
  const ss_indices *indices = ss_batch_indices(field, batch);
  ss_indices *copy = (ss_indices *)(batch->scratch + field->spare_indices), idle = {0};
  for (int32_t lane = batch->count; lane < SS_LANES; lane++)
    idle[lane] = INT32_MIN;
  SS_KEEP_LOOP
  for (int32_t n = 0; n < ss_index_count(field); n++)
    copy[n] = indices[n] | idle;
}

SS_INLINE ss_nodal_values ss_nodal_values_of(const ss_field *field, const ss_cell_batch *batch,
                                             int32_t component) {
  const ss_operand_data *data = &batch->call->data[field->number];
  ss_nodal_values nodes = {
      .values = data->values, .node_stride = data->node_stride, .count = batch->count};
  if (field->indexed) {
    const _Bool masked = field->number >= SS_INPUT_COUNT && batch->count < SS_LANES;
    nodes.indices = masked ? (const ss_indices *)(batch->scratch + field->spare_indices)
                           : ss_batch_indices(field, batch);
    if (field->index_each)
      nodes.indices += component * field->nodes;
    else
      nodes.values += component * data->component_stride;
  } else if (field->strided) {
    nodes.values += component * data->component_stride;
    SS_UNROLL
    for (int32_t lane = 0; lane < SS_LANES; lane++)
      nodes.starts[lane] = batch->call->cells[batch->number * SS_LANES + lane] * data->cell_stride;
  } else {
    nodes.values += (batch->number * field->components + component) * field->nodes * SS_LANES;
  }
  return nodes;
}

/* Whether no lane is skipped or negated, as is usual. The indices are then plain offsets. */
SS_INLINE _Bool ss_is_plain(const ss_indices *indices) {
  uint64_t pairs = 0;
  SS_UNROLL
  for (int32_t i = 0; i < SS_LANES / 2; i++) {
    uint64_t pair;
    __builtin_memcpy(&pair, (const char *)indices + i * sizeof pair, sizeof pair);
    pairs |= pair;
  }
  return !(pairs & (uint32_t)~SS_INDEX_MASK * UINT64_C(0x100000001));
}

SS_INLINE ss_vector ss_orient(ss_indices indices, ss_vector value) {
  if (!SS_ORIENTED)
    return value;
  const ss_bits negated = __builtin_convertvector(indices & SS_INDEX_NEGATED, ss_vector) > 0;
  return (ss_vector)(((ss_bits)-value & negated) | ((ss_bits)value & ~negated));
}

/* These two serve all indexed fields, and out of line they have the registers to themselves.
 * Lanes are read as volatile, since taking a vector apart costs more than loading them. */
#define SS_SHARED static __attribute__((noinline))

SS_SHARED void ss_gather_indexed(const starsolve_real *values, const ss_indices *indices,
                                 int64_t count, ss_vector *to) {
  for (int64_t n = 0; n < count; n++) {
    const volatile uint32_t *index = (const uint32_t *)&indices[n];
    if (!SS_ORIENTED && __builtin_expect(ss_is_plain(&indices[n]), 1)) {
#define SS_LANE(lane) values[index[lane]]
      to[n] = (ss_vector){SS_EACH_LANE};
#undef SS_LANE
      continue;
    }
#define SS_LANE(lane) values[index[lane] & SS_INDEX_MASK]
    const ss_vector value = {SS_EACH_LANE};
#undef SS_LANE
    const ss_bits kept = __builtin_convertvector(indices[n], ss_vector) >= 0;
    to[n] = ss_orient(indices[n], (ss_vector)((ss_bits)value & kept));
  }
}

SS_SHARED void ss_scatter_indexed(starsolve_real *values, const ss_indices *indices, int64_t count,
                                  const ss_vector *from) {
  for (int64_t n = 0; n < count; n++) {
    const uint32_t *index = (const uint32_t *)&indices[n];
    if (!SS_ORIENTED && __builtin_expect(ss_is_plain(&indices[n]), 1)) {
      /* All come before the first store, whose address a later load may have to wait for. */
      uint32_t offsets[SS_LANES];
      SS_UNROLL
      for (int32_t lane = 0; lane < SS_LANES; lane++)
        offsets[lane] = ((const volatile uint32_t *)index)[lane];
      SS_UNROLL
      for (int32_t lane = 0; lane < SS_LANES; lane++)
        values[offsets[lane]] += ((const volatile starsolve_real *)&from[n])[lane];
      continue;
    }
    const ss_vector value = ss_orient(indices[n], from[n]);
    SS_UNROLL
    for (int32_t lane = 0; lane < SS_LANES; lane++)
      if (index[lane] <= INT32_MAX)
        values[index[lane] & SS_INDEX_MASK] += value[lane];
  }
}

SS_INLINE ss_vector ss_gather_strided(const ss_nodal_values *nodes, int32_t node) {
  const starsolve_real *values = nodes->values + node * nodes->node_stride;
#define SS_LANE(lane) values[nodes->starts[lane]]
  return (ss_vector){SS_EACH_LANE};
#undef SS_LANE
}

/* `count` nodes from `first` on. */
SS_INLINE void ss_gather(const ss_field *field, const ss_nodal_values *nodes, int32_t first,
                         int32_t count, ss_vector *to) {
  if (field->indexed) {
    ss_gather_indexed(nodes->values, nodes->indices + first, count, to);
    return;
  }
  SS_KEEP_LOOP
  for (int32_t n = first; n < first + count; n++)
    *to++ = field->strided ? ss_gather_strided(nodes, n) : ((const ss_vector *)nodes->values)[n];
}

SS_INLINE void ss_scatter(const ss_field *field, const ss_nodal_values *nodes, int32_t first,
                          int32_t count, const ss_vector *from) {
  if (field->indexed) {
    ss_scatter_indexed(nodes->values, nodes->indices + first, count, from);
    return;
  }
  for (int32_t lane = 0; lane < nodes->count; lane++) {
    starsolve_real *values = nodes->values + nodes->starts[lane] + first * nodes->node_stride;
    SS_KEEP_LOOP
    for (int32_t n = 0; n < count; n++)
      values[n * nodes->node_stride] += from[n][lane];
  }
}
