/* Times the bake-off problems, and prints a line of JSON for each case. */
#include "bench/memory.h"
#include "bench/operators/driver.h"
#include "bench/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char usage[] =
    "usage: %s [--device=cpu|cuda] [--options=TEXT] [--iterations=N] [--seconds=S] [--clock=cpu]\n"
    "          [--shuffle] [--paced] CASE...\n"
    "A case is like bp3:4:1e6:stored: the problem, degree, rows and geometry. --iterations=0 "
    "leaves\n"
    "CG out. With --paced, it waits for a line of input before and after each measurement.";

static struct {
  const char *options;
  bool on_gpu, shuffled, paced;
  int64_t iterations;
  double seconds; /* for one figure */
  clockid_t clock;
} settings = {.options = "", .iterations = 40, .seconds = 0.1, .clock = CLOCK_MONOTONIC};

static double now(void) {
  struct timespec time;
  clock_gettime(settings.clock, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void wait_for_turn(void) {
  char line[16];
  fflush(stdout);
  if (settings.paced && !fgets(line, sizeof line, stdin))
    exit(1);
}

static double draw(uint64_t *state) {
  return (double)(next_random(state) % (1 << 24)) * 0x1p-23 - 1;
}

/* Prints the norm, and the product with a random vector: two vectors that differ at all differ in
 * that by about their distance. */
static void print_fingerprint(bool solution, int64_t rows, double *values) {
  double squares = 0, product = 0;
  uint64_t state = 2;
  driver_read(solution, values);
  for (int64_t i = 0; i < rows; i++) {
    squares += values[i] * values[i];
    product += values[i] * draw(&state);
  }
  if (!isfinite(squares) || squares == 0)
    die("the result's norm is %g", squares);
  const char *name = solution ? "cg" : "apply";
  printf(", \"%s_norm\": %.17g, \"%s_product\": %.17g", name, sqrt(squares), name, product);
}

static double time_step(bool solves, int64_t count) {
  const double start = now();
  if (solves)
    count = driver_iterate(count);
  else
    driver_apply(count);
  return (now() - start) / (double)count;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of five batches, or of three or one if they are slow. */
static double measure(bool solves, int64_t count) {
  double times[5];
  int32_t taken = 0;
  const double start = now();
  do
    times[taken++] = time_step(solves, count);
  while (taken < 5 && (taken % 2 == 0 || now() - start < (taken == 1 ? 4 : 1) * settings.seconds));
  qsort(times, (size_t)taken, sizeof *times, compare);
  return times[taken / 2];
}

/* The high-water mark since the last call. */
static double peak_host_bytes(void) {
  char line[256];
  double kilobytes = 0;
  FILE *file = fopen("/proc/self/status", "r");
  while (file && fgets(line, sizeof line, file))
    if (strncmp(line, "VmHWM:", 6) == 0)
      kilobytes = strtod(line + 6, NULL);
  if (file)
    fclose(file);
  if ((file = fopen("/proc/self/clear_refs", "w"))) {
    fputs("5", file);
    fclose(file);
  }
  return 1024 * kilobytes;
}

static void run_case(const char *name, const char *version, double idle_device_bytes) {
  int number = 0, degree = 0;
  double rows = 0;
  char geometry[16] = "";
  if (sscanf(name, "bp%1d:%2d:%lf:%15[a-z]", &number, &degree, &rows, geometry) != 4 ||
      number < 1 || number > 6 || degree < 1 || degree > 15 || !(rows >= 1 && rows <= 2e8))
    die("%s is not a case like bp3:4:1e6:stored", name);
  const form problem = {number <= 2, number >= 5, degree, degree + (number >= 5 ? 1 : 2), geometry};
  peak_host_bytes();
  box mesh = box_create(rows, degree, number % 2 ? 1 : 3, settings.shuffled);
  double *values = allocate(mesh.rows, sizeof *values);
  uint64_t state = 1;
  for (int64_t i = 0; i < mesh.rows; i++)
    values[i] = draw(&state);
  const double start = now();
  driver_create(&problem, &mesh, values);
  driver_apply(1);
  printf("{\"version\": \"%s\", \"rows\": %d, \"setup\": %.4g", version, mesh.rows, now() - start);
  box_free(&mesh);
  print_fingerprint(false, mesh.rows, values);
  if (settings.iterations > 0) {
    driver_iterate(5);
    print_fingerprint(true, mesh.rows, values);
  }
  free(values);
  if (settings.paced)
    puts("}");
  wait_for_turn();

  /* The first batches warm up, and size the others. */
  int64_t count = 1;
  for (double taken = 0; (taken = time_step(false, count)) * (double)count < settings.seconds / 10;)
    count = (int64_t)fmin(10.0 * (double)count, ceil(settings.seconds / 5 / taken));
  printf("%s\"apply\": %.5g", settings.paced ? "{" : ", ", measure(false, count));
  if (settings.iterations > 0)
    printf(", \"cg\": %.5g", measure(true, settings.iterations));
  printf(", \"host_bytes\": %.0f, \"device_bytes\": %.0f}\n", peak_host_bytes(),
         memory_device_used() - idle_device_bytes);
  wait_for_turn();
  driver_destroy();
}

static const char *value_of(const char *argument, const char *flag) {
  return strncmp(argument, flag, strlen(flag)) == 0 ? argument + strlen(flag) : NULL;
}

static bool parse_flag(const char *argument) {
  const char *value = NULL;
  if ((value = value_of(argument, "--options=")))
    settings.options = value;
  else if ((value = value_of(argument, "--iterations=")))
    settings.iterations = strtoll(value, NULL, 10);
  else if ((value = value_of(argument, "--seconds=")))
    settings.seconds = strtod(value, NULL);
  else if (!strcmp(argument, "--device=cuda"))
    settings.on_gpu = true;
  else if (!strcmp(argument, "--clock=cpu"))
    settings.clock = CLOCK_PROCESS_CPUTIME_ID;
  else if (!strcmp(argument, "--shuffle"))
    settings.shuffled = true;
  else if (!strcmp(argument, "--paced"))
    settings.paced = true;
  else
    return !strcmp(argument, "--device=cpu");
  return true;
}

int main(int count, char **arguments) {
  int next = 1;
  while (next < count && parse_flag(arguments[next]))
    next++;
  if (next == count || arguments[next][0] == '-')
    die(usage, arguments[0]);
  const char *version = driver_start(settings.on_gpu, settings.options);
  if (settings.on_gpu)
    memory_use_device();
  const double idle_device_bytes = memory_device_used();
  for (; next < count; next++)
    run_case(arguments[next], version, idle_device_bytes);
  fflush(stdout);
  driver_stop();
  return 0;
}
