#include "src/precond/amg/rows.h"

#include "src/base/memory.h"
#include "src/task/runtime/machine.h"

#include <inttypes.h>
#include <string.h>

void ss_block_rows_free(ss_block_rows *matrix) {
  ss_free(matrix->ghosts);
  if (!matrix->borrowed) {
    ss_free(matrix->start);
    ss_free(matrix->index);
    ss_free(matrix->values);
  }
  *matrix = (ss_block_rows){0};
}

static starsolve_status check_count(int64_t count, const char *what) {
  if (count < INT32_MAX)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "a level of precond=amg has %" PRId64 " %s on one rank; use more ranks", count,
                  what);
}

starsolve_status ss_block_rows_begin(const ss_block_rows *like, int64_t rows, ss_block_rows *made) {
  const int32_t ghosts = like->columns - like->own;
  *made = (ss_block_rows){.scalar = like->scalar,
                          .height = like->height,
                          .width = like->width,
                          .rows = (int32_t)rows,
                          .own = like->own,
                          .columns = like->columns,
                          .first = like->first};
  SS_CHECK(check_count(rows, "rows"));
  SS_CHECK(SS_NEW(made->ghosts, ghosts));
  for (int32_t g = 0; g < ghosts; g++)
    made->ghosts[g] = like->ghosts[g];
  return SS_NEW_ZEROED(made->start, rows + 1);
}

starsolve_status ss_block_rows_allocate(ss_block_rows *made) {
  int64_t entries = 0;
  for (int32_t i = 1; i <= made->rows; i++) {
    entries += made->start[i];
    made->start[i] = (int32_t)SS_MIN(entries, INT32_MAX);
  }
  SS_CHECK(check_count(entries, "entries"));
  SS_CHECK(ss_memory_check_fits((double)entries * (double)(4 + ss_block_bytes(made)),
                                "a level of precond=amg"));
  SS_CHECK(SS_NEW(made->index, entries));
  made->values = ss_memory_allocate(entries, (size_t)ss_block_bytes(made), false);
  return made->values ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

typedef struct {
  const char *name;
  int64_t count, runs;
  ss_run_body body;
  const void *argument;
} loop;

static starsolve_status take_run(void *argument, int32_t index) {
  const loop *all = argument;
  return all->body(all->argument, (ss_range){(int32_t)(all->count * index / all->runs),
                                             (int32_t)(all->count * (index + 1) / all->runs)});
}

static starsolve_status take_runs(ss_jobs *jobs, void *argument) {
  const loop *all = argument;
  return ss_jobs_for(jobs, all->name, (int32_t)all->runs, take_run, argument);
}

starsolve_status ss_over_cores(starsolve_context *context, const char *name, int32_t count,
                               int64_t work, ss_run_body body, const void *argument) {
  const int64_t least_work = 25000, workers = ss_runtime_machine()->cpu_workers;
  loop all = {name, count, SS_MIN(SS_MIN(count, work / least_work), 4 * workers), body, argument};
  if (workers <= 1 || all.runs <= 1)
    return body(argument, (ss_range){0, count});
  return ss_jobs_run(context, NULL, true, take_runs, &all);
}

/* Each part of the rows has a cursor of its own in every column. */
typedef struct {
  const ss_block_rows *matrix;
  ss_block_rows *adjoint;
  int64_t parts;
  int32_t *cursors;
} turning;

static int32_t first_row(const turning *work, int32_t part) {
  return (int32_t)((int64_t)work->adjoint->own * part / work->parts);
}

static starsolve_status count_columns(const void *argument, ss_range parts) {
  const turning *work = argument;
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
  const turning *work = argument;
  int32_t *lengths = work->adjoint->start + 1;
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

/* A constant size makes the usual copy one instruction. */
static inline void copy_bytes(void *target, const void *source, int64_t bytes) {
  if (bytes == sizeof(double))
    memcpy(target, source, sizeof(double));
  else
    memcpy(target, source, (size_t)bytes);
}

static void conjugate(starsolve_scalar scalar, void *values, int32_t count) {
  for (int32_t k = 0; k < count; k++) {
    const ss_number value = ss_scalar_load(scalar, values, k);
    ss_scalar_store(scalar, values, k, (ss_number){value.real, -value.imaginary});
  }
}

static starsolve_status move_entries(const void *argument, ss_range parts) {
  const turning *work = argument;
  const ss_block_rows from = *work->matrix, to = *work->adjoint;
  const int64_t bytes = ss_block_bytes(&from);
  for (int32_t part = parts.begin; part < parts.end; part++) {
    int32_t *cursors = work->cursors + (int64_t)part * from.columns;
    for (int32_t i = first_row(work, part), end = first_row(work, part + 1); i < end; i++)
      for (int32_t p = from.start[i]; p < from.start[i + 1]; p++) {
        const int32_t q = to.start[from.index[p]] + cursors[from.index[p]]++;
        to.index[q] = i;
        copy_bytes((char *)to.values + q * bytes, (const char *)from.values + p * bytes, bytes);
        if (ss_scalar_is_complex(from.scalar))
          conjugate(from.scalar, (char *)to.values + q * bytes, from.width);
      }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_block_rows_adjoint(starsolve_context *context, const ss_block_rows *matrix,
                                       int32_t rows, int64_t first, ss_block_rows *adjoint) {
  const ss_block_rows like = {matrix->scalar, matrix->width,   1,
                              .own = rows,    .columns = rows, .first = first};
  const int64_t entries = matrix->start[rows];
  /* The cursors take no more room than the entries' indices. */
  const int64_t parts = SS_MIN(ss_runtime_machine()->cpu_workers, entries / (matrix->columns + 1));
  turning work = {matrix, adjoint, SS_MAX(parts, 1), NULL};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_block_rows_begin(&like, matrix->columns, adjoint));
  SS_TRY(SS_NEW_ZEROED(work.cursors, work.parts * matrix->columns));
  SS_TRY(
      ss_over_cores(context, "count columns", (int32_t)work.parts, entries, count_columns, &work));
  SS_TRY(ss_over_cores(context, "sum parts", matrix->columns, work.parts * matrix->columns,
                       sum_parts, &work));
  SS_TRY(ss_block_rows_allocate(adjoint));
  SS_TRY(ss_over_cores(context, "transpose", (int32_t)work.parts, entries, move_entries, &work));
done:
  ss_free(work.cursors);
  return status;
}

typedef struct {
  const ss_block_rows *blocks, *single;
} expansion;

static starsolve_status expand_rows(const void *argument, ss_range rows) {
  const expansion *work = argument;
  const ss_block_rows from = *work->blocks, to = *work->single;
  const int64_t size = ss_scalar_size(from.scalar), run = from.width * size;
  for (int32_t row = rows.begin; row < rows.end; row++) {
    const int32_t i = row / from.height, within = row % from.height;
    for (int64_t p = from.start[i], q = to.start[row]; p < from.start[i + 1];
         p++, q += from.width) {
      for (int32_t c = 0; c < from.width; c++)
        to.index[q + c] = from.index[p] * from.width + c;
      copy_bytes((char *)to.values + q * size,
                 (const char *)from.values + (p * from.height + within) * run, run);
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_block_rows_expand(starsolve_context *context, ss_block_rows *matrix) {
  const int32_t height = matrix->height, width = matrix->width;
  if (height == 1 && width == 1)
    return STARSOLVE_SUCCESS;
  SS_CHECK(check_count((int64_t)matrix->columns * width, "columns"));
  ss_block_rows like = {matrix->scalar,
                        1,
                        1,
                        .own = matrix->own * width,
                        .columns = matrix->columns * width,
                        .first = matrix->first * width};
  ss_block_rows single = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(like.ghosts, like.columns - like.own));
  for (int32_t g = 0; g < like.columns - like.own; g++)
    like.ghosts[g] = matrix->ghosts[g / width] * width + g % width;
  SS_TRY(ss_block_rows_begin(&like, (int64_t)matrix->rows * height, &single));
  for (int32_t row = 0; row < single.rows; row++)
    single.start[row + 1] = (matrix->start[row / height + 1] - matrix->start[row / height]) * width;
  SS_TRY(ss_block_rows_allocate(&single));
  SS_TRY(ss_over_cores(context, "expand", single.rows, single.start[single.rows], expand_rows,
                       &(expansion){matrix, &single}));
done:
  ss_free(like.ghosts);
  ss_block_rows_free(matrix);
  *matrix = single;
  return status;
}
