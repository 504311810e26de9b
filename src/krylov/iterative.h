/* The state of the iterative engine, and what its files share. */
#ifndef SS_KRYLOV_ITERATIVE_H
#define SS_KRYLOV_ITERATIVE_H

#include "src/krylov/krylov.h"
#include "src/precond/precond.h"

typedef struct ss_iterative {
  /* What the analysis chose. */
  const ss_krylov_method *method;
  const ss_precond *precond; /* one that only `wraps_solver` stands for the caller's own */
  int32_t blocks;
  ss_place place;
  double bytes; /* an estimate, for this rank */
  /* The set-up, for the matrix's present values. */
  int64_t source_version, modes_version;
  double norm;       /* of the matrix; NaN if its kind has none */
  ss_slab row_sizes; /* a double for each of the rank's rows */
  ss_size_range size_range;
  ss_precond_stats stats;
  ss_pool *pool;
  ss_projectors projectors;
  ss_map *projected;       /* NULL, or M between the projectors */
  ss_map *map, *inverse;   /* A and M */
  double fresh_iterations; /* of the last solve whose M kept nothing of earlier values */
  bool has_decayed;        /* one took far more, so the next M starts anew */
  ss_map *previous;        /* during a set-up, M for the last values, if it is of use */
  /* The caller may change a preconditioner of their own between solves. So its map, and with it the
   * iteration, last only while they are in use. */
  ss_krylov *krylov;
  int32_t users;
} ss_iterative;

static inline bool ss_iterative_has_given_inverse(const starsolve_solver *solver) {
  return solver->precond_solver || solver->precond_matrix;
}

/* What the method applies, or NULL. */
static inline ss_map *ss_iterative_precond(const ss_iterative *state) {
  return state->projected ? state->projected : state->inverse;
}

/* The matrix from which the preconditioner is built. */
static inline const starsolve_matrix *ss_iterative_source(const starsolve_solver *solver) {
  return solver->precond_source ? solver->precond_source : solver->matrix;
}

/* analysis.c */
starsolve_status ss_iterative_analyse(starsolve_solver *solver);
/* The method's workspace, for the preconditioner that is open, or else for the one expected. */
ss_krylov_sizes ss_iterative_sizes(const starsolve_solver *solver);
/* Reserves that, and refuses a preconditioner whose slabs would not fit on the GPUs. */
starsolve_status ss_iterative_reserve(const starsolve_solver *solver);
/* After a set-up has run out of memory: moves to the cores if the options allow, and says whether
 * that is worth another try. */
bool ss_iterative_leave_gpu(starsolve_solver *solver);

/* setup.c */
starsolve_status ss_iterative_set_up(starsolve_solver *solver);
/* After a solve. */
void ss_iterative_note_iterations(starsolve_solver *solver);
/* After a successful `enter`, `krylov` is ready until the `leave`. */
starsolve_status ss_iterative_enter(starsolve_solver *solver);
void ss_iterative_leave(starsolve_solver *solver);
/* Drops the set-up, and keeps the choices. */
void ss_iterative_release(starsolve_solver *solver);

/* solve.c */
starsolve_status ss_iterative_solve(starsolve_solver *solver, ss_transposition transposition,
                                    const starsolve_vector *b, starsolve_vector *x);
starsolve_status ss_iterative_open_inverse(starsolve_solver *solver, ss_map **map);

#endif
