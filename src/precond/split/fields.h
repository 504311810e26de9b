/* A sparse matrix as two fields,  K = [A B1; B2 C].  What returns a status is collective and
 * agreed, and what it makes is to be freed after a failure too. */
#ifndef SS_PRECOND_SPLIT_FIELDS_H
#define SS_PRECOND_SPLIT_FIELDS_H

#include "src/matrix/sparse/exchange.h"
#include "src/precond/precond.h"

extern const ss_option ss_split_components_option, ss_split_rows_option;

/* A field's unknowns keep their ranks and their order. */
typedef struct ss_fields {
  const starsolve_matrix *matrix;
  ss_held_rows held;
  ss_host_csr rows; /* of K */
  ss_ghosts exchange;
  /* For each column of `rows`: twice its global number within its field, plus that field. */
  int64_t *labels;
  ss_layout layouts[2];
} ss_fields;

static inline int32_t ss_field_of(const ss_fields *fields, int32_t column) {
  return (int32_t)(fields->labels[column] % 2);
}

static inline ss_number ss_diagonal_entry(const ss_host_csr *rows, int32_t i) {
  const int32_t p = ss_csr_find(rows->start, rows->index, i, i);
  return p < 0 ? (ss_number){0, 0} : ss_scalar_load(rows->scalar, rows->values, p);
}

/* fields.c. It holds the request's matrix on the host until it is freed. */
starsolve_status ss_fields_find(const ss_precond_request *request, ss_fields *fields);
void ss_fields_free(ss_fields *fields);

/* blocks.c */

/* The block with the rows of one field and the columns of another. */
starsolve_status ss_fields_extract(const ss_fields *fields, int32_t row_field, int32_t column_field,
                                   starsolve_matrix **block);
/* C - B2 diag(A)^-1 B1. */
starsolve_status ss_fields_schur(const ss_fields *fields, starsolve_matrix **schur);
/* Gives A the first field's part of K's near-null space, and of its points of `point_size` rows. */
starsolve_status ss_fields_restrict_modes(const ss_fields *fields, int32_t point_size,
                                          starsolve_matrix *first);

#endif
