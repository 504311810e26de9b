/* Solves with one factor of  P A Q = T0 D T1^H,  in the notation of export.h. With the forward
 * sweep W and the backward sweep W^H S of side s, Ts^-1 = Cs W Ps^T,   Ts^-H = Ps (W^H S) (S Cs^H),
 * where Ps and Cs multiply as sparse matrices. The other transpositions conjugate b and x. */
#include "codelets/dense/dense.h"
#include "src/direct/delegate/delegate.h"
#include "src/direct/query/queries.h"

typedef struct {
  starsolve_factor factor;
  starsolve_transposition transposition;
} request;

static starsolve_status multiply(starsolve_solver *factored, ss_small_factor which, int32_t side,
                                 bool mirrored, const starsolve_vector *x, starsolve_vector *y) {
  ss_queries *queries = ss_direct_of(factored)->queries;
  starsolve_matrix **kept = &queries->small[which][queries->table.form == SS_LU && side][mirrored];
  if (!*kept)
    SS_CHECK(
        ss_small_factor_create(&queries->table, which, side, mirrored, factored->matrix, kept));
  return starsolve_matrix_apply(*kept, x, y);
}

static starsolve_status conjugate(starsolve_vector *vector) {
  const ss_dense_shape shape = {vector->scalar, (int32_t)vector->rows, (int32_t)vector->columns};
  return ss_dense_conjugate_submit(ss_context_queue(vector->context, ss_vector_bytes(vector)),
                                   (ss_dense){shape, vector->slab});
}

/* v = Ts^-1 u or Ts^-H u, which destroys u. */
static starsolve_status solve_triangle(starsolve_solver *factored, starsolve_status status,
                                       int32_t side, bool backward, starsolve_vector *u,
                                       starsolve_vector *v) {
  if (!status)
    status = multiply(factored, backward ? SS_SMALL_C : SS_SMALL_P, side, true, u, v);
  SS_CHECK(ss_ranks_agree(factored->group, status));
  SS_CHECK(ss_direct_await(
      factored, ss_direct_of(factored)->queries->reader->sweep(factored, side, backward, v, u)));
  return multiply(factored, backward ? SS_SMALL_P : SS_SMALL_C, side, false, u, v);
}

static starsolve_status take_right_side(starsolve_solver *factored, const starsolve_vector *b,
                                        bool conjugated) {
  starsolve_vector **work = ss_direct_of(factored)->queries->work;
  for (int32_t k = 0; k < 2; k++)
    SS_CHECK(ss_solver_keep_vector(factored, b->scalar, b->rows, b->columns, &work[k]));
  SS_CHECK(starsolve_vector_copy(b, work[0]));
  return conjugated ? conjugate(work[0]) : STARSOLVE_SUCCESS;
}

static starsolve_status solve_whole(starsolve_solver *factored, const starsolve_vector *b,
                                    starsolve_vector *x, void *argument) {
  const request *asked = argument;
  starsolve_vector **work = ss_direct_of(factored)->queries->work;
  const int32_t side = asked->factor > STARSOLVE_FACTOR_D;
  const bool mirrored = asked->transposition != STARSOLVE_PLAIN;
  const bool conjugated =
      ss_scalar_is_complex(b->scalar) &&
      asked->transposition == (ss_direct_of(factored)->queries->table.form == SS_LDLT
                                   ? STARSOLVE_ADJOINT
                                   : STARSOLVE_TRANSPOSED);
  starsolve_status status = take_right_side(factored, b, conjugated);
  if (asked->factor == STARSOLVE_FACTOR_L || asked->factor == STARSOLVE_FACTOR_U)
    status = solve_triangle(factored, status, side, mirrored != side, work[0], work[1]);
  else if (!status && asked->factor == STARSOLVE_FACTOR_D)
    status = multiply(factored, SS_SMALL_INVERSE, 0, mirrored, work[0], work[1]);
  else if (!status)
    status = multiply(factored, SS_SMALL_P, side, mirrored == side, work[0], work[1]);
  if (!status && conjugated)
    status = conjugate(work[1]);
  return ss_ranks_agree(factored->group, status ? status : starsolve_vector_copy(work[1], x));
}

starsolve_status starsolve_solver_solve_factor(starsolve_solver *solver, starsolve_factor factor,
                                               starsolve_transposition transposition,
                                               const starsolve_vector *b, starsolve_vector *x) {
  SS_REQUIRE(solver);
  request asked = {factor, transposition};
  starsolve_status status = ss_factor_check(factor);
  status = status ? status : ss_solver_check_solve(__func__, solver->matrix, transposition, b, x);
  status = status ? status : ss_direct_check_columns(b->columns);
  const int64_t alike[] = {factor, transposition, b ? b->columns : 0};
  SS_CHECK(ss_ranks_agree_on(solver->matrix->context, status,
                             "the factor, the transposition or the number of right-hand sides",
                             alike, 3));
  SS_CHECK(ss_queries_open(solver, status, SS_FOR_EXPORT, &(starsolve_solver *){NULL}));
  if (solver->matrix->rows.total == 0 || alike[2] == 0)
    return STARSOLVE_SUCCESS;
  return ss_run_replicated(solver, solve_whole, b, x, &asked);
}
