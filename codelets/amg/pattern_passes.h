/* Passes: operations that do not depend on the scalar type. The file that includes this has
 * `sort_slots`, which sorts each row of the result from `slots` into its indices. */

SS_PASS void Typed(count_columns)(const void *arguments, ss_range rows) {
  const ss_pattern_arguments *on = (const ss_pattern_arguments *)arguments;
  for (int32_t p = on->start[rows.begin] + LANE; p < on->start[rows.end]; p += LANES)
    TAKE_NEXT(&on->result_start[on->index[p] + 1]);
}

SS_PASS void Typed(fill_slots)(const void *arguments, ss_range rows) {
  const ss_pattern_arguments *on = (const ss_pattern_arguments *)arguments;
  for (int32_t i = rows.begin; i < rows.end; i++)
    for (int32_t p = on->start[i] + LANE; p < on->start[i + 1]; p += LANES)
      on->slots[on->result_start[on->index[p]] + TAKE_NEXT(&on->cursors[on->index[p]])] = i;
}

static void Typed(transpose)(const ss_pattern_arguments *on, ss_device_worker *worker) {
  SS_CLEAR(on->result_start, on->columns + 1);
  SS_CLEAR(on->cursors, on->columns);
  SS_EACH_IN_LANES(count_columns, on->rows, on->nnz);
  SS_SUM_UP(on->result_start, on->columns + 1);
  SS_EACH_IN_LANES(fill_slots, on->rows, on->nnz);
  sort_slots(on, worker);
}

SS_PASS void Typed(expand_rows)(const void *arguments, ss_range rows) {
  const ss_pattern_arguments *on = (const ss_pattern_arguments *)arguments;
  const int32_t width = on->width;
  for (int32_t row = rows.begin; row < rows.end; row++) {
    const int32_t i = row / on->height, from = on->start[i];
    const int32_t length = (on->start[i + 1] - from) * width;
    const int32_t begin = from * width * on->height + row % on->height * length;
    for (int32_t k = LANE; k < length; k += LANES)
      on->result_index[begin + k] = on->index[from + k / width] * width + k % width;
    if (LANE == 0)
      on->result_start[row + 1] = begin + length;
  }
}

static void Typed(expand)(const ss_pattern_arguments *on, ss_device_worker *worker) {
  SS_CLEAR(on->result_start, 1);
  SS_EACH_IN_LANES(expand_rows, on->rows * on->height, (int64_t)on->nnz * on->height * on->width);
}

/* Counts the tiles of a run of rows, and stores them unless `tiles` is NULL. */
SS_HELPER int32_t Typed(cut_run)(const ss_tiles_arguments *on, int32_t run, ss_csr_tile *tiles) {
  const int32_t *start = on->start;
  int32_t count = 0, row = run * SS_TILED_RUN;
  for (const int32_t end = row + SS_MIN(on->rows - row, (int32_t)SS_TILED_RUN); row < end;
       count++) {
    if (tiles) {
      tiles[count].row = row;
      tiles[count].entry = start[row];
    }
    const int32_t base = start[row] - start[row] % SS_CSR_TILE_ALIGNMENT;
    int32_t last = row + SS_MIN(end - row, (int32_t)SS_CSR_TILE_ROWS);
    for (row++; row < last;) {
      const int32_t middle = last - (last - row) / 2;
      if (start[middle] - base <= SS_CSR_TILE_ENTRIES)
        row = middle;
      else
        last = middle - 1;
    }
  }
  return count;
}

SS_PASS void Typed(count_tiles)(const void *arguments, ss_range runs) {
  const ss_tiles_arguments *on = (const ss_tiles_arguments *)arguments;
  for (int32_t run = runs.begin; run < runs.end; run++) {
    const int32_t first = run * SS_TILED_RUN;
    const int32_t end = first + SS_MIN(on->rows - first, (int32_t)SS_TILED_RUN);
    int32_t longest = 0;
    for (int32_t i = first + LANE; i < end; i += LANES)
      longest = SS_MAX(longest, on->start[i + 1] - on->start[i]);
    RAISE(&on->totals->longest_row, (uint64_t)longest);
    if (LANE == 0)
      on->run_start[run + 1] = Typed(cut_run)(on, run, NULL);
  }
}

/* The item after the last run stores the end. */
SS_PASS void Typed(store_tiles)(const void *arguments, ss_range runs) {
  const ss_tiles_arguments *on = (const ss_tiles_arguments *)arguments;
  for (int32_t run = runs.begin; LANE == 0 && run < runs.end; run++) {
    ss_csr_tile *tiles = on->tiles + on->run_start[run];
    if (run < on->runs) {
      Typed(cut_run)(on, run, tiles);
      continue;
    }
    tiles->row = on->rows;
    tiles->entry = on->start[on->rows];
    on->totals->tiles = (uint64_t)on->run_start[run];
  }
}

static void Typed(tiles)(const ss_tiles_arguments *on, ss_device_worker *worker) {
  SS_CLEAR(on->totals, 1);
  SS_CLEAR(on->run_start, 1);
  SS_EACH_IN_LANES(count_tiles, on->runs, on->rows);
  SS_SUM_UP(on->run_start, on->runs + 1);
  SS_EACH_IN_LANES(store_tiles, on->runs + 1, on->rows);
}

/* Doubles that are not negative are ordered like their bits. */
SS_PASS void Typed(bound_runs)(const void *arguments, ss_range runs) {
  const ss_extremes_arguments *on = (const ss_extremes_arguments *)arguments;
  const int64_t end = SS_MIN((int64_t)runs.end * SS_TILED_RUN, (int64_t)on->count);
  uint64_t largest = 0, least = 0;
  for (int64_t i = (int64_t)runs.begin * SS_TILED_RUN + LANE; i < end; i += LANES) {
    const double number = on->numbers[i];
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    largest = SS_MAX(largest, bits);
    least = SS_MAX(least, ~bits);
  }
  RAISE(&on->bits[0], largest);
  RAISE(&on->bits[1], least);
}

static void Typed(extremes)(const ss_extremes_arguments *on, ss_device_worker *worker) {
  SS_CLEAR(on->bits, 2);
  SS_EACH_IN_LANES(bound_runs, on->count / SS_TILED_RUN + 1, on->count);
}
