/* Compares forests with PetscSF. test_petsc.sh compiles this, where PETSc is installed. Values are
 * integers, or the operation is exact, since PETSc promises no order. */
#include "tests/ranks.h"
#include "tests/scatter/model.h"

#include <petscsf.h>

static PetscSF to_petsc(const model *graph) {
  const PetscInt places = (PetscInt)own_count(graph, graph->place_start);
  PetscInt *place = must_allocate(places * (int64_t)sizeof *place), count = 0;
  PetscSFNode *nodes = must_allocate(places * (int64_t)sizeof *nodes);
  for (PetscInt k = 0; k < places; k++) {
    const int64_t root = graph->root_of[graph->place_start[rank] + k];
    if (root < 0)
      continue;
    const int owner = owner_of(graph->root_start, root);
    place[count] = k;
    nodes[count++] = (PetscSFNode){owner, (PetscInt)(root - graph->root_start[owner])};
  }
  PetscSF theirs = NULL;
  PetscSFCreate(PETSC_COMM_WORLD, &theirs);
  PetscSFSetGraph(theirs, (PetscInt)own_count(graph, graph->root_start), count, place,
                  PETSC_COPY_VALUES, nodes, PETSC_COPY_VALUES);
  free(place);
  free(nodes);
  return theirs;
}

static bool agrees(starsolve_context *context, const model *graph, starsolve_forest *ours,
                   PetscSF theirs, starsolve_scalar scalar, starsolve_op op, bool reduces) {
  MPI_Op ops[OPS] = {MPI_REPLACE, MPI_SUM,  MPI_PROD, MPI_MIN,  MPI_MAX,    MPI_LAND,  MPI_LOR,
                     MPI_LXOR,    MPI_BAND, MPI_BOR,  MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
  const int64_t block = op < STARSOLVE_OP_MINLOC ? 1 : 2;
  MPI_Datatype type = scalar == STARSOLVE_F64 ? MPI_DOUBLE : block == 1 ? MPI_INT : MPI_2INT;
  /* Small values, so that PETSc's signed sums and products do not overflow. */
  const starsolve_op values =
      scalar == STARSOLVE_I32 && op <= STARSOLVE_OP_PRODUCT ? STARSOLVE_OP_MINLOC : op;
  array roots = array_create(graph, graph->root_start, scalar, block, values, 1);
  array leaves = array_create(graph, graph->place_start, scalar, block, values, 2);
  starsolve_vector *root_vector = array_to_vector(&roots, context);
  starsolve_vector *leaf_vector = array_to_vector(&leaves, context);
  char *own_roots = array_at(&roots, roots.start[rank]);
  char *own_leaves = array_at(&leaves, leaves.start[rank]);
  bool same = true;
  if (reduces) {
    MUST(starsolve_forest_reduce_begin(ours, op, block, leaf_vector, root_vector));
    MUST(starsolve_forest_reduce_end(ours, leaf_vector, root_vector));
    same &= !PetscSFReduceBegin(theirs, type, own_leaves, own_roots, ops[op]);
    same &= !PetscSFReduceEnd(theirs, type, own_leaves, own_roots, ops[op]);
  } else {
    MUST(starsolve_forest_broadcast_begin(ours, op, block, root_vector, leaf_vector));
    MUST(starsolve_forest_broadcast_end(ours, root_vector, leaf_vector));
    same &= !PetscSFBcastBegin(theirs, type, own_roots, own_leaves, ops[op]);
    same &= !PetscSFBcastEnd(theirs, type, own_roots, own_leaves, ops[op]);
  }
  same &= array_is_vector(&roots, root_vector) && array_is_vector(&leaves, leaf_vector);
  if (!same)
    tap_note("rank %d: type %d, operation %d, reduce %d", rank, scalar, op, reduces);
  starsolve_vector_destroy(root_vector);
  starsolve_vector_destroy(leaf_vector);
  free(roots.bytes);
  free(leaves.bytes);
  return same;
}

static bool has_same_degrees(const model *graph, const starsolve_forest *ours, PetscSF theirs) {
  const int64_t roots = own_count(graph, graph->root_start);
  int64_t *degrees = must_allocate(8 * roots);
  const PetscInt *wanted = NULL;
  MUST(starsolve_forest_get_degrees(ours, degrees, NULL));
  bool same =
      !PetscSFComputeDegreeBegin(theirs, &wanted) && !PetscSFComputeDegreeEnd(theirs, &wanted);
  for (int64_t root = 0; root < roots && same; root++)
    same = degrees[root] == wanted[root];
  free(degrees);
  return same;
}

int main(void) {
  ranks_begin();
  PetscInitializeNoArguments();
  starsolve_context *context = ranks_context(NULL);
  const shape forms[] = {RANDOM, RUNS, LOPSIDED, INJECTIVE};
  for (uint32_t k = 0; k < 4; k++) {
    model graph = model_create(rank, ranks, forms[k], 100, NULL, k);
    starsolve_forest *ours = NULL;
    PetscSF theirs = to_petsc(&graph);
    MUST(model_to_forest(&graph, context, k, &ours));
    bool same = has_same_degrees(&graph, ours, theirs);
    for (starsolve_op op = 0; op <= STARSOLVE_OP_MAXLOC; op++) {
      same &= agrees(context, &graph, ours, theirs, STARSOLVE_I32, op, false);
      if (op != STARSOLVE_OP_REPLACE || forms[k] == INJECTIVE)
        same &= agrees(context, &graph, ours, theirs, STARSOLVE_I32, op, true);
      if (op <= STARSOLVE_OP_MAX)
        same &= agrees(context, &graph, ours, theirs, STARSOLVE_F64, op, op >= STARSOLVE_OP_MIN);
    }
    all_ok(same, "%s: degrees, broadcasts and reduces are PetscSF's", shape_names[forms[k]]);
    PetscSFDestroy(&theirs);
    starsolve_forest_destroy(ours);
    free(graph.root_of);
  }
  starsolve_context_destroy(context);
  PetscFinalize();
  return ranks_finish();
}
