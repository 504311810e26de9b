/* What a Krylov method is written with: its workspace, and its steps. A step submits its tasks for
 * every block, and leaves a failure in `status`. M is the preconditioner, which approximates the
 * inverse of A, and (u, v) is conj(u) . v.
 *
 * The residual r is scaled by a power of two. So a method multiplies the coefficients of its
 * corrections to x by the state's `unscale`. */
#ifndef SS_KRYLOV_METHOD_H
#define SS_KRYLOV_METHOD_H

#include "src/comm/channel.h"
#include "src/krylov/krylov.h"

enum { SS_WORK_VECTORS = 12 };

typedef struct ss_krylov_programs {
  ss_program *start, *iterations[2] /* even and odd */, *finish;
} ss_krylov_programs;

struct ss_krylov {
  ss_krylov_setup setup;
  starsolve_status status;
  ss_cut cut;
  ss_channel *channel;
  ss_column x, r, work[SS_WORK_VECTORS]; /* r is the scaled residual when a cycle starts */
  ss_column b;           /* with a left projector: the right-hand side, within the range */
  ss_krylov_state state; /* the home of state_slab */
  ss_slab state_slab, sums[SS_MOST_BLOCKS], measures[SS_MOST_BLOCKS];
  ss_measures measured[SS_MOST_BLOCKS];
  ss_slab table, bases[2][SS_MOST_BLOCKS]; /* as setup.sizes asks */
  bool finishing;                          /* the end of a cycle is being recorded */
  /* A weighted cycle minimises or tests |weights .* r| in place of |r|. A method for general
   * matrices is then given the r, A and M of the system whose rows are multiplied by the weights.
   * Its programs and its two vectors are made when a solve first needs them. */
  bool weighted;
  ss_krylov_programs programs[2]; /* by `weighted` */
  ss_column weights, scratch;
};

/* These two are for the driver, and collective. The first waits for the tasks, and tells every rank
 * of a failure on any. The second makes sure of what a weighted cycle needs. */
starsolve_status ss_krylov_wait(ss_krylov *krylov);
starsolve_status ss_krylov_prepare_weighted(ss_krylov *krylov);

/* Block `block`'s part of a slab that has a double for each of the rank's rows. */
static inline ss_span ss_sizes_of(ss_slab sizes, const ss_cut *cut, int32_t block) {
  return ss_span_within(ss_span_of(sizes), cut->start[block] * (int64_t)sizeof(double));
}

/* Work vector `index`, which is made at its first use. */
const ss_column *ss_step_vector(ss_krylov *krylov, int32_t index);

/* For a method with codelets of its own: a block's arguments, and the status of a submission. */
ss_krylov_block ss_step_block(const ss_krylov *krylov, int32_t block);
void ss_step_note(ss_krylov *krylov, starsolve_status status);

void ss_step_zero(ss_krylov *krylov, const ss_column *y);
void ss_step_copy(ss_krylov *krylov, const ss_column *x, const ss_column *y);

/* weights = hypot(1, factor ./ sizes). */
void ss_step_set_weights(ss_krylov *krylov, double factor, ss_slab sizes);
/* y = x ./ weights, or x .* weights. */
void ss_step_apply_weights(ss_krylov *krylov, bool divides, const ss_column *x, const ss_column *y);
/* For the start of a cycle: r = weights .* r, if the method is given the weighted system. */
void ss_step_weigh_system(ss_krylov *krylov);
/* For a method that needs symmetry, and so cannot scale the rows: in a weighted cycle, replaces the
 * first sum, (r, r), by |weights .* r|^2. */
void ss_step_weigh_residual(ss_krylov *krylov);

/* y = A x. `with_dot` also sets the first sum to (x, y). */
void ss_step_multiply(ss_krylov *krylov, const ss_column *x, const ss_column *y, bool with_dot);

/* Computes M x in work vector `index`, and returns that; or x itself if there is no M. */
const ss_column *ss_step_precondition(ss_krylov *krylov, const ss_column *x, int32_t index);

/* y = the sum of the terms, if there are any, each with one of the state's coefficients. Then the
 * sums from `first_sum` on are (dot, y). There are three sums, or restart + 1 with a basis. */
typedef struct ss_update {
  struct {
    int32_t coefficient;
    const ss_column *x;
  } terms[3];
  const ss_column *dots[2];
  int32_t first_sum;
} ss_update;

void ss_step_update(ss_krylov *krylov, const ss_column *y, ss_update step);

/* Reduces the first `sums` sums over blocks and ranks, and takes a step of the method's scalar
 * recurrences. */
void ss_step_recur(ss_krylov *krylov, int32_t sums, int32_t step);

#endif
