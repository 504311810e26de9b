/* Interpolation between degrees on a mesh of several shapes. A node gets the mean of what all its
 * cells have for it, so the lists' transfers share one count of those cells. */
#include "src/base/memory.h"
#include "src/operator/element/basis.h"
#include "src/operator/element/function.h"
#include "src/operator/element/restriction.h"
#include "src/space/problem/form.h"
#include "src/vector/vector.h"

#include <starsolve/matrix.h>

static starsolve_status make_shares(starsolve_context *context, const starsolve_field *to,
                                    starsolve_scalar scalar, starsolve_vector **contributions) {
  const ss_layout layout = to->restriction->ghosts.layout;
  starsolve_status status = STARSOLVE_SUCCESS;
  double *counts[SS_MOST_SHAPES] = {NULL};
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    SS_TRY(ss_restriction_multiplicity(to[list].restriction, status, &counts[list]));
  SS_TRY(ss_vector_create(context, scalar, layout, 1, contributions));
  for (int64_t i = 0; i < layout.own; i++)
    counts[0][i] = 1 / (counts[0][i] + counts[1][i]);
  ss_span_store(ss_vector_span(*contributions, 0), scalar, layout.own, counts[0]);
done:
  ss_free(counts[0]);
  ss_free(counts[1]);
  return ss_ranks_agree(context, status);
}

static starsolve_status make_pair(starsolve_context *context, const starsolve_field *from,
                                  const starsolve_field *to, starsolve_vector *contributions,
                                  const char *options, starsolve_matrix **interpolation,
                                  starsolve_matrix **transpose) {
  starsolve_function *scale = NULL;
  starsolve_basis *basis = NULL;
  starsolve_status status = ss_basis_at_nodes(from->basis, to->basis, &basis);
  if (!status)
    status = ss_function_create_builtin(context, "the transfer", SS_BUILTIN_SCALE, &scale);
  starsolve_field fields[] = {
      {"u", from->restriction, basis, NULL},
      {"v", to->restriction, NULL, NULL},
      {"coefficient", ss_restriction_root(to->restriction), NULL, contributions}};
  SS_TRY(ss_ranks_agree(context, status));
  SS_TRY(
      starsolve_operator_create(scale, contributions->scalar, 3, fields, options, interpolation));
  fields[0].name = "v";
  fields[1].name = "u";
  SS_TRY(starsolve_operator_create(scale, contributions->scalar, 3, fields, options, transpose));
done:
  starsolve_basis_destroy(basis);
  starsolve_function_destroy(scale);
  return status;
}

starsolve_status ss_lists_transfer(starsolve_context *context, int32_t lists,
                                   const starsolve_field *from, const starsolve_field *to,
                                   starsolve_scalar scalar, const char *options,
                                   starsolve_matrix **interpolation, starsolve_matrix **transpose) {
  if (lists == 1)
    return starsolve_operator_create_transfer(from, to, scalar, options, interpolation, transpose);
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *up[SS_MOST_SHAPES] = {NULL}, *down[SS_MOST_SHAPES] = {NULL};
  starsolve_vector *contributions = NULL;
  SS_TRY(make_shares(context, to, scalar, &contributions));
  for (int32_t list = 0; list < lists; list++)
    SS_TRY(
        make_pair(context, &from[list], &to[list], contributions, options, &up[list], &down[list]));
  SS_TRY(starsolve_operator_create_sum(lists, up, interpolation));
  status = starsolve_operator_create_sum(lists, down, transpose);
  if (status) {
    starsolve_matrix_destroy(*interpolation);
    *interpolation = NULL;
  }
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++) {
    starsolve_matrix_destroy(up[list]);
    starsolve_matrix_destroy(down[list]);
  }
  starsolve_vector_destroy(contributions);
  return status;
}
