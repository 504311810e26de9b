/* Template: the CPU kernel of add_block and pack_block. */

static SS_ALWAYS_INLINE void Typed(add_block_column)(ss_add_block_mode mode,
                                                     const ss_row_map *row_maps, int32_t top,
                                                     int32_t rows, const T *restrict from,
                                                     T *restrict to) {
  if (mode == SS_ADD_BLOCK_PACK) {
    memset(to, 0, (size_t)top * sizeof *to);
    for (int32_t i = top; i < rows; i++)
      to[i] = from[row_maps[i].from];
  } else if (mode == SS_ADD_BLOCK_UNPACK) {
    for (int32_t i = top; i < rows; i++)
      to[row_maps[i].to] += from[i];
  } else {
    for (int32_t i = top; i < rows; i++)
      to[row_maps[i].to] += from[row_maps[i].from];
  }
}

static void Typed(add_block)(const ss_add_block_arguments *task, void *const *buffers) {
  const ss_subblock *subblocks = buffers[SS_ADD_BLOCK_SUBBLOCKS];
  for (const ss_subblock *subblock = subblocks + task->subblock_begin;
       subblock < subblocks + task->subblock_end; subblock++) {
    const ss_row_map *row_maps =
        (const ss_row_map *)buffers[SS_ADD_BLOCK_ROW_MAPS] + subblock->row_maps;
    for (int32_t j = 0, top = 0; j < subblock->columns; j++) {
      while (row_maps[top].row < subblock->first_column + j)
        top++;
      Typed(add_block_column)(task->mode, row_maps, top, subblock->rows,
                              (const T *)buffers[SS_ADD_BLOCK_SOURCE] +
                                  ss_add_block_from(task, subblock, j),
                              (T *)buffers[SS_ADD_BLOCK_TARGET] +
                                  ss_add_block_to(task, subblock, buffers[SS_ADD_BLOCK_MAPS], j));
    }
  }
}
