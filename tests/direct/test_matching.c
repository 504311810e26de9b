/* Weighted matchings, against exhaustive search and against what they promise. */
#include "src/base/memory.h"
#include "src/matrix/matrix.h"
#include "src/order/matching/matching.h"
#include "tests/tap.h"

#include <math.h>

enum { SMALL = 9 };

static starsolve_context *context;

typedef struct {
  ss_weights matrix;
  bool symmetric;
  ss_matching matching;
  bool *weak;
} trial;

static starsolve_status match_job(ss_jobs *jobs, void *argument) {
  trial *t = argument;
  return t->symmetric ? ss_match_symmetric(jobs, t->matrix, &t->matching, t->weak)
                      : ss_match(jobs, t->matrix, SS_FROM_DIAGONAL, &t->matching);
}

static trial match(ss_weights matrix, bool symmetric, bool parallel) {
  trial t = {matrix, symmetric, {0}, calloc((size_t)matrix.n + 1, sizeof(bool))};
  MUST(ss_jobs_run(context, NULL, parallel, match_job, &t));
  return t;
}

static void finish(trial *t) {
  ss_matching_free(&t->matching);
  free(t->weak);
}

static double size_of(ss_weights matrix, int32_t i, int32_t j) {
  const int32_t p = ss_csr_find(matrix.start, matrix.index, i, j);
  const ss_number value = p < 0 ? (ss_number){0} : ss_scalar_load(matrix.scalar, matrix.values, p);
  return hypot(value.real, value.imaginary);
}

static double scaled(const trial *t, int32_t i, int32_t j) {
  return ldexp(size_of(t->matrix, i, j),
               t->matching.row_exponent[i] + t->matching.column_exponent[j]);
}

static double largest_scaled(const trial *t) {
  double largest = 0;
  for (int32_t i = 0; i < t->matrix.n; i++)
    for (int32_t p = t->matrix.start[i]; p < t->matrix.start[i + 1]; p++)
      largest = fmax(largest, scaled(t, i, t->matrix.index[p]));
  return largest;
}

static bool is_sound_pair(const trial *t, int32_t j) {
  const ss_matching *m = &t->matching;
  const int32_t i = m->row_of[j];
  const bool flagged = t->weak[j] ? scaled(t, j, j) < 0.025 : scaled(t, j, j) > 0.004;
  return flagged && m->row_of[i] == j && m->row_exponent[j] == m->column_exponent[j] &&
         (i == j ||
          ((t->weak[i] || t->weak[j]) && scaled(t, i, j) > (m->rank < t->matrix.n ? 0 : 0.002)));
}

/* What the header promises, allowing for the rounding of scales. */
static bool is_sound(const trial *t) {
  const ss_matching *m = &t->matching;
  const int32_t n = t->matrix.n;
  bool *taken = calloc((size_t)n + 1, sizeof *taken);
  bool sound = largest_scaled(t) < 5 && (m->rank < n) == (m->unmatched >= 0);
  for (int32_t j = 0; j < n && sound; j++) {
    const int32_t i = m->row_of[j];
    sound = i >= 0 && i < n && !taken[i];
    if (!sound)
      break;
    taken[i] = true;
    sound = t->symmetric ? is_sound_pair(t, j)
                         : m->rank < n || scaled(t, i, j) > (i == j ? 0.004 : 0.2);
  }
  free(taken);
  return sound;
}

static int32_t count_moved(const trial *t) {
  int32_t count = 0;
  for (int32_t j = 0; j < t->matrix.n; j++)
    count += t->matching.row_of[j] != j;
  return count;
}

static int32_t count_stranded(const trial *t) {
  int32_t count = 0;
  for (int32_t j = 0; j < t->matrix.n; j++)
    count += t->weak[j] && t->matching.row_of[j] == j;
  return count;
}

static uint32_t draw(uint32_t below) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % below;
}

/* The size of a largest matching without the column `banned`, and the largest logarithm of a
 * perfect one's product, from every set of columns that the first rows can take. */
static int32_t exhaust(ss_weights matrix, int32_t banned, double *best) {
  int32_t sizes[1 << SMALL] = {0};
  double sums[1 << SMALL] = {0};
  const int32_t all = (1 << matrix.n) - 1;
  for (int32_t set = 1; set <= all; set++) {
    sums[set] = -INFINITY;
    for (int32_t j = 0; j < matrix.n; j++)
      if (set >> j & 1) {
        const double size = size_of(matrix, __builtin_popcount((unsigned)set) - 1, j);
        sizes[set] = SS_MAX(sizes[set], sizes[set ^ 1 << j] + (size > 0 && j != banned));
        sums[set] = fmax(sums[set], sums[set ^ 1 << j] + log2(size));
      }
  }
  *best = sums[all];
  return sizes[all];
}

/* Rows with a capacity of `entries`, filled in order by append() and end_row(). */
typedef struct {
  ss_weights weights;
  int32_t *start, *index, count;
  void *values;
} builder;

static builder begin(starsolve_scalar scalar, int32_t rows, int32_t entries) {
  builder b = {.start = calloc((size_t)rows + 1, sizeof *b.start),
               .index = calloc((size_t)entries + 1, sizeof *b.index),
               .values = calloc((size_t)entries + 1, sizeof(ss_number))};
  b.weights = (ss_weights){scalar, 0, b.start, b.index, b.values};
  return b;
}

static void append(builder *b, int32_t column, double value) {
  ss_scalar_store(b->weights.scalar, b->values, b->count,
                  (ss_number){value, column % 2 ? value : -value});
  b->index[b->count++] = column;
}

static void end_row(builder *b) {
  b->start[++b->weights.n] = b->count;
}

static void release(builder *b) {
  free(b->start);
  free(b->index);
  free(b->values);
}

static builder draw_matrix(bool symmetric) {
  const int32_t n = (int32_t)draw(SMALL + 1);
  const uint32_t density = 2 + draw(7), octaves = draw(3) ? 1 + draw(24) : 1, hollow = draw(3);
  double dense[SMALL][SMALL] = {{0}};
  builder b = begin(STARSOLVE_F32 + draw(4), n, n * n);
  for (int32_t i = 0; i < n; i++) {
    for (int32_t j = 0; j < n; j++) {
      if (symmetric && j < i)
        dense[i][j] = dense[j][i];
      else if (i == j ? draw(2) >= hollow : draw(10) < density)
        dense[i][j] = ldexp(octaves > 1 ? draw(200) - 100.5 : 1, -(int)draw(octaves));
      if (dense[i][j] != 0 || draw(8) == 0)
        append(&b, j, dense[i][j]);
    }
    end_row(&b);
  }
  return b;
}

static void test_small(bool symmetric) {
  int32_t unsound = 0, wrong_rank = 0, far = 0, singular = 0, moved = 0;
  for (int32_t round = 0; round < 2000; round++) {
    builder b = draw_matrix(symmetric);
    trial t = match(b.weights, symmetric, false);
    const int32_t n = b.weights.n, rank = t.matching.rank;
    double best = 0, unused = 0, bound = 0;
    unsound += !is_sound(&t);
    wrong_rank += rank != exhaust(b.weights, -1, &best) ||
                  (rank < n && rank != exhaust(b.weights, t.matching.unmatched, &unused));
    /* The scales bound every product. Only a kept diagonal may make that bound loose. */
    double tolerance = 0;
    for (int32_t j = 0; j < n; j++) {
      bound -= t.matching.row_exponent[j] + t.matching.column_exponent[j];
      tolerance += size_of(b.weights, j, j) > 0 ? 8 : 2.25;
    }
    far += rank == n && bound - best > tolerance;
    singular += rank < n;
    moved += rank == n && count_moved(&t) > 0;
    finish(&t);
    release(&b);
  }
  const char *kind = symmetric ? "symmetric" : "general";
  tap_ok(unsound == 0 && moved > 200, "%s: %d unsound, %d permuted", kind, unsound, moved);
  tap_ok(wrong_rank == 0 && singular > 200, "%s: ranks and spare columns, %d singular", kind,
         singular);
  tap_ok(far == 0, "%s: the scales are near those of the largest product", kind);
}

/* Tridiagonal, scaled on both sides by powers of `grade` that vary from row to row. */
static builder band(int32_t n, double lower, double diagonal, double upper, double grade) {
  builder b = begin(STARSOLVE_F64, n, 3 * n);
  const double values[] = {lower, diagonal, upper};
  for (int32_t i = 0; i < n; i++, end_row(&b))
    for (int32_t j = SS_MAX(i - 1, 0); j <= SS_MIN(i + 1, n - 1); j++)
      append(&b, j, values[j - i + 1] * pow(grade, i % 5) * pow(grade, j % 5));
  return b;
}

static void test_bands(void) {
  const struct {
    const char *name;
    double lower, diagonal, upper, grade;
    bool moves;
  } cases[] = {
      {"convection", -11, 2, 9, 1, false},       {"a shift", -1, 0.05, -1, 1, false},
      {"graded scales", -1, 2, -1, 1e30, false}, {"a weak diagonal", 1, 1e-3, 1, 1, true},
      {"no diagonal", 1, 0, 1, 1e5, true},       {"subnormals", 1e-315, 0, 1e-315, 1, true}};
  for (int32_t k = 0; k < SS_LENGTH(cases); k++) {
    builder b = band(10000, cases[k].lower, cases[k].diagonal, cases[k].upper, cases[k].grade);
    bool passed = true;
    for (int32_t symmetric = 0; symmetric <= (cases[k].lower == cases[k].upper); symmetric++) {
      trial t = match(b.weights, symmetric, true);
      passed = passed && is_sound(&t) && count_moved(&t) == (cases[k].moves ? b.weights.n : 0);
      finish(&t);
    }
    tap_ok(passed, "%s: %s", cases[k].name, cases[k].moves ? "every row moves" : "no row moves");
    release(&b);
  }
  builder b = band(10000, 0, 1, 1e3, 1);
  trial t = match(b.weights, false, true);
  int32_t widest = 0;
  for (int32_t i = 0; i < b.weights.n; i++)
    widest =
        SS_MAX(widest, SS_MAX(abs(t.matching.row_exponent[i]), abs(t.matching.column_exponent[i])));
  tap_ok(count_moved(&t) == 0 && largest_scaled(&t) < 5 && widest < 530,
         "the scales of a triangular chain stay within 2^%d", widest);
  finish(&t);
  release(&b);
}

/* Each row of the second half can reach the whole first half, and no free column. */
static void test_failed_searches(void) {
  const int32_t half = 200000;
  builder b = begin(STARSOLVE_F32, 2 * half, 3 * half);
  for (int32_t i = 0; i < 2 * half; i++, end_row(&b)) {
    append(&b, i < half ? i : 0, 1);
    if (i + 1 < half)
      append(&b, i + 1, 1);
  }
  trial t = match(b.weights, false, true);
  tap_ok(is_sound(&t) && t.matching.rank == half && t.matching.unmatched == half,
         "%d failed searches", half);
  finish(&t);
  release(&b);
}

/* A chain of unknowns with a constraint between each two. */
static builder saddle(int32_t unknowns, double coupling) {
  const int32_t n = 2 * unknowns - 1;
  builder b = begin(STARSOLVE_F64, n, 5 * n);
  for (int32_t i = 0; i < n; i++, end_row(&b))
    for (int32_t j = SS_MAX(i - 2, 0); j <= SS_MIN(i + 2, n - 1); j++)
      if (i % 2 == 0 || j % 2 == 0)
        append(&b, j, (i + j) % 2 ? coupling * (1 + (i + j) % 7) : i == j ? 2 : -1);
  return b;
}

static void test_saddles(void) {
  for (int32_t power = -6; power <= 6; power += 6) {
    builder b = saddle(5000, pow(10, power));
    trial t = match(b.weights, true, true), alone = match(b.weights, true, false);
    bool paired = is_sound(&t) && count_stranded(&t) == 0;
    for (int32_t i = 1; i < b.weights.n; i += 2)
      paired = paired && t.weak[i] && t.matching.row_of[i] % 2 == 0;
    const size_t bytes = (size_t)b.weights.n * sizeof(int32_t);
    tap_ok(paired && !memcmp(t.matching.row_of, alone.matching.row_of, bytes) &&
               !memcmp(t.matching.row_exponent, alone.matching.row_exponent, bytes),
           "constraints of size 1e%d all get partners, the same on one core", power);
    finish(&t);
    finish(&alone);
    release(&b);
  }
}

static void test_allocation(void) {
  bool clean = true;
  int32_t failures = 0;
  for (int32_t round = 0; round < 20; round++) {
    builder b = draw_matrix(round % 2);
    bool weak[SMALL], reached = true;
    for (int64_t countdown = 1; reached; countdown++) {
      const int64_t live = ss_memory_live_count();
      trial t = {b.weights, round % 2, {0}, weak};
      ss_memory_fail_after(countdown);
      const starsolve_status status = ss_jobs_run(context, NULL, false, match_job, &t);
      reached = ss_memory_fail_after(0) == 0;
      ss_matching_free(&t.matching);
      clean = clean && status == (reached ? STARSOLVE_ERROR_MEMORY : STARSOLVE_SUCCESS) &&
              live == ss_memory_live_count();
      failures += reached;
    }
    release(&b);
  }
  tap_ok(clean, "each of %d failed allocations is a status, without a leak", failures);
}

static void test_file(const char *name, bool symmetric, bool singular) {
  const char *folder = getenv("STARSOLVE_TEST_DATA");
  char path[1024];
  snprintf(path, sizeof path, "%s/matrices/%s", folder ? folder : "", name);
  starsolve_matrix *a = NULL;
  if (!folder || starsolve_matrix_read(context, STARSOLVE_SCALAR_AUTO, path, &a)) {
    tap_skip(name, "it is not under STARSOLVE_TEST_DATA, or needs zlib");
    return;
  }
  const ss_weights weights = {a->scalar, a->csr.shape.rows, a->host.start, a->host.index,
                              a->host.values};
  for (int32_t pairs = 0; pairs <= symmetric; pairs++) {
    trial t = match(weights, pairs, true);
    tap_ok(is_sound(&t) && (t.matching.rank < weights.n) == singular,
           "%s%s: rank %d, %d moved, %d stranded", name, pairs ? " in pairs" : "", t.matching.rank,
           count_moved(&t), count_stranded(&t));
    finish(&t);
  }
  starsolve_matrix_destroy(a);
}

int main(void) {
  MUST(starsolve_context_create(NULL, &context));
  test_small(false);
  test_small(true);
  test_bands();
  test_failed_searches();
  test_saddles();
  test_allocation();
  test_file("west0479.mtx", false, false);
  test_file("bayer10.mtx.gz", false, false);
  test_file("rajat19.mtx", false, false);
  test_file("fs_183_6.rua", false, false);
  test_file("qc324.cua", true, false);
  test_file("hangGlider_2.mtx.gz", true, false);
  test_file("tumorAntiAngiogenesis_2.mtx", true, false);
  test_file("sqd_cvxqp1_m_2x2_K10.mtx.gz", true, false);
  test_file("zenios.mtx.gz", true, true);
  starsolve_context_destroy(context);
  return tap_finish();
}
