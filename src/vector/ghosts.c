/* Sorted sets of global rows, and blocking exchanges of ghost values between the hosts of the
 * ranks. */
#include "src/vector/ghosts.h"

#include "src/base/memory.h"
#include "src/vector/vector.h"

#include <stdlib.h>
#include <string.h>

starsolve_status ss_row_set_add(ss_row_set *list, int64_t row) {
  if (list->count == list->capacity) {
    ss_row_set_sort(list);
    SS_CHECK(SS_GROW(list->rows, list->capacity, 2 * list->count + 1024));
  }
  list->rows[list->count++] = row;
  return STARSOLVE_SUCCESS;
}

void ss_row_set_sort(ss_row_set *list) {
  int64_t distinct = 0;
  if (list->count > 0)
    qsort(list->rows, (size_t)list->count, sizeof *list->rows, ss_compare_int64);
  for (int64_t k = 0; k < list->count; k++)
    if (distinct == 0 || list->rows[k] != list->rows[distinct - 1])
      list->rows[distinct++] = list->rows[k];
  list->count = distinct;
}

starsolve_status ss_ghosts_connect(ss_ghosts *ghosts, starsolve_status status) {
  const starsolve_context *context = ghosts->context;
  SS_CHECK(ss_ranks_starts(context, status, ghosts->layout.own, &ghosts->start));
  ss_row_set_sort(&ghosts->list);
  for (int32_t rank = 0; rank <= context->ranks; rank++)
    ghosts->start[rank] = ss_row_set_find(&ghosts->list, ghosts->start[rank]);
  return ss_ranks_all_to_all(context, STARSOLVE_SUCCESS, sizeof(int64_t),
                             (ss_by_rank){ghosts->list.rows, ghosts->start}, &ghosts->requested);
}

void ss_ghosts_free(ss_ghosts *ghosts) {
  ss_free(ghosts->list.rows);
  ss_free(ghosts->start);
  ss_by_rank_free(&ghosts->requested);
}

starsolve_status ss_ghosts_fetch(const ss_ghosts *ghosts, starsolve_status status, int64_t size,
                                 void *values) {
  const int64_t *requested = ghosts->requested.items,
                count = ghosts->requested.start[ghosts->context->ranks];
  char *answers = NULL, *bytes = values;
  ss_by_rank received;
  if (!status)
    status = SS_NEW(answers, count * size);
  for (int64_t k = 0; !status && k < count; k++)
    memcpy(answers + k * size, bytes + (requested[k] - ghosts->layout.first) * size, (size_t)size);
  status = ss_ranks_all_to_all(ghosts->context, status, size,
                               (ss_by_rank){answers, ghosts->requested.start}, &received);
  if (!status && bytes)
    memcpy(bytes + ghosts->layout.own * size, received.items, (size_t)(ghosts->list.count * size));
  ss_by_rank_free(&received);
  ss_free(answers);
  return status;
}

starsolve_status ss_ghosts_reduce(const ss_ghosts *ghosts, starsolve_status status, int64_t width,
                                  const double *of_ghosts, double *own) {
  const int64_t *requested = ghosts->requested.items,
                count = ghosts->requested.start[ghosts->context->ranks];
  ss_by_rank received;
  SS_CHECK(ss_ranks_all_to_all(ghosts->context, status, width * (int64_t)sizeof *own,
                               (ss_by_rank){(void *)of_ghosts, ghosts->start}, &received));
  const double *terms = received.items;
  for (int64_t k = 0; !status && k < count; k++)
    for (int64_t j = 0; j < width; j++)
      own[(requested[k] - ghosts->layout.first) * width + j] += terms[k * width + j];
  ss_by_rank_free(&received);
  return status;
}

starsolve_status ss_ghosts_read(const ss_ghosts *ghosts, starsolve_status status,
                                const starsolve_vector *vector, double **values) {
  *values = NULL;
  if (!status)
    status = SS_NEW(*values, ss_ghosts_local_rows(ghosts));
  if (!status) {
    const char *data = (const char *)ss_slab_acquire(vector->slab, STARPU_R) + vector->offset;
    for (int64_t i = 0; i < ghosts->layout.own; i++)
      (*values)[i] = ss_scalar_load(vector->scalar, data, i).real;
    ss_slab_release(vector->slab);
    status = ss_sequence_peek(&vector->context->sequence);
  }
  return ss_ghosts_fetch(ghosts, status, sizeof **values, *values);
}

void ss_span_store(ss_span span, starsolve_scalar scalar, int64_t count, const double *values) {
  char *data = (char *)ss_slab_acquire(span.slab, span.partial ? STARPU_RW : STARPU_W);
  for (int64_t i = 0; i < count; i++)
    ss_scalar_store(scalar, data + span.offset, i, (ss_number){values[i], 0});
  ss_slab_release(span.slab);
}
