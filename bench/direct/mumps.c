/* MUMPS, with the matrix on the first rank, where it can match and scale before it orders.
 *
 * --ordering is metis (the default), scotch, ptscotch or pord. Debian's MUMPS lacks METIS, so
 * the driver calls that itself, within the analysis. */
#include "bench/system/driver.h"

#include <dmumps_c.h>
#include <metis.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define ICNTL(k) icntl[(k)-1]
#define INFOG(k) infog[(k)-1]

enum { START = -1, END = -2, ANALYSE = 1, FACTOR = 2, SOLVE = 3 };                 /* jobs */
enum { GIVEN = 1, SCOTCH = 3, PORD = 4, PARALLEL = -1 };                           /* orderings */
enum { FEW_INTEGERS = -8, FEW_REALS = -9, SMALL_SEND = -17, SMALL_RECEIVE = -20 }; /* errors */

static DMUMPS_STRUC_C mumps;
static const problem *pattern;
static int32_t ordering, retries;
static double *right_sides;

static void run(int job) {
  for (;; retries++) {
    mumps.job = job;
    dmumps_c(&mumps);
    const int code = mumps.INFOG(1);
    if (code >= 0)
      return;
    const bool cramped =
        code == FEW_INTEGERS || code == FEW_REALS || code == SMALL_SEND || code == SMALL_RECEIVE;
    if (!cramped || job != FACTOR || retries == 4)
      die("MUMPS failed in job %d with error %d, %d", job, code, mumps.INFOG(2));
    mumps.ICNTL(14) *= 2;
  }
}

void driver_start(void) {
  ordering = setting_is("--ordering", "scotch")     ? SCOTCH
             : setting_is("--ordering", "ptscotch") ? PARALLEL
             : setting_is("--ordering", "pord")     ? PORD
                                                    : GIVEN;
  if (ordering == GIVEN && strcmp(setting("--ordering", "metis"), "metis") != 0)
    die("--ordering=%s is not metis, scotch, ptscotch or pord", setting("--ordering", ""));
  record_text("version", "MUMPS %s, %d ranks", MUMPS_VERSION, ranks_count());
}

void driver_stop(void) {}

static void load(const problem *source, double *values) {
  pattern = source;
  retries = 0;
  mumps = (DMUMPS_STRUC_C){.par = 1, .comm_fortran = MPI_Comm_c2f(MPI_COMM_WORLD)};
  mumps.sym = source->kind == GENERAL ? 0 : source->kind == DEFINITE ? 1 : 2;
  run(START);
  mumps.ICNTL(1) = mumps.ICNTL(2) = mumps.ICNTL(3) = -1; /* silence */
  mumps.ICNTL(7) = ordering == PARALLEL ? SCOTCH : ordering;
  mumps.ICNTL(28) = ordering == PARALLEL ? 2 : 1;
  mumps.ICNTL(14) = 60; /* percent of spare workspace, for delayed pivots */
  if (ranks_own() > 0)
    return;
  mumps.n = source->n;
  mumps.nnz = source->start[source->n];
  mumps.a = values;
  mumps.irn = allocate(mumps.nnz, sizeof *mumps.irn);
  mumps.jcn = allocate(mumps.nnz, sizeof *mumps.jcn);
  for (int32_t i = 0; i < source->n; i++)
    for (int32_t k = source->start[i]; k < source->start[i + 1]; k++) {
      mumps.irn[k] = i + 1;
      mumps.jcn[k] = source->index[k] + 1;
    }
}

static void unload(void) {
  free(mumps.irn);
  free(mumps.jcn);
  free(mumps.perm_in);
  run(END);
}

static bool has_entry(int32_t row, int32_t column) {
  for (int32_t k = pattern->start[row]; k < pattern->start[row + 1]; k++)
    if (pattern->index[k] == column)
      return true;
  return false;
}

/* Whether the entry stands for an edge of the graph of A + A^T, so that each has just one. */
static bool is_edge(int32_t row, int32_t column) {
  return row < column || (row > column && !has_entry(column, row));
}

static void order_with_metis(void) {
  idx_t n = pattern->n, *start = allocate(n + 2, sizeof *start);
  idx_t *adjacent = allocate(2 * (int64_t)pattern->start[n], sizeof *adjacent);
  idx_t *order = allocate(n, sizeof *order), *place = allocate(n, sizeof *place);
  for (int32_t i = 0; i < n; i++)
    for (int32_t k = pattern->start[i]; k < pattern->start[i + 1]; k++)
      if (is_edge(i, pattern->index[k]))
        start[i + 2]++, start[pattern->index[k] + 2]++;
  for (int32_t i = 0; i < n; i++)
    start[i + 2] += start[i + 1];
  for (int32_t i = 0; i < n; i++)
    for (int32_t k = pattern->start[i]; k < pattern->start[i + 1]; k++)
      if (is_edge(i, pattern->index[k])) {
        adjacent[start[i + 1]++] = pattern->index[k];
        adjacent[start[pattern->index[k] + 1]++] = i;
      }
  if (METIS_NodeND(&n, start, adjacent, NULL, NULL, order, place) != METIS_OK)
    die("METIS failed");
  mumps.perm_in = allocate(n, sizeof *mumps.perm_in);
  for (int32_t i = 0; i < n; i++)
    mumps.perm_in[i] = place[i] + 1;
  free(start);
  free(adjacent);
  free(order);
  free(place);
}

static void analyse(void) {
  if (ordering == GIVEN && ranks_own() == 0)
    order_with_metis();
  run(ANALYSE);
}

static void factor(void) {
  run(FACTOR);
}

static void refactor(double *values) {
  retries = 0;
  mumps.a = values;
  run(FACTOR);
}

/* A negative count is in millions. */
static double count_of(int count) {
  return count < 0 ? -1e6 * count : count;
}

static double factorizations(void) {
  return retries + 1;
}

static void report(void) {
  record("factor_nnz", count_of(mumps.INFOG(29)));
  record("flops", mumps.rinfog[2]);
  record("delayed", mumps.INFOG(13));
  record("share", ranks_largest(count_of(mumps.info[8])) / count_of(mumps.INFOG(9)));
}

/* A negative number of steps is taken without a test. MUMPS refines single right-hand sides only.
 */
static void refine(int32_t steps) {
  mumps.ICNTL(10) = -steps;
}

static void begin_solves(int32_t columns, double *b, double *x) {
  right_sides = b;
  mumps.rhs = x;
  mumps.nrhs = columns;
  mumps.lrhs = pattern->n;
}

static void solve(void) {
  if (ranks_own() == 0)
    memcpy(mumps.rhs, right_sides, (size_t)pattern->n * (size_t)mumps.nrhs * sizeof(double));
  run(SOLVE);
}

const solver_driver driver = {.load = load,
                              .analyse = analyse,
                              .factor = factor,
                              .refactor = refactor,
                              .refine = refine,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .factorizations = factorizations,
                              .report = report,
                              .unload = unload};
