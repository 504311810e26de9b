/* The task graph of a selected inversion: one task for each cluster, parents first. */
#include "src/direct/query/inverse.h"

#include "src/base/memory.h"
#include "src/direct/plan/footprint.h"
#include "src/task/runtime/trace.h"

typedef struct {
  const ss_inversion *inversion;
  const ss_factor *factor;
  const ss_factor_plan *plan;
  ss_queue queue;
  int32_t window;
  ss_pool *pool;
  ss_pool *squares; /* that, or the one in which a paged factor's slabs take turns on the GPU */
  ss_slab *slabs;   /* a task's buffers, starting with the tables */
  ss_slab *roots, *scratch, *picked, *tokens; /* of each cluster */
} graph;

/* The most that is alive while `window` clusters are under way, and the tables. */
static int64_t bytes_needed(const graph *at, int32_t window) {
  const ss_factor_plan *plan = at->plan;
  const ss_inverted_cluster *clusters = at->inversion->clusters;
  const ss_inverted_level total = at->inversion->total;
  const int64_t size = ss_scalar_size(plan->scalar);
  int64_t alive = 0, peak = 0;
  for (int32_t p = plan->cluster_count - 1; p >= 0; p--) {
    if (p + window < plan->cluster_count)
      alive -= (clusters[p + window].roots_size + clusters[p + window].scratch_size) * size;
    for (int32_t c = plan->clusters[p].children.begin; c < plan->clusters[p].children.end; c++)
      alive += clusters[plan->children[c]].roots_size * size;
    alive +=
        (clusters[p].scratch_size + (plan->clusters[p].parent < 0) * clusters[p].roots_size) * size;
    const bool copies = ss_range_size(clusters[p].ranks) > 1;
    peak = SS_MAX(peak, alive + copies * ss_parts_bytes(plan, plan->clusters[p].factor, ~0U));
  }
  return peak + total.front * (int64_t)(sizeof(ss_inverted_front) + sizeof(ss_extraction)) +
         total.place * (size + (int64_t)sizeof(int64_t)) + plan->n +
         (3L * plan->cluster_count + SS_INVERT_ROOTS) * ss_pool_rounded(0);
}

static starsolve_status check_host(const graph *at, int64_t bytes) {
  return ss_memory_check_fits((double)(bytes + at->plan->factor_bytes),
                              "the selected inversion, with the factor,");
}

static starsolve_status check_fits(const graph *at, int64_t bytes) {
  const double libraries = 2e8, needed = (double)bytes;
  if (at->queue.place & SS_ON_CPU)
    SS_CHECK(check_host(at, bytes));
  const double available = at->queue.place & SS_ON_CUDA ? (double)ss_device_free_bytes() : INFINITY;
  if (needed + SS_MIN(libraries, needed) <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(
      STARSOLVE_ERROR_MEMORY,
      "the selected inversion needs %.0f bytes (%.2f GB) and some to spare, but the GPU "
      "has %.2f GB free beside the factor; device=auto may use the host's memory",
      needed, needed / 1e9, available / 1e9);
}

/* Takes fewer clusters at a time if their squares would outgrow the factor, or the memory. */
static starsolve_status reserve(graph *at) {
  const int64_t always_fine = 1 << 28, plenty = SS_MAX(2 * at->plan->factor_bytes, always_fine);
  const int64_t least = bytes_needed(at, 1);
  int64_t bytes = 0;
  for (at->window = at->plan->window;; at->window = (at->window + 1) / 2) {
    bytes = bytes_needed(at, at->window);
    if (at->window == 1 || (bytes <= least + plenty && !check_fits(at, bytes)))
      break;
  }
  SS_CHECK(check_fits(at, bytes));
  const bool on_device = at->queue.place == SS_ON_CUDA;
  return ss_pool_reserve(at->pool, on_device ? ss_runtime_machine()->device_node : STARPU_MAIN_RAM,
                         bytes);
}

static starsolve_status find_memory(graph *at, ss_place allowed) {
  at->squares = at->plan->paging.arena > 0 ? at->factor->work_pool : at->pool;
  at->window = 1;
  if (at->squares != at->pool)
    return check_host(at, bytes_needed(at, 1));
  const starsolve_status status = reserve(at);
  if (!status || at->queue.place == SS_ON_CPU || !(allowed & SS_ON_CPU))
    return status;
  at->queue.place = SS_ON_CPU;
  return reserve(at);
}

static starsolve_status begin(graph *at, const int8_t *signs, ss_place allowed) {
  const ss_inversion *inversion = at->inversion;
  const ss_factor_plan *plan = at->plan;
  const int64_t clusters = plan->cluster_count;
  SS_CHECK(ss_pool_create(true, &at->pool));
  SS_CHECK(find_memory(at, allowed));
  SS_CHECK(
      ss_slab_array_create(5 * clusters + SS_INVERT_FACTOR + 2L * plan->part_count, &at->roots));
  at->scratch = at->roots + clusters;
  at->picked = at->scratch + clusters;
  at->tokens = at->picked + clusters;
  at->slabs = at->tokens + clusters;

#define TABLE(array, count)                                                                        \
  ss_slab_create(at->pool, (count) * (int64_t)sizeof *(array), (void *)(array))
  at->slabs[SS_INVERT_FRONTS] = TABLE(inversion->fronts, inversion->total.front);
  at->slabs[SS_INVERT_EXTRACTIONS] = TABLE(inversion->extractions, inversion->total.extraction);
  at->slabs[SS_INVERT_PLACES] = TABLE(inversion->places, inversion->total.place);
  at->slabs[SS_INVERT_SIGNS] = TABLE(signs, plan->n);
#undef TABLE
  at->slabs[SS_INVERT_MAPS] = at->factor->tables[SS_TABLE_MAPS];
  const int64_t size = ss_scalar_size(plan->scalar);
  for (int32_t p = 0; p < clusters; p++) {
    const ss_inverted_cluster *cluster = &inversion->clusters[p];
    at->tokens[p] = p < at->window ? ss_slab_create_token() : NULL;
    if (!ss_inversion_runs(inversion, p))
      continue;
    at->roots[p] = ss_slab_create(at->squares, cluster->roots_size * size, NULL);
    at->scratch[p] = ss_slab_create(at->squares, cluster->scratch_size * size, NULL);
    at->picked[p] =
        ss_slab_create(at->squares, ss_range_size(ss_inversion_places(inversion, p)) * size, NULL);
  }
  return STARSOLVE_SUCCESS;
}

/* The factor's slabs are in their places. */
static starsolve_status submit_cluster(const graph *at, int32_t p) {
  const ss_factor_plan *plan = at->plan;
  const ss_front_cluster *cluster = &plan->clusters[p];
  const ss_inverted_cluster *own = &at->inversion->clusters[p];
  ss_invert_arguments arguments = {.scalar = plan->scalar,
                                   .form = plan->form,
                                   .panels = ss_range_size(cluster->factor),
                                   .is_top = cluster->parent < 0,
                                   .level_count = ss_range_size(own->levels),
                                   .levels = at->inversion->levels + own->levels.begin,
                                   .fronts = at->inversion->fronts,
                                   .extractions = at->inversion->extractions};
  ss_slab *outputs =
      at->slabs + SS_INVERT_FACTOR + (int64_t)ss_form_sides(plan->form) * arguments.panels;
  for (int32_t c = cluster->children.begin; c < cluster->children.end; c++)
    if (ss_inversion_runs(at->inversion, plan->children[c]))
      outputs[arguments.outputs++] = at->roots[plan->children[c]];
  at->slabs[SS_INVERT_ROOTS] = at->roots[p];
  at->slabs[SS_INVERT_SCRATCH] = at->scratch[p];
  at->slabs[SS_INVERT_PICKED] = at->picked[p];
  ss_queue queue = ss_queue_for(at->queue, plan->parts[cluster->factor.begin].block);
  queue.priority = arguments.outputs; /* those go first that unlock others */
  SS_CHECK(ss_invert_submit(queue, &arguments, own->cost, at->slabs, at->tokens[p % at->window]));
  ss_slab_discard(at->roots[p]);
  ss_slab_discard(at->scratch[p]);
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_own(const graph *at, int32_t p) {
  const ss_range parts = at->plan->clusters[p].factor;
  ss_slab *next = at->slabs + SS_INVERT_FACTOR;
  for (int32_t side = 0; side < ss_form_sides(at->plan->form); side++)
    for (int32_t part = parts.begin; part < parts.end; part++)
      *next++ = at->factor->parts[side][part];
  return submit_cluster(at, p);
}

/* The ranks that invert a cluster together each get a copy of it, for as long as its task runs.
 * Collective; it agrees on `status` first. */
static starsolve_status run_shared(const graph *at, starsolve_status status, int32_t p) {
  const ss_factor_plan *plan = at->plan;
  const ss_range parts = plan->clusters[p].factor;
  const bool runs = ss_inversion_runs(at->inversion, p);
  const int64_t size = ss_scalar_size(plan->scalar);
  ss_slab *copies = at->slabs + SS_INVERT_FACTOR;
  int64_t count = 0;
  char *homes = NULL;
  SS_TRY(ss_ranks_agree(plan->group,
                        status ? status : SS_NEW(homes, ss_parts_bytes(plan, parts, ~0U))));
  char *home = homes;
  for (int32_t side = 0; side < ss_form_sides(plan->form); side++)
    for (int32_t part = parts.begin; part < parts.end; part++) {
      SS_TRY(ss_ranks_agree(plan->group, ss_factor_read_part(at->factor, side, part, home)));
      copies[count++] = ss_slab_create(at->pool, plan->parts[part].size * size, home);
      home += runs * ss_pool_rounded(plan->parts[part].size * size);
    }
  if (runs)
    status = submit_cluster(at, p);
done:
  for (int64_t i = 0; i < count; i++)
    ss_slab_destroy(copies[i]);
  ss_free(homes);
  return status;
}

/* Of the ranks that invert a cluster, the first reports its values. */
static starsolve_status take_values(const graph *at, double complex *diagonal) {
  const ss_factor_plan *plan = at->plan;
  const int64_t size = ss_scalar_size(plan->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  char *picked = NULL;
  SS_CHECK(SS_NEW(picked, plan->n * size));
  for (int32_t v = 0; v < plan->n; v++)
    diagonal[v] = 0;
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    if (at->inversion->clusters[p].ranks.begin != at->inversion->rank)
      continue;
    const ss_range places = ss_inversion_places(at->inversion, p);
    SS_TRY(ss_slab_read(at->picked[p], ss_range_size(places) * size, 1, picked, 0));
    for (int32_t i = places.begin; i < places.end; i++) {
      const int32_t v = at->inversion->unknowns[i];
      diagonal[v] = ss_complex_load(plan->scalar, picked, i - places.begin) *
                    ss_plan_side_scale(plan, 0, v) * ss_plan_side_scale(plan, 1, v);
    }
  }
done:
  ss_free(picked);
  return status;
}

static void end(graph *at) {
  for (ss_slab *slab = at->roots; at->roots && slab < at->slabs + SS_INVERT_ROOTS; slab++)
    if (slab != at->slabs + SS_INVERT_MAPS)
      ss_slab_destroy(*slab);
  ss_free(at->roots);
  ss_pool_destroy(at->pool);
}

starsolve_status ss_inversion_run(const ss_inversion *inversion, const ss_factor *factor,
                                  const int8_t *signs, ss_sequence *sequence, ss_place allowed,
                                  double complex *diagonal) {
  SS_PHASE("invert");
  const ss_factor_plan *plan = factor->plan;
  graph at = {.inversion = inversion,
              .factor = factor,
              .plan = plan,
              .queue = {sequence, plan->place, 0, 0}};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(plan->group, begin(&at, signs, allowed)));
  for (int32_t p = plan->cluster_count - 1; p >= 0; p--)
    if (ss_range_size(inversion->clusters[p].ranks) > 1)
      status = run_shared(&at, status, p);
    else if (!status && ss_inversion_runs(inversion, p))
      status = submit_own(&at, p);
  const starsolve_status waited = ss_sequence_wait(sequence, NULL);
  status = status ? status : waited;
  SS_TRY(ss_ranks_agree(plan->group, status ? status : take_values(&at, diagonal)));
  ss_ranks_all_reduce(plan->group, SS_REDUCE_SUM, (double *)diagonal, 2L * plan->n);
done:
  end(&at);
  return status;
}
