/* The bilinear form of a problem: its equation, its materials, and where u is fixed. It never
 * changes, and belongs to the problem's matrix, as its discretization. */
#ifndef SS_SPACE_PROBLEM_FORM_H
#define SS_SPACE_PROBLEM_FORM_H

#include "src/matrix/discretization.h"
#include "src/operator/term/sum.h"
#include "src/space/problem/equation.h"
#include "src/space/problem/survey.h"
#include "src/space/space.h"

typedef struct ss_weak_form {
  ss_discretization discretization;
  starsolve_space *space;
  const ss_equation *equation;
  const ss_builtin *function;
  const ss_operator
      *given;     /* NULL, or a caller's, whose terms stand for the function and factors */
  uint8_t *fixed; /* for each entity, a bit for each component that has a Dirichlet value */
  double uniform[SS_MOST_FACTORS];
  double *factors[SS_MOST_SHAPES]; /* [cell][factor]; NULL on all ranks if they are `uniform` */
  ss_survey survey;
  pthread_mutex_t mutex;                                                   /* over the rest */
  starsolve_restriction *restrictions[SS_MOST_DEGREE + 1][SS_MOST_SHAPES]; /* with constraints */
} ss_weak_form;

/* One with nothing fixed and no factors. Its discretization destroys it. Not collective. */
starsolve_status ss_form_create(const starsolve_space *space, const ss_equation *equation,
                                const ss_builtin *function, ss_weak_form **form);

static inline const double *ss_form_factors(const ss_weak_form *form, int32_t list, int32_t cell) {
  return form->factors[list] ? form->factors[list] + (int64_t)cell * form->function->factors
                             : form->uniform;
}

/* The form's sparse matrix at a degree, with its near-null space. Collective. */
starsolve_status ss_form_assemble(ss_weak_form *form, int32_t degree, starsolve_matrix **matrix);

/* The same without it, through a restriction of each list to any other numbering. */
starsolve_status ss_form_assemble_on(const ss_weak_form *form, int32_t degree,
                                     starsolve_restriction *const *restrictions,
                                     starsolve_matrix **matrix);

/* derived.c: a term of a `given` operator at another degree, on its list's restriction. Collective.
 * It is to be released also after a failure. */
starsolve_status ss_term_at_degree(const ss_term *term, starsolve_restriction *const *restrictions,
                                   int32_t degree, const char *options, ss_term **made);

static inline int32_t ss_form_mode_count(const ss_weak_form *form) {
  return form->equation->mode_count[form->space->mesh->dimension];
}

/* null_space.c: a bounding box is the largest of each coordinate, and then of its negative. */
void ss_box_clear(double box[6]);
void ss_box_add(double box[6], const double x[3]);
/* One component of each null mode at x, in coordinates that centre the box and give it a size of 1.
 */
void ss_form_modes_at(const ss_weak_form *form, const double box[6], const double x[3],
                      int32_t component, double values[SS_MOST_NULL_MODES]);
/* Gives the modes to a matrix on these nodes, as its near-null space. Collective. */
starsolve_status ss_form_attach_null_space(const ss_weak_form *form, const ss_nodes *nodes,
                                           starsolve_matrix *matrix);

/* singularity.c: refuses a form whose Dirichlet conditions leave a mode free on part of the mesh.
 * Collective. */
starsolve_status ss_form_check_nonsingular(const ss_weak_form *form);

#endif
