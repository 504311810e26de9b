/* The operands of each extend-add: where a front finds its children's contribution blocks, and
 * in a solve their vectors, among its task's buffers. */
#include "codelets/triangular/arguments.h"
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

typedef struct {
  ss_factor_plan *plan;
  int32_t *slot_of_cluster; /* among its parent's children */
  int32_t *slot_of_part;    /* in the plan's `inputs`, when it was last added */
  int64_t contribution_capacity, input_capacity;
} builder;

/* Makes `part` an input of the task whose inputs start at `first`, and gives its slot there. */
static starsolve_status add_input(builder *work, int32_t part, int32_t first, int32_t *slot) {
  ss_factor_plan *plan = work->plan;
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

/* Lists the blocks, or their panels, that reach `columns` of front f: those that are `small`, or
 * the others. The task has `fixed` buffers before its inputs. */
static starsolve_status add_by_size(builder *work, int32_t f, ss_range columns, bool small,
                                    int32_t first_input, int32_t fixed) {
  ss_factor_plan *plan = work->plan;
  for (int32_t c = plan->tree[f].first_child; c >= 0; c = plan->tree[c].next_sibling) {
    const ss_front *child = &plan->fronts[c];
    const ss_front_cluster *cluster = &plan->clusters[plan->tree[c].cluster];
    const int32_t order = child->rows - child->pivots;
    if (small != (order <= SS_SMALL_BLOCK))
      continue;
    for (int32_t part = cluster->blocks.begin; part < cluster->blocks.end; part++) {
      const ss_front_panel panel = plan->parts[part].shape;
      ss_contribution contribution = {child->block, plan->tree[c].map, SS_SUBTREES_SCRATCH, order,
                                      order,        plan->block_width};
      if (!ss_cluster_is_subtrees(cluster))
        contribution = (ss_contribution){
            0, contribution.map + order - panel.rows, 0, panel.rows, panel.columns, SS_ONE_STRIP};
      if (child->is_root && !reaches(plan->maps + contribution.map, contribution.columns, columns))
        continue;
      if (child->is_root) {
        SS_CHECK(add_input(work, part, first_input, &contribution.buffer));
        contribution.buffer += fixed;
      }
      SS_CHECK(
          SS_GROW(plan->contributions, work->contribution_capacity, plan->contribution_count + 1));
      plan->contributions[plan->contribution_count++] = contribution;
    }
  }
  return STARSOLVE_SUCCESS;
}

/* A few small blocks are quicker to add like any other. */
static starsolve_status add_contributions(builder *work, int32_t f, ss_range columns,
                                          int32_t first_input, int32_t fixed, int32_t *small_end) {
  const int32_t begin = work->plan->contribution_count, few = 3;
  SS_CHECK(add_by_size(work, f, columns, true, first_input, fixed));
  const int32_t end = work->plan->contribution_count;
  *small_end = end - begin > few ? end : begin;
  return add_by_size(work, f, columns, false, first_input, fixed);
}

static starsolve_status list_for_subtrees(builder *work, const ss_front_cluster *cluster) {
  ss_factor_plan *plan = work->plan;
  const int32_t first_input = plan->input_count;
  for (int32_t f = cluster->fronts.begin; f < cluster->fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    front->contribution_begin = plan->contribution_count;
    SS_CHECK(add_contributions(work, f, (ss_range){0, front->rows}, first_input, SS_SUBTREES_INPUTS,
                               &front->small_end));
    front->contribution_end = plan->contribution_count;
  }
  plan->parts[cluster->factor.begin].inputs = (ss_range){first_input, plan->input_count};
  return STARSOLVE_SUCCESS;
}

static starsolve_status list_for_panels(builder *work, const ss_front_cluster *cluster) {
  ss_factor_plan *plan = work->plan;
  for (ss_part *part = plan->parts + cluster->factor.begin;
       part < plan->parts + cluster->blocks.end; part++) {
    const ss_range columns = {part->shape.origin, part->shape.origin + part->shape.columns};
    part->contributions.begin = plan->contribution_count;
    part->inputs.begin = plan->input_count;
    SS_CHECK(add_contributions(work, cluster->fronts.begin, columns, part->inputs.begin,
                               SS_EXTEND_INPUTS, &part->small_end));
    part->contributions.end = plan->contribution_count;
    part->inputs.end = plan->input_count;
  }
  return STARSOLVE_SUCCESS;
}

/* Whether `next` continues a run in its buffer and in the maps. */
static bool continues(const ss_child_vector *run, ss_child_vector next) {
  return next.buffer == run->buffer && next.offset == run->offset + run->count &&
         next.map == run->map + run->count && run->count + next.count <= SS_VECTOR_RUN;
}

/* A front on several ranks takes its children one at a time. */
static void list_child_vectors(const builder *work, const ss_front_cluster *cluster) {
  ss_factor_plan *plan = work->plan;
  const int32_t fixed = SS_SWEEP_FACTOR + ss_range_size(cluster->factor);
  const bool joins = !plan->distribution || ss_cluster_is_subtrees(cluster);
  for (int32_t f = cluster->fronts.begin; f < cluster->fronts.end; f++) {
    ss_child_vector *run = NULL;
    plan->fronts[f].child_begin = plan->child_vector_count;
    for (int32_t c = plan->tree[f].first_child; c >= 0; c = plan->tree[c].next_sibling) {
      const ss_front *child = &plan->fronts[c];
      const int32_t buffer = child->vector_buffer == SS_SWEEP_OUTPUT
                                 ? fixed + work->slot_of_cluster[plan->tree[c].cluster]
                                 : SS_SWEEP_WORK;
      const ss_child_vector own = {child->vector, plan->tree[c].map, buffer,
                                   child->rows - child->pivots};
      if (joins && run && continues(run, own)) {
        run->count += own.count;
      } else {
        run = &plan->child_vectors[plan->child_vector_count++];
        *run = own;
      }
    }
    plan->fronts[f].child_end = plan->child_vector_count;
  }
}

static void start(builder *work) {
  const ss_factor_plan *plan = work->plan;
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++)
    for (int32_t c = cluster->children.begin; c < cluster->children.end; c++)
      work->slot_of_cluster[plan->children[c]] = c - cluster->children.begin;
  for (int32_t part = 0; part < plan->part_count; part++)
    work->slot_of_part[part] = -1;
}

starsolve_status ss_plan_list_contributions(ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  builder work = {.plan = plan};
  SS_TRY(SS_NEW(work.slot_of_cluster, plan->cluster_count));
  SS_TRY(SS_NEW(work.slot_of_part, plan->part_count));
  SS_TRY(SS_NEW(plan->child_vectors, plan->front_count));
  SS_TRY(SS_GROW(plan->contributions, work.contribution_capacity, (int64_t)plan->front_count + 1));
  start(&work);
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++) {
    SS_TRY(ss_cluster_is_subtrees(cluster) ? list_for_subtrees(&work, cluster)
                                           : list_for_panels(&work, cluster));
    list_child_vectors(&work, cluster);
  }
done:
  ss_free(work.slot_of_cluster);
  ss_free(work.slot_of_part);
  return status;
}
