/* Computes element matrices. At each quadrature point a linear point function is a small matrix
 * D, whose columns are its values at unit inputs. The element matrix is the sum over the points
 * of B' D B. */
#include "src/operator/element_matrix.h"

#include "codelets/operator/tables.h"
#include "src/base/memory.h"

#include <math.h>
#include <string.h>

/* One thread's arrays. D(o, i) at all points starts at D[(i * out_size + o) * points]. */
typedef struct {
  double *in, *out, *D, *unit, *point_in, *point_out, *probe, *nodal, *scratch, *affine, *entries;
} workspace;

int32_t ss_term_active_size(const ss_term *term, ss_side side) {
  int32_t size = 0;
  for (int32_t k = 0; k < term->counts[side]; k++)
    if (!term->bindings[side][k].vector)
      size += ss_restriction_cell_size(term->bindings[side][k].restriction);
  return size;
}

static starsolve_status make_workspace(const ss_linearization *work, workspace *buffers) {
  const ss_term *term = work->term;
  const int64_t points = term->points, in = work->qfunction->in_size,
                out = work->qfunction->out_size;
  int64_t nodal = 0, scratch = ss_geometry_scratch(term);
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++) {
      const ss_binding *binding = &term->bindings[side][k];
      nodal = SS_MAX(nodal, ss_restriction_cell_size(binding->restriction));
      scratch = SS_MAX(scratch, ss_tables_scratch(binding->basis ? &binding->basis->tables : NULL));
    }
  double **arrays[] = {&buffers->in,       &buffers->out,       &buffers->D,      &buffers->unit,
                       &buffers->point_in, &buffers->point_out, &buffers->probe,  &buffers->nodal,
                       &buffers->scratch,  &buffers->affine,    &buffers->entries};
  const int64_t sizes[] = {in * points,
                           out * points,
                           term->sizes[SS_IN] * out * points,
                           6 * points,
                           in,
                           in * out,
                           2 * out,
                           nodal,
                           scratch,
                           ss_affine_scratch(work),
                           work->size};
  int64_t total = 0;
  for (int32_t k = 0; k < SS_LENGTH(sizes); k++)
    total += sizes[k];
  SS_CHECK(SS_NEW_ZEROED(buffers->in, total));
  for (int32_t k = 1; k < SS_LENGTH(sizes); k++)
    *arrays[k] = *arrays[k - 1] + sizes[k - 1];
  return STARSOLVE_SUCCESS;
}

static void evaluate_passive(const ss_linearization *work, int32_t cell, const workspace *buffers) {
  const ss_term *term = work->term;
  const ss_point_layout *layout = &term->point_layouts[SS_GEOMETRY_STORED];
  const int64_t points = term->points;
  for (int32_t k = 0; k < term->counts[SS_IN]; k++) {
    if (!work->passive[k])
      continue;
    const ss_kernel_operand operand = ss_binding_operand(&term->bindings[SS_IN][k]);
    ss_restriction_gather(term->bindings[SS_IN][k].restriction, cell, work->passive[k],
                          buffers->nodal);
    ss_operand_evaluate(&operand, term->points, buffers->nodal, buffers->in, buffers->scratch);
  }
  if (layout->factor_count > 0)
    ss_geometry_factors(term, SS_GEOMETRY_STORED, cell, buffers->in + layout->factors_at * points,
                        buffers->scratch);
  if (work->qfunction->weight_at >= 0)
    memcpy(buffers->in + work->qfunction->weight_at * points, term->rule->weights,
           sizeof(double) * points);
}

/* Whether D also gives the function's value at one more input, unlike the others. */
static bool is_linear_at(const ss_linearization *work, int64_t q, const workspace *buffers) {
  const int64_t points = work->term->points, size = work->qfunction->out_size;
  double *expected = buffers->probe, *scale = buffers->probe + size, largest = 0;
  memset(buffers->probe, 0, 2 * sizeof(double) * size);
  for (int32_t a = 0; a < work->active; a++) {
    const int32_t i = work->places[a];
    buffers->point_in[i] = (a % 2 ? 1.3 : -2.1) + 0.17 * (double)((a + q) % 5);
    for (int64_t o = 0; o < size; o++) {
      expected[o] += buffers->D[(i * size + o) * points + q] * buffers->point_in[i];
      scale[o] += fabs(buffers->D[(i * size + o) * points + q]);
      largest = SS_MAX(largest, scale[o]);
    }
  }
  ss_qfunction_apply(work->qfunction, work->term->parameters, buffers->point_in,
                     buffers->point_out);
  for (int32_t k = 0; k < work->term->counts[SS_OUT]; k++) {
    const ss_binding *v = &work->term->bindings[SS_OUT][k];
    for (int32_t c = 0; !v->vector && c < v->restriction->components; c++)
      for (int32_t number = 0; number < ss_binding_numbers(v); number++) {
        const int32_t o = ss_binding_place(v, c, number);
        if (o >= 0 &&
            !(fabs(buffers->point_out[o] - expected[o]) <= 1e-6 * scale[o] + 1e-12 * largest))
          return false;
      }
  }
  return true;
}

static starsolve_status differentiate(const ss_linearization *work, const workspace *buffers) {
  const ss_qfunction *qfunction = work->qfunction;
  const int64_t points = work->term->points, size = qfunction->out_size;
  for (int64_t q = 0; q < points; q++) {
    for (int32_t i = 0; i < qfunction->in_size; i++)
      buffers->point_in[i] = buffers->in[i * points + q];
    ss_qfunction_columns(qfunction, work->term->parameters, work->active, work->places,
                         buffers->point_in, buffers->point_out);
    for (int32_t a = 0; a < work->active; a++)
      for (int64_t k = work->places[a] * size, end = k + size; k < end; k++)
        buffers->D[k * points + q] = buffers->point_out[k];
    if (!qfunction->builtin && !is_linear_at(work, q, buffers))
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s is not linear in its active inputs, so its operator has no entries; use "
                      "an operator of its derivative",
                      work->term->function->name);
  }
  return STARSOLVE_SUCCESS;
}

static bool is_zero(const double *values, int64_t count) {
  while (count > 0 && values[count - 1] == 0)
    count--;
  return count == 0;
}

static void node_block(const ss_linearization *work, int32_t row, int32_t column,
                       const workspace *buffers, double *nodal) {
  const ss_binding *u = work->term->pair[SS_IN], *v = work->term->pair[SS_OUT];
  const int64_t points = work->term->points, size = work->qfunction->out_size;
  memset(nodal, 0, sizeof *nodal * u->restriction->nodes);
  /* D(a, b) and D(b, a) meet the same product of tables. */
  for (int32_t a = 0; a < ss_binding_numbers(u); a++)
    for (int32_t b = a; b < ss_binding_numbers(u); b++) {
      double *sum = u->basis ? buffers->unit : nodal;
      memset(sum, 0, sizeof *sum * points);
      for (int32_t transposed = 0; transposed <= (a != b); transposed++) {
        const int32_t o = ss_binding_place(v, row, transposed ? b : a),
                      i = ss_binding_place(u, column, transposed ? a : b);
        for (int64_t q = 0; o >= 0 && i >= 0 && q < points; q++)
          sum[q] += buffers->D[(i * size + o) * points + q];
      }
      if (u->basis && !is_zero(sum, points))
        ss_tables_integrate(ss_basis_host_tables(u->basis), a, b, sum, nodal, buffers->scratch);
    }
}

/* The column of one node and one component of an input. */
static void whole_column(const ss_linearization *work, const ss_binding *u, int32_t c, int32_t n,
                         const workspace *buffers, double *column) {
  const ss_term *term = work->term;
  const int64_t points = term->points, size = work->qfunction->out_size;
  ss_kernel_operand unit = ss_binding_operand(u);
  unit.components = 1;
  unit.value_at = u->value_at < 0 ? -1 : 0;
  unit.derivative_at = u->derivative_at < 0 ? -1 : unit.basis->value_size;
  memset(buffers->nodal, 0, sizeof(double) * unit.nodes);
  buffers->nodal[n] = 1;
  ss_operand_evaluate(&unit, term->points, buffers->nodal, buffers->unit, buffers->scratch);
  memset(buffers->out, 0, sizeof(double) * size * points);
  for (int32_t number = 0; number < ss_binding_numbers(u); number++) {
    const int32_t i = ss_binding_place(u, c, number);
    for (int64_t o = 0; i >= 0 && o < size; o++)
      for (int64_t q = 0; q < points; q++)
        buffers->out[o * points + q] +=
            buffers->D[(i * size + o) * points + q] * buffers->unit[number * points + q];
  }
  for (int32_t k = 0; k < term->counts[SS_OUT]; k++) {
    const ss_kernel_operand v = ss_binding_operand(&term->bindings[SS_OUT][k]);
    if (term->bindings[SS_OUT][k].vector)
      continue;
    ss_operand_integrate(&v, term->points, buffers->out, column, buffers->scratch);
    column += (int64_t)v.nodes * v.components;
  }
}

static void integrate(const ss_linearization *work, const workspace *buffers, double *entries) {
  const ss_term *term = work->term;
  if (work->form != SS_WHOLE_CELL) {
    const starsolve_restriction *r = term->pair[SS_IN]->restriction;
    for (int32_t a = 0; a < r->components; a++)
      for (int32_t b = 0; b < r->components; b++, entries += r->nodes)
        if (a == b || work->form == SS_NODE_BLOCKS)
          node_block(work, a, b, buffers, entries);
    return;
  }
  const int32_t rows = ss_term_active_size(term, SS_OUT);
  for (const ss_binding *u = term->bindings[SS_IN]; u < term->bindings[SS_IN] + term->counts[SS_IN];
       u++)
    for (int32_t c = 0; !u->vector && c < u->restriction->components; c++)
      for (int32_t n = 0; n < u->restriction->nodes; n++, entries += rows)
        whole_column(work, u, c, n, buffers, entries);
}

starsolve_status ss_linearization_visit(const ss_linearization *work, int32_t part,
                                        ss_cell_visitor visit, void *argument) {
  starsolve_status status = STARSOLVE_SUCCESS;
  workspace buffers = {0};
  SS_TRY(make_workspace(work, &buffers));
  for (int32_t cell = 0; cell < work->term->cells; cell++) {
    if (!ss_row_parts_meet(&work->parts, part, cell))
      continue;
    if (work->reference && work->term->geometry.affine[cell]) {
      ss_affine_entries(work, cell, buffers.affine, buffers.entries);
    } else {
      evaluate_passive(work, cell, &buffers);
      SS_TRY(differentiate(work, &buffers));
      integrate(work, &buffers, buffers.entries);
    }
    SS_TRY(visit(argument, cell, buffers.entries));
  }
done:
  ss_free(buffers.in);
  return status;
}

void ss_summand_list_rows(const ss_summand *summand, ss_side side, int32_t cell,
                          ss_cell_row *rows) {
  for (int32_t k = 0; k < summand->term->counts[side]; k++) {
    const starsolve_restriction *r = summand->term->bindings[side][k].restriction;
    const bool *mask = summand->masks[side][k];
    for (int32_t c = 0; !summand->term->bindings[side][k].vector && c < r->components; c++)
      for (int32_t n = 0; n < r->nodes; n++) {
        const int64_t row = ss_restriction_row(r, cell, n, c);
        const bool is_constrained = mask && mask[ss_ghosts_local(&r->ghosts, row)];
        *rows++ = (ss_cell_row){row, k, is_constrained ? 0 : ss_restriction_sign(r, cell, n)};
      }
  }
}

static starsolve_status list_places(ss_linearization *work) {
  const ss_term *term = work->term;
  SS_CHECK(SS_NEW(work->places, term->sizes[SS_IN]));
  for (const ss_binding *u = term->bindings[SS_IN]; u < term->bindings[SS_IN] + term->counts[SS_IN];
       u++)
    for (int32_t c = 0; !u->vector && c < u->restriction->components; c++)
      for (int32_t number = 0; number < ss_binding_numbers(u); number++)
        if (ss_binding_place(u, c, number) >= 0)
          work->places[work->active++] = ss_binding_place(u, c, number);
  return STARSOLVE_SUCCESS;
}

static starsolve_status prepare(int64_t unit, ss_linearization *work) {
  ss_term *term = work->summand->term;
  const starsolve_restriction *outputs[SS_MOST_ARGUMENTS];
  int32_t count = 0;
  for (int32_t k = 0; k < term->counts[SS_OUT]; k++)
    if (!term->bindings[SS_OUT][k].vector)
      outputs[count++] = term->bindings[SS_OUT][k].restriction;
  work->size = (int64_t)work->counts[SS_OUT] * (work->form == SS_WHOLE_CELL
                                                    ? work->counts[SS_IN]
                                                    : term->pair[SS_IN]->restriction->components);
  SS_CHECK(ss_term_qfunction(term, SS_GEOMETRY_STORED, &work->qfunction));
  SS_CHECK(list_places(work));
  SS_CHECK(ss_affine_prepare(work));
  SS_CHECK(ss_row_parts_create(outputs, count, unit, &work->parts));
  return ss_memory_check_fits(8.0 * work->parts.count * (double)work->size, "the matrix of a cell");
}

starsolve_status ss_linearization_open(const ss_summand *summand, starsolve_status status,
                                       ss_entries_form form, int64_t unit, ss_linearization *work) {
  const ss_term *term = summand->term;
  *work = (ss_linearization){
      .summand = summand,
      .term = term,
      .form = form,
      .counts = {ss_term_active_size(term, SS_IN), ss_term_active_size(term, SS_OUT)}};
  SS_CHECK(ss_ranks_agree(term->context, status));
  for (int32_t k = 0; k < term->counts[SS_IN]; k++)
    if (term->bindings[SS_IN][k].vector)
      SS_CHECK(ss_ghosts_read(&term->bindings[SS_IN][k].restriction->ghosts, status,
                              term->bindings[SS_IN][k].vector, &work->passive[k]));
  return ss_ranks_agree(term->context, prepare(unit, work));
}

void ss_linearization_close(ss_linearization *work) {
  for (int32_t k = 0; k < SS_MOST_ARGUMENTS; k++)
    ss_free(work->passive[k]);
  ss_free(work->places);
  ss_free(work->reference);
  ss_free(work->parts.of_cell);
}

starsolve_status ss_operator_check_entries(const starsolve_matrix *matrix) {
  const ss_operator *op = matrix->state;
  for (int32_t m = 0; m < op->count; m++)
    for (ss_side side = SS_IN; side <= SS_OUT; side++)
      if (ss_term_active_size(op->summands[m].term, side) == 0)
        return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                        "%s has no active %s, so the operator is not a matrix",
                        op->summands[m].term->function->name, side == SS_IN ? "input" : "output");
  return ss_operator_check_passive(matrix, NULL, NULL);
}
