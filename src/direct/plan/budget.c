#include "src/direct/plan/budget.h"

#include "src/base/memory.h"
#include "src/direct/plan/devices.h"
#include "src/direct/plan/placement.h"
#include "src/task/cuda/device_capacity.h"
#include "src/task/data/arena.h"

#include <math.h>

static const double libraries = 2e8; /* kernels and cuBLAS's workspaces, loaded at first use */

static double bytes_on(ss_slab slab, uint32_t node) {
  return starpu_data_test_if_allocated_on_node(slab, node) ? (double)ss_slab_bytes(slab) : 0;
}

ss_offer ss_room_survey(const starsolve_matrix *matrix, ss_place place) {
  const ss_machine *machine = ss_runtime_machine();
  const ss_csr *csr = &matrix->csr;
  ss_offer offer = {0, 0, 0, INFINITY};
  for (int32_t d = 0; (place & SS_ON_CUDA) && d < SS_MIN(machine->devices, SS_MOST_DEVICES); d++) {
    const uint32_t node = machine->device_nodes[d];
    const double taken =
        bytes_on(csr->values, node) + bytes_on(csr->start, node) + bytes_on(csr->index, node);
    const ss_device_space space = ss_device_get_space(node);
    const double free = (double)space.free, room = SS_MIN(free, (double)space.allowed);
    if (d > 0 && room + taken < offer.device * 3 / 4)
      break;
    offer.device = d == 0 ? room + taken : SS_MIN(offer.device, room + taken);
    offer.spare = SS_MAX(offer.spare, SS_MIN(libraries, free / 2) - (free - room));
    offer.devices++;
  }
  if (offer.devices > 0)
    offer.host = (double)ss_memory_host_capacity();
  return offer;
}

/* The tables and the matrix, which every task may read. The lists of thread blocks come last in
 * planning, and are guessed until then. */
static double fixed_bytes(const ss_plan *plan, ss_csr_shape matrix) {
  const double for_each_front = sizeof(ss_front) + sizeof(ss_source) + sizeof(ss_link);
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
         (is_pivoted ? 36 * n : 0);
}

/* Beside an arena, a solve needs b, x and a residual. */
static double vector_bytes(ss_csr_shape matrix) {
  return 4.0 * matrix.rows * (double)ss_scalar_size(matrix.scalar);
}

/* The sum over the GPUs, or the most on one. */
static double held_bytes(const ss_plan *plan, ss_csr_shape matrix, int32_t present, bool sum) {
  const int32_t devices = ss_room_devices(plan, present);
  double bytes = 0;
  for (int32_t device = 0; device < devices; device++) {
    const ss_holding holding = ss_plan_holding(plan, device, devices);
    const int64_t slabs = plan->paging.arena > 0 ? plan->paging.arena + plan->paging.resident
                                                 : holding.factor + holding.work;
    const double own = (double)slabs + fixed_bytes(plan, matrix);
    bytes = sum ? bytes + own : SS_MAX(bytes, own);
  }
  return bytes;
}

static double paged_host_bytes(const ss_plan *plan, ss_csr_shape matrix) {
  return (double)(plan->factor_bytes - plan->paging.resident + plan->paging.spilled) +
         fixed_bytes(plan, matrix);
}

double ss_room_bytes(const ss_plan *plan, ss_csr_shape matrix) {
  return held_bytes(plan, matrix, ss_runtime_machine()->devices, true) +
         (plan->paging.arena > 0 ? paged_host_bytes(plan, matrix) : 0);
}

static starsolve_status settle_paged(ss_plan *plan, ss_csr_shape matrix, ss_offer offer) {
  ss_paging *paging = &plan->paging;
  const double host = paged_host_bytes(plan, matrix);
  const double beside =
      fixed_bytes(plan, matrix) + vector_bytes(matrix) + offer.spare + (double)paging->resident;
  const double least = beside + (double)paging->least_arena;
  if (least > offer.device)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                    "the factorization needs %.0f bytes (%.3g GB) on the GPU even with the factor "
                    "on the host, but the GPU has %.3g GB free; device=cpu uses the host alone",
                    least, least / 1e9, offer.device / 1e9);
  if (host > offer.host)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                    "the factorization needs %.0f bytes (%.3g GB) on the host beside the GPU's "
                    "%.3g GB, but the host has %.3g GB",
                    host, host / 1e9, offer.device / 1e9, offer.host / 1e9);
  const int64_t unit = ss_pool_rounded(1);
  paging->arena = SS_MIN(paging->arena, (int64_t)(offer.device - beside) / unit * unit);
  return STARSOLVE_SUCCESS;
}

/* A host's ranks share its memory, but not a limit on the address space. */
static starsolve_status check_host(const ss_plan *plan, double bytes) {
  const int32_t sharers = plan->group->neighbours;
  SS_CHECK(ss_memory_check_fits(bytes, "the factorization"));
  if (sharers == 1 || ss_memory_is_confined())
    return STARSOLVE_SUCCESS;
  return ss_memory_check_fits(sharers * bytes, "the factorization, on all of this host's ranks,");
}

starsolve_status ss_room_settle(ss_plan *plan, ss_csr_shape matrix, ss_offer offer) {
  if (plan->paging.arena > 0)
    return settle_paged(plan, matrix, offer);
  const double bytes = held_bytes(plan, matrix, offer.devices, false);
  if (plan->place & SS_ON_CPU)
    SS_CHECK(check_host(plan, bytes));
  if (!(plan->place & SS_ON_CUDA) || bytes + SS_MIN(libraries, bytes / 4) <= offer.device)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the factorization needs %.0f bytes (%.3g GB) and some to spare, but the GPU has "
                  "%.3g GB free; device=cpu uses the host's memory",
                  bytes, bytes / 1e9, offer.device / 1e9);
}

bool ss_room_has_changed(ss_plan *plan, ss_csr_shape matrix, ss_offer offer) {
  if (!(plan->place & SS_ON_CUDA))
    return false;
  if (plan->paging.arena > 0 && offer.device > 1.5 * plan->paging.offered)
    return true;
  return ss_room_settle(plan, matrix, offer) && offer.device < 0.98 * plan->paging.offered;
}

static starsolve_status shape(const ss_shaping *request, ss_place place, int32_t blocks,
                              ss_paging paging, ss_plan *plan, int32_t *front_of) {
  const ss_plan blank = {.scalar = plan->scalar,
                         .form = plan->form,
                         .group = plan->group,
                         .place = place,
                         .n = plan->n,
                         .border = plan->border,
                         .blocks = blocks,
                         .paging = paging};
  ss_plan_free(plan);
  *plan = blank;
  plan->paging.offered = request->offer.device;
  ss_grain grain = ss_placement_grain(request->elimination, request->options, plan);
  if (paging.arena > 0)
    ss_placement_cut_for_arena(request->supernodes, plan, &grain);
  plan->grain = request->model ? request->model->grain : grain;
  SS_CHECK(ss_plan_partition(plan, request->supernodes, &plan->grain, front_of));
  SS_CHECK(ss_plan_lay_out(plan));
  return ss_plan_deal(plan);
}

/* It takes a few of the narrowest panels of the tallest front, and leaves a solve's last task a few
 * thousand buffers. Without cores to stand in, a solve must also find room for the largest front's
 * L. */
static double least_arena(const ss_plan *plan, const ss_supernodes *supernodes) {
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

/* From the plan that would be held whole. The arena is for the blocks and for L on its way out. If
 * there is more room, some of L never leaves. */
static ss_paging choose_paging(const ss_shaping *request, const ss_plan *whole) {
  const ss_offer offer = request->offer;
  const double work = (double)whole->most_work_bytes, factor = (double)whole->factor_bytes;
  const double least = least_arena(whole, request->supernodes);
  const double room =
      SS_MAX(least, 0.95 * (offer.device - offer.spare) - fixed_bytes(whole, request->matrix) -
                        vector_bytes(request->matrix));
  const bool is_alone = whole->blocks == 1 && whole->group->ranks == 1;
  const double arena = SS_MIN(room, SS_MAX(least, 1.5 * work + factor / (is_alone ? 8 : 1)));
  return (ss_paging){.arena = ss_pool_rounded((int64_t)arena),
                     .least_arena = (int64_t)SS_MAX(least, 0.75 * arena),
                     .resident = is_alone ? (int64_t)SS_MIN(room - arena, factor) : 0,
                     .spilled = (int64_t)SS_MAX(0, SS_MIN(work, 1.5 * work - arena))};
}

/* A front that outgrows the arena passes through it once for each panel. */
static double paged_seconds(const ss_shaping *request, const ss_plan *plan) {
  const double pinning_rate = 1.5e10, sides = ss_form_sides(plan->form);
  const double size = sides * (double)ss_scalar_size(plan->scalar);
  const double pinned = (double)(plan->factor_bytes - plan->paging.resident + plan->paging.spilled);
  double moved = pinned, seconds = 0;
  for (const ss_piece *piece = plan->pieces; piece < plan->pieces + plan->piece_count; piece++) {
    const double rows = plan->fronts[piece->fronts.begin].rows, front = size * rows * rows / 2;
    const double steps = ss_range_size(piece->factor), later = ss_range_size(piece->blocks);
    seconds += ss_cost_seconds(piece->cost, true) +
               sides * steps * (later + steps / 2) * ss_cost_seconds((ss_cost){0, 0, 1}, true);
    moved += front > (double)plan->paging.arena ? steps * front / 2 : 0;
  }
  return pinned / pinning_rate +
         SS_MAX(seconds / ss_room_devices(plan, request->offer.devices), moved / SS_LINK_RATE);
}

/* Each GPU should have enough work to hide the copies between them. */
static int32_t choose_blocks(const ss_shaping *request, const ss_plan *plan, bool all) {
  const double worth_a_gpu = 0.04;
  const double seconds = ss_form_sides(plan->form) *
                         ss_placement_seconds(request->elimination, plan->scalar, SS_ON_CUDA);
  if (plan->group->ranks > 1)
    return 1;
  if (request->options->blocks != SS_AUTO)
    return request->options->blocks;
  return (int32_t)SS_MAX(1, SS_MIN(request->offer.devices, all ? INFINITY : seconds / worth_a_gpu));
}

static bool fits(const ss_shaping *request, ss_plan *plan) {
  return !ss_room_settle(plan, request->matrix, request->offer);
}

static starsolve_status shape_on_gpus(const ss_shaping *request, ss_plan *plan, int32_t *front_of) {
  const int32_t enough = choose_blocks(request, plan, false);
  const int32_t all = choose_blocks(request, plan, true);
  SS_CHECK(shape(request, SS_ON_CUDA, enough, (ss_paging){0}, plan, front_of));
  if (!fits(request, plan) && all > enough)
    SS_CHECK(shape(request, SS_ON_CUDA, all, (ss_paging){0}, plan, front_of));
  if (fits(request, plan))
    return STARSOLVE_SUCCESS;
  plan->blocks = enough;
  return shape(request, SS_ON_CUDA, enough, choose_paging(request, plan), plan, front_of);
}

static bool cores_do_better(const ss_shaping *request, ss_plan *plan) {
  if (!fits(request, plan))
    return true;
  const double alone = (double)(plan->factor_bytes + plan->most_work_bytes);
  return plan->paging.arena > 0 && alone <= request->offer.host &&
         ss_form_sides(plan->form) *
                 ss_placement_seconds(request->elimination, plan->scalar, SS_ON_CPU) <
             paged_seconds(request, plan);
}

starsolve_status ss_room_shape(const ss_shaping *request, ss_plan *plan, int32_t *front_of) {
  if (request->model)
    return shape(request, request->model->place, 1, request->model->paging, plan, front_of);
  const ss_place preferred =
      ss_placement_prefer(request->elimination, plan->scalar, request->options, request->allowed);
  SS_CHECK(preferred == SS_ON_CUDA ? shape_on_gpus(request, plan, front_of)
                                   : shape(request, preferred, 1, (ss_paging){0}, plan, front_of));
  if (preferred != SS_ON_CPU && (request->allowed & SS_ON_CPU) && cores_do_better(request, plan))
    SS_CHECK(shape(request, SS_ON_CPU, 1, (ss_paging){0}, plan, front_of));
  return STARSOLVE_SUCCESS;
}
