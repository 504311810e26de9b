/* The dominant eigenvalue of S A, by a few steps of Arnoldi's method on A S with the inner product
 * u^H |S| v, which makes it blind to a scaling of the unknowns. In the Hermitian case it is
 * Lanczos's method, which on one rank and in one block is a single task. */
#include "src/precond/spectrum.h"
#include "codelets/amg/amg.h"
#include "codelets/precond/precond.h"
#include "src/base/memory.h"

#include <complex.h>
#include <lapacke.h>
#include <math.h>

void ss_block_sums_create(ss_pool *pool, int32_t blocks, ss_block_sums *sums) {
  *sums = (ss_block_sums){.blocks = blocks};
  for (int32_t b = 0; b < blocks; b++)
    sums->slabs[b] = ss_slab_create(pool, sizeof sums->parts[b], &sums->parts[b]);
}

void ss_block_sums_destroy(ss_block_sums *sums) {
  for (int32_t b = 0; b < sums->blocks; b++)
    ss_slab_destroy(sums->slabs[b]);
}

ss_number ss_block_sums_reduce(const starsolve_context *context, const ss_block_sums *sums) {
  double total[2] = {0, 0};
  for (int32_t b = 0; b < sums->blocks; b++) {
    const ss_number *part = ss_slab_acquire(sums->slabs[b], STARPU_R);
    total[0] += part->real;
    total[1] += part->imaginary;
    ss_slab_release(sums->slabs[b]);
  }
  ss_ranks_all_reduce(context, SS_REDUCE_SUM, total, 2);
  return (ss_number){total[0], total[1]};
}

enum { LANCZOS_STEPS = 16, ARNOLDI_STEPS = 10, ORDER = LANCZOS_STEPS };

typedef struct {
  const ss_precond_request *request;
  const ss_column *scale;
  ss_column basis[ARNOLDI_STEPS + 1], scaled, product; /* the basis is not normalised */
  ss_program *multiply; /* product = A scaled; recorded, so that no rank fails half-way through */
  ss_block_sums sums;
  double norms[ORDER + 1];
  double complex hessenberg[ORDER][ORDER]; /* by columns */
} arnoldi;

static const ss_column *vector(const arnoldi *work, int32_t j) {
  return &work->basis[j];
}

static starsolve_status refuse_product(void) {
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                  "precond=chebyshev met NaN or infinity in a product with the matrix, while it "
                  "estimated the largest eigenvalue");
}

/* Runs a projection, and adds up its sums. */
static starsolve_status project(arnoldi *work, ss_projection step, double complex *sum) {
  const ss_precond_request *request = work->request;
  step.scale = work->scale;
  SS_CHECK(ss_precond_wait(request, ss_project_submit(request->queue, step, work->sums.slabs)));
  const ss_number total = ss_block_sums_reduce(request->matrix->context, &work->sums);
  if (!isfinite(total.real) || !isfinite(total.imaginary))
    return refuse_product();
  *sum = total.real + total.imaginary * I;
  return STARSOLVE_SUCCESS;
}

static starsolve_status start(arnoldi *work) {
  const ss_precond_request *request = work->request;
  const ss_column *v = vector(work, 0);
  double complex sum = 0;
  SS_CHECK(ss_precond_wait(
      request, ss_seed_submit(request->queue, request->matrix->rows.first, work->scale, v)));
  SS_CHECK(project(work, (ss_projection){.source = v, .v = v, .w = v, .u = v}, &sum));
  work->norms[0] = sqrt(creal(sum));
  return STARSOLVE_SUCCESS;
}

/* Finds column j of the Hessenberg matrix, and vector j + 1, by modified Gram-Schmidt. */
static starsolve_status extend(arnoldi *work, int32_t j) {
  const ss_precond_request *request = work->request;
  const ss_column *w = vector(work, j + 1), *product = &work->product;
  const ss_relaxation scaling = {.weight = 1 / work->norms[j],
                                 .scale = work->scale,
                                 .b = vector(work, j),
                                 .next = &work->scaled};
  SS_CHECK(ss_precond_wait(request, ss_relax_submit(request->queue, scaling)));
  ss_program_submit(work->multiply, 1);
  SS_CHECK(ss_precond_wait(request, STARSOLVE_SUCCESS));
  double complex sum = 0;
  SS_CHECK(project(
      work, (ss_projection){.source = product, .v = product, .w = w, .u = vector(work, 0)}, &sum));
  for (int32_t i = 0; i <= j; i++) {
    work->hessenberg[j][i] = sum / work->norms[i];
    const double complex factor = work->hessenberg[j][i] / work->norms[i];
    const ss_projection step = {.factor = {creal(factor), cimag(factor)},
                                .source = w,
                                .v = vector(work, i),
                                .w = w,
                                .u = vector(work, i + 1)};
    SS_CHECK(project(work, step, &sum));
  }
  work->norms[j + 1] = sqrt(creal(sum));
  if (j + 1 < ORDER)
    work->hessenberg[j][j + 1] = work->norms[j + 1];
  return STARSOLVE_SUCCESS;
}

/* Whether what is left of vector j + 1 is rounding error. */
static bool is_exhausted(const arnoldi *work, int32_t j) {
  double size = 0;
  for (int32_t i = 0; i <= j; i++)
    size += cabs(work->hessenberg[j][i]);
  return work->norms[j + 1] <= 64 * ss_scalar_epsilon(work->request->matrix->scalar) * size;
}

static double dominant_ritz_value(arnoldi *work, int32_t steps) {
  double complex values[ORDER] = {0}, workspace[ORDER], dominant = 0;
  LAPACKE_zhseqr_work(LAPACK_COL_MAJOR, 'E', 'N', steps, 1, steps, work->hessenberg[0], ORDER,
                      values, workspace, 1, workspace, ORDER);
  for (int32_t k = 0; k < steps; k++)
    if (cabs(values[k]) > cabs(dominant))
      dominant = values[k];
  return copysign(cabs(dominant), creal(dominant));
}

static double dominant_real_ritz_value(const arnoldi *work, int32_t steps) {
  double values[ORDER] = {0}, beside[ORDER] = {0};
  for (int32_t k = 0; k < steps; k++) {
    values[k] = creal(work->hessenberg[k][k]);
    beside[k] = work->norms[k + 1];
  }
  LAPACKE_dsterf_work(steps, values, beside);
  return -values[0] > values[steps - 1] ? values[0] : values[steps - 1];
}

static starsolve_status record_product(arnoldi *work) {
  const ss_precond_request *request = work->request;
  SS_CHECK(ss_program_begin(request->queue.sequence, true, &work->multiply));
  return ss_program_end(work->multiply, request->map->apply(request->map, request->queue,
                                                            &work->scaled, &work->product, NULL));
}

static starsolve_status run_arnoldi(arnoldi *work, int32_t most, int32_t *steps) {
  SS_CHECK(ss_ranks_agree(work->request->matrix->context, record_product(work)));
  SS_CHECK(start(work));
  while (*steps < most && (*steps == 0 || !is_exhausted(work, *steps - 1)))
    SS_CHECK(extend(work, (*steps)++));
  return STARSOLVE_SUCCESS;
}

enum { SLOTS = 2 * LANCZOS_STEPS };

/* Gives a slot of every block's table the sum over blocks and ranks. */
static void share_slot(const arnoldi *work, const ss_lanczos *lanczos, int32_t slot) {
  const int32_t blocks = work->scaled.cut.blocks;
  double *tables[SS_MOST_BLOCKS], sum = 0;
  for (int32_t b = 0; b < blocks; b++) {
    tables[b] = ss_slab_acquire(lanczos->tables[b], STARPU_RW);
    sum += tables[b][slot];
  }
  ss_ranks_all_reduce(work->request->matrix->context, SS_REDUCE_SUM, &sum, 1);
  for (int32_t b = 0; b < blocks; b++) {
    tables[b][slot] = sum;
    ss_slab_release(lanczos->tables[b]);
  }
}

static starsolve_status fill_tables(arnoldi *work, const ss_lanczos *lanczos, int32_t slots) {
  const ss_precond_request *request = work->request;
  SS_CHECK(ss_ranks_agree(request->matrix->context, record_product(work)));
  for (int32_t slot = 0; slot < slots; slot++) {
    if (slot % 2)
      ss_program_submit(work->multiply, 1);
    SS_CHECK(ss_precond_wait(request, ss_lanczos_submit(request->queue, lanczos, slot)));
    share_slot(work, lanczos, slot);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill_lone_table(arnoldi *work, const ss_lanczos *lanczos, int32_t slots) {
  const ss_precond_request *request = work->request;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_CHECK(ss_program_begin(request->queue.sequence, true, &work->multiply));
  for (int32_t slot = 0; slot < slots && !status; slot++) {
    if (slot % 2)
      status =
          request->map->apply(request->map, request->queue, &work->scaled, &work->product, NULL);
    status = status ? status : ss_lanczos_submit(request->queue, lanczos, slot);
  }
  SS_CHECK(ss_program_end(work->multiply, status));
  ss_program_submit(work->multiply, 1);
  return ss_precond_wait(request, STARSOLVE_SUCCESS);
}

/* Fills in the tridiagonal matrix, as far as the basis goes. */
static starsolve_status read_table(arnoldi *work, const double *table, int32_t most,
                                   int32_t *steps) {
  for (int32_t j = 0; j < most; j++, table += 2) {
    if (!isfinite(table[0]))
      return refuse_product();
    work->norms[j] = sqrt(table[0]);
    if (j > 0 && is_exhausted(work, j - 1))
      break;
    if (!isfinite(table[1]))
      return refuse_product();
    work->hessenberg[j][j] = table[1] / table[0];
    if (j > 0)
      work->hessenberg[j][j - 1] = work->hessenberg[j - 1][j] = work->norms[j];
    *steps = j + 1;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status run_lanczos(arnoldi *work, int32_t most, int32_t *steps) {
  const starsolve_matrix *matrix = work->request->matrix;
  const int32_t blocks = work->scaled.cut.blocks;
  double tables[SS_MOST_BLOCKS][SLOTS] = {{0}};
  ss_lanczos lanczos = {work->scale,  matrix->rows.first, {work->basis[0], work->basis[1]},
                        work->scaled, work->product,      {NULL}};
  for (int32_t b = 0; b < blocks; b++)
    lanczos.tables[b] =
        ss_slab_create(ss_precond_pool(work->request, false), sizeof tables[b], tables[b]);
  starsolve_status status =
      (matrix->context->ranks == 1 && blocks == 1 ? fill_lone_table : fill_tables)(work, &lanczos,
                                                                                   2 * most);
  if (!status) {
    status = read_table(work, ss_slab_acquire(lanczos.tables[0], STARPU_R), most, steps);
    ss_slab_release(lanczos.tables[0]);
  }
  for (int32_t b = 0; b < blocks; b++)
    ss_slab_destroy(lanczos.tables[b]);
  return status;
}

starsolve_status ss_spectrum_estimate(const ss_precond_request *request, const ss_column *scale,
                                      double *dominant) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_cut *cut = &request->map->rows;
  const int32_t vectors = request->definite ? 2 : ARNOLDI_STEPS + 1;
  const int32_t most =
      (int32_t)SS_MIN(request->definite ? LANCZOS_STEPS : ARNOLDI_STEPS, matrix->rows.total);
  ss_pool *pool = ss_precond_pool(request, false);
  int32_t steps = 0;
  *dominant = 0;
  if (most == 0)
    return STARSOLVE_SUCCESS;
  arnoldi work = {.request = request,
                  .scale = scale,
                  .scaled = ss_column_create(pool, matrix->scalar, cut),
                  .product = ss_column_create(pool, matrix->scalar, cut)};
  for (int32_t j = 0; j < vectors; j++)
    work.basis[j] = ss_column_create(pool, matrix->scalar, cut);
  ss_block_sums_create(pool, request->definite ? 0 : cut->blocks, &work.sums);
  const starsolve_status status =
      (request->definite ? run_lanczos : run_arnoldi)(&work, most, &steps);
  if (!status) {
    *dominant = request->definite ? dominant_real_ritz_value(&work, steps)
                                  : dominant_ritz_value(&work, steps);
    /* Every rank must have the same polynomial, whatever its processor. */
    ss_ranks_broadcast(matrix->context, 0, dominant, sizeof *dominant);
  }
  ss_program_destroy(work.multiply);
  ss_block_sums_destroy(&work.sums);
  for (int32_t j = 0; j < vectors; j++)
    ss_column_destroy(&work.basis[j]);
  ss_column_destroy(&work.scaled);
  ss_column_destroy(&work.product);
  return status;
}
