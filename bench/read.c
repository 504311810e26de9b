/* Usage: bench/read [FILE ...]
 * How fast Matrix Market files are read, in MB of text for each second of processor time: into
 * triplets, and by the whole of starsolve_matrix_read(), summed over all threads. Each figure is
 * the best of five. Without files it writes five kinds of its own into TMPDIR. */
#include "src/io/table.h"
#include "src/runtime/memory.h"

#include <math.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SIDE = 70, RUNS = 5 };

typedef struct {
  const char *name, *banner;
  int32_t parts, digits;
} kind;

static const kind kinds[] = {{"17 digits", "real general", 1, 17},
                             {"7 digits, symmetric", "real symmetric", 1, 7},
                             {"complex, 17 digits", "complex general", 2, 17},
                             {"small integers", "integer general", 1, 0},
                             {"pattern", "pattern general", 0, 0}};

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Seven bands with random values, column by column as collections store them. */
static void write_bands(const kind *as, FILE *file) {
  const int32_t n = SIDE * SIDE * SIDE, first = strstr(as->banner, "symmetric") ? 3 : 0;
  const int32_t offsets[] = {-SIDE * SIDE, -SIDE, -1, 0, 1, SIDE, SIDE * SIDE};
  int32_t entries = 0;
  for (int32_t band = first; band < SS_LENGTH(offsets); band++)
    entries += n - abs(offsets[band]);
  fprintf(file, "%%%%MatrixMarket matrix coordinate %s\n%d %d %d\n", as->banner, n, n, entries);
  for (int32_t j = 1; j <= n; j++)
    for (int32_t band = first; band < SS_LENGTH(offsets); band++) {
      if (j + offsets[band] < 1 || j + offsets[band] > n)
        continue;
      fprintf(file, "%d %d", j + offsets[band], j);
      for (int32_t part = 0; part < as->parts; part++)
        if (as->digits)
          fprintf(file, " %.*g", as->digits, (drand48() - 0.5) * pow(10, 12 * drand48() - 6));
        else
          fprintf(file, " %d", (int)(lrand48() % 19) - 9);
      fputc('\n', file);
    }
}

static double megabytes_of(const char *path) {
  gzFile file = gzopen(path, "rb");
  char buffer[1 << 16];
  double bytes = 0;
  for (int got; file && (got = gzread(file, buffer, sizeof buffer)) > 0;)
    bytes += got;
  gzclose(file);
  return bytes / 1e6;
}

static starsolve_status measure(starsolve_context *context, const char *name, const char *path) {
  double triplets = INFINITY, whole = INFINITY;
  for (int32_t run = 0; run < RUNS; run++) {
    ss_table table = {0};
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    const starsolve_status status = ss_table_read(context, path, &table);
    triplets = fmin(triplets, seconds(CLOCK_THREAD_CPUTIME_ID) - start);
    ss_table_free(&table);
    SS_CHECK(status);
    starsolve_matrix *matrix = NULL;
    start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    SS_CHECK(starsolve_matrix_read(context, STARSOLVE_SCALAR_AUTO, path, &matrix));
    whole = fmin(whole, seconds(CLOCK_PROCESS_CPUTIME_ID) - start);
    starsolve_matrix_destroy(matrix);
  }
  const double size = megabytes_of(path);
  printf("| %s | %.1f | %.0f | %.0f |\n", name, size, size / triplets, size / whole);
  return STARSOLVE_SUCCESS;
}

static starsolve_status measure_kind(starsolve_context *context, const kind *as) {
  char path[4096];
  const char *folder = getenv("TMPDIR");
  snprintf(path, sizeof path, "%s/starsolve-read-%ld.mtx", folder ? folder : "/tmp",
           (long)getpid());
  FILE *file = fopen(path, "wx");
  if (!file)
    return SS_ERROR(STARSOLVE_ERROR_FILE, "cannot write %s", path);
  write_bands(as, file);
  fclose(file);
  const starsolve_status status = measure(context, as->name, path);
  remove(path);
  return status;
}

int main(int argc, char **argv) {
  starsolve_context *context = NULL;
  starsolve_status status = starsolve_context_create("device=cpu", &context);
  puts("| File | MB | Triplets, MB/s | Matrix, MB/s |\n|---|---|---|---|");
  for (int k = 1; k < argc && !status; k++)
    status = measure(context, argv[k], argv[k]);
  for (int32_t k = 0; k < SS_LENGTH(kinds) && argc == 1 && !status; k++)
    status = measure_kind(context, &kinds[k]);
  if (status)
    fprintf(stderr, "read: %s\n", starsolve_error_detail());
  starsolve_context_destroy(context);
  return status != STARSOLVE_SUCCESS;
}
