/* Options come from STARSOLVE_OPTIONS. */
#include "bench/scatter/driver.h"

#include <starsolve.h>
#include <starsolve/forest.h>
#include <starsolve/mpi.h>
#include <stdio.h>
#include <stdlib.h>

static starsolve_context *context;
static starsolve_forest *forest;
static starsolve_vector *root_values, *leaf_values;

static void must(starsolve_status status) {
  if (!status)
    return;
  fprintf(stderr, "%s\n", starsolve_error_detail());
  exit(1);
}

void driver_start(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  must(starsolve_context_create_mpi(MPI_COMM_WORLD, NULL, &context));
}

void driver_stop(void) {
  starsolve_context_destroy(context);
  MPI_Finalize();
}

void driver_open(int32_t size, const int32_t *root_rank, const int32_t *root_index,
                 const double *roots) {
  must(starsolve_forest_create(context, size, size, size, NULL, root_rank, root_index, 0, &forest));
  must(starsolve_vector_create(context, STARSOLVE_F64, size, 1, &root_values));
  must(starsolve_vector_create(context, STARSOLVE_F64, size, 1, &leaf_values));
  must(starsolve_vector_set_values(root_values, 0, roots));
}

void driver_close(void) {
  starsolve_forest_destroy(forest);
  starsolve_vector_destroy(root_values);
  starsolve_vector_destroy(leaf_values);
}

void driver_move(bool reduces) {
  if (reduces) {
    must(starsolve_forest_reduce_begin(forest, STARSOLVE_OP_SUM, 1, leaf_values, root_values));
    must(starsolve_forest_reduce_end(forest, leaf_values, root_values));
  } else {
    must(starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_REPLACE, 1, root_values,
                                          leaf_values));
    must(starsolve_forest_broadcast_end(forest, root_values, leaf_values));
  }
}

double driver_read(bool roots, int32_t count) {
  const starsolve_vector *vector = roots ? root_values : leaf_values;
  void *values = NULL;
  double sum = 0;
  must(starsolve_vector_acquire(vector, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ, NULL,
                                &values));
  for (int32_t k = 0; k < count; k++)
    sum += ((const double *)values)[k];
  must(starsolve_vector_release(vector));
  return sum;
}
