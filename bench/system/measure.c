/* Times a solver on A x = b as a user meets it, and checks every answer.
 *
 * The first solution of the process is the cold one. First solutions with new solvers follow, then
 * a refactorization and a solve for each further set of values, then solves alone.
 *
 * An answer is right if its componentwise backward error is at most --accuracy, or, for an
 * iterative method, if its residual meets the option rtol. --columns adds a solve with so many
 * right-hand sides. --rhs is random, ones for b = A 1, or product for b = A x with a random x.
 * --sets takes only so many sets of values; with 1, nothing is refactored. */
#include "bench/system/driver.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 10, CHECKED_COLUMNS = 4 };

static problem matrix, given; /* the latter is in the form that the driver takes */
static double *lent_values;
static int32_t set, most_steps;
static double most_factorizations;
static errors worst;

static bool is_right(errors found) {
  /* A method's own residual drifts a little from the true one. */
  return iterates() ? found.residual <= 1.1 * setting_number("rtol", 1e-8)
                    : found.backward <= setting_number("--accuracy", 1e-13);
}

static errors larger(errors a, errors b) {
  return (errors){fmax(a.backward, b.backward), fmax(a.residual, b.residual)};
}

static double *make_right_sides(int32_t columns) {
  const int64_t n = matrix.n;
  const bool ones = setting_is("--rhs", "ones");
  double *b = allocate(n * columns, sizeof *b);
  uint64_t state = 1;
  for (int64_t k = 0; k < n * columns; k++)
    b[k] = ones ? 1 : 2 * next_random(&state) - 1;
  if (ones || setting_is("--rhs", "product")) {
    long double *product = allocate(n, sizeof *product);
    for (double *column = b; column < b + n * columns; column += n) {
      problem_multiply(&matrix, set, false, column, product);
      for (int64_t i = 0; i < n; i++)
        column[i] = (double)product[i];
    }
    free(product);
  }
  return b;
}

static double timed(void (*step)(void)) {
  const double start = clock_start();
  if (step)
    step();
  return clock_stop(start);
}

static void refactor(void) {
  driver.refactor(lent_values + (int64_t)set * given.entries);
}

/* The time of one solve or, if `repeated`, the median of those after a first. With `refactors`, a
 * refactorization comes right before, as in a user's loop, and its time is added to that list. */
static double try_solves(int32_t columns, double *b, bool repeated, samples *refactors,
                         errors *found) {
  const int64_t n = matrix.n;
  const size_t bytes = (size_t)(n * columns) * sizeof *b;
  double *x = allocate(n * columns, sizeof *x);
  double *lent_b = device_lend(b, bytes), *lent_x = device_lend(x, bytes);
  samples solves = {0};
  driver.begin_solves(columns, lent_b, lent_x);
  if (refactors)
    samples_add(refactors, timed(refactor));
  const double first = timed(driver.solve);
  while (repeated && samples_wanted(&solves))
    samples_add(&solves, timed(driver.solve));
  if (driver.end_solves)
    driver.end_solves();
  device_reclaim(b, lent_b, 0);
  device_reclaim(x, lent_x, bytes);
  *found = (errors){0};
  for (int64_t column = columns - 1; column >= 0; column -= 1 + (columns - 1) / CHECKED_COLUMNS) {
    ranks_sum(x + column * n, matrix.n);
    *found = larger(*found, problem_errors(&matrix, set, b + column * n, x + column * n));
  }
  free(x);
  return repeated ? samples_median(&solves) : first;
}

/* With the fewest steps of refinement that make the answer right. A solver that has been wrong is
 * spared the search. */
static double time_solves(int32_t columns, bool repeated, samples *refactors) {
  double *b = make_right_sides(columns), seconds = 0;
  errors found = {0};
  int32_t steps = is_right(worst) ? 0 : most_steps;
  for (;; steps++, refactors = NULL) {
    if (driver.refine)
      driver.refine(steps);
    seconds = try_solves(columns, b, repeated, refactors, &found);
    if (is_right(found) || !driver.refine || steps == MOST_STEPS)
      break;
  }
  free(b);
  worst = larger(worst, found);
  most_steps = steps > most_steps ? steps : most_steps;
  if (driver.factorizations)
    most_factorizations = fmax(most_factorizations, driver.factorizations());
  record("factorizations", most_factorizations);
  record("error", worst.backward);
  record("wrong", !is_right(worst));
  if (iterates())
    record("residual", worst.residual);
  if (driver.refine)
    record("refinements", most_steps);
  return seconds;
}

enum { LOAD, ANALYSE, FACTOR, READY, FIRST, PHASES };

/* Returns its time. READY leaves out the loading, as for a matrix that the solver holds already. */
static double first_solution(samples phases[PHASES]) {
  const double start = clock_start();
  driver.load(&given, lent_values);
  const double load = samples_add(&phases[LOAD], clock_stop(start));
  double rest = samples_add(&phases[ANALYSE], timed(driver.analyse));
  rest += samples_add(&phases[FACTOR], timed(driver.factor));
  rest += time_solves(1, false, NULL);
  return samples_add(&phases[FIRST], load + samples_add(&phases[READY], rest));
}

static void time_first_solutions(void) {
  samples phases[PHASES] = {0};
  while (samples_wanted(&phases[FIRST])) {
    driver.unload();
    first_solution(phases);
  }
  record("load", samples_median(&phases[LOAD]));
  record("first", samples_median(&phases[FIRST]));
  if (iterates()) {
    record("setup", samples_median(&phases[ANALYSE]) + samples_median(&phases[FACTOR]));
    record("setup_solve", samples_median(&phases[READY]));
  } else {
    record("analyse", samples_median(&phases[ANALYSE]));
    record("factor", samples_median(&phases[FACTOR]));
  }
}

static void warm_up(void) {
  time_solves(1, false, matrix.sets > 1 ? &(samples){0} : NULL);
}

/* "step" is the mean over one pass through the sets, each of which is new to the solver.
 * "worst_step" is the longest of them over their median. */
static void time_refactorizations(void) {
  samples refactors = {0}, steps = {0};
  double longest = 0;
  for (int32_t k = 1; k < matrix.sets || samples_wanted(&refactors); k++) {
    set = k % matrix.sets;
    const double before = refactors.total, solve = time_solves(1, false, &refactors);
    if (k < matrix.sets)
      longest = fmax(longest, samples_add(&steps, refactors.total - before + solve));
  }
  record("refactor", samples_median(&refactors));
  record("step", steps.total / (matrix.sets - 1));
  record("worst_step", longest / samples_median(&steps));
}

void measure(const char *path) {
  const int32_t columns = (int32_t)setting_number("--columns", 0);
  if (columns > 0 && iterates())
    die("--columns is for direct methods");
  matrix = problem_read(path);
  given = driver.by_columns ? problem_by_columns(&matrix) : matrix;
  lent_values = device_lend(given.values, sizeof(double) * given.sets * given.entries);
  const double idle_device = device_bytes(), idle_host = host_bytes("VmRSS");
  record("n", matrix.n);
  record("entries", matrix.entries);

  record("cold", first_solution((samples[PHASES]){0}));
  record("host_bytes", host_bytes("VmHWM"));
  record("added_bytes", host_bytes("VmHWM") - idle_host);
  time_first_solutions();
  record("device_bytes", device_peak_bytes(warm_up) - idle_device);
  if (matrix.sets > 1)
    time_refactorizations();
  record("solve", time_solves(1, true, NULL));
  if (driver.report)
    driver.report();
  if (columns > 0)
    record("solve_many", time_solves(columns, true, NULL));

  driver.unload();
  device_reclaim(NULL, lent_values, 0);
  if (driver.by_columns)
    problem_free(&given);
  problem_free(&matrix);
}
