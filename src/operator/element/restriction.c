/* Creates element restrictions, which map a vector's rows to the nodes of each cell: from
 * offsets or from strides, and from another with signs or constraints. */
#include "src/operator/element/restriction.h"

#include "src/base/memory.h"
#include "src/vector/indices.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_CELLS = 1 << 30, MOST_CELL_SIZE = 1 << 24 };

starsolve_restriction *ss_restriction_retain(const starsolve_restriction *restriction) {
  starsolve_restriction *counted = (starsolve_restriction *)restriction;
  counted->references++;
  return counted;
}

starsolve_status starsolve_restriction_destroy(starsolve_restriction *restriction) {
  while (restriction && !ss_process_is_inherited() && --restriction->references == 0) {
    starsolve_restriction *base = restriction->base;
    if (!base || restriction->signs != base->signs)
      ss_free(restriction->signs);
    if (!base || restriction->constrained != base->constrained)
      ss_free(restriction->constrained);
    ss_free(restriction->fresh);
    if (!base) {
      ss_free(restriction->offsets);
      starsolve_mesh_destroy(restriction->mesh);
      ss_ghosts_free(&restriction->ghosts);
      starsolve_context_destroy(restriction->ghosts.context);
    }
    ss_free(restriction);
    restriction = base;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_sizes(int64_t cells, int64_t nodes, int64_t components) {
  const bool too_few = cells < 0 || nodes < 1 || components < 1;
  if (!too_few && cells <= MOST_CELLS && nodes <= MOST_CELL_SIZE / components)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(too_few ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                  "a restriction cannot have %" PRId64 " cells of %" PRId64 " nodes with %" PRId64
                  " components: there are 0 to %d cells, of 1 to %d values each",
                  cells, nodes, components, MOST_CELLS, MOST_CELL_SIZE);
}

/* Collective. `sizes` are the cells, the nodes and the components, which `status` has checked. */
static starsolve_status begin(starsolve_context *context, starsolve_status status,
                              const int64_t sizes[3], int64_t rows, starsolve_restriction **made) {
  ss_layout layout;
  status = ss_ranks_agree_on(context, status, "a restriction's nodes and components", sizes + 1, 2);
  SS_CHECK(ss_layout_create(context, status, rows, &layout));
  status = SS_NEW(*made, 1);
  if (!status)
    **made = (starsolve_restriction){
        .references = 1,
        .cells = (int32_t)sizes[0],
        .nodes = (int32_t)sizes[1],
        .components = (int32_t)sizes[2],
        .ghosts = {.context = ss_context_retain(context), .layout = layout}};
  return ss_ranks_agree(context, status);
}

static starsolve_status finish(starsolve_status status, starsolve_restriction *made,
                               starsolve_restriction **restriction) {
  if (status)
    starsolve_restriction_destroy(made);
  else
    *restriction = made;
  return status;
}

static starsolve_status list_ghosts(starsolve_restriction *r) {
  const ss_layout *layout = &r->ghosts.layout;
  for (int64_t k = 0; layout->own < layout->total && k < (int64_t)r->cells * r->nodes; k++)
    for (int64_t c = 0; c < r->components; c++) {
      const int64_t row = r->offsets[k] + c * r->component_stride;
      if (!ss_layout_owns(layout, row))
        SS_CHECK(ss_row_set_add(&r->ghosts.list, row));
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status take_offsets(starsolve_restriction *r, const void *offsets,
                                     uint32_t flags) {
  const int64_t count = (int64_t)r->cells * r->nodes, base = ss_index_base(flags);
  const int64_t total = r->ghosts.layout.total, others = r->components - 1;
  if (others > 0 && count > 0 && (r->component_stride < 1 || r->component_stride > total / others))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%d components cannot be %" PRId64 " rows apart in a vector of %" PRId64,
                    r->components, r->component_stride, total);
  const int64_t most = count ? total - 1 - others * r->component_stride + base : 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_array given = {0};
  SS_TRY(ss_memory_check_fits(8 * (double)count, "the restriction"));
  SS_TRY(ss_array_open(offsets, count, ss_index_size(flags), "offsets", &given));
  SS_TRY(SS_NEW(r->offsets, count));
  for (int64_t k = 0; k < count; k++) {
    const int64_t offset = ss_index_at(given.data, flags, k);
    if (offset < base || offset > most)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the offset of node %" PRId64 " of cell %" PRId64 " is %" PRId64
                      ", but must be from %" PRId64 " to %" PRId64,
                      k % r->nodes + base, k / r->nodes + base, offset, base, most));
    r->offsets[k] = offset - base;
  }
  SS_TRY(list_ghosts(r));
done:
  ss_free(given.copy);
  return status;
}

starsolve_status starsolve_restriction_create(starsolve_context *context, int64_t cells,
                                              int64_t nodes, int64_t components,
                                              int64_t component_stride, int64_t rows,
                                              const void *offsets, uint32_t flags,
                                              starsolve_restriction **restriction) {
  SS_REQUIRE_RESULT(restriction);
  SS_REQUIRE(context);
  starsolve_restriction *made = NULL;
  starsolve_status status = ss_flags_check(flags, SS_INDEX_FLAGS);
  if (!status)
    status = rows < 0 ? SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                                 "a restriction's vectors cannot have %" PRId64 " rows", rows)
                      : check_sizes(cells, nodes, components);
  SS_TRY(begin(context, status, (int64_t[]){cells, nodes, components}, rows, &made));
  made->component_stride = components > 1 ? component_stride : 1;
  SS_TRY(ss_ghosts_connect(&made->ghosts, take_offsets(made, offsets, flags)));
done:
  return finish(status, made, restriction);
}

starsolve_status ss_restriction_of_space(starsolve_context *context, starsolve_status status,
                                         starsolve_cell shape, int32_t degree, int64_t cells,
                                         int32_t components, int64_t rows, int64_t *offsets,
                                         starsolve_restriction **restriction) {
  const int64_t sizes[] = {cells, ss_shape_nodes(shape, degree), components};
  starsolve_restriction *made = NULL;
  *restriction = NULL;
  SS_TRY(begin(context, status, sizes, rows, &made));
  made->component_stride = 1;
  made->offsets = offsets;
  offsets = NULL;
  made->corner_count = ss_shape_corners(shape);
  for (int32_t corner = 0; corner < made->corner_count; corner++)
    ss_part_nodes(shape, (uint8_t)(1 << corner), degree, &made->corners[corner]);
  SS_TRY(ss_ghosts_connect(&made->ghosts, list_ghosts(made)));
done:
  ss_free(offsets);
  return finish(status, made, restriction);
}

/* They number every row once if, in some order, each is the product of the sizes before it. */
static starsolve_status check_strides(const int64_t sizes[3], const int64_t strides[3]) {
  int64_t covered = 1;
  for (int32_t pass = 0; pass < 9; pass++)
    if (strides[pass % 3] == covered)
      covered *= sizes[pass % 3];
  if (sizes[0] == 0 || covered == sizes[0] * sizes[1] * sizes[2])
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the strides %" PRId64 ", %" PRId64 " and %" PRId64 " do not give each value of "
                  "%" PRId64 " cells, %" PRId64 " nodes and %" PRId64
                  " components a row of its own",
                  strides[0], strides[1], strides[2], sizes[0], sizes[1], sizes[2]);
}

starsolve_status starsolve_restriction_create_strided(starsolve_context *context, int64_t cells,
                                                      int64_t nodes, int64_t components,
                                                      int64_t cell_stride, int64_t node_stride,
                                                      int64_t component_stride,
                                                      starsolve_restriction **restriction) {
  SS_REQUIRE_RESULT(restriction);
  SS_REQUIRE(context);
  const int64_t sizes[] = {cells, nodes, components};
  int64_t strides[] = {cell_stride, node_stride, component_stride};
  starsolve_restriction *made = NULL;
  starsolve_status status = check_sizes(cells, nodes, components);
  if (!status && !cell_stride && !node_stride && !component_stride)
    memcpy(strides, (int64_t[]){nodes * components, 1, nodes}, sizeof strides);
  if (!status)
    status = check_strides(sizes, strides);
  SS_TRY(begin(context, status, sizes, status ? 0 : cells * nodes * components, &made));
  made->cell_stride = strides[0];
  made->node_stride = strides[1];
  made->component_stride = strides[2];
  SS_TRY(ss_ghosts_connect(&made->ghosts, STARSOLVE_SUCCESS));
done:
  return finish(status, made, restriction);
}

static starsolve_status derive(const starsolve_restriction *base, starsolve_restriction **made) {
  SS_CHECK(SS_NEW(*made, 1));
  **made = (starsolve_restriction){.references = 1,
                                   .base = ss_restriction_retain(base),
                                   .cells = base->cells,
                                   .nodes = base->nodes,
                                   .components = base->components,
                                   .cell_stride = base->cell_stride,
                                   .node_stride = base->node_stride,
                                   .component_stride = base->component_stride,
                                   .offsets = base->offsets,
                                   .ghosts = base->ghosts,
                                   .signs = base->signs,
                                   .constrained = base->constrained,
                                   .corner_count = base->corner_count};
  memcpy((*made)->corners, base->corners, sizeof base->corners);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_restriction_without_repeats(const starsolve_restriction *base, int64_t *fresh,
                                                starsolve_restriction **restriction) {
  const starsolve_status status = derive(base, restriction);
  if (status)
    ss_free(fresh);
  else
    (*restriction)->fresh = fresh;
  return status;
}

starsolve_status starsolve_restriction_create_oriented(const starsolve_restriction *base,
                                                       const int8_t *signs,
                                                       starsolve_restriction **restriction) {
  SS_REQUIRE_RESULT(restriction);
  SS_REQUIRE(base);
  const int64_t count = (int64_t)base->cells * base->nodes;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_restriction *made = NULL;
  ss_array given = {0};
  SS_TRY(ss_array_open(signs, count, 1, "signs", &given));
  SS_TRY(derive(base, &made));
  SS_TRY(SS_NEW(made->signs, count));
  for (int64_t k = 0; k < count; k++) {
    const int8_t sign = ((const int8_t *)given.data)[k];
    if (sign != 1 && sign != -1)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the sign of node %" PRId64 " of cell %" PRId64 " is %d, not 1 or -1",
                      k % base->nodes, k / base->nodes, sign));
    made->signs[k] = (int8_t)(base->signs ? sign * base->signs[k] : sign);
  }
done:
  ss_free(given.copy);
  return finish(ss_ranks_agree(base->ghosts.context, status), made, restriction);
}

/* Marks the own rows, and lists the others. */
static starsolve_status take_constraints(starsolve_restriction *made, int64_t count,
                                         const void *rows, uint32_t flags, ss_row_set *others) {
  const ss_layout *layout = &made->ghosts.layout;
  const int64_t base = ss_index_base(flags);
  if (count < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there cannot be %" PRId64 " constrained rows",
                    count);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_array given = {0};
  SS_TRY(ss_indices_open(rows, count, flags, "rows", &given));
  SS_TRY(SS_NEW_ZEROED(made->constrained, ss_ghosts_local_rows(&made->ghosts)));
  if (made->base->constrained)
    memcpy(made->constrained, made->base->constrained, (size_t)layout->own);
  for (int64_t k = 0; k < count; k++) {
    const int64_t row = ss_index_at(given.data, flags, k);
    if (row < base || row - base >= layout->total)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "constraint %" PRId64 " is on row %" PRId64 ", but the rows are %" PRId64
                      " to %" PRId64,
                      k + base, row, base, layout->total - 1 + base));
    if (ss_layout_owns(layout, row - base))
      made->constrained[row - base - layout->first] = true;
    else
      SS_TRY(ss_row_set_add(others, row - base));
  }
done:
  ss_free(given.copy);
  return status;
}

starsolve_status starsolve_restriction_create_constrained(const starsolve_restriction *base,
                                                          int64_t count, const void *rows,
                                                          uint32_t flags,
                                                          starsolve_restriction **restriction) {
  SS_REQUIRE_RESULT(restriction);
  SS_REQUIRE(base);
  starsolve_restriction *made = NULL;
  ss_ghosts named = {.context = base->ghosts.context, .layout = base->ghosts.layout};
  starsolve_status status = derive(base, &made);
  if (!status)
    status = take_constraints(made, count, rows, flags, &named.list);
  SS_TRY(ss_ranks_agree(named.context, status));
  SS_TRY(ss_ghosts_connect(&named, STARSOLVE_SUCCESS));
  for (int64_t k = 0; k < named.requested.start[named.context->ranks]; k++)
    made->constrained[((const int64_t *)named.requested.items)[k] - named.layout.first] = true;
  SS_TRY(ss_ghosts_fetch(&made->ghosts, STARSOLVE_SUCCESS, sizeof(bool), made->constrained));
done:
  ss_ghosts_free(&named);
  return finish(status, made, restriction);
}

starsolve_status starsolve_restriction_get_shape(const starsolve_restriction *restriction,
                                                 int64_t *cells, int64_t *nodes,
                                                 int64_t *components, int64_t *rows) {
  SS_REQUIRE(restriction);
  ss_give(cells, restriction->cells);
  ss_give(nodes, restriction->nodes);
  ss_give(components, restriction->components);
  ss_give(rows, restriction->ghosts.layout.own);
  return STARSOLVE_SUCCESS;
}
