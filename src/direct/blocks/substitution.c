/* Plans a block substitution: numbers its rows, finds each small block's tile in the factor, and
 * lists the couplings. */
#include "src/direct/blocks/substitution.h"

#include "src/base/memory.h"
#include "src/direct/plan/distribution.h"

#include <string.h>

typedef struct {
  const ss_block_form *form;
  const starsolve_matrix *matrix;
  const ss_factor_plan *plan;
  ss_substitution *result;
  int32_t *row_of; /* each unknown; until it has one, its front */
} planner;

static starsolve_status allocate(const ss_block_form *form, int32_t pivots,
                                 ss_substitution *result) {
  *result = (ss_substitution){.n = pivots,
                              .stages = form->stages,
                              .small = form->small,
                              .coupling_count = form->couplings,
                              .all_rows = {0, pivots}};
  SS_CHECK(SS_NEW(result->phases, form->stages + 1));
  SS_CHECK(SS_NEW(result->first_sweep, form->stages + 2));
  SS_CHECK(SS_NEW(result->rows, form->small));
  SS_CHECK(SS_NEW(result->groups, form->small + 1));
  for (int32_t side = 0; side < 2; side++) {
    SS_CHECK(SS_NEW(result->order[side], pivots));
    SS_CHECK(SS_NEW(result->start[side], (int64_t)pivots + 2));
    SS_CHECK(SS_NEW(result->couplings[side], form->couplings));
  }
  return STARSOLVE_SUCCESS;
}

/* A GPU takes the small blocks level by level. A core finds more in its cache without that. */
static starsolve_status sort_small(const planner *work) {
  const ss_block_form *form = work->form;
  int32_t *unknowns = work->result->order[1];
  memcpy(unknowns, form->order, (size_t)form->small * sizeof *unknowns);
  if (!ss_plan_has_levels(work->plan))
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_sort_by_key(form->level_of, form->levels, form->small, unknowns, NULL));
  return ss_sort_by_key(form->phase_of, 2 * form->stages + 1, form->small, unknowns, NULL);
}

static void number_pivot(const planner *work, int32_t pivot, int32_t row) {
  work->result->order[0][row] = work->plan->row_order[pivot];
  work->result->order[1][row] = work->plan->order[pivot];
  work->row_of[work->plan->order[pivot]] = row;
}

/* Adds the small block that starts at the end of a phase's rows. */
static void add_block(const planner *work, ss_block_phase *phase) {
  ss_substitution *result = work->result;
  const int32_t first = phase->rows.end, f = work->row_of[result->order[1][first]];
  const ss_front *front = &work->plan->fronts[f];
  const int32_t cluster = work->plan->tree[f].cluster, size = front->pivots;
  const bool is_first = first == phase->rows.begin;
  for (int32_t k = 0; k < size; k++) {
    number_pivot(work, front->first + k, first + k);
    result->rows[first + k] =
        (ss_block_row){cluster, (uint32_t)front->factor, (uint8_t)k, (uint8_t)size};
  }
  if (is_first || first + size - result->groups[phase->groups.end - 1] > SS_GROUP_ROWS)
    result->groups[phase->groups.end++] = first;
  phase->rows.end += size;
  phase->clusters = (ss_range){is_first ? cluster : SS_MIN(phase->clusters.begin, cluster),
                               SS_MAX(phase->clusters.end, cluster + 1)};
}

static void number_rows(const planner *work) {
  const ss_block_form *form = work->form;
  const ss_factor_plan *plan = work->plan;
  ss_substitution *result = work->result;
  for (int32_t f = 0; f < plan->front_count && plan->fronts[f].first < form->small; f++)
    for (int32_t k = 0; k < plan->fronts[f].pivots; k++)
      work->row_of[plan->order[plan->fronts[f].first + k]] = f;
  for (int32_t stage = 0, row = 0; stage <= form->stages; stage++) {
    ss_block_phase *phase = &result->phases[stage];
    *phase =
        (ss_block_phase){.rows = {row, row}, .groups = {result->group_count, result->group_count}};
    while (phase->rows.end < form->small &&
           form->phase_of[result->order[1][phase->rows.end]] == 2 * stage)
      add_block(work, phase);
    phase->levels = SS_MIN(form->levels, ss_range_size(phase->rows));
    row = phase->rows.end;
    result->group_count = phase->groups.end;
  }
  result->groups[result->group_count] = form->small;
  for (int32_t pivot = form->small; pivot < plan->pivots; pivot++)
    number_pivot(work, pivot, pivot);
}

static void list_couplings(const planner *work) {
  const int32_t *start = work->matrix->host.start, *index = work->matrix->host.index;
  const int32_t *block_of = work->form->block_of;
  ss_substitution *result = work->result;
  int32_t count = 0;
  for (int32_t row = 0; row < result->n; row++) {
    result->start[0][row] = count;
    if (result->order[1][row] >= work->form->n) /* a spare unknown */
      continue;
    const int32_t i = result->order[0][row], block = block_of[result->order[1][row]];
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      if (block_of[index[p]] != block)
        result->couplings[0][count++] = (ss_coupling){work->row_of[index[p]], p};
  }
  result->start[0][result->n] = count;
}

static void find_sweeps(const ss_factor_plan *plan, ss_substitution *result) {
  for (int32_t stage = 0, s = 0; stage <= result->stages + 1; stage++) {
    while (s < plan->sweep_count && plan->clusters[plan->sweeps[s].clusters.begin].stage < stage)
      s++;
    result->first_sweep[stage] = s;
  }
}

/* Every rank keeps the factor of all small blocks. */
static void count_copies(ss_factor_plan *plan) {
  for (int32_t p = 0; p < ss_substitution_clusters(plan); p++)
    if (!ss_plan_owns(plan, p))
      plan->factor_bytes += 2 * ss_pool_rounded(plan->parts[plan->clusters[p].factor.begin].size *
                                                ss_scalar_size(plan->scalar));
}

starsolve_status ss_substitution_plan(const ss_block_form *form, const starsolve_matrix *matrix,
                                      ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(plan->substitution, 1));
  planner work = {form, matrix, plan, plan->substitution, NULL};
  SS_TRY(allocate(form, plan->pivots, work.result));
  SS_TRY(SS_NEW(work.row_of, plan->pivots));
  SS_TRY(sort_small(&work));
  number_rows(&work);
  list_couplings(&work);
  find_sweeps(plan, work.result);
  count_copies(plan);
done:
  ss_free(work.row_of);
  return status;
}

/* A transposition by a counting sort. The rows go backward, as in the solve, so that a GPU meets
 * the couplings in the order in which their values come. */
void ss_substitution_list_adjoint(ss_substitution *substitution) {
  const int32_t n = substitution->n, *start = substitution->start[0];
  const ss_coupling *couplings = substitution->couplings[0];
  int32_t *next = substitution->start[1] + 1;
  if (substitution->has_adjoint)
    return;
  memset(substitution->start[1], 0, ((size_t)n + 2) * sizeof *next);
  for (int32_t p = 0; p < start[n]; p++)
    next[couplings[p].row + 1]++;
  for (int32_t row = 0; row < n; row++)
    next[row + 1] += next[row];
  for (int32_t row = n - 1; row >= 0; row--)
    for (int32_t p = start[row]; p < start[row + 1]; p++)
      substitution->couplings[1][next[couplings[p].row]++] = (ss_coupling){row, couplings[p].value};
  substitution->has_adjoint = true;
}

void ss_substitution_free(ss_substitution *substitution) {
  if (!substitution)
    return;
  void *const arrays[] = {substitution->phases,       substitution->first_sweep,
                          substitution->rows,         substitution->groups,
                          substitution->order[0],     substitution->order[1],
                          substitution->start[0],     substitution->start[1],
                          substitution->couplings[0], substitution->couplings[1]};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  ss_free(substitution);
}
