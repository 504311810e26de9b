/* The reader of a dense factor. Cholesky's C0 and C1 are the diagonal of its triangle. LU's C0 is
 * I, and its C1^H is the diagonal of U. */
#include "src/base/memory.h"
#include "src/direct/dense/engine.h"
#include "src/direct/query/queries.h"

static void exchange(int32_t *list, int32_t i, int32_t j) {
  const int32_t value = list[i];
  list[i] = list[j];
  list[j] = value;
}

/* `workspace` holds a panel's diagonal, and then its pivots. */
static starsolve_status read_panel(const ss_panel_job *job, int32_t k, void *workspace,
                                   ss_pivot_table *table) {
  const ss_panels panels = job->panels;
  const ss_tile tile = ss_panel_tile(panels, k, NULL);
  const int64_t size = ss_scalar_size(panels.scalar),
                swaps = tile.columns * (int64_t)sizeof(int32_t);
  const int32_t first = k * panels.width;
  const ss_region diagonal = {(first - ss_panel_top(panels, k)) * size, size, tile.columns,
                              (tile.stride + 1) * size, true};
  SS_CHECK(ss_slab_read_region(job->slabs[k], diagonal, workspace, size));
  for (int32_t j = 0; j < tile.columns; j++) {
    const double complex pivot = ss_complex_load(panels.scalar, workspace, j);
    table->sides[1].c[first + j].own = panels.pivoted ? conj(pivot) : creal(pivot);
  }
  if (!panels.pivoted)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_slab_read_region(
      job->slabs[k], (ss_region){size * tile.stride * tile.columns, swaps, 1, swaps, true},
      workspace, swaps));
  for (int32_t j = 0; j < tile.columns; j++)
    exchange(table->sides[0].order + first, j, ((const int32_t *)workspace)[j] - 1);
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_pivots(starsolve_solver *solver, ss_pivot_table *table) {
  const ss_panel_job *job = &ss_dense_solver_factor(solver)->job;
  starsolve_status status = STARSOLVE_SUCCESS;
  char *workspace = NULL;
  SS_TRY(ss_pivot_table_create(job->panels.pivoted ? SS_LU : SS_CHOLESKY, job->panels.n, table));
  SS_TRY(SS_NEW(workspace, job->panels.n * ss_scalar_size(job->panels.scalar)));
  for (int32_t k = 0; k < ss_panel_count(job->panels); k++)
    SS_TRY(read_panel(job, k, workspace, table));
done:
  ss_free(workspace);
  return status;
}

static starsolve_status sweep(starsolve_solver *solver, int32_t side, bool backward,
                              const starsolve_vector *b, starsolve_vector *x) {
  const ss_panel_solving how = {(int32_t)b->columns, backward == side ? SS_AS_IS : SS_AS_ADJOINT,
                                side == 0, side == 1, false};
  return ss_panel_solve_submit(ss_dense_queue(solver), &ss_dense_solver_factor(solver)->job, how,
                               ss_span_of(b->slab), ss_span_of(x->slab));
}

/* `pivot_at` tells where each row ends up, after the swaps of later panels. */
static void export_panel(ss_panels panels, int32_t k, void *slab, const ss_pivot_table *table,
                         int32_t side, const int32_t *pivot_at, ss_triplets *triplets) {
  const ss_tile tile = ss_panel_tile(panels, k, slab);
  const bool upper = panels.pivoted && side == 1;
  for (int32_t c = 0, j = k * panels.width; c < tile.columns; c++, j++) {
    const int64_t column = (int64_t)c * tile.stride - ss_panel_top(panels, k);
    ss_triplets_add(triplets, j, j, 1);
    for (int32_t i = upper ? 0 : j + 1; i < (upper ? j : panels.n); i++) {
      const double complex value = ss_complex_load(panels.scalar, slab, column + i);
      if (upper)
        ss_triplets_add(triplets, i, j, value / conj(table->sides[1].c[i].own));
      else if (side == 1)
        ss_triplets_add(triplets, j, i, conj(value) / creal(table->sides[1].c[j].own));
      else
        ss_triplets_add(triplets, pivot_at[i], j, value / creal(table->sides[0].c[j].own));
    }
  }
}

static starsolve_status export_side(starsolve_solver *solver, const ss_pivot_table *table,
                                    int32_t side, const starsolve_matrix *like,
                                    starsolve_matrix **matrix) {
  const ss_panel_job *job = &ss_dense_solver_factor(solver)->job;
  const ss_panels panels = job->panels;
  const int64_t entries = (int64_t)panels.n * (panels.n + 1) / 2;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_triplets triplets = {.like = like};
  int32_t *pivot_at = NULL;
  char *slab = NULL;
  SS_TRY(ss_triplets_expect(&triplets, (double)entries));
  SS_TRY(SS_NEW(pivot_at, panels.n));
  SS_TRY(SS_NEW(slab, ss_panel_bytes(panels, 0)));
  for (int32_t i = 0; i < panels.n; i++)
    pivot_at[i] = i;
  for (int32_t k = ss_panel_count(panels) - 1; k >= 0; k--) {
    const int32_t *pivots = ss_panel_pivots(panels, k, slab);
    SS_TRY(ss_slab_read(job->slabs[k], ss_panel_bytes(panels, k), 1, slab, 0));
    export_panel(panels, k, slab, table, side, pivot_at, &triplets);
    for (int32_t j = ss_panel_tile(panels, k, slab).columns - 1; panels.pivoted && j >= 0; j--)
      exchange(pivot_at + (int64_t)k * panels.width, j, pivots[j] - 1);
  }
done:
  ss_free(pivot_at);
  ss_free(slab);
  return ss_triplets_finish(&triplets, status, matrix);
}

/* Columns of the inverse from `first` on, by solves with those of I. */
static starsolve_status invert_columns(starsolve_solver *solver, int64_t first, int64_t count,
                                       void *workspace, double complex *diagonal) {
  const starsolve_scalar scalar = solver->matrix->scalar;
  const int64_t n = solver->matrix->rows.own, size = ss_scalar_size(scalar);
  const ss_region own = {first * size, size, count, (n + 1) * size, true};
  starsolve_vector **work = ss_direct_of(solver)->queries->work;
  for (int32_t k = 0; k < 2; k++)
    SS_CHECK(ss_solver_keep_vector(solver, scalar, n, count, &work[k]));
  for (int64_t j = 0; j < count; j++)
    ss_complex_store(scalar, workspace, j, 1);
  SS_CHECK(
      ss_fill_submit(ss_dense_queue(solver), scalar, n * count, (ss_number){0, 0}, work[0]->slab));
  SS_CHECK(ss_sequence_wait(&solver->sequence, NULL));
  SS_CHECK(ss_slab_write_region(work[0]->slab, own, workspace, size));
  SS_CHECK(ss_panel_solve_submit(ss_dense_queue(solver), &ss_dense_solver_factor(solver)->job,
                                 (ss_panel_solving){(int32_t)count, SS_AS_IS, true, true, false},
                                 ss_span_of(work[0]->slab), ss_span_of(work[1]->slab)));
  SS_CHECK(ss_sequence_wait(&solver->sequence, NULL));
  SS_CHECK(ss_slab_read_region(work[1]->slab, own, workspace, size));
  for (int64_t j = 0; j < count; j++)
    diagonal[first + j] = ss_complex_load(scalar, workspace, j);
  return STARSOLVE_SUCCESS;
}

static starsolve_status invert(starsolve_solver *solver, const ss_pivot_table *table,
                               double complex *diagonal) {
  const int64_t batch = SS_MIN(table->n, 512), size = ss_scalar_size(solver->matrix->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  char *workspace = NULL;
  SS_CHECK(ss_dense_check_fits(solver->matrix, ss_dense_queue(solver).place,
                               2.0 * table->n * (double)(batch * size)));
  SS_CHECK(SS_NEW(workspace, batch * size));
  for (int64_t first = 0; first < table->n && !status; first += batch)
    status = invert_columns(solver, first, SS_MIN(batch, table->n - first), workspace, diagonal);
  ss_free(workspace);
  return status;
}

const ss_factor_reader ss_dense_reader = {read_pivots, sweep, export_side, invert};
