#include "src/base/memory.h"
#include "src/space/problem/form.h"

#include <math.h>
#include <starsolve/matrix.h>

int32_t ss_motion_count(const ss_weak_form *form) {
  return form->space->components * (form->space->components + 1) / 2;
}

/* The turns are about z, x and y. */
void ss_motions_at(const ss_weak_form *form, const double x[3], int32_t component,
                   double values[6]) {
  const int32_t shifts = form->space->components;
  for (int32_t k = 0; k < shifts; k++)
    values[k] = k == component;
  for (int32_t k = 0; k < ss_motion_count(form) - shifts; k++)
    values[shifts + k] = component == k ? -x[(k + 1) % 3] : component == (k + 1) % 3 ? x[k] : 0;
}

/* Moves and scales the points of all ranks into a box of size 1 about the origin. */
static void normalise(const starsolve_context *context, int64_t count, double (*x)[3]) {
  double bounds[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}, size = 0;
  for (int64_t n = 0; n < count; n++)
    for (int32_t i = 0; i < 3; i++) {
      bounds[i] = SS_MAX(bounds[i], x[n][i]);
      bounds[3 + i] = SS_MAX(bounds[3 + i], -x[n][i]);
    }
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, bounds, 6);
  for (int32_t i = 0; i < 3; i++)
    size = SS_MAX(size, bounds[i] + bounds[3 + i]);
  for (int64_t n = 0; n < count; n++)
    for (int32_t i = 0; i < 3; i++)
      x[n][i] = (x[n][i] - (bounds[i] - bounds[3 + i]) / 2) / size;
}

starsolve_status ss_form_attach_null_space(const ss_weak_form *form, const ss_nodes *nodes,
                                           starsolve_matrix *matrix) {
  starsolve_context *context = form->space->context;
  const int32_t components = form->space->components, count = ss_motion_count(form);
  const int64_t own = nodes->ghosts.layout.own, rows = own * components;
  starsolve_vector *modes = NULL;
  double(*x)[3] = NULL, *columns = NULL, values[6] = {0};
  starsolve_status status = SS_NEW(x, own);
  if (!status)
    status = SS_NEW(columns, rows * count);
  SS_TRY(ss_ranks_agree(context, status ? status : ss_nodes_coordinates(nodes, (double *)x)));
  normalise(context, own, x);
  for (int64_t row = 0; row < rows; row++) {
    ss_motions_at(form, x[row / components], (int32_t)(row % components), values);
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
