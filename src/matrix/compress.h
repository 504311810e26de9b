/* From a caller's CSR, CSC or COO arrays to sorted compressed rows of both triangles. */
#ifndef SS_MATRIX_COMPRESS_H
#define SS_MATRIX_COMPRESS_H

#include "src/matrix/matrix.h"

typedef enum ss_storage { SS_CSR, SS_CSC, SS_COO } ss_storage;

/* The caller's arrays, on the host. The major one has starts that never fall, or COO's rows. */
typedef struct ss_entries {
  ss_storage storage;
  uint32_t layout;
  ss_array major, minor, values;
} ss_entries;

/* Checks every entry, and fills in a matrix from ss_matrix_begin(). */
starsolve_status ss_matrix_compress(const ss_entries *entries, starsolve_matrix *matrix);

#endif
