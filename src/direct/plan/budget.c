/* Measures the free memory of the GPUs and the host, checks a plan's needs against it, and sizes
 * the arena of a factor that must be paged. */
#include "src/direct/plan/budget.h"

#include "src/base/memory.h"
#include "src/direct/plan/footprint.h"
#include "src/task/cuda/device.h"
#include "src/task/data/arena.h"

#include <math.h>

static const double libraries = 2e8; /* kernels and cuBLAS's workspaces, loaded at first use */

static double bytes_on(ss_slab slab, uint32_t node) {
  return starpu_data_test_if_allocated_on_node(slab, node) ? (double)ss_slab_bytes(slab) : 0;
}

ss_budget ss_budget_measure(const starsolve_matrix *matrix, ss_place place) {
  const ss_machine *machine = ss_runtime_machine();
  const ss_csr *csr = &matrix->csr;
  ss_budget budget = {0, 0, 0, INFINITY};
  for (int32_t d = 0; (place & SS_ON_CUDA) && d < SS_MIN(machine->devices, SS_MOST_DEVICES); d++) {
    const uint32_t node = machine->device_nodes[d];
    const double taken =
        bytes_on(csr->values, node) + bytes_on(csr->start, node) + bytes_on(csr->index, node);
    const ss_device_space space = ss_device_get_space(node);
    const double free = (double)space.free, available = SS_MIN(free, (double)space.allowed);
    if (d > 0 && available + taken < budget.device * 3 / 4)
      break;
    budget.device = d == 0 ? available + taken : SS_MIN(budget.device, available + taken);
    budget.spare = SS_MAX(budget.spare, SS_MIN(libraries, free / 2) - (free - available));
    budget.devices++;
  }
  if (budget.devices > 0)
    budget.host = (double)ss_memory_host_capacity();
  return budget;
}

/* The tables and the matrix, which every task may read. The lists of thread blocks come last in
 * planning, and are guessed until then. */
static double fixed_bytes(const ss_factor_plan *plan, ss_csr_shape matrix) {
  const double for_each_front =
      sizeof(ss_front) + sizeof(ss_contribution) + sizeof(ss_child_vector);
  const double n = plan->n, entries = ss_form_sides(plan->form) * ((double)matrix.nnz + n) / 2;
  const bool is_mixed = plan->scalar != matrix.scalar, is_pivoted = plan->form != SS_CHOLESKY;
  const int32_t copies =
      plan->form == SS_LU && ss_scalar_is_complex(plan->scalar) ? 2 : is_pivoted || is_mixed;
  const double prepared = copies * (double)matrix.nnz * (double)ss_scalar_size(plan->scalar);
  const double items = !ss_plan_has_levels(plan) ? 0
                       : plan->items             ? (double)plan->item_count
                                     : 4.0 * plan->front_count + (double)plan->map_count / 4;
  return for_each_front * plan->front_count + 4 * (double)plan->map_count + 4 * n +
         sizeof(ss_entry) * entries + sizeof(ss_item) * items + ss_csr_bytes(matrix) + prepared +
         (is_pivoted ? (36 + 16 * ss_form_sides(plan->form)) * n : 0);
}

/* Beside an arena, a solve needs four vectors. */
static double vector_bytes(ss_csr_shape matrix) {
  return 4.0 * matrix.rows * (double)ss_scalar_size(matrix.scalar);
}

/* The sum over the GPUs, or the most on one. */
static double held_bytes(const ss_factor_plan *plan, ss_csr_shape matrix, int32_t present,
                         bool sum) {
  const int32_t devices = ss_plan_devices(plan, present);
  double bytes = 0;
  for (int32_t device = 0; device < devices; device++) {
    const ss_gpu_usage usage = ss_plan_gpu_usage(plan, device, devices);
    const int64_t slabs = plan->paging.arena > 0 ? plan->paging.arena + plan->paging.resident
                                                 : usage.factor + usage.work;
    const double own = (double)slabs + fixed_bytes(plan, matrix);
    bytes = sum ? bytes + own : SS_MAX(bytes, own);
  }
  return bytes;
}

static double paged_host_bytes(const ss_factor_plan *plan, ss_csr_shape matrix) {
  return (double)(plan->factor_bytes - plan->paging.resident + plan->paging.spilled) +
         fixed_bytes(plan, matrix);
}

double ss_plan_bytes(const ss_factor_plan *plan, ss_csr_shape matrix) {
  return held_bytes(plan, matrix, ss_runtime_machine()->devices, true) +
         (plan->paging.arena > 0 ? paged_host_bytes(plan, matrix) : 0);
}

static starsolve_status enforce_paged(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget) {
  ss_paging *paging = &plan->paging;
  const double host = paged_host_bytes(plan, matrix);
  const double beside =
      fixed_bytes(plan, matrix) + vector_bytes(matrix) + budget.spare + (double)paging->resident;
  const double least = beside + (double)paging->least_arena;
  if (least > budget.device)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                    "the factorization needs %.0f bytes (%.3g GB) on the GPU even with the factor "
                    "on the host, but the GPU has %.3g GB free; device=cpu uses the host alone",
                    least, least / 1e9, budget.device / 1e9);
  if (host > budget.host)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                    "the factorization needs %.0f bytes (%.3g GB) on the host beside the GPU's "
                    "%.3g GB, but the host has %.3g GB",
                    host, host / 1e9, budget.device / 1e9, budget.host / 1e9);
  const int64_t unit = ss_pool_rounded(1);
  paging->arena = SS_MIN(paging->arena, (int64_t)(budget.device - beside) / unit * unit);
  return STARSOLVE_SUCCESS;
}

/* A host's ranks share its memory, but not a limit on the address space. */
static starsolve_status check_host(const ss_factor_plan *plan, double bytes) {
  const int32_t sharers = plan->group->neighbours;
  SS_CHECK(ss_memory_check_fits(bytes, "the factorization"));
  if (sharers == 1 || ss_memory_is_confined())
    return STARSOLVE_SUCCESS;
  return ss_memory_check_fits(sharers * bytes, "the factorization, on all of this host's ranks,");
}

static starsolve_status check_device(double bytes, double available) {
  if (bytes + SS_MIN(libraries, bytes / 4) <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the factorization needs %.0f bytes (%.3g GB) and some to spare, but the GPU has "
                  "%.3g GB free; device=cpu uses the host's memory",
                  bytes, bytes / 1e9, available / 1e9);
}

starsolve_status ss_budget_check_fits(ss_place place, double bytes) {
  if (place & SS_ON_CPU)
    SS_CHECK(ss_memory_check_fits(bytes, "the factorization"));
  return place & SS_ON_CUDA ? check_device(bytes, (double)ss_device_free_bytes())
                            : STARSOLVE_SUCCESS;
}

/* OpenBLAS maps a buffer for each thread that calls it, and retries for ever if it cannot. */
starsolve_status ss_budget_check_blas(void) {
  const int64_t bytes = (int64_t)ss_runtime_machine()->cpu_workers * (200 << 20);
  if (!ss_memory_is_confined() || ss_memory_can_map(bytes))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "BLAS needs %lld bytes of address space beside the factor; raise ulimit -v, or "
                  "lower STARPU_NCPU",
                  (long long)bytes);
}

starsolve_status ss_budget_enforce(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget) {
  if (plan->paging.arena > 0)
    return enforce_paged(plan, matrix, budget);
  const double bytes = held_bytes(plan, matrix, budget.devices, false);
  if (plan->place & SS_ON_CPU)
    SS_CHECK(check_host(plan, bytes));
  return plan->place & SS_ON_CUDA ? check_device(bytes, budget.device) : STARSOLVE_SUCCESS;
}

bool ss_budget_has_changed(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget) {
  if (!(plan->place & SS_ON_CUDA))
    return false;
  if (plan->paging.arena > 0 && budget.device > 1.5 * plan->paging.budgeted)
    return true;
  return ss_budget_enforce(plan, matrix, budget) && budget.device < 0.98 * plan->paging.budgeted;
}

/* The smallest arena holds a few of the narrowest panels of the tallest front, and is large
 * enough that a solve's last task has only a few thousand buffers. Without cores to fall back
 * on, it must also hold the largest front's part of L, for the solves. */
static double least_arena(const ss_factor_plan *plan, const ss_supernodes *supernodes) {
  const double size = (double)ss_scalar_size(plan->scalar), sides = ss_form_sides(plan->form);
  double least = SS_MAX((double)plan->factor_bytes / 256, 1 << 20);
  for (int32_t s = 0; s < supernodes->count; s++) {
    const double rows = supernodes->nodes[s].rows, pivots = supernodes->nodes[s].pivots;
    least = SS_MAX(least, 5 * SS_TILE * rows * sides * size);
    if (ss_runtime_machine()->cpu_workers == 0)
      least = SS_MAX(least, 1.25 * (rows - pivots / 2) * pivots * size);
  }
  return least;
}

/* The arena is for the contribution blocks, and for L on its way to the host. Any memory beyond
 * that keeps part of L resident. */
ss_paging ss_budget_choose_paging(const ss_factor_plan *whole, const ss_supernodes *supernodes,
                                  ss_csr_shape matrix, ss_budget budget) {
  const double work = (double)whole->most_work_bytes, factor = (double)whole->factor_bytes;
  const double least = least_arena(whole, supernodes);
  const double available = SS_MAX(least, 0.95 * (budget.device - budget.spare) -
                                             fixed_bytes(whole, matrix) - vector_bytes(matrix));
  const bool is_alone = whole->blocks == 1 && whole->group->ranks == 1;
  const double arena = SS_MIN(available, SS_MAX(least, 1.5 * work + factor / (is_alone ? 8 : 1)));
  return (ss_paging){.arena = ss_pool_rounded((int64_t)arena),
                     .least_arena = (int64_t)SS_MAX(least, 0.75 * arena),
                     .resident = is_alone ? (int64_t)SS_MIN(available - arena, factor) : 0,
                     .spilled = (int64_t)SS_MAX(0, SS_MIN(work, 1.5 * work - arena))};
}
