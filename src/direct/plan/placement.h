/* Which workers a factorization goes to, and the granularity of tasks for them. */
#ifndef SS_DIRECT_PLAN_PLACEMENT_H
#define SS_DIRECT_PLAN_PLACEMENT_H

#include "src/direct/plan/plan.h"

/* A rough time for the factorization there. */
double ss_placement_seconds(const ss_elimination *elimination, starsolve_scalar scalar,
                            ss_place place);

/* The faster of the allowed places, or both if the options leave tasks to the scheduler. */
ss_place ss_placement_prefer(const ss_elimination *elimination, starsolve_scalar scalar,
                             const ss_options *options, ss_place allowed);

/* Also sets the plan's block width and window, from its place and its blocks. */
ss_grain ss_placement_grain(const ss_elimination *elimination, const ss_options *options,
                            ss_factor_plan *plan);

/* An arena holds so many of the largest panel, on all sides. */
enum { SS_PANELS_IN_ARENA = 12 };

/* Refines the grain of a plan that is paged. */
void ss_placement_cut_for_arena(const ss_supernodes *supernodes, const ss_factor_plan *plan,
                                ss_grain *grain);

#endif
