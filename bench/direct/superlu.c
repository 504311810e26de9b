/* Sequential SuperLU (Demmel, Eisenstat, Gilbert, Li and Liu), with the choices of its simple
 * driver: COLAMD, and partial pivoting for each set of values. */
#include "bench/direct/sequential.h"

#include <stdlib.h>
#include <superlu/slu_ddefs.h>

enum { PANEL_SIZE_QUERY = 1, RELAX_QUERY = 2 }; /* of sp_ienv() */

static const problem *matrix;
static superlu_options_t choices;
static SuperLUStat_t statistics;
static SuperMatrix lower, upper;
static int *column_order, *row_order, *tree;

void driver_start(void) {
  set_default_options(&choices);
  record_text("version", "SuperLU %d.%d.%d", SUPERLU_MAJOR_VERSION, SUPERLU_MINOR_VERSION,
              SUPERLU_PATCH_VERSION);
}

static SuperMatrix matrix_with(double *values) {
  SuperMatrix a;
  dCreate_CompCol_Matrix(&a, matrix->n, matrix->n, matrix->entries, values, matrix->index,
                         matrix->start, SLU_NC, SLU_D, SLU_GE);
  return a;
}

void lu_analyse(const problem *source, double *values) {
  matrix = source;
  column_order = allocate(matrix->n, sizeof *column_order);
  row_order = allocate(matrix->n, sizeof *row_order);
  tree = allocate(matrix->n, sizeof *tree);
  StatInit(&statistics);
  SuperMatrix a = matrix_with(values);
  get_perm_c(COLAMD, &a, column_order);
  Destroy_SuperMatrix_Store(&a);
}

static void free_factors(void) {
  Destroy_SuperNode_Matrix(&lower);
  Destroy_CompCol_Matrix(&upper);
}

void lu_factor(double *values, bool again) {
  SuperMatrix a = matrix_with(values), ordered;
  GlobalLU_t storage;
  int info = 0;
  if (again)
    free_factors();
  choices.Fact = again ? SamePattern : DOFACT;
  sp_preorder(&choices, &a, column_order, tree, &ordered);
  dgstrf(&choices, &ordered, sp_ienv(RELAX_QUERY), sp_ienv(PANEL_SIZE_QUERY), tree, NULL, 0,
         column_order, row_order, &lower, &upper, &storage, &statistics, &info);
  if (info != 0)
    die("SuperLU's factorization failed: %s", info > matrix->n ? "out of memory" : "a zero pivot");
  Destroy_CompCol_Permuted(&ordered);
  Destroy_SuperMatrix_Store(&a);
}

void lu_solve(double *x) {
  SuperMatrix column;
  int info = 0;
  dCreate_Dense_Matrix(&column, matrix->n, 1, x, matrix->n, SLU_DN, SLU_D, SLU_GE);
  dgstrs(NOTRANS, &lower, &upper, column_order, row_order, &column, &statistics, &info);
  Destroy_SuperMatrix_Store(&column);
}

double lu_entries(void) {
  return (double)((const SCformat *)lower.Store)->nnz + ((const NCformat *)upper.Store)->nnz -
         matrix->n;
}

void lu_free(void) {
  free_factors();
  StatFree(&statistics);
  free(column_order);
  free(row_order);
  free(tree);
}
