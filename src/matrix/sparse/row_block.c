/* Splitting rows into a piece, and joining them again. */
#include "src/matrix/sparse/row_block.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/compress.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  ss_row_reader rows;
  ss_range range;
  int64_t first, end; /* of the inner columns */
  int64_t *columns;   /* of one row */
  char *values;
  int64_t inner, outer, outer_rows, ghosts; /* counts */
} splitter;

static bool is_inner(const splitter *work, int64_t column) {
  return column >= work->first && column < work->end;
}

static int compare_columns(const void *first, const void *second) {
  const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
  return (a > b) - (a < b);
}

/* Counts the entries of both parts, and lists the ghosts. */
static starsolve_status survey(splitter *work, ss_row_block *piece) {
  int64_t capacity = 0;
  for (int32_t i = work->range.begin; i < work->range.end; i++) {
    const int32_t count = work->rows.read(work->rows.source, i, work->columns, NULL);
    const int64_t before = work->outer;
    for (int32_t k = 0; k < count; k++) {
      if (is_inner(work, work->columns[k]))
        continue;
      SS_CHECK(SS_GROW(piece->ghosts, capacity, work->outer + 1));
      piece->ghosts[work->outer++] = work->columns[k];
    }
    work->inner += count - (work->outer - before);
    work->outer_rows += work->outer > before;
  }
  if (work->outer == 0)
    return STARSOLVE_SUCCESS;
  qsort(piece->ghosts, (size_t)work->outer, sizeof *piece->ghosts, compare_columns);
  for (int64_t k = 0; k < work->outer; k++)
    if (k == 0 || piece->ghosts[k] != piece->ghosts[k - 1])
      piece->ghosts[work->ghosts++] = piece->ghosts[k];
  int64_t *shorter = ss_memory_resize(piece->ghosts, work->ghosts, sizeof *shorter);
  if (!shorter)
    return STARSOLVE_ERROR_MEMORY;
  piece->ghosts = shorter;
  return STARSOLVE_SUCCESS;
}

static starsolve_status begin_part(starsolve_context *context, starsolve_scalar scalar,
                                   int64_t rows, int64_t columns, int64_t entries,
                                   starsolve_matrix **part) {
  SS_CHECK(ss_matrix_begin(context->self, scalar, rows, columns, entries, part));
  (*part)->csr.shape.nnz = (int32_t)entries;
  (*part)->is_block = true;
  SS_CHECK(SS_NEW_ZEROED((*part)->row_start, rows + 1));
  return ss_matrix_allocate_entries(*part);
}

static int32_t ghost_of(const splitter *work, const int64_t *ghosts, int64_t column) {
  const int64_t *found =
      bsearch(&column, ghosts, (size_t)work->ghosts, sizeof column, compare_columns);
  return (int32_t)(found - ghosts);
}

static void fill(const splitter *work, ss_row_block *piece) {
  starsolve_matrix *inner = piece->inner, *outer = piece->outer;
  const int64_t size = ss_scalar_size(inner->scalar);
  int32_t p = 0, q = 0, outer_rows = 0;
  for (int32_t i = 0; i < ss_range_size(work->range); i++) {
    const int32_t count =
        work->rows.read(work->rows.source, work->range.begin + i, work->columns, work->values);
    int32_t from = 0, length = 0; /* the inner entries lie together */
    for (int32_t k = 0; k < count; k++) {
      const int64_t column = work->columns[k];
      from += column < work->first;
      if (is_inner(work, column)) {
        inner->column_index[p + length++] = (int32_t)(column - work->first);
        continue;
      }
      outer->column_index[q] = ghost_of(work, piece->ghosts, column);
      memcpy((char *)outer->values + q++ * size, work->values + k * size, (size_t)size);
    }
    memcpy((char *)inner->values + p * size, work->values + from * size, (size_t)(length * size));
    inner->row_start[i + 1] = p += length;
    if (length < count) {
      piece->rows[outer_rows++] = i;
      outer->row_start[outer_rows] = q;
    }
  }
}

starsolve_status ss_row_block_build(starsolve_context *context, starsolve_scalar scalar,
                                    uint32_t flags, ss_row_reader rows, ss_range range,
                                    int64_t first_column, int64_t columns, ss_row_block *piece) {
  starsolve_status status = STARSOLVE_SUCCESS;
  splitter work = {
      .rows = rows, .range = range, .first = first_column, .end = first_column + columns};
  *piece = (ss_row_block){.first_column = first_column};
  SS_TRY(SS_NEW(work.columns, rows.longest));
  SS_TRY(SS_NEW(work.values, rows.longest * ss_scalar_size(scalar)));
  SS_TRY(survey(&work, piece));
  SS_TRY(ss_matrix_check_size(scalar, ss_range_size(range), columns, work.inner + work.outer));
  SS_TRY(begin_part(context, scalar, ss_range_size(range), columns, work.inner, &piece->inner));
  if (work.outer > 0) {
    SS_TRY(begin_part(context, scalar, work.outer_rows, work.ghosts, work.outer, &piece->outer));
    SS_TRY(SS_NEW(piece->rows, work.outer_rows));
  }
  fill(&work, piece);
  piece->inner->flags = flags;
  piece->inner->value_map.mirror = ss_flags_mirror(flags);
  SS_TRY(ss_matrix_finish(piece->inner));
  if (piece->outer) {
    piece->outer->value_map.mirror = ss_flags_mirror(flags);
    SS_TRY(ss_matrix_finish(piece->outer));
    piece->rows_slab =
        ss_slab_create(context->pool, work.outer_rows * (int64_t)sizeof *piece->rows, piece->rows);
  }
done:
  ss_free(work.columns);
  ss_free(work.values);
  return status;
}

void ss_row_block_free(ss_row_block *piece) {
  ss_slab_destroy(piece->rows_slab);
  starsolve_matrix_destroy(piece->inner);
  starsolve_matrix_destroy(piece->outer);
  ss_free(piece->rows);
  ss_free(piece->ghosts);
  *piece = (ss_row_block){0};
}

/* The outer entries of a row. */
static ss_range outer_run(const ss_row_block *piece, int32_t row) {
  if (!piece->outer)
    return (ss_range){0, 0};
  const int32_t *start = piece->outer->row_start;
  const int32_t place =
      ss_csr_find((const int32_t[]){0, piece->outer->csr.shape.rows}, piece->rows, 0, row);
  return place < 0 ? (ss_range){0, 0} : (ss_range){start[place], start[place + 1]};
}

static int32_t read_held(const void *source, int32_t row, int64_t *columns, void *values) {
  const ss_held_rows *held = source;
  const ss_row_block *piece = &held->piece;
  const starsolve_matrix *inner = piece->inner, *outer = piece->outer;
  const int64_t size = ss_scalar_size(inner->scalar);
  const int32_t begin = inner->row_start[row], length = inner->row_start[row + 1] - begin;
  const ss_range run = outer_run(piece, row);
  int32_t before = 0;
  for (int32_t q = run.begin; q < run.end; q++) {
    const int64_t column = piece->ghosts[outer->column_index[q]];
    const int32_t k = column < piece->first_column ? before++ : length + q - run.begin;
    columns[k] = column;
    if (values)
      memcpy((char *)values + k * size, held->values[1] + q * size, (size_t)size);
  }
  for (int32_t k = 0; k < length; k++)
    columns[before + k] = piece->first_column + inner->column_index[begin + k];
  if (values)
    memcpy((char *)values + before * size, held->values[0] + begin * size, (size_t)(length * size));
  return length + ss_range_size(run);
}

void ss_rows_hold(const starsolve_matrix *matrix, bool with_values, ss_held_rows *held) {
  const ss_row_block piece = ss_matrix_row_block(matrix);
  const starsolve_matrix *parts[] = {piece.inner, piece.outer};
  *held = (ss_held_rows){.rows = {read_held, held, 0}, .piece = piece};
  for (int32_t k = 0; k < 2 && parts[k]; k++) {
    held->rows.longest += parts[k]->csr.longest_row;
    if (with_values)
      held->values[k] = ss_slab_acquire(parts[k]->csr.values, STARPU_R);
  }
}

void ss_rows_release(ss_held_rows *held) {
  if (held->values[0])
    ss_slab_release(held->piece.inner->csr.values);
  if (held->values[1])
    ss_slab_release(held->piece.outer->csr.values);
}
