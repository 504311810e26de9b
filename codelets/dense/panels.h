/* A dense factor is a row of panels, each a slab, and these are the codelets on them.
 *
 * A panel of L L^H has its columns from the diagonal down. One of P A = L U has them whole, with
 * its pivots behind them. Its swaps are never made in the panels to its left: a solve makes them
 * as it passes. */
#ifndef SS_CODELETS_DENSE_PANELS_H
#define SS_CODELETS_DENSE_PANELS_H

#include "codelets/dense/tile.h"
#include "src/task/task.h"

typedef struct ss_panels {
  starsolve_scalar scalar;
  int32_t n, width;
  bool pivoted;
} ss_panels;

static inline int32_t ss_panel_count(ss_panels panels) {
  return (panels.n + panels.width - 1) / panels.width;
}

/* The matrix's row at the top of panel k. */
static inline int32_t ss_panel_top(ss_panels panels, int32_t k) {
  return panels.pivoted ? 0 : k * panels.width;
}

/* Columns start at aligned addresses, but not a large power of two apart, which caches dislike. */
static inline ss_tile ss_panel_tile(ss_panels panels, int32_t k, void *slab) {
  const int32_t rows = panels.n - ss_panel_top(panels, k), rest = panels.n - k * panels.width;
  return (ss_tile){panels.scalar, rows, rest < panels.width ? rest : panels.width,
                   ((rows + 15) / 16 | 1) * 16, slab};
}

/* The panel from its diagonal down. */
static inline ss_tile ss_panel_lower(ss_panels panels, int32_t k, void *slab) {
  return ss_tile_below(ss_panel_tile(panels, k, slab), k * panels.width - ss_panel_top(panels, k));
}

static inline int32_t *ss_panel_pivots(ss_panels panels, int32_t k, void *slab) {
  const ss_tile tile = ss_panel_tile(panels, k, slab);
  return ss_tile_columns(tile, tile.columns, 0).values;
}

static inline int64_t ss_panel_bytes(ss_panels panels, int32_t k) {
  const ss_tile tile = ss_panel_tile(panels, k, NULL);
  return (int64_t)tile.stride * tile.columns * ss_scalar_size(panels.scalar) +
         (3 * tile.columns + 1) * (int64_t)sizeof(int32_t);
}

/* Eliminates panel k from B, whose first row is that of the panel's diagonal. */
starsolve_status ss_panel_eliminate(ss_device_worker *worker, ss_panels panels, int32_t k,
                                    void *slab, ss_tile b);

/* What the tasks of one factorization share. Once a pivot has failed, the rest are skipped. */
typedef struct ss_panel_job {
  ss_panels panels;
  ss_slab *slabs;
  ss_slab workspace;        /* NULL unless a GPU takes part in LU */
  ss_pivot_report *reports; /* of each panel, in memory that all workers can write */
  atomic_int failed_panel;  /* -1 if none has */
} ss_panel_job;

starsolve_status ss_panel_load_submit(ss_queue queue, ss_panel_job *job, int32_t k, ss_slab matrix);
starsolve_status ss_panel_factor_submit(ss_queue queue, ss_panel_job *job, int32_t k);
starsolve_status ss_panel_update_submit(ss_queue queue, ss_panel_job *job, int32_t k, int32_t j);

/* Has a GPU raise `*bytes` to the workspace that these panels of an LU need. */
starsolve_status ss_panel_measure_submit(ss_sequence *sequence, ss_panels panels, int64_t *bytes);

/* A^-1 = upper lower, where those are L^-H and L^-1, or U^-1 and L^-1 P. A solve multiplies by one
 * of them or by both, in the given form. */
typedef struct ss_panel_solving {
  int32_t columns;
  ss_tile_form form;
  bool lower, upper;
  bool add; /* the result to x, which destroys b */
} ss_panel_solving;

/* b and x do not overlap. */
starsolve_status ss_panel_solve_submit(ss_queue queue, const ss_panel_job *job,
                                       ss_panel_solving how, ss_span b, ss_span x);

#endif
