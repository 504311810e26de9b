/* Incomplete factorizations (Meijerink and van der Vorst), IC(k) and ILU(k), of each
 * block's own rows and columns, in their natural order. IC shifts the diagonal until its pivots
 * are positive (Manteuffel). The cores factor, and the solves run wherever the iteration does. */
#include "src/base/memory.h"
#include "src/matrix/sparse/row_block.h"
#include "src/precond/level_fill.h"
#include "src/precond/precond.h"
#include "src/precond/schedule.h"

#include <math.h>

/* IC doubles its shift from the first. A dominant diagonal ends that long before the last. */
#define FIRST_SHIFT 1e-3
#define LAST_SHIFT 1e12

static const ss_option level_option = {
    "fill_level", "INTEGER",       "0", "the level of fill that precond=ic and precond=ilu keep", 0,
    1e6,          .before = "fuse"};

typedef struct {
  ss_map map;
  ss_schedule blocks[SS_MOST_BLOCKS];
} incomplete;

typedef struct {
  const ss_precond_request *request;
  const starsolve_matrix *local;
  ss_incomplete factors;
  ss_schedule *schedules;
  ss_jobs *jobs;
  struct {
    ss_pivot_fault fault;
    int32_t row;
    double shift;
  } found[SS_MOST_BLOCKS];
} setup;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const ss_schedule *blocks = ((const incomplete *)map)->blocks;
  (void)dots;
  for (int32_t b = 0; b < map->rows.blocks; b++)
    SS_CHECK(ss_sweeps_submit(ss_queue_for(queue, b), &blocks[b].sweeps, x->spans[b], y->spans[b]));
  return STARSOLVE_SUCCESS;
}

static void close_incomplete(ss_map *map) {
  for (int32_t b = 0; b < SS_MOST_BLOCKS; b++)
    ss_schedule_free(&((incomplete *)map)->blocks[b]);
  ss_free(map);
}

static starsolve_status refuse_values(const setup *work, ss_inspection found) {
  const starsolve_matrix *matrix = work->request->matrix, *local = work->local;
  const int32_t p =
      local->csr.shape.nnz - (int32_t)(found.not_finite ? found.not_finite : found.not_hermitian);
  int32_t row = 0;
  while (local->host.start[row + 1] <= p)
    row++;
  const long long i = ss_precond_row_name(matrix, row);
  const long long j = ss_precond_row_name(matrix, local->host.index[p]);
  const int32_t base = ss_index_base(matrix->flags);
  if (found.not_finite)
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "A(%lld,%lld) is NaN or infinite, counting from %d",
                    i, j, base);
  const bool is_complex = ss_scalar_is_complex(matrix->scalar);
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "%s needs a %s matrix, but A(%lld,%lld) is not %sA(%lld,%lld), counting from %d; "
                  "use method=gmres with precond=ilu",
                  work->factors.positive ? "precond=ic" : "the method",
                  is_complex ? "Hermitian" : "symmetric", i, j,
                  is_complex ? "the conjugate of " : "", j, i, base);
}

static starsolve_status inspect(const setup *work, bool hermitian) {
  const starsolve_matrix *local = work->local;
  const ss_queue queue = work->request->queue;
  ss_inspection found = {0};
  if (local->csr.shape.nnz == 0)
    return STARSOLVE_SUCCESS;
  ss_slab slab = ss_slab_create(local->context->pool, sizeof found, &found);
  const bool mirrored = !hermitian || ss_matrix_is_mirrored(local);
  ss_sequence_record(queue.sequence, ss_inspect_submit(queue, &local->csr, mirrored, slab));
  const starsolve_status status = ss_sequence_wait(queue.sequence, NULL);
  ss_slab_acquire(slab, STARPU_R);
  ss_slab_release(slab);
  ss_slab_destroy(slab);
  SS_CHECK(status);
  return found.not_finite || (hermitian && found.not_hermitian) ? refuse_values(work, found)
                                                                : STARSOLVE_SUCCESS;
}

/* Finds the rows' entries within their blocks, and the positions of their transposes. */
static void locate_entries(void *argument, ss_range rows) {
  const setup *work = argument;
  const ss_incomplete *factors = &work->factors;
  const int32_t *start = factors->start, *index = factors->index;
  const int64_t *block = work->request->map->rows.start;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    ss_incomplete_row row = {start[i], ss_csr_find(start, index, i, i), start[i + 1]};
    while (block[1] <= i)
      block++;
    while (row.begin < row.end && index[row.begin] < block[0])
      row.begin++;
    while (row.begin < row.end && index[row.end - 1] >= block[1])
      row.end--;
    for (int32_t p = row.begin; factors->mirror && p < row.end; p++)
      factors->mirror[p] = ss_csr_find(start, index, index[p], i);
    factors->rows[i] = row;
  }
}

/* No shift would make these positive. */
static starsolve_status check_diagonal(const setup *work) {
  const ss_incomplete *factors = &work->factors;
  const starsolve_matrix *matrix = work->request->matrix;
  for (int32_t i = 0; factors->positive && i < matrix->rows.own; i++) {
    const int32_t p = factors->rows[i].diagonal;
    const double entry = p < 0 ? 0 : ss_scalar_load(matrix->scalar, factors->given, p).real;
    if (entry <= 0)
      return SS_ERROR(STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
                      "precond=ic needs a positive diagonal, but it is %g in row %lld, counting "
                      "from %d; try precond=ilu or jacobi",
                      entry, ss_precond_row_name(matrix, i), ss_index_base(matrix->flags));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status factor_block(void *argument, int32_t b) {
  setup *work = argument;
  const ss_cut *cut = &work->request->map->rows;
  const ss_range block = {(int32_t)cut->start[b], (int32_t)cut->start[b + 1]};
  double shift = 0;
  for (;;) {
    work->found[b].fault = ss_incomplete_factor(&work->factors, block, shift, &work->found[b].row);
    if (!work->found[b].fault || !work->factors.positive || shift > LAST_SHIFT)
      break;
    shift = fmax(2 * shift, FIRST_SHIFT);
  }
  work->found[b].shift = shift;
  if (work->found[b].fault)
    return STARSOLVE_SUCCESS;
  const bool for_gpu =
      (work->request->queue.place & SS_ON_CUDA) && ss_runtime_machine()->cuda_workers > 0;
  return ss_schedule_build(work->jobs, &work->factors, block, for_gpu, &work->schedules[b]);
}

static starsolve_status refuse_pivot(const setup *work, ss_pivot_fault fault, int32_t row) {
  const starsolve_matrix *matrix = work->request->matrix;
  const bool positive = work->factors.positive;
  return SS_ERROR(positive ? STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE : STARSOLVE_ERROR_SINGULAR,
                  "precond=%s meets %s in row %lld, counting from %d; try precond=jacobi, or a "
                  "direct method",
                  positive ? "ic" : "ilu",
                  positive                 ? "a pivot that no shift makes positive"
                  : fault == SS_PIVOT_ZERO ? "a zero pivot"
                                           : "a pivot so small that the factors overflow",
                  ss_precond_row_name(matrix, row), ss_index_base(matrix->flags));
}

static starsolve_status factor_blocks(ss_jobs *jobs, void *argument) {
  setup *work = argument;
  const int32_t blocks = work->request->map->rows.blocks;
  work->jobs = jobs;
  ss_jobs_for_rows(jobs, "locate", work->local->csr.shape.rows, locate_entries, work);
  SS_CHECK(check_diagonal(work));
  SS_CHECK(ss_jobs_for(jobs, "incomplete", blocks, factor_block, work));
  for (int32_t b = 0; b < blocks; b++)
    if (work->found[b].fault)
      return refuse_pivot(work, work->found[b].fault, work->found[b].row);
  return STARSOLVE_SUCCESS;
}

static starsolve_status factor_pattern(setup *work, const ss_host_csr *pattern, bool hermitian) {
  const int64_t entries = pattern->start[pattern->rows];
  ss_incomplete *factors = &work->factors;
  char *values = NULL;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(factors->rows, pattern->rows));
  SS_TRY(SS_NEW(factors->where, pattern->rows));
  SS_TRY(SS_NEW(values, entries * ss_scalar_size(pattern->scalar)));
  if (hermitian)
    SS_TRY(SS_NEW(factors->mirror, entries));
  factors->start = pattern->start;
  factors->index = pattern->index;
  factors->given = pattern->values;
  factors->values = values;
  SS_TRY(ss_jobs_run(work->local->context, NULL, ss_jobs_pay_off(entries), factor_blocks, work));
done:
  ss_free(factors->rows);
  ss_free(factors->where);
  ss_free(factors->mirror);
  ss_free(values);
  return status;
}

/* With no fill and a whole diagonal, the pattern is the matrix's own. */
static starsolve_status set_up(setup *work) {
  const ss_precond_request *request = work->request;
  const int32_t level = (int32_t)ss_option_value(request->options, &level_option);
  const bool hermitian = work->factors.positive || request->definite;
  const bool fills = level > 0 || work->factors.estimates;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_host_csr given = {0}, filled = {0};
  ss_held_rows held;
  SS_CHECK(inspect(work, hermitian));
  ss_rows_hold(work->local, true, &held);
  SS_TRY(ss_held_rows_join(&held, &given));
  if (fills)
    SS_TRY(ss_level_fill(&given, &request->map->rows, level, &filled));
  SS_TRY(factor_pattern(work, fills ? &filled : &given, hermitian));
done:
  ss_host_csr_free(&filled);
  ss_host_csr_free(&given);
  ss_rows_release(&held);
  return status;
}

static starsolve_status open_factors(const ss_precond_request *request, bool cholesky,
                                     ss_precond_stats *stats, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  starsolve_matrix *local = NULL;
  const ss_map start = {.apply = apply, .close = close_incomplete};
  SS_CHECK(ss_precond_create_map(request->matrix->context, &request->map->rows, sizeof(incomplete),
                                 start, map));
  SS_CHECK(matrix->kind->local(matrix, &local));
  double *estimates = NULL;
  starsolve_status status =
      cholesky ? STARSOLVE_SUCCESS
               : ss_estimate_pivots(ss_matrix_is_sparse(matrix) ? matrix : local, &estimates);
  setup work = {.request = request,
                .local = local,
                .factors = {.scalar = matrix->scalar, .positive = cholesky, .estimates = estimates},
                .schedules = ((incomplete *)*map)->blocks};
  status = ss_ranks_agree(matrix->context, status ? status : set_up(&work));
  ss_free(estimates);
  starsolve_matrix_destroy(local);
  SS_CHECK(status);
  double largest = 0;
  for (int32_t b = 0; b < request->map->rows.blocks; b++) {
    ss_schedule_publish(&work.schedules[b], matrix->context->pool);
    largest = fmax(largest, work.found[b].shift);
  }
  if (cholesky) {
    ss_ranks_all_reduce(matrix->context, SS_REDUCE_MAX, &largest, 1);
    stats->shift = largest;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status open_ic(const ss_precond_request *request, ss_precond_stats *stats,
                                ss_map **map) {
  return open_factors(request, true, stats, map);
}

static starsolve_status open_ilu(const ss_precond_request *request, ss_precond_stats *stats,
                                 ss_map **map) {
  return open_factors(request, false, stats, map);
}

/* On a grid, each of the first levels adds about the matrix's entries. */
static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  return (1 + fmin(ss_option_value(options, &level_option), 8)) * matrix->bytes +
         4 * ss_precond_vector_bytes(matrix);
}

const ss_precond ss_ic_precond = {
    .name = "ic",
    .options = {&level_option},
    .needs = SS_NEEDS_ENTRIES,
    .open = open_ic,
    .bytes = bytes,
    .implies = SS_IMPLIES_DEFINITE_SYSTEM,
};

const ss_precond ss_ilu_precond = {
    .name = "ilu",
    .options = {&level_option},
    .needs = SS_NEEDS_ENTRIES,
    .open = open_ilu,
    .bytes = bytes,
};
