/* One fused kernel, as the interpreter and the two generators see it. For each cell it
 *   reads each input operand at the nodes, and evaluates it at the points into `in`;
 *   calls ss_point() at each point;
 *   applies each output operand's transposed basis to `out`, and adds the result to its values.
 * Geometry, ghosts, blocks and the user's fields do not appear: they have become operands. */
#ifndef SS_CODELETS_OPERATOR_KERNEL_H
#define SS_CODELETS_OPERATOR_KERNEL_H

#include "src/base/scalar.h"

#include "codelets/operator/operand_data.h"

enum { SS_MOST_INPUTS = 18, SS_MOST_OUTPUTS = 16, SS_PARAMETERS = 256 };
enum { SS_MOST_OPERANDS = SS_MOST_INPUTS + SS_MOST_OUTPUTS };

/* A basis at the points. Number k of function n at point q is at [(k * points + q) * nodes + n].
 *
 * A tensor basis has the tables of one direction, at [q * nodes_1d + n], and numbers its nodes and
 * points along the first axis first. Its nodes and its points are symmetric about the middle. */
typedef struct ss_tables {
  int32_t dimension, nodes, points;
  int32_t nodes_1d, points_1d;         /* 0 unless it is a tensor basis */
  int32_t value_size, derivative_size; /* 1 and the dimension, but for H(div) and H(curl) */
  const double *values, *derivatives;
  const double *collocated; /* tensor: the derivative from the points to the points, at
                               [to * points_1d + from]; NULL if points_1d < nodes_1d */
  bool is_identity;         /* tensor: the points are the nodes */
} ss_tables;

/* Cells come in batches of `lanes`, which the generator chooses. With g = cell / lanes and
 * l = cell % lanes, item (c, n) of an array of C components is at
 *   ((g * C + c) * nodes + n) * lanes + l.
 * The last batch is filled with copies of the last cell, which may be read and computed with, but
 * are neither written nor counted in the dot product. Arrays of ours are aligned to 64 bytes. */
typedef enum ss_access {
  SS_INDEXED, /* values[(index & SS_INDEX_MASK) + c * component_stride], the indices in batches */
  SS_STRIDED, /* values[cells[cell] * cell_stride + n * node_stride + c * component_stride] */
  SS_PACKED   /* inputs only: the values themselves are in batches */
} ss_access;

#define SS_INDEX_SKIP 0x80000000U    /* reads as 0 and is not written; its address is valid */
#define SS_INDEX_NEGATED 0x20000000U /* on the way in and on the way out */
#define SS_INDEX_MASK 0x1fffffffU

typedef struct ss_kernel_operand {
  ss_access access;
  /* Without a basis the nodes are the points, or an input has one node that serves every point.
   * Recomputed geometry is a packed input with a basis, most often with nodes_1d = 2. */
  const ss_tables *basis;
  int32_t nodes, components;
  /* Where it is in `in` or `out`, or -1: number k of component c is at value_at + c * value_size +
   * k, and likewise for the derivative. An output with both gets the sum of the two. */
  int32_t value_at, derivative_at;
  /* The rest is for SS_INDEXED. */
  bool index_each;  /* there is an index for each component, and component_stride is 0 */
  bool interleaved; /* component_stride is 1 */
  bool oriented;    /* some index may be SS_INDEX_NEGATED */
  int32_t alias;    /* of an output: an input with the very same indices and stride, or -1 */
} ss_kernel_operand;

/* It and what it points to outlive the generated kernel. */
typedef struct ss_kernel {
  starsolve_scalar scalar; /* f32 or f64: of all values, and of the parameters */
  int32_t dimension, points;
  int32_t points_1d;     /* if not 0, all bases are tensor bases; otherwise none is */
  const double *weights; /* of one direction or of all points; NULL unless weight_at >= 0 */
  int32_t weight_at;     /* in `in`, or -1 */
  int32_t input_count, output_count, in_size, out_size;
  ss_kernel_operand inputs[SS_MOST_INPUTS], outputs[SS_MOST_OUTPUTS];
  bool gives_dot; /* the values of ss_point() add up to x . A x; otherwise they are 0 */
  /* Text that is both C11 and CUDA C++, with #line marks. Before it the generator defines the type
   * starsolve_real, SS_INLINE (static, always inlined), SS_UNROLL (a _Pragma that unrolls the next
   * loop in full) and the functions of <math.h>. A user's functions have no __device__. It defines
   *   SS_INLINE starsolve_real ss_point(const starsolve_real *parameters,
   *                                     const starsolve_real *in, starsolve_real *out);
   * for one point, which sets all of `out`. Its other names start with ss_at_ or are the user's. */
  const char *source;
} ss_kernel;

/* The inputs, and then the outputs. */
static inline const ss_kernel_operand *ss_operand_at(const ss_kernel *kernel, int32_t k) {
  return k < kernel->input_count ? &kernel->inputs[k] : &kernel->outputs[k - kernel->input_count];
}

/* One run over the cells first to last - 1, at least one. `first` is a multiple of the lanes.
 *
 * Outputs are added to. Unless the run `adds`, a strided output holds zeros, so that a plain store
 * will do there. On the cores no other thread writes what a run writes. On a GPU, indexed outputs
 * take atomic additions; for repeatable results the caller makes runs in which no two of them meet.
 */
typedef struct ss_run {
  int32_t first, last;
  int32_t prefetch_end; /* on the cores: cells below it exist, and those past `last` may be
                           prefetched */
  bool adds;
  int64_t clears;         /* 0, or see ss_cuda_kernel_can_clear() */
  const void *parameters; /* SS_PARAMETERS of them */
  const int32_t *cells;   /* for SS_STRIDED; not in batches, but filled up likewise */
  ss_operand_data inputs[SS_MOST_INPUTS], outputs[SS_MOST_OUTPUTS];
} ss_run;

#endif
