/* An iteration's workspace, and the words in which the methods are written. Each submits its step
 * for every block, and leaves a failure in `status`. */
#ifndef SS_KRYLOV_STEPS_H
#define SS_KRYLOV_STEPS_H

#include "src/comm/channel.h"
#include "src/krylov/krylov.h"

enum { SS_WORK_VECTORS = 7 };

typedef struct ss_krylov_programs {
  ss_program *start, *turns[2], *finish;
} ss_krylov_programs;

struct ss_krylov {
  ss_krylov_setup setup;
  starsolve_status status;
  ss_cut cut;
  ss_channel *channel;
  ss_column x, r, work[SS_WORK_VECTORS]; /* r is the scaled residual when a round starts */
  ss_krylov_state state;                 /* the home of state_slab */
  ss_slab state_slab, sums[SS_MOST_BLOCKS], measures[SS_MOST_BLOCKS];
  ss_measures measured[SS_MOST_BLOCKS];
  ss_slab table, bases[2][SS_MOST_BLOCKS]; /* GMRES's */
  int32_t period;
  /* A weighted round minimises or tests |weights .* r| in place of |r|. Its programs and its two
   * vectors are made when a solve first needs them. */
  bool weighted;
  ss_krylov_programs programs[2]; /* by `weighted` */
  ss_column weights, scratch;
};

/* Waits for the tasks, and tells every rank of a failure on any. */
starsolve_status ss_krylov_settle(ss_krylov *krylov);

/* Makes sure of what a weighted round needs. Collective. */
starsolve_status ss_krylov_prepare_weighted(ss_krylov *krylov);

/* Block `block`'s part of a slab that has a double for each of the rank's rows. */
static inline ss_span ss_sizes_of(ss_slab sizes, const ss_cut *cut, int32_t block) {
  return ss_span_within(ss_span_of(sizes), cut->start[block] * (int64_t)sizeof(double));
}

/* A round starts from r, takes its turns, and leaves its result in x when it has finished. */
typedef struct ss_method {
  int32_t period; /* turn k is the same as turn k + period */
  void (*start)(ss_krylov *krylov);
  void (*turn)(ss_krylov *krylov, int32_t phase);
  void (*finish)(ss_krylov *krylov); /* may be NULL */
  /* A method that needs no symmetry runs a weighted round on the system with its rows multiplied by
   * the weights: the steps below then give it that system's r, A and M. */
  bool scales_rows;
} ss_method;

extern const ss_method ss_cg_method, ss_minres_method, ss_bicgstab_method, ss_gmres_method;

const ss_method *ss_method_of(int32_t method);

/* Work vector `index`, which is made at its first use. */
const ss_column *ss_step_vector(ss_krylov *krylov, int32_t index);

ss_krylov_block ss_step_block(const ss_krylov *krylov, int32_t block);
void ss_step_note(ss_krylov *krylov, starsolve_status status);

void ss_step_zero(ss_krylov *krylov, const ss_column *y);
void ss_step_copy(ss_krylov *krylov, const ss_column *x, const ss_column *y);

/* y = weights .* x. */
void ss_step_weigh(ss_krylov *krylov, const ss_column *x, const ss_column *y);
/* In a weighted round, replaces the first sum, |r|^2, by |weights .* r|^2. */
void ss_step_weigh_residual(ss_krylov *krylov);

/* y = A x. `with_dot` also sets the first sum to conj(x) y. */
void ss_step_multiply(ss_krylov *krylov, const ss_column *x, const ss_column *y, bool with_dot);

/* Where M x goes: work vector `index`, or x itself if there is no M. */
const ss_column *ss_step_image(ss_krylov *krylov, const ss_column *x, int32_t index);
/* Computes it there, and returns that. */
const ss_column *ss_step_precondition(ss_krylov *krylov, const ss_column *x, int32_t index);

/* y = the sum of the terms, if there are any; then sums from `first_sum` on are conj(dot) y. */
typedef struct ss_combination_step {
  struct {
    int32_t coefficient;
    const ss_column *x;
  } terms[3];
  const ss_column *dots[2];
  int32_t first_sum;
} ss_combination_step;

void ss_step_combine(ss_krylov *krylov, const ss_column *y, ss_combination_step step);

/* Totals the first `sums` sums over blocks and ranks, and takes a scalar step with them. */
void ss_step_recur(ss_krylov *krylov, int32_t sums, ss_recurrence recurrence);

#endif
