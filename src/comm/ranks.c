/* Agreement on errors, reductions, gathers and all-to-all exchanges over the ranks of a context,
 * and layouts of rows. */
#include "src/comm/ranks.h"

#include "src/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static starsolve_status share_failure(const starsolve_context *context, starsolve_status status,
                                      int32_t first) {
  struct {
    int32_t status;
    char detail[SS_DETAIL_SIZE];
  } failure = {status, ""};
  snprintf(failure.detail, sizeof failure.detail, "%s", starsolve_error_detail());
  ss_ranks_broadcast(context, first, &failure, sizeof failure);
  if (strncmp(failure.detail, "on rank ", 8) == 0)
    return SS_ERROR((starsolve_status)failure.status, "%s", failure.detail);
  return SS_ERROR((starsolve_status)failure.status, "on rank %d: %s", first, failure.detail);
}

/* One reduction finds the first failure, and the least and the greatest of each value. Its length
 * is fixed, so that a rank which gives up early with ss_ranks_agree() still meets the others. */
starsolve_status ss_ranks_settle(const starsolve_context *context, starsolve_status status,
                                 const char *what, const int64_t *values, int32_t count) {
  if (context->ranks == 1)
    return status;
  int64_t least[1 + 2 * SS_MOST_AGREED] = {status ? context->rank : context->ranks};
  for (int32_t k = 0; k < count; k++) {
    least[1 + 2 * k] = values[k];
    least[2 + 2 * k] = ~values[k];
  }
  ss_collective_all_reduce(context, SS_REDUCE_MIN, true, least, SS_LENGTH(least));
  if (least[0] < context->ranks)
    return share_failure(context, status, (int32_t)least[0]);
  for (int32_t k = 0; k < count; k++)
    if (least[1 + 2 * k] != ~least[2 + 2 * k])
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the ranks must agree on %s, but one has %" PRId64 " and another %" PRId64,
                      what, least[1 + 2 * k], ~least[2 + 2 * k]);
  return status;
}

/* Numbers in the order of these integers, with NaN at the end that `how` seeks. */
static int64_t ordered(double value, ss_reduction how) {
  int64_t bits = 0;
  if (isnan(value))
    value = copysign(NAN, how == SS_REDUCE_MAX ? 1 : -1);
  memcpy(&bits, &value, sizeof bits);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

void ss_ranks_all_reduce(const starsolve_context *context, ss_reduction how, double *values,
                         int64_t count) {
  if (context->ranks == 1)
    return;
  for (int64_t k = 0; k < count && how != SS_REDUCE_SUM; k++)
    memcpy(&values[k], &(int64_t){ordered(values[k], how)}, sizeof *values);
  ss_collective_all_reduce(context, how, how != SS_REDUCE_SUM, values, count);
  for (int64_t k = 0; k < count && how != SS_REDUCE_SUM; k++) {
    int64_t bits = 0;
    memcpy(&bits, &values[k], sizeof bits);
    memcpy(&values[k], &(int64_t){bits < 0 ? bits ^ INT64_MAX : bits}, sizeof *values);
  }
}

void ss_ranks_all_reduce_integers(const starsolve_context *context, ss_reduction how,
                                  int64_t *values, int64_t count) {
  if (context->ranks > 1)
    ss_collective_all_reduce(context, how, true, values, count);
}

int64_t ss_ranks_combine(const starsolve_context *context, ss_reduction how, int64_t value) {
  ss_ranks_all_reduce_integers(context, how, &value, 1);
  return value;
}

void ss_ranks_all_gather(const starsolve_context *context, void *items, int64_t size,
                         const int64_t *starts) {
  for (int32_t rank = 0; rank < context->ranks; rank++)
    ss_ranks_broadcast(context, rank, (char *)items + starts[rank] * size,
                       (starts[rank + 1] - starts[rank]) * size);
}

starsolve_status ss_ranks_starts(const starsolve_context *context, starsolve_status status,
                                 int64_t own, int64_t **starts) {
  *starts = NULL;
  status = ss_ranks_agree(context, status ? status : SS_NEW_ZEROED(*starts, context->ranks + 1));
  if (status) {
    ss_free(*starts);
    *starts = NULL;
    return status;
  }
  int64_t *sums = *starts;
  sums[context->rank + 1] = own;
  ss_ranks_all_reduce_integers(context, SS_REDUCE_SUM, sums + 1, context->ranks);
  for (int32_t rank = 0; rank < context->ranks; rank++)
    if (__builtin_add_overflow(sums[rank], sums[rank + 1], &sums[rank + 1]))
      sums[rank + 1] = INT64_MAX;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_ranks_all_to_all(const starsolve_context *context, starsolve_status status,
                                     int64_t size, ss_by_rank sent, ss_by_rank *received) {
  const int32_t ranks = context->ranks;
  int64_t *counts = NULL;
  *received = (ss_by_rank){NULL, NULL};
  if (!status)
    status = SS_NEW(counts, ranks);
  SS_TRY(ss_ranks_agree(context, status ? status : SS_NEW_ZEROED(received->start, ranks + 1)));
  for (int32_t rank = 0; rank < ranks; rank++)
    counts[rank] = received->start[rank + 1] = sent.start[rank + 1] - sent.start[rank];
  if (ranks > 1)
    ss_collective_all_to_all(context, counts, received->start + 1);
  for (int32_t rank = 0; rank < ranks; rank++)
    received->start[rank + 1] += received->start[rank];
  SS_TRY(
      ss_ranks_agree(context, SS_ALLOCATE(received->items, received->start[ranks], size, false)));
  if (ranks > 1)
    ss_collective_all_to_all_v(context, size, sent, *received);
  else if (received->start[1] > 0)
    memcpy(received->items, (const char *)sent.items + sent.start[0] * size,
           (size_t)(received->start[1] * size));
done:
  ss_free(counts);
  if (status)
    ss_by_rank_free(received);
  return status;
}

starsolve_status ss_ranks_gather(const starsolve_context *context, starsolve_status status,
                                 const void *items, int64_t count, int64_t size,
                                 ss_by_rank *gathered) {
  int64_t *start = NULL;
  status = status ? status : SS_NEW(start, context->ranks + 1);
  for (int32_t rank = 0; rank <= context->ranks && !status; rank++)
    start[rank] = rank ? count : 0;
  status = ss_ranks_all_to_all(context, status, size, (ss_by_rank){(void *)items, start}, gathered);
  ss_free(start);
  return status;
}

void ss_by_rank_free(ss_by_rank *groups) {
  ss_free(groups->items);
  ss_free(groups->start);
  *groups = (ss_by_rank){NULL, NULL};
}

starsolve_status ss_ranks_check_threads(const starsolve_context *context) {
  if (context->ranks == 1 || context->threaded)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "objects that are distributed over %d ranks need MPI_THREAD_MULTIPLE; ask "
                  "MPI_Init_thread for it",
                  context->ranks);
}

starsolve_status ss_layout_create(const starsolve_context *context, starsolve_status status,
                                  int64_t own, ss_layout *layout) {
  *layout = (ss_layout){0, own, own, (uint64_t)own};
  if (context->ranks == 1)
    return status;
  int64_t *starts = NULL;
  SS_CHECK(
      ss_ranks_starts(context, status ? status : ss_ranks_check_threads(context), own, &starts));
  *layout = (ss_layout){starts[context->rank], own, starts[context->ranks], 1};
  for (int32_t rank = 1; rank <= context->ranks; rank++)
    layout->signature = (layout->signature ^ layout->signature >> 29 ^ (uint64_t)starts[rank]) *
                        UINT64_C(0x9e3779b97f4a7c15);
  ss_free(starts);
  return STARSOLVE_SUCCESS;
}
