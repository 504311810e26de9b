/* Converts a caller's CSR, CSC or COO arrays to sorted compressed rows of both triangles, and
 * sums duplicates.
 *
 * It is a counting sort by row, in which several workers scatter the entries in no set order.
 * Each row is then sorted by column and by the caller's position, so the result is the same
 * every time. */
#include "src/matrix/sparse/compress.h"

#include "src/base/memory.h"
#include "src/task/jobs.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const ss_entries *in;
  starsolve_matrix *matrix;
  bool shared;     /* several workers take part */
  int32_t *bucket; /* where each row's keys start, with duplicates still apart */
  uint64_t *keys;  /* the column in the upper half, and in the lower a source as in ss_value_map */
  atomic_bool faulty, out_of_order;
} compressor;

static ss_entry_cursor cursor_at(const compressor *work, int64_t position) {
  const ss_entries *in = work->in;
  const ss_csr_shape shape = work->matrix->csr.shape;
  ss_entry_cursor at = {0};
  for (int64_t last = (in->storage == SS_CSR ? shape.rows : shape.columns) - 1;
       in->storage != SS_COO && at.line < last;) {
    const int64_t middle = (at.line + last + 1) / 2;
    if (ss_index_at(in->major.data, in->flags, middle) - ss_index_base(in->flags) <= position)
      at.line = middle;
    else
      last = middle - 1;
  }
  ss_entries_advance(in, position, &at);
  return at;
}

static inline starsolve_status check_entry(const ss_entries *in, ss_csr_shape shape,
                                           ss_entry_cursor at) {
  return ss_entry_check(in, shape.scalar, shape.rows, shape.columns, at.position, at.row,
                        at.column);
}

static starsolve_status find_first_fault(const compressor *work) {
  ss_entry_cursor at = {0};
  for (int64_t position = 0; position < work->matrix->entries; position++) {
    ss_entries_advance(work->in, position, &at);
    SS_CHECK(check_entry(work->in, work->matrix->csr.shape, at));
  }
  return STARSOLVE_SUCCESS;
}

static inline int32_t fetch_and_increment(const compressor *work, int32_t *counter) {
  return work->shared ? __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) : (*counter)++;
}

static void count_entries(void *argument, ss_range range) {
  compressor *work = argument;
  const ss_entries in = *work->in;
  const ss_csr_shape shape = work->matrix->csr.shape;
  int32_t *count = work->bucket + 1 - ss_index_base(in.flags);
  bool in_order = !ss_flags_is_triangle(in.flags);
  ss_entry_cursor at = cursor_at(work, SS_MAX(range.begin - 1, 0));
  for (int32_t position = range.begin; position < range.end; position++) {
    const ss_entry_cursor before = at;
    ss_entries_advance(&in, position, &at);
    if (check_entry(&in, shape, at)) {
      work->faulty = true;
      return;
    }
    fetch_and_increment(work, &count[at.row]);
    if (ss_flags_is_triangle(in.flags) && at.row != at.column)
      fetch_and_increment(work, &count[at.column]);
    in_order = in_order && (position == 0 || at.row > before.row ||
                            (at.row == before.row && at.column > before.column));
  }
  if (!in_order)
    work->out_of_order = true;
}

/* A prefix sum: turns the counts in start[1] to start[rows] into starts. */
static starsolve_status accumulate(ss_csr_shape shape, int32_t *start) {
  int64_t total = start[0] = 0;
  for (int32_t i = 1; i <= shape.rows; i++)
    start[i] = (int32_t)(total += start[i]);
  return ss_matrix_check_size(shape.scalar, shape.rows, shape.columns, total);
}

/* For entries that are already in the stored order. */
static void copy_entries(void *argument, ss_range range) {
  const compressor *work = argument;
  const ss_entries in = *work->in;
  const int64_t size = ss_scalar_size(work->matrix->csr.shape.scalar);
  ss_entry_cursor at = cursor_at(work, range.begin);
  for (int32_t position = range.begin; position < range.end; position++) {
    ss_entries_advance(&in, position, &at);
    work->matrix->host.index[position] = (int32_t)(at.column - ss_index_base(in.flags));
  }
  memcpy((char *)work->matrix->host.values + range.begin * size,
         (const char *)in.values.data + range.begin * size, (size_t)(ss_range_size(range) * size));
}

static void scatter_entries(void *argument, ss_range range) {
  const compressor *work = argument;
  const ss_entries in = *work->in;
  const int32_t base = ss_index_base(in.flags);
  int32_t *next = work->matrix->host.start;
  ss_entry_cursor at = cursor_at(work, range.begin);
  for (int64_t position = range.begin; position < range.end; position++) {
    ss_entries_advance(&in, position, &at);
    const uint64_t row = (uint64_t)(at.row - base), column = (uint64_t)(at.column - base);
    work->keys[fetch_and_increment(work, &next[row])] = column << 32 | (uint64_t)(2 * position);
    if (ss_flags_is_triangle(in.flags) && row != column)
      work->keys[fetch_and_increment(work, &next[column])] =
          row << 32 | (uint64_t)(2 * position + 1);
  }
}

/* An insertion sort, unless the row is long. */
static void sort_keys(uint64_t *keys, int32_t count) {
  const int32_t short_row = 128;
  int32_t sorted = 1;
  while (sorted < count && keys[sorted - 1] < keys[sorted])
    sorted++;
  if (sorted < count && count > short_row) {
    qsort(keys, (size_t)count, sizeof *keys, ss_compare_int64); /* no key reaches 2^63 */
    return;
  }
  for (; sorted < count; sorted++) {
    const uint64_t key = keys[sorted];
    int32_t hole = sorted;
    for (; hole > 0 && keys[hole - 1] > key; hole--)
      keys[hole] = keys[hole - 1];
    keys[hole] = key;
  }
}

static inline bool starts_entry(const compressor *work, int32_t row, int32_t q) {
  return q == work->bucket[row] || work->keys[q] >> 32 != work->keys[q - 1] >> 32;
}

static void sort_rows(void *argument, ss_range rows) {
  const compressor *work = argument;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    int32_t distinct = 0;
    sort_keys(work->keys + work->bucket[i], work->bucket[i + 1] - work->bucket[i]);
    for (int32_t q = work->bucket[i]; q < work->bucket[i + 1]; q++)
      distinct += starts_entry(work, i, q);
    work->matrix->host.start[i + 1] = distinct;
  }
}

static void merge_rows(void *argument, ss_range rows) {
  const compressor *work = argument;
  starsolve_matrix *matrix = work->matrix;
  const ss_value_map value_map = matrix->value_map;
  for (int32_t i = rows.begin, p = matrix->host.start[i]; i < rows.end; i++)
    for (int32_t q = work->bucket[i]; q < work->bucket[i + 1]; q++) {
      value_map.source[q] = (uint32_t)work->keys[q];
      if (!starts_entry(work, i, q))
        continue;
      if (value_map.start)
        value_map.start[p] = q;
      matrix->host.index[p++] = (int32_t)(work->keys[q] >> 32);
    }
}

static starsolve_status allocate_entries(starsolve_matrix *matrix) {
  matrix->csr.shape.nnz = matrix->host.start[matrix->csr.shape.rows];
  return ss_matrix_allocate_entries(matrix);
}

static starsolve_status reorder(ss_jobs *jobs, compressor *work) {
  starsolve_matrix *matrix = work->matrix;
  ss_value_map *value_map = &matrix->value_map;
  const int32_t rows = matrix->csr.shape.rows, total = work->bucket[rows];
  SS_CHECK(SS_NEW(work->keys, total));
  ss_jobs_for_rows(jobs, "scatter_entries", (int32_t)matrix->entries, scatter_entries, work);
  ss_jobs_for_rows(jobs, "sort_rows", rows, sort_rows, work);
  SS_CHECK(accumulate(matrix->csr.shape, matrix->host.start));
  SS_CHECK(allocate_entries(matrix));
  SS_CHECK(SS_NEW(value_map->source, total));
  if (matrix->csr.shape.nnz < total) {
    SS_CHECK(SS_NEW(value_map->start, matrix->csr.shape.nnz + 1));
    value_map->start[matrix->csr.shape.nnz] = total;
  }
  ss_jobs_for_rows(jobs, "merge_rows", rows, merge_rows, work);
  ss_gather_now(jobs, matrix->csr.shape, value_map, work->in->values.data, matrix->host.values);
  return STARSOLVE_SUCCESS;
}

static starsolve_status compress(ss_jobs *jobs, void *argument) {
  compressor *work = argument;
  starsolve_matrix *matrix = work->matrix;
  const int32_t rows = matrix->csr.shape.rows, entries = (int32_t)matrix->entries;
  work->shared = ss_jobs_workers(jobs) > 1;
  SS_CHECK(SS_NEW_ZEROED(work->bucket, rows + 1));
  SS_CHECK(SS_NEW(matrix->host.start, rows + 1));
  ss_jobs_for_rows(jobs, "count_entries", entries, count_entries, work);
  if (work->faulty)
    return find_first_fault(work);
  SS_CHECK(accumulate(matrix->csr.shape, work->bucket));
  memcpy(matrix->host.start, work->bucket, ((size_t)rows + 1) * sizeof *work->bucket);
  if (work->out_of_order)
    return reorder(jobs, work);
  SS_CHECK(allocate_entries(matrix));
  ss_jobs_for_rows(jobs, "copy_entries", entries, copy_entries, work);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_matrix_compress(const ss_entries *entries, starsolve_matrix *matrix) {
  compressor work = {.in = entries, .matrix = matrix};
  matrix->flags = entries->flags;
  matrix->value_map.mirror = ss_flags_mirror(entries->flags);
  const starsolve_status status =
      ss_jobs_run(matrix->context, NULL, ss_jobs_pay_off(matrix->entries), compress, &work);
  ss_free(work.bucket);
  ss_free(work.keys);
  return status ? status : ss_matrix_finish(matrix);
}
