/* Estimates a factorization's time on cores and on a GPU from its column counts, and chooses the
 * granularity of its tasks. */
#include "src/direct/plan/placement.h"

#include "src/base/memory.h"

#include <math.h>

/* Keeps the offsets in the slab of a cluster of subtrees within 32 bits. */
enum { MOST_SUBTREES_ROWS = 16384 };

double ss_placement_seconds(const ss_elimination *elimination, starsolve_scalar scalar,
                            ss_place place) {
  /* An entry of L brings about five of contribution blocks with it. */
  const ss_cost cost = {elimination->flops * ss_scalar_flops(scalar),
                        6 * elimination->nnz * (double)ss_scalar_size(scalar),
                        50 + 3.0 * elimination->height / SS_STEP};
  if (place & SS_ON_CUDA)
    return ss_cost_seconds(cost, true);
  /* A short column costs a core more than its flops, and cores share small problems badly. */
  const double columns = SS_MIN(elimination->n, elimination->nnz - elimination->n);
  const double serial = ss_cost_seconds(cost, false) + 1e-7 * columns;
  return serial / SS_MIN(ss_runtime_machine()->cpu_workers, 1 + serial / 2e-3);
}

ss_place ss_placement_prefer(const ss_elimination *elimination, starsolve_scalar scalar,
                             const ss_options *options, ss_place allowed) {
  if (allowed != SS_ON_ANY || options->placement == SS_PLACEMENT_FREE)
    return allowed;
  return ss_placement_seconds(elimination, scalar, SS_ON_CUDA) <
                 ss_placement_seconds(elimination, scalar, SS_ON_CPU)
             ? SS_ON_CUDA
             : SS_ON_CPU;
}

/* Several clusters for each core, none under a third of a millisecond. Panels are wide for
 * BLAS's sake, and narrower where there are more cores. */
static ss_grain cpu_grain(const ss_elimination *elimination, ss_factor_plan *plan) {
  const int32_t own = ss_runtime_machine()->cpu_workers, workers = own * plan->group->ranks;
  const double work = elimination->flops + 150 * elimination->nnz, least = 1e7;
  const double share = SS_MAX(least, work / (8.0 * workers));
  plan->block_width = 256;
  plan->window = 4 * own;
  return (ss_grain){.subtrees_flops = share,
                    .subtrees_blocks = INFINITY,
                    .panel_flops = workers > 1 ? SS_MAX(least, share / 8) : INFINITY,
                    .panel_rows = 4096,
                    .least_width = 128,
                    .most_width = 512,
                    .panels_wanted = 2 * workers + 4,
                    .subtrees_entries = INFINITY};
}

/* On a GPU larger batches are faster, so only memory limits a cluster: that of its contribution
 * blocks, and of the unused upper triangles of its panels. Below about 300 MB, a factor is not
 * worth cutting for that. */
static ss_grain gpu_grain(const ss_elimination *elimination, ss_factor_plan *plan) {
  const bool memory_matters = elimination->nnz > 4e7;
  plan->block_width = SS_TILE;
  plan->window =
      plan->place == SS_ON_CUDA ? SS_MAX(plan->blocks, 1) : ss_runtime_machine()->devices;
  return (ss_grain){.subtrees_flops = INFINITY,
                    .subtrees_blocks = memory_matters ? 0.07 * elimination->nnz : INFINITY,
                    .panel_flops = INFINITY,
                    .panel_rows = memory_matters ? (int32_t)SS_MIN(0.25 * sqrt(elimination->nnz),
                                                                   MOST_SUBTREES_ROWS)
                                                 : 8192,
                    .least_width = 512,
                    .most_width = 2048,
                    .panels_wanted = 12,
                    .subtrees_entries = INFINITY};
}

/* Several clusters for each GPU, and several panels of a front that they share. */
static void cut_for_blocks(const ss_elimination *elimination, int32_t blocks, ss_grain *grain) {
  grain->subtrees_flops = (elimination->flops + 150 * elimination->nnz) / (4.0 * blocks);
  grain->panel_flops = grain->subtrees_flops / 2;
  grain->panels_wanted = SS_MAX(grain->panels_wanted, 4 * blocks);
}

/* A cluster's L, its contribution blocks and its children's each take a small part of the arena,
 * so that others can be on their way in and out. */
void ss_placement_cut_for_arena(const ss_supernodes *supernodes, const ss_factor_plan *plan,
                                ss_grain *grain) {
  const double entries = (double)plan->paging.arena /
                         (double)(ss_form_sides(plan->form) * ss_scalar_size(plan->scalar));
  int32_t tallest = 1;
  for (int32_t s = 0; s < supernodes->count; s++)
    tallest = SS_MAX(tallest, supernodes->nodes[s].rows);
  const double tiles = SS_MAX(floor(entries / SS_PANELS_IN_ARENA / tallest / SS_TILE), 1);
  grain->subtrees_entries = entries / 6;
  grain->subtrees_blocks = SS_MIN(grain->subtrees_blocks, entries / 6);
  grain->panel_rows = (int32_t)SS_MIN(grain->panel_rows, sqrt(entries / 6));
  grain->most_width = (int32_t)SS_MIN(grain->most_width, tiles * SS_TILE);
  grain->least_width = SS_MIN(grain->least_width, grain->most_width);
}

ss_grain ss_placement_grain(const ss_elimination *elimination, const ss_options *options,
                            ss_factor_plan *plan) {
  ss_grain grain =
      ss_plan_has_levels(plan) ? gpu_grain(elimination, plan) : cpu_grain(elimination, plan);
  if (plan->place == SS_ON_ANY) {
    /* Work for the cores as well: the tasks must be small enough for one of them. */
    const ss_grain cpu = cpu_grain(elimination, &(ss_factor_plan){.group = plan->group});
    plan->window += 2 + 4 * ss_runtime_machine()->cpu_workers;
    grain.subtrees_flops = grain.panel_flops = cpu.subtrees_flops;
    grain.least_width = cpu.most_width;
  }
  if (plan->place == SS_ON_CUDA && plan->group->ranks > 1)
    cut_for_blocks(elimination, 2 * plan->group->ranks, &grain);
  if (plan->blocks > 1)
    cut_for_blocks(elimination, plan->blocks, &grain);
  if (options->task_flops != SS_AUTO) {
    /* StarPU takes quadratic time in the buffers of a task, and one task has every cluster's. */
    const double most_clusters = 4096,
                 work = elimination->flops + SS_FRONT_OVERHEAD * elimination->n;
    grain.subtrees_flops = grain.panel_flops = SS_MAX(options->task_flops, work / most_clusters);
    grain.subtrees_blocks = INFINITY;
    grain.panel_rows = MOST_SUBTREES_ROWS;
  }
  if (options->panel_width != SS_AUTO)
    grain.least_width = grain.most_width = ss_tiles(options->panel_width, SS_TILE) * SS_TILE;
  return grain;
}
