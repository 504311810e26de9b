/* Seeded systems with known solutions, whose rows differ widely in size, and systems with no
 * solution. An iteration must find the solution or fail, and a failure must say what fits. */
#include "src/base/memory.h"
#include "tests/krylov/problem.h"

typedef enum {
  PENALTY,      /* a large diagonal entry holds each fixed value */
  ZERO_PENALTY, /* and those values are zero */
  SCALED_ROWS,
  MIXED_UNITS, /* D A D */
  FLOATING,    /* no value is fixed, and b is not in the range */
  ISLAND,      /* such a part beside one with penalty rows */
  TIES,        /* penalties hold the differences of pairs of unknowns */
  TWO_FIELDS   /* one with penalty rows, beside a stiff one whose unknowns are tiny */
} variant;

static const char *const variant_names[] = {
    "penalty rows",   "penalty rows that hold zeros",
    "scaled rows",    "mixed units",
    "no fixed value", "a floating part beside penalty rows",
    "penalty ties",   "penalty rows beside a field in other units"};
static const char *const methods[] = {"cg", "minres", "gmres", "fgmres", "bicgstab"};
static const char *const preconds[] = {"none",
                                       "jacobi blocks=3",
                                       "point_block point_size=2",
                                       "chebyshev",
                                       "ilu",
                                       "block_jacobi subdomains=2",
                                       "ic",
                                       "amg"};
enum { HERMITIAN_METHODS = 2, GENERAL_PRECONDS = 6, SIDE = 10, N = SIDE * SIDE };

typedef struct {
  problem p;
  double complex *exact; /* all of it */
  int split;             /* the grid's columns from this one on are a second field, */
  double unit;           /* whose unknowns are of this size, unless it is 0 */
} known;

static known begin_system(starsolve_scalar scalar, int n) {
  const size_t capacity = 10 * (size_t)n;
  return (known){
      .p = {.all = {scalar, n, 0, 10 * n, zeros(capacity, sizeof(int)),
                    zeros(capacity, sizeof(int)), zeros(capacity, sizeof(double complex))}},
      .exact = zeros((size_t)n, sizeof(double complex))};
}

/* Gives each rank its rows, with b = A exact + load. */
static void finish_system(starsolve_context *context, known *s, double load) {
  problem *p = &s->p;
  const test_system *a = &p->all;
  double complex *b = zeros((size_t)a->n, sizeof *b);
  p->first = a->n / 2 * rank / ranks * 2;
  p->rows = a->n / 2 * (rank + 1) / ranks * 2 - p->first;
  for (int k = 0; k < a->entries; k++)
    b[a->row[k]] += a->value[k] * s->exact[a->column[k]];
  for (int i = 0; i < a->n; i++)
    b[i] += load;
  void *values = narrow(a->scalar, a->value, (size_t)a->entries);
  MUST(starsolve_matrix_create_coo(context, a->scalar, p->rows, p->rows, rank == 0 ? a->entries : 0,
                                   a->row, a->column, values, STARSOLVE_OWN_SIZES, &p->matrix));
  p->b = narrow(a->scalar, b + p->first, (size_t)p->rows);
  p->x = zeros((size_t)a->n, size_of(a->scalar));
  free(values);
  free(b);
}

static void free_known(known *s) {
  free_problem(&s->p);
  free(s->exact);
}

static void add_edge(test_system *a, int i, int j, double complex value) {
  add_entry(a, i, i, cabs(value));
  add_entry(a, j, j, cabs(value));
  add_entry(a, i, j, -value);
  add_entry(a, j, i, -conj(value));
}

/* Powers of two, at random or one for each third of the grid. */
static void draw_scales(double *scales, int most) {
  const bool by_parts = random_below(2);
  for (int i = 0; i < N; i++)
    scales[i] = ldexp(1, by_parts ? (i % SIDE * 3 / SIDE - 1) * most
                                  : (int)random_below(2 * (uint32_t)most + 1) - most);
}

/* Rounding costs a tie epsilon times its penalty, so these leave enough digits. */
static void add_ties(test_system *a) {
  const double penalty =
      ldexp(1, is_single(a->scalar) ? 11 + (int)random_below(3) : 20 + 5 * (int)random_below(3));
  for (int i = 2; i < SIDE - 2; i++)
    add_edge(a, SIDE + i, N - 2 * SIDE + i, penalty);
}

/* The two fields have loads of the same size. */
static void stiffen_second_field(known *s) {
  test_system *a = &s->p.all;
  s->unit = is_single(a->scalar) ? 0x1p-20 : 0x1p-37;
  for (int k = 0; k < a->entries; k++)
    a->value[k] /= a->row[k] % SIDE < s->split ? 1 : s->unit;
  for (int i = 0; i < N; i++)
    s->exact[i] *= i % SIDE < s->split ? 1 : s->unit;
}

/* A grid of random conductances, fixed on its first and last columns. */
static known make_variant(starsolve_context *context, variant kind, starsolve_scalar scalar) {
  static const double penalties[] = {0x1p20, 0x1p40, 0x1p66, 0x1p100};
  const bool is_singular = kind == FLOATING || kind == ISLAND;
  const double penalty =
      kind == SCALED_ROWS || kind == MIXED_UNITS || kind == TIES
          ? 1
          : penalties[random_below(4) | (kind == ISLAND) | (kind == TWO_FIELDS ? 2 : 0)];
  known s = begin_system(scalar, N);
  test_system *a = &s.p.all;
  s.split = kind == ISLAND ? SIDE / 2 : kind == TWO_FIELDS ? 2 + (int)random_below(4) : 0;
  for (int i = 0; i < N; i++) {
    const int column = i % SIDE;
    const bool fixed = (column == 0 && kind != FLOATING) || (column == SIDE - 1 && !is_singular);
    if (column > 0 && column != s.split)
      add_edge(a, i, i - 1,
               (1 + random_below(8) / 8.0) * (is_complex(scalar) && !is_singular ? I : 1));
    if (i >= SIDE)
      add_edge(a, i, i - SIDE, 1 + random_below(8) / 8.0);
    if (fixed)
      add_entry(a, i, i, kind == TWO_FIELDS && column > 0 ? 1 : penalty);
    s.exact[i] = fixed && kind == ZERO_PENALTY ? 0 : 1 + random_value(scalar);
  }
  if (kind == SCALED_ROWS || kind == MIXED_UNITS) {
    double scales[N];
    draw_scales(scales, (kind == SCALED_ROWS ? 24 : 12) / (is_single(scalar) ? 2 : 1));
    for (int k = 0; k < a->entries; k++)
      a->value[k] *= scales[a->row[k]] * (kind == MIXED_UNITS ? scales[a->column[k]] : 1);
    for (int i = 0; i < N && kind == MIXED_UNITS; i++)
      s.exact[i] /= scales[i];
  }
  if (kind == TIES)
    add_ties(a);
  if (kind == TWO_FIELDS)
    stiffen_second_field(&s);
  /* An island's load may be slight, and yet far above the tolerance. */
  const bool slight = kind == ISLAND && !is_single(scalar) && random_below(2);
  finish_system(context, &s, slight ? 1e-4 : is_singular);
  return s;
}

/* In the largest entry, over that of the solution, with each field in its own unit. */
static double error_of(const known *s) {
  double *errors = zeros((size_t)s->p.all.n, sizeof *errors), error = 0, size = 0;
  for (int i = 0; i < s->p.rows; i++)
    errors[s->p.first + i] =
        cabs(widen(s->p.all.scalar, s->p.x, (size_t)i) - s->exact[s->p.first + i]);
  ranks_sum(errors, s->p.all.n);
  for (int i = 0; i < s->p.all.n; i++) {
    const double unit = s->unit > 0 && i % SIDE >= s->split ? s->unit : 1;
    error = isnan(errors[i]) ? INFINITY : fmax(error, errors[i] / unit);
    size = fmax(size, cabs(s->exact[i]) / unit);
  }
  free(errors);
  return error / size;
}

static starsolve_status multiply(const starsolve_vector *x, starsolve_vector *y, void *matrix) {
  return starsolve_matrix_apply(matrix, x, y);
}

typedef struct {
  int solves, right, faults;
} tally;

/* Without a preconditioner, failure is to be expected. Ties need one that keeps their entries, and
 * incomplete factors drop those between ranks. */
static bool suits(const char *precond, variant kind) {
  const bool is_incomplete = strcmp(precond, "ilu") == 0 || strcmp(precond, "ic") == 0;
  return kind == TIES ? strcmp(precond, "amg") == 0 || (is_incomplete && ranks == 1)
                      : strcmp(precond, "none") != 0;
}

/* `hidden` puts the matrix behind a callback. */
static void attempt(starsolve_context *context, variant kind, starsolve_scalar scalar,
                    const char *method, const char *precond, bool hidden, tally *count) {
  const bool is_singular = kind == FLOATING || kind == ISLAND;
  const double rtol = is_single(scalar) ? 1e-4 : 1e-8, bound = is_single(scalar) ? 5e-2 : 1e-5;
  const uint64_t seed = random_state;
  known s = make_variant(context, kind, scalar);
  starsolve_matrix *callback = NULL;
  if (hidden)
    MUST(starsolve_matrix_create_callback(context, scalar, s.p.rows, s.p.rows, multiply, s.p.matrix,
                                          0, &callback));
  starsolve_solver *solver =
      solver_with(hidden ? callback : s.p.matrix, "method=%s precond=%s max_iterations=%d", method,
                  precond, ranks > 1 && is_singular ? 60 : 300);
  if (hidden)
    MUST(starsolve_solver_set_precond_source(solver, s.p.matrix));
  const starsolve_status status = solve(solver, &s.p);
  const double error = error_of(&s), residual = residual_of(&s.p);
  const bool right =
      !status && !is_singular && error <= bound && residual <= rtol + 100 * epsilon_of(scalar);
  /* The rounding errors in the residual of a huge x may be as large as b. */
  const bool honest = status == STARSOLVE_ERROR_TOLERANCE
                          ? number_of(solver, "residual") <= 1 && (is_singular || residual <= 1)
                          : status && residual == 1;
  if (!right && !honest)
    tap_note("seed %llu, %s in %s with %s%s: error %g, residual %g: %s", (unsigned long long)seed,
             method, scalar_names[scalar], precond, hidden ? ", by a callback" : "", error,
             residual, status ? starsolve_error_detail() : "success");
  count->faults += !right && !honest;
  count->solves += suits(precond, kind);
  count->right += suits(precond, kind) && right;
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(callback);
  free_known(&s);
}

/* Every method with every preconditioner in every type. Several ranks take every seventh case. */
static void check_variant(starsolve_context *context, variant kind) {
  tally count = {0, 0, 0};
  int turn = 0;
  random_state = 1 + (uint64_t)kind;
  for (int m = kind == SCALED_ROWS ? HERMITIAN_METHODS : 0; m < COUNT(methods); m++)
    for (int k = 0; k < (kind == SCALED_ROWS ? GENERAL_PRECONDS : COUNT(preconds)); k++)
      for (int t = 0; t < COUNT(scalars); t++, turn++)
        if (ranks == 1 || turn % 7 == 0)
          attempt(context, kind, scalars[t], methods[m], preconds[k], turn % 5 == 0 && k < 2,
                  &count);
  all_ok(count.faults == 0, "%s: %s: no wrong success, and no x worse than the start", device,
         variant_names[kind]);
  if (kind != FLOATING && kind != ISLAND)
    all_ok(count.right >= 0.95 * count.solves, "and %d of %d preconditioned solves are right",
           count.right, count.solves);
}

/* A square with u = 1 on its left and 0 on its right, both by a penalty. */
static known make_square(starsolve_context *context, int side, double penalty) {
  known s = begin_system(STARSOLVE_F64, side * side);
  for (int i = 0; i < side * side; i++) {
    const int column = i % side;
    if (column > 0)
      add_edge(&s.p.all, i, i - 1, 1);
    if (i >= side)
      add_edge(&s.p.all, i, i - side, 1);
    if (column % (side - 1) == 0)
      add_entry(&s.p.all, i, i, penalty);
    s.exact[i] = 1 - column / (side - 1.0);
  }
  finish_system(context, &s, 0);
  return s;
}

static void check_square(starsolve_context *context) {
  static const char *const setups[] = {"method=cg", "precond=amg"};
  known s = make_square(context, 60, 1e12);
  for (int k = 0; k < COUNT(setups); k++) {
    starsolve_solver *solver = solver_with(s.p.matrix, "%s", setups[k]);
    const starsolve_status status = solve(solver, &s.p);
    all_ok(error_of(&s) < 1e-5 && !status && number_of(solver, "residual") <= 1e-8,
           "%s: %s on a square with a penalty of 1e12", device, setups[k]);
    starsolve_solver_destroy(solver);
  }
  free_known(&s);
}

static starsolve_status copy(const starsolve_vector *x, starsolve_vector *y, void *unused) {
  (void)unused;
  return starsolve_vector_axpby(y, 1, 0, x, 0, 0);
}

static void check_goals(starsolve_context *context) {
  known s = make_square(context, SIDE, 1e30);
  starsolve_matrix *identity = NULL;
  starsolve_solver *solver = solver_with(s.p.matrix, "method=cg max_iterations=1");
  all_fail(solve(solver, &s.p), STARSOLVE_ERROR_TOLERANCE, "with each row divided by its size",
           "%s: a failure says why a small residual is not enough", device);
  MUST(starsolve_solver_set_options(solver, "max_iterations=300 guess=given"));
  starsolve_status status = solve(solver, &s.p);
  all_ok(error_of(&s) < 1e-6 && !status,
         "a guess that fits only the penalty rows is not taken for the solution");
  all_ok(!solve(solver, &s.p) && number_of(solver, "iterations") == 0, "but the solution is");
  MUST(starsolve_solver_set_options(solver, "guess=zero atol=1e20"));
  all_ok(!solve(solver, &s.p) && number_of(solver, "iterations") == 1,
         "atol bounds |b - A x| alone");
  MUST(starsolve_solver_set_options(solver, "method=gmres atol=0"));
  MUST(starsolve_matrix_create_callback(context, STARSOLVE_F64, s.p.rows, s.p.rows, copy, NULL, 0,
                                        &identity));
  MUST(starsolve_solver_set_precond_matrix(solver, identity));
  status = solve(solver, &s.p);
  all_ok(error_of(&s) < 1e-6 || status,
         "the caller's preconditioner gives no wrong success, even if it is no help");
  starsolve_solver *inner = solver_with(s.p.matrix, "method=cg rtol=1e-2");
  MUST(starsolve_solver_set_precond_solver(solver, inner));
  status = solve(solver, &s.p);
  all_ok(error_of(&s) < 1e-6 && !status, "and an inner iteration leads to the solution");
  starsolve_solver_destroy(solver);
  starsolve_solver_destroy(inner);
  starsolve_matrix_destroy(identity);
  free_known(&s);
}

/* W b is far outside the range in which it could be squared. */
static void check_range(starsolve_context *context) {
  known s = make_square(context, SIDE, 1e30);
  starsolve_solver *solver = solver_with(s.p.matrix, "method=cg");
  for (int i = 0; i < s.p.rows; i++)
    ((double *)s.p.b)[i] *= 1e-250;
  for (int i = 0; i < N; i++)
    s.exact[i] *= 1e-250;
  const starsolve_status status = solve(solver, &s.p);
  all_ok(error_of(&s) < 1e-6 && !status, "%s: penalty rows that hold values of 1e-250", device);
  starsolve_solver_destroy(solver);
  free_known(&s);
}

/* Moving both ends of a tie changes the residual only in the last digits of its rows. */
static void check_shifted_tie(starsolve_context *context) {
  known s = begin_system(STARSOLVE_F64, N);
  for (int i = 0; i < N; i++) {
    add_entry(&s.p.all, i, i, 1);
    s.exact[i] = 1 + i;
  }
  add_edge(&s.p.all, 0, N - 1, 0x1p30);
  finish_system(context, &s, 0);
  for (int i = s.p.first; i < s.p.first + s.p.rows; i++)
    ((double *)s.p.x)[i - s.p.first] = creal(s.exact[i]) + (i == 0 || i == N - 1);
  starsolve_solver *solver = solver_with(s.p.matrix, "method=cg guess=given max_iterations=0");
  all_fail(solve(solver, &s.p), STARSOLVE_ERROR_TOLERANCE, "without the large rows' share of b",
           "%s: a guess with a tied pair out of place is refused, with the cause", device);
  MUST(starsolve_solver_set_options(solver, "max_iterations=20"));
  const starsolve_status status = solve(solver, &s.p);
  all_ok(error_of(&s) < 1e-6 && !status, "and the iteration puts it right");
  all_ok(!solve(solver, &s.p) && number_of(solver, "iterations") == 0,
         "but does not chase the tie's rounding errors");
  starsolve_solver_destroy(solver);
  free_known(&s);
}

static bool says(const char *words) {
  return strstr(starsolve_error_detail(), words) != NULL;
}

static void check_advice(starsolve_context *context) {
  random_state = 1;
  known s = make_variant(context, FLOATING, STARSOLVE_C64);
  starsolve_solver *solver = solver_with(s.p.matrix, "method=cg max_iterations=20 guess=given");
  double complex *x = s.p.x;
  for (int i = 0; i < s.p.rows; i++)
    x[i] = 7;
  bool kept = solve(solver, &s.p) == STARSOLVE_ERROR_TOLERANCE;
  all_ok(
      kept && says("singular") && !says("max_iterations") && !says("Hermitian"),
      "%s: after diverging, the advice is not to iterate more, nor is a symmetric matrix doubted",
      device);
  for (int i = 0; i < s.p.rows; i++)
    kept &= x[i] == 7;
  all_ok(fabs(residual_of(&s.p) / number_of(solver, "residual") - 1) < 1e-12 && kept,
         "x is the guess again, and the residual is its own");
  MUST(starsolve_solver_set_options(solver,
                                    "method=gmres restart=5 max_iterations=1000 guess=zero"));
  all_ok(solve(solver, &s.p) && says("singular") && !says("rtol above"),
         "a large residual that stops falling is not put down to rounding");
  starsolve_solver_destroy(solver);
  free_known(&s);

  problem p = make_problem(context, UNSYMMETRIC, STARSOLVE_F32, 60);
  solver = solver_with(p.matrix, "method=cg max_iterations=2 blocks=2");
  all_fail(solve(solver, &p), STARSOLVE_ERROR_TOLERANCE, "needs a Hermitian matrix",
           "CG names an unsymmetric matrix as the cause");
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

/* The last rank's allocations fail in turn, in the probes and in the weighted cycles too. */
static void check_allocations(starsolve_context *context) {
  known s = make_square(context, 4, 1e30);
  starsolve_matrix *callback = NULL;
  int64_t turn = 0, refusals = 0, faults = 0;
  MUST(starsolve_matrix_create_callback(context, STARSOLVE_F64, s.p.rows, s.p.rows, multiply,
                                        s.p.matrix, 0, &callback));
  for (double reached = 1; reached > 0;) {
    starsolve_solver *solver = solver_with(ranks > 1 ? s.p.matrix : callback, "method=gmres");
    turn += ranks > 1 ? 3 : 1;
    ss_memory_fail_after(rank == ranks - 1 ? turn : 0);
    starsolve_status status = solve(solver, &s.p);
    reached = ss_memory_fail_after(0) <= 0 && rank == ranks - 1;
    ranks_sum(&reached, 1);
    refusals += status == STARSOLVE_ERROR_MEMORY;
    if (status == STARSOLVE_ERROR_MEMORY)
      status = solve(solver, &s.p);
    starsolve_solver_destroy(solver);
    faults += !(error_of(&s) < 1e-6) || status;
  }
  all_ok(faults == 0 && refusals > 10,
         "%s: a solve with penalty rows survives each allocation's failure", device);
  starsolve_matrix_destroy(callback);
  free_known(&s);
}

static void cases(starsolve_context *context) {
  for (variant kind = PENALTY; kind <= TWO_FIELDS; kind++)
    check_variant(context, kind);
  check_square(context);
  check_goals(context);
  check_range(context);
  check_shifted_tie(context);
  check_advice(context);
  check_allocations(context);
}

int main(void) {
  return run_on_each_device(cases);
}
