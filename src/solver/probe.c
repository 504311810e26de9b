/* A test of a factor M of A. The residuals  r <- r - A M^-1 r  keep their part along every left
 * eigenvector of I - A M^-1 whose eigenvalue is 1 or more in size, and a random start has such
 * parts. So if they fade, no matrix between A and M is singular. */
#include "src/runtime/memory.h"
#include "src/runtime/program.h"
#include "src/solver/sparse.h"

#include <math.h>

enum { START, SOLUTION, RESIDUAL, NORMS = RESIDUAL + 2 };

double ss_probe_draw(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return 0x1p-31 * (int32_t)(*state >> 32);
}

/* Of size about 2^exponent, which leaves room for both A x and x. */
static starsolve_status make_start(starsolve_solver *solver, int32_t exponent) {
  const starsolve_scalar scalar = solver->matrix->scalar;
  starsolve_vector *start = solver->probe.vectors[START];
  uint64_t state = 1;
  SS_CHECK(ss_slab_reserve(start->slab, false));
  void *values = ss_slab_acquire(start->slab, STARPU_W);
  solver->probe.size = ldexp(1, exponent);
  for (int64_t i = 0; i < start->rows; i++)
    ss_scalar_store(scalar, values, i, (ss_number){solver->probe.size * ss_probe_draw(&state), 0});
  ss_slab_release(start->slab);
  return STARSOLVE_SUCCESS;
}

static starsolve_status prepare(starsolve_solver *solver) {
  const starsolve_matrix *matrix = solver->matrix;
  const double size = sqrt(fmax(solver->found.norm, DBL_MIN));
  for (int32_t v = 0; v < NORMS; v++)
    SS_CHECK(ss_solver_keep_vector(solver, matrix->scalar, matrix->rows.own, 1,
                                   &solver->probe.vectors[v]));
  SS_CHECK(ss_solver_keep_vector(solver, STARSOLVE_F64, sizeof(ss_residual_norms) / sizeof(double),
                                 1, &solver->probe.vectors[NORMS]));
  if (solver->probe.size > size / 1024 && solver->probe.size < size * 1024)
    return STARSOLVE_SUCCESS;
  solver->probe.has_begun = false;
  return make_start(solver, ilogb(size));
}

static ss_slab residual_after(const starsolve_solver *solver, int32_t steps) {
  return solver->probe.vectors[steps == 0 ? START : RESIDUAL + steps % 2]->slab;
}

static starsolve_status submit_step(starsolve_solver *solver, int32_t step) {
  ss_slab x = solver->probe.vectors[SOLUTION]->slab, from = residual_after(solver, step - 1);
  const ss_queue queue = {&solver->sequence, solver->analysis.plan.place, 0, 0};
  SS_CHECK(ss_factor_submit_solve(solver->factor, queue.sequence, 1, from, x, (ss_solve_kind){0}));
  return ss_residual_submit(queue, &solver->matrix->csr, 1, false, x, from,
                            residual_after(solver, step), solver->probe.vectors[NORMS]->slab);
}

/* On one GPU a solve is so short that waiting for the host, and between its tasks, would add much
 * to it. Elsewhere its workspace would take memory that the factorization still needs. */
starsolve_status ss_probe_begin(starsolve_solver *solver) {
  ss_probing *probe = &solver->probe;
  probe->has_begun = false;
  if (!probe->is_expected || !ss_plan_has_one_sweep(&solver->analysis.plan))
    return STARSOLVE_SUCCESS;
  ss_program_destroy(probe->first_step);
  probe->first_step = NULL;
  SS_CHECK(ss_program_begin(&solver->sequence, true, &probe->first_step));
  SS_CHECK(ss_program_end(probe->first_step, submit_step(solver, 1)));
  ss_program_submit(probe->first_step, 1);
  probe->has_begun = true;
  return STARSOLVE_SUCCESS;
}

void ss_probe_forget_factor(starsolve_solver *solver) {
  ss_program_destroy(solver->probe.first_step);
  solver->probe.first_step = NULL;
  solver->probe.is_expected = solver->probe.has_begun = false;
}

static starsolve_status take_step(starsolve_solver *solver, int32_t step, double *norm) {
  ss_slab norms = solver->probe.vectors[NORMS]->slab;
  const starsolve_status status =
      solver->probe.has_begun ? STARSOLVE_SUCCESS : submit_step(solver, step);
  const starsolve_status waited = ss_sparse_await(solver, NULL);
  solver->probe.has_begun = false;
  SS_CHECK(ss_ranks_agree(solver->group, status ? status : waited));
  *norm = ((const ss_residual_norms *)ss_slab_acquire(norms, STARPU_R))->residual;
  ss_slab_release(norms);
  ss_ranks_combine(solver->group, SS_COMBINE_MAX, norm, 1);
  return STARSOLVE_SUCCESS;
}

/* Rows of very different sizes can make the first residuals grow, but not go on growing. */
starsolve_status ss_probe(starsolve_solver *solver, int32_t *steps) {
  const int32_t most_steps = 40;
  *steps = 1;
  if (solver->matrix->rows.own == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_ranks_agree(solver->group, prepare(solver)));
  const double faded = 1e-5 * solver->probe.size / sqrt((double)solver->matrix->rows.own);
  double norm = INFINITY, earlier[2] = {INFINITY, INFINITY};
  for (; *steps <= most_steps; ++*steps) {
    SS_CHECK(take_step(solver, *steps, &norm));
    solver->probe.is_expected = true;
    if (norm <= faded)
      return STARSOLVE_SUCCESS;
    if (!(norm < earlier[*steps % 2] / 4))
      break;
    earlier[*steps % 2] = norm;
  }
  *steps = 0;
  return STARSOLVE_SUCCESS;
}
