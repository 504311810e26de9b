/* Files as people have them: each gives the stated values, or the stated message. */
#include "src/base/memory.h"
#include "src/io/table.h"
#include "tests/tap.h"
#include "tests/test_io_samples.h"

#include <math.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static starsolve_context *context;
static char path[] = "test_io_read.XXXXXX";

static double part(starsolve_scalar scalar, const void *values, int64_t at, int32_t imaginary) {
  const int32_t parts = scalar == STARSOLVE_C32 || scalar == STARSOLVE_C64 ? 2 : 1;
  if (imaginary >= parts)
    return 0;
  if (scalar == STARSOLVE_F32 || scalar == STARSOLVE_C32)
    return ((const float *)values)[at * parts + imaginary];
  return ((const double *)values)[at * parts + imaginary];
}

/* Reads the file and prints its dense rows into `text`. */
static starsolve_status describe(const sample *test, const char *name, FILE *text) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *matrix = NULL;
  starsolve_vector *vector = NULL;
  starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
  int64_t rows = 0, columns = 0;
  int32_t start[MOST] = {0}, index[MOST] = {0};
  double values[2 * MOST] = {0};
  if (test->kind == VECTOR) {
    SS_TRY(starsolve_vector_read(context, test->scalar, name, &vector));
    SS_TRY(starsolve_vector_get_shape(vector, &scalar, &rows, &columns));
    SS_TRY(starsolve_vector_get_values(vector, 0, values));
  } else {
    SS_TRY(starsolve_matrix_read(context, test->scalar, name, &matrix));
    SS_TRY(starsolve_matrix_get_shape(matrix, &scalar, &rows, &columns));
    SS_TRY(starsolve_matrix_get_csr(matrix, 0, start, index, values));
  }
  for (int64_t i = 0, k = 0; i < rows; i++)
    for (int64_t j = 0; j < columns; j++) {
      const int64_t at = vector ? j * rows + i : k < start[i + 1] && index[k] == j ? k++ : MOST - 1;
      fprintf(text, "%s%g", j ? " " : i ? "; " : "", part(scalar, values, at, 0));
      if (part(scalar, values, at, 1) != 0)
        fprintf(text, "%+gi", part(scalar, values, at, 1));
    }
done:
  starsolve_matrix_destroy(matrix);
  starsolve_vector_destroy(vector);
  return status;
}

static bool behaves(const sample *test, const char *name) {
  char got[256] = "";
  FILE *text = fmemopen(got, sizeof got, "w");
  const starsolve_status status = describe(test, name, text);
  fclose(text);
  const char *detail = starsolve_error_detail();
  const bool right = status == test->status &&
                     (status ? strstr(detail, name) == detail && strstr(detail, test->expected)
                             : strcmp(got, test->expected) == 0);
  if (!right)
    printf("# status %d: %s\n", (int)status, status ? detail : got);
  return right;
}

static bool store(const char *text, const char *mode) {
  gzFile file = gzopen(path, mode);
  return file && gzputs(file, text) >= 0 && gzclose(file) == Z_OK;
}

static bool behaves_on_pipe(const sample *test) {
  int ends[2];
  if (pipe(ends) != 0)
    return false;
  const bool sent = write(ends[1], test->text, strlen(test->text)) >= 0;
  close(ends[1]);
  char name[32];
  snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
  const bool right = sent && behaves(test, name);
  close(ends[0]);
  return right;
}

/* Fails each allocation in turn, until a read no longer reaches the failing one. */
static bool survives_failures(const sample *test) {
  FILE *ignored = fopen("/dev/null", "w");
  bool right = ignored && store(test->text, "wT"), reached = true;
  for (int64_t k = 1; right && reached; k++) {
    ss_memory_fail_after(k);
    const starsolve_status status = describe(test, path, ignored);
    reached = ss_memory_fail_after(0) <= 0;
    right = status == STARSOLVE_SUCCESS || (reached && status == STARSOLVE_ERROR_MEMORY);
  }
  if (ignored)
    fclose(ignored);
  return right && behaves(test, path);
}

static void spell(int32_t k, double value, char *text, size_t capacity) {
  const int32_t digits = (int32_t)(lrand48() % 21);
  if (k % 4 == 0)
    snprintf(text, capacity, "%.*e", digits, value);
  else if (k % 4 == 1)
    snprintf(text, capacity, "%.*G", digits, value);
  else if (k % 4 == 2)
    snprintf(text, capacity, "%*.*f", 24, digits, value);
  else
    snprintf(text, capacity, "%.0f", value);
}

/* A file longer than the reader's buffer, with numbers of every length, against the C library. */
static bool reads_long_file(starsolve_scalar scalar) {
  enum { ROWS = 50000 };
  static double wanted[ROWS], got[ROWS];
  FILE *file = fopen(path, "w");
  if (!file)
    return false;
  fprintf(file, "%s%d 1 %d\n", GENERAL, ROWS, ROWS);
  for (int32_t k = 0; k < ROWS; k++) {
    char text[64];
    spell(k, (drand48() - 0.5) * pow(10, 40 * drand48() - 20), text, sizeof text);
    wanted[k] = scalar == STARSOLVE_F32 ? strtof(text, NULL) : strtod(text, NULL);
    fprintf(file, k % 3 ? "%d 1 %s\n" : "%9d  1 %s \r\n", k + 1, text);
  }
  fclose(file);
  starsolve_matrix *matrix = NULL;
  bool same = !starsolve_matrix_read(context, scalar, path, &matrix) &&
              !starsolve_matrix_get_csr(matrix, 0, NULL, NULL, got);
  for (int32_t k = 0; k < ROWS && same; k++)
    same = part(scalar, got, k, 0) == wanted[k] &&
           !signbit(part(scalar, got, k, 0)) == !signbit(wanted[k]);
  starsolve_matrix_destroy(matrix);
  return same;
}

static bool keeps_zeros(void) {
  starsolve_matrix *matrix = NULL;
  double stored = 0;
  const bool kept = store(SYMMETRIC "2 2 2\n2 1 0\n1 1 0.0\n", "wT") &&
                    !starsolve_matrix_read(context, STARSOLVE_F64, path, &matrix) &&
                    !starsolve_matrix_get_stat(matrix, "nnz", &stored) && stored == 3;
  starsolve_matrix_destroy(matrix);
  return kept;
}

/* A lie that both the file's compressed length and the host's memory would allow. */
static bool allocates_little_for_a_lie(void) {
  static char text[1 << 16] = GENERAL "9 9 10000000\n1 1 1\n";
  for (size_t k = strlen(text); k + 1 < sizeof text; k++)
    text[k] = (char)(k % 64 ? 'a' + lrand48() % 26 : '\n');
  for (char *line = strchr(text + strlen(GENERAL), '\n'); line[1]; line++)
    line[1] = (char)(*line == '\n' ? '%' : line[1]);
  ss_table table = {0};
  const bool little = store(text, "w") &&
                      ss_table_read(context, path, &table) == STARSOLVE_ERROR_FORMAT &&
                      strstr(starsolve_error_detail(), "promises 10000000") && table.capacity > 0 &&
                      table.capacity < (int64_t)sizeof text;
  ss_table_free(&table);
  return little;
}

int main(void) {
  const int descriptor = mkstemp(path);
  if (descriptor < 0 || starsolve_context_create("device=cpu", &context) != STARSOLVE_SUCCESS) {
    printf("Bail out! no scratch file, or no context: %s\n", starsolve_error_detail());
    return 1;
  }
  bool survives = true;
  for (const sample *test = samples; test < samples + SS_LENGTH(samples); test++) {
    tap_ok(store(test->text, "wT") && behaves(test, path) && store(test->text, "w") &&
               behaves(test, path),
           "%s, plain and gzip", test->name);
    if (test->status == STARSOLVE_SUCCESS)
      survives = survives && survives_failures(test);
  }
  tap_ok(survives, "a failed allocation gives a status");
  tap_ok(behaves_on_pipe(&samples[0]), "a pipe");

  tap_ok(reads_long_file(STARSOLVE_F64) && reads_long_file(STARSOLVE_F32),
         "a long file has the C library's bits");
  tap_ok(keeps_zeros(), "explicit zeros stay in the pattern");
  tap_ok(allocates_little_for_a_lie(), "a compressed file's header is not taken on trust");

  const sample cut = BAD("", "", "the gzip stream is cut off");
  tap_ok(store(samples[0].text, "w") &&
             ftruncate(descriptor, lseek(descriptor, 0, SEEK_END) - 3) == 0 && behaves(&cut, path),
         "gzip without the end of its trailer");
  const sample zero = BAD("", "", ":2: a zero byte");
  tap_ok(store("1\n25\n", "wT") && pwrite(descriptor, "", 1, 3) == 1 &&
             behaves(&(sample){.expected = zero.expected, zero.status, .kind = VECTOR}, path),
         "a zero byte");
  close(descriptor);
  unlink(path);
  tap_ok(behaves(&(sample){.expected = "cannot open", .status = STARSOLVE_ERROR_FILE}, path),
         "a missing file");
  starsolve_context_destroy(context);
  tap_ok(ss_memory_live_count() == 0, "nothing leaks");
  return tap_finish();
}
