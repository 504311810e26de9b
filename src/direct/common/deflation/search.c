/* Finds the subspace on which the factor cannot be trusted, by the adaptive randomized range finder
 * of Halko, Martinsson and Tropp. With the generalized inverse G of the directions found so far,
 * and random X and Z, it samples
 *
 *   Y = (I - G S)^2 X + epsilon G Z.
 *
 * The first term is the error that two steps of refinement leave: it keeps every null vector, and
 * whatever a replaced pivot has spoilt. The second is large where rounding S could make it
 * singular, even if the factor is exact. The large singular vectors of Y join the subspace, until
 * there are none. That last sample shows that refinement with G converges. */
#include "src/direct/common/deflation/deflation.h"

enum { OVERSAMPLING = 4, MOST_ROUNDS = 32 };

typedef struct {
  starsolve_vector *y;
  ss_decomposition gram;
  int32_t large;    /* singular values */
  int32_t resolved; /* those of them that the Gram matrix gives accurately */
} sample;

static int32_t directions_of(const ss_deflation *deflation) {
  return deflation->regular + deflation->nullity;
}

static void project_all(const ss_deflation *deflation, int32_t side, int32_t known, ss_block y) {
  for (int64_t first = 0; first < y.extent.columns && known > 0; first += deflation->width)
    ss_deflation_project(deflation, ss_block_columns(ss_block_of(deflation->bases[side]), 0, known),
                         ss_block_columns(y, first, deflation->width));
}

static starsolve_status take_sample(const ss_deflation *deflation, int32_t side, int32_t columns,
                                    uint64_t *state, sample *taken) {
  const starsolve_matrix *matrix = deflation->on.solver->matrix;
  const double epsilon = ss_scalar_epsilon(matrix->scalar), harmless = 0.01;
  ss_decomposition_free(&taken->gram);
  SS_CHECK(ss_block_keep(deflation->on, matrix->rows.own, columns, &taken->y));
  const ss_block y = ss_block_of(taken->y);
  ss_block_draw(state, 1, taken->y);
  ss_deflation_mask(deflation, y);
  for (int64_t first = 0; first < columns; first += deflation->width) {
    const ss_block part = ss_block_columns(y, first, deflation->width);
    const ss_block z = ss_deflation_work(deflation, SS_WORK_OUT, part);
    ss_deflation_correct(deflation, side, NULL, part);
    ss_block_draw(state, epsilon, deflation->work[SS_WORK_OUT]);
    ss_deflation_correct(deflation, side, &z, part);
  }
  project_all(deflation, side, directions_of(deflation), y);
  SS_CHECK(ss_block_decompose(deflation->on, y, y, SS_HERMITIAN_MATRIX, &taken->gram));
  taken->large = taken->resolved = 0;
  for (const double *square = taken->gram.values;
       taken->large<columns && * square> harmless * harmless * columns; square++) {
    taken->large++;
    taken->resolved += *square > 1000 * epsilon * taken->gram.values[0];
  }
  return STARSOLVE_SUCCESS;
}

/* Appends the sample's first singular vectors to a basis. */
static starsolve_status extend(ss_deflation *deflation, int32_t side, int32_t count,
                               sample *taken) {
  const ss_algebra on = deflation->on;
  const int32_t known = directions_of(deflation);
  const int64_t columns = taken->y->columns;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *old = deflation->bases[side];
  bool were_near = false;
  deflation->bases[side] = NULL;
  SS_TRY(ss_block_keep(on, taken->y->rows, known + count, &deflation->bases[side]));
  const ss_block all = ss_block_of(deflation->bases[side]);
  const ss_block added = ss_block_columns(all, known, count);
  if (known > 0)
    ss_block_add(on, 1, ss_block_of(old), 0, ss_block_columns(all, 0, known));
  for (int64_t i = 0; i < count * columns; i++)
    taken->gram.vectors[0][i] /= sqrt(taken->gram.values[i / columns]);
  SS_TRY(ss_block_transform(on, ss_block_of(taken->y), taken->gram.vectors[0], added));
  starsolve_vector_destroy(taken->y);
  taken->y = NULL;
  project_all(deflation, side, known, added);
  SS_TRY(ss_block_orthonormalize(on, added, &were_near));
done:
  starsolve_vector_destroy(old);
  return status;
}

/* The blocks of a deflation take up to three times the memory of its bases. */
static int32_t most_directions(const ss_deflation *deflation) {
  const starsolve_solver *solver = deflation->on.solver;
  const int64_t each =
      3 * solver->matrix->rows.own * deflation->sides * ss_scalar_size(solver->matrix->scalar);
  const int64_t fitting = ss_memory_host_capacity() / 2 / each;
  return (int32_t)-ss_ranks_combine(solver->group, SS_REDUCE_MAX,
                                    -SS_MIN(fitting, (int64_t)SS_MOST_DEFLATED));
}

/* Rounding errors in pivots that feed each other, as those of singular blocks of a block triangular
 * matrix may, magnify by a power of 1 / epsilon. No projection in working precision removes that.
 */
static bool is_hopeless(const ss_deflation *deflation, int32_t round, const sample *taken) {
  const double gain = sqrt(taken->gram.values[0]);
  return round >= 4 && gain * ss_scalar_epsilon(deflation->on.solver->matrix->scalar) > 0.01;
}

static starsolve_status give_up(int32_t needed, int32_t most) {
  if (needed <= most)
    return ss_deflation_give_up();
  return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                  "more than %d directions are null or nearly so, which is the most that %s", most,
                  most < SS_MOST_DEFLATED ? "fit in memory" : "can be deflated");
}

starsolve_status ss_deflation_search(ss_deflation *deflation) {
  const starsolve_solver *solver = deflation->on.solver;
  const int32_t n = (int32_t)solver->matrix->rows.own - deflation->unused;
  const int32_t most = most_directions(deflation), last = deflation->sides - 1;
  starsolve_status status = STARSOLVE_SUCCESS;
  sample taken[2] = {{0}};
  uint64_t state = 2;
  /* Each null pivot spoils a direction. */
  int32_t expected = SS_MAX(ss_direct_of(solver)->nulls - deflation->unused, 0), needed = expected;
  for (int32_t round = 0; round < MOST_ROUNDS && needed <= most; round++) {
    const int32_t known = directions_of(deflation);
    const int32_t columns = SS_MIN(expected, most - known) + OVERSAMPLING;
    SS_TRY(ss_deflation_reserve(deflation, columns));
    for (int32_t side = 0; side <= last; side++)
      SS_TRY(take_sample(deflation, side, columns, &state, &taken[side]));
    const int32_t large = SS_MIN(taken[0].large, taken[last].large);
    const int32_t count = SS_MIN(SS_MIN(taken[0].resolved, taken[last].resolved), n - known);
    if (large == 0)
      goto done;
    needed = known + count;
    if (count == 0 || needed > most || is_hopeless(deflation, round, taken))
      break;
    for (int32_t side = 0; side <= last; side++)
      SS_TRY(extend(deflation, side, count, &taken[side]));
    deflation->nullity += count;
    SS_TRY(ss_deflation_split_coarsely(deflation));
    expected = large == columns ? needed : large - count;
  }
  status = give_up(needed, most);
done:
  for (int32_t side = 0; side <= last; side++) {
    starsolve_vector_destroy(taken[side].y);
    ss_decomposition_free(&taken[side].gram);
  }
  return status;
}
