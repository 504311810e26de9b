/* Describes a patch's kernel, finds its engine, and puts its cells in order. */
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/operator/plan/addresses.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  ss_operator_plan *plan;
  ss_patch *patch;
  ss_term *term;
  ss_kernel kernel;
  ss_addresser addressers[SS_MOST_OPERANDS];
  ss_writes writes;
  uint32_t *spare; /* like writes.indices */
} builder;

static starsolve_status make_addresser(const builder *b, const ss_port *port,
                                       const ss_binding *binding, const bool *mask,
                                       ss_addresser *addresser) {
  const int32_t block = port->vector ? 0 : b->patch->block;
  const ss_rows *halo = b->patch->on_halos ? &port->halos[b->patch->block] : NULL;
  *addresser = (ss_addresser){binding->restriction,
                              mask,
                              halo,
                              port->layout.first + port->cut.start[block],
                              halo ? halo->count : ss_cut_rows(&port->cut, block),
                              0};
  if (addresser->extent <= SS_INDEX_MASK)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "the field '%s' has %" PRId64 " rows in one block, and the limit is %u; use more "
                  "ranks or blocks",
                  binding->name, addresser->extent, SS_INDEX_MASK);
}

/* One index serves all components of a node if they have the same flags and are evenly spaced.
 * Returns their stride, or else 0. */
static int64_t find_stride(const builder *b, const ss_addresser *addresser) {
  const starsolve_restriction *r = addresser->restriction;
  uint32_t *indices = b->spare;
  int64_t stride = 1;
  for (int32_t e = 0; r->components > 1 && e < b->patch->count; e++) {
    ss_address(addresser, b->writes.cells[e], r->components, indices);
    if (e == 0)
      stride = (int64_t)(indices[r->nodes] & SS_INDEX_MASK) - (indices[0] & SS_INDEX_MASK);
    for (int32_t k = r->nodes; k < ss_restriction_cell_size(r); k++)
      if (indices[k] != indices[k - r->nodes] + stride)
        return 0;
  }
  return stride;
}

static bool are_twins(const builder *b, const ss_addresser *x, const ss_addresser *y) {
  const starsolve_restriction *r = x->restriction;
  if (!r || !ss_restrictions_match(r, y->restriction))
    return false;
  if (!x->halo && x->base == y->base &&
      (x->mask && y->mask ? memcmp(x->mask, y->mask, (size_t)r->ghosts.layout.own) == 0
                          : x->mask == y->mask))
    return true;
  for (int32_t e = 0; e < b->patch->count; e++) {
    ss_address(x, b->writes.cells[e], r->components, b->spare);
    ss_address(y, b->writes.cells[e], r->components, b->writes.indices);
    if (memcmp(b->spare, b->writes.indices, sizeof *b->spare * ss_restriction_cell_size(r)) != 0)
      return false;
  }
  return true;
}

static bool has_twin(const builder *b, int32_t input, int32_t outputs) {
  for (int32_t o = 0; o < outputs; o++)
    if (b->kernel.outputs[o].twin == input)
      return true;
  return false;
}

/* Operand k, from binding `index` of its side. */
static starsolve_status describe_field(builder *b, ss_side side, int32_t index, int32_t k,
                                       ss_operand *operand) {
  const ss_binding *binding = &b->term->bindings[side][index];
  const starsolve_restriction *r = binding->restriction;
  int64_t *strides = b->patch->batch.strides[k];
  *operand = ss_binding_operand(binding);
  b->patch->ports[k] = ss_plan_port(b->plan, side, binding);
  if (ss_binding_is_strided(binding)) {
    operand->access = SS_STRIDED;
    memcpy(strides, (int64_t[]){r->cell_stride, r->node_stride, r->component_stride},
           3 * sizeof *strides);
    return STARSOLVE_SUCCESS;
  }
  ss_addresser *addresser = &b->addressers[k];
  SS_CHECK(make_addresser(b, &b->plan->ports[b->patch->ports[k]], binding,
                          b->patch->member->masks[side][index], addresser));
  operand->access = SS_INDEXED;
  operand->oriented = r->signs != NULL;
  for (int32_t i = 0; side == SS_OUT && operand->twin < 0 && i < b->term->counts[SS_IN]; i++)
    if (!has_twin(b, i, index) && are_twins(b, &b->addressers[i], addresser))
      operand->twin = i;
  strides[2] =
      operand->twin < 0 ? find_stride(b, addresser) : b->patch->batch.strides[operand->twin][2];
  operand->index_each = strides[2] == 0;
  operand->interleaved = strides[2] == 1;
  return STARSOLVE_SUCCESS;
}

static void describe_geometry(builder *b) {
  const ss_variant *variant = &b->term->variants[b->patch->geometry];
  const ss_geometry *geometry = &b->term->geometry;
  ss_kernel *kernel = &b->kernel;
  const int32_t places[][2] = {
      {variant->factors_at, -1}, {-1, variant->jacobian_at}, {variant->position_at, -1}};
  for (int32_t part = 0; part < SS_LENGTH(places); part++) {
    if (places[part][0] < 0 && places[part][1] < 0)
      continue;
    const int32_t factor_nodes = b->patch->geometry == SS_GEOMETRY_AFFINE ? 1 : kernel->points;
    b->patch->ports[kernel->input_count] = -1;
    kernel->inputs[kernel->input_count++] =
        (ss_operand){.access = SS_PACKED,
                     .basis = part ? &geometry->basis->tables : NULL,
                     .nodes = part ? geometry->basis->tables.nodes : factor_nodes,
                     .components = part ? geometry->space : variant->factor_count,
                     .value_at = places[part][0],
                     .derivative_at = places[part][1],
                     .twin = -1};
  }
}

/* Outputs to one vector have the same keys. */
static void assign_keys(builder *b) {
  const int32_t first = b->kernel.input_count;
  b->writes.outputs = b->addressers + first;
  b->writes.output_count = b->kernel.output_count;
  for (int32_t k = first; k < first + b->kernel.output_count; k++) {
    int32_t same = first;
    while (b->patch->ports[same] != b->patch->ports[k])
      same++;
    b->addressers[k].key = same < k ? b->addressers[same].key : b->writes.keys;
    b->writes.keys += same < k ? 0 : b->addressers[k].extent;
  }
}

static starsolve_status describe(builder *b) {
  const ss_term *term = b->term;
  const ss_variant *variant = &term->variants[b->patch->geometry];
  ss_kernel *kernel = &b->kernel;
  *kernel = (ss_kernel){.scalar = term->scalar,
                        .dimension = variant->recipe.dimension,
                        .points = term->points,
                        .weight_at = variant->recipe.weight_at,
                        .input_count = term->counts[SS_IN],
                        .output_count = term->counts[SS_OUT],
                        .in_size = variant->recipe.in_size,
                        .out_size = variant->recipe.out_size,
                        .gives_dot = ss_term_gives_dot(term),
                        .source = variant->source};
  for (int32_t i = 0; i < term->counts[SS_IN]; i++)
    SS_CHECK(describe_field(b, SS_IN, i, i, &kernel->inputs[i]));
  describe_geometry(b);
  for (int32_t o = 0; o < term->counts[SS_OUT]; o++)
    SS_CHECK(describe_field(b, SS_OUT, o, kernel->input_count + o, &kernel->outputs[o]));
  assign_keys(b);
  return STARSOLVE_SUCCESS;
}

/* On a GPU, sums have the same bits if no two terms of one meet in a launch. That cannot be had if
 * a cell has a row twice, or very many cells have the same: there are then no colours. */
static starsolve_status colour_for_gpu(const builder *b, ss_colouring *colouring) {
  const int32_t *ports = b->patch->ports + b->kernel.input_count;
  for (int32_t o = 0; o < b->kernel.output_count; o++) {
    const starsolve_restriction *list[SS_MOST_OUTPUTS];
    int32_t count = 0;
    bool collide = false;
    for (int32_t other = o; other < b->kernel.output_count; other++)
      if (ports[other] == ports[o] && b->writes.outputs[other].restriction)
        list[count++] = b->writes.outputs[other].restriction;
    SS_CHECK(ss_restrictions_collide(list, count, 1, &collide));
    if (collide) {
      colouring->colours = 0;
      return STARSOLVE_SUCCESS;
    }
  }
  return ss_writes_colour(&b->writes, 1, UINT8_MAX, colouring);
}

static ss_cost cost_of(const builder *b) {
  const ss_kernel *kernel = &b->patch->batch.engine->kernel;
  double flops = 4.0 * kernel->points * (kernel->in_size + kernel->out_size), values = 0;
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const ss_operand *operand = ss_kernel_operand(kernel, k);
    const ss_tables *basis = operand->basis;
    const double passes = 1 + (operand->derivative_at >= 0);
    if (basis)
      flops += 2.0 * passes * operand->components * kernel->points * kernel->dimension *
               (basis->nodes_1d ? basis->nodes_1d : basis->nodes / passes);
    values += operand->access == SS_PACKED ? 0 : operand->nodes * operand->components;
  }
  return (ss_cost){flops * b->patch->count,
                   (double)b->patch->bytes +
                       values * b->patch->count * (double)ss_scalar_size(kernel->scalar),
                   b->patch->batch.phases};
}

static int64_t largest_cell(const ss_term *term) {
  int64_t size = 0;
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++)
      size = SS_MAX(size, ss_restriction_cell_size(term->bindings[side][k].restriction));
  return size;
}

starsolve_status ss_patch_build(ss_operator_plan *plan, ss_patch *patch, const int32_t *cells) {
  ss_term *term = patch->member->term;
  ss_batch *batch = &patch->batch;
  builder b = {plan, patch, term, .writes = {.count = patch->count, .cells = cells}};
  ss_colouring colouring = {patch->count, 1, NULL};
  int32_t range_size = patch->count, slots = 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(b.writes.indices, 2 * largest_cell(term)));
  b.spare = b.writes.indices + largest_cell(term);
  SS_TRY(describe(&b));
  if (plan->wanted == SS_ON_CUDA && term->options.repeatable)
    SS_TRY(colour_for_gpu(&b, &colouring));

  const double start = ss_clock_seconds();
  SS_TRY(ss_term_engine(term, patch->geometry, &b.kernel,
                        plan->wanted == SS_ON_CUDA && colouring.colours > 0, &batch->engine));
  plan->compile_seconds += ss_clock_seconds() - start;
  if (!batch->engine->cuda)
    SS_TRY(ss_writes_colour_for_cores(&b.writes, batch->engine->lanes,
                                      SS_MAX(term->points, largest_cell(term)), &colouring,
                                      &range_size));
  SS_TRY(ss_writes_arrange(&b.writes, colouring, range_size, plan->context->pool, batch,
                           &patch->cells, &slots));
  SS_TRY(ss_patch_pack(patch, b.addressers, slots));
  batch->parameters = term->parameter_store.slab;
  batch->cells = patch->cells.slab;
  batch->cost = cost_of(&b);
done:
  ss_free(colouring.of_runs);
  ss_free(b.writes.indices);
  return status;
}

void ss_patch_free(ss_patch *patch) {
  ss_store_destroy(&patch->cells); /* every task of the patch has it */
  for (int32_t k = 0; k < SS_MOST_OPERANDS; k++)
    ss_store_destroy(&patch->arrays[k]);
  ss_free(patch->batch.phase_start);
  ss_free(patch->batch.ranges);
}
