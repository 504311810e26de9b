/* The elementwise operations: scale, axpy, axpby, waxpy, maxpy, multiply and divide. None
 * communicates. */
#include "src/base/memory.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
  const char *name;
  const starsolve_vector *vector;
  ss_number a;
} term;

static const ss_number one = {1, 0};

static starsolve_status check_result(const starsolve_vector *result, const char *name) {
  SS_CHECK(ss_vector_check_numbers(result, name));
  return ss_vector_check_free(result, name, true);
}

static starsolve_status add_operand(term input, const starsolve_vector *result,
                                    ss_locality *locality) {
  if (!input.vector)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the vector %s is NULL", input.name);
  SS_CHECK(ss_vector_check_operand(input.vector, input.name, result));
  SS_CHECK(ss_vector_check_imaginary(result, input.a));
  if (input.a.real != 0 || input.a.imaginary != 0)
    ss_locality_add(locality, input.vector, STARPU_R);
  return STARSOLVE_SUCCESS;
}

/* w = a x + b y. */
static starsolve_status combine(term x, term y, starsolve_vector *w, const char *name) {
  ss_locality locality = {0};
  SS_CHECK(check_result(w, name));
  SS_CHECK(add_operand(x, w, &locality));
  SS_CHECK(add_operand(y, w, &locality));
  ss_locality_add(&locality, w, STARPU_W);
  const ss_panel panels[] = {ss_vector_panel(x.vector), ss_vector_panel(y.vector)};
  return ss_panel_combine_submit(ss_locality_queue(&locality, w->context), ss_vector_extent(w), 2,
                                 (ss_number[]){x.a, y.a}, panels, ss_vector_panel(w));
}

starsolve_status starsolve_vector_scale(starsolve_vector *y, double a_real, double a_imaginary) {
  SS_REQUIRE(y);
  return combine((term){"y", y, {a_real, a_imaginary}}, (term){"y", y, {0, 0}}, y, "y");
}

starsolve_status starsolve_vector_axpy(starsolve_vector *y, double a_real, double a_imaginary,
                                       const starsolve_vector *x) {
  SS_REQUIRE(y);
  return combine((term){"x", x, {a_real, a_imaginary}}, (term){"y", y, one}, y, "y");
}

starsolve_status starsolve_vector_axpby(starsolve_vector *y, double a_real, double a_imaginary,
                                        const starsolve_vector *x, double b_real,
                                        double b_imaginary) {
  SS_REQUIRE(y);
  return combine((term){"x", x, {a_real, a_imaginary}}, (term){"y", y, {b_real, b_imaginary}}, y,
                 "y");
}

starsolve_status starsolve_vector_waxpy(const starsolve_vector *x, double a_real,
                                        double a_imaginary, const starsolve_vector *y,
                                        starsolve_vector *w) {
  SS_REQUIRE(w);
  return combine((term){"x", x, {a_real, a_imaginary}}, (term){"y", y, one}, w, "w");
}

static ss_number coefficient(const starsolve_vector *y, const double *a, int64_t k) {
  return ss_scalar_load(ss_scalar_is_complex(y->scalar) ? STARSOLVE_C64 : STARSOLVE_F64, a, k);
}

/* y += sum of a(k) x(k). Terms that are y itself add to its coefficient, since a later task would
 * see y changed. */
static starsolve_status add_terms(ss_queue queue, starsolve_vector *y, int64_t count,
                                  const double *a, starsolve_vector *const *x) {
  ss_number factors[SS_MOST_TERMS] = {one};
  ss_panel panels[SS_MOST_TERMS] = {ss_vector_panel(y)};
  for (int64_t k = 0; k < count; k++)
    if (ss_vectors_coincide(x[k], y)) {
      factors[0].real += coefficient(y, a, k).real;
      factors[0].imaginary += coefficient(y, a, k).imaginary;
    }
  for (int64_t k = 0; k < count; factors[0] = one) {
    int32_t terms = 1;
    for (; k < count && terms < SS_MOST_TERMS; k++)
      if (!ss_vectors_coincide(x[k], y)) {
        factors[terms] = coefficient(y, a, k);
        panels[terms++] = ss_vector_panel(x[k]);
      }
    SS_CHECK(
        ss_panel_combine_submit(queue, ss_vector_extent(y), terms, factors, panels, panels[0]));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_maxpy(starsolve_vector *y, int64_t count, const double *a,
                                        starsolve_vector *const *x) {
  SS_REQUIRE(y);
  SS_CHECK(check_result(y, "y"));
  if (count < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there cannot be %" PRId64 " vectors", count);
  if (count == 0)
    return STARSOLVE_SUCCESS;
  SS_REQUIRE(a);
  SS_REQUIRE(x);
  ss_locality locality = {0};
  for (int64_t k = 0; k < count; k++) {
    char name[32];
    snprintf(name, sizeof name, "x[%" PRId64 "]", k);
    SS_CHECK(add_operand((term){name, x[k], coefficient(y, a, k)}, y, &locality));
  }
  ss_locality_add(&locality, y, STARPU_RW);
  return add_terms(ss_locality_queue(&locality, y->context), y, count, a, x);
}

static starsolve_status pointwise(ss_pointwise operation, const starsolve_vector *x,
                                  const starsolve_vector *y, starsolve_vector *w) {
  ss_locality locality = {0};
  SS_CHECK(check_result(w, "w"));
  SS_CHECK(add_operand((term){"x", x, one}, w, &locality));
  SS_CHECK(add_operand((term){"y", y, one}, w, &locality));
  ss_locality_add(&locality, w, STARPU_W);
  return ss_panel_pointwise_submit(ss_locality_queue(&locality, w->context), ss_vector_extent(w),
                                   operation, ss_vector_panel(x), ss_vector_panel(y),
                                   ss_vector_panel(w));
}

starsolve_status starsolve_vector_multiply(const starsolve_vector *x, const starsolve_vector *y,
                                           starsolve_vector *w) {
  SS_REQUIRE(w);
  return pointwise(SS_MULTIPLY, x, y, w);
}

starsolve_status starsolve_vector_divide(const starsolve_vector *x, const starsolve_vector *y,
                                         starsolve_vector *w) {
  SS_REQUIRE(w);
  return pointwise(SS_DIVIDE, x, y, w);
}
