/* hypre's CG with one V-cycle of BoomerAMG, and the settings that its manual recommends: extended+i
 * interpolation with four entries a row; on a GPU, PMIS and l1-Jacobi; on cores, HMIS and
 * l1-Gauss-Seidel. A hypre for GPUs should be built with a memory pool.
 *
 * --aggressive is the number of levels of aggressive coarsening, and --strength the threshold. */
#include "bench/system/driver.h"

#include <HYPRE.h>
#include <HYPRE_krylov.h>
#include <HYPRE_parcsr_ls.h>
#include <stdlib.h>

#ifdef HYPRE_SEQUENTIAL
#define WORLD 0
#else
#define WORLD MPI_COMM_WORLD
#endif

#define CHECK(call) ((call) ? die("%s failed with error %d", #call, HYPRE_GetError()) : (void)0)

enum { PMIS = 8, HMIS = 10, EXTENDED_I = 6, L1_JACOBI = 18 };

static const problem *pattern;
static HYPRE_IJMatrix ij_matrix;
static HYPRE_IJVector ij_b, ij_x;
static HYPRE_ParCSRMatrix matrix;
static HYPRE_ParVector b, x;
static HYPRE_Solver cg, amg;
static HYPRE_BigInt *host_rows, *rows; /* the numbers of this rank's rows */
static double *solution;

void driver_start(void) {
#ifdef HYPRE_USING_GPU
  const bool built_for_gpu = true;
#else
  const bool built_for_gpu = false;
#endif
  if (on_gpu() != built_for_gpu)
    die("this hypre is built for %s; HYPRE_ROOT names another", built_for_gpu ? "a GPU" : "cores");
  CHECK(HYPRE_Init());
#ifdef HYPRE_USING_GPU
  CHECK(HYPRE_DeviceInitialize());
  CHECK(HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE));
  CHECK(HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE));
  CHECK(HYPRE_SetSpGemmUseVendor(0));
  CHECK(HYPRE_SetUseGpuRand(1));
#endif
  record_text("version", "hypre %s, %d ranks", HYPRE_RELEASE_VERSION, ranks_count());
}

void driver_stop(void) {
  CHECK(HYPRE_Finalize());
}

static void create_vector(HYPRE_IJVector *ij, HYPRE_ParVector *vector) {
  CHECK(
      HYPRE_IJVectorCreate(WORLD, pattern->first_row, pattern->first_row + pattern->rows - 1, ij));
  CHECK(HYPRE_IJVectorSetObjectType(*ij, HYPRE_PARCSR));
  CHECK(HYPRE_IJVectorInitialize(*ij));
  CHECK(HYPRE_IJVectorAssemble(*ij));
  CHECK(HYPRE_IJVectorGetObject(*ij, (void **)vector));
}

static void load(const problem *source, double *values) {
  const int32_t first = source->first_row, count = source->rows, last = first + count - 1;
  HYPRE_Int *host_lengths = allocate(count, sizeof *host_lengths);
  pattern = source;
  host_rows = allocate(count, sizeof *host_rows);
  for (int32_t i = 0; i < count; i++) {
    host_rows[i] = first + i;
    host_lengths[i] = source->own_start[i + 1] - source->own_start[i];
  }
  rows = device_lend(host_rows, sizeof *rows * count);
  HYPRE_Int *lengths = device_lend(host_lengths, sizeof *lengths * count);
  HYPRE_BigInt *columns =
      device_lend(source->index + source->first_entry, sizeof *columns * source->own_start[count]);
  CHECK(HYPRE_IJMatrixCreate(WORLD, first, last, first, last, &ij_matrix));
  CHECK(HYPRE_IJMatrixSetObjectType(ij_matrix, HYPRE_PARCSR));
  CHECK(HYPRE_IJMatrixInitialize(ij_matrix));
  CHECK(HYPRE_IJMatrixSetValues(ij_matrix, count, lengths, rows, columns,
                                values + source->first_entry));
  CHECK(HYPRE_IJMatrixAssemble(ij_matrix));
  CHECK(HYPRE_IJMatrixGetObject(ij_matrix, (void **)&matrix));
  device_reclaim(NULL, columns, 0);
  device_reclaim(NULL, lengths, 0);
  free(host_lengths);
  create_vector(&ij_b, &b);
  create_vector(&ij_x, &x);
}

static void factor(void) {
  CHECK(HYPRE_BoomerAMGCreate(&amg));
  CHECK(HYPRE_BoomerAMGSetMaxIter(amg, 1));
  CHECK(HYPRE_BoomerAMGSetTol(amg, 0));
  CHECK(HYPRE_BoomerAMGSetCoarsenType(amg, on_gpu() ? PMIS : HMIS));
  CHECK(HYPRE_BoomerAMGSetInterpType(amg, EXTENDED_I));
  CHECK(HYPRE_BoomerAMGSetPMaxElmts(amg, 4));
  CHECK(HYPRE_BoomerAMGSetStrongThreshold(amg, setting_number("--strength", 0.25)));
  CHECK(HYPRE_BoomerAMGSetAggNumLevels(amg, (HYPRE_Int)setting_number("--aggressive", 0)));
  CHECK(HYPRE_BoomerAMGSetNumFunctions(amg, (HYPRE_Int)setting_number("point_size", 1)));
  if (on_gpu()) {
    CHECK(HYPRE_BoomerAMGSetRelaxType(amg, L1_JACOBI));
    CHECK(HYPRE_BoomerAMGSetKeepTranspose(amg, 1));
  }
  CHECK(HYPRE_ParCSRPCGCreate(WORLD, &cg));
  CHECK(HYPRE_PCGSetTol(cg, setting_number("rtol", 1e-8)));
  CHECK(HYPRE_PCGSetTwoNorm(cg, 1));
  CHECK(HYPRE_PCGSetMaxIter(cg, (HYPRE_Int)setting_number("max_iterations", 10000)));
  CHECK(HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg));
  CHECK(HYPRE_ParCSRPCGSetup(cg, matrix, b, x));
}

static void begin_solves(int32_t columns, double *right_side, double *solutions) {
  (void)columns;
  solution = solutions;
  CHECK(HYPRE_IJVectorInitialize(ij_b));
  CHECK(HYPRE_IJVectorSetValues(ij_b, pattern->rows, rows, right_side + pattern->first_row));
  CHECK(HYPRE_IJVectorAssemble(ij_b));
}

static void solve(void) {
  CHECK(HYPRE_ParVectorSetConstantValues(x, 0));
  HYPRE_ParCSRPCGSolve(cg, matrix, b, x);
  CHECK(HYPRE_GetError() & ~HYPRE_ERROR_CONV); /* the measurement judges the answer */
  HYPRE_ClearAllErrors();
}

static void end_solves(void) {
  CHECK(HYPRE_IJVectorGetValues(ij_x, pattern->rows, rows, solution + pattern->first_row));
}

static void report(void) {
  HYPRE_Int iterations = 0;
  CHECK(HYPRE_PCGGetNumIterations(cg, &iterations));
  record("iterations", iterations);
}

static void unload(void) {
  CHECK(HYPRE_ParCSRPCGDestroy(cg) || HYPRE_BoomerAMGDestroy(amg));
  CHECK(HYPRE_IJVectorDestroy(ij_b) || HYPRE_IJVectorDestroy(ij_x));
  CHECK(HYPRE_IJMatrixDestroy(ij_matrix));
  device_reclaim(NULL, rows, 0);
  free(host_rows);
}

const solver_driver driver = {.load = load,
                              .factor = factor,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .end_solves = end_solves,
                              .report = report,
                              .unload = unload};
