/* Files as people have them: each gives the stated values, or the stated message. */
#include "src/runtime/memory.h"
#include "tests/tap.h"

#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define MARKET(kind) "%%MatrixMarket matrix " kind "\n"
#define GENERAL MARKET("coordinate real general")
#define SYMMETRIC MARKET("coordinate real symmetric")
#define BOEING(type, formats) "title\n 3 1 1 1\n" type " 2 2 3 0\n" formats "\n"
#define BOEING_RHS(type)                                                                           \
  "title\n 5 1 1 1 2\nRSA 2 2 3 0\n(3I1) (3I1) (3F2.0) (3F3.1)\n" type "\n134\n122\n4.2.5.\n"
#define CLEAN "4 2; 2 5"

enum { VECTOR = 1, MOST = 16 };

/* `expected` is the dense rows, or after a failure a part of the message. */
typedef struct sample {
  const char *name, *text, *expected;
  starsolve_status status;
  int32_t kind;
  starsolve_scalar scalar;
} sample;

#define GOOD(...)                                                                                  \
  { __VA_ARGS__, .status = STARSOLVE_SUCCESS }
#define GOOD_VECTOR(...)                                                                           \
  { __VA_ARGS__, .kind = VECTOR }
#define BAD(...)                                                                                   \
  { __VA_ARGS__, .status = STARSOLVE_ERROR_FORMAT }
#define BAD_VECTOR(...)                                                                            \
  { __VA_ARGS__, .status = STARSOLVE_ERROR_FORMAT, .kind = VECTOR }

static const sample samples[] = {
    GOOD("lower", SYMMETRIC "2 2 3\n1 1 4\n2 1 2\n2 2 5\n", CLEAN),
    GOOD("upper, no final newline", SYMMETRIC "2 2 3\n1 1 4\n1 2 2\n2 2 5", CLEAN),
    GOOD("BOM, CRLF, case, tabs, blank lines",
         "\357\273\277%%matrixmarket MATRIX Coordinate Real SYMMETRIC\r\n%c\r\n\r\n 2\t2\t3 \r\n1 "
         "1 4\r\n\r\n2\t1\t2\r\n%c\r\n2 2 5\r\n\r\n",
         CLEAN),
    GOOD("CR alone", "%%MatrixMarket matrix array real symmetric\r2 2\r4\r2\r5\r", CLEAN),
    GOOD("Fortran numbers, real indices", SYMMETRIC "2 2 3\n1 1 .4D+01\n2.0e0 +1 0.2+001\n2 2 5.\n",
         CLEAN),
    GOOD("duplicates", SYMMETRIC "2 2 4\n2 2 5\n1 1 3\n2 1 2\n1 1 1\n", CLEAN),
    GOOD("pattern", MARKET("coordinate pattern general") "2 3 2\n1 3\n2 1\n", "0 0 1; 1 0 0"),
    GOOD("large integer", MARKET("coordinate integer general") "1 1 1\n1 1 -5000000000\n",
         "-5e+09"),
    GOOD("no entries", GENERAL "2 1 0\n", "0; 0"),
    GOOD("size 0", GENERAL "0 0 0\n", ""),
    GOOD("Hermitian upper", MARKET("coordinate complex hermitian") "2 2 2\n1 1 4 0\n1 2 1 2\n",
         "4 1+2i; 1-2i 0"),
    GOOD("complex symmetric in parentheses",
         MARKET("coordinate complex symmetric") "2 2 1\n2 1 ( 1., 2.)\n", "0 1+2i; 1+2i 0"),
    GOOD("skew", MARKET("coordinate real skew-symmetric") "2 2 1\n2 1 3\n", "0 -3; 3 0"),
    GOOD("array", MARKET("array real general") "2 3\n1\n2\n3\n0\n5\n6\n", "1 3 5; 2 0 6"),
    GOOD("skew array", MARKET("array real skew-symmetric") "3 3\n1\n2\n3\n",
         "0 -1 -2; 1 0 -3; 2 3 0"),
    {"real as c32", SYMMETRIC "2 2 3\n1 1 4\n2 1 2\n2 2 5\n", CLEAN, .scalar = STARSOLVE_C32},
    GOOD_VECTOR("plain column", "# b\n1\n\n-2.5D0\r\n3", "1; -2.5; 3"),
    GOOD_VECTOR("array vector", MARKET("array complex general") "1 2\n1 2\n3 0\n", "1+2i 3"),
    GOOD_VECTOR("coordinate vector", GENERAL "3 1 2\n2 1 1\n2 1 6\n", "0; 7; 0"),
    GOOD_VECTOR("Hermitian array vector", MARKET("array complex hermitian") "2 2\n4 0\n1 2\n5 0\n",
                "4 1-2i; 1+2i 5"),
    GOOD_VECTOR("the object vector", "%%MatrixMarket vector coordinate real general\n2 1\n2 7\n",
                "0; 7"),
    GOOD("HB, touching fields",
         BOEING("RSA", "(3I1) (3I1) (2D7.1)") "134\n122\n0.4D+010.2D+01\n0.5D 01\n", CLEAN),
    GOOD("HB, scale factor and implied point",
         BOEING("rsa", "(3I2)(3I2)(1P,3E6.1)") " 1 3 4\n 1 2 2\n 4.0E0  20.0   500\n", CLEAN),
    GOOD("HB, widths not as declared",
         BOEING("RSA", "(3I9) (3I9) (3(1X,E24.16))") "1 3 4\n1 2 2\n4. 2. 5.\n", CLEAN),
    GOOD("HB pattern", BOEING("PUA", "(3I1) (3I1)") "134\n122\n", "1 0; 1 1"),
    GOOD("HB Hermitian", BOEING("CHA", "(3I1) (3I1) (6F2.0)") "134\n122\n4.0.1.2.5.0.\n",
         "4 1-2i; 1+2i 5"),
    GOOD("HB with right-hand sides", BOEING_RHS("F 2 0") "1.02.03.0\n4.0\n", CLEAN),
    GOOD_VECTOR("HB full right-hand sides", BOEING_RHS("FGX 2") "1.02.03.0\n4.0\n9.0\n",
                "1 3; 2 4"),
    GOOD_VECTOR("HB sparse right-hand side", BOEING_RHS("MNN 1 1") "12\n2\n7.0\n", "0; 7"),

    BAD("empty", "", ":1: the file is empty"),
    BAD("no banner", "2 2 1\n1 1 1\n", ":1: no Matrix Market banner"),
    BAD("bad banner", MARKET("coordinate reel general"), ":1: the banner's field is \"reel\""),
    BAD("no sizes", GENERAL "% c\n", ":2: the file ends before"),
    BAD("negative size", GENERAL "2 -2 0\n", ":2: the number of columns is negative"),
    BAD("too few", GENERAL "2 2 3\n1 1 1\n",
        ":3: too few entries: line 2 promises 3, but the file holds 1"),
    BAD("too many", GENERAL "2 2 1\n1 1 1\n2 2 1\n1 2 1\n",
        ":5: too many entries: line 2 promises 1, but the file holds 3"),
    BAD("cut within an entry", GENERAL "2 2 3\n1 1 1\n2 2",
        ":4: the value is missing (the file ends here, after 1 of 3"),
    BAD("index 0", GENERAL "2 2 1\n0 1 1\n", ":3: the row index 0 is outside 1 to 2"),
    BAD("index past 2^32", GENERAL "2 2 1\n1 4294967297 1\n", ":3: the column index 4294967297"),
    BAD("fractional index", GENERAL "2 2 1\n1 1.5 1\n",
        ":3: the column index \"1.5\" is not a whole"),
    BAD("decimal comma", GENERAL "2 2 1\n1 1 1,5\n", ":3: the value \"1,5\" is not a number"),
    BAD("complex marked real", GENERAL "2 2 1\n1 1 1 2\n", ":3: unexpected \"2\""),
    BAD("both triangles", SYMMETRIC "2 2 2\n2 1 1\n1 2 1\n",
        ":4: the file is marked symmetric but holds both"),
    BAD("symmetric, not square", SYMMETRIC "2 3 0\n", ":2: a symmetric matrix must be square"),
    BAD("skew diagonal", MARKET("coordinate real skew-symmetric") "2 2 1\n1 1 3\n",
        ":3: entry (1, 1) is on the diagonal"),
    BAD("lying header", GENERAL "9 9 900000000000\n1 1 1\n",
        "promises 900000000000, but the file holds 1"),
    BAD("UTF-16", "\377\376%", ":1: the file is UTF-16"),
    BAD_VECTOR("two plain columns", "1 2\n", ":1: unexpected \"2\": a plain column"),
    BAD_VECTOR("HB without right-hand sides", BOEING("PUA", "(3I1) (3I1)") "134\n122\n",
               "stores no right-hand side"),
    BAD("HB bad pointer", BOEING("PUA", "(3I1) (3I1)") "135\n122\n", ":5: column pointer 3 is 5"),
    BAD("HB cut off", BOEING("RUA", "(3I1) (3I1) (2F2.0)") "134\n122\n1.2.\n",
        "promises 3, but they end after 2"),
    BAD("HB bad format", BOEING("RUA", "(3I1) (3A1) (2F2.0)"),
        ":4: cannot read the Fortran format (3a1)"),
    {"HB elemental", BOEING("RSE", ""), ":3: the matrix is a list",
     .status = STARSOLVE_ERROR_UNSUPPORTED},
    {"past the limit", GENERAL "3000000000 1 0\n", ":2: ", .status = STARSOLVE_ERROR_UNSUPPORTED},
    {"past the memory", GENERAL "2000000000 2000000000 0\n", ":2: the vector needs",
     STARSOLVE_ERROR_MEMORY, .kind = VECTOR},
    {"NaN", GENERAL "1 1 1\n1 1 -NaN\n", ":3: the value -NaN is not finite",
     .status = STARSOLVE_ERROR_NOT_FINITE},
    {"f32 overflow", GENERAL "1 1 1\n1 1 1e39\n", ":3: the value 1e39 overflows single",
     STARSOLVE_ERROR_NOT_FINITE, .scalar = STARSOLVE_F32},
    {"complex as f64", MARKET("array complex general") "0 0\n", "the values are complex",
     STARSOLVE_ERROR_ARGUMENT, .scalar = STARSOLVE_F64},
};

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
