/* Selected inversion, by the recurrence of Takahashi, Fagan and Chin: the entries of B^-1 in the
 * pattern of B's factor, from the root of the tree of fronts down. Of those, it keeps the ones that
 * make up the diagonal of A^-1. A front's square is the dense block of B^-1 in its rows and
 * columns. */
#ifndef SS_DIRECT_QUERY_INVERSE_H
#define SS_DIRECT_QUERY_INVERSE_H

#include "codelets/inverse/inverse.h"
#include "src/direct/query/export.h"

/* The task of one cluster. Sizes count values. Every rank that holds a part of the cluster or of
 * one below it runs the task, so no square is ever sent. */
typedef struct ss_inverted_cluster {
  ss_range ranks, levels;
  int64_t roots_size, scratch_size;
  ss_cost cost;
} ss_inverted_cluster;

typedef struct ss_inversion {
  /* LU's matching moves the diagonal, and a part that A does not store may leave the pattern. */
  bool is_incomplete;
  int32_t rank;
  ss_inverted_cluster *clusters;
  ss_inverted_level *levels;
  ss_inverted_front *fronts;
  ss_extraction *extractions;
  int64_t *places;         /* of the wanted entries, in the buffers of their squares */
  int32_t *unknowns;       /* that they belong to */
  ss_inverted_level total; /* of fronts, extractions and places */
} ss_inversion;

static inline bool ss_inversion_runs(const ss_inversion *inversion, int32_t cluster) {
  const ss_range ranks = inversion->clusters[cluster].ranks;
  return ranks.begin <= inversion->rank && inversion->rank < ranks.end;
}

static inline ss_range ss_inversion_places(const ss_inversion *inversion, int32_t cluster) {
  const ss_range levels = inversion->clusters[cluster].levels;
  return (ss_range){inversion->levels[levels.begin].place, inversion->levels[levels.end].place};
}

/* inverse_plan.c. After a failure too, free it. If it is incomplete, nothing else is set. */
starsolve_status ss_inversion_plan(const ss_factor_plan *plan, ss_inversion *inversion);
void ss_inversion_free(ss_inversion *inversion);

/* inverse.c: fills in the n values of a complete one on every rank, and waits. If the squares do
 * not fit beside a factor on a GPU, it may use the cores, where those are `allowed`. Collective. */
starsolve_status ss_inversion_run(const ss_inversion *inversion, const ss_factor *factor,
                                  const int8_t *signs, ss_sequence *sequence, ss_place allowed,
                                  double complex *diagonal);

#endif
