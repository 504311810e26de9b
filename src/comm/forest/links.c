/* Begins and ends the public operations, each on a link of its own. Of several columns, all but
 * the last are completed at the begin. */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"

static bool needs_slots(ss_forest_call kind) {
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
  ss_forest_edge *edges = NULL;
  SS_TRY(ss_graph_create_slots(graph, &slots));
  SS_TRY(SS_NEW(edges, count));
  for (int64_t q = 0; q < count; q++) {
    const int32_t slot = slots->sides[SS_ROOTS].index[q];
    edges[slot] = (ss_forest_edge){slot, graph->sides[SS_ROOTS].index[q], 0};
  }
  SS_TRY(ss_routes_create(graph->context->pool, edges, count, &from, &to, &forest->slots_to_roots));
  forest->slots = slots;
done:
  ss_free(edges);
  if (status) {
    ss_routes_free(&forest->slots_to_roots);
    ss_graph_release(slots);
  }
  return status;
}

static ss_queue queue_of(const starsolve_forest *forest, const ss_forest_operation *operation) {
  const bool to_leaves = ss_goes_to_leaves(operation);
  ss_locality locality = {0};
  ss_locality_add(&locality, &operation->roots, to_leaves ? STARPU_R : STARPU_RW);
  ss_locality_add(&locality, &operation->leaves, to_leaves ? STARPU_RW : STARPU_R);
  return ss_locality_queue(&locality, forest->graph->context);
}

static starsolve_status open_link(starsolve_forest *forest, const ss_forest_operation *operation,
                                  ss_forest_link **link) {
  starsolve_context *context = forest->graph->context;
  const starsolve_scalar scalar = operation->roots.scalar;
  const bool over_slots = needs_slots(operation->kind);
  ss_forest_link *made = NULL;
  starsolve_status status = over_slots && !forest->slots ? make_slots(forest) : STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(context, status ? status : SS_NEW(made, 1)));
  ss_forest_graph *graph = over_slots ? forest->slots : forest->graph;
  const ss_cut roots = cut_of(graph, SS_ROOTS, operation->block);
  const ss_cut leaves = cut_of(graph, SS_LEAVES, operation->block);
  *made = (ss_forest_link){.next = forest->links,
                           .scalar = scalar,
                           .block = operation->block,
                           .over_slots = over_slots,
                           .queue = queue_of(forest, operation)};
  SS_TRY(ss_scatter_open_graph(graph, status, scalar, operation->block, made->queue.place, &roots,
                               &leaves, &made->scatter));
  if (over_slots)
    made->slots = ss_column_create(context->pool, scalar, &roots);
  *link = forest->links = made;
done:
  if (status)
    ss_free(made);
  return status;
}

void ss_forest_destroy_links(starsolve_forest *forest) {
  while (forest->links) {
    ss_forest_link *link = forest->links;
    forest->links = link->next;
    ss_scatter_close(link->scatter);
    ss_column_destroy(&link->slots);
    ss_free(link);
  }
  ss_routes_free(&forest->slots_to_roots);
  ss_graph_release(forest->slots);
}

static ss_column column_of(const starsolve_vector *vector, int64_t column) {
  const ss_cut cut = ss_cut_evenly(vector->rows, 1);
  return ss_column_over(ss_vector_span(vector, column), vector->scalar, &cut);
}

static starsolve_status begin_column(ss_forest_link *link, int64_t column) {
  const ss_forest_operation *operation = &link->operation;
  const ss_column leaves = column_of(&operation->leaves, column);
  const ss_column roots =
      operation->kind == SS_FETCH ? link->slots : column_of(&operation->roots, column);
  const starsolve_op op = link->over_slots ? STARSOLVE_OP_REPLACE : operation->op;
  if (ss_goes_to_leaves(operation))
    return ss_scatter_begin(link->scatter, link->queue, SS_TO_LEAVES, op, &roots, &leaves);
  return ss_scatter_begin(link->scatter, link->queue, SS_TO_ROOTS, op, &leaves, &roots);
}

/* A fetch is a gather, a pass over each root's slots, and a scatter of what that leaves in them. */
static starsolve_status end_column(const starsolve_forest *forest, ss_forest_link *link,
                                   starsolve_status status, int64_t column) {
  const ss_forest_operation *operation = &link->operation;
  if (!status)
    status = ss_scatter_end(link->scatter, link->queue);
  if (operation->kind != SS_FETCH)
    return status;
  const ss_forest_route *route = forest->slots_to_roots.routes;
  if (!status && forest->slots_to_roots.count > 0) {
    const ss_move move = {SS_MOVE_FETCH, operation->op, link->scalar,
                          link->block,   route->edges,  route->slab};
    status = ss_move_submit(link->queue, &move, link->slots.spans[0],
                            ss_vector_span(&operation->roots, column));
  }
  SS_CHECK(ss_ranks_agree(forest->graph->context, status));
  const ss_column fetched = column_of(&operation->fetched, column);
  SS_CHECK(ss_scatter_begin(link->scatter, link->queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE,
                            &link->slots, &fetched));
  return ss_scatter_end(link->scatter, link->queue);
}

starsolve_status ss_forest_begin(starsolve_forest *forest, starsolve_status status,
                                 const ss_forest_operation *operation) {
  const int64_t columns = operation->roots.columns;
  const int64_t terms[] = {operation->kind, operation->op, operation->block,
                           operation->roots.scalar, columns};
  SS_CHECK(ss_ranks_agree_on(forest->graph->context, status,
                             "a forest's call, operation, block size, type and columns", terms,
                             SS_LENGTH(terms)));
  ss_forest_link *link = forest->links;
  while (link &&
         (link->serial || link->scalar != operation->roots.scalar ||
          link->block != operation->block || link->over_slots != needs_slots(operation->kind)))
    link = link->next;
  if (!link)
    SS_CHECK(open_link(forest, operation, &link));
  link->serial = ++forest->operations_begun;
  link->operation = *operation;
  link->queue = queue_of(forest, operation);
  ss_scatter_relocate(link->scatter, link->queue.place);
  /* Other ranks wait for every column's messages. A failure here is told to all at the end. */
  for (int64_t column = 0; column < columns; column++) {
    starsolve_status step = begin_column(link, column);
    if (column + 1 < columns)
      step = end_column(forest, link, step, column);
    status = status ? status : step;
  }
  link->status = status;
  return STARSOLVE_SUCCESS;
}

static bool are_same(const starsolve_vector *a, const starsolve_vector *b) {
  return a->slab == b->slab && a->offset == b->offset && a->scalar == b->scalar &&
         a->rows == b->rows && a->columns == b->columns && a->stride == b->stride &&
         a->partial == b->partial;
}

static ss_forest_link *find_oldest(const starsolve_forest *forest,
                                   const ss_forest_operation *operation, int64_t least_serial) {
  ss_forest_link *found = NULL;
  for (ss_forest_link *link = forest->links; link; link = link->next)
    if (link->serial >= least_serial && link->operation.kind == operation->kind &&
        are_same(&link->operation.roots, &operation->roots) &&
        are_same(&link->operation.leaves, &operation->leaves) &&
        are_same(&link->operation.fetched, &operation->fetched) &&
        (!found || link->serial < found->serial))
      found = link;
  return found;
}

/* Where a rank has no rows, different slices look alike, and it may have found too old a link. */
static starsolve_status agree_on_link(const starsolve_forest *forest, starsolve_status status,
                                      const ss_forest_operation *operation, ss_forest_link **link) {
  const starsolve_context *context = forest->graph->context;
  const char *what = "which of a forest's operations ends";
  int64_t serial = *link ? (*link)->serial : 0;
  if (!ss_ranks_agree_on(context, status, what, &serial, 1))
    return STARSOLVE_SUCCESS;
  ss_ranks_all_reduce_integers(context, SS_REDUCE_MAX, &serial, 1);
  ss_forest_link *later = *link ? find_oldest(forest, operation, serial) : NULL;
  if (later)
    *link = later;
  return ss_ranks_agree_on(context, status, what, &(int64_t){*link ? (*link)->serial : 0}, 1);
}

starsolve_status ss_forest_end(starsolve_forest *forest, starsolve_status status,
                               const ss_forest_operation *operation, const char *name) {
  const starsolve_context *context = forest->graph->context;
  ss_forest_link *link = status ? NULL : find_oldest(forest, operation, 1);
  if (!status && !link)
    status = SS_ERROR(STARSOLVE_ERROR_STATE,
                      "%s_end has nothing to end; first call %s_begin with the same arguments",
                      name, name);
  status = agree_on_link(forest, status, operation, &link);
  if (status || !link)
    return status;
  link->serial = 0;
  if (link->status)
    status = SS_ERROR(link->status, "%s_begin could not submit its tasks: %s", name,
                      starsolve_status_string(link->status));
  if (operation->roots.columns > 0)
    status = end_column(forest, link, status, operation->roots.columns - 1);
  return ss_ranks_agree(context, status);
}
