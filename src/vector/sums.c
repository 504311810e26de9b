/* Dot products and norms: tasks sum this rank's rows, and the calling threads combine the ranks. */
#include "src/base/memory.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  int64_t count;
  double *values;
  ss_slab slab;
} sums;

/* A slab of this size stays with the vector, since allocating one on a GPU costs more than a sum.
 * It is from the rank's own context, the only one that a local view keeps alive. */
enum { KEPT_BYTES = 1024 };

static starsolve_status open_sums(const starsolve_vector *vector, int64_t each_column, sums *made) {
  ss_slab_notes *notes = ss_slab_get_notes(vector->slab);
  SS_CHECK(ss_memory_check_fits((double)each_column * (double)vector->columns * sizeof(double),
                                "the results"));
  made->count = each_column * vector->columns;
  SS_CHECK(SS_NEW(made->values, made->count));
  const int64_t bytes = SS_MAX(made->count * (int64_t)sizeof(double), KEPT_BYTES);
  if (notes && bytes == KEPT_BYTES)
    made->slab = atomic_exchange(&notes->results, NULL);
  if (!made->slab)
    made->slab = ss_slab_create(vector->context->self->pool, bytes, NULL);
  return ss_slab_reserve(made->slab, false);
}

static void keep_or_destroy(const starsolve_vector *vector, ss_slab slab) {
  ss_slab_notes *notes = ss_slab_get_notes(vector->slab);
  if (slab && notes && ss_slab_bytes(slab) == KEPT_BYTES)
    slab = atomic_exchange(&notes->results, slab);
  ss_slab_destroy(slab);
}

/* Waits, and leaves the sums over all ranks in `values`. `request` tells calls apart. */
static starsolve_status close_sums(const starsolve_vector *vector, starsolve_status status,
                                   int64_t request, ss_reduction how, sums *made) {
  starsolve_context *context = vector->context;
  if (!status)
    status = ss_slab_read(made->slab, made->count * (int64_t)sizeof(double), 1, made->values, 0);
  keep_or_destroy(vector, made->slab);
  SS_CHECK(ss_ranks_agree_on(context, status ? status : ss_sequence_peek(&context->sequence),
                             "the number of vectors, or the kind of norm",
                             (int64_t[]){request, made->count}, 2));
  ss_ranks_all_reduce(context, how, made->values, made->count);
  return status;
}

static starsolve_status add_operands(const starsolve_vector *y, int64_t count,
                                     starsolve_vector *const *x, const double *dots,
                                     ss_locality *locality) {
  SS_CHECK(ss_vector_check_numbers(y, "y"));
  SS_CHECK(ss_vector_check_free(y, "y", false));
  if (count < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there cannot be %" PRId64 " vectors", count);
  if (count > 0 && (!x || (!dots && y->columns > 0)))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array of %s is NULL",
                    x ? "dot products" : "vectors");
  ss_locality_add(locality, y, STARPU_R);
  for (int64_t k = 0; k < count; k++) {
    char name[32] = "x";
    if (count > 1)
      snprintf(name, sizeof name, "x[%" PRId64 "]", k);
    if (!x[k])
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the vector %s is NULL", name);
    SS_CHECK(ss_vector_check_layout(x[k], name, y->scalar, y->layout, y->columns));
    ss_locality_add(locality, x[k], STARPU_R);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_dots(const starsolve_vector *y, int64_t count,
                                    starsolve_vector *const *x, const double *dots, sums *made) {
  ss_locality locality = {0};
  const int64_t parts = ss_scalar_parts(y->scalar);
  SS_CHECK(add_operands(y, count, x, dots, &locality));
  SS_CHECK(open_sums(y, count * parts, made));
  const ss_queue queue = ss_locality_queue(&locality, y->context);
  for (int64_t first = 0; first < count; first += SS_MOST_TERMS) {
    const int32_t terms = (int32_t)SS_MIN(count - first, SS_MOST_TERMS);
    const ss_span span = {made->slab, first * y->columns * parts * (int64_t)sizeof(double),
                          first > 0};
    ss_panel panels[SS_MOST_TERMS];
    for (int32_t k = 0; k < terms; k++)
      panels[k] = ss_vector_panel(x[first + k]);
    SS_CHECK(
        ss_panel_dots_submit(queue, ss_vector_extent(y), terms, panels, ss_vector_panel(y), span));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_mdot(const starsolve_vector *y, int64_t count,
                                       starsolve_vector *const *x, double *dots) {
  SS_REQUIRE(y);
  sums made = {0};
  const starsolve_status status =
      close_sums(y, submit_dots(y, count, x, dots, &made), count, SS_REDUCE_SUM, &made);
  if (!status && made.count > 0)
    memcpy(dots, made.values, (size_t)made.count * sizeof *dots);
  ss_free(made.values);
  return status;
}

starsolve_status starsolve_vector_dot(const starsolve_vector *x, const starsolve_vector *y,
                                      double *dots) {
  SS_REQUIRE(y);
  starsolve_vector *const only = (starsolve_vector *)x;
  return starsolve_vector_mdot(y, 1, &only, dots);
}

static starsolve_status submit_norm(const starsolve_vector *vector, starsolve_norm norm,
                                    const double *norms, sums *made) {
  SS_CHECK(ss_vector_check_numbers(vector, "the vector"));
  SS_CHECK(ss_vector_check_free(vector, "the vector", false));
  if (norm < STARSOLVE_NORM_1 || norm > STARSOLVE_NORM_FROBENIUS)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%d is not a norm; give STARSOLVE_NORM_1, _2, _INFINITY or _FROBENIUS",
                    (int)norm);
  if (!norms && (vector->columns > 0 || norm == STARSOLVE_NORM_FROBENIUS))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array of norms is NULL");
  SS_CHECK(open_sums(vector, SS_NORM_SUMS, made));
  ss_locality locality = {0};
  ss_locality_add(&locality, vector, STARPU_R);
  return ss_panel_norm_submit(ss_locality_queue(&locality, vector->context),
                              ss_vector_extent(vector), norm, ss_vector_panel(vector),
                              ss_span_of(made->slab));
}

starsolve_status starsolve_vector_norm(const starsolve_vector *vector, starsolve_norm norm,
                                       double *norms) {
  SS_REQUIRE(vector);
  starsolve_status status = STARSOLVE_SUCCESS;
  sums made = {0};
  SS_TRY(close_sums(vector, submit_norm(vector, norm, norms, &made), norm,
                    norm == STARSOLVE_NORM_INFINITY ? SS_REDUCE_MAX : SS_REDUCE_SUM, &made));
  if (norm == STARSOLVE_NORM_FROBENIUS) {
    double totals[SS_NORM_SUMS] = {0};
    for (int64_t k = 0; k < made.count; k++)
      totals[k % SS_NORM_SUMS] += made.values[k];
    *norms = ss_norm_of_sums(norm, totals);
  } else {
    for (int64_t j = 0; j < made.count / SS_NORM_SUMS; j++)
      norms[j] = ss_norm_of_sums(norm, made.values + j * SS_NORM_SUMS);
  }
done:
  ss_free(made.values);
  return status;
}
