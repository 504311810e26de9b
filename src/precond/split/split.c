/* A field split for the saddle-point matrix K = [A B1; B2 C], from its block factorization with the
 * Schur complement S = C - B2 A^-1 B1 (Murphy, Golub and Wathen). M1 and M2 approximate the
 * inverses of A and S. A general method gets the inverse of the upper triangular factor:
 *
 *   y2 = M2 x2,  y1 = M1 (x1 - B1 y2).
 *
 * MINRES gets that of L diag(|A|, |S|) L^H, which is positive definite (Gill, Murray, Ponceleon and
 * Saunders). It is the same, after x2 = x2 - B2 M1 x1. With multigrid the second cycle starts from
 * the result of the first, as in symmetric block Gauss-Seidel. That turns M1 into 2 M1 - M1 A M1 on
 * the diagonal, which is definite because the cycle converges.
 *
 * For Stokes flow S is spectrally equivalent to the pressure's mass matrix over the viscosity
 * (Silvester and Wathen), and so to the diagonal of C - B2 diag(A)^-1 B1. Where A is itself near
 * its diagonal, as in Darcy flow, S is near the whole of that matrix, which is a Laplacian. */
#include "codelets/vector/vector.h"
#include "src/comm/forest/scatter.h"
#include "src/precond/multigrid/cycle.h"
#include "src/precond/split/fields.h"

extern const ss_precond ss_amg_precond, ss_jacobi_precond;

enum { SCHUR_AUTO, SCHUR_DIAGONAL, SCHUR_PRODUCT, SCHUR_BLOCK };

static const char *first_precond_name(int32_t value) {
  const ss_precond *precond = ss_precond_of(value);
  const bool serves = precond && precond->open && !precond->is_never_inner &&
                      precond->needs != SS_NEEDS_DISCRETIZATION &&
                      precond->needs != SS_NEEDS_DIAGONAL_BLOCKS;
  return serves || !ss_options_precond_name(value) ? ss_options_precond_name(value) : "";
}

static const ss_option precond_option = {"split_precond", NULL, "amg",
                                         "what precond=field_split applies to the first field",
                                         .word = first_precond_name};
static const ss_option schur_option = {"split_schur", "auto|diagonal|product|block", "auto",
                                       "how precond=field_split approximates the Schur complement",
                                       .before = NULL};

typedef struct {
  starsolve_matrix *matrix, *coupling; /* A or S, times `sign`; and B1 or B2, if that is used */
  ss_map *product, *coupling_product, *inverse;
  double sign;         /* of the diagonal of A or S */
  ss_scatter *scatter; /* its leaves are the field's unknowns */
  ss_column x, y, work;
} field;

typedef struct {
  ss_map map;
  field fields[2];
  bool definite, corrects; /* the second application of M1 goes on from the first */
} split;

/* own x = scale own x - weight B other y. */
static starsolve_status subtract_coupling(const field *own, const field *other, ss_queue queue,
                                          double scale, double weight) {
  ss_map *coupling = own->coupling_product;
  SS_CHECK(coupling->apply(coupling, queue, &other->y, &own->work, NULL));
  return ss_level_axpby(queue, -weight, &own->work, scale, &own->x);
}

static starsolve_status invert(const field *own, ss_queue queue) {
  return own->inverse->apply(own->inverse, queue, &own->x, &own->y, NULL);
}

/* y = y + M (x - A y). */
static starsolve_status correct(const field *own, ss_queue queue) {
  SS_CHECK(own->product->apply(own->product, queue, &own->y, &own->work, NULL));
  SS_CHECK(ss_level_axpby(queue, -1, &own->work, 1, &own->x));
  SS_CHECK(own->inverse->apply(own->inverse, queue, &own->x, &own->work, NULL));
  return ss_level_axpby(queue, 1, &own->work, 1, &own->y);
}

/* A scatter leaves alone what it does not write, even an empty block, so its target needs a value.
 */
static starsolve_status clear(const ss_column *y, ss_queue queue) {
  for (int32_t b = 0; b < y->cut.blocks; b++)
    SS_CHECK(ss_span_fill_submit(ss_queue_for(queue, b), y->scalar, ss_cut_rows(&y->cut, b),
                                 (ss_number){0, 0}, y->spans[b]));
  return STARSOLVE_SUCCESS;
}

static starsolve_status move(const field *own, ss_queue queue, ss_direction direction,
                             const ss_column *source, const ss_column *target) {
  SS_CHECK(ss_scatter_begin(own->scatter, queue, direction, STARSOLVE_OP_REPLACE, source, target));
  return ss_scatter_end(own->scatter, queue);
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const split *self = (const split *)map;
  const field *first = &self->fields[0], *second = &self->fields[1];
  (void)dots;
  SS_CHECK(move(first, queue, SS_TO_LEAVES, x, &first->x));
  SS_CHECK(move(second, queue, SS_TO_LEAVES, x, &second->x));
  if (self->definite) {
    SS_CHECK(invert(first, queue));
    SS_CHECK(subtract_coupling(second, first, queue, 1, first->sign));
  } else if (second->sign < 0) {
    SS_CHECK(ss_level_axpby(queue, -1, &second->x, 0, &second->x));
  }
  SS_CHECK(invert(second, queue));
  SS_CHECK(subtract_coupling(first, second, queue, self->definite ? 1 : first->sign, first->sign));
  SS_CHECK(self->corrects ? correct(first, queue) : invert(first, queue));
  SS_CHECK(clear(y, queue));
  SS_CHECK(move(first, queue, SS_TO_ROOTS, &first->y, y));
  return move(second, queue, SS_TO_ROOTS, &second->y, y);
}

static void close_split(ss_map *map) {
  for (field *own = ((split *)map)->fields; own < ((split *)map)->fields + 2; own++) {
    ss_scatter_close(own->scatter);
    ss_column_destroy(&own->x);
    ss_column_destroy(&own->y);
    ss_column_destroy(&own->work);
    ss_map_close(own->inverse);
    ss_map_close(own->product);
    ss_map_close(own->coupling_product);
    starsolve_matrix_destroy(own->matrix);
    starsolve_matrix_destroy(own->coupling);
  }
  ss_free(map);
}

/* The mean, over the rows of A that B1 couples, of the row's sum over its diagonal entry, is near 0
 * for a stiffness matrix and at least near 1 for a mass matrix. */
static bool is_near_diagonal(const ss_fields *fields) {
  const ss_host_csr *rows = &fields->rows;
  double totals[2] = {0, 0}; /* of those ratios, and of the rows */
  for (int32_t i = 0; i < rows->rows; i++) {
    const double diagonal = ss_diagonal_entry(rows, i).real;
    double sum = 0, coupling = 0;
    for (int32_t p = rows->start[i]; p < rows->start[i + 1]; p++) {
      const ss_number entry = ss_scalar_load(rows->scalar, rows->values, p);
      if (ss_field_of(fields, rows->index[p]) == 0)
        sum += entry.real;
      else
        coupling += fabs(entry.real) + fabs(entry.imaginary);
    }
    if (ss_field_of(fields, i) == 0 && coupling > 0 && diagonal != 0) {
      totals[0] += sum / diagonal;
      totals[1]++;
    }
  }
  ss_ranks_all_reduce(fields->matrix->context, SS_REDUCE_SUM, totals, 2);
  return totals[0] > 0.25 * totals[1];
}

/* Negates the field's matrix if most of its diagonal is negative. */
static starsolve_status make_positive(field *own) {
  ss_held_rows held;
  int64_t votes = 0;
  ss_rows_hold(own->matrix, true, &held);
  ss_host_csr rows = held.block.inner->host;
  rows.values = (void *)held.values[0];
  for (int32_t i = 0; i < rows.rows; i++) {
    const double entry = ss_diagonal_entry(&rows, i).real;
    votes += (entry > 0) - (entry < 0);
  }
  ss_rows_release(&held);
  own->sign = ss_ranks_combine(own->matrix->context, SS_REDUCE_SUM, votes) < 0 ? -1 : 1;
  return own->sign < 0 ? starsolve_matrix_scale(own->matrix, -1, 0) : STARSOLVE_SUCCESS;
}

static starsolve_status open_product(const ss_precond_request *request,
                                     const starsolve_matrix *matrix, ss_map **map) {
  const ss_map_use use = {SS_PLAIN, request->queue.place, request->map->rows.blocks, 1};
  return matrix->kind->open(matrix, use, map);
}

static starsolve_status open_scatter(const ss_precond_request *request, const ss_fields *fields,
                                     int32_t which, field *own) {
  const starsolve_matrix *matrix = request->matrix;
  int64_t *rows = NULL;
  starsolve_status status = SS_NEW(rows, fields->layouts[which].own);
  for (int32_t i = 0, k = 0; !status && i < matrix->rows.own; i++)
    if (ss_field_of(fields, i) == which)
      rows[k++] = matrix->rows.first + i;
  status =
      ss_scatter_open_ghosts(matrix->context, status, rows, matrix->scalar, request->queue.place,
                             &request->map->rows, &own->product->rows, &own->scatter);
  ss_free(rows);
  return status;
}

/* All of a field but its inverse, once it has its matrix. */
static starsolve_status prepare(const ss_precond_request *request, const ss_fields *fields,
                                int32_t which, field *own) {
  ss_column *columns[] = {&own->x, &own->y, &own->work};
  SS_CHECK(make_positive(own));
  SS_CHECK(open_product(request, own->matrix, &own->product));
  for (int32_t k = 0; k < SS_LENGTH(columns); k++)
    *columns[k] =
        ss_column_create(own->matrix->context->pool, own->matrix->scalar, &own->product->rows);
  for (int32_t k = 0; k < SS_LENGTH(columns); k++)
    SS_CHECK(ss_precond_wait(request, clear(columns[k], request->queue)));
  if (which == 0 || request->definite) {
    SS_CHECK(ss_fields_extract(fields, which, !which, &own->coupling));
    SS_CHECK(open_product(request, own->coupling, &own->coupling_product));
  }
  return open_scatter(request, fields, which, own);
}

/* Settles `schur` if it is auto. */
static starsolve_status cut_matrix(const ss_precond_request *request, int32_t *schur, split *self) {
  field *first = &self->fields[0], *second = &self->fields[1];
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_fields fields;
  SS_TRY(ss_fields_find(request, &fields));
  if (*schur == SCHUR_AUTO)
    *schur = is_near_diagonal(&fields) ? SCHUR_PRODUCT : SCHUR_DIAGONAL;
  SS_TRY(ss_fields_extract(&fields, 0, 0, &first->matrix));
  SS_TRY(ss_fields_restrict_modes(&fields, request->options->point_size, first->matrix));
  SS_TRY(*schur == SCHUR_BLOCK ? ss_fields_extract(&fields, 1, 1, &second->matrix)
                               : ss_fields_schur(&fields, &second->matrix));
  second->matrix->modes.point_size = 1;
  SS_TRY(prepare(request, &fields, 0, first));
  SS_TRY(prepare(request, &fields, 1, second));
done:
  ss_fields_free(&fields);
  return status;
}

static starsolve_status open_inverse(const ss_precond_request *request, const ss_precond *precond,
                                     const char *name, ss_precond_stats *stats, field *own) {
  const ss_precond_request inner = {.matrix = own->matrix,
                                    .map = own->product,
                                    .options = request->options,
                                    .queue = request->queue,
                                    .definite = request->definite || own->matrix->hermitian,
                                    .may_be_singular = true};
  const starsolve_status status = ss_precond_open(precond, &inner, stats, &own->inverse);
  return status ? SS_ERROR(status, "in the %s of precond=field_split, in its own numbering: %s",
                           name, starsolve_error_detail())
                : status;
}

static starsolve_status open_split(const ss_precond_request *request, ss_precond_stats *stats,
                                   ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_precond *of_first =
      ss_precond_of((int32_t)ss_option_value(request->options, &precond_option));
  int32_t schur = (int32_t)ss_option_value(request->options, &schur_option);
  const ss_map start = {.apply = apply, .close = close_split};
  ss_precond_stats of_second;
  double norm = 0;
  SS_CHECK(ss_precond_create_map(matrix->context, &request->map->rows, sizeof(split), start, map));
  split *self = (split *)*map;
  self->definite = request->definite;
  self->corrects = request->definite && of_first == &ss_amg_precond;
  SS_CHECK(matrix->kind->norm(matrix, &norm)); /* names an entry that is not finite */
  SS_CHECK(cut_matrix(request, &schur, self));
  SS_CHECK(open_inverse(request, of_first, "first field", stats, &self->fields[0]));
  return open_inverse(request, schur == SCHUR_DIAGONAL ? &ss_jacobi_precond : &ss_amg_precond,
                      "Schur complement", &of_second, &self->fields[1]);
}

/* The blocks, and multigrid for them. */
static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  return matrix->bytes + ss_amg_precond.bytes(matrix, options) +
         3 * ss_precond_vector_bytes(matrix);
}

const ss_precond ss_field_split_precond = {
    .name = "field_split",
    .options = {&ss_split_components_option, &ss_split_rows_option, &precond_option, &schur_option},
    .needs = SS_NEEDS_SPARSE_MATRIX,
    .open = open_split,
    .bytes = bytes,
    .implies = SS_IMPLIES_INDEFINITE_SYSTEM,
    .fills_device = true,
    .is_never_inner = true,
};
