/* Transposes compressed rows by a parallel counting sort of their entries by column. */
#include "src/base/memory.h"
#include "src/matrix/sparse/product.h"
#include "src/task/runtime/machine.h"

/* Each part of the rows has a cursor of its own in every column. */
typedef struct {
  const ss_host_csr *matrix;
  ss_host_csr *result;
  int64_t parts;
  int32_t *cursors;
  bool conjugates;
} transposition;

static int32_t first_row(const transposition *work, int32_t part) {
  return (int32_t)((int64_t)work->result->own * part / work->parts);
}

static starsolve_status count_columns(const void *argument, ss_range parts) {
  const transposition *work = argument;
  const int32_t *start = work->matrix->start, *index = work->matrix->index;
  for (int32_t part = parts.begin; part < parts.end; part++) {
    int32_t *counts = work->cursors + (int64_t)part * work->matrix->columns;
    for (int32_t p = start[first_row(work, part)], end = start[first_row(work, part + 1)]; p < end;
         p++)
      counts[index[p]]++;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status sum_parts(const void *argument, ss_range columns) {
  const transposition *work = argument;
  int32_t *lengths = work->result->start + 1;
  for (int64_t part = 0; part < work->parts; part++) {
    int32_t *cursors = work->cursors + part * work->matrix->columns;
    for (int32_t j = columns.begin; j < columns.end; j++) {
      const int32_t count = cursors[j];
      cursors[j] = lengths[j];
      lengths[j] += count;
    }
  }
  return STARSOLVE_SUCCESS;
}

static void conjugate(starsolve_scalar scalar, void *values, int32_t count) {
  for (int32_t k = 0; k < count; k++) {
    const ss_number value = ss_scalar_load(scalar, values, k);
    ss_scalar_store(scalar, values, k, (ss_number){value.real, -value.imaginary});
  }
}

static starsolve_status move_entries(const void *argument, ss_range parts) {
  const transposition *work = argument;
  const ss_host_csr from = *work->matrix, to = *work->result;
  const int64_t bytes = ss_host_csr_block_bytes(&from);
  for (int32_t part = parts.begin; part < parts.end; part++) {
    int32_t *cursors = work->cursors + (int64_t)part * from.columns;
    for (int32_t i = first_row(work, part), end = first_row(work, part + 1); i < end; i++)
      for (int32_t p = from.start[i]; p < from.start[i + 1]; p++) {
        const int32_t q = to.start[from.index[p]] + cursors[from.index[p]]++;
        to.index[q] = i;
        ss_copy_bytes((char *)to.values + q * bytes, (const char *)from.values + p * bytes, bytes);
        if (work->conjugates)
          conjugate(from.scalar, (char *)to.values + q * bytes, from.width);
      }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_host_csr_transpose(starsolve_context *context, const ss_host_csr *matrix,
                                       bool conjugates, int32_t rows, int64_t first,
                                       ss_host_csr *result) {
  const ss_host_csr like = {matrix->scalar, matrix->width,   1,
                            .own = rows,    .columns = rows, .first = first};
  const int64_t entries = matrix->start[rows];
  /* The cursors take no more memory than the entries' indices. */
  const int64_t parts = SS_MIN(ss_runtime_machine()->cpu_workers, entries / (matrix->columns + 1));
  transposition work = {matrix, result, SS_MAX(parts, 1), NULL,
                        conjugates && ss_scalar_is_complex(matrix->scalar)};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_host_csr_begin(&like, matrix->columns, result));
  SS_TRY(SS_NEW_ZEROED(work.cursors, work.parts * matrix->columns));
  SS_TRY(ss_jobs_run_loop(context, "count columns", (int32_t)work.parts, entries, count_columns,
                          &work));
  SS_TRY(ss_jobs_run_loop(context, "sum parts", matrix->columns, work.parts * matrix->columns,
                          sum_parts, &work));
  SS_TRY(ss_host_csr_allocate(result));
  SS_TRY(ss_jobs_run_loop(context, "transpose", (int32_t)work.parts, entries, move_entries, &work));
done:
  ss_free(work.cursors);
  return status;
}
