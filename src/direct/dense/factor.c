/* The right-looking blocked Cholesky and LU factorizations with look-ahead, as a task graph over
 * panels; and the memory that they take. */
#include "src/direct/dense/factor.h"

#include "src/base/memory.h"
#include "src/direct/plan/budget.h"

static starsolve_status reserve(ss_dense_factor *factor, int64_t bytes) {
  if (factor->plan.place & SS_ON_CUDA)
    SS_CHECK(ss_pool_reserve(factor->pool, ss_runtime_machine()->device_node, bytes));
  if (!(factor->plan.place & SS_ON_CPU))
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_pool_reserve(factor->pool, STARPU_MAIN_RAM, bytes));
  return ss_budget_check_blas();
}

static starsolve_status allocate(ss_dense_factor *factor, ss_sequence *sequence) {
  ss_panel_job *job = &factor->job;
  const int32_t count = ss_panel_count(job->panels);
  int64_t workspace = 0;
  SS_CHECK(ss_pool_create(true, &factor->pool));
  job->slabs = ss_memory_allocate(count, sizeof(ss_slab), true);
  if (!job->slabs)
    return STARSOLVE_ERROR_MEMORY;
  if (ss_dense_has_workspace(factor->plan)) {
    SS_CHECK(ss_panel_measure_submit(sequence, job->panels, &workspace));
    SS_CHECK(ss_sequence_wait(sequence, NULL));
  }
  if (factor->plan.place & SS_ON_CUDA)
    SS_CHECK(
        ss_device_allocate_shared(count * (int64_t)sizeof *job->reports, (void **)&job->reports));
  else
    SS_CHECK(SS_NEW(job->reports, count));
  const double panel_bytes = ss_dense_factor_bytes((ss_dense_plan){job->panels, SS_ON_CPU});
  SS_CHECK(reserve(factor, (int64_t)panel_bytes + ss_pool_rounded(workspace)));
  for (int32_t k = 0; k < count; k++)
    job->slabs[k] = ss_slab_create(factor->pool, ss_panel_bytes(job->panels, k), NULL);
  if (ss_dense_has_workspace(factor->plan))
    job->workspace = ss_slab_create(factor->pool, workspace, NULL);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_dense_factor_create(ss_dense_plan plan, ss_sequence *sequence,
                                        ss_dense_factor **factor) {
  ss_dense_factor *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  made->plan = plan;
  made->job.panels = plan.panels;
  const starsolve_status status = allocate(made, sequence);
  if (status)
    ss_dense_factor_destroy(made);
  else
    *factor = made;
  return status;
}

void ss_dense_factor_destroy(ss_dense_factor *factor) {
  if (!factor)
    return;
  ss_panel_job *job = &factor->job;
  for (int32_t k = 0; job->slabs && k < ss_panel_count(job->panels); k++)
    ss_slab_destroy(job->slabs[k]);
  ss_slab_destroy(job->workspace);
  if (factor->plan.place & SS_ON_CUDA)
    ss_device_free_shared(job->reports);
  else
    ss_free(job->reports);
  ss_pool_destroy(factor->pool);
  ss_free(job->slabs);
  ss_free(factor);
}

/* For step k's work on panel j. The priority follows the longest chain of tasks that waits for it,
 * so the next panels are factored while the far ones are still being updated. */
static ss_queue queue_for(const ss_dense_factor *factor, ss_sequence *sequence, int32_t k,
                          int32_t j) {
  const int32_t priority = 3 * ss_panel_count(factor->plan.panels) - k - 2 * j;
  return (ss_queue){sequence, factor->plan.place, priority, 0};
}

starsolve_status ss_dense_factor_submit(ss_dense_factor *factor, ss_sequence *sequence,
                                        ss_slab matrix) {
  ss_panel_job *job = &factor->job;
  const int32_t count = ss_panel_count(job->panels);
  job->failed_panel = -1;
  for (int32_t j = 0; j < count; j++)
    SS_CHECK(ss_panel_load_submit(queue_for(factor, sequence, 0, j), job, j, matrix));
  for (int32_t k = 0; k < count && job->failed_panel < 0; k++) {
    SS_CHECK(ss_panel_factor_submit(queue_for(factor, sequence, k, k), job, k));
    for (int32_t j = k + 1; j < count; j++)
      SS_CHECK(ss_panel_update_submit(queue_for(factor, sequence, k, j), job, k, j));
  }
  return STARSOLVE_SUCCESS;
}

ss_pivot_report ss_dense_factor_outcome(const ss_dense_factor *factor) {
  const ss_panel_job *job = &factor->job;
  const int32_t failed = job->failed_panel;
  ss_pivot_report outcome = {0, -1, false, 0};
  if (failed >= 0) {
    outcome = job->reports[failed];
    outcome.failed += failed * job->panels.width;
  }
  for (int32_t k = 0; failed < 0 && k < ss_panel_count(job->panels); k++) {
    outcome.log_sum += job->reports[k].log_sum;
    outcome.half_turns = remainder(outcome.half_turns + job->reports[k].half_turns, 2);
  }
  return outcome;
}
