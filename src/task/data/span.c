/* Creates columns: a slab for each block of rows, or blocks within one slab. */
#include "src/task/data/span.h"

/* Vectors that follow each other in a pool must not be a large power of two apart. A core would
 * take the loads from one for the stores to another, and a product would run at half its speed. */
static int64_t staggered(int64_t bytes) {
  const int64_t large = 1 << 16, gap = 1280;
  return bytes > 0 && ss_pool_rounded(bytes) % large == 0 ? bytes + gap : bytes;
}

ss_column ss_column_create(ss_pool *pool, starsolve_scalar scalar, const ss_cut *cut) {
  ss_column column = {.scalar = scalar, .cut = *cut};
  for (int32_t b = 0; b < cut->blocks; b++)
    column.spans[b] = ss_span_of(
        ss_slab_create(pool, staggered(ss_cut_rows(cut, b) * ss_scalar_size(scalar)), NULL));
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
