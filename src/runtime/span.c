#include "src/runtime/span.h"

ss_column ss_column_create(ss_pool *pool, starsolve_scalar scalar, const ss_cut *cut) {
  ss_column column = {.scalar = scalar, .cut = *cut};
  for (int32_t b = 0; b < cut->blocks; b++)
    column.spans[b] =
        ss_span_of(ss_slab_create(pool, ss_cut_rows(cut, b) * ss_scalar_size(scalar), NULL));
  return column;
}

void ss_column_destroy(ss_column *column) {
  for (int32_t b = 0; b < column->cut.blocks; b++)
    ss_slab_destroy(column->spans[b].slab);
  *column = (ss_column){0};
}

ss_column ss_column_over(ss_span span, starsolve_scalar scalar, const ss_cut *cut) {
  ss_column column = {.scalar = scalar, .cut = *cut, .spans = {span}};
  for (int32_t b = 0; b < cut->blocks && cut->blocks > 1; b++)
    column.spans[b] = ss_span_within(span, cut->start[b] * ss_scalar_size(scalar));
  return column;
}
