/* What the CPU and CUDA sides of the Krylov codelets share.
 *
 * A method's scalars live in a slab beside its vectors, so the host is not asked between steps.
 * Once the method has stopped, the steps still submitted find that there and do nothing. Every
 * vector codelet takes that state (R) first, and its block's dot products, the sums (RW), second.
 */
#ifndef SS_CODELETS_KRYLOV_ARGUMENTS_H
#define SS_CODELETS_KRYLOV_ARGUMENTS_H

#include "codelets/common/portable.h"

/* Why an iteration has ended. */
typedef enum ss_reason {
  SS_REASON_NONE,
  SS_REASON_CONVERGED,
  SS_REASON_RESTART,
  SS_REASON_LIMIT,
  SS_REASON_STAGNATION,
  SS_REASON_BREAKDOWN,
  SS_REASON_INDEFINITE_MATRIX,
  SS_REASON_INDEFINITE_PRECONDITIONER,
  SS_REASON_NOT_FINITE,
  SS_REASON_NOT_LINEAR,
  SS_REASON_ROUNDING, /* a stagnation that the solver accepts */
  SS_REASON_STOPPED,
  SS_REASON_INCONSISTENT
} ss_reason;

enum { SS_COEFFICIENTS = 12, SS_ONE = 0 /* the coefficient that is always 1 */ };

typedef struct ss_krylov_state {
  int32_t running; /* it outlasts the reason by the steps that finish the iteration */
  int32_t reason, iterations, limit;
  double target, residual; /* 2-norms of the scaled residual */
  double unscale;          /* takes a correction back to the scale of x */
  ss_number coefficients[SS_COEFFICIENTS];
  /* The method's own structure, of at most this size. It is zero at the start of a cycle. */
  ss_number own[8];
} ss_krylov_state;

SS_SHARED void *ss_krylov_own(const ss_krylov_state *state) {
  return (void *)state->own;
}

/* y = the sum of coefficients[coefficient[k]] x_k, unless there are no terms; then sum `first_sum`
 * and the next are conj(u_k) y. Buffers after the two: y, each x_k, each u_k. */
typedef struct ss_krylov_combine_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  int32_t terms, coefficient[3];
  int32_t dots, first_sum;
} ss_krylov_combine_arguments;

typedef struct ss_cg_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  bool weighted;
} ss_cg_arguments;

typedef enum ss_basis_operation {
  SS_BASIS_PROJECT,       /* sum k = conj(basis_k) w, and the one after the last is |w|^2 */
  SS_BASIS_PROJECT_AGAIN, /* the first of those, if the state asks for it */
  SS_BASIS_SUBTRACT,      /* w -= basis weights, and the sum after the last is |w|^2 */
  SS_BASIS_EXTEND,        /* the next column = v = scale (w - basis weights, if again) */
  SS_BASIS_KEEP,          /* the present column of another basis = w */
  SS_BASIS_EXPAND         /* w = basis weights */
} ss_basis_operation;

/* Buffers after the two: the basis, w, the weights (R), and to extend also v (W). */
typedef struct ss_basis_arguments {
  starsolve_scalar scalar;
  int64_t rows, stride;
  ss_basis_operation operation;
  int32_t restart;
} ss_basis_arguments;

/* The sums of squares that a solve is judged by. W divides each row by its size. */
enum {
  SS_SQUARES_R,  /* of scale r */
  SS_SQUARES_B,  /* of scale b */
  SS_SQUARES_WR, /* of unit W r */
  SS_SQUARES_WB, /* of unit W b */
  SS_SQUARES_X,  /* of unit x */
  SS_SQUARES
};

/* One column's norms: the largest magnitudes, of scale r, b and x, and the sums of squares. */
typedef struct ss_measures {
  double residual, right_side, solution;
  double squares[SS_SQUARES];
} ss_measures;

typedef struct ss_measure_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  double scale, unit;
  bool has_solution;
} ss_measure_arguments;

/* An entry of W. A row with no size to divide by is left out. */
SS_SHARED double ss_row_weight(double size) {
  return size >= 0x1p-1022 ? 1 / size : 0;
}

typedef struct ss_rows_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  double factor;
} ss_rows_arguments;

typedef struct ss_recur_arguments {
  int32_t step;    /* one of the method's */
  int32_t restart; /* 0 unless the method keeps a basis, and with it a table of scalars */
  bool finishes;   /* the step belongs to the end of a cycle */
} ss_recur_arguments;

typedef struct ss_total_arguments {
  int32_t blocks, count;
} ss_total_arguments;

SS_CUDA_IMPLEMENTATION(ss_krylov_combine_cuda);
SS_CUDA_IMPLEMENTATION(ss_cg_residual_cuda);
SS_CUDA_IMPLEMENTATION(ss_cg_direction_cuda);
SS_CUDA_IMPLEMENTATION(ss_basis_cuda);
SS_CUDA_IMPLEMENTATION(ss_measure_cuda);
SS_CUDA_IMPLEMENTATION(ss_add_sizes_cuda);
SS_CUDA_IMPLEMENTATION(ss_weigh_rows_cuda);

SS_CUDA_IMPLEMENTATION(ss_total_cuda);

#endif
