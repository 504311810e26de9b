/* Which mock GPUs each of two ranks tries. test_ranks_gpus.sh starts it; the first rank prints. */
#include "tests/launch/mock_cuda.h"
#include "tests/tap.h"

#include <starpu_config.h>
#include <starsolve/mpi.h>

static int rank;

/* `first` and `second` have a bit for each GPU that the rank is to try, as it numbers them. */
static void expect(mock_machine machine, uint32_t first, uint32_t second, const char *name) {
  starsolve_context *context = NULL;
  mock_cuda = machine;
  MUST(starsolve_context_create_mpi(MPI_COMM_WORLD, NULL, &context));
  starsolve_context_destroy(context);
  int right = mock_cuda.visited == (rank == 0 ? first : second);
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (rank == 0)
    tap_ok(right, "%s", name);
}

int main(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  unsetenv("STARPU_NCUDA");
  expect((mock_machine){.count = 4, .slots = {0, 1, 2, 3}}, 0x3, 0xc, "shared GPUs are divided");
  expect((mock_machine){.count = 2, .slots = {2 * rank, 2 * rank + 1}}, 0x3, 0x3,
         "private lists are not");
  expect((mock_machine){.count = 2, .slots = {rank, 1 - rank}}, 0x1, 0x1,
         "with rotated lists each takes its own first");
  expect((mock_machine){.count = 1}, 0x1, 0x1, "one GPU serves both");
  if (STARPU_MAXCUDADEVS < 16) {
    const uint32_t all = (1U << STARPU_MAXCUDADEVS % 16) - 1;
    const uint32_t half = (1U << STARPU_MAXCUDADEVS % 16 / 2) - 1;
    expect((mock_machine){.count = 2 * STARPU_MAXCUDADEVS}, half, all - half,
           "GPUs beyond StarPU's limit are left alone");
  }
  MPI_Finalize();
  return rank == 0 ? tap_finish() : 0;
}
