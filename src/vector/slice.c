/* Views of some rows or columns of a vector, and the tests of whether two views overlap or
 * coincide. */
#include "src/vector/vector.h"

static starsolve_vector part_of(const starsolve_vector *vector, int64_t skipped, int64_t rows,
                                int64_t columns) {
  const bool is_empty = rows == 0 || columns == 0;
  return (starsolve_vector){
      .context = vector->context,
      .scalar = vector->scalar,
      .rows = rows,
      .columns = columns,
      .stride = vector->stride,
      .layout = vector->layout,
      .slab = vector->slab,
      .offset = vector->offset + (is_empty ? 0 : skipped * ss_scalar_size(vector->scalar)),
      .partial = vector->partial || rows < vector->rows || columns < vector->columns,
      .storage = vector->storage};
}

starsolve_vector ss_vector_rows(const starsolve_vector *vector, int64_t first, int64_t rows) {
  starsolve_vector part = part_of(vector, first, rows, vector->columns);
  part.layout = (ss_layout){0, rows, rows, (uint64_t)rows};
  return part;
}

starsolve_vector ss_vector_columns(const starsolve_vector *vector, int64_t first, int64_t columns) {
  return part_of(vector, first * vector->stride, vector->rows, columns);
}

static starsolve_status keep_on_all_ranks(const starsolve_vector *part, ss_layout layout,
                                          starsolve_vector **slice) {
  const starsolve_status status =
      ss_ranks_agree(part->context, ss_vector_view(part, layout, slice));
  return ss_vector_destroy_on_failure(status, slice);
}

starsolve_status starsolve_vector_slice_rows(starsolve_vector *vector, int64_t first, int64_t rows,
                                             starsolve_vector **slice) {
  SS_REQUIRE_RESULT(slice);
  SS_REQUIRE(vector);
  ss_layout layout;
  SS_CHECK(ss_layout_create(
      vector->context, ss_vector_check_range("rows", first, rows, vector->rows), rows, &layout));
  const starsolve_vector part = ss_vector_rows(vector, first, rows);
  return keep_on_all_ranks(&part, layout, slice);
}

starsolve_status starsolve_vector_slice_columns(starsolve_vector *vector, int64_t first,
                                                int64_t columns, starsolve_vector **slice) {
  SS_REQUIRE_RESULT(slice);
  SS_REQUIRE(vector);
  SS_CHECK(ss_ranks_agree_on(vector->context,
                             ss_vector_check_range("columns", first, columns, vector->columns),
                             "the columns of a slice", (int64_t[]){first, columns}, 2));
  const starsolve_vector part = ss_vector_columns(vector, first, columns);
  return keep_on_all_ranks(&part, vector->layout, slice);
}

/* Whether the vector has a byte from `start` to `end` - 1. */
static bool meets(const starsolve_vector *vector, int64_t start, int64_t end) {
  const int64_t size = ss_scalar_size(vector->scalar), pitch = vector->stride * size;
  const int64_t beyond = start - (vector->offset + vector->rows * size);
  const int64_t column = beyond < 0 ? 0 : beyond / pitch + 1; /* the first to end after `start` */
  return column < vector->columns && vector->offset + column * pitch < end;
}

bool ss_vectors_overlap(const starsolve_vector *a, const starsolve_vector *b) {
  if (a == b)
    return true;
  if (a->slab != b->slab || ss_vector_bytes(a) == 0 || ss_vector_bytes(b) == 0)
    return false;
  for (int64_t j = 0; j < a->columns; j++) {
    const int64_t start = ss_vector_span(a, j).offset;
    if (meets(b, start, start + a->rows * ss_scalar_size(a->scalar)))
      return true;
  }
  return false;
}

bool ss_vectors_coincide(const starsolve_vector *a, const starsolve_vector *b) {
  return a->slab == b->slab && a->offset == b->offset && a->rows == b->rows &&
         a->columns == b->columns && (a->columns < 2 || a->stride == b->stride);
}
