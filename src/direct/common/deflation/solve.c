/* A deflation in the matrix's own units: an orthonormal basis N of the null space, the solution of
 * least norm  x = (I - N N^H) C G R b,  and the test that b is in the range of A. */
#include "codelets/dense/dense.h"
#include "src/direct/common/deflation/deflation.h"

#include <inttypes.h>

static void refine_null_vectors(const ss_deflation *deflation, int32_t side, ss_block vectors) {
  for (int64_t first = 0; first < deflation->nullity; first += deflation->width)
    ss_deflation_correct(deflation, side, NULL, ss_block_columns(vectors, first, deflation->width));
}

/* Projections carry a large x or b from one part of A to another, through the entries of V0 and U0
 * that should be zero. Each step of refinement takes about a factor epsilon off those. */
static void separate_parts(const ss_deflation *deflation) {
  const int32_t steps = 2;
  for (int32_t step = 0; step < steps; step++)
    for (int32_t side = 0; side < deflation->sides; side++)
      refine_null_vectors(deflation, side, ss_deflation_null(deflation, side));
}

/* Where units differ widely, C V0 is ill-conditioned, and orthogonalizing it cancels digits. A step
 * of refinement after each pass restores them. */
starsolve_status ss_deflation_find_null_space(ss_deflation *deflation, int32_t side) {
  const ss_algebra on = deflation->on;
  const starsolve_vector *scales = deflation->scales[side];
  const int32_t most_passes = 16;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *made = NULL;
  bool is_done = false;
  if (deflation->nullity == 0 || deflation->null_spaces[side])
    return STARSOLVE_SUCCESS;
  SS_TRY(ss_deflation_reserve(deflation, deflation->nullity));
  if (!deflation->null_spaces[!side])
    separate_parts(deflation);
  SS_TRY(ss_block_keep(on, scales->rows, deflation->nullity, &made));
  const ss_block basis = ss_block_of(made);
  ss_block_add(on, 1 / deflation->middle[side], ss_deflation_null(deflation, side), 0, basis);
  ss_block_scale(on, SS_MULTIPLY, basis, scales, basis);
  SS_TRY(ss_block_orthonormalize(on, basis, &(bool){false}));
  for (int32_t pass = 0; pass < most_passes && !is_done; pass++) {
    ss_block_scale(on, SS_DIVIDE, basis, scales, basis);
    refine_null_vectors(deflation, side, basis);
    ss_block_scale(on, SS_MULTIPLY, basis, scales, basis);
    SS_TRY(ss_block_orthonormalize(on, basis, &is_done));
  }
  if (!is_done)
    status = SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                      "the units of the unknowns differ too much for an orthonormal basis of the "
                      "null space; scale the matrix");
done:
  status = ss_direct_await(on.solver, status);
  if (status)
    starsolve_vector_destroy(made);
  else
    deflation->null_spaces[side] = made;
  return status;
}

/* A^T x = b is  A^H conj(x) = conj(b). */
static void conjugate_work(const ss_deflation *deflation, ss_transposition how, ss_block work) {
  const ss_queue queue = deflation->on.queue;
  const ss_dense whole = {
      {work.extent.scalar, (int32_t)work.extent.rows, (int32_t)work.extent.columns},
      work.panel.span.slab};
  if (how == SS_TRANSPOSED && ss_scalar_is_complex(work.extent.scalar))
    ss_sequence_record(queue.sequence, ss_dense_conjugate_submit(queue, whole));
}

/* Gives R b, in SS_WORK_IN. */
static ss_block take_right_side(const ss_deflation *deflation, ss_transposition how, ss_block b) {
  const int32_t other = ss_deflation_other(deflation, ss_deflation_side(deflation, how));
  const ss_block scaled = ss_deflation_work(deflation, SS_WORK_IN, b);
  ss_block_scale(deflation->on, SS_MULTIPLY, b, deflation->scales[other], scaled);
  conjugate_work(deflation, how, scaled);
  return scaled;
}

/* The rounding errors of b and A x leave r slightly outside the range. G spreads that over the rows
 * as U0 does, which can be too much for a row whose terms are small. So this takes it out of each
 * row in proportion to its terms T = |S| |x|:  r = T (I - Q Q^H) T^-1 r,  where Q is T U0,
 * orthonormalized. */
static starsolve_status balance(const ss_deflation *deflation, int32_t side, ss_block x,
                                ss_block r) {
  const ss_algebra on = deflation->on;
  const int64_t n = x.extent.rows;
  const int32_t most_passes = 4;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *terms = NULL, *weighted = NULL;
  bool is_done = false;
  double norm = 0;
  SS_TRY(ss_block_keep(on, n, 1, &terms));
  SS_TRY(ss_block_keep(on, n, deflation->nullity, &weighted));
  const ss_block t = ss_block_of(terms), q = ss_block_of(weighted);
  const ss_block least = ss_deflation_work(deflation, SS_WORK_STEP, t);
  ss_block_scale(on, SS_DIVIDE, x, deflation->scales[side], t);
  ss_deflation_perturb(deflation, side, NULL, t, t);
  SS_TRY(ss_block_norms(on, t, &norm));
  ss_block_fill(on, sqrt(ss_scalar_epsilon(x.extent.scalar) / (double)n), least);
  ss_block_add(on, 1, least, isnormal(norm) ? 1 / norm : 0, t);
  ss_block_scale(on, SS_MULTIPLY, ss_deflation_null(deflation, ss_deflation_other(deflation, side)),
                 terms, q);
  for (int32_t pass = 0; pass < most_passes && !is_done; pass++)
    SS_TRY(ss_block_orthonormalize(on, q, &is_done));
  ss_block_scale(on, SS_DIVIDE, r, terms, r);
  ss_deflation_project(deflation, q, r);
  ss_block_scale(on, SS_MULTIPLY, r, terms, r);
done:
  starsolve_vector_destroy(terms);
  starsolve_vector_destroy(weighted);
  return status;
}

static starsolve_status submit_solve(starsolve_solver *solver, const ss_refinement *method,
                                     int64_t columns, ss_slab b, ss_slab x, bool add) {
  const ss_deflation *deflation = ss_direct_of(solver)->deflation;
  const ss_transposition how = method->transposition;
  const int32_t side = ss_deflation_side(deflation, how);
  const ss_extent extent = {solver->matrix->scalar, solver->matrix->rows.own, columns};
  const ss_block from = {extent, {ss_span_of(b), extent.rows}};
  const ss_block to = {extent, {ss_span_of(x), extent.rows}};
  for (int64_t first = 0; first < columns; first += deflation->width) {
    const ss_block part = ss_block_columns(from, first, deflation->width);
    const ss_block y = ss_deflation_work(deflation, SS_WORK_OUT, part);
    const ss_block r = take_right_side(deflation, how, part);
    for (int64_t j = 0; j < r.extent.columns && add && deflation->weighs; j++)
      SS_CHECK(
          balance(deflation, side, ss_block_columns(to, first + j, 1), ss_block_columns(r, j, 1)));
    ss_deflation_invert(deflation, side, r, y);
    ss_block_scale(deflation->on, SS_MULTIPLY, y, deflation->scales[side], y);
    /* Twice, since the first projection may cancel most of y. */
    for (int32_t pass = 0; pass < 2 && deflation->nullity > 0; pass++)
      ss_deflation_project(deflation, ss_block_of(deflation->null_spaces[side]), y);
    conjugate_work(deflation, how, y);
    ss_block_add(deflation->on, 1, y, add, ss_block_columns(to, first, deflation->width));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_deflation_apply_to(ss_deflation *deflation, int64_t columns,
                                       ss_refinement *method) {
  SS_CHECK(
      ss_deflation_find_null_space(deflation, ss_deflation_side(deflation, method->transposition)));
  deflation->weighs = false;
  method->submit_solve = submit_solve;
  method->is_stable = method->is_one_sweep = false;
  return ss_deflation_reserve(deflation, columns);
}

/* For each column, in the units of S. */
typedef struct {
  double b[SS_DEFLATION_WIDTH], outside[SS_DEFLATION_WIDTH]; /* b, and its part outside the range */
  double x[SS_DEFLATION_WIDTH];                              /* x without its null component */
  double imbalance[SS_DEFLATION_WIDTH], terms[SS_DEFLATION_WIDTH]; /* of the residual */
} sizes;

static starsolve_status measure(const ss_deflation *deflation, ss_transposition how, ss_block b,
                                ss_block x, sizes *found) {
  const ss_algebra on = deflation->on;
  const int32_t side = ss_deflation_side(deflation, how);
  const ss_block scaled = take_right_side(deflation, how, b);
  const ss_block outside = ss_deflation_work(deflation, SS_WORK_OUT, b);
  SS_CHECK(ss_block_norms(on, scaled, found->b));
  /* b's unused rows, and then its part along U0. */
  ss_block_add(on, 1, scaled, 0, outside);
  ss_deflation_mask(deflation, scaled);
  ss_block_add(on, -1, scaled, 1, outside);
  if (deflation->nullity > 0) {
    const ss_block left = ss_deflation_null(deflation, ss_deflation_other(deflation, side));
    ss_block_multiply(on, 1, left, ss_deflation_coefficients(deflation, left, scaled), 1, outside);
  }
  SS_CHECK(ss_block_norms(on, outside, found->outside));

  ss_block_scale(on, SS_DIVIDE, x, deflation->scales[side], scaled);
  conjugate_work(deflation, how, scaled);
  if (deflation->nullity > 0)
    ss_deflation_project(deflation, ss_deflation_null(deflation, side), scaled);
  return ss_block_norms(on, scaled, found->x);
}

/* For the part p = U0 U0^H r of the residual: |p|, and epsilon |p|^T |S| |x|. */
static starsolve_status measure_residual(const ss_deflation *deflation, ss_transposition how,
                                         ss_block b, ss_block x, sizes *found) {
  const ss_algebra on = deflation->on;
  const int32_t side = ss_deflation_side(deflation, how);
  const ss_block left = ss_deflation_null(deflation, ss_deflation_other(deflation, side));
  const ss_block r = take_right_side(deflation, how, b);
  const ss_block scaled = ss_deflation_work(deflation, SS_WORK_STEP, b);
  const ss_block p = ss_deflation_work(deflation, SS_WORK_OUT, b);
  ss_block_scale(on, SS_DIVIDE, x, deflation->scales[side], scaled);
  conjugate_work(deflation, how, scaled);
  ss_deflation_residual(deflation, side, &r, scaled, r);
  ss_block_multiply(on, 1, left, ss_deflation_coefficients(deflation, left, r), 0, p);
  SS_CHECK(ss_block_norms(on, p, found->imbalance));
  ss_deflation_perturb(deflation, side, &p, scaled, r);
  return ss_block_dots(on, p, r, found->terms);
}

/* A small backward error is not enough, since a large x hides an imbalance that is spread over many
 * rows. Rounding A, or the product that made b, accounts for about epsilon |x|. Nor are norms
 * enough, since one part of A can hide another. So the imbalance must also be small beside the
 * terms of the rows that it is in, up to what projections still carry there from the rest of b. */
static bool is_consistent(const sizes *of, int64_t j, double epsilon, double tolerance) {
  const double local = of->imbalance[j] > 0 ? 2 * of->terms[j] / epsilon / of->imbalance[j] : 0;
  return of->outside[j] <= 4 * epsilon * of->x[j] + tolerance * of->b[j] &&
         of->imbalance[j] <= tolerance * local + pow(epsilon, 3) * of->b[j];
}

starsolve_status ss_deflation_check_consistency(const ss_deflation *deflation, ss_transposition how,
                                                const starsolve_vector *b,
                                                const starsolve_vector *x, double tolerance) {
  const int64_t width = deflation->width;
  const int32_t base = ss_index_base(deflation->on.solver->matrix->flags);
  sizes of = {0};
  for (int64_t first = 0; first < b->columns && ss_deflation_dimension(deflation) > 0;
       first += width) {
    const ss_block loads = ss_block_columns(ss_block_of(b), first, width);
    const ss_block solutions = ss_block_columns(ss_block_of(x), first, width);
    SS_CHECK(measure(deflation, how, loads, solutions, &of));
    if (deflation->nullity > 0)
      SS_CHECK(measure_residual(deflation, how, loads, solutions, &of));
    for (int64_t j = 0; j < SS_MIN(width, b->columns - first); j++) {
      if (!is_consistent(&of, j, ss_scalar_epsilon(b->scalar), tolerance))
        return SS_ERROR(STARSOLVE_ERROR_SINGULAR,
                        "the system is inconsistent: the matrix is singular, with rank %" PRId64
                        " of %" PRId64 ", and a share of %.2g of right-hand side %" PRId64
                        ", counting from %d, "
                        "lies outside its range; balance b, by removing its components along the "
                        "left null space",
                        b->rows - ss_deflation_dimension(deflation), b->rows,
                        of.outside[j] / of.b[j], first + j + base, base);
    }
  }
  return STARSOLVE_SUCCESS;
}
