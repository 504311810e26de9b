/* StarSolve's star forest. */
#include "bench/harness/context.h"
#include "bench/scatter/driver.h"

#include <starsolve/forest.h>

static starsolve_forest *forest;
static starsolve_vector *root_values, *leaf_values;

void driver_open(int32_t size, const int32_t *root_rank, const int32_t *root_index,
                 const double *roots) {
  check(
      starsolve_forest_create(context, size, size, size, NULL, root_rank, root_index, 0, &forest));
  check(starsolve_vector_create(context, STARSOLVE_F64, size, 1, &root_values));
  check(starsolve_vector_create(context, STARSOLVE_F64, size, 1, &leaf_values));
  check(starsolve_vector_set_values(root_values, 0, roots));
}

void driver_close(void) {
  starsolve_forest_destroy(forest);
  starsolve_vector_destroy(root_values);
  starsolve_vector_destroy(leaf_values);
}

void driver_move(bool reduces) {
  if (reduces) {
    check(starsolve_forest_reduce_begin(forest, STARSOLVE_OP_SUM, 1, leaf_values, root_values));
    check(starsolve_forest_reduce_end(forest, leaf_values, root_values));
  } else {
    check(starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_REPLACE, 1, root_values,
                                           leaf_values));
    check(starsolve_forest_broadcast_end(forest, root_values, leaf_values));
  }
}

double driver_read(bool roots, int32_t count) {
  const starsolve_vector *vector = roots ? root_values : leaf_values;
  void *values = NULL;
  double sum = 0;
  check(starsolve_vector_acquire(vector, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ, NULL,
                                 &values));
  for (int32_t k = 0; k < count; k++)
    sum += ((const double *)values)[k];
  check(starsolve_vector_release(vector));
  return sum;
}
