/* The engine of the iterative methods. */
#ifndef SS_KRYLOV_ITERATIVE_H
#define SS_KRYLOV_ITERATIVE_H

#include "src/engine/engine.h"
#include "src/krylov/krylov.h"
#include "src/precond/amg/amg.h"
#include "src/precond/pmg/pmg.h"

typedef struct ss_iterative {
  /* What the analysis chose. */
  int32_t method, precond, blocks;
  ss_place place;
  double bytes; /* an estimate, for this rank */
  /* The set-up, for the matrix's present values. */
  int64_t source_version;
  double norm;       /* of the matrix; NaN if its kind has none */
  ss_slab row_sizes; /* a double for each of the rank's rows */
  ss_precond_facts facts;
  ss_multigrid_facts hierarchy; /* NaN unless the preconditioner is multigrid */
  bool mixed;                   /* the preconditioner works in single precision */
  ss_pool *pool;
  ss_map *map, *inverse;
  starsolve_solver *block_solver;
  /* The caller may change a preconditioner of their own between solves. So its map, and with it the
   * iteration, last only while they are in use. */
  ss_krylov *krylov;
  int32_t users;
} ss_iterative;

/* iterative_choice.c */
starsolve_status ss_iterative_analyse(starsolve_solver *solver);
bool ss_iterative_has_given_inverse(const starsolve_solver *solver);
const starsolve_matrix *ss_iterative_source(const starsolve_solver *solver);
/* The iteration's own slabs on this rank. */
double ss_iterative_workspace(const starsolve_solver *solver);
/* After a set-up has run out of memory: moves to the cores if the options allow, and says whether
 * that is worth another try. */
bool ss_iterative_leave_gpu(starsolve_solver *solver);
/* Refuses a preconditioner that is set up, but whose slabs would find no room on the GPUs. */
starsolve_status ss_iterative_check_room(const starsolve_solver *solver, int32_t devices);

/* iterative.c. After a successful `enter`, `krylov` is ready until the `leave`. */
starsolve_status ss_iterative_enter(starsolve_solver *solver);
void ss_iterative_leave(starsolve_solver *solver);
/* Drops the set-up, and keeps the choices. */
void ss_iterative_release(starsolve_solver *solver);

/* iterative_solve.c */
starsolve_status ss_iterative_solve(starsolve_solver *solver, const starsolve_vector *b,
                                    starsolve_vector *x);
starsolve_status ss_iterative_open_inverse(starsolve_solver *solver, ss_map **map);

/* block_jacobi.c: a solver of this rank alone, for the diagonal blocks. Collective. */
starsolve_status ss_block_jacobi_create(const starsolve_solver *solver, starsolve_solver **inner);

#endif
