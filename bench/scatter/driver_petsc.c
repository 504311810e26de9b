/* PetscSF, with its default type. */
#include "bench/scatter/driver.h"

#include <petscsf.h>

static PetscSF forest;
static double *root_values, *leaf_values;

static void must(PetscErrorCode error) {
  if (error)
    exit(1);
}

void driver_start(void) {
  must(PetscInitializeNoArguments());
}

void driver_stop(void) {
  must(PetscFinalize());
}

void driver_open(int32_t size, const int32_t *root_rank, const int32_t *root_index,
                 const double *roots) {
  PetscSFNode *nodes = NULL;
  must(PetscMalloc1(size, &nodes));
  must(PetscCalloc2(size, &root_values, size, &leaf_values));
  for (int32_t k = 0; k < size; k++) {
    nodes[k] = (PetscSFNode){root_rank[k], root_index[k]};
    root_values[k] = roots[k];
  }
  must(PetscSFCreate(PETSC_COMM_WORLD, &forest));
  must(PetscSFSetGraph(forest, size, size, NULL, PETSC_OWN_POINTER, nodes, PETSC_OWN_POINTER));
  must(PetscSFSetUp(forest));
}

void driver_close(void) {
  must(PetscSFDestroy(&forest));
  must(PetscFree2(root_values, leaf_values));
}

void driver_move(bool reduces) {
  if (reduces) {
    must(PetscSFReduceBegin(forest, MPI_DOUBLE, leaf_values, root_values, MPI_SUM));
    must(PetscSFReduceEnd(forest, MPI_DOUBLE, leaf_values, root_values, MPI_SUM));
  } else {
    must(PetscSFBcastBegin(forest, MPI_DOUBLE, root_values, leaf_values, MPI_REPLACE));
    must(PetscSFBcastEnd(forest, MPI_DOUBLE, root_values, leaf_values, MPI_REPLACE));
  }
}

double driver_read(bool roots, int32_t count) {
  double sum = 0;
  for (int32_t k = 0; k < count; k++)
    sum += (roots ? root_values : leaf_values)[k];
  return sum;
}
