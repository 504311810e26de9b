/* starsolve solve: reads or generates A and b, solves A x = b, and writes x. */
#include "src/base/clock.h"
#include "src/cli/cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool load_matrix(const char *name, starsolve_scalar scalar, solve_run *run,
                        outcome *result) {
  if (names_file(name))
    return succeeded(result,
                     starsolve_matrix_read_for_solver(run->context, scalar, name, &run->matrix));
  if (strchr(name, ':'))
    return succeeded(result,
                     starsolve_matrix_create_model(run->context, scalar, name, &run->matrix));
  return fail(result, STARSOLVE_ERROR_FILE,
              "%s: no such file, and not a model problem (lap2d:K, lap3d:K, block3d:K, "
              "shifted3d:K, saddle3d:K or convection3d:K)",
              name);
}

/* Turns an f64 b into c64. Reading it again would not do, since it may have come from a pipe. */
static bool promote_rhs(solve_run *run, outcome *result) {
  starsolve_vector *real = run->b;
  int64_t rows = 0, columns = 0;
  void *from = NULL, *to = NULL;
  starsolve_vector_get_shape(real, NULL, &rows, &columns);
  bool ok = succeeded(result, starsolve_vector_create(run->context, STARSOLVE_C64, rows, columns,
                                                      &run->b)) &&
            succeeded(result, starsolve_vector_acquire(real, STARSOLVE_MEMORY_HOST,
                                                       STARSOLVE_ACCESS_READ, NULL, &from));
  if (ok && succeeded(result, starsolve_vector_acquire(run->b, STARSOLVE_MEMORY_HOST,
                                                       STARSOLVE_ACCESS_READ_WRITE, NULL, &to))) {
    for (int64_t k = 0; k < rows * columns; k++)
      ((double *)to)[2 * k] = ((const double *)from)[k];
    starsolve_vector_release(run->b);
  }
  if (ok)
    starsolve_vector_release(real);
  starsolve_vector_destroy(real);
  return result->status == STARSOLVE_SUCCESS;
}

/* Gives a vector the matrix's row layout. A file's rows are distributed evenly, which a model
 * problem's need not be. */
static bool redistribute(const solve_run *run, starsolve_vector **vector, outcome *result) {
  starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
  int64_t given = 0, columns = 0, first = 0, rows = 0;
  starsolve_vector_get_shape(*vector, &scalar, &given, &columns);
  starsolve_matrix_get_shape(run->matrix, NULL, &rows, NULL);
  starsolve_matrix_get_range(run->matrix, &first, NULL, NULL, NULL);
  if (!launch_any(given != rows))
    return true;
  starsolve_vector *read = *vector;
  starsolve_forest *forest = NULL;
  int64_t *wanted =
      calloc((size_t)rows + 1, sizeof *wanted); /* the forest refuses NULL on all ranks */
  for (int64_t row = 0; wanted && row < rows; row++)
    wanted[row] = first + row;
  const bool ok =
      succeeded(result, starsolve_vector_create(run->context, scalar, rows, columns, vector)) &&
      succeeded(result, starsolve_forest_create_global(run->context, given, rows, rows, NULL,
                                                       wanted, STARSOLVE_INDEX64, &forest)) &&
      succeeded(result,
                starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_REPLACE, 1, read, *vector)) &&
      succeeded(result, starsolve_forest_broadcast_end(forest, read, *vector));
  starsolve_forest_destroy(forest);
  starsolve_vector_destroy(read);
  free(wanted);
  return ok;
}

/* b is read first, because a complex one decides the matrix's type. */
static bool load(const request *task, solve_run *run, outcome *result) {
  starsolve_scalar scalar = task->scalar, rhs_scalar = STARSOLVE_SCALAR_AUTO;
  int64_t rows = 0, rhs_rows = 0, rhs_columns = 0;
  if (task->rhs) {
    if (!succeeded(result, starsolve_vector_read(run->context, scalar, task->rhs, &run->b)))
      return false;
    starsolve_vector_get_shape(run->b, &rhs_scalar, NULL, &rhs_columns);
    starsolve_vector_get_range(run->b, NULL, &rhs_rows);
  }
  if (!load_matrix(task->input, rhs_scalar == STARSOLVE_C64 ? rhs_scalar : scalar, run, result))
    return false;
  if (!task->rhs)
    return true;
  starsolve_matrix_get_shape(run->matrix, &scalar, NULL, NULL);
  starsolve_matrix_get_range(run->matrix, NULL, NULL, &rows, NULL);
  if (rhs_rows != rows)
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "%s is %" PRId64 " x %" PRId64 ", but the matrix has %" PRId64
                " rows; each right-hand side must be a column of that length",
                task->rhs, rhs_rows, rhs_columns, rows);
  return redistribute(run, &run->b, result) && (rhs_scalar == scalar || promote_rhs(run, result));
}

/* A file with a row for each of the matrix's. The caller destroys the vector, even after a failure.
 */
static bool read_columns(const solve_run *run, const char *path, starsolve_scalar scalar,
                         starsolve_vector **vector, outcome *result) {
  int64_t rows = 0, given = 0;
  if (!succeeded(result, starsolve_vector_read(run->context, scalar, path, vector)))
    return false;
  starsolve_matrix_get_range(run->matrix, NULL, NULL, &rows, NULL);
  starsolve_vector_get_range(*vector, NULL, &given);
  if (given != rows)
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "%s has %" PRId64 " rows, but the matrix has %" PRId64, path, given, rows);
  return redistribute(run, vector, result);
}

static bool load_null_vectors(const char *path, const solve_run *run, outcome *result) {
  starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
  starsolve_vector *basis = NULL;
  starsolve_matrix_get_shape(run->matrix, &scalar, NULL, NULL);
  const bool ok =
      read_columns(run, path, scalar, &basis, result) &&
      succeeded(result, starsolve_matrix_set_null_space(run->matrix, STARSOLVE_PLAIN, basis));
  starsolve_vector_destroy(basis);
  return ok;
}

static bool set_fields(const char *path, starsolve_vector *column, const solve_run *run,
                       outcome *result) {
  int64_t rows = 0, columns = 0;
  void *values = NULL;
  starsolve_vector_get_shape(column, NULL, &rows, &columns);
  int32_t *fields = calloc((size_t)rows + 1, sizeof *fields);
  bool is_valid = columns == 1 && !starsolve_vector_acquire(column, STARSOLVE_MEMORY_HOST,
                                                            STARSOLVE_ACCESS_READ, NULL, &values);
  const bool holds = is_valid;
  for (int64_t row = 0; holds && fields && row < rows; row++) {
    const double field = ((const double *)values)[row];
    fields[row] = field == 1;
    is_valid &= field == 0 || field == 1;
  }
  if (holds)
    starsolve_vector_release(column);
  const bool ok =
      launch_any(!fields) ? fail(result, STARSOLVE_ERROR_MEMORY, "out of memory")
      : launch_any(!is_valid)
          ? fail(result, STARSOLVE_ERROR_ARGUMENT, "%s must be one column of zeros and ones", path)
          : succeeded(result, starsolve_matrix_set_fields(run->matrix, fields));
  free(fields);
  return ok;
}

static bool load_fields(const char *path, const solve_run *run, outcome *result) {
  starsolve_vector *column = NULL;
  const bool ok = read_columns(run, path, STARSOLVE_F64, &column, result) &&
                  set_fields(path, column, run, result);
  starsolve_vector_destroy(column);
  return ok;
}

/* Creates x and, if none was read, b = A times ones. */
static bool create_vectors(solve_run *run, outcome *result) {
  starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
  int64_t rows = 0, unknowns = 0, columns = 1;
  starsolve_matrix_get_shape(run->matrix, &scalar, &rows, &unknowns);
  if (run->b)
    starsolve_vector_get_shape(run->b, NULL, NULL, &columns);
  if (!succeeded(result, starsolve_vector_create(run->context, scalar, unknowns, columns, &run->x)))
    return false;
  /* x is cleared again, so that no method can start from the answer. */
  return run->b ||
         (succeeded(result, starsolve_vector_create(run->context, scalar, rows, 1, &run->b)) &&
          succeeded(result, starsolve_vector_fill(run->x, 1, 0)) &&
          succeeded(result, starsolve_matrix_apply(run->matrix, run->x, run->b)) &&
          succeeded(result, starsolve_vector_fill(run->x, 0, 0)));
}

static void work(const request *task, solve_run *run, outcome *result) {
  if (!check_destination(task, result) ||
      !succeeded(result, launch_create_context(task->options, &run->context)))
    return;
  progress_attach(run->context);
  const double before_read = ss_clock_seconds();
  const bool loaded = load(task, run, result) &&
                      (!task->null_vectors || load_null_vectors(task->null_vectors, run, result)) &&
                      (!task->fields || load_fields(task->fields, run, result));
  run->read_seconds = ss_clock_seconds() - before_read;
  if (!loaded || !succeeded(result, starsolve_solver_create(run->matrix, NULL, &run->solver)))
    return;
  if (task->monitor && launch_prints())
    starsolve_solver_set_monitor(run->solver, print_iteration, NULL);
  if (!succeeded(result, starsolve_solver_factor(run->solver)) || !create_vectors(run, result) ||
      !succeeded(result, starsolve_solver_solve(run->solver, run->b, run->x)) || !task->out)
    return;
  const double before_write = ss_clock_seconds();
  succeeded(result, starsolve_vector_write(run->x, task->out));
  run->write_seconds = ss_clock_seconds() - before_write;
}

void run_solve(const request *task, outcome *result) {
  const double start = ss_clock_seconds();
  solve_run run = {0};
  work(task, &run, result);
  run.total_seconds = ss_clock_seconds() - start;
  progress_clear();
  if (launch_prints() && task->json)
    report_json(task, &run, result);
  else if (launch_prints() && result->status == STARSOLVE_SUCCESS)
    report_plain(task, &run, is_standard_output(task->out) ? stderr : stdout);
  starsolve_solver_destroy(run.solver);
  starsolve_vector_destroy(run.x);
  starsolve_vector_destroy(run.b);
  starsolve_matrix_destroy(run.matrix);
  starsolve_context_destroy(run.context);
}
