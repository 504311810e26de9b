/* The symbolic factorization of ILU(k) (Watts). The matrix's entries and its diagonal have level 0.
 * Eliminating entry (i, m) with row m gives entry (i, j) the level of (i, m) plus that of (m, j)
 * plus 1, unless it has a lower one. Entries above level k are dropped. */
#include "src/precond/level_fill.h"

#include "codelets/sparse/arguments.h"

enum { ABSENT = -1 };

typedef struct {
  const ss_host_csr *given;
  ss_host_csr *filled;
  int32_t most;
  int32_t *levels; /* of the entries so far */
  int64_t index_capacity, level_capacity;
  int32_t *upper; /* for each finished row, the position after its diagonal */
  /* The present row: its level in each column, and a sorted list of its columns. The list starts at
   * next[rows], and ends with the number of rows. */
  int32_t *level_at, *next, length;
} elimination;

/* `from` is in the list, before `column`. Returns the column. */
static int32_t insert(elimination *work, int32_t from, int32_t column, int32_t level) {
  if (work->level_at[column] != ABSENT) {
    work->level_at[column] = SS_MIN(work->level_at[column], level);
    return column;
  }
  while (work->next[from] < column)
    from = work->next[from];
  work->next[column] = work->next[from];
  work->next[from] = column;
  work->level_at[column] = level;
  work->length++;
  return column;
}

static void find_row(elimination *work, ss_range block, int32_t i) {
  const ss_host_csr *given = work->given, *filled = work->filled;
  const int32_t head = given->rows;
  work->next[head] = head;
  work->length = 0;
  for (int32_t p = given->start[i], last = head; p < given->start[i + 1]; p++)
    if (given->index[p] >= block.begin && given->index[p] < block.end)
      last = insert(work, last, given->index[p], 0);
  insert(work, head, i, 0);
  for (int32_t m = work->next[head]; m < i; m = work->next[m]) {
    const int32_t through = work->level_at[m] + 1;
    for (int32_t q = work->upper[m], last = m; through <= work->most && q < filled->start[m + 1];
         q++)
      if (through + work->levels[q] <= work->most)
        last = insert(work, last, filled->index[q], through + work->levels[q]);
  }
}

static starsolve_status keep_row(elimination *work, int32_t i) {
  ss_host_csr *filled = work->filled;
  const int64_t entries = (int64_t)filled->start[i] + work->length;
  if (entries > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "fill_level=%d gives over %d entries on one rank; lower it, or use more ranks",
                    work->most, SS_MATRIX_LIMIT);
  if (entries > work->index_capacity) /* the values and the schedule's copy are still to come */
    SS_CHECK(ss_memory_check_fits(2.0 * (double)(entries * (6 + ss_scalar_size(filled->scalar))),
                                  "the fill that fill_level allows"));
  SS_CHECK(SS_GROW(filled->index, work->index_capacity, entries));
  SS_CHECK(SS_GROW(work->levels, work->level_capacity, entries));
  int32_t p = filled->start[i];
  for (int32_t j = work->next[filled->rows]; j < filled->rows; j = work->next[j], p++) {
    filled->index[p] = j;
    work->levels[p] = work->level_at[j];
    work->level_at[j] = ABSENT;
    if (j == i)
      work->upper[i] = p + 1;
  }
  filled->start[i + 1] = p;
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_values(const ss_host_csr *given, ss_host_csr *filled) {
  const int64_t size = ss_scalar_size(given->scalar);
  SS_CHECK(SS_ALLOCATE(filled->values, filled->start[filled->rows], size, true));
  for (int32_t i = 0; i < given->rows; i++)
    for (int32_t p = given->start[i]; p < given->start[i + 1]; p++) {
      const int32_t q = ss_csr_find(filled->start, filled->index, i, given->index[p]);
      if (q >= 0)
        ss_copy_bytes((char *)filled->values + q * size, (const char *)given->values + p * size,
                      size);
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_level_fill(const ss_host_csr *matrix, const ss_cut *blocks, int32_t level,
                               ss_host_csr *filled) {
  starsolve_status status = STARSOLVE_SUCCESS;
  elimination work = {.given = matrix, .filled = filled, .most = level};
  SS_TRY(ss_host_csr_begin(matrix, matrix->rows, filled));
  SS_TRY(SS_GROW(filled->index, work.index_capacity, matrix->start[matrix->rows]));
  SS_TRY(SS_GROW(work.levels, work.level_capacity, matrix->start[matrix->rows]));
  SS_TRY(SS_NEW(work.upper, matrix->rows));
  SS_TRY(SS_NEW(work.level_at, matrix->rows));
  SS_TRY(SS_NEW(work.next, matrix->rows + 1));
  for (int32_t j = 0; j < matrix->rows; j++)
    work.level_at[j] = ABSENT;
  for (int32_t b = 0; b < blocks->blocks; b++) {
    const ss_range block = {(int32_t)blocks->start[b], (int32_t)blocks->start[b + 1]};
    for (int32_t i = block.begin; i < block.end; i++) {
      find_row(&work, block, i);
      SS_TRY(keep_row(&work, i));
    }
  }
  SS_TRY(copy_values(matrix, filled));
done:
  ss_free(work.levels);
  ss_free(work.upper);
  ss_free(work.level_at);
  ss_free(work.next);
  return status;
}
