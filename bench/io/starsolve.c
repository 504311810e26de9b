/* Times the reading of a matrix's file, whose Frobenius norm must come out as --norm says. */
#include "bench/harness/context.h"

#include <math.h>
#include <stdlib.h>

static double time_reading(const char *path, double *norm) {
  starsolve_matrix *matrix = NULL;
  const double start = clock_start();
  check(starsolve_matrix_read(context, STARSOLVE_SCALAR_AUTO, path, &matrix));
  const double seconds = clock_stop(start);
  check(starsolve_matrix_norm(matrix, STARSOLVE_NORM_FROBENIUS, norm));
  check(starsolve_matrix_destroy(matrix));
  return seconds;
}

void measure(const char *path) {
  samples readings = {0};
  double norm = 0;
  record("cold", time_reading(path, &norm));
  while (samples_wanted(&readings))
    samples_add(&readings, time_reading(path, &norm));
  const double error = fabs(norm / strtod(setting("--norm", "nan"), NULL) - 1);
  record("read", samples_median(&readings));
  record("text_rate", strtod(setting("--bytes", "nan"), NULL) / samples_median(&readings));
  record("host_bytes", host_bytes("VmHWM"));
  record("difference", error);
  record("wrong", !(error <= 1e-10));
}
