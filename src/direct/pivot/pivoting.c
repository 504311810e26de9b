/* The first step of pivoting: a maximum-product matching and the scaling that comes with it, as in
 * MC64 (Duff and Koster). It brings large entries onto LU's diagonal, and pairs the small diagonal
 * entries of a symmetric matrix with neighbours (Duff and Pralet). The scales are powers of two. */
#include "src/direct/pivot/pivoting.h"

#include "src/base/memory.h"

#include <string.h>

starsolve_status ss_pivoting_create(ss_form form, int32_t n, const int32_t *kept, int32_t count,
                                    ss_pivoting *pivoting) {
  *pivoting = (ss_pivoting){.form = form, .n = n, .kept = count};
  SS_CHECK(SS_NEW_ZEROED(pivoting->partner, n));
  SS_CHECK(SS_NEW(pivoting->weak, n));
  SS_CHECK(SS_NEW(pivoting->scales, 2 * (int64_t)n));
  SS_CHECK(SS_NEW(pivoting->found, n));
  SS_CHECK(SS_NEW(pivoting->order, n));
  for (int32_t k = 0; k < count; k++)
    pivoting->order[n - count + k] = kept[k];
  return STARSOLVE_SUCCESS;
}

void ss_pivoting_free(ss_pivoting *pivoting) {
  void *const arrays[] = {
      pivoting->partner, pivoting->weak,  pivoting->scales,          pivoting->found,
      pivoting->order,   pivoting->spare, pivoting->couplings.start, pivoting->couplings.adjacent};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  *pivoting = (ss_pivoting){0};
}

typedef struct {
  ss_pivoting *pivoting;
  ss_weights given, masked; /* the latter has the identity in the kept rows and columns */
  bool *is_kept;
  ss_matching matching;
} matcher;

starsolve_status ss_weights_mask(ss_weights given, const bool *is_kept, double diagonal,
                                 ss_weights *masked) {
  const int64_t most = (int64_t)given.start[given.n] + given.n;
  int32_t *start = NULL, *index = NULL, count = 0;
  void *values = ss_memory_allocate(most, (size_t)ss_scalar_size(given.scalar), false);
  const bool failed = !values || SS_NEW(start, given.n + 1) || SS_NEW(index, most);
  *masked = (ss_weights){given.scalar, given.n, start, index, values};
  if (failed)
    return STARSOLVE_ERROR_MEMORY;
  for (int32_t i = 0; i < given.n; i++) {
    start[i] = count;
    for (int32_t p = given.start[i]; p < given.start[i + 1] && !is_kept[i]; p++)
      if (!is_kept[given.index[p]]) {
        ss_scalar_store(given.scalar, values, count, ss_scalar_load(given.scalar, given.values, p));
        index[count++] = given.index[p];
      }
    if (is_kept[i]) {
      ss_scalar_store(given.scalar, values, count, (ss_number){diagonal, 0});
      index[count++] = i;
    }
  }
  start[given.n] = count;
  return STARSOLVE_SUCCESS;
}

void ss_weights_free_masked(ss_weights masked) {
  ss_free((void *)masked.start);
  ss_free((void *)masked.index);
  ss_free((void *)masked.values);
}

/* Gives the kept rows and columns the largest scales that leave their entries at most about 1. */
static void scale_kept(const matcher *work) {
  const ss_weights given = work->given;
  const bool *is_kept = work->is_kept;
  int32_t *rows = work->matching.row_exponent, *columns = work->matching.column_exponent;
  for (int32_t v = 0; v < given.n; v++)
    if (is_kept[v])
      rows[v] = columns[v] = INT32_MAX;
  for (int32_t i = 0; i < given.n; i++)
    for (int32_t p = given.start[i]; p < given.start[i + 1]; p++) {
      const ss_number value = ss_scalar_load(given.scalar, given.values, p);
      const double size = fmax(fabs(value.real), fabs(value.imaginary));
      const int32_t j = given.index[p], exponent = size > 0 ? -ilogb(size) : 0;
      if (size > 0 && is_kept[i])
        rows[i] = SS_MIN(rows[i], is_kept[j] ? exponent / 2 : exponent - columns[j]);
      if (size > 0 && is_kept[j])
        columns[j] = SS_MIN(columns[j], is_kept[i] ? exponent / 2 : exponent - rows[i]);
    }
  for (int32_t v = 0; v < given.n; v++) {
    if (work->pivoting->form != SS_LU)
      rows[v] = columns[v] = SS_MIN(rows[v], columns[v]);
    rows[v] = rows[v] == INT32_MAX ? 0 : rows[v];
    columns[v] = columns[v] == INT32_MAX ? 0 : columns[v];
  }
}

static starsolve_status match(ss_jobs *jobs, void *argument) {
  matcher *work = argument;
  const ss_pivoting *pivoting = work->pivoting;
  if (pivoting->kept > 0) {
    SS_CHECK(SS_NEW_ZEROED(work->is_kept, pivoting->n));
    for (int32_t k = pivoting->n - pivoting->kept; k < pivoting->n; k++)
      work->is_kept[pivoting->order[k]] = true;
    SS_CHECK(ss_weights_mask(work->given, work->is_kept, 1, &work->masked));
  }
  const ss_weights weights = pivoting->kept > 0 ? work->masked : work->given;
  SS_CHECK(pivoting->form == SS_LU
               ? ss_match(jobs, weights, pivoting->start, &work->matching)
               : ss_match_symmetric(jobs, weights, &work->matching, pivoting->weak));
  if (pivoting->kept > 0)
    scale_kept(work);
  return STARSOLVE_SUCCESS;
}

/* The parity of LU's row permutation: a cycle of length k is k - 1 transpositions. It borrows
 * `weak`, which LU does not use. */
void ss_pivoting_find_parity(ss_pivoting *pivoting) {
  bool *seen = pivoting->weak;
  pivoting->is_odd = false;
  for (int32_t first = 0; first < pivoting->n; first++)
    for (int32_t v = first; !seen[v]; v = pivoting->partner[v]) {
      seen[v] = true;
      pivoting->is_odd = pivoting->is_odd != (v != first);
    }
}

/* Without a matching's arrays, nothing is permuted or scaled. */
static void adopt(ss_pivoting *pivoting, const ss_matching *matching) {
  const int32_t n = pivoting->n, most = DBL_MAX_EXP - 2;
  const int32_t *exponents[2] = {matching->row_exponent, matching->column_exponent};
  for (int32_t v = 0; v < n; v++) {
    const int32_t partner = matching->row_of ? matching->row_of[v] : v;
    if (pivoting->form == SS_LU && partner != pivoting->partner[v])
      pivoting->ordering = NULL;
    pivoting->partner[v] = partner;
    for (int64_t side = 0; side < 2; side++) {
      const int32_t exponent =
          exponents[side] ? SS_MAX(-most, SS_MIN(most, exponents[side][v])) : 0;
      pivoting->scales[side * n + v] = ldexp(1, exponent);
    }
  }
  if (pivoting->form == SS_LU)
    ss_pivoting_find_parity(pivoting);
  pivoting->rank = matching->rank;
  pivoting->unmatched = matching->unmatched;
}

starsolve_status ss_pivoting_match(ss_pivoting *pivoting, const starsolve_matrix *matrix,
                                   bool usable) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t n = pivoting->n;
  matcher work = {.pivoting = pivoting, .matching = {.rank = n, .unmatched = -1}};
  memset(pivoting->weak, 0, (size_t)n * sizeof *pivoting->weak);
  ss_free(pivoting->spare);
  pivoting->spare = NULL;
  ss_free(pivoting->couplings.start);
  ss_free(pivoting->couplings.adjacent);
  pivoting->couplings = (ss_graph){.vertices = n};
  pivoting->is_settled = false;
  pivoting->limit = INFINITY;
  pivoting->version = usable ? matrix->version : -1;
  if (usable) {
    work.given = (ss_weights){matrix->scalar, n, matrix->host.start, matrix->host.index,
                              ss_slab_acquire(matrix->csr.values, STARPU_R)};
    status = ss_jobs_run(matrix->context, "analyse", ss_jobs_pay_off(matrix->csr.shape.nnz), match,
                         &work);
  }
  if (!status)
    adopt(pivoting, &work.matching);
  if (!status && usable && pivoting->form != SS_LU)
    status = ss_pivoting_find_couplings(pivoting, work.given);
  if (usable)
    ss_slab_release(matrix->csr.values);
  ss_matching_free(&work.matching);
  ss_weights_free_masked(work.masked);
  ss_free(work.is_kept);
  return status;
}
