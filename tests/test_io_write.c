/* Written files read back to the same bits, and replace old ones whole or not at all. */
#include "src/base/scalar.h"
#include "tests/tap.h"

#include <locale.h>
#include <math.h>
#include <spawn.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONG = 60000 }; /* more text than the reader's buffer holds */

static starsolve_context *context;
static double written[2 * LONG], read_back[2 * LONG];

static void fill(starsolve_scalar scalar) {
  const int32_t range = ss_scalar_is_single(scalar) ? 140 : 1060;
  for (int32_t k = 0; k < LONG; k++)
    ss_scalar_store(scalar, written, k,
                    (ss_number){ldexp(sin(k), 100 - k % (range + 100)), -1.0 / (k + 3)});
}

static bool starts_with(const char *path, const char *text) {
  char line[80] = "";
  FILE *file = fopen(path, "r");
  if (!file)
    return false;
  const bool found = fgets(line, sizeof line, file) && strncmp(line, text, strlen(text)) == 0;
  fclose(file);
  return found;
}

static bool vector_returns(starsolve_scalar scalar, const char *path) {
  starsolve_vector *vector = NULL, *copy = NULL;
  fill(scalar);
  const bool same = !starsolve_vector_create(context, scalar, LONG / 2, 2, &vector) &&
                    !starsolve_vector_set_values(vector, 0, written) &&
                    !starsolve_vector_write(vector, path) &&
                    !starsolve_vector_read(context, scalar, path, &copy) &&
                    !starsolve_vector_get_values(copy, 0, read_back) &&
                    memcmp((const char *)written, (const char *)read_back,
                           LONG * (size_t)ss_scalar_size(scalar)) == 0;
  starsolve_vector_destroy(vector);
  starsolve_vector_destroy(copy);
  return same;
}

static bool matrix_returns(starsolve_scalar scalar, uint32_t layout, const char *banner) {
  static const int32_t row[] = {0, 1, 0}, column[] = {1, 2, 2};
  starsolve_matrix *matrix = NULL, *copy = NULL;
  struct {
    int32_t start[4], index[6];
    char values[6 * 16];
  } a = {0}, b = {0};
  fill(scalar);
  const bool same = !starsolve_matrix_create_coo(context, scalar, 3, 3, 3, row, column, written + 2,
                                                 layout, &matrix) &&
                    !starsolve_matrix_write(matrix, "x") && starts_with("x", banner) &&
                    !starsolve_matrix_read(context, scalar, "x", &copy) &&
                    !starsolve_matrix_get_csr(matrix, 0, a.start, a.index, a.values) &&
                    !starsolve_matrix_get_csr(copy, 0, b.start, b.index, b.values) &&
                    memcmp(&a, &b, sizeof a) == 0;
  starsolve_matrix_destroy(matrix);
  starsolve_matrix_destroy(copy);
  return same;
}

static void test_round_trips(void) {
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++)
    tap_ok(vector_returns(scalar, "x"), "a vector of %s", ss_scalar_name(scalar));
  tap_ok(vector_returns(STARSOLVE_F64, "x.gz") && starts_with("x.gz", "\37\213"), "gzip by name");
#define BANNER "%%MatrixMarket matrix coordinate "
  tap_ok(matrix_returns(STARSOLVE_F32, 0, BANNER "real general"), "a general matrix");
  tap_ok(matrix_returns(STARSOLVE_F64, STARSOLVE_UPPER, BANNER "real symmetric"), "symmetric");
  tap_ok(matrix_returns(STARSOLVE_C32, STARSOLVE_UPPER, BANNER "complex hermitian"), "Hermitian");
  tap_ok(matrix_returns(STARSOLVE_C64, STARSOLVE_UPPER | STARSOLVE_SYMMETRIC,
                        BANNER "complex symmetric"),
         "complex symmetric");
  tap_ok(matrix_returns(STARSOLVE_C64, STARSOLVE_UPPER | STARSOLVE_SKEW, BANNER "complex skew"),
         "skew-symmetric");
}

static bool store(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  return file && (fputs(text, file) >= 0) + (fclose(file) == 0) == 2;
}

static bool run(char *const *words) {
  pid_t child = 0;
  return posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0 &&
         waitpid(child, NULL, 0) == child;
}

/* Few machines have such a locale installed, so the test compiles one. */
static bool enter_comma_locale(void) {
  return store("map",
               "<code_set_name> TINY\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n") &&
         store("rules", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\n"
                        "grouping 3\nEND LC_NUMERIC\n") &&
         run((char *[]){"localedef", "--quiet", "-c", "-f", "./map", "-i", "./rules", "./comma",
                        NULL}) &&
         setenv("LOCPATH", ".", 1) == 0 && setlocale(LC_NUMERIC, "comma") &&
         unsetenv("LOCPATH") == 0;
}

static bool reads_points(void) {
  starsolve_context *other = NULL;
  starsolve_mesh *mesh = NULL;
  starsolve_vector *vector = NULL;
  double values[2] = {0};
  const bool right = !starsolve_context_create("rtol=0.5", &other) &&
                     !starsolve_mesh_create_model(other, "kershaw:2:0.5", &mesh) &&
                     store("x", "9007199254740993.0000001\n0x1.8p1\n") &&
                     !starsolve_vector_read(other, STARSOLVE_F64, "x", &vector) &&
                     !starsolve_vector_get_values(vector, 0, values) && values[0] == 0x1p53 + 2 &&
                     values[1] == 3;
  starsolve_vector_destroy(vector);
  starsolve_mesh_destroy(mesh);
  starsolve_context_destroy(other);
  return right;
}

static void test_locale(void) {
  if (enter_comma_locale())
    tap_ok(vector_returns(STARSOLVE_F64, "x") &&
               matrix_returns(STARSOLVE_F32, 0, BANNER "real general") && reads_points() &&
               *localeconv()->decimal_point == ',',
           "files, options and model names keep the point in a decimal-comma locale");
  else
    tap_skip("a decimal-comma locale", "localedef cannot make one");
  setlocale(LC_NUMERIC, "C");
  run((char *[]){"rm", "-rf", "map", "rules", "comma", NULL});
}

static void test_destinations(const starsolve_vector *vector) {
  struct stat about = {0};
  tap_ok(chmod("x", 0640) == 0 && symlink("x", "link") == 0 && truncate("x", 0) == 0 &&
             !starsolve_vector_write(vector, "link") && starts_with("x", "%%MatrixMarket") &&
             stat("x", &about) == 0 && (about.st_mode & 0777) == 0640,
         "a link is followed, and the mode is kept");
  tap_ok(unlink("x") == 0 && !starsolve_vector_write(vector, "link") && stat("x", &about) == 0,
         "a link to a file that does not exist yet");

  struct rlimit limit;
  struct stat after;
  getrlimit(RLIMIT_FSIZE, &limit);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){50, limit.rlim_max});
  const starsolve_status status = starsolve_vector_write(vector, "x");
  setrlimit(RLIMIT_FSIZE, &limit);
  tap_ok(status == STARSOLVE_ERROR_FILE && stat("x", &after) == 0 && after.st_size == about.st_size,
         "a write that runs out of room leaves the old file");
  tap_ok(starsolve_vector_write(vector, "missing/x") == STARSOLVE_ERROR_FILE, "a missing folder");

  int ends[2] = {-1, -1};
  char name[32], text[16] = "";
  const bool piped = pipe(ends) == 0;
  snprintf(name, sizeof name, "/dev/fd/%d", ends[1]);
  tap_ok(piped && !starsolve_vector_write(vector, name) && read(ends[0], text, 14) == 14 &&
             strcmp(text, "%%MatrixMarket") == 0,
         "a pipe");
  close(ends[0]);
  tap_ok(starsolve_vector_write(vector, name) == STARSOLVE_ERROR_FILE,
         "a closed pipe gives a status, not a signal");
  close(ends[1]);
}

int main(void) {
  char folder[] = "test_io_write.XXXXXX";
  starsolve_vector *vector = NULL;
  if (starsolve_context_create("device=cpu", &context) ||
      starsolve_vector_create(context, STARSOLVE_F64, 100, 1, &vector) || !mkdtemp(folder) ||
      chdir(folder) != 0) {
    printf("Bail out! no context, or no scratch folder: %s\n", starsolve_error_detail());
    return 1;
  }
  test_round_trips();
  test_locale();
  test_destinations(vector);
  unlink("x");
  unlink("x.gz");
  unlink("link");
  tap_ok(chdir("..") == 0 && rmdir(folder) == 0, "no temporary file is left");
  starsolve_vector_destroy(vector);
  starsolve_context_destroy(context);
  return tap_finish();
}
