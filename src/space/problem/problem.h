/* A problem: the data in the order given, and what has been built from them. */
#ifndef SS_SPACE_PROBLEM_PROBLEM_H
#define SS_SPACE_PROBLEM_PROBLEM_H

#include "src/space/problem/form.h"

typedef enum ss_datum_kind {
  SS_MATERIAL,
  SS_SOURCE,
  SS_FLUX,
  SS_PRESSURE,
  SS_DIRICHLET
} ss_datum_kind;

enum { SS_EVERYWHERE = -1 };

typedef struct ss_datum {
  ss_datum_kind kind;
  int32_t group;       /* among the mesh's, or SS_EVERYWHERE */
  uint32_t components; /* the bits of the values that count */
  double values[3];    /* a material's are the form's factors */
  starsolve_position_callback function;
  void *user;
} ss_datum;

struct starsolve_problem {
  starsolve_space *space;
  const ss_equation *equation;
  const ss_builtin *function;
  int64_t count, capacity;
  ss_datum *data;
  starsolve_matrix *matrix; /* NULL until it is needed, and when it is outdated */
  starsolve_solver *solver; /* may be outdated, and then passes its settings on */
  bool solver_is_current;
};

/* NULL for all the cells. */
const ss_group *ss_datum_group(const starsolve_problem *problem, const ss_datum *datum);

/* A value for each component at x. */
starsolve_status ss_datum_at(const ss_datum *datum, const double x[3], double values[3]);

/* materials.c: sets the factors of every cell, or names the cells that have none. Collective. */
starsolve_status ss_materials_take(const starsolve_problem *problem, ss_weak_form *form);

/* dirichlet.c. Both are collective. The first sets form->fixed. The second sets the Dirichlet
 * values in `g`, which is zeroed and has the ghosts. */
starsolve_status ss_dirichlet_mark(const starsolve_problem *problem, ss_weak_form *form);
starsolve_status ss_dirichlet_values(const starsolve_problem *problem, const ss_weak_form *form,
                                     double *g);

/* loads.c: adds the loads less A g to `b`, which has the ghosts, and leaves their sums on the
 * owners, with zeros where u is fixed. Collective. */
starsolve_status ss_loads_add(const starsolve_problem *problem, const ss_weak_form *form,
                              const double *g, double *b);

/* refinement.c: follows the solve of A x = b that has ended with `status`, and returns the final
 * one. Collective. */
starsolve_status ss_problem_refine(const starsolve_problem *problem, starsolve_status status,
                                   const starsolve_vector *b, starsolve_vector *x);

#endif
