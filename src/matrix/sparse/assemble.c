/* Assembles a distributed sparse matrix from entries given on any rank. Each entry, and its
 * mirror image if a triangle is given, is sent to the owner of its row in one all-to-all
 * exchange. Duplicates are summed in the order of the ranks and then of their positions. Rows
 * that are already sorted and on their owners need no exchange. */
#include "src/base/memory.h"
#include "src/matrix/sparse/distributed.h"

#include <stdlib.h>
#include <string.h>

/* An entry as it is sent to the owner of its row. */
typedef struct {
  int64_t column;
  int32_t row;     /* among the receiver's */
  uint32_t source; /* as in ss_value_map */
  char value[];
} triplet;

typedef struct {
  int64_t column, triplet;
} key;

typedef struct {
  starsolve_matrix *matrix;
  const ss_entries *in;
  int64_t entries, triplet_size;
  int64_t *row_starts; /* of each rank */
  ss_by_rank sent, received;
  int32_t *bucket; /* where each row's keys start */
  key *keys;
} assembly;

static triplet *triplet_at(const assembly *work, ss_by_rank buffer, int64_t index) {
  return (triplet *)((char *)buffer.items + index * work->triplet_size);
}

/* A counting sort by destination. The first pass, without a buffer, counts in start[rank + 2].
 * The second writes at start[rank + 1], and advances it. */
static void pack(assembly *work, int64_t row, int64_t column, uint32_t source) {
  const starsolve_scalar scalar = work->matrix->scalar;
  const int32_t rank = ss_ranks_owner(work->row_starts, work->matrix->context->ranks, row);
  if (!work->sent.items) {
    work->sent.start[rank + 2]++;
    return;
  }
  triplet *entry = triplet_at(work, work->sent, work->sent.start[rank + 1]++);
  *entry = (triplet){column, (int32_t)(row - work->row_starts[rank]), source};
  ss_number value = ss_scalar_load(scalar, work->in->values.data, source / 2);
  const ss_mirror mirror = source % 2 ? ss_flags_mirror(work->in->flags) : SS_MIRROR_SAME;
  value.real = mirror == SS_MIRROR_NEGATE ? -value.real : value.real;
  value.imaginary = mirror == SS_MIRROR_SAME ? value.imaginary : -value.imaginary;
  ss_scalar_store(scalar, entry->value, 0, value);
}

/* Checks and packs every entry. `sorted` is cleared unless they are this rank's sorted rows. */
static starsolve_status pack_all(assembly *work, bool *sorted) {
  const ss_entries *in = work->in;
  const starsolve_matrix *matrix = work->matrix;
  const int32_t base = ss_index_base(in->flags);
  ss_entry_cursor at = {
      .first_line = in->storage == SS_CSR ? matrix->rows.first : matrix->columns.first, .row = -1};
  for (int64_t position = 0; position < work->entries; position++) {
    const ss_entry_cursor before = at;
    ss_entries_advance(in, position, &at);
    const int64_t row = at.row, column = at.column;
    SS_CHECK(ss_entry_check(in, matrix->scalar, matrix->rows.total, matrix->columns.total, position,
                            row, column));
    pack(work, row - base, column - base, (uint32_t)(2 * position));
    if (ss_flags_is_triangle(in->flags) && row != column)
      pack(work, column - base, row - base, (uint32_t)(2 * position + 1));
    *sorted = *sorted && (row > before.row || column > before.column);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill_send_buffer(assembly *work) {
  const int32_t ranks = work->matrix->context->ranks;
  for (int32_t rank = 0; rank < ranks; rank++)
    work->sent.start[rank + 2] += work->sent.start[rank + 1];
  work->sent.items =
      ss_memory_allocate(work->sent.start[ranks + 1], (size_t)work->triplet_size, true);
  return work->sent.items ? pack_all(work, &(bool){false}) : STARSOLVE_ERROR_MEMORY;
}

static int compare_keys(const void *first, const void *second) {
  const key *a = first, *b = second;
  if (a->column != b->column)
    return a->column < b->column ? -1 : 1;
  return (a->triplet > b->triplet) - (a->triplet < b->triplet);
}

/* A counting sort by row, and then each row by column and order of arrival. */
static starsolve_status sort_triplets(assembly *work, int64_t *longest) {
  const starsolve_matrix *matrix = work->matrix;
  const int64_t *start = work->received.start, rows = matrix->rows.own;
  const int64_t count = start[matrix->context->ranks];
  const int64_t own = start[matrix->context->rank + 1] - start[matrix->context->rank];
  SS_CHECK(ss_matrix_check_size(matrix->scalar, rows, matrix->columns.own,
                                count - own + SS_MAX(own, work->entries)));
  SS_CHECK(SS_NEW_ZEROED(work->bucket, rows + 2));
  SS_CHECK(SS_NEW(work->keys, count));
  int32_t *bucket = work->bucket;
  for (int64_t k = 0; k < count; k++)
    bucket[(int64_t)triplet_at(work, work->received, k)->row + 2]++;
  for (int64_t i = 0; i < rows; i++)
    bucket[i + 2] += bucket[i + 1];
  for (int64_t k = 0; k < count; k++) {
    const triplet *entry = triplet_at(work, work->received, k);
    work->keys[bucket[entry->row + 1]++] = (key){entry->column, k};
  }
  for (int64_t i = 0; i < rows; i++) {
    qsort(work->keys + bucket[i], (size_t)(bucket[i + 1] - bucket[i]), sizeof(key), compare_keys);
    *longest = SS_MAX(*longest, bucket[i + 1] - bucket[i]);
  }
  return STARSOLVE_SUCCESS;
}

static bool is_duplicate(const assembly *work, int32_t row, int32_t q) {
  return q > work->bucket[row] && work->keys[q].column == work->keys[q - 1].column;
}

static int32_t read_triplets(const void *source, int32_t row, int64_t *columns, void *values) {
  const assembly *work = source;
  const starsolve_scalar scalar = work->matrix->scalar;
  int32_t count = 0;
  for (int32_t q = work->bucket[row]; q < work->bucket[row + 1]; q++) {
    const bool adds = is_duplicate(work, row, q);
    if (!adds)
      columns[count++] = work->keys[q].column;
    if (!values)
      continue;
    ss_number sum =
        ss_scalar_load(scalar, triplet_at(work, work->received, work->keys[q].triplet)->value, 0);
    if (adds) {
      const ss_number before = ss_scalar_load(scalar, values, count - 1);
      sum = (ss_number){before.real + sum.real, before.imaginary + sum.imaginary};
    }
    ss_scalar_store(scalar, values, count - 1, sum);
  }
  return count;
}

/* Lists the values that come from other ranks, and points their triplets' sources at that list. */
static starsolve_status list_received(const assembly *work, const int64_t *entry_starts) {
  const starsolve_context *context = work->matrix->context;
  const int64_t *start = work->received.start;
  ss_distributed_matrix *state = work->matrix->state;
  SS_CHECK(SS_NEW(state->wanted,
                  start[context->ranks] - (start[context->rank + 1] - start[context->rank])));
  for (int32_t rank = 0; rank < context->ranks; rank++)
    for (int64_t k = start[rank]; rank != context->rank && k < start[rank + 1]; k++) {
      triplet *entry = triplet_at(work, work->received, k);
      state->wanted[state->received] = entry_starts[rank] + entry->source / 2;
      entry->source = (uint32_t)(2 * (work->entries + state->received++)) + entry->source % 2;
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status build_value_map(const assembly *work, starsolve_matrix *part,
                                        bool is_inner) {
  const ss_layout columns = work->matrix->columns;
  ss_value_map *value_map = &part->value_map;
  int32_t count = 0, p = 0;
  for (int32_t q = 0; q < work->bucket[work->matrix->rows.own]; q++)
    count += is_inner == ((uint64_t)(work->keys[q].column - columns.first) < (uint64_t)columns.own);
  SS_CHECK(SS_NEW(value_map->source, count));
  if (count > part->nnz) {
    SS_CHECK(SS_NEW(value_map->start, part->nnz + 1));
    value_map->start[part->nnz] = count;
  }
  count = 0;
  for (int32_t i = 0; i < work->matrix->rows.own; i++)
    for (int32_t q = work->bucket[i]; q < work->bucket[i + 1]; q++) {
      if (is_inner != ((uint64_t)(work->keys[q].column - columns.first) < (uint64_t)columns.own))
        continue;
      if (value_map->start && !is_duplicate(work, i, q))
        value_map->start[p++] = count;
      value_map->source[count++] = triplet_at(work, work->received, work->keys[q].triplet)->source;
    }
  ss_matrix_register_value_map(part);
  return STARSOLVE_SUCCESS;
}

static starsolve_status keep_value_map(const assembly *work) {
  starsolve_matrix *matrix = work->matrix;
  ss_distributed_matrix *state = matrix->state;
  int64_t *entry_starts = NULL;
  SS_CHECK(ss_ranks_starts(matrix->context, STARSOLVE_SUCCESS, work->entries, &entry_starts));
  starsolve_status status = list_received(work, entry_starts);
  ss_free(entry_starts);
  status = status ? status : build_value_map(work, state->block.inner, true);
  status =
      status || !state->block.outer ? status : build_value_map(work, state->block.outer, false);
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  state->exchanges = ss_ranks_combine(matrix->context, SS_REDUCE_MAX, state->received) > 0;
  state->has_value_map = true;
  matrix->entries = work->entries;
  matrix->given_flags = matrix->flags;
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill_by_exchange(assembly *work, bool once) {
  const starsolve_status written = fill_send_buffer(work);
  SS_CHECK(ss_ranks_all_to_all(work->matrix->context, written, work->triplet_size, work->sent,
                               &work->received));
  ss_by_rank_free(&work->sent);
  int64_t longest = 0;
  const starsolve_status sorted = sort_triplets(work, &longest);
  SS_CHECK(
      ss_distributed_fill(work->matrix, sorted, (ss_row_reader){read_triplets, work, longest}));
  return once ? STARSOLVE_SUCCESS : keep_value_map(work);
}

static int64_t row_start(const ss_entries *in, int64_t row) {
  return ss_index_at(in->major.data, in->flags, row) - ss_index_base(in->flags);
}

static int32_t read_arrays(const void *source, int32_t row, int64_t *columns, void *values) {
  const assembly *work = source;
  const ss_entries *in = work->in;
  const int64_t begin = row_start(in, row), count = row_start(in, row + 1) - begin;
  const int64_t size = ss_scalar_size(work->matrix->scalar);
  for (int64_t k = 0; k < count; k++)
    columns[k] = ss_index_at(in->minor.data, in->flags, begin + k) - ss_index_base(in->flags);
  if (values && count > 0)
    memcpy(values, (const char *)in->values.data + begin * size, (size_t)(count * size));
  return (int32_t)count;
}

static starsolve_status fill_directly(const assembly *work) {
  int64_t longest = 0;
  for (int64_t i = 0; i < work->matrix->rows.own; i++)
    longest = SS_MAX(longest, row_start(work->in, i + 1) - row_start(work->in, i));
  return ss_distributed_fill(work->matrix, STARSOLVE_SUCCESS,
                             (ss_row_reader){read_arrays, work, longest});
}

static starsolve_status begin(starsolve_context *context, const ss_matrix_request *asked,
                              starsolve_matrix **matrix) {
  const bool own = asked->flags & STARSOLVE_OWN_SIZES;
  const bool own_rows = own || asked->storage == SS_CSR,
             own_columns = own || asked->storage == SS_CSC;
  const int64_t form[] = {asked->scalar, asked->storage, asked->flags & ~SS_INDEX_FLAGS};
  const int64_t sizes[] = {own_rows ? 0 : asked->rows, own_columns ? 0 : asked->columns};
  SS_CHECK(ss_ranks_agree_on(context, STARSOLVE_SUCCESS, "a matrix's type, form and layout", form,
                             SS_LENGTH(form)));
  SS_CHECK(ss_ranks_agree_on(context, STARSOLVE_SUCCESS, "a matrix's total sizes", sizes,
                             SS_LENGTH(sizes)));
  int64_t rows = own_rows ? asked->rows : ss_layout_even_share(context, asked->rows);
  int64_t columns = own_columns ? asked->columns : ss_layout_even_share(context, asked->columns);
  if (own_rows != own_columns &&
      ss_ranks_combine(context, SS_REDUCE_SUM, own_rows ? rows : columns) == sizes[0] + sizes[1])
    rows = columns = own_rows ? rows : columns;
  return ss_distributed_begin(context, asked->scalar, asked->flags, rows, columns, matrix);
}

starsolve_status ss_distributed_assemble(starsolve_context *context, const ss_matrix_request *asked,
                                         const ss_entries *in, int64_t entries,
                                         starsolve_matrix **matrix) {
  SS_CHECK(begin(context, asked, matrix));
  const int64_t value_size = SS_MAX(ss_scalar_size(asked->scalar), 8);
  assembly work = {.matrix = *matrix,
                   .in = in,
                   .entries = entries,
                   .triplet_size = (int64_t)sizeof(triplet) + value_size};
  starsolve_status status = SS_NEW_ZEROED(work.sent.start, context->ranks + 2);
  SS_TRY(ss_ranks_starts(context, status, work.matrix->rows.own, &work.row_starts));
  bool sorted = in->storage == SS_CSR && !ss_flags_is_triangle(in->flags);
  SS_TRY(ss_ranks_agree(context, pack_all(&work, &sorted)));
  const bool all_sorted = ss_ranks_combine(context, SS_REDUCE_MIN, sorted);
  SS_TRY(all_sorted ? fill_directly(&work) : fill_by_exchange(&work, asked->once));
done:
  ss_free(work.row_starts);
  ss_by_rank_free(&work.sent);
  ss_by_rank_free(&work.received);
  ss_free(work.bucket);
  ss_free(work.keys);
  return status;
}
