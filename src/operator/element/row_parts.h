/* Sums over cells in parallel, by the rule that the owner computes. A rank's rows are cut into
 * parts. The thread of a part goes through the cells that have any of its rows, in order, and adds
 * to those rows alone. A cell on a border is computed more than once, but every sum has the order
 * of the sequential loop, so its bits do not depend on the cores. */
#ifndef SS_OPERATOR_ELEMENT_ROW_PARTS_H
#define SS_OPERATOR_ELEMENT_ROW_PARTS_H

#include "src/operator/element/restriction.h"
#include "src/task/jobs.h"

enum { SS_MOST_ROW_PARTS = 64 };

typedef struct ss_row_parts {
  int32_t count;
  int64_t size;      /* the rows of each part but the last, which has the rest and the ghosts */
  uint64_t *of_cell; /* a bit for each part that has free rows of the cell; the caller frees it */
} ss_row_parts;

/* Rows `first` to end - 1 of the local numbering. */
typedef struct ss_row_part {
  int64_t first, end;
} ss_row_part;

/* Parts that start at multiples of `unit`, for `count` restrictions of one vector to the same
 * cells. The cut depends on the vector's rows and the unit alone. Not collective. */
starsolve_status ss_row_parts_create(const starsolve_restriction *const *list, int32_t count,
                                     int64_t unit, ss_row_parts *parts);

/* Calls `body` on runs of parts, on all cores. */
starsolve_status ss_row_parts_run(starsolve_context *context, const ss_row_parts *parts,
                                  ss_run_body body, const void *argument);

static inline ss_row_part ss_row_parts_at(const ss_row_parts *parts, int32_t part) {
  return (ss_row_part){part * parts->size,
                       part + 1 < parts->count ? (part + 1) * parts->size : INT64_MAX};
}

static inline bool ss_row_parts_meet(const ss_row_parts *parts, int32_t part, int32_t cell) {
  return parts->of_cell[cell] >> part & 1;
}

static inline bool ss_row_part_has(ss_row_part part, int64_t row) {
  return row >= part.first && row < part.end;
}

#endif
