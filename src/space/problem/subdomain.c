/* Assembles a form on the subdomain of its hard cells, and the matrices that pick those rows.
 *
 * The subdomain's nodes are numbered anew, in order. Each rank has one more, which is constrained
 * and stands for all the nodes outside. */
#include "src/base/memory.h"
#include "src/operator/element/restriction.h"
#include "src/precond/pmg/problem.h"
#include "src/space/problem/form.h"

#include <starsolve/matrix.h>

typedef struct {
  ss_weak_form *form;
  ss_layout layout;
  int64_t *numbers; /* for each of the space's nodes, with the ghosts: its new one, or -1 */
  int64_t *rows[2]; /* the subdomain's own rows, as it numbers them and as the space does */
  int64_t count;    /* of those */
  ss_row_set fixed;
} selection;

static starsolve_status list_rows(selection *work) {
  const starsolve_space *space = work->form->space;
  const ss_nodes *nodes = &space->nodes;
  const int64_t components = space->components;
  int64_t next = work->layout.first;
  SS_CHECK(SS_NEW(work->numbers, ss_ghosts_local_rows(&nodes->ghosts)));
  for (int32_t k = 0; k < 2; k++)
    SS_CHECK(SS_NEW(work->rows[k], work->layout.own * components));
  for (int32_t entity = 0; entity < space->topology.ghosts.layout.own; entity++)
    for (int32_t node = nodes->start[entity]; node < nodes->start[entity + 1]; node++) {
      const int64_t number = work->form->survey.in_subdomain[entity] ? next++ : -1;
      work->numbers[node] = number;
      for (int64_t c = 0; number >= 0 && c < components; c++) {
        if (work->form->fixed[entity] >> c & 1)
          SS_CHECK(ss_row_set_add(&work->fixed, number * components + c));
        work->rows[0][work->count] = number * components + c;
        work->rows[1][work->count++] = (nodes->ghosts.layout.first + node) * components + c;
      }
    }
  for (int64_t c = 0; c < components; c++)
    SS_CHECK(ss_row_set_add(&work->fixed, next * components + c));
  return STARSOLVE_SUCCESS;
}

static starsolve_status number_nodes(selection *work) {
  const starsolve_space *space = work->form->space;
  int64_t own = 1;
  for (int32_t entity = 0; entity < space->topology.ghosts.layout.own; entity++)
    if (work->form->survey.in_subdomain[entity])
      own += space->nodes.start[entity + 1] - space->nodes.start[entity];
  SS_CHECK(ss_layout_create(space->context, STARSOLVE_SUCCESS, own, &work->layout));
  const starsolve_status status = list_rows(work);
  return ss_ghosts_fetch(&space->nodes.ghosts, status, sizeof *work->numbers, work->numbers);
}

static starsolve_status make_restriction(const selection *work, int32_t list,
                                         starsolve_restriction **restriction) {
  const starsolve_space *space = work->form->space;
  const ss_cells *cells = &space->mesh->cells[list];
  const int64_t count = cells->count * space->nodes.sizes[list];
  const int64_t outside = work->layout.first + work->layout.own - 1;
  starsolve_restriction *plain = NULL;
  int64_t *offsets = NULL;
  starsolve_status status = SS_NEW(offsets, count);
  for (int64_t k = 0; !status && k < count; k++) {
    const int64_t number = work->numbers[space->nodes.cells[list][k]];
    offsets[k] = (number < 0 ? outside : number) * space->components;
  }
  SS_CHECK(ss_restriction_of_space(space->context, status, cells->shape, space->nodes.degree,
                                   cells->count, space->components,
                                   work->layout.own * space->components, offsets, &plain));
  status = starsolve_restriction_create_constrained(plain, work->fixed.count, work->fixed.rows,
                                                    STARSOLVE_INDEX64, restriction);
  starsolve_restriction_destroy(plain);
  return status;
}

static starsolve_status make_picks(const selection *work, ss_subdomain *subdomain) {
  const starsolve_space *space = work->form->space;
  const int64_t sizes[] = {work->layout.own * space->components,
                           space->nodes.ghosts.layout.own * space->components};
  starsolve_matrix **matrices[] = {&subdomain->restriction, &subdomain->extension};
  starsolve_status status = STARSOLVE_SUCCESS;
  double *ones = NULL;
  SS_TRY(ss_ranks_agree(space->context, SS_NEW(ones, work->count)));
  for (int64_t k = 0; k < work->count; k++)
    ones[k] = 1;
  for (int32_t k = 0; k < 2; k++)
    SS_TRY(starsolve_matrix_create_coo(space->context, STARSOLVE_F64, sizes[k], sizes[!k],
                                       work->count, work->rows[k], work->rows[!k], ones,
                                       STARSOLVE_INDEX64 | STARSOLVE_OWN_SIZES, matrices[k]));
done:
  ss_free(ones);
  return status;
}

starsolve_status ss_discretization_subdomain(ss_discretization *discretization, ss_place place,
                                             ss_subdomain *subdomain) {
  selection work = {.form = (ss_weak_form *)discretization};
  starsolve_restriction *restrictions[SS_MOST_SHAPES] = {NULL};
  starsolve_status status = STARSOLVE_SUCCESS;
  if (ss_form_strategy(work.form, place, SS_FACTOR_SUBDOMAIN) == SS_CYCLE_ALONE)
    return status;
  SS_TRY(number_nodes(&work));
  for (int32_t list = 0; list < work.form->space->mesh->lists; list++)
    SS_TRY(make_restriction(&work, list, &restrictions[list]));
  SS_TRY(ss_form_assemble_on(work.form, discretization->degree, restrictions, &subdomain->matrix));
  SS_TRY(make_picks(&work, subdomain));
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    starsolve_restriction_destroy(restrictions[list]);
  ss_free(work.numbers);
  ss_free(work.rows[0]);
  ss_free(work.rows[1]);
  ss_free(work.fixed.rows);
  return status;
}
