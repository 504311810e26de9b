/* Preconditioners: maps that approximate the inverse of a square matrix. Each is one descriptor,
 * which table.c lists. */
#ifndef SS_PRECOND_PRECOND_H
#define SS_PRECOND_PRECOND_H

#include "src/engine/engine.h"

typedef struct ss_precond_request {
  const starsolve_matrix *matrix; /* whose entries are used */
  ss_map *map;                    /* the system's matrix, open; it outlives the preconditioner */
  const ss_options *options;
  ss_queue queue;       /* for the set-up, which may wait on its sequence */
  bool definite;        /* the method needs a Hermitian positive definite preconditioner */
  bool indefinite;      /* it does, although the matrix need not be definite */
  bool mixed;           /* single precision is wanted, of a preconditioner that `has_mixed` */
  bool may_be_singular; /* unlike a finite-element problem's matrix, which has been checked */
  bool may_be_general;  /* the method can give way to one that needs nothing `definite` */
  bool is_general;      /* of a multigrid level: it is not Hermitian positive definite */
  ss_map *previous;     /* NULL, or for one that `takes_previous` its map for earlier values */
  /* NULL for the context's, or where its vectors are cut: those that it keeps, and the others. */
  ss_pool *pool, *scratch;
} ss_precond_request;

/* What a set-up found out. NaN where it does not apply. */
typedef struct ss_precond_stats {
  double largest_eigenvalue; /* of D^-1 A */
  double shift;              /* added to the diagonal, as a fraction of it, for a factor to exist */
  double levels, coarsest_rows;
  double kept_levels; /* whose aggregates come from earlier values */
  double operator_complexity,
      grid_complexity; /* entries and rows of all levels, over the finest's */
  bool mixed;          /* it works in single precision */
  bool is_general;     /* it found the matrix not to be Hermitian positive definite */
} ss_precond_stats;

static inline ss_precond_stats ss_precond_no_stats(void) {
  return (ss_precond_stats){NAN, NAN, NAN, NAN, NAN, NAN, NAN, .mixed = false};
}

/* What the matrix must give. One that does not is refused before the set-up. */
typedef enum ss_precond_needs {
  SS_NEEDS_PRODUCTS,
  SS_NEEDS_DIAGONAL,        /* its kind's `diagonal` */
  SS_NEEDS_DIAGONAL_BLOCKS, /* the same, and the map's blocks start at multiples of point_size */
  SS_NEEDS_ENTRIES,         /* its kind's `local` */
  SS_NEEDS_SPARSE_MATRIX,   /* a finite-element problem then assembles one */
  SS_NEEDS_DISCRETIZATION
} ss_precond_needs;

/* What naming a preconditioner says of the matrices, for method=auto. */
typedef enum ss_precond_implies {
  SS_IMPLIES_NOTHING,
  SS_IMPLIES_DEFINITE_SOURCE,
  SS_IMPLIES_DEFINITE_SYSTEM,
  SS_IMPLIES_INDEFINITE_SYSTEM
} ss_precond_implies;

/* A preconditioner's descriptor. Zero is the usual value of all members but `name` and `open`. */
typedef struct ss_precond {
  const char *name; /* a value of the option `precond` */
  const ss_option *options[SS_MOST_DESCRIPTOR_OPTIONS];
  ss_precond_needs needs;
  /* The set-up, for the matrix's present values. It is collective, and agrees on its status. After
   * a failure it may leave a half-built map, which is then closed. */
  starsolve_status (*open)(const ss_precond_request *request, ss_precond_stats *stats,
                           ss_map **map);
  /* NULL, or an estimate of what the map keeps on this rank. */
  double (*bytes)(const starsolve_matrix *matrix, const ss_options *options);
  ss_precond_implies implies;
  int32_t preference;  /* precond=auto takes the highest among those whose needs are met */
  bool is_diagonal;    /* the map has its `diagonal` */
  bool fills_device;   /* the set-up puts its bytes on the GPU, and not the first application */
  bool wraps_solver;   /* the map has one block, and may vary */
  bool has_mixed;      /* it follows precision=mixed */
  bool is_never_inner; /* it is no value of the option `inner_precond` */
  bool takes_previous; /* new values reuse parts of the last map, which can then only be closed */
} ss_precond;

/* The preconditioner for a value of the option `precond`, or NULL if that is none. */
const ss_precond *ss_precond_of(int32_t value);
/* What precond=auto takes. */
const ss_precond *ss_precond_for(const starsolve_matrix *matrix);
/* Whether the matrix gives what it needs. */
bool ss_precond_suits(const ss_precond *precond, const starsolve_matrix *matrix);

/* Checks its needs, and sets it up. The map is cut like the request's, and is NULL after a failure
 * and for precond=none. Collective, and agreed. */
starsolve_status ss_precond_open(const ss_precond *precond, const ss_precond_request *request,
                                 ss_precond_stats *stats, ss_map **map);

/* The rest serves set-ups. What returns a status is collective, and agrees on it. */

static inline ss_pool *ss_precond_pool(const ss_precond_request *request, bool is_kept) {
  ss_pool *pool = is_kept ? request->pool : request->scratch;
  return pool ? pool : request->matrix->context->pool;
}

/* A zeroed structure of `bytes` whose first member is the map `start`, cut like `cut` on both
 * sides. */
starsolve_status ss_precond_create_map(const starsolve_context *context, const ss_cut *cut,
                                       size_t bytes, ss_map start, ss_map **map);

/* Waits for the set-up's tasks, and agrees on the first failure, which may be `status`. */
starsolve_status ss_precond_wait(const ss_precond_request *request, starsolve_status status);

/* 1 / diag(A), or 1 / |diag(A)| for a `definite` request, and 1 where that overflows. The caller
 * destroys the column, also after a failure. */
starsolve_status ss_precond_inverse_diagonal(const ss_precond_request *request, ss_column *scale);

/* Factors a solver, which may be of this rank alone, and opens its inverse unless `map` is NULL. */
starsolve_status ss_precond_open_solver(const starsolve_context *context, starsolve_solver *solver,
                                        ss_map **map);

/* The number by which the caller knows one of this rank's rows. */
static inline long long ss_precond_row_name(const starsolve_matrix *matrix, int64_t row) {
  return matrix->rows.first + row + ss_index_base(matrix->flags);
}

/* The bytes of this rank's part of a vector. */
static inline double ss_precond_vector_bytes(const starsolve_matrix *matrix) {
  return (double)matrix->rows.own * (double)ss_scalar_size(matrix->scalar);
}

#endif
