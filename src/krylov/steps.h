/* An iteration's workspace, and the words in which the methods are written. Each submits its step
 * for every block, and leaves a failure in `status`. */
#ifndef SS_KRYLOV_STEPS_H
#define SS_KRYLOV_STEPS_H

#include "src/krylov/krylov.h"
#include "src/runtime/channel.h"

enum { SS_WORK_VECTORS = 7 };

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
  ss_program *start, *turns[2], *finish;
  int32_t period;
};

/* A round starts from r, takes its turns, and leaves its result in x when it has finished. */
typedef struct ss_method {
  int32_t period; /* turn k is the same as turn k + period */
  void (*start)(ss_krylov *krylov);
  void (*turn)(ss_krylov *krylov, int32_t phase);
  void (*finish)(ss_krylov *krylov); /* may be NULL */
} ss_method;

extern const ss_method ss_cg_method, ss_minres_method, ss_bicgstab_method, ss_gmres_method;

/* Work vector `index`, which is made at its first use. */
const ss_column *ss_step_vector(ss_krylov *krylov, int32_t index);

ss_krylov_block ss_step_block(const ss_krylov *krylov, int32_t block);
void ss_step_note(ss_krylov *krylov, starsolve_status status);

void ss_step_zero(ss_krylov *krylov, const ss_column *y);
void ss_step_copy(ss_krylov *krylov, const ss_column *x, const ss_column *y);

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
