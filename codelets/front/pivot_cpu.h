/* Template: the pivoted factorization of a diagonal tile and of a panel, as in pivots.h.
 *
 * The next diagonal entry is the pivot if it passes a threshold test against its row and column
 * in the tile. Otherwise the tile is searched by complete pivoting, which in the symmetric forms
 * may give a 2 x 2 pivot, as in Bunch and Parlett's method. */

typedef struct {
  ss_form form;
  int32_t order;
  ss_pivot_record *records;
  bool flips; /* the exchanges for the present pivot have changed the determinant's sign */
  /* By columns: what is left of the tile, of a symmetric one only its lower triangle; and the row
   * operations so far on each side, in the pivots' order. */
  T rest[SS_STEP][SS_STEP], operations[2][SS_STEP][SS_STEP];
} Typed(tile);

/* A pivot is at least this share of the rest of its row and column. */
#define DOMINANCE ((REAL)0.4)

static inline REAL Typed(size)(T value) {
  const REAL real = RE(value) < 0 ? -RE(value) : RE(value);
  const REAL imaginary = IM(value) < 0 ? -IM(value) : IM(value);
  return imaginary > real ? imaginary : real;
}

static inline T Typed(reflect)(const Typed(tile) * tile, T value) {
  return tile->form == SS_LDLT ? value : CONJ(value);
}

static SS_ALWAYS_INLINE bool Typed(dominates)(const Typed(tile) * tile, int32_t p) {
  const T pivot = tile->form == SS_LDLH ? RE(tile->rest[p][p]) : tile->rest[p][p];
  const REAL bound = Typed(size)(pivot) / DOMINANCE;
  int32_t larger = 0;
  for (int32_t i = p + 1; i < tile->order; i++)
    larger += Typed(size)(tile->rest[p][i]) > bound;
  for (int32_t j = p + 1; j < tile->order && tile->form == SS_LU; j++)
    larger += Typed(size)(tile->rest[j][p]) > bound;
  return larger == 0 && Typed(size)(pivot) > ss_null_pivot(IS_SINGLE);
}

static inline void Typed(swap)(T *first, T *second) {
  const T kept = *first;
  *first = *second;
  *second = kept;
}

/* Exchanges rows p < q on side 0, or columns on side 1, where those before `done` are pivots. A
 * symmetric form has only side 0, which does both. */
static void Typed(exchange)(Typed(tile) * tile, int32_t side, int32_t done, int32_t p, int32_t q) {
  if (p == q)
    return;
  const bool is_lu = tile->form == SS_LU;
  for (int32_t j = 0; j < done; j++)
    Typed(swap)(&tile->operations[side][j][p], &tile->operations[side][j][q]);
  for (int32_t j = done; j < (is_lu ? tile->order : p); j++)
    Typed(swap)(side ? &tile->rest[p][j] : &tile->rest[j][p],
                side ? &tile->rest[q][j] : &tile->rest[j][q]);
  if (!is_lu) {
    Typed(swap)(&tile->rest[p][p], &tile->rest[q][q]);
    for (int32_t i = p + 1; i < q; i++) {
      const T kept = tile->rest[p][i];
      tile->rest[p][i] = Typed(reflect)(tile, tile->rest[i][q]);
      tile->rest[i][q] = Typed(reflect)(tile, kept);
    }
    tile->rest[p][q] = Typed(reflect)(tile, tile->rest[p][q]);
    for (int32_t i = q + 1; i < tile->order; i++)
      Typed(swap)(&tile->rest[p][i], &tile->rest[q][i]);
  }
  const ss_pivot_record first = tile->records[p], second = tile->records[q];
  if (side == 0)
    tile->records[p].row = second.row, tile->records[q].row = first.row;
  if (side == 1 || !is_lu)
    tile->records[p].column = second.column, tile->records[q].column = first.column;
  tile->flips = tile->flips != is_lu;
}

/* Adds a multiple of row and column p + 1 to p, chosen to put twice their large coupling on the
 * diagonal. The 2 x 2 pivot is then two ordinary ones. */
static void Typed(join_pair)(Typed(tile) * tile, int32_t p) {
  const int32_t q = p + 1;
  const T coupling = tile->rest[p][q];
  const T turn = tile->form == SS_LDLT ? 1 : CONJ(coupling) / (REAL)ABS(coupling);
  for (int32_t j = 0; j < p; j++)
    tile->operations[0][j][p] += turn * tile->operations[0][j][q];
  tile->operations[0][q][p] = turn;
  tile->rest[q][p] = Typed(reflect)(tile, coupling);
  for (int32_t i = p; i < tile->order; i++)
    tile->rest[p][i] += Typed(reflect)(tile, turn) * tile->rest[q][i];
  tile->rest[p][p] += turn * tile->rest[p][q];
  tile->records[p].pair = SS_PAIR_FIRST;
  tile->records[q].pair = SS_PAIR_SECOND;
}

static SS_ALWAYS_INLINE REAL Typed(largest_in)(const T *column, int32_t begin, int32_t end) {
  REAL largest = 0;
#pragma omp simd reduction(max : largest)
  for (int32_t i = begin; i < end; i++)
    largest = Typed(size)(column[i]) > largest ? Typed(size)(column[i]) : largest;
  return largest;
}

static SS_ALWAYS_INLINE int32_t Typed(row_of)(const T *column, int32_t row, REAL size) {
  while (Typed(size)(column[row]) != size)
    row++;
  return row;
}

/* As in Bunch and Kaufman's method, a weak diagonal entry of a symmetric form first gives way to
 * that of its strongest neighbour. */
static SS_ALWAYS_INLINE bool Typed(take_neighbour)(Typed(tile) * tile, int32_t p) {
  const REAL coupling = Typed(largest_in)(tile->rest[p], p + 1, tile->order);
  if (!(coupling > 0))
    return false;
  Typed(exchange)(tile, 0, p, p, Typed(row_of)(tile->rest[p], p + 1, coupling));
  return Typed(dominates)(tile, p);
}

/* Complete pivoting: brings the best of what is left to position p. False if that is null. */
SS_VECTORIZED static bool Typed(search)(Typed(tile) * tile, int32_t p) {
  const bool symmetric = tile->form != SS_LU;
  int32_t column = p, diagonal = p;
  REAL largest = 0;
  if (symmetric && Typed(take_neighbour)(tile, p))
    return true;
  for (int32_t j = p; j < tile->order; j++) {
    if (tile->form == SS_LDLH)
      tile->rest[j][j] = RE(tile->rest[j][j]);
    const REAL own = Typed(largest_in)(tile->rest[j], symmetric ? j : p, tile->order);
    if (own > largest)
      largest = own, column = j;
    if (Typed(size)(tile->rest[j][j]) > Typed(size)(tile->rest[diagonal][diagonal]))
      diagonal = j;
  }
  if (largest <= ss_null_pivot(IS_SINGLE))
    return false;
  int32_t row = Typed(row_of)(tile->rest[column], symmetric ? column : p, largest);
  if (Typed(size)(tile->rest[diagonal][diagonal]) >= DOMINANCE * largest)
    row = column = diagonal;
  Typed(exchange)(tile, 0, p, p, symmetric ? column : row);
  if (!symmetric)
    Typed(exchange)(tile, 1, p, p, column);
  if (symmetric && row != column) {
    Typed(exchange)(tile, 0, p, p + 1, row);
    Typed(join_pair)(tile, p);
  }
  return true;
}

static SS_ALWAYS_INLINE void Typed(subtract)(int32_t begin, int32_t end, const T *restrict column,
                                             T factor, T *restrict target) {
#pragma omp simd
  for (int32_t i = begin; i < end; i++)
    target[i] -= column[i] * factor;
}

/* Eliminates pivot p, and scales its row operations so that they leave only its sign. */
static SS_ALWAYS_INLINE void Typed(eliminate)(Typed(tile) * tile, int32_t p) {
  const int32_t order = tile->order;
  ss_pivot_record *record = &tile->records[p];
  const int32_t reach = p + (record->pair == SS_PAIR_FIRST);
  const bool is_lu = tile->form == SS_LU;
  const T pivot = tile->form == SS_LDLH ? RE(tile->rest[p][p]) : tile->rest[p][p];
  const T inverse = 1 / pivot;
  const REAL shrink = (REAL)(1 / sqrt(ABS(pivot)));
  T multipliers[2][SS_STEP], scales[2] = {shrink, shrink};
  if (tile->form != SS_LDLH)
    scales[0] = is_lu ? inverse / shrink : (T)(1 / csqrt(pivot));
  for (int32_t i = p + 1; i < order; i++)
    multipliers[0][i] = tile->rest[p][i] * inverse;
  for (int32_t j = p + 1; j < order; j++) {
    const T above = is_lu ? tile->rest[j][p] : Typed(reflect)(tile, tile->rest[p][j]);
    multipliers[1][j] = CONJ(above * inverse);
    Typed(subtract)(is_lu ? p + 1 : j, order, multipliers[0], above, tile->rest[j]);
  }
  for (int32_t side = 0; side <= is_lu; side++)
    for (int32_t j = 0; j <= reach; j++) {
      T *line = tile->operations[side][j];
      Typed(subtract)(p + 1, order, multipliers[side], line[p], line);
      line[p] *= scales[side];
    }
  record->real = tile->flips ? -RE(pivot) : RE(pivot);
  record->imaginary = tile->flips ? -IM(pivot) : IM(pivot);
  record->sign = tile->form == SS_LDLH && RE(pivot) < 0 ? -1 : 1;
  tile->flips = false;
}

/* Replaces the tile at `corners` by its inverse factors. */
SS_VECTORIZED static void Typed(factor_tile)(ss_form form, int32_t order, T *const corners[2],
                                             int64_t stride, ss_pivot_record *records) {
  Typed(tile) tile;
  tile.form = form;
  tile.order = order;
  tile.records = records;
  tile.flips = false;
  for (int32_t j = 0; j < order; j++) {
    records[j] = (ss_pivot_record){.real = 1, .sign = 1, .row = (uint8_t)j, .column = (uint8_t)j};
    for (int32_t i = 0; i < order; i++)
      tile.operations[0][j][i] = tile.operations[1][j][i] = (REAL)(i == j);
    for (int32_t i = j; i < order; i++)
      tile.rest[j][i] = corners[0][i + j * stride];
    for (int32_t i = j + 1; i < order && form == SS_LU; i++)
      tile.rest[i][j] = CONJ(corners[1][i + j * stride]);
  }
  int32_t p = 0;
  for (; p < order; p++) {
    if (records[p].pair != SS_PAIR_SECOND && !Typed(dominates)(&tile, p) &&
        !Typed(search)(&tile, p))
      break;
    Typed(eliminate)(&tile, p);
  }
  for (; p < order; p++)
    records[p].is_null = true;
  for (int32_t side = 0; side < ss_form_sides(form); side++)
    for (int32_t j = 0; j < order; j++)
      memcpy(corners[side] + (side ? records[j].column : records[j].row) * stride,
             tile.operations[side][j], (size_t)order * sizeof(T));
}

/* NaN gives infinity. */
SS_VECTORIZED static float Typed(largest_part)(const T *column, int32_t rows, float largest) {
  const REAL *parts = (const REAL *)column;
  REAL most = largest, poison = 0;
#pragma omp simd reduction(max : most) reduction(+ : poison)
  for (int32_t i = 0; i < rows * (1 + IS_COMPLEX); i++) {
    const REAL size = parts[i] < 0 ? -parts[i] : parts[i];
    most = size > most ? size : most;
    poison += size - size;
  }
  return poison == 0 ? (float)most : INFINITY;
}

static void Typed(divide)(ss_form form, int32_t side, int32_t rows, int32_t order, const void *tile,
                          int32_t tile_stride, void *columns, int32_t stride,
                          ss_pivot_record *records) {
  const T *inverse = tile;
  T *below = columns;
  enum { BATCH = 3072 / sizeof(T) };
  T negated[SS_STEP * SS_STEP], copy[BATCH * SS_STEP];
  for (int64_t j = 0; j < order; j++)
    for (int32_t i = 0; i < order; i++) {
      const T value = -records[i].sign * inverse[i + j * tile_stride];
      negated[i + j * order] = form == SS_LDLT ? CONJ(value) : value;
    }
  for (int32_t first = 0; first < rows; first += BATCH) {
    const int32_t count = SS_MIN((int32_t)BATCH, rows - first);
    for (int64_t j = 0; j < order; j++)
      memcpy(copy + j * count, below + first + j * stride, (size_t)count * sizeof(T));
    Typed(product)(&(ss_product){count, order, order, copy, negated, below + first, count, order,
                                 stride, .overwrite = true});
    for (int64_t j = 0; j < order; j++)
      records[j].largest[side] =
          Typed(largest_part)(below + first + j * stride, count, records[j].largest[side]);
  }
}

/* Delays the tile's pivots that fail, while spare rows are left. Those count from the tile's first.
 */
static void Typed(delay)(const ss_factor_common *task, int32_t order, int32_t rows,
                         T *const corners[2], int64_t stride, ss_spare_rows *spare,
                         ss_pivot_record *records) {
  for (int32_t p = 0; p < order && spare->count > 0; p++) {
    ss_pivot_record *record = &records[p];
    const ss_pivot_record tested =
        spare->are_remote ? ss_record_with_remote_rows(*record) : *record;
    if (!ss_record_needs_delay(&tested, task->form, IS_SINGLE, task->limit))
      continue;
    ss_record_delay(record, &tested, task->form);
    const REAL scale = (REAL)ss_delay_scale(record),
               column_scale = (REAL)ss_delay_column_scale(record);
    for (int32_t side = 0; side < ss_form_sides(task->form); side++) {
      T *column = corners[side] + p * stride;
      for (int32_t j = 0; j < order; j++)
        corners[side][p + j * stride] *= scale;
      for (int32_t i = order; i < rows; i++)
        column[i] *= column_scale;
      if (!spare->are_remote)
        column[spare->first] = (REAL)ss_delay_coupling(record);
    }
    spare->first++;
    spare->count--;
  }
  spare->first -= order;
}

static void Typed(factor_pivoted)(const ss_factor_common *task, int32_t rows, int32_t columns,
                                  void *const panels[2], ss_spare_rows spare,
                                  ss_pivot_record *records) {
  const ss_form form = task->form;
  const int64_t stride = rows;
  const int32_t last = ss_form_sides(form) - 1;
  for (int32_t j = 0; j < columns; j += SS_STEP) {
    const int32_t order = SS_MIN(SS_STEP, columns - j), next = j + order;
    const int32_t depth = ss_trail_depth(j / SS_STEP);
    T *const corners[2] = {(T *)panels[0] + j * (stride + 1), (T *)panels[last] + j * (stride + 1)};
    Typed(factor_tile)(form, order, corners, stride, records + j);
    for (int32_t side = 0; side <= last; side++)
      Typed(divide)(form, side, rows - next, order, corners[last - side], rows,
                    corners[side] + order, rows, records + j);
    Typed(delay)(task, order, rows - j, corners, stride, &spare, records + j);
    for (int32_t side = 0; side <= last && next < columns; side++) {
      const int64_t left = next + (next - depth) * stride;
      Typed(update)(form, records + next - depth,
                    &(ss_product){rows - next, SS_MIN(depth, columns - next), depth,
                                  (T *)panels[side] + left, (T *)panels[last - side] + left,
                                  (T *)panels[side] + next * (stride + 1), rows, rows, rows,
                                  .lower = true});
    }
  }
}

static const ss_front_kernels Typed(kernels) = {Typed(scatter), Typed(extend_add),
                                                Typed(factor),  Typed(factor_pivoted),
                                                Typed(divide),  Typed(update)};

#undef DOMINANCE
