/* Finds whether a matrix is Hermitian, and the signs on its diagonal. A task surveys each rank's
 * own columns. The host compares the entries between ranks, and names a fault. */
#include "src/base/memory.h"
#include "src/matrix/sparse/exchange.h"
#include "src/precond/amg/coarsen.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
  const starsolve_matrix *matrix;
  ss_held_rows held;
} inspection;

/* An entry that another rank has. */
typedef struct {
  int64_t row, column;
  ss_number value;
} entry;

static ss_number part_entry(const inspection *work, int32_t part, int32_t i, int32_t j) {
  const starsolve_matrix *in = part ? work->held.block.outer : work->held.block.inner;
  const int32_t p = ss_csr_find(in->host.start, in->host.index, i, j);
  return p < 0 ? (ss_number){0, 0} : ss_scalar_load(in->scalar, work->held.values[part], p);
}

static double tolerance_of(const starsolve_matrix *matrix) {
  return ss_scalar_is_single(matrix->scalar) ? 1e-5 : 1e-12;
}

static void format(ss_number value, char text[64]) {
  snprintf(text, 64, value.imaginary == 0 ? "%.15g" : "%.15g%+.15gi", value.real, value.imaginary);
}

/* `own` is A(i, given.row), where i is the rank's row for given.column. */
static starsolve_status compare(const inspection *work, entry given, ss_number own) {
  const starsolve_matrix *matrix = work->matrix;
  if (own.real == given.value.real && own.imaginary == -given.value.imaginary)
    return STARSOLVE_SUCCESS;
  const int32_t i = (int32_t)(given.column - matrix->rows.first),
                base = ss_index_base(matrix->flags);
  const ss_number diagonal = part_entry(work, 0, i, i);
  const double size =
      fmax(hypot(diagonal.real, diagonal.imaginary), hypot(own.real, own.imaginary));
  const double tolerance = tolerance_of(matrix);
  if (hypot(own.real - given.value.real, own.imaginary + given.value.imaginary) <= tolerance * size)
    return STARSOLVE_SUCCESS;
  char texts[2][64];
  format(given.value, texts[0]);
  format(own, texts[1]);
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "with this method precond=amg needs a %s matrix, but A(%" PRId64 ",%" PRId64
                  ") = %s and A(%" PRId64 ",%" PRId64 ") = %s, counting from %d; use method=gmres",
                  ss_scalar_is_complex(matrix->scalar) ? "Hermitian" : "symmetric",
                  given.row + base, given.column + base, texts[0], given.column + base,
                  given.row + base, texts[1], base);
}

static starsolve_status name_diagonal(const inspection *work, int32_t i, const char *need) {
  const int64_t base = ss_index_base(work->matrix->flags),
                row = work->matrix->rows.first + i + base;
  return SS_ERROR(STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
                  "precond=amg needs %s, but A(%" PRId64 ",%" PRId64 ") = %g, counting from %d",
                  need, row, row, part_entry(work, 0, i, i).real, (int)base);
}

static starsolve_status compare_row(const inspection *work, int32_t i) {
  const starsolve_matrix *inner = work->held.block.inner;
  const int64_t first = work->matrix->rows.first;
  for (int32_t p = inner->host.start[i]; p < inner->host.start[i + 1]; p++) {
    const int32_t j = inner->host.index[p];
    const entry given = {first + i, first + j,
                         ss_scalar_load(inner->scalar, work->held.values[0], p)};
    SS_CHECK(compare(work, given, part_entry(work, 0, j, i)));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status sort_outer_entries(const inspection *work, const int64_t *starts,
                                           ss_by_rank *sent) {
  const ss_row_block *block = &work->held.block;
  const starsolve_matrix *outer = block->outer;
  const int32_t ranks = work->matrix->context->ranks;
  entry *entries = NULL;
  SS_CHECK(SS_NEW_ZEROED(sent->start, ranks + 2));
  SS_CHECK(SS_NEW(entries, outer ? outer->nnz : 0));
  sent->items = entries;
  if (!outer)
    return STARSOLVE_SUCCESS;
  for (int32_t p = 0; p < outer->nnz; p++)
    sent->start[ss_count_less(starts, ranks, block->ghosts[outer->host.index[p]] + 1) + 1]++;
  for (int32_t rank = 1; rank <= ranks; rank++)
    sent->start[rank + 1] += sent->start[rank];
  for (int32_t k = 0; k < outer->rows.own; k++)
    for (int32_t p = outer->host.start[k]; p < outer->host.start[k + 1]; p++) {
      const int64_t column = block->ghosts[outer->host.index[p]];
      entries[sent->start[ss_count_less(starts, ranks, column + 1)]++] =
          (entry){work->matrix->rows.first + block->rows[k], column,
                  ss_scalar_load(outer->scalar, work->held.values[1], p)};
    }
  return STARSOLVE_SUCCESS;
}

static ss_number outer_transpose(const inspection *work, entry given) {
  const ss_row_block *block = &work->held.block;
  const int64_t ghost =
      ss_count_less(block->ghosts, ss_row_block_ghosts(*block), given.row + 1) - 1;
  if (ghost < 0 || block->ghosts[ghost] != given.row)
    return (ss_number){0, 0};
  const int32_t row = ss_csr_find((const int32_t[]){0, block->outer->csr.shape.rows}, block->rows,
                                  0, (int32_t)(given.column - work->matrix->rows.first));
  return row < 0 ? (ss_number){0, 0} : part_entry(work, 1, row, (int32_t)ghost);
}

/* Each entry between two ranks goes to the one that has its transpose. */
static starsolve_status check_across(const inspection *work, starsolve_status status) {
  const starsolve_context *context = work->matrix->context;
  int64_t *starts = NULL;
  ss_by_rank sent = {NULL, NULL}, received;
  SS_CHECK(ss_ranks_starts(context, status, work->matrix->rows.own, &starts));
  status = sort_outer_entries(work, starts, &sent);
  status = ss_ranks_all_to_all(context, status, sizeof(entry), sent, &received);
  const entry *entries = received.items;
  for (int64_t k = 0; !status && k < received.start[context->ranks]; k++)
    status = compare(work, entries[k], outer_transpose(work, entries[k]));
  ss_free(starts);
  ss_by_rank_free(&sent);
  ss_by_rank_free(&received);
  return status;
}

static starsolve_status survey(const starsolve_matrix *matrix, ss_site site, uint64_t *findings) {
  const ss_block_rows inner = ss_task_rows_of(ss_matrix_row_block(matrix).inner).slabs;
  ss_task_array found = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_task_array_create(ss_scratch_site(site), SS_FINDINGS, sizeof *findings, &found));
  SS_TRY(ss_survey_submit(site.queue, &inner, matrix->hermitian ? -1 : tolerance_of(matrix),
                          found.slab));
  SS_TRY(ss_task_read(site, found.slab, SS_FINDINGS * sizeof *findings, findings));
done:
  ss_task_array_free(&found);
  return status;
}

/* Names the diagonal of the first row that has the finding; or, without a `need`, an entry that is
 * not the conjugate of its transpose, between ranks too. Collective, and agreed. */
static starsolve_status name_fault(const starsolve_matrix *matrix, const uint64_t *findings,
                                   int32_t finding, const char *need) {
  const int32_t row = (int32_t)(matrix->rows.own - (int64_t)findings[finding]);
  inspection work = {.matrix = matrix};
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_rows_hold(matrix, true, &work.held);
  if (findings[finding] > 0)
    status = need ? name_diagonal(&work, row, need) : compare_row(&work, row);
  if (!need && matrix->context->ranks > 1)
    status = check_across(&work, status);
  ss_rows_release(&work.held);
  return ss_ranks_agree(matrix->context, status);
}

starsolve_status ss_amg_classify(const starsolve_matrix *matrix, ss_site site,
                                 bool must_be_positive, ss_amg_kind *kind) {
  const starsolve_context *context = matrix->context;
  uint64_t findings[SS_FINDINGS] = {0};
  int64_t any[SS_FINDINGS];
  SS_CHECK(ss_ranks_agree(context, survey(matrix, site, findings)));
  for (int32_t k = 0; k < SS_FINDINGS; k++)
    any[k] = findings[k] > 0;
  ss_ranks_all_reduce_integers(context, SS_REDUCE_MAX, any, SS_FINDINGS);
  bool is_general = any[SS_FOUND_NOT_HERMITIAN];
  if (is_general ? must_be_positive : !matrix->hermitian && context->ranks > 1) {
    const starsolve_status status = name_fault(matrix, findings, SS_FOUND_NOT_HERMITIAN, NULL);
    is_general = status == STARSOLVE_ERROR_NOT_SYMMETRIC && !must_be_positive;
    SS_CHECK(is_general ? STARSOLVE_SUCCESS : status);
  }
  if (!is_general && any[SS_FOUND_NOT_POSITIVE] && any[SS_FOUND_POSITIVE])
    return name_fault(matrix, findings, SS_FOUND_NOT_POSITIVE,
                      "a positive definite matrix, or a negative one");
  if (any[SS_FOUND_ZERO])
    return name_fault(matrix, findings, SS_FOUND_ZERO, "a diagonal without zeros");
  if (any[SS_FOUND_NOT_POSITIVE] && must_be_positive)
    return name_fault(matrix, findings, SS_FOUND_NOT_POSITIVE,
                      "method=gmres unless the diagonal is positive");
  *kind = is_general                   ? SS_AMG_GENERAL
          : any[SS_FOUND_NOT_POSITIVE] ? SS_AMG_NEGATIVE
                                       : SS_AMG_POSITIVE;
  return STARSOLVE_SUCCESS;
}
