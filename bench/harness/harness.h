/* What all the benchmarks share: settings, clocks, medians, records, memory and ranks.
 *
 * A program is this harness, the measurement of one family of subjects, and one solver's driver:
 *
 *   PROGRAM PROBLEM [--setting=value ...] [option=value ...]
 *
 * Settings are the benchmark's. Options are in StarSolve's words, and a peer reads those that it
 * can follow. The program prints a line "@ name value" for each figure, which run.py collects. */
#ifndef SS_BENCH_HARNESS_H
#define SS_BENCH_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The family and its driver provide these. The first starts the library and records its version. */
void driver_start(void);
void measure(const char *problem);
void driver_stop(void);

/* The value of the last argument "name=value", where the name of a setting includes its dashes. */
const char *setting(const char *name, const char *absent);
double setting_number(const char *name, double absent);
bool setting_is(const char *name, const char *value);
/* All the options, with spaces between them. */
const char *options(void);
bool on_gpu(void);

/* The first rank prints. A later record replaces an earlier one of the same name. */
void record(const char *name, double value);
void record_text(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Both wait for the GPU and for all ranks, and every rank gets the same duration. With
 * --clock=cpu they count the processor time of all threads. */
double clock_start(void);
double clock_stop(double start);

enum { MOST_SAMPLES = 99 };
typedef struct samples {
  int32_t count;
  double total, seconds[MOST_SAMPLES];
} samples;

/* A figure has at least one sample, and more until it has --repeats or they took --seconds. */
bool samples_wanted(const samples *list);
double samples_add(samples *list, double seconds);
double samples_median(samples *list);

/* The median time of a short operation, which run() does `count` times and then waits for. */
double time_batches(void (*run)(int64_t count));

/* The process's resident bytes: "VmRSS" now, or "VmHWM" at their peak. Of the largest rank. */
double host_bytes(const char *field);

/* On a GPU, a copy of the host's array there; on cores, the array itself. */
void *device_lend(const void *host, size_t bytes);
/* Copies `bytes` back, which may be 0, and frees what was lent. */
void device_reclaim(void *host, void *lent, size_t bytes);
void device_copy(void *target, const void *source, size_t bytes);
void device_synchronize(void);
/* In use on the GPU, now or at most while run() runs; 0 on cores. Polling may slow run(). */
double device_bytes(void);
double device_peak_bytes(void (*run)(void));

/* MPI is started if there is a setting --ranks. */
void ranks_start(void);
void ranks_stop(void);
int32_t ranks_own(void);
int32_t ranks_count(void);
double ranks_largest(double value);
void ranks_sum(double *values, int32_t length);

/* A benchmark has nothing to save, so a failure ends it. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Zeros. */
void *allocate(int64_t count, size_t size);
/* Uniform in [0, 1). */
double next_random(uint64_t *state);

#endif
