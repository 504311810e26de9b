/* The state of an operator: a sum of terms, with the constraints of all of them. */
#ifndef SS_OPERATOR_TERM_SUM_H
#define SS_OPERATOR_TERM_SUM_H

#include "src/matrix/matrix.h"
#include "src/operator/term/term.h"

/* A term in one operator. */
typedef struct ss_summand {
  ss_term *term;
  /* For each binding: NULL, or the rows that are constrained, in its restriction's local numbering.
   * An active one has the constraints of all terms, in an array of its own unless they are just its
   * restriction's. */
  bool *masks[2][SS_MOST_ARGUMENTS];
} ss_summand;

typedef struct ss_operator {
  ss_options options;
  int32_t count;
  ss_summand *summands;
  bool has_active[2];
  bool has_identity; /* rows constrained in x and y are rows of the identity, and not of zeros */
  const bool *identity_rows; /* NULL, or those rows of this rank */
  bool *storage;             /* of them, unless they are a mask's */
  bool same_constraints;     /* x and y have the same rows and the same constraints */
  double seconds;            /* of the set-up, without that of the plans */
  pthread_mutex_t plan_mutex, apply_mutex;
  struct ss_operator_plan *plans;        /* they last as long as the operator */
  const struct ss_operator_plan *latest; /* to be opened */
  ss_map *map;                           /* for starsolve_operator_apply() */
} ss_operator;

/* Refuses passive vectors that the caller has acquired, and outputs among them that overlap. `x`
 * and `y` may be NULL. */
starsolve_status ss_operator_check_passive(const starsolve_matrix *matrix,
                                           const starsolve_vector *x, const starsolve_vector *y);

/* Sets the masks, `identity_rows` and `same_constraints`. Collective. */
starsolve_status ss_operator_constrain(starsolve_matrix *matrix);

#endif
