/* The preconditioners against references, on each device, alone or on several ranks; what they
 * refuse; and what they do when an allocation fails. */
#include "src/base/memory.h"
#include "tests/precond/diagonal.h"
#include "tests/precond/factors.h"
#include "tests/precond/polynomial.h"

/* Each spoils rows 9 and 10 of 12, counting from 1, which the last rank has. */
static void check_refusals(starsolve_context *context, const char *device) {
  static const struct {
    int32_t kind;
    bool definite;
    double block[4]; /* a zero is not stored */
    starsolve_status status;
    const char *words;
  } cases[] = {
      {POINT_BLOCK, false, {1, 2, 2, 4}, STARSOLVE_ERROR_SINGULAR, "at row 9, counting from 1"},
      {POINT_BLOCK, true, {1, 0, 0, 0}, STARSOLVE_ERROR_SINGULAR, "at row 9,"},
      {POINT_BLOCK, false, {1, NAN, 0, 1}, STARSOLVE_ERROR_NOT_FINITE, "at row 9,"},
      {CHEBYSHEV, true, {1, INFINITY, 0, 1}, STARSOLVE_ERROR_NOT_FINITE, "chebyshev"},
      {ILU, false, {1, 2, 2, 4}, STARSOLVE_ERROR_SINGULAR, "zero pivot in row 10, counting from 1"},
      {ILU, false, {0, 2, 2, 0}, STARSOLVE_ERROR_SINGULAR, "zero pivot in row 9,"},
      {ILU, false, {1e-300, 1e300, 1, 1}, STARSOLVE_ERROR_SINGULAR, "overflow in row 9,"},
      {ILU, false, {1, 0, NAN, 1}, STARSOLVE_ERROR_NOT_FINITE, "A(10,9)"},
      {ILU, true, {4, 1, 2, 4}, STARSOLVE_ERROR_NOT_SYMMETRIC, "A(9,10)"},
      {IC, false, {4, 0, 2, 4}, STARSOLVE_ERROR_NOT_SYMMETRIC, "A(10,9)"},
      {IC, true, {4, 1, 1, -4}, STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "-4 in row 10,"},
      {IC, true, {0, 1, 1, 4}, STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "0 in row 9,"},
      {IC, true, {1e-30, 1, 1, 1e-30}, STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "no shift"}};
  char options[80];
  snprintf(options, sizeof options, "%s blocks=2 point_size=2", device);
  for (int c = 0; c < COUNT(cases); c++) {
    number dense[12][12] = {{0}};
    for (int i = 0; i < 12; i++)
      dense[i][i] = 1;
    for (int k = 0; k < 4; k++)
      dense[8 + k / 2][8 + k % 2] = cases[c].block[k];
    test_system a = sparse_of(STARSOLVE_F64, 12, (const number *)dense);
    rig r;
    rig_open(&r, context, &a, options);
    all_fail(rig_set_up(&r, cases[c].kind, cases[c].definite), cases[c].status, cases[c].words,
             "%s: %s refuses with '%s'", device, kind_names[cases[c].kind], cases[c].words);
    rig_close(&r);
    free_system(&a);
  }
}

static void check_unfit(starsolve_context *context) {
  test_system a = chain(STARSOLVE_F64, 12, 2, 1, 1, 0);
  rig r;
  rig_open(&r, context, &a, "device=cpu blocks=5");
  r.options.point_size = 5;
  all_fail(rig_set_up(&r, POINT_BLOCK, false), STARSOLVE_ERROR_ARGUMENT,
           "point_size=5 does not divide the 12 rows", "a part of a point is refused");
  r.options.point_size = 3;
  all_fail(rig_set_up(&r, POINT_BLOCK, false), STARSOLVE_ERROR_ARGUMENT,
           ranks > 1 ? "7 rows of rank 0" : "before block",
           "a point that is cut in two is refused");
  ss_matrix_kind kind = {.name = "a black box"};
  r.request.matrix = &(starsolve_matrix){.context = context, .kind = &kind};
  for (int32_t k = JACOBI; k <= POINT_BLOCK; k++)
    all_fail(rig_set_up(&r, k, false), STARSOLVE_ERROR_UNSUPPORTED, "use precond=chebyshev",
             "%s needs a diagonal", kind_names[k]);
  kind.diagonal = r.matrix->kind->diagonal;
  for (int32_t k = IC; k <= ILU; k++)
    all_fail(rig_set_up(&r, k, false), STARSOLVE_ERROR_UNSUPPORTED, "use precond=jacobi",
             "%s needs entries", kind_names[k]);
  rig_close(&r);
  free_system(&a);
}

static void check_no_rows(starsolve_context *context, const char *device) {
  test_system a = empty_system(STARSOLVE_F64, 0, 0);
  bool good = true;
  rig r;
  rig_open(&r, context, &a, device);
  for (int32_t kind = JACOBI; kind <= ILU; kind++)
    good &= !rig_set_up(&r, kind, true) && rig_inverts(&r, &a, NULL, 0);
  all_ok(good, "%s: a matrix without rows has every preconditioner", device);
  rig_close(&r);
  free_system(&a);
}

/* The last rank's allocations fail in turn. All ranks must report the same, and leak nothing. */
static void check_allocations(starsolve_context *context, const char *device, int32_t kind) {
  test_system a = chain(STARSOLVE_F64, 3, 2, 1, 1, 0);
  int64_t turn = 0, refusals = 0, faults = 0;
  for (double reached = 1; reached > 0;) {
    const int64_t live = ss_memory_live_count();
    rig r;
    rig_open(&r, context, &a, device);
    turn++;
    ss_memory_fail_after(rank == ranks - 1 ? turn : 0);
    const starsolve_status status = rig_set_up(&r, kind, true);
    double seen[2] = {ss_memory_fail_after(0) <= 0 && rank == ranks - 1, status};
    ranks_sum(seen, 2);
    reached = seen[0];
    refusals += status != STARSOLVE_SUCCESS;
    faults += seen[1] != (double)ranks * status || (status != STARSOLVE_SUCCESS) != !r.inverse ||
              (status && status != STARSOLVE_ERROR_MEMORY);
    if (status)
      MUST(rig_set_up(&r, kind, true));
    number *y = rig_apply(&r, (const number[]){1, 1, 1});
    faults += !(creal(y[1]) > 0);
    free(y);
    rig_close(&r);
    faults += ss_memory_live_count() > live;
  }
  all_ok(faults == 0 && refusals > 1, "%s: %s refuses at %d of %d failed allocations, and recovers",
         device, kind_names[kind], (int)refusals, (int)turn - 1);
  free_system(&a);
}

static void check_device(starsolve_context *context, const char *device) {
  static const rig_check checks[] = {check_jacobi, check_point_block, check_chebyshev,
                                     check_factors, check_fill};
  char options[80];
  for (int c = 0; c < COUNT(checks); c++)
    for (int s = 0; s < COUNT(scalars); s++) {
      snprintf(options, sizeof options, "%s blocks=%d", device, 1 + (c + s + ranks) % 3);
      checks[c](context, scalars[s], options);
    }
  check_chain(context, device);
  check_shift(context, device);
  check_refusals(context, device);
  check_no_rows(context, device);
  for (int32_t kind = JACOBI; kind <= ILU && ranks < 3; kind++)
    check_allocations(context, device, kind);
}

int main(void) {
  ranks_begin();
  starsolve_context *context = ranks_context(NULL);
  check_device(context, "device=cpu");
  if (context_stat(context, "workers.cuda") > 0)
    check_device(context, "device=cuda");
  else if (rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  check_unfit(context);
  starsolve_context_destroy(context);
  return ranks_finish();
}
