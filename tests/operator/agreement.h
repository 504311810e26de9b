/* Compares generated kernels with the interpreter, the assembled matrix and an exact integral. */
#ifndef TESTS_OPERATOR_AGREEMENT_H
#define TESTS_OPERATOR_AGREEMENT_H

#include "src/matrix/matrix.h"
#include "src/vector/vector.h"
#include "tests/operator/box.h"

typedef struct {
  char name[160];
  starsolve_function *function;
  starsolve_scalar scalar;
  int64_t field_count;
  starsolve_field fields[3]; /* the first is the active one */
  const starsolve_restriction *constrained;
  const char *options;
  const starsolve_vector *smooth; /* whose energy is `exact`, unless that is NaN */
  double exact;
  double scale; /* of the parameters, lest the rows of the identity hide the others */
  bool assembles;
} problem;

static const double parameters[] = {1.5, 0.75};

static starsolve_matrix *make_operator(const problem *p, bool constrained, const char *how) {
  starsolve_field fields[3] = {p->fields[0], p->fields[1], p->fields[2]};
  starsolve_matrix *op = NULL;
  char options[200];
  snprintf(options, sizeof options, "%s %s", p->options, how);
  fields[0].restriction = constrained ? p->constrained : fields[0].restriction;
  MUST(starsolve_operator_create(p->function, p->scalar, p->field_count, fields, options, &op));
  MUST(starsolve_operator_set_parameters(
      op, 2, (double[]){p->scale * parameters[0], p->scale * parameters[1]}));
  return op;
}

/* The error of y, and of the x . y that comes with it, in a solver's recorded application. */
static double error_of_map(starsolve_matrix *op, ss_place place, int32_t blocks,
                           const starsolve_vector *x, const starsolve_vector *expected) {
  starsolve_vector *y = rough_vector(x->scalar, 9, x->rows);
  ss_map *map = NULL;
  ss_program *program = NULL;
  ss_sequence sequence;
  ss_span dots[SS_MOST_BLOCKS];
  ss_sequence_init(&sequence, context);
  MUST(op->kind->open(op, (ss_map_use){SS_PLAIN, place, blocks, 1}, &map));
  for (int32_t b = 0; b < blocks; b++)
    dots[b] = ss_span_of(ss_slab_create(context->pool, sizeof(ss_number), NULL));
  const ss_column in = ss_column_over(ss_vector_span(x, 0), x->scalar, &map->columns);
  const ss_column out = ss_column_over(ss_vector_span(y, 0), x->scalar, &map->rows);
  MUST(ss_program_begin(&sequence, true, &program));
  MUST(ss_program_end(program,
                      map->apply(map, (ss_queue){&sequence, place, 0, 0}, &in, &out, dots)));
  ss_program_submit(program, 2);
  MUST(ss_sequence_wait(&sequence, NULL));
  double sum = map->gives_dots ? 0 : NAN;
  for (int32_t b = 0; b < blocks; b++) {
    ss_number part;
    MUST(ss_slab_read(dots[b].slab, sizeof part, 1, &part, 0));
    ss_slab_destroy(dots[b].slab);
    sum += part.real;
  }
  ranks_sum(&sum, 1);
  const double error = worse(distance(expected, 1, y), relative(sum, dot(x, expected)));
  ss_program_destroy(program);
  ss_map_close(map);
  ss_sequence_close(&sequence);
  starsolve_vector_destroy(y);
  return error;
}

static double error_of_entries(const starsolve_matrix *op, const starsolve_vector *x,
                               const starsolve_vector *expected) {
  starsolve_matrix *assembled = NULL;
  MUST(starsolve_operator_assemble(op, &assembled));
  starsolve_vector *y = applied(assembled, x), *diagonal = make_vector(x->scalar, x->rows, NULL);
  const double error = distance(expected, 1, y);
  MUST(starsolve_matrix_get_diagonal(assembled, y));
  MUST(starsolve_operator_get_diagonal(op, 1, diagonal));
  const double diagonal_error = distance(y, 1, diagonal);
  starsolve_vector_destroy(y);
  starsolve_vector_destroy(diagonal);
  starsolve_matrix_destroy(assembled);
  return worse(error, diagonal_error);
}

static double error_of_integral(const problem *p, const char *how) {
  if (isnan(p->exact))
    return 0;
  starsolve_matrix *op = make_operator(p, false, how);
  const double error = relative(energy(p->smooth, op, p->smooth), p->scale * p->exact);
  starsolve_matrix_destroy(op);
  return error;
}

/* `blocks` is for the recorded application. */
static void check_agreement(const problem *p, int32_t blocks) {
  const double tolerance = p->scalar == STARSOLVE_F32 ? 2e-5 : 2e-13;
  const char *const hows[] = {"device=cpu kernel=generated", "device=cuda kernel=generated"};
  starsolve_matrix *reference = make_operator(p, true, "device=cpu kernel=interpreted");
  starsolve_vector *x = rough_vector(p->scalar, p->smooth->layout.first, p->smooth->rows);
  starsolve_vector *expected = applied(reference, x);
  const double entries = p->assembles ? error_of_entries(reference, x, expected) : 0;
  double integral = error_of_integral(p, "device=cpu kernel=interpreted");
  double mapped = error_of_map(reference, SS_ON_CPU, blocks, x, expected);
  all_ok(worse(entries, mapped) < tolerance && integral < 20 * tolerance &&
             stat_of(reference, "cells.interpreted") == stat_of(reference, "cells"),
         "%s, interpreted: entries %.0e, map %.0e, integral %.0e", p->name, entries, mapped,
         integral);

  for (int32_t on_gpu = 0; on_gpu < (has_gpu() ? 2 : 1); on_gpu++) {
    starsolve_matrix *op = make_operator(p, true, hows[on_gpu]);
    starsolve_vector *y = applied(op, x);
    double error = distance(expected, 1, y);
    MUST(starsolve_operator_apply_add(op, x, y));
    error = worse(error, distance(y, 2, expected));
    integral = error_of_integral(p, hows[on_gpu]);
    mapped = error_of_map(op, on_gpu ? SS_ON_CUDA : SS_ON_CPU, blocks, x, expected);
    all_ok(worse(error, mapped) < tolerance && integral < 20 * tolerance &&
               stat_of(op, on_gpu ? "cells.cuda" : "cells.cpu") == stat_of(op, "cells"),
           "%s, %s: product %.0e, map %.0e, integral %.0e", p->name, on_gpu ? "cuda" : "cpu", error,
           mapped, integral);
    starsolve_vector_destroy(y);
    starsolve_matrix_destroy(op);
  }
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(expected);
  starsolve_matrix_destroy(reference);
}

#endif
