/* Where p-multigrid's diagonal smoother will fail on a form, and whether to factor instead. */
#ifndef SS_SPACE_PROBLEM_SURVEY_H
#define SS_SPACE_PROBLEM_SURVEY_H

#include "src/space/topology.h"

/* What a factorization would take, over all ranks. */
typedef struct ss_factor_estimate {
  double cell_entries, entries, flops;
} ss_factor_estimate;

/* A *hard* cell is one that is very thin, or of a nearly incompressible material. */
typedef struct ss_survey {
  bool *in_subdomain; /* for each entity; NULL on all ranks if too few cells are hard to matter */
  double iterations;  /* that CG is then expected to take with the plain cycle */
  ss_factor_estimate subdomain, whole;
} ss_survey;

typedef enum ss_strategy { SS_CYCLE_ALONE, SS_FACTOR_SUBDOMAIN, SS_FACTOR_WHOLE } ss_strategy;

struct ss_weak_form;

/* survey.c: completes a form that has its materials. Collective. */
starsolve_status ss_form_survey(struct ss_weak_form *form);

/* strategy.c. Both are collective. The first is for the entities that are `kept`, or all if that is
 * NULL. The second gives the strategy up to `most` that is expected to be fastest. */
starsolve_status ss_form_estimate_factor(const struct ss_weak_form *form, const bool *kept,
                                         ss_factor_estimate *estimate);
ss_strategy ss_form_strategy(const struct ss_weak_form *form, ss_place place, ss_strategy most);

#endif
