/* What the CPU and the CUDA kernel of a move share. */
#ifndef SS_CODELETS_SCATTER_ARGUMENTS_H
#define SS_CODELETS_SCATTER_ARGUMENTS_H

#include "codelets/common/portable.h"

#include <starsolve/forest.h>

/* The kernels see a complex value as two real words, and its product as one more operation. */
enum { SS_OP_COMPLEX_PRODUCT = STARSOLVE_OP_MAXLOC + 1 };

SS_SHARED bool ss_op_takes_pairs(int32_t op) {
  return op >= STARSOLVE_OP_MINLOC;
}

/* One end of some edges: edge q is at list[first + q] if it is listed, and else at first + q. */
typedef struct ss_end {
  int64_t first;
  bool listed;
} ss_end;

/* Edges with the same target are neighbours. */
typedef struct ss_edges {
  int64_t count;
  ss_end from, to;
  bool repeats; /* some target has several */
} ss_edges;

typedef struct ss_move_arguments {
  ss_edges edges;
  starsolve_scalar word; /* not complex */
  int32_t op;
  int64_t width; /* the words that an edge moves */
  bool fetches;
} ss_move_arguments;

SS_SHARED int64_t ss_end_at(ss_end end, const int32_t *list, int64_t q) {
  return end.listed ? list[end.first + q] : end.first + q;
}

SS_CUDA_IMPLEMENTATION(ss_move_cuda);

#endif
