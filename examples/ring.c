/* A star forest on a ring of segments, which is cut among any number of ranks:
 *   mpirun -np 4 ring
 * The nodes are the roots. Each segment has two ends, and those are the leaves. */
#include <starsolve.h>
#include <starsolve/mpi.h>
#include <stdio.h>

enum { NODES = 4, ENDS = 2 * NODES }; /* on each rank */

static void check(starsolve_status status) {
  if (status == STARSOLVE_SUCCESS)
    return;
  fprintf(stderr, "%s: %s\n", starsolve_status_string(status), starsolve_error_detail());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  starsolve_context *context = NULL;
  starsolve_forest *forest = NULL;
  starsolve_vector *nodes = NULL, *ends = NULL;
  check(starsolve_context_create_mpi(MPI_COMM_WORLD, NULL, &context));

  /* Segment s joins nodes s and s + 1, so a rank's last end is a node of the next rank. */
  int32_t node_of_end[ENDS];
  for (int32_t k = 0; k < ENDS; k++)
    node_of_end[k] = (rank * NODES + k / 2 + k % 2) % (ranks * NODES);
  check(starsolve_forest_create_global(context, NODES, ENDS, ENDS, NULL, node_of_end, 0, &forest));

  double at_node[NODES], at_end[ENDS];
  for (int32_t i = 0; i < NODES; i++)
    at_node[i] = rank * NODES + i;
  check(starsolve_vector_create_from(context, STARSOLVE_F64, NODES, 1, 0, at_node, &nodes));
  check(starsolve_vector_create(context, STARSOLVE_F64, ENDS, 1, &ends));

  check(starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_REPLACE, 1, nodes, ends));
  /* Tasks submitted here run while the messages travel. */
  check(starsolve_forest_broadcast_end(forest, nodes, ends));
  check(starsolve_vector_get_values(ends, 0, at_end));

  check(starsolve_forest_reduce_begin(forest, STARSOLVE_OP_SUM, 1, ends, nodes));
  check(starsolve_forest_reduce_end(forest, ends, nodes));
  check(starsolve_vector_get_values(nodes, 0, at_node));

  /* An end has its node's number, and a node now has three times its own. */
  int right = 1;
  for (int32_t k = 0; k < ENDS; k++)
    right &= at_end[k] == node_of_end[k];
  for (int32_t i = 0; i < NODES; i++)
    right &= at_node[i] == 3 * (rank * NODES + i);
  printf("rank %d: last end %g, last node %g\n", rank, at_end[ENDS - 1], at_node[NODES - 1]);

  starsolve_vector_destroy(ends);
  starsolve_vector_destroy(nodes);
  starsolve_forest_destroy(forest);
  starsolve_context_destroy(context);
  MPI_Finalize();
  return !right;
}
