/* Cuts a rank's rows into parts for its cores, and finds the parts that each cell meets. */
#include "src/operator/element/row_parts.h"

#include "src/base/memory.h"
#include "src/operator/term/host.h"
#include "src/task/runtime/machine.h"

enum { LEAST_ROWS = 1024 };

typedef struct {
  const starsolve_restriction *const *list;
  int32_t count;
  const ss_row_parts *parts;
} marking;

static uint64_t parts_of(const ss_row_parts *parts, const starsolve_restriction *r, int32_t cell) {
  const ss_layout *layout = &r->ghosts.layout;
  ss_row_part latest = {0, 0};
  uint64_t bits = 0;
  for (int32_t c = 0; c < r->components; c++)
    for (int32_t n = 0; n < r->nodes; n++) {
      const int64_t global = ss_restriction_row(r, cell, n, c);
      const int64_t row = ss_layout_owns(layout, global) ? global - layout->first : layout->own;
      if (ss_row_part_has(latest, row) ||
          (r->constrained && r->constrained[ss_ghosts_local(&r->ghosts, global)]))
        continue;
      const int32_t part = (int32_t)SS_MIN(row / SS_MAX(parts->size, 1), parts->count - 1);
      latest = ss_row_parts_at(parts, part);
      bits |= UINT64_C(1) << part;
    }
  return bits;
}

static starsolve_status mark_cells(const void *argument, ss_range run) {
  const marking *work = argument;
  for (int32_t cell = run.begin; cell < run.end; cell++) {
    uint64_t bits = 0;
    for (int32_t k = 0; k < work->count; k++)
      bits |= parts_of(work->parts, work->list[k], cell);
    work->parts->of_cell[cell] = bits;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_row_parts_create(const starsolve_restriction *const *list, int32_t count,
                                     int64_t unit, ss_row_parts *parts) {
  const starsolve_restriction *first = list[0];
  const int64_t workers = ss_runtime_machine()->cpu_workers, rows = first->ghosts.layout.own;
  const int64_t wanted = workers > 1 ? SS_MIN(2 * workers, SS_MOST_ROW_PARTS) : 1;
  parts->count = (int32_t)SS_MIN(wanted, rows / unit / LEAST_ROWS + 1);
  parts->size = rows / unit / parts->count * unit;
  SS_CHECK(SS_NEW(parts->of_cell, first->cells));
  return ss_for_items(first->ghosts.context, first->cells, ss_restriction_cell_size(first),
                      mark_cells, &(marking){list, count, parts});
}

starsolve_status ss_row_parts_run(starsolve_context *context, const ss_row_parts *parts,
                                  ss_run_body body, const void *argument) {
  return ss_for_items(context, parts->count, INT32_MAX, body, argument);
}
