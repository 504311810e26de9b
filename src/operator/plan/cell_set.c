/* Builds a cell set: describes its kernel, finds a backend for it, colours its cells and
 * estimates its cost. */
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/operator/plan/colouring.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  ss_operator_plan *plan;
  ss_cell_set *set;
  ss_term *term;
  ss_kernel kernel;
  ss_index_map index_maps[SS_MOST_OPERANDS];
  ss_write_set writes;
  uint32_t *spare; /* like writes.indices */
} builder;

static starsolve_status make_index_map(const builder *b, const ss_plan_vector *vector,
                                       const ss_binding *binding, const bool *mask,
                                       ss_index_map *index_map) {
  const int32_t block = vector->passive ? 0 : b->set->block;
  const ss_row_set *halo = b->set->on_halos ? &vector->halos[b->set->block] : NULL;
  *index_map = (ss_index_map){binding->restriction,
                              mask,
                              halo,
                              vector->layout.first + vector->cut.start[block],
                              halo ? halo->count : ss_cut_rows(&vector->cut, block),
                              0};
  if (index_map->extent <= SS_INDEX_MASK)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "the field '%s' has %" PRId64 " rows in one block, and the limit is %u; use more "
                  "ranks or blocks",
                  binding->name, index_map->extent, SS_INDEX_MASK);
}

/* Whether a space's nodes are each constrained in all components or in none. */
static bool constrains_whole_nodes(const starsolve_restriction *r, const bool *mask) {
  const int64_t rows = ss_ghosts_local_rows(&r->ghosts), size = r->components;
  for (int64_t i = ss_next_set(mask, 0, rows); i < rows; i = ss_next_set(mask, i + size, rows))
    if (i % size != 0 || memchr(mask + i, false, (size_t)size))
      return false;
  return true;
}

/* One index serves all components of a node if they have the same flags and are evenly spaced.
 * Returns their stride, or else 0. */
static int64_t find_stride(const builder *b, const ss_index_map *index_map) {
  const starsolve_restriction *r = index_map->restriction;
  uint32_t *indices = b->spare;
  int64_t stride = 1;
  if (r->components == 1 ||
      (ss_restriction_is_of_space(r) && constrains_whole_nodes(r, index_map->mask)))
    return stride;
  for (int32_t e = 0; e < b->set->count; e++) {
    ss_cell_indices(index_map, b->writes.cells[e], r->components, indices);
    if (e == 0)
      stride = (int64_t)(indices[r->nodes] & SS_INDEX_MASK) - (indices[0] & SS_INDEX_MASK);
    for (int32_t k = r->nodes; k < ss_restriction_cell_size(r); k++)
      if (indices[k] != indices[k - r->nodes] + stride)
        return 0;
  }
  return stride;
}

static bool have_same_indices(const builder *b, const ss_index_map *x, const ss_index_map *y) {
  const starsolve_restriction *r = x->restriction;
  if (!r || !ss_restrictions_match(r, y->restriction))
    return false;
  if (!x->halo && x->base == y->base)
    return x->mask && y->mask && x->mask != y->mask
               ? memcmp(x->mask, y->mask, (size_t)r->ghosts.layout.own) == 0
               : x->mask == y->mask;
  for (int32_t e = 0; e < b->set->count; e++) {
    ss_cell_indices(x, b->writes.cells[e], r->components, b->spare);
    ss_cell_indices(y, b->writes.cells[e], r->components, b->writes.indices);
    if (memcmp(b->spare, b->writes.indices, sizeof *b->spare * ss_restriction_cell_size(r)) != 0)
      return false;
  }
  return true;
}

static bool is_aliased(const builder *b, int32_t input, int32_t outputs) {
  for (int32_t o = 0; o < outputs; o++)
    if (b->kernel.outputs[o].alias == input)
      return true;
  return false;
}

/* Operand k, from binding `index` of its side. */
static starsolve_status describe_field(builder *b, ss_side side, int32_t index, int32_t k,
                                       ss_kernel_operand *operand) {
  const ss_binding *binding = &b->term->bindings[side][index];
  const starsolve_restriction *r = binding->restriction;
  int64_t *strides = b->set->loop.strides[k];
  *operand = ss_binding_operand(binding);
  b->set->vectors[k] = ss_plan_vector_of(b->plan, side, binding);
  if (ss_binding_is_strided(binding)) {
    operand->access = SS_STRIDED;
    memcpy(strides, (int64_t[]){r->cell_stride, r->node_stride, r->component_stride},
           3 * sizeof *strides);
    return STARSOLVE_SUCCESS;
  }
  ss_index_map *index_map = &b->index_maps[k];
  SS_CHECK(make_index_map(b, &b->plan->vectors[b->set->vectors[k]], binding,
                          b->set->summand->masks[side][index], index_map));
  operand->access = SS_INDEXED;
  operand->oriented = r->signs != NULL;
  for (int32_t i = 0; side == SS_OUT && operand->alias < 0 && i < b->term->counts[SS_IN]; i++)
    if (!is_aliased(b, i, index) && have_same_indices(b, &b->index_maps[i], index_map))
      operand->alias = i;
  strides[2] =
      operand->alias < 0 ? find_stride(b, index_map) : b->set->loop.strides[operand->alias][2];
  operand->index_each = strides[2] == 0;
  operand->interleaved = strides[2] == 1;
  return STARSOLVE_SUCCESS;
}

static void describe_geometry(builder *b) {
  const ss_point_layout *layout = &b->term->point_layouts[b->set->geometry];
  const ss_geometry *geometry = &b->term->geometry;
  ss_kernel *kernel = &b->kernel;
  const int32_t places[][2] = {
      {layout->factors_at, -1}, {-1, layout->jacobian_at}, {layout->position_at, -1}};
  for (int32_t part = 0; part < SS_LENGTH(places); part++) {
    if (places[part][0] < 0 && places[part][1] < 0)
      continue;
    const int32_t factor_nodes = b->set->geometry == SS_GEOMETRY_AFFINE ? 1 : kernel->points;
    b->set->vectors[kernel->input_count] = -1;
    kernel->inputs[kernel->input_count++] =
        (ss_kernel_operand){.access = SS_PACKED,
                            .basis = part ? &geometry->basis->tables : NULL,
                            .nodes = part ? geometry->basis->tables.nodes : factor_nodes,
                            .components = part ? geometry->space : layout->factor_count,
                            .value_at = places[part][0],
                            .derivative_at = places[part][1],
                            .alias = -1};
  }
}

/* Outputs to one vector have the same keys. */
static void assign_keys(builder *b) {
  const int32_t first = b->kernel.input_count;
  b->writes.outputs = b->index_maps + first;
  b->writes.output_count = b->kernel.output_count;
  for (int32_t k = first; k < first + b->kernel.output_count; k++) {
    int32_t same = first;
    while (b->set->vectors[same] != b->set->vectors[k])
      same++;
    b->index_maps[k].key = same < k ? b->index_maps[same].key : b->writes.keys;
    b->writes.keys += same < k ? 0 : b->index_maps[k].extent;
  }
}

static starsolve_status describe(builder *b) {
  const ss_term *term = b->term;
  const ss_point_layout *layout = &term->point_layouts[b->set->geometry];
  ss_kernel *kernel = &b->kernel;
  *kernel = (ss_kernel){.scalar = term->scalar,
                        .dimension = layout->qfunction.dimension,
                        .points = term->points,
                        .weight_at = layout->qfunction.weight_at,
                        .input_count = term->counts[SS_IN],
                        .output_count = term->counts[SS_OUT],
                        .in_size = layout->qfunction.in_size,
                        .out_size = layout->qfunction.out_size,
                        .gives_dot = ss_term_gives_dot(term),
                        .source = layout->source};
  for (int32_t i = 0; i < term->counts[SS_IN]; i++)
    SS_CHECK(describe_field(b, SS_IN, i, i, &kernel->inputs[i]));
  describe_geometry(b);
  for (int32_t o = 0; o < term->counts[SS_OUT]; o++)
    SS_CHECK(describe_field(b, SS_OUT, o, kernel->input_count + o, &kernel->outputs[o]));
  assign_keys(b);
  return STARSOLVE_SUCCESS;
}

/* On a GPU, sums have the same bits if no launch adds twice to one row. That cannot be had if
 * a cell has a row twice, or very many cells have the same: there are then no colours. */
static starsolve_status colour_for_gpu(const builder *b, ss_colouring *colouring) {
  const int32_t *vectors = b->set->vectors + b->kernel.input_count;
  for (int32_t o = 0; o < b->kernel.output_count; o++) {
    const starsolve_restriction *list[SS_MOST_OUTPUTS];
    int32_t count = 0;
    bool collide = false;
    for (int32_t other = o; other < b->kernel.output_count; other++)
      if (vectors[other] == vectors[o] && b->writes.outputs[other].restriction)
        list[count++] = b->writes.outputs[other].restriction;
    SS_CHECK(ss_restrictions_collide(list, count, 1, &collide));
    if (collide) {
      colouring->colours = 0;
      return STARSOLVE_SUCCESS;
    }
  }
  return ss_colour_cells(&b->writes, 1, UINT8_MAX, colouring);
}

static ss_cost cost_of(const builder *b) {
  const ss_kernel *kernel = &b->set->loop.backend->kernel;
  double flops = 4.0 * kernel->points * (kernel->in_size + kernel->out_size), values = 0;
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const ss_kernel_operand *operand = ss_operand_at(kernel, k);
    const ss_tables *basis = operand->basis;
    const double passes = 1 + (operand->derivative_at >= 0);
    if (basis)
      flops += 2.0 * passes * operand->components * kernel->points * kernel->dimension *
               (basis->nodes_1d ? basis->nodes_1d : basis->nodes / passes);
    values += operand->access == SS_PACKED ? 0 : operand->nodes * operand->components;
  }
  return (ss_cost){flops * b->set->count,
                   (double)b->set->bytes +
                       values * b->set->count * (double)ss_scalar_size(kernel->scalar),
                   b->set->loop.phases};
}

static int64_t largest_cell(const ss_term *term) {
  int64_t size = 0;
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++)
      size = SS_MAX(size, ss_restriction_cell_size(term->bindings[side][k].restriction));
  return size;
}

starsolve_status ss_cell_set_build(ss_operator_plan *plan, ss_cell_set *set, const int32_t *cells) {
  ss_term *term = set->summand->term;
  ss_cell_loop *loop = &set->loop;
  builder b = {plan, set, term, .writes = {.count = set->count, .cells = cells}};
  ss_colouring colouring = {set->count, 1, NULL};
  int32_t range_size = set->count, slots = 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(b.writes.indices, 2 * largest_cell(term)));
  b.spare = b.writes.indices + largest_cell(term);
  SS_TRY(describe(&b));
  if (plan->wanted == SS_ON_CUDA && term->options.repeatable)
    SS_TRY(colour_for_gpu(&b, &colouring));

  const double start = ss_clock_seconds();
  SS_TRY(ss_term_backend(term, set->geometry, &b.kernel,
                         plan->wanted == SS_ON_CUDA && colouring.colours > 0, &loop->backend));
  plan->compile_seconds += ss_clock_seconds() - start;
  if (!loop->backend->cuda)
    SS_TRY(ss_colour_cells_for_cores(&b.writes, loop->backend->lanes,
                                     SS_MAX(term->points, largest_cell(term)), &colouring,
                                     &range_size));
  SS_TRY(ss_sort_cells_by_colour(&b.writes, colouring, range_size, plan->context->pool, loop,
                                 &set->cells, &slots));
  SS_TRY(ss_cell_set_pack(set, b.index_maps, slots));
  loop->parameters = term->parameter_array.slab;
  loop->cells = set->cells.slab;
  loop->cost = cost_of(&b);
done:
  ss_free(colouring.of_runs);
  ss_free(b.writes.indices);
  return status;
}

void ss_cell_set_free(ss_cell_set *set) {
  ss_host_array_destroy(&set->cells); /* every task of the cell set has it */
  for (int32_t k = 0; k < SS_MOST_OPERANDS; k++)
    ss_host_array_destroy(&set->arrays[k]);
  ss_free(set->loop.phase_start);
  ss_free(set->loop.ranges);
}
