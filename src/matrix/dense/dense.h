/* A dense matrix on one rank: every value, by columns, in one slab. */
#ifndef SS_MATRIX_DENSE_DENSE_H
#define SS_MATRIX_DENSE_DENSE_H

#include "codelets/dense/dense.h"
#include "src/matrix/faults.h"

extern const ss_matrix_kind ss_dense_kind;

typedef struct ss_dense_state {
  ss_dense dense;
  void *home;
  int64_t stride; /* of the caller's arrays */
} ss_dense_state;

static inline ss_dense ss_dense_of(const starsolve_matrix *matrix) {
  return ((const ss_dense_state *)matrix->state)->dense;
}

static inline ss_tile_form ss_dense_form(ss_transposition transposition) {
  return transposition == SS_PLAIN        ? SS_AS_IS
         : transposition == SS_TRANSPOSED ? SS_AS_TRANSPOSE
                                          : SS_AS_ADJOINT;
}

/* What the matrix would add to the first GPU's memory: nothing, if it is there. */
double ss_dense_missing_on_device(const starsolve_matrix *matrix);

/* Refuses to work on a GPU whose free memory cannot hold the matrix and `more` bytes. */
starsolve_status ss_dense_check_fits(const starsolve_matrix *matrix, ss_place place, double more);

/* values.c: refuses a caller's array, and is the kind's `set_values`. */
starsolve_status ss_dense_check_array(ss_dense_shape shape, uint32_t flags, int64_t stride,
                                      const void *values);
starsolve_status ss_dense_set_values(starsolve_matrix *matrix, const void *values);

/* map.c: the kind's `open`. */
starsolve_status ss_dense_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map);

/* inspect.c: waits for the queue's sequence, and refuses values that are not finite. Symmetry is
 * looked at only if it `compares`. `row_sums` may be NULL. */
starsolve_status ss_dense_inspect(const starsolve_matrix *matrix, ss_queue queue, bool compares,
                                  ss_slab row_sums, ss_dense_inspection *found);
/* The entry that a fault of an inspection stands for. */
ss_faulty_entry ss_dense_faulty_entry(const starsolve_matrix *matrix, uint64_t fault);
/* The kind's norms. */
starsolve_status ss_dense_norm(const starsolve_matrix *matrix, double *norm);
starsolve_status ss_dense_column_norm(const starsolve_matrix *matrix, double *norm);
starsolve_status ss_dense_frobenius_norm(const starsolve_matrix *matrix, double *norm);

#endif
