/* Cuts the blocks of K = [A B1; B2 C] out of its rows, and forms the sparse approximation of the
 * Schur complement,  C - B2 D^-1 B1 = [B2 C] [-D^-1 B1; I],  where D is the diagonal of A. */
#include "src/base/scalar_complex.h"
#include "src/matrix/sparse/product.h"
#include "src/precond/split/fields.h"

enum { BOTH = -1 };

/* Some of K's rows, with the entries in some of its columns. */
typedef struct {
  const ss_fields *fields;
  int32_t row_field, column_field; /* either may be BOTH */
  bool eliminates;                 /* the rows are those of [-D^-1 B1; I] */
  int32_t *columns;                /* the block's column for each of K's, or -1 */
} selection;

static bool is_in(const ss_fields *fields, int32_t unknown, int32_t field) {
  return field == BOTH || ss_field_of(fields, unknown) == field;
}

/* Numbering within a field keeps the order, so the ghosts and the rows stay sorted. */
static starsolve_status begin(selection *of, ss_host_csr *block) {
  const ss_fields *fields = of->fields;
  const ss_host_csr *rows = &fields->rows;
  const bool renumbers = of->column_field != BOTH;
  ss_host_csr like = *rows;
  like.own = like.columns = 0;
  like.first = renumbers ? fields->layouts[of->column_field].first : rows->first;
  SS_CHECK(SS_NEW(of->columns, rows->columns));
  SS_CHECK(SS_NEW(like.ghosts, rows->columns - rows->own));
  for (int32_t j = 0; j < rows->columns; j++) {
    of->columns[j] = is_in(fields, j, of->column_field) ? like.columns++ : -1;
    if (j < rows->own)
      like.own = like.columns;
    else if (of->columns[j] >= 0)
      like.ghosts[of->columns[j] - like.own] =
          renumbers ? fields->labels[j] / 2 : ss_host_csr_column(rows, j);
  }
  const starsolve_status status = ss_host_csr_begin(
      &like, of->row_field == BOTH ? rows->rows : fields->layouts[of->row_field].own, block);
  ss_free(like.ghosts);
  return status;
}

static void store(ss_host_csr *block, int32_t position, int32_t column, double complex value) {
  block->index[position] = column;
  ss_scalar_store(block->scalar, block->values, position, (ss_number){creal(value), cimag(value)});
}

/* Returns the length of K's row i in the block, and unless that is NULL stores it from `first` on.
 */
static int32_t copy_row(const selection *of, int32_t i, ss_host_csr *block, int32_t first) {
  const ss_host_csr *rows = &of->fields->rows;
  if (of->eliminates && ss_field_of(of->fields, i) == 1) {
    if (block)
      store(block, first, of->columns[i], 1);
    return 1;
  }
  const ss_number pivot = of->eliminates ? ss_diagonal_entry(rows, i) : (ss_number){-1, 0};
  if (pivot.real == 0 && pivot.imaginary == 0)
    return 0;
  const double complex factor = -1 / (pivot.real + I * pivot.imaginary);
  int32_t length = 0;
  for (int32_t p = rows->start[i]; p < rows->start[i + 1]; p++) {
    const int32_t column = of->columns[rows->index[p]];
    if (column >= 0 && block)
      store(block, first + length, column, factor * ss_complex_load(rows->scalar, rows->values, p));
    length += column >= 0;
  }
  return length;
}

/* Not collective. */
static starsolve_status select_rows(selection of, ss_host_csr *block) {
  const int32_t rows = of.fields->rows.rows;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(begin(&of, block));
  for (int32_t i = 0, k = 0; i < rows; i++)
    if (is_in(of.fields, i, of.row_field))
      block->start[++k] = copy_row(&of, i, NULL, 0);
  SS_TRY(ss_host_csr_allocate(block));
  for (int32_t i = 0, k = 0; i < rows; i++)
    if (is_in(of.fields, i, of.row_field))
      copy_row(&of, i, block, block->start[k++]);
done:
  ss_free(of.columns);
  return status;
}

starsolve_status ss_fields_extract(const ss_fields *fields, int32_t row_field, int32_t column_field,
                                   starsolve_matrix **block) {
  const starsolve_matrix *matrix = fields->matrix;
  ss_host_csr rows = {0};
  starsolve_status status =
      select_rows((selection){fields, row_field, column_field, false, NULL}, &rows);
  status = ss_sparse_adopt(matrix->context, status, matrix->hermitian && row_field == column_field,
                           &rows, block);
  ss_host_csr_free(&rows);
  SS_CHECK(status);
  (*block)->flags |= matrix->flags & STARSOLVE_ONE_BASED;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_fields_schur(const ss_fields *fields, starsolve_matrix **schur) {
  const starsolve_matrix *matrix = fields->matrix;
  ss_host_csr left = {0}, right = {0}, product = {0};
  starsolve_status status = select_rows((selection){fields, 1, BOTH, false, NULL}, &left);
  if (!status)
    status = select_rows((selection){fields, BOTH, 1, true, NULL}, &right);
  SS_TRY(ss_exchange_fetch_rows(&fields->exchange, status, &right));
  status = ss_host_csr_multiply(matrix->context, (ss_host_product){&left, &right, .sorts = true},
                                &product);
  for (int32_t i = 0; !status && matrix->hermitian && i < product.rows; i++) {
    const int32_t p = ss_csr_find(product.start, product.index, i, i);
    if (p >= 0)
      store(&product, p, i, ss_diagonal_entry(&product, i).real);
  }
  SS_TRY(ss_sparse_adopt(matrix->context, status, matrix->hermitian, &product, schur));
  (*schur)->flags |= matrix->flags & STARSOLVE_ONE_BASED;
done:
  ss_host_csr_free(&left);
  ss_host_csr_free(&right);
  ss_host_csr_free(&product);
  return status;
}

/* How many unknowns of the first field the points have, if all that have any agree; or else 1. */
static int32_t restrict_point(const ss_fields *fields, int32_t point_size) {
  int64_t extremes[2] = {0, -point_size}; /* the most, and minus the fewest */
  for (int32_t first = 0; first < fields->rows.rows; first += point_size) {
    int64_t count = 0;
    for (int32_t i = first; i < SS_MIN(first + point_size, fields->rows.rows); i++)
      count += ss_field_of(fields, i) == 0;
    extremes[0] = SS_MAX(extremes[0], count);
    extremes[1] = count > 0 ? SS_MAX(extremes[1], -count) : extremes[1];
  }
  ss_ranks_all_reduce_integers(fields->matrix->context, SS_REDUCE_MAX, extremes, 2);
  return extremes[0] == -extremes[1] ? (int32_t)extremes[0] : 1;
}

starsolve_status ss_fields_restrict_modes(const ss_fields *fields, int32_t point_size,
                                          starsolve_matrix *first) {
  const ss_modes given = fields->matrix->modes;
  const int64_t size = ss_scalar_size(first->scalar), rows = fields->rows.rows;
  char *values = NULL;
  point_size = restrict_point(fields, given.point_size ? given.point_size : point_size);
  const starsolve_status status =
      given.count > 0 ? SS_NEW(values, given.count * first->rows.own * size) : STARSOLVE_SUCCESS;
  first->modes = (ss_modes){point_size, given.count, values};
  for (int64_t k = 0, kept = 0; values && k < given.count * rows; k++)
    if (ss_field_of(fields, (int32_t)(k % rows)) == 0)
      ss_copy_bytes(values + kept++ * size, (const char *)given.values + k * size, size);
  return ss_ranks_agree(first->context, status);
}
