/* PetscSF, with its default type. */
#include "bench/scatter/driver.h"

#include <petscsf.h>

static PetscSF forest;
static double *root_values, *leaf_values;

static void check(PetscErrorCode error) {
  if (error)
    die("PETSc failed with error %d", (int)error);
}

void driver_start(void) {
  check(PetscInitializeNoArguments());
  record_text("version", "PETSc %d.%d", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR);
}

void driver_stop(void) {
  check(PetscFinalize());
}

void driver_open(int32_t size, const int32_t *root_rank, const int32_t *root_index,
                 const double *roots) {
  PetscSFNode *nodes = NULL;
  check(PetscMalloc1(size, &nodes));
  check(PetscCalloc2(size, &root_values, size, &leaf_values));
  for (int32_t k = 0; k < size; k++) {
    nodes[k] = (PetscSFNode){root_rank[k], root_index[k]};
    root_values[k] = roots[k];
  }
  check(PetscSFCreate(PETSC_COMM_WORLD, &forest));
  check(PetscSFSetGraph(forest, size, size, NULL, PETSC_OWN_POINTER, nodes, PETSC_OWN_POINTER));
  check(PetscSFSetUp(forest));
}

void driver_close(void) {
  check(PetscSFDestroy(&forest));
  check(PetscFree2(root_values, leaf_values));
}

void driver_move(bool reduces) {
  if (reduces) {
    check(PetscSFReduceBegin(forest, MPI_DOUBLE, leaf_values, root_values, MPI_SUM));
    check(PetscSFReduceEnd(forest, MPI_DOUBLE, leaf_values, root_values, MPI_SUM));
  } else {
    check(PetscSFBcastBegin(forest, MPI_DOUBLE, root_values, leaf_values, MPI_REPLACE));
    check(PetscSFBcastEnd(forest, MPI_DOUBLE, root_values, leaf_values, MPI_REPLACE));
  }
}

double driver_read(bool roots, int32_t count) {
  double sum = 0;
  for (int32_t k = 0; k < count; k++)
    sum += (roots ? root_values : leaf_values)[k];
  return sum;
}
