/* Template: the CPU kernel of carry. */

static SS_ALWAYS_INLINE void Typed(carry_column)(ss_carrying how, const ss_spot *spots, int32_t top,
                                                 int32_t rows, const T *restrict from,
                                                 T *restrict to) {
  if (how == SS_CARRY_PACK) {
    memset(to, 0, (size_t)top * sizeof *to);
    for (int32_t i = top; i < rows; i++)
      to[i] = from[spots[i].from];
  } else if (how == SS_CARRY_UNPACK) {
    for (int32_t i = top; i < rows; i++)
      to[spots[i].to] += from[i];
  } else {
    for (int32_t i = top; i < rows; i++)
      to[spots[i].to] += from[spots[i].from];
  }
}

static void Typed(carry)(const ss_carry_arguments *task, void *const *buffers) {
  const ss_parcel *parcels = buffers[SS_CARRY_PARCELS];
  for (const ss_parcel *parcel = parcels + task->parcel_begin; parcel < parcels + task->parcel_end;
       parcel++) {
    const ss_spot *spots = (const ss_spot *)buffers[SS_CARRY_SPOTS] + parcel->spots;
    for (int32_t j = 0, top = 0; j < parcel->columns; j++) {
      while (spots[top].row < parcel->first_column + j)
        top++;
      Typed(carry_column)(task->how, spots, top, parcel->rows,
                          (const T *)buffers[SS_CARRY_SOURCE] + ss_carry_from(task, parcel, j),
                          (T *)buffers[SS_CARRY_TARGET] +
                              ss_carry_to(task, parcel, buffers[SS_CARRY_MAPS], j));
    }
  }
}
