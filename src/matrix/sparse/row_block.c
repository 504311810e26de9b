/* Splits rows into their inner and outer parts, at a run of columns, and joins them again. */
#include "src/matrix/sparse/row_block.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/compress.h"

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

/* Counts the entries of both parts, and lists the ghosts. */
static starsolve_status count_entries(splitter *work, ss_row_block *block) {
  int64_t capacity = 0;
  for (int32_t i = work->range.begin; i < work->range.end; i++) {
    const int32_t count = work->rows.read(work->rows.source, i, work->columns, NULL);
    const int64_t before = work->outer;
    for (int32_t k = 0; k < count; k++) {
      if (is_inner(work, work->columns[k]))
        continue;
      SS_CHECK(SS_GROW(block->ghosts, capacity, work->outer + 1));
      block->ghosts[work->outer++] = work->columns[k];
    }
    work->inner += count - (work->outer - before);
    work->outer_rows += work->outer > before;
  }
  if (work->outer == 0)
    return STARSOLVE_SUCCESS;
  ss_row_set ghosts = {block->ghosts, work->outer, capacity};
  ss_row_set_sort(&ghosts);
  work->ghosts = ghosts.count;
  return ss_memory_resize(&block->ghosts, work->ghosts, sizeof *block->ghosts);
}

static void fill(const splitter *work, ss_row_block *block) {
  starsolve_matrix *inner = block->inner, *outer = block->outer;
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
        inner->host.index[p + length++] = (int32_t)(column - work->first);
        continue;
      }
      outer->host.index[q] = (int32_t)ss_count_less(block->ghosts, work->ghosts, column);
      memcpy((char *)outer->host.values + q++ * size, work->values + k * size, (size_t)size);
    }
    memcpy((char *)inner->host.values + p * size, work->values + from * size,
           (size_t)(length * size));
    inner->host.start[i + 1] = p += length;
    if (length < count) {
      block->rows[outer_rows++] = i;
      outer->host.start[outer_rows] = q;
    }
  }
}

starsolve_status ss_row_block_build(starsolve_context *context, starsolve_scalar scalar,
                                    uint32_t flags, ss_row_reader rows, ss_range range,
                                    int64_t first_column, int64_t columns, ss_row_block *block) {
  starsolve_status status = STARSOLVE_SUCCESS;
  splitter work = {
      .rows = rows, .range = range, .first = first_column, .end = first_column + columns};
  *block = (ss_row_block){.first_column = first_column};
  SS_TRY(SS_NEW(work.columns, rows.longest));
  SS_TRY(SS_NEW(work.values, rows.longest * ss_scalar_size(scalar)));
  SS_TRY(count_entries(&work, block));
  SS_TRY(ss_matrix_check_size(scalar, ss_range_size(range), columns, work.inner + work.outer));
  SS_TRY(ss_matrix_begin_rows(context->self, scalar, ss_range_size(range), columns, work.inner,
                              &block->inner));
  if (work.outer > 0) {
    SS_TRY(ss_matrix_begin_rows(context->self, scalar, work.outer_rows, work.ghosts, work.outer,
                                &block->outer));
    SS_TRY(SS_NEW(block->rows, work.outer_rows));
  }
  fill(&work, block);
  block->inner->is_block = true;
  block->inner->flags = flags;
  block->inner->value_map.mirror = ss_flags_mirror(flags);
  SS_TRY(ss_matrix_finish(block->inner));
  if (block->outer) {
    block->outer->is_block = true;
    block->outer->value_map.mirror = ss_flags_mirror(flags);
    SS_TRY(ss_matrix_finish(block->outer));
    block->rows_slab =
        ss_slab_create(context->pool, work.outer_rows * (int64_t)sizeof *block->rows, block->rows);
  }
done:
  ss_free(work.columns);
  ss_free(work.values);
  return status;
}

void ss_row_block_free(ss_row_block *block) {
  ss_slab_destroy(block->rows_slab);
  starsolve_matrix_destroy(block->inner);
  starsolve_matrix_destroy(block->outer);
  ss_free(block->rows);
  ss_free(block->ghosts);
  *block = (ss_row_block){0};
}

/* The outer entries of a row. */
static ss_range outer_run(const ss_row_block *block, int32_t row) {
  if (!block->outer)
    return (ss_range){0, 0};
  const int32_t *start = block->outer->host.start;
  const int32_t place =
      ss_csr_find((const int32_t[]){0, block->outer->csr.shape.rows}, block->rows, 0, row);
  return place < 0 ? (ss_range){0, 0} : (ss_range){start[place], start[place + 1]};
}

static int32_t read_held(const void *source, int32_t row, int64_t *columns, void *values) {
  const ss_held_rows *held = source;
  const ss_row_block *block = &held->block;
  const starsolve_matrix *inner = block->inner, *outer = block->outer;
  const int64_t size = ss_scalar_size(inner->scalar);
  const int32_t begin = inner->host.start[row], length = inner->host.start[row + 1] - begin;
  const ss_range run = outer_run(block, row);
  int32_t before = 0;
  for (int32_t q = run.begin; q < run.end; q++) {
    const int64_t column = block->ghosts[outer->host.index[q]];
    const int32_t k = column < block->first_column ? before++ : length + q - run.begin;
    columns[k] = column;
    if (values)
      memcpy((char *)values + k * size, held->values[1] + q * size, (size_t)size);
  }
  for (int32_t k = 0; k < length; k++)
    columns[before + k] = block->first_column + inner->host.index[begin + k];
  if (values)
    memcpy((char *)values + before * size, held->values[0] + begin * size, (size_t)(length * size));
  return length + ss_range_size(run);
}

void ss_rows_hold(const starsolve_matrix *matrix, bool with_values, ss_held_rows *held) {
  const ss_row_block block = ss_matrix_row_block(matrix);
  const starsolve_matrix *parts[] = {block.inner, block.outer};
  *held = (ss_held_rows){.rows = {read_held, held, 0}, .block = block};
  for (int32_t k = 0; k < 2 && parts[k]; k++) {
    held->rows.longest += parts[k]->csr.longest_row;
    ss_matrix_fetch_pattern(parts[k]);
    if (with_values)
      held->values[k] = ss_slab_acquire(parts[k]->csr.values, STARPU_R);
  }
}

void ss_rows_release(ss_held_rows *held) {
  if (held->values[0])
    ss_slab_release(held->block.inner->csr.values);
  if (held->values[1])
    ss_slab_release(held->block.outer->csr.values);
}

/* Puts row i of a part at position `next`, and returns the position after it. */
static int32_t copy_part(const starsolve_matrix *part, const char *values, int32_t i, int32_t shift,
                         ss_host_csr *rows, int32_t next) {
  const int64_t size = ss_scalar_size(rows->scalar);
  const int32_t begin = part->host.start[i], length = part->host.start[i + 1] - begin;
  for (int32_t k = 0; k < length; k++)
    rows->index[next + k] = part->host.index[begin + k] + shift;
  memcpy((char *)rows->values + next * size, values + begin * size, (size_t)(length * size));
  return next + length;
}

starsolve_status ss_held_rows_join(const ss_held_rows *held, ss_host_csr *rows) {
  const ss_row_block *block = &held->block;
  const starsolve_matrix *inner = block->inner, *outer = block->outer;
  const int32_t count = inner->host.rows, own = inner->host.own;
  ss_host_csr like = inner->host;
  like.first = block->first_column;
  if (!outer) {
    *rows = like;
    rows->values = (void *)held->values[0];
    rows->borrowed = true;
    return STARSOLVE_SUCCESS;
  }
  like.columns += outer->host.own;
  like.ghosts = block->ghosts;
  SS_CHECK(ss_host_csr_begin(&like, count, rows));
  for (int32_t i = 0; i < count; i++)
    rows->start[i + 1] = inner->host.start[i + 1] - inner->host.start[i];
  for (int32_t k = 0; k < outer->csr.shape.rows; k++)
    rows->start[block->rows[k] + 1] += outer->host.start[k + 1] - outer->host.start[k];
  SS_CHECK(ss_host_csr_allocate(rows));
  for (int32_t i = 0, k = 0; i < count; i++) {
    const int32_t next = copy_part(inner, held->values[0], i, 0, rows, rows->start[i]);
    if (next < rows->start[i + 1])
      copy_part(outer, held->values[1], k++, own, rows, next);
  }
  return STARSOLVE_SUCCESS;
}
