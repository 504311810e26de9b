/* Assembles the right-hand side, b(v) = (f, v) + <flux, v> - <p n, v> - a(g, v), where g is the
 * lifting of the Dirichlet values.
 *
 * Each core adds to one part of the rows. The rule is at least as exact as the operator's, and the
 * same where that is not exact. */
#include "src/base/memory.h"
#include "src/operator/element/row_parts.h"
#include "src/space/problem/problem.h"
#include "src/space/samples.h"

enum { MOST_SIDE_NODES = (SS_MOST_DEGREE + 1) * (SS_MOST_DEGREE + 1) };

/* A datum on a cell or on a side. */
typedef struct {
  const ss_datum *datum;
  int32_t cell, side;
} item;

typedef struct {
  const starsolve_problem *problem;
  const ss_weak_form *form;
  const double *g;
  double *b;
  int32_t list;
  const ss_cells *cells;
  bool on_sides;
  ss_cell_sampler sampler;
  uint8_t sides[12];
  int32_t nodes[SS_MOST_SIDES][MOST_SIDE_NODES], geometry[SS_MOST_SIDES][SS_MOST_GEOMETRY_NODES];
  int32_t size; /* of a contribution */
  int64_t count, capacity;
  item *items;
  const ss_row_parts *parts;
} batch;

static starsolve_status integrate_datum(const batch *work, item task, ss_samples *samples,
                                        double *contribution) {
  const ss_datum *datum = task.datum;
  const int32_t components = work->sampler.components;
  ss_samples_locate(samples, work->cells, task.cell,
                    work->on_sides ? work->geometry[task.side] : NULL,
                    SS_SAMPLE_DERIVATIVES | (datum->function ? SS_SAMPLE_VALUES : 0));
  for (int32_t q = 0; q < samples->points; q++) {
    double x[3] = {0, 0, 0}, normal[3] = {0, 0, 0}, values[3];
    const double measure = ss_samples_measure(samples, q);
    if (datum->kind == SS_PRESSURE && measure > 0)
      ss_samples_factor(samples, q, STARSOLVE_NORMAL, normal);
    if (datum->function)
      ss_samples_position(samples, q, x);
    SS_CHECK(ss_datum_at(datum, x, values));
    for (int32_t c = 0; c < SS_MIN(components, SS_LENGTH(values)); c++)
      samples->values[c * samples->points + q] =
          measure * (datum->kind == SS_PRESSURE ? -values[0] * normal[c] : values[c]);
  }
  ss_samples_integrate(samples, SS_SAMPLE_VALUES, contribution);
  return STARSOLVE_SUCCESS;
}

static bool has_lifting(const batch *work, int32_t cell) {
  const starsolve_space *space = work->form->space;
  const int32_t *entities = ss_topology_cell(&space->topology, work->list, cell);
  const int32_t *start = space->nodes.start;
  const int64_t components = space->components;
  for (int32_t slot = 0; slot < space->topology.slots[work->list].count; slot++) {
    const int32_t entity = entities[slot];
    if (!work->form->fixed[entity])
      continue;
    for (int64_t k = start[entity] * components; k < start[entity + 1] * components; k++)
      if (work->g[k] != 0)
        return true;
  }
  return false;
}

/* The contribution to -A g goes through the point function of the operator. */
static void integrate_lifting(const batch *work, int32_t cell, ss_samples *samples,
                              double *contribution) {
  const ss_weak_form *form = work->form;
  ss_samples_locate(samples, work->cells, cell, NULL, SS_SAMPLE_DERIVATIVES);
  ss_samples_apply(samples, form->function, ss_form_factors(form, work->list, cell), work->g,
                   ss_nodes_cell(&form->space->nodes, work->list, cell), contribution);
  for (int32_t k = 0; k < work->size; k++)
    contribution[k] = -contribution[k];
}

static void add(const batch *work, ss_row_part part, item task, const double *contribution) {
  const starsolve_space *space = work->form->space;
  const int64_t components = space->components, count = work->size / components;
  const int32_t *nodes = ss_nodes_cell(&space->nodes, work->list, task.cell);
  for (int64_t c = 0; c < components; c++)
    for (int64_t n = 0; n < count; n++, contribution++) {
      const int64_t row = nodes[work->on_sides ? work->nodes[task.side][n] : n] * components + c;
      if (ss_row_part_has(part, row))
        work->b[row] += *contribution;
    }
}

static starsolve_status add_part(const void *argument, ss_samples *samples, int32_t index) {
  const batch *work = argument;
  const ss_row_part part = ss_row_parts_at(work->parts, index);
  starsolve_status status = STARSOLVE_SUCCESS;
  double *contribution = NULL;
  SS_TRY(SS_NEW(contribution, work->size));
  for (int64_t k = 0; k < work->count; k++)
    if (ss_row_parts_meet(work->parts, index, work->items[k].cell)) {
      SS_TRY(integrate_datum(work, work->items[k], samples, contribution));
      add(work, part, work->items[k], contribution);
    }
  for (int32_t cell = 0; !work->on_sides && cell < work->cells->count; cell++)
    if (ss_row_parts_meet(work->parts, index, cell) && has_lifting(work, cell)) {
      integrate_lifting(work, cell, samples, contribution);
      add(work, part, (item){.cell = cell}, contribution);
    }
done:
  ss_free(contribution);
  return status;
}

static starsolve_status push(batch *work, item task) {
  SS_CHECK(SS_GROW(work->items, work->capacity, work->count + 1));
  work->items[work->count++] = task;
  return STARSOLVE_SUCCESS;
}

/* `covered` has a bit for each cell or side that a later datum has. */
static starsolve_status push_datum(batch *work, const ss_datum *datum, uint8_t *covered) {
  const ss_group *group = ss_datum_group(work->problem, datum);
  const bool is_zero =
      !datum->function && !datum->values[0] && !datum->values[1] && !datum->values[2];
  for (int64_t m = 0; m < (group ? group->count : work->cells->count); m++) {
    item task = {datum, group ? group->members[m].cell : (int32_t)m, 0};
    if (group && group->members[m].list != work->list)
      continue;
    while (group && work->on_sides && work->sides[task.side] != group->members[m].part)
      task.side++;
    if (!(covered[task.cell] >> task.side & 1) && !is_zero)
      SS_CHECK(push(work, task));
    covered[task.cell] |= (uint8_t)(1 << task.side);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status push_data(batch *work, ss_datum_kind kind) {
  uint8_t *covered = NULL;
  starsolve_status status = SS_NEW_ZEROED(covered, work->cells->count);
  for (int64_t k = work->problem->count; !status && k-- > 0;)
    if (work->problem->data[k].kind == kind)
      status = push_datum(work, &work->problem->data[k], covered);
  ss_free(covered);
  return status;
}

static starsolve_status begin(batch *work) {
  const starsolve_space *space = work->form->space;
  const int32_t degree = space->nodes.degree;
  starsolve_cell shape = work->cells->shape;
  if (work->on_sides) {
    for (int32_t side = ss_shape_parts(shape, space->mesh->dimension - 1, work->sides);
         side-- > 0;) {
      ss_part_nodes(shape, work->sides[side], degree, work->nodes[side]);
      ss_part_nodes(shape, work->sides[side], space->mesh->degree, work->geometry[side]);
    }
    shape = ss_part_shape(shape, work->sides[0]);
  }
  work->size = ss_shape_nodes(shape, degree) * space->components;
  return ss_cell_sampler_create(space->mesh, shape, degree, space->components, degree + 1,
                                &work->sampler);
}

static starsolve_status add_batch(batch work) {
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(begin(&work));
  SS_TRY(push_data(&work, work.on_sides ? SS_FLUX : SS_SOURCE));
  if (work.on_sides)
    SS_TRY(push_data(&work, SS_PRESSURE));
  SS_TRY(ss_samples_for(work.form->space->context, &work.sampler, work.parts->count, INT32_MAX,
                        add_part, &work));
done:
  ss_cell_sampler_free(&work.sampler);
  ss_free(work.items);
  return status;
}

static starsolve_status add_list(batch work) {
  const starsolve_space *space = work.form->space;
  const starsolve_restriction *restriction =
      work.form->restrictions[space->nodes.degree][work.list];
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_row_parts parts = {0};
  work.parts = &parts;
  work.cells = &space->mesh->cells[work.list];
  SS_TRY(ss_row_parts_create(&restriction, 1, 1, &parts));
  SS_TRY(add_batch(work));
  work.on_sides = true;
  SS_TRY(add_batch(work));
done:
  ss_free(parts.of_cell);
  return status;
}

starsolve_status ss_loads_add(const starsolve_problem *problem, const ss_weak_form *form,
                              const double *g, double *b) {
  const starsolve_space *space = problem->space;
  const ss_nodes *nodes = &space->nodes;
  const int64_t components = space->components;
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t list = 0; !status && list < space->mesh->lists; list++)
    status = add_list((batch){.problem = problem, .form = form, .g = g, .b = b, .list = list});
  SS_CHECK(ss_ghosts_reduce(&nodes->ghosts, status, components,
                            b + nodes->ghosts.layout.own * components, b));
  for (int64_t entity = 0; entity < space->topology.ghosts.layout.own; entity++)
    for (int64_t node = nodes->start[entity];
         form->fixed[entity] && node < nodes->start[entity + 1]; node++)
      for (int64_t c = 0; c < components; c++)
        if (form->fixed[entity] >> c & 1)
          b[node * components + c] = 0;
  return STARSOLVE_SUCCESS;
}
