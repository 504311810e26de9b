/* An operator: the state of a matrix of ss_operator_kind. */
#ifndef SS_OPERATOR_OPERATOR_H
#define SS_OPERATOR_OPERATOR_H

#include "src/matrix/matrix.h"
#include "src/operator/term/term.h"

/* A term in one operator. */
typedef struct ss_summand {
  ss_term *term;
  /* For each binding: NULL, or the rows that are constrained, in its restriction's local numbering.
   * An active one has an array of its own, with the constraints of all terms. */
  bool *masks[2][SS_MOST_ARGUMENTS];
} ss_summand;

typedef struct ss_operator {
  ss_options options;
  int32_t count;
  ss_summand *summands;
  bool has_active[2];
  bool has_identity;     /* rows constrained in x and y are kept; otherwise they give zeros */
  bool *identity_rows;   /* NULL, or those rows of this rank */
  bool same_constraints; /* x and y have the same rows and the same constraints */
  double seconds;        /* of the set-up, without that of the plans */
  pthread_mutex_t plan_mutex, apply_mutex;
  struct ss_operator_plan *plans;        /* they last as long as the operator */
  const struct ss_operator_plan *latest; /* to be opened */
  ss_map *map;                           /* for starsolve_operator_apply() */
} ss_operator;

extern const ss_matrix_kind ss_operator_kind;

/* The sum of terms, to each of which it takes a reference. Collective; it agrees on `status` first.
 * The set-up began when the clock was at `start`. */
starsolve_status ss_operator_create(starsolve_context *context, starsolve_status status,
                                    int32_t count, ss_term *const *terms, bool has_identity,
                                    double start, starsolve_matrix **op);

/* Refuses a matrix of another kind. */
starsolve_status ss_operator_check(const starsolve_matrix *op, const char *caller);

/* Refuses passive vectors that the caller has acquired, and outputs among them that overlap. `x`
 * and `y` may be NULL. */
starsolve_status ss_operator_check_passive(const ss_operator *op, const starsolve_vector *x,
                                           const starsolve_vector *y);

/* constraints.c: sets the masks, `identity_rows` and `same_constraints`. Collective. */
starsolve_status ss_operator_constrain(starsolve_matrix *matrix);

/* map.c */
starsolve_status ss_operator_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map);
/* As the map's apply; x or y is NULL if there is none. */
starsolve_status ss_operator_submit(ss_map *map, ss_queue queue, const ss_column *x,
                                    const ss_column *y, bool adds);

/* diagonal.c and assemble.c: as in ss_matrix_kind. */
starsolve_status ss_operator_diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                      ss_span target);
starsolve_status ss_operator_local(const starsolve_matrix *matrix, starsolve_matrix **local);

#endif
