/* The probe: tests a factor M of A by iterative refinement on a random right-hand side. The
 * residuals r <- r - A M^-1 r  keep their component along every left eigenvector of I - A M^-1
 * whose eigenvalue is 1 or more in magnitude, and a random start has such components. So if they
 * decay, the spectral radius is below 1, and no matrix between A and M is singular.
 *
 * If rounding errors can make A singular, they also keep each step from gaining more than about
 * sqrt(n). So residuals that decay by over 300 a step show that they cannot. */
#include "src/direct/common/refine.h"
#include "src/task/program.h"

#include <math.h>

double ss_probe_draw(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return 0x1p-31 * (int32_t)(*state >> 32);
}

/* Random entries of about 2^exponent, near sqrt(|A|), so that neither A x nor x overflows. */
static starsolve_status make_start(starsolve_solver *solver, int32_t exponent) {
  ss_direct *direct = solver->state;
  const starsolve_scalar scalar = solver->matrix->scalar;
  starsolve_vector *start = direct->probe.vectors[SS_PROBE_START];
  uint64_t state = 1;
  SS_CHECK(ss_slab_reserve(start->slab, false));
  void *values = ss_slab_acquire(start->slab, STARPU_W);
  direct->probe.size = ldexp(1, exponent);
  for (int64_t i = 0; i < start->rows; i++)
    ss_scalar_store(scalar, values, i, (ss_number){direct->probe.size * ss_probe_draw(&state), 0});
  ss_slab_release(start->slab);
  return STARSOLVE_SUCCESS;
}

static starsolve_status prepare(starsolve_solver *solver, double norm) {
  ss_direct *direct = solver->state;
  const double size = sqrt(fmax(norm, DBL_MIN));
  for (int32_t v = 0; v < SS_PROBE_NORMS; v++)
    SS_CHECK(ss_solver_keep_columns(solver, 1, &direct->probe.vectors[v]));
  SS_CHECK(ss_solver_keep_vector(solver, STARSOLVE_F64, SS_RESIDUAL_NORMS, 1,
                                 &direct->probe.vectors[SS_PROBE_NORMS]));
  if (direct->probe.size > size / 1024 && direct->probe.size < size * 1024)
    return STARSOLVE_SUCCESS;
  direct->probe.has_begun = false;
  return make_start(solver, ilogb(size));
}

static ss_slab residual_after(starsolve_vector *const *vectors, int32_t steps) {
  return vectors[steps == 0 ? SS_PROBE_START : SS_PROBE_RESIDUAL + steps % 2]->slab;
}

/* x = M^-1 r, and then r - A x. */
static starsolve_status submit_step(starsolve_solver *solver, const ss_refinement *method,
                                    int32_t step) {
  starsolve_vector *const *vectors = ss_direct_of(solver)->probe.vectors;
  ss_slab x = vectors[step == 1 ? SS_PROBE_SOLUTION : SS_PROBE_CORRECTION]->slab;
  ss_slab from = residual_after(vectors, step - 1);
  SS_CHECK(method->submit_solve(solver, method, 1, from, x, false));
  const ss_residual_job job = {
      .vectors = 1, .enough = 1, .copy = method->copies ? method->copies + 1 : NULL};
  return method->submit_residual(solver, method, job, from, x, residual_after(vectors, step),
                                 vectors[SS_PROBE_NORMS]->slab);
}

static starsolve_status submit_fused_step(starsolve_solver *solver, const ss_refinement *method) {
  ss_probing *probe = &ss_direct_of(solver)->probe;
  ss_program_destroy(probe->first_step);
  probe->first_step = NULL;
  SS_CHECK(ss_program_begin(&solver->sequence, true, &probe->first_step));
  SS_CHECK(ss_program_end(probe->first_step, submit_step(solver, method, 1)));
  ss_program_submit(probe->first_step, 1);
  return STARSOLVE_SUCCESS;
}

/* On one GPU a solve is so short that waiting for the host, and between its tasks, would add much
 * to it. Elsewhere its workspace would take memory that the factorization still needs. */
starsolve_status ss_probe_begin(starsolve_solver *solver, const ss_refinement *method) {
  ss_probing *probe = &ss_direct_of(solver)->probe;
  probe->has_begun = false;
  if (!probe->is_expected || !method->is_one_sweep)
    return STARSOLVE_SUCCESS;
  if (solver->sequence.recording)
    SS_CHECK(submit_step(solver, method, 1));
  else
    SS_CHECK(submit_fused_step(solver, method));
  probe->has_begun = true;
  return STARSOLVE_SUCCESS;
}

/* Finds the residual's norm, and the step's normwise and componentwise backward errors. */
static starsolve_status take_step(starsolve_solver *solver, const ss_refinement *method,
                                  int32_t step, double found[3]) {
  ss_direct *direct = solver->state;
  ss_slab norms = direct->probe.vectors[SS_PROBE_NORMS]->slab;
  const starsolve_status status =
      direct->probe.has_begun ? STARSOLVE_SUCCESS : submit_step(solver, method, step);
  direct->probe.has_begun = false;
  SS_CHECK(ss_direct_await(solver, status));
  const ss_residual_norms *own =
      method->copies ? method->copies + 1 : ss_slab_acquire(norms, STARPU_R);
  found[0] = own->residual;
  found[1] = own->residual / (method->norm * own->solution + own->right_side);
  found[2] = own->componentwise;
  if (!method->copies)
    ss_slab_release(norms);
  ss_ranks_all_reduce(solver->group, SS_REDUCE_MAX, found, 3);
  return STARSOLVE_SUCCESS;
}

/* Rows of very different sizes can make the first residuals grow, but not go on growing. */
starsolve_status ss_probe(starsolve_solver *solver, const ss_refinement *method) {
  ss_direct *direct = solver->state;
  ss_probing *probe = &direct->probe;
  const bool is_single = ss_scalar_is_single(solver->matrix->scalar);
  const int32_t most = !method->is_stable ? 40 : is_single ? 1 : 2;
  const double epsilon = ss_scalar_epsilon(solver->matrix->scalar), small = 1e-5;
  const int64_t n = solver->matrix->rows.own;
  bool has_growth = false, has_decayed = n == 0;
  double found[3] = {0}, earlier[2] = {INFINITY, INFINITY};
  int32_t steps = has_decayed;
  if (probe->steps >= 0)
    return STARSOLVE_SUCCESS;
  if (n == 0)
    direct->singularity = SS_NONSINGULAR;
  else
    SS_CHECK(ss_ranks_agree(solver->group, prepare(solver, method->norm)));
  while (!has_decayed && steps < most) {
    SS_CHECK(take_step(solver, method, ++steps, found));
    const double residual = found[0] / probe->size;
    if (steps == 1)
      probe->first_residual = found[1] > epsilon ? residual * epsilon / found[1] : residual;
    probe->rate = steps == 1 ? found[2] : residual / earlier[(steps - 1) % 2];
    has_growth |= residual > 0.1 && found[1] > sqrt(epsilon);
    const double left = residual * sqrt((double)n);
    has_decayed = left <= small;
    /* The residuals of single precision are summed exactly, so their errors fade in a second step.
     */
    if (has_decayed && (is_single ? steps == 1 : left <= pow(small, steps / 2.0)))
      direct->singularity = SS_NONSINGULAR;
    if (!(residual < earlier[steps % 2] / 4))
      break;
    earlier[steps % 2] = residual;
  }
  probe->steps = has_decayed ? steps : 0;
  probe->has_growth = has_growth;
  return STARSOLVE_SUCCESS;
}
