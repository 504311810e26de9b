/* What the engines with a delegate share: they update it, destroy it and read its statistics. */
#include "src/direct/delegate/delegate.h"

starsolve_status ss_delegate_update(starsolve_solver *solver) {
  if (!solver->engine->update_delegate)
    return STARSOLVE_SUCCESS;
  SS_CHECK(solver->engine->update_delegate(solver));
  solver->version = solver->matrix->version;
  return STARSOLVE_SUCCESS;
}

void ss_delegate_reset(starsolve_solver *solver) {
  if (!solver->delegate)
    return;
  for (int32_t on_gpu = 0; on_gpu < 2; on_gpu++)
    solver->sequence.tasks[on_gpu] += solver->delegate->sequence.tasks[on_gpu];
  solver->delegate->given_order = NULL; /* it was borrowed */
  starsolve_solver_destroy(solver->delegate);
  solver->delegate = NULL;
}

void ss_delegate_describe(const starsolve_solver *solver, ss_description *description) {
  if (solver->delegate)
    solver->delegate->engine->describe(solver->delegate, description);
  if (solver->version == solver->matrix->version)
    return;
  description->log_abs_det = description->sign_real = description->sign_imaginary = NAN;
  description->positive = description->negative = description->zero = description->rank = NAN;
}
