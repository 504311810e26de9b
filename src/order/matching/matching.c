/* A maximum-product matching and its scaling, in the manner of MC64 (Duff and Koster).
 *
 * It goes in stages: cheap scalings, which are all that a good diagonal needs; a greedy
 * matching; shortest augmenting paths; and last the dual variables, rounded to powers of 2,
 * become the scales. */
#include "src/order/matching/assignment.h"

#include <math.h>

/* Adding to the rows' duals what is taken from the columns' changes no slack. */
static void centre(const ss_assignment *work) {
  const int32_t n = work->matrix.n;
  double difference = 0;
  for (int32_t i = 0; i < n; i++)
    difference += (double)(work->column_dual[i] - work->row_dual[i]);
  const int64_t shift = SS_LOG2_ONE * llround(difference / (2.0 * SS_LOG2_ONE * SS_MAX(n, 1)));
  for (int32_t i = 0; i < n && shift != 0; i++) {
    work->row_dual[i] += shift;
    work->column_dual[i] -= shift;
  }
}

/* Along a steep chain of a reducible matrix, the duals can leave the range of the type. Returns
 * whether any had. */
static bool confine_columns(const ss_assignment *work) {
  const int32_t range = ss_scalar_is_single(work->matrix.scalar) ? FLT_MAX_EXP : DBL_MAX_EXP;
  const int64_t limit = (int64_t)SS_LOG2_ONE * range / 2;
  bool changed = false;
  for (int32_t j = 0; j < work->matrix.n; j++)
    if (work->column_dual[j] > limit || work->column_dual[j] < -limit) {
      work->column_dual[j] = work->column_dual[j] > 0 ? limit : -limit;
      changed = true;
    }
  return changed;
}

static starsolve_status match_entries(ss_assignment *work, ss_matching *matching) {
  const int32_t n = work->matrix.n;
  SS_CHECK(SS_NEW(work->column_of, n));
  SS_CHECK(ss_assignment_start(work));
  SS_CHECK(ss_assignment_search(work));
  for (int32_t j = n - 1; j >= 0; j--)
    if (work->row_of[j] < 0) {
      matching->rank--;
      matching->unmatched = j;
    }
  centre(work);
  if (confine_columns(work))
    ss_assignment_fit_rows(work);
  return STARSOLVE_SUCCESS;
}

/* Undoes each cycle of a perfect matching on which no diagonal is weak: it would only add fill. */
static void restore_diagonal(const ss_assignment *work) {
  int32_t *unseen = work->column_of;
  for (int32_t first = 0; first < work->matrix.n; first++) {
    bool good = unseen[first] >= 0;
    for (int32_t i = first; unseen[i] >= 0; i = work->row_of[i]) {
      good = good && ss_diagonal_is_within(work, i, SS_WEAK_SLACK);
      unseen[i] = -1;
    }
    for (int32_t i = first; good && work->row_of[i] != i;) {
      const int32_t next = work->row_of[i];
      work->row_of[i] = i;
      i = next;
    }
  }
}

static void complete(const ss_assignment *work) {
  for (int32_t j = 0, i = 0; j < work->matrix.n; j++) {
    if (work->row_of[j] >= 0)
      continue;
    while (work->column_of[i] >= 0)
      i++;
    work->row_of[j] = i++;
  }
}

typedef struct {
  const ss_assignment *work;
  ss_matching *matching;
  bool *weak, identity;
} outcome;

static int32_t nearest_exponent(int64_t dual) {
  const int64_t raised = dual + SS_LOG2_ONE / 2 - 1;
  return (int32_t)((raised - (raised & (SS_LOG2_ONE - 1))) / SS_LOG2_ONE);
}

static void publish(void *argument, ss_range rows) {
  const outcome *result = argument;
  const ss_assignment *work = result->work;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    result->matching->row_exponent[i] = nearest_exponent(work->row_dual[i]);
    result->matching->column_exponent[i] = nearest_exponent(work->column_dual[i]);
    if (result->weak)
      result->weak[i] = !ss_diagonal_is_within(work, i, SS_WEAK_SLACK);
    if (result->identity)
      work->row_of[i] = i;
  }
}

static starsolve_status match(ss_assignment work, ss_matching *matching, bool *weak) {
  const int32_t n = work.matrix.n;
  starsolve_status status = STARSOLVE_SUCCESS;
  outcome result = {&work, matching, NULL, false};
  result.weak = weak;
  *matching = (ss_matching){.rank = n, .unmatched = -1};
  SS_TRY(SS_NEW(matching->row_of, n));
  SS_TRY(SS_NEW(matching->row_exponent, n));
  SS_TRY(SS_NEW(matching->column_exponent, n));
  SS_TRY(SS_NEW(work.diagonal, n));
  SS_TRY(SS_NEW(work.row_dual, n));
  SS_TRY(SS_NEW(work.column_dual, n));
  work.row_of = matching->row_of;
  SS_TRY(ss_assignment_scale(&work, &result.identity));
  if (!result.identity)
    SS_TRY(match_entries(&work, matching));
  if (work.symmetric)
    ss_assignment_symmetrize(&work);
  else if (result.identity)
    centre(&work);
  ss_jobs_for_rows(work.jobs, "publish_scales", n, publish, &result);
  if (result.identity)
    goto done;
  if (work.symmetric)
    ss_assignment_pair(&work, weak);
  else if (matching->rank == n)
    restore_diagonal(&work);
  else
    complete(&work);
done:
  ss_free(work.diagonal);
  ss_free(work.weight);
  ss_free(work.row_dual);
  ss_free(work.column_dual);
  ss_free(work.column_of);
  return status;
}

starsolve_status ss_match(ss_jobs *jobs, ss_weights matrix, ss_scaling start,
                          ss_matching *matching) {
  return match((ss_assignment){.jobs = jobs, .matrix = matrix, .start = start}, matching, NULL);
}

starsolve_status ss_match_symmetric(ss_jobs *jobs, ss_weights matrix, ss_matching *matching,
                                    bool *weak) {
  return match((ss_assignment){.jobs = jobs, .matrix = matrix, .symmetric = true}, matching, weak);
}

void ss_matching_free(ss_matching *matching) {
  ss_free(matching->row_of);
  ss_free(matching->row_exponent);
  ss_free(matching->column_exponent);
  *matching = (ss_matching){0};
}
