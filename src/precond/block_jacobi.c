/* Block Jacobi: each rank solves with its own diagonal block. Several subdomains on a rank make one
 * block-diagonal matrix, whose independent parts the inner solver's tasks then work on side by
 * side. */
#include "src/base/memory.h"
#include "src/matrix/sparse/exchange.h"
#include "src/precond/precond.h"

#include <string.h>

static const char *inner_precond_name(int32_t value) {
  return ss_precond_of(value) && ss_precond_of(value)->is_never_inner
             ? ""
             : ss_options_precond_name(value);
}

static const ss_option subdomains_option = {
    "subdomains",
    "INTEGER",
    "1",
    "diagonal blocks on each rank, for precond=block_jacobi",
    1,
    1024,
    .before = "fuse",
    .per_rank = true};
static const ss_option method_option = {"inner_method",
                                        NULL,
                                        "auto",
                                        "how precond=block_jacobi solves with a block",
                                        .word = ss_options_method_name,
                                        .before = "fuse",
                                        .per_rank = true};
static const ss_option precond_option = {"inner_precond",
                                         NULL,
                                         "auto",
                                         "the preconditioner of an iterative inner_method",
                                         .word = inner_precond_name,
                                         .before = "fuse",
                                         .per_rank = true};
static const ss_option rtol_option = {
    "inner_rtol",     "NUMBER",        "0.01", "the rtol of an iterative inner_method", 0, 1,
    .before = "fuse", .per_rank = true};
static const ss_option iterations_option = {"inner_iterations",
                                            "INTEGER",
                                            "50",
                                            "the max_iterations of an iterative inner_method",
                                            1,
                                            2e9,
                                            .before = "fuse",
                                            .per_rank = true};

typedef struct {
  ss_map map;
  starsolve_solver *solver; /* of this rank alone */
  ss_map *inverse;
} block_jacobi;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  ss_map *inverse = ((block_jacobi *)map)->inverse;
  return inverse->apply(inverse, queue, x, y, dots);
}

static void close_block_jacobi(ss_map *map) {
  block_jacobi *self = (block_jacobi *)map;
  ss_map_close(self->inverse);
  starsolve_solver_destroy(self->solver);
  ss_free(self);
}

/* A copy of the local matrix without the entries between its subdomains. */
static starsolve_status drop_couplings(const starsolve_matrix *local, int32_t subdomains,
                                       starsolve_matrix **blocks) {
  const ss_host_csr *all = &local->host;
  const int32_t rows = all->rows;
  const int64_t size = ss_scalar_size(local->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_host_csr kept = {0};
  SS_TRY(ss_host_csr_begin(all, rows, &kept));
  for (int32_t row = 0; row < rows; row++)
    kept.start[row + 1] = all->start[row + 1] - all->start[row];
  SS_TRY(ss_host_csr_allocate(&kept));
  SS_TRY(starsolve_matrix_get_csr(local, 0, NULL, NULL, kept.values));
  for (int32_t subdomain = 0, row = 0, q = 0; subdomain < subdomains; subdomain++) {
    const int32_t first = row, end = row + rows / subdomains + (subdomain < rows % subdomains);
    for (; row < end; kept.start[++row] = q)
      for (int32_t p = all->start[row]; p < all->start[row + 1]; p++) {
        kept.index[q] = all->index[p];
        memmove((char *)kept.values + q * size, (char *)kept.values + p * size, (size_t)size);
        q += all->index[p] >= first && all->index[p] < end;
      }
  }
  SS_TRY(ss_sparse_adopt(local->context, status, false, &kept, blocks));
  (*blocks)->hermitian = local->hermitian;
done:
  ss_host_csr_free(&kept);
  return status;
}

static starsolve_status create_solver(const ss_precond_request *request, starsolve_matrix *blocks,
                                      starsolve_solver **solver) {
  ss_options options = *request->options;
  options.method = (int32_t)ss_option_value(&options, &method_option);
  options.precond = (int32_t)ss_option_value(&options, &precond_option);
  options.rtol = ss_option_value(&options, &rtol_option);
  options.atol = 0;
  SS_CHECK(ss_options_parse(&options, "null_space=none"));
  options.max_iterations = (int32_t)ss_option_value(&options, &iterations_option);
  const bool factors = request->indefinite || options.precond == SS_PRECOND_AUTO;
  if (options.method == SS_METHOD_AUTO)
    SS_CHECK(ss_options_parse(&options, !request->definite ? "method=gmres"
                                        : factors          ? "method=cholesky"
                                                           : "method=cg"));
  return ss_solver_create(blocks, &options, solver);
}

static starsolve_status open_block_jacobi(const ss_precond_request *request,
                                          ss_precond_stats *stats, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const int32_t subdomains = (int32_t)ss_option_value(request->options, &subdomains_option);
  starsolve_matrix *local = NULL, *blocks = NULL;
  (void)stats;
  const ss_map start = {.apply = apply, .close = close_block_jacobi};
  SS_CHECK(ss_precond_create_map(request->matrix->context, &request->map->rows,
                                 sizeof(block_jacobi), start, map));
  block_jacobi *self = (block_jacobi *)*map;
  SS_CHECK(matrix->kind->local(matrix, &local));
  starsolve_status status =
      subdomains > 1 ? drop_couplings(local, subdomains, &blocks) : STARSOLVE_SUCCESS;
  if (!status)
    status = create_solver(request, blocks ? blocks : local, &self->solver);
  starsolve_matrix_destroy(local);
  starsolve_matrix_destroy(blocks);
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  SS_CHECK(ss_precond_open_solver(matrix->context, self->solver, &self->inverse));
  self->map.varies = self->inverse->varies;
  return STARSOLVE_SUCCESS;
}

const ss_precond ss_block_jacobi_precond = {
    .name = "block_jacobi",
    .options = {&subdomains_option, &method_option, &precond_option, &rtol_option,
                &iterations_option},
    .needs = SS_NEEDS_ENTRIES,
    .open = open_block_jacobi,
    .wraps_solver = true,
    .is_never_inner = true,
};
