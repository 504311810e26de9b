/* Chooses between iterating and factoring, from a model of their times.
 *
 * The size of a factor is estimated without its matrix. The cells are ordered by recursive
 * bisection, so the rows that the two halves of a run of cells share are a separator of a nested
 * dissection (George). One of s rows brings a multiple of s^2 entries and of s^3 flops. */
#include "src/base/memory.h"
#include "src/space/problem/form.h"
#include "src/task/runtime/machine.h"

#include <math.h>

enum { MOST_DEPTH = 20 };

/* The leaf of an entity's first cell, and the bits in which those of its other cells differ. */
typedef struct {
  int32_t leaf, spread;
} reach;

typedef struct {
  const starsolve_space *space;
  const bool *kept;
  int32_t depth;
  reach *reaches;
  double *separators; /* their rows; the children of k are 2 k and 2 k + 1, from 1 on */
} dissection;

static double rows_of(const dissection *work, int32_t entity) {
  const int32_t *start = work->space->nodes.start + entity;
  return !work->kept || work->kept[entity] ? work->space->components * (start[1] - start[0]) : 0;
}

/* Returns the entries of the cells' matrices. */
static double place_entities(const dissection *work) {
  const ss_topology *topology = &work->space->topology;
  double entries = 0;
  for (int32_t list = 0; list < topology->mesh->lists; list++) {
    const int64_t cells = topology->mesh->cells[list].count;
    for (int32_t cell = 0; cell < cells; cell++) {
      const int32_t leaf = (int32_t)(((2 * (int64_t)cell + 1) << work->depth) / (2 * cells));
      const int32_t use = ss_topology_use(topology, list, cell);
      double rows = 0;
      for (int32_t slot = 0; slot < topology->slots[list].count; slot++) {
        const int32_t entity = topology->entities[use + slot];
        reach *own = &work->reaches[entity];
        *own = topology->first[entity] == use + slot
                   ? (reach){leaf, 0}
                   : (reach){own->leaf, own->spread | (own->leaf ^ leaf)};
        rows += rows_of(work, entity);
      }
      entries += rows * rows;
    }
  }
  return entries;
}

/* Returns the rows of the ghosts, which are in separators between the ranks. */
static double fill_separators(const dissection *work) {
  const ss_topology *topology = &work->space->topology;
  double ghosts = 0;
  for (int32_t entity = 0; entity < topology->count; entity++) {
    const reach own = work->reaches[entity];
    const int32_t height = own.spread ? 32 - __builtin_clz((uint32_t)own.spread) : 0;
    *(entity < topology->ghosts.layout.own
          ? &work->separators[((1 << work->depth) + own.leaf) >> height]
          : &ghosts) += rows_of(work, entity);
  }
  return ghosts;
}

/* A cut that runs along a layer is one that no ordering would make, so a separator counts as no
 * larger than that of a square or a cube with its subtree's nodes. Those are added up in place. */
static void add_powers(const dissection *work, double *squares, double *cubes) {
  const double components = work->space->components, power = 1 - 1.0 / work->space->mesh->dimension;
  for (int32_t k = (2 << work->depth) - 1; k > 0; k--) {
    double s = work->separators[k];
    if (k < 1 << work->depth) {
      work->separators[k] += work->separators[2 * (int64_t)k] + work->separators[2 * k + 1];
      s = s > 0 ? fmin(s, components * pow(work->separators[k] / components, power)) : 0;
    }
    *squares += s * s;
    *cubes += s * s * s;
  }
}

starsolve_status ss_form_estimate_factor(const ss_weak_form *form, const bool *kept,
                                         ss_factor_estimate *estimate) {
  const starsolve_space *space = form->space;
  const double entries_per_square = 3, flops_per_cube = 5;
  dissection work = {.space = space, .kept = kept};
  while (work.depth < MOST_DEPTH &&
         INT64_C(1) << work.depth < space->mesh->cells[0].count + space->mesh->cells[1].count)
    work.depth++;
  starsolve_status status = SS_NEW_ZEROED(work.reaches, space->topology.count);
  SS_TRY(ss_ranks_agree(space->context,
                        status ? status : SS_NEW_ZEROED(work.separators, 2 << work.depth)));
  double sums[4] = {place_entities(&work), 0, 0, 0};
  sums[3] = fill_separators(&work);
  add_powers(&work, &sums[1], &sums[2]);
  ss_ranks_all_reduce(space->context, SS_REDUCE_SUM, sums, SS_LENGTH(sums));
  const double top = sums[3] / sqrt(SS_MAX(space->context->ranks - 1, 1));
  *estimate = (ss_factor_estimate){sums[0], entries_per_square * (sums[1] + top * sums[3]),
                                   flops_per_cube * (sums[2] + top * top * sums[3])};
done:
  ss_free(work.reaches);
  ss_free(work.separators);
  return status;
}

/* Seconds for each unit of work on one rank. */
typedef struct {
  double iteration, row; /* an iteration's own, and for each of its rows */
  double cell_entry;     /* to assemble and to order, on the cores */
  double flop, entry;    /* to factor, and to solve */
} rates;

static rates rates_of(ss_place place) {
  const ss_machine *machine = ss_runtime_machine();
  const double cores = SS_MAX(machine->cpu_workers, 1), cell_entry = 4e-8 / sqrt(cores);
  return place & SS_ON_CUDA
             ? (rates){1e-3, 3e-9, cell_entry, 2e-13, 3e-11}
             : (rates){5e-4, 4e-7 / cores, cell_entry, 6e-11 / cores, 2e-9 / sqrt(cores)};
}

/* Infinite if it does not fit: with its matrix and its workspace, a factor takes about three times
 * its own bytes. */
static double factor_seconds(const rates *rate, const ss_factor_estimate *factor) {
  if (24 * factor->entries + 8 * factor->cell_entries > 0.8 * (double)ss_memory_host_capacity() ||
      factor->cell_entries > INT32_MAX)
    return INFINITY;
  return rate->cell_entry * factor->cell_entries + rate->flop * factor->flops;
}

ss_strategy ss_form_strategy(const ss_weak_form *form, ss_place place, ss_strategy most) {
  const ss_survey *survey = &form->survey;
  const starsolve_context *context = form->space->context;
  if (!survey->in_subdomain)
    return SS_CYCLE_ALONE;
  const double setup = 20, with_subdomain = 20; /* in iterations */
  const double rows = (double)form->space->nodes.ghosts.layout.total * form->space->components;
  const rates rate = rates_of(place);
  const double iteration = rate.iteration + rate.row * rows / context->ranks;
  double seconds[] = {[SS_CYCLE_ALONE] = (setup + survey->iterations) * iteration,
                      [SS_FACTOR_SUBDOMAIN] =
                          factor_seconds(&rate, &survey->subdomain) + setup * iteration +
                          with_subdomain * (iteration + 2 * rate.entry * survey->subdomain.entries),
                      [SS_FACTOR_WHOLE] = factor_seconds(&rate, &survey->whole)};
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, seconds, SS_LENGTH(seconds));
  ss_strategy best = SS_CYCLE_ALONE;
  for (ss_strategy other = SS_FACTOR_SUBDOMAIN; other <= most; other++)
    best = seconds[other] < seconds[best] ? other : best;
  return best;
}
