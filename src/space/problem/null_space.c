/* Evaluates an equation's null modes, such as the rigid-body modes, and gives them to algebraic
 * multigrid as the near-null space. */
#include "src/base/memory.h"
#include "src/space/problem/form.h"

#include <math.h>
#include <starsolve/matrix.h>

void ss_box_clear(double box[6]) {
  for (int32_t i = 0; i < 6; i++)
    box[i] = -INFINITY;
}

void ss_box_add(double box[6], const double x[3]) {
  for (int32_t i = 0; i < 3; i++) {
    box[i] = SS_MAX(box[i], x[i]);
    box[3 + i] = SS_MAX(box[3 + i], -x[i]);
  }
}

void ss_form_modes_at(const ss_weak_form *form, const double box[6], const double x[3],
                      int32_t component, double values[SS_MOST_NULL_MODES]) {
  double size = 0, scaled[3];
  for (int32_t i = 0; i < 3; i++)
    size = SS_MAX(size, box[i] + box[3 + i]);
  for (int32_t i = 0; i < 3; i++)
    scaled[i] = (x[i] - (box[i] - box[3 + i]) / 2) / size;
  form->equation->modes_at(form->space->mesh->dimension, scaled, component, values);
}

typedef struct {
  const ss_weak_form *form;
  const double *box, *x; /* three for each node */
  int64_t rows;
  double *columns;
} evaluation;

static void evaluate_rows(const void *argument, int64_t first, int64_t end) {
  const evaluation *work = argument;
  const int32_t components = work->form->space->components;
  double values[SS_MOST_NULL_MODES] = {0};
  for (int64_t row = first; row < end; row++) {
    ss_form_modes_at(work->form, work->box, work->x + 3 * (row / components),
                     (int32_t)(row % components), values);
    for (int32_t k = 0; k < ss_form_mode_count(work->form); k++)
      work->columns[k * work->rows + row] = values[k];
  }
}

starsolve_status ss_form_attach_null_space(const ss_weak_form *form, const ss_nodes *nodes,
                                           starsolve_matrix *matrix) {
  starsolve_context *context = form->space->context;
  const int32_t components = form->space->components, count = ss_form_mode_count(form);
  const int64_t own = nodes->ghosts.layout.own, rows = own * components;
  starsolve_vector *modes = NULL;
  double(*x)[3] = NULL, *columns = NULL, box[6];
  starsolve_status status = SS_NEW(x, own);
  if (!status)
    status = SS_NEW(columns, rows * count);
  SS_TRY(ss_ranks_agree(context, status ? status : ss_nodes_coordinates(nodes, (double *)x)));
  ss_box_clear(box);
  for (int64_t n = 0; n < own; n++)
    ss_box_add(box, x[n]);
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, box, 6);
  SS_TRY(ss_ranks_agree(context,
                        ss_for_numbers(context, rows, evaluate_rows,
                                       &(evaluation){form, box, (double *)x, rows, columns})));
  SS_TRY(starsolve_vector_wrap(context, STARSOLVE_F64, rows, count, 0, columns, &modes));
  SS_TRY(starsolve_matrix_set_near_null_space(matrix, components, modes));
done:
  starsolve_vector_destroy(modes);
  ss_free(columns);
  ss_free(x);
  return status;
}
