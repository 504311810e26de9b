/* What the sparse and the dense engine have in common. Each one's state starts with it. */
#ifndef SS_DIRECT_COMMON_STATE_H
#define SS_DIRECT_COMMON_STATE_H

#include "src/direct/direct.h"

/* Whether the factored values are singular to working precision. */
typedef enum ss_singularity { SS_UNTESTED, SS_NONSINGULAR, SS_SINGULAR } ss_singularity;

/* The probe's vectors: the solutions of the first step and of the later ones, and two residuals. */
enum {
  SS_PROBE_START,
  SS_PROBE_SOLUTION,
  SS_PROBE_CORRECTION,
  SS_PROBE_RESIDUAL,
  SS_PROBE_NORMS = SS_PROBE_RESIDUAL + 2
};

/* What probe.c keeps between factorizations. */
typedef struct ss_probing {
  starsolve_vector *vectors[SS_PROBE_NORMS + 1];
  double size;   /* of the start's entries */
  int32_t steps; /* that these values' factor has taken, 0 if it has failed, or -1 if unknown */
  double
      first_residual; /* |r| / |b| of these values' first step, had the factor been stable; or 0 */
  double rate;      /* the ratio of its last two residuals, or the backward error of an only step */
  bool has_growth;  /* so much that the probe may converge, and yet refinement stall */
  bool is_expected; /* this factor has been probed for earlier values */
  bool has_begun;   /* the first step for the present values has been submitted */
  ss_program *first_step;
} ss_probing;

enum { SS_ESTIMATE_VECTORS = 4 };

typedef struct ss_direct {
  double factor_started; /* the clock */
  ss_singularity singularity;
  double rank;                                   /* NaN if unknown */
  double log_abs_det, sign_real, sign_imaginary; /* of the determinant */
  /* The factor's negative pivots, and the null ones, which it has replaced by 1. */
  int32_t negative, nulls;
  bool is_hermitian;                  /* the factor's form */
  struct ss_deflation *deflation;     /* NULL, or what corrects the factor, or finds A singular */
  char unresolved[128];               /* why a singular sparse matrix has none */
  starsolve_vector *residual, *norms; /* kept between solves */
  ss_probing probe;
  starsolve_vector *estimate[SS_ESTIMATE_VECTORS]; /* those of forward_error.c */
  /* NULL, or what src/direct/query has read of the factor, and how to free that. */
  struct ss_queries *queries;
  void (*free_queries)(struct ss_queries *queries);
} ss_direct;

static inline ss_direct *ss_direct_of(const starsolve_solver *solver) {
  return solver->state;
}

/* Drops all that refers to the factor, before that is destroyed. Its tasks must have ended. */
void ss_direct_forget_factor(ss_direct *direct);
/* That, and frees the vectors and the solver's whole `state`. */
void ss_direct_free(starsolve_solver *solver);

/* Whether the factorization of the present values has been submitted. */
static inline bool ss_direct_has_begun(const starsolve_solver *solver) {
  return solver->stage >= SS_STAGE_SUBMITTED && solver->version == solver->matrix->version;
}

/* The stages of a factorization: forgets the last one, has been submitted, has been waited for. */
void ss_direct_begin(starsolve_solver *solver);
void ss_direct_submitted(starsolve_solver *solver);
void ss_direct_finished(starsolve_solver *solver);

/* Waits for the solver's tasks, and agrees on the first failure: `status`, or theirs. */
starsolve_status ss_direct_await(starsolve_solver *solver, starsolve_status status);

/* det A = exp(log_abs + i angle), or its negative. With an angle of 0 the sign is exact. */
void ss_direct_set_determinant(ss_direct *direct, double log_abs, bool is_negative, double angle);

/* The error for a Cholesky pivot that is not positive. `column` counts from 0. */
starsolve_status ss_direct_refuse_indefinite(starsolve_solver *solver, int32_t column,
                                             const char *remedy);
/* Refuses more right-hand sides than a kernel can index. */
starsolve_status ss_direct_check_columns(int64_t columns);

/* The rank, the determinant and the inertia, from a full-precision factor. */
void ss_direct_describe(const starsolve_solver *solver, bool is_hermitian,
                        ss_description *description);

#endif
