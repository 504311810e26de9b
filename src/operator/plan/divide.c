/* Partitions each term's cells into cell sets, by block and by whether they are interior, and
 * lists the rows of the halos. */
#include "src/base/memory.h"
#include "src/operator/plan/plan.h"

/* The block of a rank's row, or -1 for a row of another rank. */
static int32_t block_of(const ss_plan_vector *vector, int64_t row) {
  if (!ss_layout_owns(&vector->layout, row))
    return -1;
  return ss_cut_block(&vector->cut, row - vector->layout.first);
}

/* Twice the cell's block, which is that of its first active row, plus 1 if it needs halos. */
static int32_t classify(const ss_operator_plan *plan, const ss_term *term, int32_t cell) {
  int32_t block = -1;
  bool on_halos = false;
  for (int32_t side = SS_OUT; side >= SS_IN; side--)
    for (int32_t k = 0; k < term->counts[side]; k++) {
      const ss_binding *binding = &term->bindings[side][k];
      const starsolve_restriction *r = binding->restriction;
      for (int32_t c = 0; !ss_binding_is_strided(binding) && c < r->components; c++)
        for (int32_t n = 0; n < r->nodes; n++) {
          const int64_t row = ss_restriction_row(r, cell, n, c);
          if (binding->vector) {
            on_halos |= !ss_layout_owns(&r->ghosts.layout, row);
            continue;
          }
          const int32_t own = block_of(&plan->vectors[side], row);
          block = block < 0 ? own : block;
          on_halos |= own < 0 || own != block;
        }
    }
  return 2 * (block < 0 ? (int32_t)((int64_t)cell * plan->blocks / term->cells) : block) + on_halos;
}

typedef struct {
  const ss_operator_plan *plan;
  const ss_term *term;
  uint8_t *classes;
} classification;

static starsolve_status classify_cells(const void *argument, ss_range run) {
  const classification *work = argument;
  for (int32_t cell = run.begin; cell < run.end; cell++)
    work->classes[cell] = (uint8_t)classify(work->plan, work->term, cell);
  return STARSOLVE_SUCCESS;
}

/* Of the cells that have the class of the first. */
static int32_t end_of_run(const classification *work, int32_t first) {
  int32_t end = first + 1;
  while (end < work->term->cells && work->classes[end] == work->classes[first])
    end++;
  return end;
}

static starsolve_status add_to_halos(ss_operator_plan *plan, const ss_cell_set *set,
                                     const int32_t *cells) {
  const ss_term *term = set->summand->term;
  for (ss_side side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++) {
      const ss_binding *binding = &term->bindings[side][k];
      const starsolve_restriction *r = binding->restriction;
      ss_row_set *halo = &plan->vectors[ss_plan_vector_of(plan, side, binding)].halos[set->block];
      for (int32_t e = 0; !ss_binding_is_strided(binding) && e < set->count; e++)
        for (int32_t c = 0; c < r->components; c++)
          for (int32_t n = 0; n < r->nodes; n++)
            SS_CHECK(ss_row_set_add(halo, ss_restriction_row(r, cells[e], n, c)));
    }
  return STARSOLVE_SUCCESS;
}

/* All cells of a block keep their geometry in one way. */
static void choose_geometry(ss_cell_set *sets, int32_t *const *lists, int32_t count) {
  for (int32_t p = 0; p < count; p++)
    sets[p].geometry = ss_geometry_choose(sets[p].summand->term, lists[p], sets[p].count);
  for (int32_t p = 1; p < count; p++)
    if (sets[p].block == sets[p - 1].block)
      sets[p].geometry = sets[p - 1].geometry = SS_MAX(sets[p].geometry, sets[p - 1].geometry);
}

static starsolve_status divide_term(ss_operator_plan *plan, const ss_summand *summand,
                                    int32_t **lists) {
  const ss_term *term = summand->term;
  const int32_t first = plan->set_count;
  classification work = {plan, term, NULL};
  int32_t counts[2 * SS_MOST_BLOCKS] = {0}, set_of[2 * SS_MOST_BLOCKS] = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW_ZEROED(work.classes, term->cells));
  if (plan->blocks > 1 || plan->context->ranks > 1)
    SS_TRY(ss_for_items(plan->context, term->cells, term->points, classify_cells, &work));
  for (int32_t cell = 0, end; cell < term->cells; cell = end) {
    end = end_of_run(&work, cell);
    counts[work.classes[cell]] += end - cell;
  }
  for (int32_t kind = 0; kind < 2 * plan->blocks; kind++) {
    if (counts[kind] == 0)
      continue;
    set_of[kind] = plan->set_count++;
    plan->sets[set_of[kind]] =
        (ss_cell_set){.summand = summand, .block = kind / 2, .on_halos = kind % 2};
    SS_TRY(SS_NEW(lists[set_of[kind]], counts[kind]));
  }
  for (int32_t cell = 0; cell < term->cells;) {
    const int32_t p = set_of[work.classes[cell]], end = end_of_run(&work, cell);
    int32_t *next = lists[p] + plan->sets[p].count;
    plan->sets[p].count += end - cell;
    while (cell < end)
      *next++ = cell++;
  }
  choose_geometry(plan->sets + first, lists + first, plan->set_count - first);
  for (int32_t p = first; p < plan->set_count; p++)
    if (plan->sets[p].on_halos)
      SS_TRY(add_to_halos(plan, &plan->sets[p], lists[p]));
done:
  ss_free(work.classes);
  return status;
}

starsolve_status ss_plan_divide(const ss_operator *op, ss_operator_plan *plan, int32_t **lists) {
  for (int32_t m = 0; m < op->count; m++)
    SS_CHECK(divide_term(plan, &op->summands[m], lists));
  for (ss_plan_vector *vector = plan->vectors; vector < plan->vectors + plan->vector_count;
       vector++) {
    vector->halo_cut.blocks = plan->blocks;
    for (int32_t b = 0; b < plan->blocks; b++) {
      ss_row_set_sort(&vector->halos[b]);
      vector->halo_cut.start[b + 1] = vector->halo_cut.start[b] + vector->halos[b].count;
    }
  }
  return STARSOLVE_SUCCESS;
}
