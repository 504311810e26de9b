/* What decides a problem's matrix: the equation, the materials, and where u is fixed. It never
 * changes, and belongs to that matrix, as its family. */
#ifndef SS_SPACE_PROBLEM_FORM_H
#define SS_SPACE_PROBLEM_FORM_H

#include "src/matrix/discretization.h"
#include "src/space/space.h"

#include <starsolve/problem.h>

typedef struct ss_weak_form {
  ss_discretization discretization;
  starsolve_space *space;
  starsolve_equation equation;
  uint8_t *fixed; /* for each entity, a bit for each component that has a Dirichlet value */
  /* The factors are k, or Lame's two numbers. */
  int32_t factor_count;
  double uniform[2];
  double *factors[SS_MOST_SHAPES]; /* [cell][factor]; NULL on all ranks if they are `uniform` */
  pthread_mutex_t mutex;           /* over the rest */
  starsolve_restriction *restrictions[SS_MOST_DEGREE + 1][SS_MOST_SHAPES]; /* with constraints */
} ss_weak_form;

/* One with nothing fixed and no factors. Its family destroys it. Not collective. */
starsolve_status ss_form_create(const starsolve_space *space, starsolve_equation equation,
                                ss_weak_form **form);

static inline const double *ss_form_factors(const ss_weak_form *form, int32_t list, int32_t cell) {
  return form->factors[list] ? form->factors[list] + (int64_t)cell * form->factor_count
                             : form->uniform;
}

/* The sparse matrix of an operator of the form, with its near-null space. Collective. */
starsolve_status ss_form_assemble(const ss_weak_form *form, int32_t degree,
                                  const starsolve_matrix *op, starsolve_matrix **matrix);

/* transfer.c: as in ss_discretization, between the fields of each list. */
starsolve_status ss_lists_transfer(starsolve_context *context, int32_t lists,
                                   const starsolve_field *from, const starsolve_field *to,
                                   starsolve_scalar scalar, const char *options,
                                   starsolve_matrix **interpolation, starsolve_matrix **transpose);

/* motions.c: the motions that cost no energy are the constant, or an elastic body's shifts and then
 * its turns. */
int32_t ss_motion_count(const ss_weak_form *form);
/* A component of each of them, at x from the middle of the turns. */
void ss_motions_at(const ss_weak_form *form, const double x[3], int32_t component,
                   double values[6]);
/* Gives them to a matrix on these nodes, as its near-null space. Collective. */
starsolve_status ss_form_attach_null_space(const ss_weak_form *form, const ss_nodes *nodes,
                                           starsolve_matrix *matrix);

/* held.c: refuses a form that leaves some part of the mesh such a motion. Collective. */
starsolve_status ss_form_check_nonsingular(const ss_weak_form *form);

#endif
