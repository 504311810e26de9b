/* Bad input, no compiler, and no memory. On several ranks, the last one alone is at fault. */
#include "src/base/memory.h"
#include "tests/operator/box.h"

static const box plate = {STARSOLVE_CELL_QUADRILATERAL, {4, 4, 1}, 0.06, false};
static space scalars, nodes;
static starsolve_field geometry;
static bool is_last;

#define REFUSED(call, words) all_fail(call, STARSOLVE_ERROR_ARGUMENT, words, "refused: %s", words)

static starsolve_status try_operator(starsolve_function *function, int64_t count,
                                     const starsolve_field *fields, const char *options) {
  starsolve_matrix *op = NULL;
  const starsolve_status status =
      starsolve_operator_create(function, STARSOLVE_F64, count, fields, options, &op);
  starsolve_matrix_destroy(op);
  starsolve_function_destroy(function);
  return status;
}

static starsolve_status try_builtin(const char *name, int64_t count, const starsolve_field *fields,
                                    const char *options) {
  starsolve_function *function = NULL;
  MUST(starsolve_function_create_builtin(context, name, &function));
  return try_operator(function, count, fields, options);
}

static void check_restrictions(void) {
  starsolve_restriction *r = NULL;
  const int32_t beyond[] = {0, 1, 1, is_last ? 3 * ranks : 2}, negative[] = {0, 1, -is_last, 2};
  REFUSED(starsolve_restriction_create(context, 2, 2, 1, 1, 3, beyond, 0, &r),
          "node 1 of cell 1 is");
  REFUSED(starsolve_restriction_create(context, 2, 2, 1, 1, 3, negative, 0, &r),
          "node 0 of cell 1 is -1");
  REFUSED(starsolve_restriction_create(context, 1, 2, 2, 3 * ranks - 1, 3, beyond, 0, &r),
          "must be from 0 to 0");
  REFUSED(starsolve_restriction_create(context, 1, 2, 2, INT64_MAX, 3, beyond, 0, &r),
          "rows apart");
  REFUSED(starsolve_restriction_create(context, 1, 2, 1, 1, 3, is_last ? NULL : beyond, 0, &r),
          "offsets is NULL");
  REFUSED(starsolve_restriction_create(context, is_last ? -1 : 1, 2, 1, 1, 3, beyond, 0, &r),
          "-1 cells");
  REFUSED(starsolve_restriction_create_strided(context, 2, 3, 2, 6, 1, 3 - is_last, &r),
          "a row of its own");
  REFUSED(starsolve_restriction_create_constrained(scalars.restriction, is_last, (int32_t[]){81}, 0,
                                                   &r),
          "on row 81");
  REFUSED(starsolve_restriction_create_oriented(nodes.restriction, (int8_t[64]){1, 1}, &r),
          "node 2 of cell 0 is 0");
}

static void check_bases_and_functions(void) {
  starsolve_basis *b = NULL;
  starsolve_function *f = NULL;
  const starsolve_argument many[17] = {{"u", STARSOLVE_VALUE, 1}, {NULL, STARSOLVE_MEASURE, 1}};
  all_fail(
      starsolve_basis_create_lagrange(context, STARSOLVE_CELL_TRIANGLE, 5, STARSOLVE_GAUSS, 6, &b),
      STARSOLVE_ERROR_UNSUPPORTED, "1 to 4, not 5", "a degree that is too high");
  REFUSED(
      starsolve_basis_create_lagrange(context, STARSOLVE_CELL_LINE, 2, STARSOLVE_LOBATTO, 1, &b),
      "2 to 20 points");
  all_fail(starsolve_basis_create_tables(context, STARSOLVE_H1, 1, 1, 1, (double[]){1},
                                         (double[]){NAN}, (double[]){2}, &b),
           STARSOLVE_ERROR_NOT_FINITE, "derivatives[0]", "NaN in a table");
  all_fail(starsolve_function_create_builtin(context, "difusion", &f), STARSOLVE_ERROR_OPTION,
           "diffusion", "a mistyped function");
  REFUSED(starsolve_function_create(context, "f", "", NULL, 17, many, 1, many, 0, &f),
          "16 inputs, not 17");
  REFUSED(starsolve_function_create(context, "f", "", NULL, 1, many, 2, many, 0, &f),
          "can only be an input");
  REFUSED(starsolve_function_create(context, "f g", "", NULL, 1, many, 1, many, 0, &f),
          "'f g' is not a name");
  REFUSED(starsolve_function_create(context, "f", "\n # include \"k.h\"", NULL, 1, many, 1, many, 0,
                                    &f),
          "f:2: a point function cannot include");
}

POINT_FUNCTION(twice, out[0][0] = 2 * in[0][0] * in[1][0];);
POINT_FUNCTION(skew, out[0][0] = in[0][1], out[0][1] = -in[0][0];);

static starsolve_function *user_function(const char *source, starsolve_point_callback callback,
                                         starsolve_evaluation evaluation, int64_t size) {
  const starsolve_argument arguments[] = {{"u", evaluation, size}, {NULL, STARSOLVE_MEASURE, 1}};
  starsolve_function *function = NULL;
  MUST(starsolve_function_create(context, callback == skew ? "skew" : "twice", source, callback, 2,
                                 arguments, 1, arguments, STARSOLVE_FUNCTION_SYMMETRIC, &function));
  return function;
}

static void check_fields(void) {
  space other = make_space(
      &plate, (space){.degree = 2, .components = 1, .quadrature = STARSOLVE_LOBATTO, .points = 3});
  const starsolve_field u = field_of("u", &scalars, NULL);
  const starsolve_field good[] = {u, geometry, field_of("w", &scalars, NULL)};
  REFUSED(try_builtin("mass", 1, good, NULL), "needs a field 'geometry'");
  REFUSED(try_builtin("mass", 2 + is_last, good, NULL), "no use for a field 'w'");
  REFUSED(try_builtin("elasticity", 2, good, NULL), "not 1 and 2");
  REFUSED(try_builtin("boundary_mass", 2, good, NULL), "faces of cells");
  REFUSED(try_builtin("mass", 2, (starsolve_field[]){u, u}, NULL), "'u' is given twice");
  REFUSED(try_builtin("mass", 2, (starsolve_field[]){field_of("u", &other, NULL), geometry}, NULL),
          "different quadrature");
  REFUSED(try_builtin("mass", 2,
                      (starsolve_field[]){{"u", scalars.restriction, nodes.basis, NULL}, geometry},
                      NULL),
          "9 nodes in its restriction, but 4");
  REFUSED(try_builtin(
              "mass", 3,
              (starsolve_field[]){u, geometry, field_of("coefficient", &scalars, geometry.vector)},
              NULL),
          "in the field 'coefficient'");
  REFUSED(try_operator(user_function(NULL, twice, STARSOLVE_GRADIENT, 3), 2, good, NULL),
          "3 numbers for the gradient of 'u'");
  REFUSED(try_operator(user_function(NULL, twice, STARSOLVE_CURL, 1), 2, good, NULL), "no curl");
  REFUSED(try_builtin("mass", 2, good, "geometry=affine"),
          "cell 0 (counting from 0) is not affine");
  free_space(&other);
}

static void check_calls(void) {
  starsolve_vector *x = rough_vector(STARSOLVE_F64, 0, scalars.rows),
                   *k = rough_vector(STARSOLVE_F64, 0, scalars.rows);
  const starsolve_field fields[] = {field_of("u", &scalars, NULL), geometry,
                                    field_of("coefficient", &scalars, k)};
  starsolve_matrix *op = make_builtin("mass", STARSOLVE_F64, 3, fields, "kernel=interpreted"),
                   *made = NULL, *entries = NULL;
  REFUSED(starsolve_operator_apply(op, x, x), "must not overlap");
  REFUSED(starsolve_operator_apply(op, x, k), "'coefficient' overlaps");
  REFUSED(starsolve_matrix_apply(op, x, k), "'coefficient' overlaps");
  REFUSED(starsolve_operator_apply(op, is_last ? NULL : k, x), "x is NULL");
  REFUSED(starsolve_operator_apply_add(op, geometry.vector, x), "x ");
  REFUSED(starsolve_operator_get_diagonal(op, 0, x), "blocks of 0");
  REFUSED(starsolve_operator_set_parameters(op, is_last ? 257 : 0, (double[257]){0}), "not 257");
  starsolve_matrix *parts[] = {
      op, make_builtin("mass", STARSOLVE_F64, 2,
                       (starsolve_field[]){field_of("u", &nodes, NULL), geometry},
                       "kernel=interpreted")};
  REFUSED(starsolve_operator_create_sum(2, parts, &made), "has other rows");
  starsolve_function *function = user_function(skew_source, skew, STARSOLVE_GRADIENT, 2);
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 2, fields, "kernel=interpreted", &made));
  all_fail(starsolve_operator_assemble(made, &entries), STARSOLVE_ERROR_NOT_SYMMETRIC,
           "its transpose", "a false claim of symmetry");
  starsolve_function_destroy(function);
  starsolve_matrix_destroy(made), starsolve_matrix_destroy(op), starsolve_matrix_destroy(parts[1]);
  starsolve_vector_destroy(x), starsolve_vector_destroy(k);
}

/* Two unit squares on each rank, the second with these corners on the last. */
static starsolve_status try_cell(const double corners[8]) {
  double x[16] = {0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 1, 0, 0, 1, 1, 1};
  starsolve_restriction *r = NULL;
  if (is_last)
    memcpy(x + 8, corners, 8 * sizeof *x);
  MUST(starsolve_restriction_create_strided(context, 2, 4, 2, 8, 2, 1, &r));
  starsolve_vector *vector = make_vector(STARSOLVE_F64, 16, x);
  const starsolve_field fields[] = {{"u", r, nodes.basis, NULL},
                                    {"geometry", r, nodes.basis, vector}};
  const starsolve_status status = try_builtin("diffusion", 2, fields, "kernel=interpreted");
  starsolve_vector_destroy(vector);
  starsolve_restriction_destroy(r);
  return status;
}

static void check_cells(void) {
  REFUSED(try_cell((double[]){0, 0, 1, 0, 1, 1, 0, 1}), "cell 1 (counting from 0) is tangled");
  REFUSED(try_cell((double[]){0, 0, 1, 0, 0, 1, 0.48, 0.48}),
          "cell 1 (counting from 0) is tangled");
  REFUSED(try_cell((double[]){0.1, 0.3, 0.2, 0.6, 0.3, 0.9, 0.7, 2.1}),
          "cell 1 (counting from 0) is degenerate");
  REFUSED(try_cell((double[8]){0}), "cell 1 (counting from 0) is degenerate");
  all_fail(try_cell((double[]){0, 0, 1, 0, 0, 1, 1, NAN}), STARSOLVE_ERROR_NOT_FINITE, "cell 1",
           "a coordinate that is NaN");
  all_ok(!try_cell((double[]){1, 0, 0, 0, 1, 1, 0, 1.5}),
         "a cell of the other orientation is taken");
  all_ok(!try_cell((double[]){0, 0, 1, 0, 0, 1, 0, 1}), "so is one with a collapsed edge");
  all_ok(!try_cell((double[]){1, 1, 2, 1, 1, 1 + 1e-9, 2, 1 + 2e-9}), "and a very thin one");
}

static void check_compilers(void) {
  static const char broken[] =
      "void twice(const starsolve_real *p, const starsolve_real *const *in,\n"
      "           starsolve_real *const *out) {\n"
      "  out[0][0] = 2 * unheard_of;\n"
      "}\n";
  const starsolve_field fields[] = {field_of("u", &scalars, NULL), geometry};
  for (int32_t on_gpu = 0; on_gpu <= has_gpu(); on_gpu++) {
    const char *device = on_gpu ? "device=cuda" : "device=cpu";
    REFUSED(try_operator(user_function(broken, twice, STARSOLVE_VALUE, 1), 2, fields, device),
            on_gpu ? "twice(3)" : "twice:3:");
    all_ok(strstr(starsolve_error_detail(), "unheard_of"), "with the compiler's own words");
    REFUSED(try_operator(user_function("int other;", NULL, STARSOLVE_VALUE, 1), 2, fields, device),
            "twice");
  }

  starsolve_vector *ones = make_vector(STARSOLVE_F64, scalars.rows, NULL);
  starsolve_function *function = user_function(twice_source, NULL, STARSOLVE_VALUE, 1);
  starsolve_matrix *op = NULL;
  MUST(starsolve_vector_fill(ones, 1, 0));
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 2, fields, "kernel=interpreted", &op));
  all_ok(relative(energy(ones, op, ones), 2) < 1e-14,
         "the interpreter compiles a function that has no callback");
  starsolve_function_destroy(function), starsolve_matrix_destroy(op);

  setenv("STARSOLVE_CC", "", 1);
  setenv("STARSOLVE_CACHE", "", 1);
  op = make_builtin("helmholtz", STARSOLVE_F64, 2, fields, "device=cpu");
  all_ok(relative(energy(ones, op, ones), 1) < 1e-13 && stat_of(op, "cells.interpreted") == 16,
         "without a compiler, a built-in function runs");
  starsolve_matrix_destroy(op);
  function = user_function(twice_source, twice, STARSOLVE_VALUE, 1);
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 2, fields, "device=cpu", &op));
  all_ok(relative(energy(ones, op, ones), 2) < 1e-14, "and so does a callback");
  all_fail(try_operator(function, 2, fields, "device=cpu kernel=generated"),
           STARSOLVE_ERROR_UNSUPPORTED, "compiler", "unless a kernel is demanded");
  all_fail(try_operator(user_function(twice_source, NULL, STARSOLVE_VALUE, 1), 2, fields,
                        "device=cpu geometry=recomputed"),
           STARSOLVE_ERROR_UNSUPPORTED, "needs a callback", "source alone cannot run");
  starsolve_matrix_destroy(op);
  starsolve_vector_destroy(ones);
}

/* From nothing but arrays to x . A x. Calls that are not collective come before the countdown. */
static starsolve_status attempt(int64_t turn, const int64_t *offsets, starsolve_vector *x,
                                starsolve_vector *y) {
  const int64_t cells = first_cell(&plate, rank + 1) - first_cell(&plate, rank);
  starsolve_restriction *r = NULL, *fixed = NULL;
  starsolve_basis *basis = NULL;
  starsolve_function *function = NULL;
  starsolve_matrix *ops[5] = {NULL};
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_memory_fail_after(ranks == 1 ? turn : 0);
  SS_TRY(starsolve_basis_create_lagrange(context, plate.cell, 2, STARSOLVE_GAUSS, 3, &basis));
  SS_TRY(starsolve_function_create_builtin(context, "diffusion", &function));
  if (ranks > 1 && is_last)
    ss_memory_fail_after(turn);
  SS_TRY(starsolve_restriction_create(context, cells, 9, 1, 1, scalars.rows, offsets,
                                      STARSOLVE_INDEX64, &r));
  SS_TRY(starsolve_restriction_create_constrained(r, 2, (int32_t[]){0, 80}, 0, &fixed));
  const starsolve_field fields[] = {
      {"u", fixed, basis, NULL}, geometry, {"coefficient", r, basis, x}};
  SS_TRY(starsolve_operator_create(function, STARSOLVE_F64, 3, fields,
                                   "kernel=interpreted blocks=2", &ops[0]));
  SS_TRY(starsolve_operator_create_sum(1, ops, &ops[1]));
  SS_TRY(starsolve_operator_get_diagonal(ops[1], 1, y));
  SS_TRY(starsolve_operator_assemble(ops[1], &ops[2]));
  SS_TRY(starsolve_operator_create_transfer(fields, fields, STARSOLVE_F64, "kernel=interpreted",
                                            &ops[3], &ops[4]));
  SS_TRY(starsolve_operator_apply(ops[1], x, y));
done:
  for (int32_t k = 0; k < 5; k++)
    starsolve_matrix_destroy(ops[k]);
  starsolve_restriction_destroy(r), starsolve_restriction_destroy(fixed);
  starsolve_basis_destroy(basis);
  starsolve_function_destroy(function);
  return status;
}

static void check_allocation(void) {
  const int64_t *offsets = scalars.numbers + 9 * first_cell(&plate, rank);
  starsolve_vector *x = rough_vector(STARSOLVE_F64, scalars.first, scalars.rows),
                   *y = make_vector(STARSOLVE_F64, scalars.rows, NULL);
  MUST(attempt(0, offsets, x, y));
  const double expected = dot(x, y);
  int64_t turn = 0, faults = 0, refusals = 0;
  for (double reached = 1; reached > 0;) {
    const starsolve_status status = attempt(turn += ranks == 1 ? 1 : 3, offsets, x, y);
    reached = ss_memory_fail_after(0) <= 0 && is_last;
    ranks_sum(&reached, 1);
    refusals += status == STARSOLVE_ERROR_MEMORY;
    if (status ? status != STARSOLVE_ERROR_MEMORY : dot(x, y) != expected) {
      tap_note("allocation %lld: %s", (long long)turn, status ? starsolve_error_detail() : "wrong");
      faults++;
    }
  }
  all_ok(faults == 0 && refusals > 50, "%lld allocations were refused in turn",
         (long long)refusals);
  starsolve_vector_destroy(x), starsolve_vector_destroy(y);
}

int main(void) {
  ranks_begin();
  const int64_t live = ss_memory_live_count();
  context = ranks_context(NULL);
  is_last = rank == ranks - 1;
  scalars = make_space(
      &plate, (space){.degree = 2, .components = 1, .quadrature = STARSOLVE_GAUSS, .points = 3});
  nodes = make_space(&plate, like(&scalars, 1, 2));
  geometry = field_of("geometry", &nodes, make_coordinates(&plate, &nodes));
  check_restrictions();
  check_bases_and_functions();
  check_fields();
  check_calls();
  check_cells();
  check_compilers();
  check_allocation();
  free_space(&scalars), free_space(&nodes);
  starsolve_vector_destroy(geometry.vector);
  starsolve_context_destroy(context);
  all_ok(ss_memory_live_count() == live, "nothing has leaked");
  return ranks_finish();
}
