/* The tile kernels on cores, over BLAS and LAPACK. A large one is cut into parts for a parallel
 * loop. The parts depend on its shape alone, so the result does not depend on the number of cores.
 */
#include "codelets/dense/tile.h"

#include "codelets/common/blas.h"
#include "codelets/front/kernels.h"
#include "src/task/parallel.h"

#include <lapacke.h>
#include <string.h>

enum { PART_ROWS = 512, PART_COLUMNS = 512, TRSM_COLUMNS = 128 };

static const enum CBLAS_TRANSPOSE forms[] = {CblasNoTrans, CblasTrans, CblasConjTrans};

/* A product with few columns is bound by its reading of A, which more cores share in finer parts.
 */
static int32_t part_rows(const ss_tile_product *product) {
  const int64_t small = 1 << 15;
  if (product->c.columns > 16 || (int64_t)product->a.rows * product->a.columns < small)
    return PART_ROWS;
  return product->a_form == SS_AS_IS ? 256 : 32;
}

static int32_t product_parts(const ss_tile_product *product) {
  return ss_tiles(product->c.rows, part_rows(product)) * ss_tiles(product->c.columns, PART_COLUMNS);
}

static ss_tile_product product_part(ss_tile_product product, int32_t part) {
  const int32_t rows = part_rows(&product), down = ss_tiles(product.c.rows, rows);
  const int64_t i = (int64_t)(part % down) * rows, j = (int64_t)(part / down) * PART_COLUMNS;
  product.a = (product.a_form ? ss_tile_columns : ss_tile_rows)(product.a, i, rows);
  product.b = (product.b_form ? ss_tile_rows : ss_tile_columns)(product.b, j, PART_COLUMNS);
  product.c = ss_tile_columns(ss_tile_rows(product.c, i, rows), j, PART_COLUMNS);
  return product;
}

/* C -= A B^H, as in a front. If `lower`, C is undefined above its diagonal. */
static void update(ss_tile a, ss_tile b, ss_tile c, bool lower) {
  const ss_product product = {c.rows,   c.columns, a.columns, a.values, b.values, c.values,
                              a.stride, b.stride,  c.stride,  false,    lower};
  ss_front_kernels_for(c.scalar)->update(SS_CHOLESKY, NULL, &product);
}

static starsolve_status herk(ss_device_worker *worker, ss_tile a, ss_tile c) {
  (void)worker;
  update(a, a, c, true);
  return STARSOLVE_SUCCESS;
}

typedef struct {
  ss_trsm_kind how;
  ss_tile triangle, b;
} trsm_call;

static void trsm_part(void *argument, int32_t part) {
  const trsm_call *work = argument;
  ss_tile_trsm(work->how, work->triangle,
               work->how == SS_RIGHT_BY_LOWER_ADJOINT
                   ? ss_tile_rows(work->b, (int64_t)part * PART_ROWS, PART_ROWS)
                   : ss_tile_columns(work->b, (int64_t)part * TRSM_COLUMNS, TRSM_COLUMNS));
}

static starsolve_status trsm(ss_device_worker *worker, ss_trsm_kind how, ss_tile triangle,
                             ss_tile b) {
  (void)worker;
  ss_parallel_for(how == SS_RIGHT_BY_LOWER_ADJOINT ? ss_tiles(b.rows, PART_ROWS)
                                                   : ss_tiles(b.columns, TRSM_COLUMNS),
                  trsm_part, &(trsm_call){how, triangle, b});
  return STARSOLVE_SUCCESS;
}

#define Lapack(routine)                                                                            \
  _Generic((T)0, float                                                                             \
           : LAPACKE_s##routine##_work, double                                                     \
           : LAPACKE_d##routine##_work, float complex                                              \
           : LAPACKE_c##routine##_work, double complex                                             \
           : LAPACKE_z##routine##_work)

#define SS_TEMPLATE "codelets/dense/tile_cpu.h"
#include "codelets/common/instantiate.h"

void ss_tile_trsm(ss_trsm_kind how, ss_tile triangle, ss_tile b) {
  static void (*const typed[])(ss_trsm_kind, ss_tile, ss_tile) = SS_TYPED_TABLE(, trsm);
  typed[b.scalar](how, triangle, b);
}

const ss_tile_kernels *ss_tile_kernels_for(const ss_device_worker *worker,
                                           starsolve_scalar scalar) {
  static const ss_tile_kernels *const typed[] = SS_TYPED_TABLE(&, kernels);
  const ss_tile_kernels *(*const of_gpu)(void) = SS_IF_CUDA(ss_tile_cuda_kernels);
  return worker && SS_DEVICE_SUPPORT ? of_gpu() : typed[scalar];
}
