/* Rows of other ranks, and their values on the host, for the set-up of operators, spaces and sparse
 * products. Every call that takes a status is collective, and agrees on it first. */
#ifndef SS_VECTOR_GHOSTS_H
#define SS_VECTOR_GHOSTS_H

#include "src/comm/ranks.h"

/* A growing list of global rows that starts as {0}. */
typedef struct ss_row_set {
  int64_t *rows, count, capacity;
} ss_row_set;

starsolve_status ss_row_set_add(ss_row_set *list, int64_t row);
/* Sorts them, and drops repeats. */
void ss_row_set_sort(ss_row_set *list);
/* How many rows of a sorted list are less than `row`. */
static inline int64_t ss_row_set_find(const ss_row_set *list, int64_t row) {
  return ss_count_less(list->rows, list->count, row);
}

static inline bool ss_layout_owns(const ss_layout *layout, int64_t row) {
  return row >= layout->first && row < layout->first + layout->own;
}

/* In the local numbering, a rank's own rows come first and then its ghosts. */
typedef struct ss_ghosts {
  starsolve_context *context;
  ss_layout layout;
  ss_row_set list;
  int64_t *start;       /* of each rank's rows in the list */
  ss_by_rank requested; /* the own rows that each rank has as ghosts */
} ss_ghosts;

/* Completes one that has its context, its layout and its list. */
starsolve_status ss_ghosts_connect(ss_ghosts *ghosts, starsolve_status status);
void ss_ghosts_free(ss_ghosts *ghosts);

static inline int64_t ss_ghosts_local_rows(const ss_ghosts *ghosts) {
  return ghosts->layout.own + ghosts->list.count;
}

static inline int64_t ss_ghosts_local(const ss_ghosts *ghosts, int64_t row) {
  return ss_layout_owns(&ghosts->layout, row)
             ? row - ghosts->layout.first
             : ghosts->layout.own + ss_row_set_find(&ghosts->list, row);
}

/* Fills in the ghosts of an array in the local numbering, with `size` bytes a row. */
starsolve_status ss_ghosts_fetch(const ss_ghosts *ghosts, starsolve_status status, int64_t size,
                                 void *values);

/* Adds `width` numbers for each ghost to those of the row on its owner. */
starsolve_status ss_ghosts_reduce(const ss_ghosts *ghosts, starsolve_status status, int64_t width,
                                  const double *of_ghosts, double *own);

/* A real vector's values in the local numbering. The caller frees them, also after a failure. */
starsolve_status ss_ghosts_read(const ss_ghosts *ghosts, starsolve_status status,
                                const starsolve_vector *vector, double **values);

/* Waits for the span's tasks and sets its first `count` values. Its slab has a home or has been
 * reserved. Not collective. */
void ss_span_store(ss_span span, starsolve_scalar scalar, int64_t count, const double *values);

#endif
