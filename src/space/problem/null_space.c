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

starsolve_status ss_form_attach_null_space(const ss_weak_form *form, const ss_nodes *nodes,
                                           starsolve_matrix *matrix) {
  starsolve_context *context = form->space->context;
  const int32_t components = form->space->components, count = ss_form_mode_count(form);
  const int64_t own = nodes->ghosts.layout.own, rows = own * components;
  starsolve_vector *modes = NULL;
  double(*x)[3] = NULL, *columns = NULL, values[SS_MOST_NULL_MODES] = {0}, box[6];
  starsolve_status status = SS_NEW(x, own);
  if (!status)
    status = SS_NEW(columns, rows * count);
  SS_TRY(ss_ranks_agree(context, status ? status : ss_nodes_coordinates(nodes, (double *)x)));
  ss_box_clear(box);
  for (int64_t n = 0; n < own; n++)
    ss_box_add(box, x[n]);
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, box, 6);
  for (int64_t row = 0; row < rows; row++) {
    ss_form_modes_at(form, box, x[row / components], (int32_t)(row % components), values);
    for (int32_t k = 0; k < count; k++)
      columns[k * rows + row] = values[k];
  }
  SS_TRY(starsolve_vector_create_from(context, STARSOLVE_F64, rows, count, 0, columns, &modes));
  SS_TRY(starsolve_matrix_set_near_null_space(matrix, components, modes));
done:
  starsolve_vector_destroy(modes);
  ss_free(columns);
  ss_free(x);
  return status;
}
