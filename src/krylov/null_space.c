/* Turns a declared null space into the projectors R = I - N N^H and L = I - U U^H, where A N = 0
 * and U^H A = 0. A method then solves A x = L b with the preconditioner R M L. So M cannot magnify
 * what rounding leaves outside the range, and x is the solution of least norm. */
#include "src/krylov/null_space.h"

#include "codelets/vector/vector.h"
#include "src/krylov/probe.h"
#include "src/matrix/null_space.h"
#include "src/precond/precond.h"

enum { NULL_SPACE_NONE, NULL_SPACE_CONSTANT };

static const ss_option null_space_option = {
    "null_space", "none|constant", "none",
    "declares to an iterative method that the constants are null, for each unknown of a point",
    .before = "fuse"};
static const ss_option inconsistency_option = {"inconsistency",
                                               "auto|NUMBER",
                                               "auto",
                                               "the share of b along a declared null space that "
                                               "may be dropped; auto is rtol, and 1 gives least "
                                               "squares",
                                               0,
                                               1,
                                               .before = "fuse"};

const ss_option *const ss_null_space_options[SS_MOST_DESCRIPTOR_OPTIONS] = {&null_space_option,
                                                                            &inconsistency_option};

/* The least is what a direct method allows. */
double ss_allowed_inconsistency(const ss_options *options, starsolve_scalar scalar, double rtol) {
  const double given = ss_option_value(options, &inconsistency_option);
  if (given == SS_AUTO)
    return fmax(rtol, ss_scalar_is_single(scalar) ? 5e-5 : 1e-12);
  return given < 1 ? given : INFINITY;
}

/* What the matrix declares comes before the option. */
static int32_t count_constants(const starsolve_matrix *matrix, const ss_options *options) {
  return matrix->null_spaces[0].count == 0 &&
                 ss_option_value(options, &null_space_option) == NULL_SPACE_CONSTANT
             ? options->point_size
             : 0;
}

int32_t ss_projectors_vectors(const starsolve_matrix *matrix, const ss_options *options) {
  const int32_t columns = count_constants(matrix, options) + matrix->null_spaces[0].count +
                          matrix->null_spaces[1].count;
  return columns > 0 ? columns + 3 : 0;
}

static starsolve_status make_constants(const starsolve_matrix *matrix, int32_t count,
                                       ss_null_space *space) {
  const ss_layout rows = matrix->rows;
  *space = (ss_null_space){count, NULL};
  const starsolve_status status =
      SS_ALLOCATE(space->values, rows.own * count, ss_scalar_size(matrix->scalar), true);
  for (int64_t i = 0; !status && i < rows.own; i++)
    ss_scalar_store(matrix->scalar, space->values, (rows.first + i) % count * rows.own + i,
                    (ss_number){1, 0});
  return ss_null_space_orthonormalize(matrix, status, space);
}

static starsolve_status refuse(bool of_adjoint, double share) {
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the declared null space is not one: %s shrinks it only to %.2g of what it makes "
                  "of a random vector; declare vectors that it annihilates, or none",
                  of_adjoint ? "the adjoint of A" : "A", share);
}

/* A side that is not declared takes the other's basis if that is null there too. This also finds
 * the symmetry of a matrix that was not declared Hermitian. */
static starsolve_status test_sides(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                   ss_projectors *projectors) {
  const double tolerance = sqrt(ss_scalar_epsilon(matrix->scalar));
  const ss_projectors tried = {projectors->right ? projectors->right : projectors->left,
                               projectors->left ? projectors->left : projectors->right};
  double shares[2];
  SS_CHECK(ss_probe_null_spaces(matrix, map, queue, tried.right, tried.left, shares));
  if (projectors->right && shares[0] > tolerance)
    return refuse(false, shares[0]);
  if (projectors->left && shares[1] > tolerance)
    return refuse(true, shares[1]);
  *projectors = (ss_projectors){shares[0] > tolerance ? NULL : tried.right,
                                shares[1] > tolerance ? NULL : tried.left};
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_projectors_open(const starsolve_matrix *matrix, const ss_options *options,
                                    ss_map *map, ss_queue queue, ss_projectors *projectors) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_null_space constants = {0};
  const int32_t count = count_constants(matrix, options);
  if (count > 0)
    SS_TRY(make_constants(matrix, count, &constants));
  const ss_null_space right = constants.count > 0 ? constants : matrix->null_spaces[0];
  if (right.count > 0)
    SS_TRY(ss_projector_create(matrix, queue, &map->rows, right, &projectors->right));
  if (matrix->null_spaces[1].count > 0)
    SS_TRY(
        ss_projector_create(matrix, queue, &map->rows, matrix->null_spaces[1], &projectors->left));
  if (projectors->right || projectors->left)
    SS_TRY(test_sides(matrix, map, queue, projectors));
done:
  ss_free(constants.values);
  return status;
}

void ss_projectors_close(ss_projectors *projectors) {
  if (projectors->left != projectors->right)
    ss_projector_destroy(projectors->left);
  ss_projector_destroy(projectors->right);
  *projectors = (ss_projectors){0};
}

typedef struct {
  ss_map map;
  ss_map *inner; /* may be NULL */
  ss_projectors projectors;
  ss_column work;
} projected;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const projected *self = (const projected *)map;
  const ss_column *in_range = self->inner ? &self->work : y;
  (void)dots;
  for (int32_t b = 0; b < map->rows.blocks; b++)
    SS_CHECK(ss_span_copy_submit(ss_queue_for(queue, b), x->scalar, ss_cut_rows(&map->rows, b),
                                 x->spans[b], in_range->spans[b]));
  SS_CHECK(ss_projector_submit(self->projectors.left, queue, in_range));
  if (self->inner)
    SS_CHECK(self->inner->apply(self->inner, queue, in_range, y, NULL));
  else if (self->projectors.right == self->projectors.left)
    return STARSOLVE_SUCCESS;
  return ss_projector_submit(self->projectors.right, queue, y);
}

static void close_projected(ss_map *map) {
  projected *self = (projected *)map;
  ss_column_destroy(&self->work);
  ss_free(self);
}

starsolve_status ss_projectors_wrap(const starsolve_matrix *matrix, const ss_cut *cut,
                                    ss_projectors projectors, ss_map *inner, ss_map **map) {
  const ss_map start = {.apply = apply, .close = close_projected, .varies = inner && inner->varies};
  if (!projectors.right && !projectors.left)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_precond_create_map(matrix->context, cut, sizeof(projected), start, map));
  projected *self = (projected *)*map;
  self->inner = inner;
  self->projectors = projectors;
  self->work = ss_column_create(matrix->context->pool, matrix->scalar, cut);
  return STARSOLVE_SUCCESS;
}
