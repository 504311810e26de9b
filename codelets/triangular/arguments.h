/* What the CPU and CUDA sides of the triangular solve codelets share.
 *
 * Inside a solve the values of one row lie together: entry (i, c) is at i * columns + c.
 * A task's work slab holds its pivots' rows, then its fronts' vectors, then for a device a second
 * copy of the pivots' rows. The backward sweep solves L^T conj(x) = conj(y), so that it needs
 * no conjugated product; for SS_LDLT it solves L^T x = y. A task gets the slabs, the order and the
 * scales of one side. Cholesky has no scales, and gives any slab in their place. */
#ifndef SS_CODELETS_TRIANGULAR_ARGUMENTS_H
#define SS_CODELETS_TRIANGULAR_ARGUMENTS_H

#include "codelets/common/fronts.h"

/* The factor's slabs follow the last of these, and the children's outputs follow them. */
enum {
  SS_SWEEP_FRONTS,
  SS_SWEEP_CHILD_VECTORS,
  SS_SWEEP_MAPS,
  SS_SWEEP_ITEMS,
  SS_SWEEP_ORDER,
  SS_SWEEP_SCALES,
  SS_SWEEP_RIGHT_SIDE,
  SS_SWEEP_WORK,
  SS_SWEEP_OUTPUT,
  SS_SWEEP_FACTOR
};

/* One pass over L serves at most this many right-hand sides. */
enum { SS_MOST_SWEPT = 64 };

/* A device takes the columns in groups, and gives a front with few rows to a single warp. A
 * tiny leaf has at most SS_TINY_LEAF pivots, and as many other rows. */
enum { SS_SWEEP_GROUP = 8, SS_SMALL_SWEEP_ROWS = 128, SS_TINY_LEAF = 8 };

/* Columns first to first + count - 1 of a caller's vector of `rows` rows. */
typedef struct ss_columns {
  int64_t rows, first;
  int32_t count;
} ss_columns;

typedef struct ss_sweep_arguments {
  starsolve_scalar scalar;
  ss_form form;
  bool backward;
  bool conjugates; /* forward: it takes conj(b) */
  bool is_root;    /* it has no parent */
  bool starts;     /* backward: there was no forward sweep, and y is b, in the pivots' order */
  ss_columns columns;
  int32_t front_begin, front_end, first_pivot, pivots;
  int32_t panels, inputs;
  int64_t vector_rows;
  const ss_launch *launches;
  int32_t launch_count;
} ss_sweep_arguments;

enum {
  SS_COLLECT_ORDER,
  SS_COLLECT_SCALES,
  SS_COLLECT_STARTS,
  SS_COLLECT_SOLUTION,
  SS_COLLECT_WORK
};

typedef struct ss_collect_arguments {
  starsolve_scalar scalar;
  ss_columns columns;
  int32_t sweeps, pivots; /* those whose unknown is past the rows are spare, and are left out */
  bool add, conjugates;
  bool reorders, scales; /* without the former, x is in the pivots' order */
} ss_collect_arguments;

SS_CUDA_IMPLEMENTATION(ss_sweep_cuda);
SS_CUDA_IMPLEMENTATION(ss_collect_cuda);

#endif
