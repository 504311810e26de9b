/* Generated CPU kernels against their definition, on random tables, indices and values. */
#include "codelets/operator/generated.h"
#include "src/base/memory.h"
#include "src/jit/compile.h"
#include "src/jit/sources.h"
#include "tests/tap.h"

#include <math.h>

enum { CELLS = 37, PADDED = 48, ROWS = 500, MOST = 64 };

static _Alignas(64) char arena[8 << 20];
static size_t arena_used;

static void *take(int64_t bytes) {
  void *start = arena + arena_used;
  arena_used += ((size_t)bytes + 63) / 64 * 64;
  if (arena_used > sizeof arena)
    exit(1);
  return memset(start, 0, (size_t)bytes);
}

/* From -1 to 1, and exact in single precision. */
static double claim_batch(void) {
  return (double)(lrand48() % 2048) / 1024 - 1;
}

/* Reversing the table multiplies it by `parity`, unless that is 0. */
static double *draw_table(int32_t size, int32_t parity) {
  double *table = take(size * (int64_t)sizeof *table);
  for (int32_t i = 0; i < size; i++)
    table[i] = !parity || 2 * i + 1 < size ? claim_batch()
               : 2 * i + 1 > size          ? parity * table[size - 1 - i]
                                           : parity > 0;
  return table;
}

static int32_t power(int32_t base, int32_t exponent) {
  int32_t result = 1;
  while (exponent-- > 0)
    result *= base;
  return result;
}

static const ss_tables *tensor(int32_t dimension, int32_t nodes, int32_t points) {
  double *values = draw_table(points * nodes, 1), *derivatives = draw_table(points * nodes, -1);
  const double *collocated = points < nodes ? NULL : draw_table(points * points, -1);
  for (int32_t i = 0; nodes == points && i < points * nodes; i++)
    values[i] = i / nodes == i % nodes;
  for (int32_t i = 0; collocated && i < points * nodes; i++) {
    derivatives[i] = 0;
    for (int32_t q = 0; q < points; q++)
      derivatives[i] += collocated[i / nodes * points + q] * values[q * nodes + i % nodes];
  }
  for (int32_t i = 0; nodes == 2 && dimension == 3 && i < 2 * points; i++) {
    derivatives[i] = i % 2 - 0.5;
    values[i] = 0.5 + derivatives[i] * (i - i % 2 + 1 - points) / points;
  }
  ss_tables *basis = take(sizeof *basis);
  *basis = (ss_tables){dimension,
                       power(nodes, dimension),
                       power(points, dimension),
                       nodes,
                       points,
                       1,
                       dimension,
                       values,
                       derivatives,
                       collocated,
                       nodes == points};
  return basis;
}

static const ss_tables *dense(int32_t nodes, int32_t points, int32_t values, int32_t derivatives) {
  ss_tables *basis = take(sizeof *basis);
  *basis = (ss_tables){3,
                       nodes,
                       points,
                       0,
                       0,
                       values,
                       derivatives,
                       draw_table(values * points * nodes, 0),
                       draw_table(derivatives * points * nodes, 0),
                       NULL,
                       false};
  return basis;
}

/* Number k of the value or the derivative of function n at point q. */
static double entry(const ss_kernel_operand *operand, bool derivative, int32_t k, int32_t q,
                    int32_t n) {
  const ss_tables *basis = operand->basis;
  if (!basis)
    return operand->nodes == 1 || q == n;
  if (!basis->nodes_1d)
    return (derivative ? basis->derivatives
                       : basis->values)[(k * basis->points + q) * basis->nodes + n];
  double product = 1;
  for (int32_t axis = 0; axis < basis->dimension;
       axis++, q /= basis->points_1d, n /= basis->nodes_1d)
    product *= (derivative && axis == k
                    ? basis->derivatives
                    : basis->values)[q % basis->points_1d * basis->nodes_1d + n % basis->nodes_1d];
  return product;
}

typedef struct {
  ss_kernel kernel;
  int32_t lanes, cells[PADDED];
  ss_run run;
  double *values[2][SS_MOST_INPUTS]; /* of the inputs and the outputs, for the reference */
  int64_t lengths[2][SS_MOST_INPUTS];
} problem;

/* `words` has "in" or "out", and any of "value", "derivative", "each", "oriented" and "constant".
 */
static void add(ss_kernel *kernel, const char *words, ss_access access, const ss_tables *basis,
                int32_t components) {
  const bool output = strstr(words, "out");
  int32_t *size = output ? &kernel->out_size : &kernel->in_size;
  ss_kernel_operand *operand =
      output ? &kernel->outputs[kernel->output_count++] : &kernel->inputs[kernel->input_count++];
  *operand = (ss_kernel_operand){access,
                                 basis,
                                 basis                       ? basis->nodes
                                 : strstr(words, "constant") ? 1
                                                             : kernel->points,
                                 components,
                                 -1,
                                 -1,
                                 strstr(words, "each"),
                                 false,
                                 strstr(words, "oriented"),
                                 -1};
  if (strstr(words, "value")) {
    operand->value_at = *size;
    *size += components * (basis ? basis->value_size : 1);
  }
  if (basis && strstr(words, "derivative")) {
    operand->derivative_at = *size;
    *size += components * basis->derivative_size;
  }
}

static void fill(problem *p, int32_t side, int32_t number) {
  const ss_kernel_operand *operand = side ? &p->kernel.outputs[number] : &p->kernel.inputs[number];
  ss_operand_data *data = side ? &p->run.outputs[number] : &p->run.inputs[number];
  const int64_t items = (int64_t)PADDED * operand->nodes * operand->components;
  const int64_t length = operand->access == SS_INDEXED ? ROWS * operand->components : items;
  uint32_t *indices = take(items * 4);
  for (int64_t i = 0; i < items; i++)
    indices[i] = (uint32_t)(lrand48() % ROWS) | (claim_batch() > 0.8 ? SS_INDEX_SKIP : 0) |
                 (operand->oriented && claim_batch() > 0 ? SS_INDEX_NEGATED : 0);
  *data = (ss_operand_data){take(length * 8), indices,
                            (int64_t)operand->nodes * operand->components, operand->components,
                            operand->access == SS_STRIDED ? 1
                            : operand->index_each         ? 0
                                                          : ROWS};
  p->values[side][number] = draw_table((int32_t)length, 0);
  p->lengths[side][number] = length;
  for (int64_t i = 0; i < length; i++)
    ss_scalar_store(p->kernel.scalar, data->values, i, (ss_number){p->values[side][number][i], 0});
}

/* Moves one cell's values to the points, or back. */
static void move(problem *p, int32_t side, int32_t number, int32_t cell, double (*points)[MOST]) {
  const ss_kernel_operand *operand = side ? &p->kernel.outputs[number] : &p->kernel.inputs[number];
  const ss_operand_data *data = side ? &p->run.outputs[number] : &p->run.inputs[number];
  const int32_t sizes[] = {operand->basis ? operand->basis->value_size : 1,
                           operand->basis ? operand->basis->derivative_size : 0};
  const int32_t starts[] = {operand->value_at, operand->derivative_at};
  for (int32_t item = 0; item < operand->components * operand->nodes; item++) {
    const int32_t c = item / operand->nodes, n = item % operand->nodes;
    const bool each = operand->index_each || operand->access == SS_PACKED;
    int64_t at =
        (cell / p->lanes * (each ? operand->components : 1) * operand->nodes + (each ? item : n)) *
            p->lanes +
        cell % p->lanes;
    const uint32_t index = operand->access == SS_INDEXED ? data->indices[at] : 0;
    if (operand->access != SS_PACKED)
      at = c * data->component_stride +
           (operand->access == SS_INDEXED
                ? index & SS_INDEX_MASK
                : p->cells[cell] * data->cell_stride + n * data->node_stride);
    const double sign = index & SS_INDEX_SKIP ? 0 : index & SS_INDEX_NEGATED ? -1 : 1;
    double *value = &p->values[side][number][at];
    for (int32_t kind = 0; kind < 2; kind++)
      for (int32_t i = 0; starts[kind] >= 0 && i < sizes[kind] * p->kernel.points; i++) {
        const int32_t k = i % sizes[kind], q = i / sizes[kind];
        double *at_point = &points[q][starts[kind] + c * sizes[kind] + k];
        *(side ? value : at_point) +=
            sign * entry(operand, kind, k, q, n) * *(side ? at_point : value);
      }
  }
}

static double run_reference(problem *p) {
  const ss_kernel *kernel = &p->kernel;
  const int32_t line = kernel->points_1d ? kernel->points_1d : kernel->points;
  double dot = 0;
  for (int32_t cell = p->run.first; cell < p->run.last; cell++) {
    double in[2 * MOST][MOST] = {{0}}, out[2 * MOST][MOST] = {{0}};
    for (int32_t i = 0; i < kernel->input_count; i++)
      move(p, 0, i, cell, in);
    for (int32_t q = 0; q < kernel->points; q++) {
      in[q][0] = 1;
      for (int32_t rest = q, done = 1; done < kernel->points; rest /= line, done *= line)
        in[q][0] *= kernel->weights[rest % line];
      for (int32_t i = 0; i < SS_MAX(kernel->in_size, kernel->out_size); i++)
        out[q][i % kernel->out_size] +=
            3 * fabs(in[q][i % kernel->in_size]) + fmax(in[q][(i + 1) % kernel->in_size], -1);
      dot += out[q][0] * out[q][0];
    }
    for (int32_t i = 0; i < kernel->output_count; i++)
      move(p, 1, i, cell, out);
  }
  return dot;
}

static void check(const char *name, const char *simd, ss_kernel kernel) {
  problem p = {.kernel = kernel};
  ss_text text = {0};
  ss_text_add(
      &text,
      "#define I %d\n#define O %d\n"
      "SS_INLINE starsolve_real ss_point(const starsolve_real *p, const starsolve_real *in,"
      "                                  starsolve_real *out) {\n"
      "  SS_UNROLL for (int i = 0; i < O; i++) out[i] = 0;\n"
      "  SS_UNROLL for (int i = 0; i < (I > O ? I : O); i++)\n"
      "    out[i %% O] += p[0] * fabs(in[i %% I]) + fmin(fmax(in[(i + 1) %% I], -1), NAN);\n"
      "  return out[0] * out[0];\n}\n",
      kernel.in_size, kernel.out_size);
  p.kernel.source = text.data;
  setenv("STARSOLVE_SIMD", simd, 1);
  ss_cpu_kernel *generated = NULL;
  int64_t bytes = 0;
  const starsolve_status status = ss_cpu_kernel_create(&p.kernel, &generated, &p.lanes, &bytes);
  ss_text_free(&text);
  if (status && strstr(starsolve_error_detail(), "no C compiler")) {
    tap_skip(name, "there is no C compiler");
    return;
  }
  MUST(status);
  double parameters[SS_PARAMETERS] = {0};
  ss_scalar_store(kernel.scalar, parameters, 0, (ss_number){3, 0});
  p.run = (ss_run){
      .first = 16, .last = CELLS, .adds = true, .parameters = parameters, .cells = p.cells};
  for (int32_t cell = 0; cell < PADDED; cell++)
    p.cells[cell] = SS_MAX(CELLS - 1 - cell, 0);
  for (int32_t i = 0; i < kernel.input_count + kernel.output_count; i++)
    fill(&p, i >= kernel.input_count, i < kernel.input_count ? i : i - kernel.input_count);
  char *scratch = memset(take(bytes), 0xff, (size_t)bytes);
  const char *beyond = take(64), zeros[64] = {0};
  double error = fabs(ss_cpu_kernel_run(generated, &p.run, scratch) / run_reference(&p) - 1);
  for (int32_t i = 0; i < kernel.output_count; i++) {
    double difference = 0, size = 0;
    for (int64_t row = 0; row < p.lengths[1][i]; row++) {
      difference += fabs(ss_scalar_load(kernel.scalar, p.run.outputs[i].values, row).real -
                         p.values[1][i][row]);
      size += fabs(p.values[1][i][row]);
    }
    error += difference / size;
  }
  tap_ok(error < 100 * ss_scalar_epsilon(kernel.scalar) && !memcmp(beyond, zeros, sizeof zeros),
         "%s, %s, %s: error %.1e", name, ss_scalar_name(kernel.scalar), ss_compile_target()->name,
         error);
  ss_cpu_kernel_destroy(generated);
}

static ss_kernel start(starsolve_scalar scalar, int32_t dimension, int32_t line, int32_t points) {
  arena_used = 0;
  return (ss_kernel){.scalar = scalar,
                     .dimension = dimension,
                     .points = line ? power(line, dimension) : points,
                     .points_1d = line,
                     .weights = draw_table(line + points, 0),
                     .in_size = 1,
                     .gives_dot = true};
}

int main(void) {
  ss_kernel k = start(STARSOLVE_F64, 3, 4, 0);
  const ss_tables *basis = tensor(3, 3, 4), *corners = tensor(3, 2, 4);
  add(&k, "in value derivative", SS_INDEXED, basis, 2);
  add(&k, "in value derivative", SS_PACKED, corners, 2);
  add(&k, "in value", SS_PACKED, NULL, 2);
  add(&k, "in value constant", SS_PACKED, NULL, 2);
  add(&k, "out value derivative", SS_INDEXED, basis, 2);
  add(&k, "out value derivative", SS_INDEXED, corners, 2);
  check("hexahedra", "avx512", k);

  k = start(STARSOLVE_F32, 3, 3, 0);
  add(&k, "in derivative oriented", SS_INDEXED, tensor(3, 3, 3), 1);
  add(&k, "in value derivative", SS_STRIDED, tensor(3, 4, 3), 1);
  add(&k, "out derivative each", SS_INDEXED, tensor(3, 3, 3), 2);
  add(&k, "out value", SS_INDEXED, tensor(3, 5, 3), 1);
  add(&k, "out value", SS_STRIDED, NULL, 2);
  check("hexahedra with few points", "avx2", k);

  k = start(STARSOLVE_F32, 2, 5, 0);
  add(&k, "in derivative each", SS_INDEXED, tensor(2, 4, 5), 2);
  add(&k, "in value constant", SS_STRIDED, NULL, 2);
  add(&k, "out value derivative oriented", SS_INDEXED, tensor(2, 6, 5), 1);
  add(&k, "out derivative", SS_STRIDED, tensor(2, 2, 5), 1);
  check("quadrilaterals", "avx512", k);

  k = start(STARSOLVE_F64, 1, 9, 0);
  add(&k, "in value derivative", SS_INDEXED, tensor(1, 7, 9), 2);
  add(&k, "in value", SS_INDEXED, NULL, 1);
  add(&k, "out value derivative", SS_INDEXED, tensor(1, 8, 9), 2);
  check("lines", "generic", k);

  k = start(STARSOLVE_F64, 3, 0, 11);
  basis = dense(9, 11, 3, 1);
  add(&k, "in value derivative oriented", SS_INDEXED, basis, 1);
  add(&k, "in derivative", SS_PACKED, dense(4, 11, 1, 3), 3);
  add(&k, "out value derivative oriented", SS_INDEXED, basis, 1);
  add(&k, "out derivative", SS_STRIDED, dense(16, 11, 3, 3), 2);
  check("full tables", "avx2", k);
  return tap_finish();
}
