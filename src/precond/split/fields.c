/* Decides which unknowns form the second field, and numbers both. The caller's array comes first,
 * then the options. Otherwise they are those whose diagonal entry is zero, or has the sign that
 * fewer rows have, as a stabilized pressure's does. */
#include "src/precond/split/fields.h"

#include <inttypes.h>

const ss_option ss_split_components_option = {
    "split_components",
    "auto|INTEGER",
    "auto",
    "the second field of precond=field_split is the last so many unknowns of each point",
    1,
    SS_MOST_MODES - 1,
    .before = NULL};
const ss_option ss_split_rows_option = {
    "split_rows",
    "auto|INTEGER",
    "auto",
    "the second field of precond=field_split is the last so many rows",
    1,
    2e9,
    .before = NULL};

static void mark_by_diagonal(const ss_fields *fields) {
  const ss_host_csr *rows = &fields->rows;
  int64_t votes = 0;
  for (int32_t i = 0; i < rows->rows; i++) {
    const double entry = ss_diagonal_entry(rows, i).real;
    votes += (entry > 0) - (entry < 0);
  }
  const double sign = ss_ranks_combine(fields->matrix->context, SS_REDUCE_SUM, votes) < 0 ? -1 : 1;
  for (int32_t i = 0; i < rows->rows; i++) {
    const ss_number entry = ss_diagonal_entry(rows, i);
    fields->labels[i] = sign * entry.real < 0 || (entry.real == 0 && entry.imaginary == 0);
  }
}

/* Sets the own rows' labels to their fields. Every rank fails alike. */
static starsolve_status mark(const ss_fields *fields, const ss_options *options) {
  const starsolve_matrix *matrix = fields->matrix;
  const int64_t components = (int64_t)ss_option_value(options, &ss_split_components_option);
  const int64_t last_rows = (int64_t)ss_option_value(options, &ss_split_rows_option);
  const int64_t point_size = options->point_size;
  const bool *given = matrix->in_second_field;
  if (!given && components != SS_AUTO && last_rows != SS_AUTO)
    return SS_ERROR(STARSOLVE_ERROR_OPTION,
                    "split_components and split_rows both name the second field; give only one");
  if (!given && components >= point_size)
    return SS_ERROR(STARSOLVE_ERROR_OPTION,
                    "split_components=%" PRId64 " leaves nothing of a point of %" PRId64
                    " for the first field; give a larger point_size",
                    components, point_size);
  if (!given && components == SS_AUTO && last_rows == SS_AUTO) {
    mark_by_diagonal(fields);
    return STARSOLVE_SUCCESS;
  }
  for (int64_t i = 0, row = matrix->rows.first; i < matrix->rows.own; i++, row++)
    fields->labels[i] = given                   ? given[i]
                        : components != SS_AUTO ? row % point_size >= point_size - components
                                                : row >= matrix->rows.total - last_rows;
  return STARSOLVE_SUCCESS;
}

static starsolve_status number(ss_fields *fields) {
  const starsolve_context *context = fields->matrix->context;
  int64_t counts[2] = {0, 0};
  for (int32_t i = 0; i < fields->rows.rows; i++)
    counts[fields->labels[i]]++;
  for (int32_t field = 0; field < 2; field++) {
    SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, counts[field], &fields->layouts[field]));
    if (fields->layouts[field].total == 0)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "precond=field_split needs two fields, but all %" PRId64
                      " rows are in the %s; the second is where the diagonal is zero, unless "
                      "split_rows, split_components or starsolve_matrix_set_fields() names it",
                      fields->matrix->rows.total, field ? "first" : "second");
    counts[field] = fields->layouts[field].first;
  }
  for (int32_t i = 0; i < fields->rows.rows; i++) {
    const int64_t field = fields->labels[i];
    fields->labels[i] = 2 * counts[field]++ + field;
  }
  return ss_ghosts_fetch(&fields->exchange, STARSOLVE_SUCCESS, sizeof *fields->labels,
                         fields->labels);
}

starsolve_status ss_fields_find(const ss_precond_request *request, ss_fields *fields) {
  starsolve_context *context = request->matrix->context;
  *fields = (ss_fields){.matrix = request->matrix};
  ss_rows_hold(fields->matrix, true, &fields->held);
  SS_CHECK(ss_exchange_create(context, ss_held_rows_join(&fields->held, &fields->rows),
                              &fields->rows, &fields->exchange));
  SS_CHECK(ss_ranks_agree(context, SS_NEW(fields->labels, fields->rows.columns)));
  SS_CHECK(mark(fields, request->options));
  return number(fields);
}

void ss_fields_free(ss_fields *fields) {
  ss_free(fields->labels);
  ss_ghosts_free(&fields->exchange);
  ss_host_csr_free(&fields->rows);
  ss_rows_release(&fields->held);
}
