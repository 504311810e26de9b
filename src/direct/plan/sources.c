/* Tells each front where its children's blocks and vectors are among its task's buffers. */
#include "codelets/triangular/arguments.h"
#include "src/base/memory.h"
#include "src/direct/plan/division.h"

typedef struct {
  ss_plan *plan;
  int32_t *first_child, *next_sibling; /* of each front, in increasing order */
  int32_t *slot_of_piece;              /* among its parent's children */
  int32_t *slot_of_part;               /* in the plan's `inputs`, when it was last added */
  int64_t source_capacity, input_capacity;
} linker;

/* Makes `part` an input of the task whose inputs start at `first`, and gives its slot there. */
static starsolve_status add_input(linker *work, int32_t part, int32_t first, int32_t *slot) {
  ss_plan *plan = work->plan;
  if (work->slot_of_part[part] < first) {
    SS_CHECK(SS_GROW(plan->inputs, work->input_capacity, plan->input_count + 1));
    work->slot_of_part[part] = plan->input_count;
    plan->inputs[plan->input_count++] = part;
  }
  *slot = work->slot_of_part[part] - first;
  return STARSOLVE_SUCCESS;
}

static bool reaches(const int32_t *map, int32_t count, ss_range columns) {
  const int32_t first = ss_map_lower_bound(map, count, columns.begin);
  return first < count && map[first] < columns.end;
}

/* Lists the blocks, or their panels, that reach `columns` of front f. The task has `fixed` buffers
 * before its inputs. */
static starsolve_status add_sources(linker *work, int32_t f, ss_range columns, int32_t first_input,
                                    int32_t fixed) {
  ss_plan *plan = work->plan;
  for (int32_t c = work->first_child[f]; c >= 0; c = work->next_sibling[c]) {
    const ss_front *child = &plan->fronts[c];
    const ss_piece *piece = &plan->pieces[plan->kin[c].piece];
    const int32_t order = child->rows - child->pivots;
    for (int32_t part = piece->blocks.begin; part < piece->blocks.end; part++) {
      const ss_panel_shape panel = plan->parts[part].shape;
      ss_source source = {child->block, plan->kin[c].map, SS_FOREST_SCRATCH, order,
                          order,        plan->block_width};
      if (!ss_piece_is_forest(piece))
        source = (ss_source){
            0, source.map + order - panel.rows, 0, panel.rows, panel.columns, SS_ONE_STRIP};
      if (child->is_root && !reaches(plan->maps + source.map, source.columns, columns))
        continue;
      if (child->is_root) {
        SS_CHECK(add_input(work, part, first_input, &source.buffer));
        source.buffer += fixed;
      }
      SS_CHECK(SS_GROW(plan->sources, work->source_capacity, plan->source_count + 1));
      plan->sources[plan->source_count++] = source;
    }
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status link_forest(linker *work, const ss_piece *piece) {
  ss_plan *plan = work->plan;
  const int32_t first_input = plan->input_count;
  for (int32_t f = piece->fronts.begin; f < piece->fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    front->source_begin = plan->source_count;
    SS_CHECK(add_sources(work, f, (ss_range){0, front->rows}, first_input, SS_FOREST_INPUTS));
    front->source_end = plan->source_count;
  }
  plan->parts[piece->factor.begin].inputs = (ss_range){first_input, plan->input_count};
  return STARSOLVE_SUCCESS;
}

static starsolve_status link_panels(linker *work, const ss_piece *piece) {
  ss_plan *plan = work->plan;
  for (ss_part *part = plan->parts + piece->factor.begin; part < plan->parts + piece->blocks.end;
       part++) {
    const ss_range columns = {part->shape.origin, part->shape.origin + part->shape.columns};
    part->sources.begin = plan->source_count;
    part->inputs.begin = plan->input_count;
    SS_CHECK(add_sources(work, piece->fronts.begin, columns, part->inputs.begin, SS_EXTEND_INPUTS));
    part->sources.end = plan->source_count;
    part->inputs.end = plan->input_count;
  }
  return STARSOLVE_SUCCESS;
}

static void link_vectors(const linker *work, const ss_piece *piece) {
  ss_plan *plan = work->plan;
  const int32_t fixed = SS_SWEEP_FACTOR + ss_range_size(piece->factor);
  for (int32_t f = piece->fronts.begin; f < piece->fronts.end; f++) {
    plan->fronts[f].link_begin = plan->link_count;
    for (int32_t c = work->first_child[f]; c >= 0; c = work->next_sibling[c]) {
      const ss_front *child = &plan->fronts[c];
      const int32_t buffer = child->vector_buffer == SS_SWEEP_OUTPUT
                                 ? fixed + work->slot_of_piece[plan->kin[c].piece]
                                 : SS_SWEEP_WORK;
      plan->links[plan->link_count++] =
          (ss_link){child->vector, plan->kin[c].map, buffer, child->rows - child->pivots};
    }
    plan->fronts[f].link_end = plan->link_count;
  }
}

static void start(linker *work) {
  const ss_plan *plan = work->plan;
  for (int32_t f = 0; f < plan->front_count; f++)
    work->first_child[f] = -1;
  for (int32_t f = plan->front_count - 1; f >= 0; f--) {
    const int32_t parent = plan->kin[f].parent;
    if (parent >= 0) {
      work->next_sibling[f] = work->first_child[parent];
      work->first_child[parent] = f;
    }
  }
  for (const ss_piece *piece = plan->pieces; piece < plan->pieces + plan->piece_count; piece++)
    for (int32_t c = piece->children.begin; c < piece->children.end; c++)
      work->slot_of_piece[plan->children[c]] = c - piece->children.begin;
  for (int32_t part = 0; part < plan->part_count; part++)
    work->slot_of_part[part] = -1;
}

starsolve_status ss_plan_link(ss_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  linker work = {.plan = plan};
  SS_TRY(SS_NEW(work.first_child, plan->front_count));
  SS_TRY(SS_NEW(work.next_sibling, plan->front_count));
  SS_TRY(SS_NEW(work.slot_of_piece, plan->piece_count));
  SS_TRY(SS_NEW(work.slot_of_part, plan->part_count));
  SS_TRY(SS_NEW(plan->links, plan->front_count));
  SS_TRY(SS_GROW(plan->sources, work.source_capacity, (int64_t)plan->front_count + 1));
  start(&work);
  for (const ss_piece *piece = plan->pieces; piece < plan->pieces + plan->piece_count; piece++) {
    SS_TRY(ss_piece_is_forest(piece) ? link_forest(&work, piece) : link_panels(&work, piece));
    link_vectors(&work, piece);
  }
  SS_TRY(ss_plan_route(plan));
done:
  ss_free(work.first_child);
  ss_free(work.next_sibling);
  ss_free(work.slot_of_piece);
  ss_free(work.slot_of_part);
  return status;
}
