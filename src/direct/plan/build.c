/* Builds a plan. It takes the first of these that fits the memory: the workers with the least
 * estimated time, all of the GPUs, and a paged factor or the cores, whichever is faster. Then it
 * fills the tables that the tasks read. */
#include "src/direct/plan/build.h"

#include "src/base/memory.h"
#include "src/direct/plan/footprint.h"
#include "src/direct/plan/placement.h"
#include "src/direct/plan/stages.h"
#include "src/task/data/arena.h"

#include <math.h>

/* Plans afresh, as far as the sizes. */
static starsolve_status size_plan(const ss_plan_input *input, ss_place place, int32_t blocks,
                                  ss_paging paging, ss_factor_plan *plan, int32_t *front_of) {
  const ss_factor_plan blank = {.scalar = plan->scalar,
                                .form = plan->form,
                                .group = plan->group,
                                .place = place,
                                .n = plan->n,
                                .pivots = plan->pivots,
                                .schur_size = plan->schur_size,
                                .blocks = blocks,
                                .paging = paging};
  ss_plan_free(plan);
  *plan = blank;
  plan->paging.budgeted = input->budget.device;
  ss_grain grain = ss_placement_grain(input->elimination, input->options, plan);
  if (paging.arena > 0)
    ss_placement_cut_for_arena(input->supernodes, plan, &grain);
  plan->grain = input->imposed ? input->imposed->grain : grain;
  SS_CHECK(ss_plan_partition(plan, input->supernodes, &plan->grain, front_of));
  SS_CHECK(ss_plan_lay_out(plan));
  SS_CHECK(ss_plan_distribute(plan));
  SS_CHECK(ss_plan_map_to_gpus(plan));
  ss_plan_count_bytes(plan);
  return STARSOLVE_SUCCESS;
}

/* A front that outgrows the arena passes through it once for each panel. */
static double paged_seconds(const ss_plan_input *input, const ss_factor_plan *plan) {
  const double pinning_rate = 1.5e10, sides = ss_form_sides(plan->form);
  const double size = sides * (double)ss_scalar_size(plan->scalar);
  const double pinned = (double)(plan->factor_bytes - plan->paging.resident + plan->paging.spilled);
  double moved = pinned, seconds = 0;
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++) {
    const double rows = plan->fronts[cluster->fronts.begin].rows, front = size * rows * rows / 2;
    const double steps = ss_range_size(cluster->factor), later = ss_range_size(cluster->blocks);
    seconds += ss_cost_seconds(cluster->cost, true) +
               sides * steps * (later + steps / 2) * ss_cost_seconds((ss_cost){0, 0, 1}, true);
    moved += front > (double)plan->paging.arena ? steps * front / 2 : 0;
  }
  return pinned / pinning_rate +
         SS_MAX(seconds / ss_plan_devices(plan, input->budget.devices), moved / SS_LINK_RATE);
}

/* Each GPU should have enough work to hide the copies between them. */
static int32_t choose_blocks(const ss_plan_input *input, const ss_factor_plan *plan, bool all) {
  const double worth_a_gpu = 0.04;
  const double seconds = ss_form_sides(plan->form) *
                         ss_placement_seconds(input->elimination, plan->scalar, SS_ON_CUDA);
  if (plan->group->ranks > 1)
    return 1;
  if (input->options->blocks != SS_AUTO)
    return input->options->blocks;
  return (int32_t)SS_MAX(1, SS_MIN(input->budget.devices, all ? INFINITY : seconds / worth_a_gpu));
}

static bool fits(const ss_plan_input *input, ss_factor_plan *plan) {
  return !ss_budget_enforce(plan, input->matrix, input->budget);
}

static starsolve_status plan_for_gpus(const ss_plan_input *input, ss_factor_plan *plan,
                                      int32_t *front_of) {
  const int32_t enough = choose_blocks(input, plan, false);
  const int32_t all = choose_blocks(input, plan, true);
  SS_CHECK(size_plan(input, SS_ON_CUDA, enough, (ss_paging){0}, plan, front_of));
  if (!fits(input, plan) && all > enough)
    SS_CHECK(size_plan(input, SS_ON_CUDA, all, (ss_paging){0}, plan, front_of));
  if (fits(input, plan))
    return STARSOLVE_SUCCESS;
  plan->blocks = enough;
  const ss_paging paging =
      ss_budget_choose_paging(plan, input->supernodes, input->matrix, input->budget);
  return size_plan(input, SS_ON_CUDA, enough, paging, plan, front_of);
}

static bool cores_do_better(const ss_plan_input *input, ss_factor_plan *plan) {
  if (!fits(input, plan))
    return true;
  const double alone = (double)(plan->factor_bytes + plan->most_work_bytes);
  return plan->paging.arena > 0 && alone <= input->budget.host &&
         ss_form_sides(plan->form) *
                 ss_placement_seconds(input->elimination, plan->scalar, SS_ON_CPU) <
             paged_seconds(input, plan);
}

starsolve_status ss_plan_fit(const ss_plan_input *input, ss_factor_plan *plan, int32_t *front_of) {
  if (input->imposed)
    return size_plan(input, input->imposed->place, 1, input->imposed->paging, plan, front_of);
  const ss_place preferred =
      ss_placement_prefer(input->elimination, plan->scalar, input->options, input->allowed);
  SS_CHECK(preferred == SS_ON_CUDA
               ? plan_for_gpus(input, plan, front_of)
               : size_plan(input, preferred, 1, (ss_paging){0}, plan, front_of));
  if (preferred != SS_ON_CPU && (input->allowed & SS_ON_CPU) && cores_do_better(input, plan))
    SS_CHECK(size_plan(input, SS_ON_CPU, 1, (ss_paging){0}, plan, front_of));
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_plan_build(ss_jobs *jobs, const ss_plan_input *input, const ss_pattern *pattern,
                               ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *front_of = NULL, *front_of_column = input->supernodes->of_column;
  SS_TRY(SS_NEW(front_of, input->supernodes->count));
  SS_TRY(ss_plan_choose_relays(input->supernodes));
  SS_TRY(ss_plan_fit(input, plan, front_of));
  for (int32_t j = 0; j < plan->pivots; j++)
    front_of_column[j] = front_of[front_of_column[j]];
  /* The maps of a factor that cannot fit may not fit either. */
  SS_TRY(ss_memory_check_fits(4 * (double)plan->map_count, "the analysis"));
  SS_TRY(ss_plan_group_sweeps(plan));
  SS_TRY(ss_plan_map(plan, jobs, pattern, input->elimination, front_of_column));
  SS_TRY(ss_plan_list_contributions(plan));
  SS_TRY(ss_plan_list_transfers(plan));
  SS_TRY(ss_plan_list_launches(plan));
  SS_TRY(ss_plan_list_sweeps(plan));
done:
  ss_free(front_of);
  return status;
}
