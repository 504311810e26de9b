/* Template: the CPU kernel of residual. */

#define RUN (IS_SINGLE ? 64 : SS_LONG_ROW)
#define WIDE_SCALAR (IS_COMPLEX ? STARSOLVE_C64 : STARSOLVE_F64)

/* The tile in double precision: itself, or a copy in `room`. */
static ss_tile Typed(widened)(ss_tile tile, WIDE *room) {
  if (!IS_SINGLE)
    return tile;
  for (int64_t j = 0; j < tile.columns; j++)
    for (int64_t i = 0; i < tile.rows; i++)
      room[i + j * tile.rows] = ((const T *)tile.values)[i + j * tile.stride];
  return ss_tile_packed(WIDE_SCALAR, tile.rows, tile.columns, room);
}

/* sums = A x, packed, with A in the given form. */
static void Typed(sum_runs)(ss_tile_form form, ss_tile a, ss_tile x, WIDE *sums) {
  const int32_t rows = form ? a.columns : a.rows;
  WIDE a_room[IS_SINGLE ? PART_ROWS * RUN : 1], x_room[IS_SINGLE ? RUN * PART_VECTORS : 1];
  WIDE run[PART_ROWS * PART_VECTORS];
  memset(sums, 0, sizeof *sums * (size_t)(rows * x.columns));
  for (int32_t first = 0; first < x.rows; first += RUN) {
    const ss_tile part = (form ? ss_tile_rows : ss_tile_columns)(a, first, RUN);
    const ss_tile_product product = {.a_form = form,
                                     .alpha = 1,
                                     .a = Typed(widened)(part, a_room),
                                     .b = Typed(widened)(ss_tile_rows(x, first, RUN), x_room),
                                     .c = ss_tile_packed(WIDE_SCALAR, rows, x.columns, run)};
    ss_tile_kernels_for(NULL, WIDE_SCALAR)->multiply(NULL, product);
    for (int32_t k = 0; k < rows * x.columns; k++)
      sums[k] += run[k];
  }
}

static void Typed(residual_part)(void *argument, int32_t part) {
  const residual_call *call = argument;
  const starsolve_scalar scalar = call->task.shape.scalar;
  const int32_t n = call->task.shape.rows, top = part % call->parts_down * PART_ROWS;
  const int32_t first = part / call->parts_down * PART_VECTORS;
  const int32_t rows = SS_MIN(PART_ROWS, n - top);
  const ss_tile_form form = call->task.form;
  const ss_tile a = (form ? ss_tile_columns : ss_tile_rows)(
      ss_tile_packed(scalar, n, n, call->buffers[0]), top, rows);
  const ss_tile own = ss_tile_columns(
      ss_tile_packed(scalar, n, call->task.vectors, call->buffers[1]), first, PART_VECTORS);
  WIDE sums[PART_ROWS * PART_VECTORS];
  Typed(sum_runs)(form, a, own, sums);
  for (int32_t c = 0; c < own.columns; c++) {
    const int64_t start = top + (int64_t)(first + c) * n;
    const T *x = (const T *)call->buffers[1] + start, *b = (const T *)call->buffers[2] + start;
    T *r = (T *)call->buffers[3] + start;
    ss_residual_norms found = {0, 0, 0, 0};
    for (int32_t i = 0; i < rows; i++) {
      const WIDE difference = b[i] - sums[i + c * rows];
      r[i] = (T)difference;
      found.residual = ss_larger_size(found.residual, ABS(difference));
      found.solution = ss_larger_size(found.solution, ABS(x[i]));
      found.right_side = ss_larger_size(found.right_side, ABS(b[i]));
    }
    ss_residual_norms *norms = (ss_residual_norms *)call->buffers[4] + first + c;
    ss_raise_size(&norms->residual, found.residual);
    ss_raise_size(&norms->solution, found.solution);
    ss_raise_size(&norms->right_side, found.right_side);
  }
}

#undef RUN
#undef WIDE_SCALAR
