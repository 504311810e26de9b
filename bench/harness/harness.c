/* The main program of every benchmark, with its settings, clocks, medians and records. */
#include "bench/harness/harness.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char *const *arguments; /* those after the problem, up to a NULL */
static clockid_t clock_kind = CLOCK_MONOTONIC;

void die(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  _Exit(1); /* the solver's threads may still run */
}

void *allocate(int64_t count, size_t size) {
  void *array = calloc((size_t)count + 1, size);
  if (!array)
    die("out of memory");
  return array;
}

/* The high half of a 64-bit linear congruential generator, with Knuth's constants. */
double next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 32) * 0x1p-32;
}

const char *setting(const char *name, const char *absent) {
  const size_t length = strlen(name);
  const char *value = absent;
  for (char *const *word = arguments; *word; word++)
    if (strncmp(*word, name, length) == 0 && (*word)[length] == '=')
      value = *word + length + 1;
  return value;
}

double setting_number(const char *name, double absent) {
  const char *text = setting(name, NULL);
  char *end = NULL;
  const double value = text ? strtod(text, &end) : absent;
  if (text && (end == text || *end || !(value >= 0 && value <= INT32_MAX)))
    die("%s=%s is not a number from 0 to %d", name, text, INT32_MAX);
  return value;
}

bool setting_is(const char *name, const char *value) {
  return strcmp(setting(name, ""), value) == 0;
}

const char *options(void) {
  static char text[1024];
  size_t length = 0;
  for (char *const *word = arguments; *word; word++)
    if (**word != '-' && (length += (size_t)snprintf(text + length, sizeof text - length, "%s ",
                                                     *word)) >= sizeof text)
      die("the options have over %zu characters", sizeof text - 1);
  return text;
}

bool on_gpu(void) {
  return setting_is("device", "cuda");
}

/* A line at a time, so that a late failure keeps the earlier figures. */
void record_text(const char *name, const char *format, ...) {
  if (ranks_own() > 0)
    return;
  va_list values;
  va_start(values, format);
  printf("@ %s ", name);
  vprintf(format, values);
  va_end(values);
  putchar('\n');
  fflush(stdout);
}

void record(const char *name, double value) {
  record_text(name, "%.17g", value);
}

static double now(void) {
  struct timespec time;
  clock_gettime(clock_kind, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double clock_start(void) {
  device_synchronize();
  ranks_largest(0);
  return now();
}

double clock_stop(double start) {
  device_synchronize();
  return ranks_largest(now() - start);
}

bool samples_wanted(const samples *list) {
  return list->count == 0 || (list->count < fmin(setting_number("--repeats", 9), MOST_SAMPLES) &&
                              list->total < setting_number("--seconds", 0.5));
}

double samples_add(samples *list, double seconds) {
  if (list->count < MOST_SAMPLES)
    list->seconds[list->count++] = seconds;
  list->total += seconds;
  return seconds;
}

static int by_value(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double samples_median(samples *list) {
  qsort(list->seconds, (size_t)list->count, sizeof *list->seconds, by_value);
  return (list->seconds[(list->count - 1) / 2] + list->seconds[list->count / 2]) / 2;
}

static double time_batch(void (*run)(int64_t), int64_t count) {
  const double start = clock_start();
  run(count);
  return clock_stop(start);
}

/* The batches that find a length of 10 ms also warm up. */
double time_batches(void (*run)(int64_t count)) {
  samples batches = {0};
  int64_t count = 1;
  run(count);
  while (time_batch(run, count) < 0.01)
    count *= 2;
  while (samples_wanted(&batches))
    samples_add(&batches, time_batch(run, count));
  return samples_median(&batches) / (double)count;
}

double host_bytes(const char *field) {
  char line[256];
  double kilobytes = 0;
  FILE *file = fopen("/proc/self/status", "r");
  if (!file)
    die("cannot read /proc/self/status");
  while (fgets(line, sizeof line, file))
    if (strncmp(line, field, strlen(field)) == 0)
      kilobytes = strtod(line + strlen(field) + 1, NULL);
  fclose(file);
  return ranks_largest(1024 * kilobytes);
}

int main(int count, char **words) {
  if (count < 2 || words[1][0] == '-')
    die("usage: %s PROBLEM [--setting=value ...] [option=value ...], as bench/run.py calls it",
        words[0]);
  arguments = words + 2;
  if (setting_is("--clock", "cpu"))
    clock_kind = CLOCK_PROCESS_CPUTIME_ID;
  if (setting("--ranks", NULL))
    ranks_start();
  /* Nothing touches the GPU before the library starts, since StarPU's calibration may reset it. */
  const double start = now();
  driver_start();
  record("start", clock_stop(start));
  measure(words[1]);
  driver_stop();
  if (setting("--ranks", NULL))
    ranks_stop();
  return 0;
}
