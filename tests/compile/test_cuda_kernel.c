/* The CUDA generator as far as it goes without a GPU: plans, tables, and what NVRTC makes of them.
 * tests/operator runs the kernels where there is a GPU. */
#include "src/base/memory.h"
#include "src/operator/cuda/plan.h"
#include "tests/tap.h"

#include <math.h>

enum { CAPABILITY = 90, SHARED_BYTES = 226 << 10 };

/* The linear and the quadratic basis at -1/2, 0 and 1/2. */
static const double linear_values[] = {0.75, 0.25, 0.5, 0.5, 0.25, 0.75};
static const double linear_slopes[] = {-0.5, 0.5, -0.5, 0.5, -0.5, 0.5};
static const double quadratic_values[] = {0.375, 0.75, -0.125, 0, 1, 0, -0.125, 0.75, 0.375};
static const double quadratic_slopes[] = {-1, 1, 0, -0.5, 0, 0.5, 0, -1, 1};
static const double weights[] = {0.5, 1, 0.5};
static const ss_tables linear = {3, 8, 27, 2, 3, 1, 3, linear_values, linear_slopes, NULL, false};
static const ss_tables quadratic = {3,    27,   27, 3, 3, 1, 3, quadratic_values, quadratic_slopes,
                                    NULL, false};
static const ss_tables dense = {1,    3,    3, 0, 0, 1, 1, quadratic_values, quadratic_slopes,
                                NULL, false};

#define POINT                                                                                      \
  "SS_INLINE starsolve_real ss_point(const starsolve_real *parameters,"                            \
  " const starsolve_real *in, starsolve_real *out) {\n"                                            \
  "  for (int k = 0; k < 3; k++) out[k] = helper(in + k) * in[12] * in[3 + 4 * k];\n"              \
  "  return out[0];\n}\n"

/* A user's names and macros may be any that the generator has too. */
static const char good[] = "#define cells 2\n"
                           "static const double depth[] = {M_PI, 2};\n"
                           "static starsolve_real helper(const starsolve_real *restrict x) {\n"
                           "  return cells * exp(*x) * depth[*x > 0];\n}\n" POINT;
static const char bad[] = "#line 1 \"mine.c\"\n"
                          "static starsolve_real helper(const starsolve_real *x) {\n\n"
                          "  return misspelt;\n}\n" POINT;

static ss_kernel tensor_kernel(const char *source) {
  const ss_kernel_operand u = {SS_INDEXED, &quadratic, 27, 1, -1, 0, .alias = -1};
  return (ss_kernel){.scalar = STARSOLVE_F64,
                     .dimension = 3,
                     .points = 27,
                     .points_1d = 3,
                     .weights = weights,
                     .weight_at = 12,
                     .input_count = 2,
                     .output_count = 1,
                     .in_size = 13,
                     .out_size = 3,
                     .inputs = {u, {SS_PACKED, &linear, 8, 3, -1, 3, .alias = -1}},
                     .outputs = {u},
                     .gives_dot = true,
                     .source = source};
}

static ss_kernel dense_kernel(void) {
  const ss_kernel_operand u = {SS_INDEXED, &dense, 3, 1, 0, 1, .oriented = true, .alias = -1};
  return (ss_kernel){.scalar = STARSOLVE_F32,
                     .dimension = 1,
                     .points = 3,
                     .weight_at = -1,
                     .input_count = 2,
                     .output_count = 2,
                     .in_size = 13,
                     .out_size = 3,
                     .inputs = {u, {SS_STRIDED, NULL, 3, 11, 2, -1, .alias = -1}},
                     .outputs = {u, {SS_STRIDED, NULL, 3, 1, 2, -1, .alias = -1}},
                     .source = good};
}

static starsolve_status compile(ss_kernel kernel) {
  ss_cuda_plan plan;
  void *code = NULL;
  int64_t size = 0;
  SS_CHECK(ss_cuda_plan_create(&kernel, NULL, SHARED_BYTES, &plan));
  SS_CHECK(ss_cuda_plan_compile(&plan, CAPABILITY, &code, &size));
  const bool is_binary = size > 4 && memcmp(code, "\177ELF", 4) == 0;
  ss_free(code);
  return is_binary ? STARSOLVE_SUCCESS : SS_ERROR(STARSOLVE_ERROR_DEVICE, "the code is no binary");
}

static void check_compiles(ss_kernel kernel, const char *name) {
  if (!tap_ok(compile(kernel) == STARSOLVE_SUCCESS, "%s compiles", name))
    tap_note("%s", starsolve_error_detail());
}

/* S M' S must give back each table, from the half of M' that is its own. */
static void check_tables(void) {
  static const double split[3][3] = {{1, 0, 1}, {0, 1, 0}, {1, 0, -1}};
  const ss_kernel kernel = tensor_kernel(good);
  ss_cuda_plan plan;
  MUST(ss_cuda_plan_create(&kernel, NULL, SHARED_BYTES, &plan));
  double *tables = NULL, error = 0;
  MUST(SS_NEW_ZEROED(tables, plan.table_size));
  ss_cuda_fill_tables(&plan, tables);
  for (int32_t at = 0; at < 9; at++) {
    double sums[2] = {0};
    for (int32_t q = 0; q < 3; q++)
      for (int32_t n = 0; n < 3; n++)
        sums[(q == 2) != (n == 2)] +=
            split[at / 3][q] * tables[plan.fields[0].table + 3 * q + n] * split[n][at % 3];
    error += fabs(sums[0] - quadratic_values[at]) + fabs(sums[1] - quadratic_slopes[at]);
  }
  tap_ok(error == 0, "a tensor basis splits into even and odd parts");
  tap_ok(plan.fields[1].kind == SS_CUDA_TRILINEAR && tables[plan.fields[1].table] == -0.5,
         "trilinear geometry is recognised, with its points");
  ss_free(tables);
}

static void check_limits(void) {
  const ss_kernel kernel = tensor_kernel(good);
  ss_cuda_plan plan;
  MUST(ss_cuda_plan_create(&kernel, NULL, 2048, &plan));
  tap_ok(plan.work_size * sizeof(double) <= 2048, "a block shrinks to the shared memory");
  tap_fails(ss_cuda_plan_create(&kernel, NULL, 512, &plan), STARSOLVE_ERROR_UNSUPPORTED,
            "512 bytes of shared memory", "a cell that cannot fit is refused");
}

int main(void) {
  setenv("STARSOLVE_CACHE", "", 1);
  check_tables();
  check_limits();
  check_compiles(tensor_kernel(good), "a tensor kernel");
  check_compiles(dense_kernel(), "a kernel with full tables and data at the points");
  tap_fails(compile(tensor_kernel(bad)), STARSOLVE_ERROR_ARGUMENT, "mine.c(3)",
            "an error has the user's file and line");
  tap_ok(ss_memory_live_count() == 0, "nothing is left allocated");
  return tap_finish();
}
