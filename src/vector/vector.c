/* The life of a vector: its storage, its references and its views. */
#include "src/vector/vector.h"

#include "src/runtime/memory.h"

#include <inttypes.h>

struct ss_storage {
  atomic_int references;
  void *home; /* the host's copy, whose pages cost nothing until they are touched */
};

static starsolve_vector describe(starsolve_context *context, starsolve_scalar scalar,
                                 ss_spread spread, int64_t columns) {
  return (starsolve_vector){.context = context,
                            .scalar = scalar,
                            .rows = spread.own,
                            .columns = columns,
                            .stride = spread.own,
                            .spread = spread};
}

starsolve_vector ss_vector_over(starsolve_context *context, starsolve_scalar scalar,
                                ss_spread spread, ss_span span) {
  starsolve_vector over = describe(context, scalar, spread, 1);
  over.slab = span.slab;
  over.offset = span.offset;
  over.partial = span.partial;
  return over;
}

starsolve_status ss_vector_withdraw(starsolve_vector *over) {
  return ss_vector_check_free(over, "the callback's vector", false);
}

starsolve_status ss_vector_view(const starsolve_vector *part, ss_spread spread,
                                starsolve_vector **view) {
  SS_CHECK(SS_NEW(*view, 1));
  **view = *part;
  (*view)->references = 1;
  (*view)->spread = spread;
  if (part->storage)
    part->storage->references++;
  ss_context_retain(part->context);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                  ss_spread spread, int64_t columns, starsolve_vector **vector) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector whole = describe(context, scalar, spread, columns);
  *vector = NULL;
  SS_CHECK(ss_memory_check_fits(
      (double)spread.own * (double)columns * (double)ss_scalar_size(scalar), "the vector"));
  SS_CHECK(SS_NEW_ZEROED(whole.storage, 1));
  whole.storage->home = ss_memory_allocate(ss_vector_bytes(&whole), 1, true);
  SS_TRY(whole.storage->home ? ss_vector_view(&whole, spread, vector) : STARSOLVE_ERROR_MEMORY);
  (*vector)->slab = ss_slab_create(context->pool, ss_vector_bytes(&whole), whole.storage->home);
  return STARSOLVE_SUCCESS;
done:
  ss_free(whole.storage->home);
  ss_free(whole.storage);
  return status;
}

starsolve_status starsolve_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                         int64_t rows, int64_t columns, starsolve_vector **vector) {
  SS_REQUIRE(vector);
  *vector = NULL;
  SS_REQUIRE(context);
  starsolve_status status = scalar > STARSOLVE_C64 && scalar <= STARSOLVE_BYTE
                                ? STARSOLVE_SUCCESS
                                : ss_scalar_check(scalar);
  if (rows < 0 || columns < 0)
    status =
        SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                 "a vector cannot be %" PRId64 " x %" PRId64 ": a size is negative", rows, columns);
  ss_spread spread;
  SS_CHECK(ss_spread_create(context, status, rows, &spread));
  status = ss_ranks_agree(context, ss_vector_create(context, scalar, spread, columns, vector));
  if (status) {
    starsolve_vector_destroy(*vector);
    *vector = NULL;
  }
  return status;
}

starsolve_vector *ss_vector_retain(const starsolve_vector *vector) {
  starsolve_vector *counted = (starsolve_vector *)vector;
  if (counted->references > 0)
    counted->references++;
  return counted;
}

starsolve_status starsolve_vector_destroy(starsolve_vector *vector) {
  if (!vector || vector->references == 0 || --vector->references > 0)
    return STARSOLVE_SUCCESS;
  if (vector->attachment)
    vector->free_attachment(vector->attachment);
  if (vector->storage && --vector->storage->references == 0) {
    ss_slab_destroy(vector->slab);
    ss_free(vector->storage->home);
    ss_free(vector->storage);
  }
  starsolve_context_destroy(vector->context);
  ss_free(vector);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_get_shape(const starsolve_vector *vector,
                                            starsolve_scalar *scalar, int64_t *rows,
                                            int64_t *columns) {
  SS_REQUIRE(vector);
  if (scalar)
    *scalar = vector->scalar;
  if (rows)
    *rows = vector->rows;
  if (columns)
    *columns = vector->columns;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_get_range(const starsolve_vector *vector, int64_t *first_row,
                                            int64_t *global_rows) {
  SS_REQUIRE(vector);
  if (first_row)
    *first_row = vector->spread.first;
  if (global_rows)
    *global_rows = vector->spread.total;
  return STARSOLVE_SUCCESS;
}
