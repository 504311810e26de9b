/* Times a CEED bake-off problem, such as bp3:4:1e6 for BP3 of degree 4 with about a million rows:
 * an application, and one of --iterations of CG. --shuffle=yes puts the cells in random order.
 *
 * There is no matrix to check against. So it records fingerprints of the product and of the fifth
 * iterate, which run.py compares between the solvers. */
#include "bench/operators/driver.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The norm, and the product with a random vector: two vectors that differ at all differ in that by
 * about their distance. */
static void record_fingerprint(bool solution, int64_t rows, double *values) {
  double squares = 0, product = 0;
  uint64_t state = 2;
  driver_read(solution, values);
  for (int64_t i = 0; i < rows; i++) {
    squares += values[i] * values[i];
    product += values[i] * (2 * next_random(&state) - 1);
  }
  if (!isfinite(squares) || squares == 0)
    die("the result's norm is %g", squares);
  record(solution ? "iterate_norm" : "product_norm", sqrt(squares));
  record(solution ? "iterate_dot" : "product_dot", product);
}

static double time_iteration(int64_t count) {
  samples iterations = {0};
  driver_iterate(count);
  for (samples solves = {0}; samples_wanted(&solves);) {
    const double start = clock_start(), taken = (double)driver_iterate(count);
    samples_add(&iterations, samples_add(&solves, clock_stop(start)) / taken);
  }
  return samples_median(&iterations);
}

void measure(const char *name) {
  const int64_t iterations = (int64_t)setting_number("--iterations", 40);
  const double idle_device = device_bytes();
  int number = 0, degree = 0;
  double rows = 0;
  if (sscanf(name, "bp%1d:%2d:%lf", &number, &degree, &rows) != 3 || number < 1 || number > 6 ||
      degree < 1 || degree > 15 || !(rows >= 1 && rows <= 2e8))
    die("%s is not a problem like bp3:4:1e6, for BP3 of degree 4 with a million rows", name);
  const form problem = {number <= 2, number >= 5, degree, degree + (number >= 5 ? 1 : 2)};
  box mesh = box_create(rows, degree, number % 2 ? 1 : 3, setting_is("--shuffle", "yes"));
  double *values = allocate(mesh.rows, sizeof *values);
  uint64_t state = 1;
  for (int64_t i = 0; i < mesh.rows; i++)
    values[i] = 2 * next_random(&state) - 1;
  record("n", mesh.rows);

  const double start = clock_start();
  driver_create(&problem, &mesh, values);
  driver_apply(1);
  record("cold", clock_stop(start));
  box_free(&mesh);
  record_fingerprint(false, mesh.rows, values);
  record("apply", time_batches(driver_apply));
  if (iterations > 0) {
    driver_iterate(5);
    record_fingerprint(true, mesh.rows, values);
    record("iteration", time_iteration(iterations));
  }
  record("host_bytes", host_bytes("VmHWM"));
  record("device_bytes", device_bytes() - idle_device);
  driver_destroy();
  free(values);
}
