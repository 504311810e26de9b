/* What the CPU and CUDA sides of the Krylov codelets share.
 *
 * An iteration's scalars live in a slab beside its vectors, so the host is not asked between steps.
 * Once the iteration has ended, the steps still submitted find that there and do nothing.
 * Every vector codelet takes that state (R) first, and its block's sums (RW) second. */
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
  SS_REASON_STOPPED
} ss_reason;

enum { SS_COEFFICIENTS = 12, SS_ONE = 0 /* the coefficient that is always 1 */ };

typedef struct ss_krylov_state {
  int32_t running; /* it outlasts the reason by the steps that finish the iteration */
  int32_t reason, iterations, limit;
  double target, residual; /* 2-norms of the scaled residual */
  double unscale;          /* takes a correction back to the scale of x */
  ss_number coefficients[SS_COEFFICIENTS];
  union {
    struct {
      double rho, alpha;
    } cg;
    struct {
      double alpha, beta, old_beta, cosine, sine, delta_bar, epsilon, phi_bar;
    } minres;
    struct {
      ss_number rho, alpha, omega;
    } bicgstab;
    struct {
      int32_t columns; /* of the basis, with the one that is being made */
      int32_t again;   /* the present column needs a second pass of Gram-Schmidt */
      int32_t solved;  /* columns of the least-squares problem */
      double scale;    /* normalises the present column */
    } gmres;
  };
} ss_krylov_state;

/* y = the sum of coefficients[coefficient[k]] x_k, unless there are no terms; then sum `first_sum`
 * and the next are conj(u_k) y. Buffers after the two: y, each x_k, each u_k. */
typedef struct ss_krylov_combine_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  int32_t terms, coefficient[3];
  int32_t dots, first_sum;
} ss_krylov_combine_arguments;

enum { SS_CG_STEP = 1, SS_CG_ADVANCE, SS_CG_BETA };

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

/* How many sums a projection takes, or how many columns another operation adds up. */
SS_SHARED int32_t ss_basis_terms(ss_basis_operation operation, const ss_krylov_state *state) {
  const int32_t columns = state->gmres.columns;
  switch (operation) {
  case SS_BASIS_PROJECT:
    return columns + 1;
  case SS_BASIS_PROJECT_AGAIN:
    return state->gmres.again ? columns : 0;
  case SS_BASIS_SUBTRACT:
    return columns;
  case SS_BASIS_EXTEND:
    return state->gmres.again ? columns - 1 : 0;
  case SS_BASIS_EXPAND:
    return state->gmres.solved;
  default:
    return 0;
  }
}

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

/* The scalar steps between the vector ones. */
typedef enum ss_recurrence {
  SS_CG_START,
  SS_CG_LENGTH,
  SS_CG_TURN,
  SS_CG_TURN_FLEXIBLY,
  SS_MINRES_START,
  SS_MINRES_LANCZOS,
  SS_MINRES_ROTATE,
  SS_MINRES_TEST,
  SS_BICGSTAB_START,
  SS_BICGSTAB_LENGTH,
  SS_BICGSTAB_SMOOTH,
  SS_BICGSTAB_TURN,
  SS_GMRES_START,
  SS_GMRES_PROJECTED,
  SS_GMRES_ROTATE,
  SS_GMRES_SOLVE
} ss_recurrence;

typedef struct ss_recur_arguments {
  ss_recurrence recurrence;
  int32_t restart; /* 0 unless there is a table */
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
SS_CUDA_IMPLEMENTATION(ss_recur_cuda);
SS_CUDA_IMPLEMENTATION(ss_total_cuda);

#endif
