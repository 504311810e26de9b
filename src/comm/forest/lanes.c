/* Public operations in flight. Of several columns, all but the last are completed at the begin. */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"

static bool needs_slots(ss_errand_kind kind) {
  return kind != SS_BROADCAST && kind != SS_REDUCE;
}

static ss_cut cut_of(const ss_forest_graph *graph, int32_t side, int64_t block) {
  return ss_cut_evenly(graph->sides[side].size * block, 1);
}

static starsolve_status make_slots(starsolve_forest *forest) {
  const ss_forest_graph *graph = forest->graph;
  const int64_t count = ss_graph_edges(graph, SS_ROOTS);
  const ss_cut from = ss_cut_evenly(count, 1), to = cut_of(graph, SS_ROOTS, 1);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_forest_graph *slots = NULL;
  ss_forest_edge *links = NULL;
  SS_TRY(ss_graph_create_slots(graph, &slots));
  SS_TRY(SS_NEW(links, count));
  for (int64_t q = 0; q < count; q++) {
    const int32_t slot = slots->sides[SS_ROOTS].index[q];
    links[slot] = (ss_forest_edge){slot, graph->sides[SS_ROOTS].index[q], 0};
  }
  SS_TRY(ss_routes_create(graph->context->pool, links, count, &from, &to, &forest->slots_to_roots));
  forest->slots = slots;
done:
  ss_free(links);
  if (status) {
    ss_routes_free(&forest->slots_to_roots);
    ss_graph_release(slots);
  }
  return status;
}

static ss_queue queue_of(const starsolve_forest *forest, const ss_errand *errand) {
  const bool to_leaves = ss_errand_goes_to_leaves(errand);
  ss_locality locality = {0};
  ss_locality_add(&locality, &errand->roots, to_leaves ? STARPU_R : STARPU_RW);
  ss_locality_add(&locality, &errand->leaves, to_leaves ? STARPU_RW : STARPU_R);
  return ss_locality_queue(&locality, forest->graph->context);
}

static starsolve_status open_lane(starsolve_forest *forest, const ss_errand *errand,
                                  ss_lane **lane) {
  starsolve_context *context = forest->graph->context;
  const starsolve_scalar scalar = errand->roots.scalar;
  const bool over_slots = needs_slots(errand->kind);
  ss_lane *made = NULL;
  starsolve_status status = over_slots && !forest->slots ? make_slots(forest) : STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(context, status ? status : SS_NEW(made, 1)));
  ss_forest_graph *graph = over_slots ? forest->slots : forest->graph;
  const ss_cut roots = cut_of(graph, SS_ROOTS, errand->block);
  const ss_cut leaves = cut_of(graph, SS_LEAVES, errand->block);
  *made = (ss_lane){.next = forest->lanes,
                    .scalar = scalar,
                    .block = errand->block,
                    .over_slots = over_slots,
                    .queue = queue_of(forest, errand)};
  SS_TRY(ss_scatter_open_graph(graph, status, scalar, errand->block, made->queue.place, &roots,
                               &leaves, &made->scatter));
  if (over_slots)
    made->slots = ss_column_create(context->pool, scalar, &roots);
  *lane = forest->lanes = made;
done:
  if (status)
    ss_free(made);
  return status;
}

void ss_lanes_destroy(starsolve_forest *forest) {
  while (forest->lanes) {
    ss_lane *lane = forest->lanes;
    forest->lanes = lane->next;
    ss_scatter_close(lane->scatter);
    ss_column_destroy(&lane->slots);
    ss_free(lane);
  }
  ss_routes_free(&forest->slots_to_roots);
  ss_graph_release(forest->slots);
}

static ss_column column_of(const starsolve_vector *vector, int64_t column) {
  const ss_cut cut = ss_cut_evenly(vector->rows, 1);
  return ss_column_over(ss_vector_span(vector, column), vector->scalar, &cut);
}

static starsolve_status begin_column(ss_lane *lane, int64_t column) {
  const ss_errand *errand = &lane->errand;
  const ss_column leaves = column_of(&errand->leaves, column);
  const ss_column roots =
      errand->kind == SS_FETCH ? lane->slots : column_of(&errand->roots, column);
  const starsolve_op op = lane->over_slots ? STARSOLVE_OP_REPLACE : errand->op;
  if (ss_errand_goes_to_leaves(errand))
    return ss_scatter_begin(lane->scatter, lane->queue, SS_TO_LEAVES, op, &roots, &leaves);
  return ss_scatter_begin(lane->scatter, lane->queue, SS_TO_ROOTS, op, &leaves, &roots);
}

/* A fetch is a gather, a pass over each root's slots, and a scatter of what that leaves in them. */
static starsolve_status end_column(const starsolve_forest *forest, ss_lane *lane,
                                   starsolve_status status, int64_t column) {
  const ss_errand *errand = &lane->errand;
  if (!status)
    status = ss_scatter_end(lane->scatter, lane->queue);
  if (errand->kind != SS_FETCH)
    return status;
  const ss_forest_route *route = forest->slots_to_roots.routes;
  if (!status && forest->slots_to_roots.count > 0) {
    const ss_move move = {SS_MOVE_FETCH, errand->op,   lane->scalar,
                          lane->block,   route->edges, route->slab};
    status = ss_move_submit(lane->queue, &move, lane->slots.spans[0],
                            ss_vector_span(&errand->roots, column));
  }
  SS_CHECK(ss_ranks_agree(forest->graph->context, status));
  const ss_column fetched = column_of(&errand->fetched, column);
  SS_CHECK(ss_scatter_begin(lane->scatter, lane->queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE,
                            &lane->slots, &fetched));
  return ss_scatter_end(lane->scatter, lane->queue);
}

starsolve_status ss_errand_begin(starsolve_forest *forest, starsolve_status status,
                                 const ss_errand *errand) {
  const int64_t columns = errand->roots.columns;
  const int64_t terms[] = {errand->kind, errand->op, errand->block, errand->roots.scalar, columns};
  SS_CHECK(ss_ranks_agree_on(forest->graph->context, status,
                             "a forest's call, operation, block size, type and columns", terms,
                             SS_LENGTH(terms)));
  ss_lane *lane = forest->lanes;
  while (lane && (lane->ticket || lane->scalar != errand->roots.scalar ||
                  lane->block != errand->block || lane->over_slots != needs_slots(errand->kind)))
    lane = lane->next;
  if (!lane)
    SS_CHECK(open_lane(forest, errand, &lane));
  lane->ticket = ++forest->tickets;
  lane->errand = *errand;
  lane->queue = queue_of(forest, errand);
  ss_scatter_relocate(lane->scatter, lane->queue.place);
  /* Other ranks wait for every column's messages. A failure here is told to all at the end. */
  for (int64_t column = 0; column < columns; column++) {
    starsolve_status step = begin_column(lane, column);
    if (column + 1 < columns)
      step = end_column(forest, lane, step, column);
    status = status ? status : step;
  }
  lane->status = status;
  return STARSOLVE_SUCCESS;
}

static bool are_same(const starsolve_vector *a, const starsolve_vector *b) {
  return a->slab == b->slab && a->offset == b->offset && a->scalar == b->scalar &&
         a->rows == b->rows && a->columns == b->columns && a->stride == b->stride &&
         a->partial == b->partial;
}

static ss_lane *find_oldest(const starsolve_forest *forest, const ss_errand *errand,
                            int64_t least_ticket) {
  ss_lane *found = NULL;
  for (ss_lane *lane = forest->lanes; lane; lane = lane->next)
    if (lane->ticket >= least_ticket && lane->errand.kind == errand->kind &&
        are_same(&lane->errand.roots, &errand->roots) &&
        are_same(&lane->errand.leaves, &errand->leaves) &&
        are_same(&lane->errand.fetched, &errand->fetched) &&
        (!found || lane->ticket < found->ticket))
      found = lane;
  return found;
}

/* Where a rank has no rows, different slices look alike, and it may have found too old a lane. */
static starsolve_status agree_on_lane(const starsolve_forest *forest, starsolve_status status,
                                      const ss_errand *errand, ss_lane **lane) {
  const starsolve_context *context = forest->graph->context;
  const char *what = "which of a forest's operations ends";
  int64_t ticket = *lane ? (*lane)->ticket : 0;
  if (!ss_ranks_agree_on(context, status, what, &ticket, 1))
    return STARSOLVE_SUCCESS;
  ss_ranks_all_reduce_integers(context, SS_REDUCE_MAX, &ticket, 1);
  ss_lane *later = *lane ? find_oldest(forest, errand, ticket) : NULL;
  if (later)
    *lane = later;
  return ss_ranks_agree_on(context, status, what, &(int64_t){*lane ? (*lane)->ticket : 0}, 1);
}

starsolve_status ss_errand_end(starsolve_forest *forest, starsolve_status status,
                               const ss_errand *errand, const char *name) {
  const starsolve_context *context = forest->graph->context;
  ss_lane *lane = status ? NULL : find_oldest(forest, errand, 1);
  if (!status && !lane)
    status = SS_ERROR(STARSOLVE_ERROR_STATE,
                      "%s_end has nothing to end; first call %s_begin with the same arguments",
                      name, name);
  status = agree_on_lane(forest, status, errand, &lane);
  if (status || !lane)
    return status;
  lane->ticket = 0;
  if (lane->status)
    status = SS_ERROR(lane->status, "%s_begin could not submit its tasks: %s", name,
                      starsolve_status_string(lane->status));
  if (errand->roots.columns > 0)
    status = end_column(forest, lane, status, errand->roots.columns - 1);
  return ss_ranks_agree(context, status);
}
