/* The weights of a matching, and first dual variables from a few passes over the rows. If these
 * scales leave no diagonal entry small, no search is needed. */
#include "src/order/matching/assignment.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* The exponent and four bits of the mantissa: log2 of the magnitude, to within 1/6. */
static inline int32_t weigh(const ss_weights *matrix, int32_t entry) {
  const ss_number value = ss_scalar_load(matrix->scalar, matrix->values, entry);
  const double real = fabs(value.real), imaginary = fabs(value.imaginary);
  double size = SS_MAX(real, imaginary) + 0.375 * SS_MIN(real, imaginary);
  int32_t bias = DBL_MAX_EXP - 1;
  if (size < DBL_MIN) {
    if (size == 0)
      return SS_ABSENT;
    size *= 0x1p64;
    bias += 64;
  }
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  return (int32_t)(bits >> 48) - bias * SS_LOG2_ONE;
}

static int64_t half_down(int64_t value) {
  return (value - (value & 1)) / 2;
}

/* An attempt to keep the diagonal. */
typedef struct {
  ss_assignment *work;
  atomic_int worst, missing; /* the diagonal's largest slack, and its zeros */
  bool adopt;
} trial;

static void raise_worst(trial *attempt, int32_t slack) {
  int seen = attempt->worst;
  while (slack > seen && !atomic_compare_exchange_weak(&attempt->worst, &seen, slack)) {
  }
}

/* Divides each row by its largest entry. */
static void try_rows(void *argument, ss_range rows) {
  trial *attempt = argument;
  ss_assignment *work = attempt->work;
  const ss_weights matrix = work->matrix;
  int32_t worst = 0, missing = 0;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    int32_t top = SS_ABSENT, diagonal = SS_ABSENT;
    for (int32_t p = matrix.start[i]; p < matrix.start[i + 1]; p++) {
      const int32_t weight = weigh(&matrix, p);
      top = SS_MAX(top, weight);
      diagonal = matrix.index[p] == i ? weight : diagonal;
    }
    work->diagonal[i] = diagonal;
    work->row_dual[i] = -top;
    work->column_dual[i] = 0;
    worst = SS_MAX(worst, top - diagonal);
    missing += diagonal == SS_ABSENT;
  }
  raise_worst(attempt, worst);
  attempt->missing += missing;
}

/* The same, after scaling both sides by the root of the diagonal. */
static void try_roots(void *argument, ss_range rows) {
  trial *attempt = argument;
  ss_assignment *work = attempt->work;
  const ss_weights matrix = work->matrix;
  int32_t worst = 0;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t root = work->diagonal[i] / 2;
    int32_t top = SS_ABSENT;
    for (int32_t p = matrix.start[i]; p < matrix.start[i + 1]; p++) {
      const int32_t weight = weigh(&matrix, p) - work->diagonal[matrix.index[p]] / 2;
      top = SS_MAX(top, weight);
    }
    worst = SS_MAX(worst, top + root - work->diagonal[i]);
    if (attempt->adopt) {
      work->row_dual[i] = -top;
      work->column_dual[i] = -root;
    }
  }
  raise_worst(attempt, worst);
}

static void weigh_rows(void *argument, ss_range rows) {
  const ss_assignment *work = argument;
  const ss_weights matrix = work->matrix;
  for (int32_t p = matrix.start[rows.begin]; p < matrix.start[rows.end]; p++)
    work->weight[p] = weigh(&matrix, p);
}

/* Scales by the root of the diagonal. Where that leaves an entry above 1, the unknown with much
 * the smaller diagonal gives way: so a saddle point's constraints adapt to its other unknowns. */
static void guess_columns(void *argument, ss_range rows) {
  const ss_assignment *work = argument;
  const int32_t *start = work->matrix.start, *index = work->matrix.index, much = 4 * SS_LOG2_ONE;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    const int32_t own = work->diagonal[i];
    int32_t twice = own;
    for (int32_t p = start[i]; p < start[i + 1]; p++) {
      const int32_t other = work->diagonal[index[p]], weight = work->weight[p];
      if (weight == SS_ABSENT || own > other + much)
        continue;
      const int32_t needed = other > own + much ? 2 * weight - other : weight + (own - other) / 2;
      twice = SS_MAX(twice, needed);
    }
    work->column_dual[i] = twice == SS_ABSENT ? 0 : half_down(-twice);
  }
}

static void fit_rows(void *argument, ss_range rows) {
  const ss_assignment *work = argument;
  const int32_t *start = work->matrix.start, *index = work->matrix.index;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    int64_t top = INT64_MIN;
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      if (work->weight[p] != SS_ABSENT)
        top = SS_MAX(top, work->weight[p] + work->column_dual[index[p]]);
    work->row_dual[i] = top == INT64_MIN ? 0 : -top;
  }
}

void ss_assignment_fit_rows(ss_assignment *work) {
  ss_jobs_for_rows(work->jobs, "fit_rows", work->matrix.n, fit_rows, work);
}

static void fit_columns(ss_assignment *work) {
  const int32_t n = work->matrix.n, *start = work->matrix.start, *index = work->matrix.index;
  int64_t *dual = work->column_dual;
  for (int32_t j = 0; j < n; j++)
    dual[j] = INT64_MAX;
  for (int32_t i = 0; i < n; i++)
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      if (work->weight[p] != SS_ABSENT)
        dual[index[p]] = SS_MIN(dual[index[p]], -(work->weight[p] + work->row_dual[i]));
  for (int32_t j = 0; j < n; j++)
    dual[j] = dual[j] == INT64_MAX ? 0 : dual[j];
}

static void average(void *argument, ss_range rows) {
  const ss_assignment *work = argument;
  for (int32_t i = rows.begin; i < rows.end; i++)
    work->row_dual[i] = work->column_dual[i] = half_down(work->row_dual[i] + work->column_dual[i]);
}

void ss_assignment_symmetrize(ss_assignment *work) {
  ss_jobs_for_rows(work->jobs, "average_duals", work->matrix.n, average, work);
}

/* Rounds the slacks down to whole powers of 2, and makes tight the diagonal entries that are
 * large enough. The optimum of these weights is nearly as good for pivoting, and takes far fewer
 * searches. */
static void round_slacks(void *argument, ss_range rows) {
  const ss_assignment *work = argument;
  const int32_t *start = work->matrix.start, *index = work->matrix.index;
  const int32_t on_diagonal = work->symmetric ? SS_WEAK_SLACK - 1 : 3 * SS_LOG2_ONE;
  for (int32_t i = rows.begin; i < rows.end; i++)
    for (int32_t p = start[i]; p < start[i + 1]; p++) {
      const int64_t slack = ss_slack(work, i, p);
      if (work->weight[p] != SS_ABSENT)
        work->weight[p] +=
            (int32_t)(index[p] == i && slack <= on_diagonal ? slack : slack % SS_LOG2_ONE);
    }
}

static starsolve_status prepare_search(ss_assignment *work, int32_t missing) {
  const int32_t n = work->matrix.n;
  SS_CHECK(SS_NEW(work->weight, work->matrix.start[n]));
  ss_jobs_for_rows(work->jobs, "weigh_rows", n, weigh_rows, work);
  if (work->symmetric || (work->start == SS_FROM_DIAGONAL && missing <= n / 2))
    ss_jobs_for_rows(work->jobs, "guess_columns", n, guess_columns, work);
  ss_assignment_fit_rows(work);
  if (work->symmetric)
    ss_assignment_symmetrize(work);
  else
    fit_columns(work);
  ss_jobs_for_rows(work->jobs, "forgive", n, round_slacks, work);
  if (work->symmetric)
    ss_assignment_fit_rows(work);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_assignment_scale(ss_assignment *work, bool *diagonal_suffices) {
  const int32_t n = work->matrix.n;
  trial rows = {work, 0, 0, false}, roots = {work, 0, 0, false};
  ss_jobs_for_rows(work->jobs, "try_rows", n, try_rows, &rows);
  int32_t worst = rows.worst;
  if (work->start == SS_FROM_DIAGONAL && rows.missing == 0 && worst > SS_LOG2_ONE) {
    ss_jobs_for_rows(work->jobs, "try_roots", n, try_roots, &roots);
    roots.adopt = roots.worst < worst && roots.worst < SS_WEAK_SLACK;
    if (roots.adopt) {
      worst = roots.worst;
      ss_jobs_for_rows(work->jobs, "try_roots", n, try_roots, &roots);
    }
  }
  *diagonal_suffices = rows.missing == 0 && worst < SS_WEAK_SLACK;
  return *diagonal_suffices ? STARSOLVE_SUCCESS : prepare_search(work, rows.missing);
}
