/* The errors that name an entry of a sparse or a dense matrix. */
#ifndef SS_MATRIX_FAULTS_H
#define SS_MATRIX_FAULTS_H

#include "src/matrix/matrix.h"

/* Counting from 0. */
typedef struct ss_faulty_entry {
  int32_t row, column;
  ss_number value, mirror; /* A(row,column) and A(column,row) */
} ss_faulty_entry;

starsolve_status ss_refuse_not_finite(const starsolve_matrix *matrix, ss_faulty_entry entry);
/* For Cholesky or for LDLt. */
starsolve_status ss_refuse_asymmetry(const starsolve_matrix *matrix, ss_faulty_entry entry,
                                     bool is_cholesky);

#endif
