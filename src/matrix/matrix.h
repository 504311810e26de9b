/* A matrix of any kind. A sparse one on one rank stores both triangles, as sorted compressed
 * rows (CSR) with 32-bit indices. */
#ifndef SS_MATRIX_MATRIX_H
#define SS_MATRIX_MATRIX_H

#include "codelets/sparse/sparse.h"
#include "src/comm/ranks.h"
#include "src/matrix/discretization.h"
#include "src/matrix/host_csr.h"
#include "src/matrix/kind.h"
#include "src/vector/indices.h"

/* The most rows, columns and stored entries (of both triangles) that a matrix may have. */
#define SS_MATRIX_LIMIT (INT32_MAX - 1)

/* A map that the public products keep open. */
typedef struct ss_cached_map {
  ss_map *map;
  int64_t version;
  ss_place place;
} ss_cached_map;

enum { SS_MOST_MODES = 32 };

/* A near-null space, for multigrid. All zero if the caller has said nothing. */
typedef struct ss_modes {
  int32_t point_size, count;
  void *values; /* `count` packed columns of the rank's rows, on the host; or NULL */
} ss_modes;

/* A declared null space: `count` orthonormal columns of the rank's rows, packed, on the host. */
typedef struct ss_null_space {
  int32_t count;
  void *values;
} ss_null_space;

struct starsolve_matrix {
  atomic_int references;
  starsolve_context *context;
  const ss_matrix_kind *kind;
  void *state; /* the kind's */
  starsolve_scalar scalar;
  ss_layout rows, columns;
  bool hermitian;  /* by construction, or because its maker says so; false if that is unknown */
  double bytes;    /* that one application reads of it on this rank, to choose its workers */
  int64_t version; /* counts changes of the values */
  uint32_t flags;  /* the caller's: it gives the symmetry, and the numbering in messages */
  int64_t entries; /* how many values the caller gives on this rank */
  bool is_block;   /* of another matrix, which alone may change it */
  pthread_mutex_t mutex;                /* over `cached` */
  ss_cached_map cached[SS_ADJOINT + 1]; /* by transposition */
  ss_modes modes;
  ss_null_space null_spaces[2];      /* of A, and of its adjoint */
  bool *in_second_field;             /* NULL, or the caller's fields, for each of the rank's rows */
  int64_t modes_version;             /* counts changes of these three */
  ss_slab diagonal_sizes;            /* NULL, or of a coarse level: see multigrid/null_pivots.c */
  ss_discretization *discretization; /* NULL, or the problem that it is of, which it destroys */

  /* For the two sparse kinds. */
  uint32_t given_flags; /* what `flags` is after starsolve_matrix_set_values() */
  int64_t nnz, own_nnz; /* on all ranks, and on this one */

  /* For ss_sparse_kind alone. */
  ss_csr csr;
  ss_host_csr host;       /* the home of csr's slabs; read its values through the slab */
  ss_value_map value_map; /* from the caller's values to the stored ones */
  ss_csr_tile *tiles;
};

static inline bool ss_matrix_is_sparse(const starsolve_matrix *matrix) {
  return matrix->kind->is_sparse;
}

/* Says that a matrix of this kind cannot do `what`, such as "be scaled". */
static inline starsolve_status ss_matrix_refuse(const starsolve_matrix *matrix, const char *what) {
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%s cannot %s", matrix->kind->name, what);
}

/* How the triangle that `flags` describe is reflected into the other. */
static inline ss_mirror ss_flags_mirror(uint32_t flags) {
  if (flags & STARSOLVE_SKEW)
    return SS_MIRROR_NEGATE;
  return flags & STARSOLVE_SYMMETRIC ? SS_MIRROR_SAME : SS_MIRROR_CONJUGATE;
}

/* Where an operation on the matrix and a vector or two goes. */
ss_queue ss_matrix_queue(const starsolve_matrix *matrix);

/* A matrix for a kind to fill in, with one reference. Not collective. */
starsolve_status ss_matrix_create(starsolve_context *context, const ss_matrix_kind *kind,
                                  starsolve_scalar scalar, ss_layout rows, ss_layout columns,
                                  starsolve_matrix **matrix);

/* Ends a call that makes a matrix: after a failure it destroys it and leaves NULL. Returns
 * `status`. */
starsolve_status ss_matrix_destroy_on_failure(starsolve_status status, starsolve_matrix **matrix);

starsolve_matrix *ss_matrix_retain(starsolve_matrix *matrix);

/* Whether, off the diagonal, it is Hermitian by construction. */
bool ss_matrix_is_mirrored(const starsolve_matrix *matrix);

/* Refuses sizes that are negative, past SS_MATRIX_LIMIT or too large for the host's memory. */
starsolve_status ss_matrix_check_size(starsolve_scalar scalar, int64_t rows, int64_t columns,
                                      int64_t entries);

#endif
