/* Saddle-point systems, with the field split and with ILU. */
#include "tests/krylov/problem.h"

typedef struct {
  int side;         /* of a square of cells */
  bool interleaved; /* each cell's u, v and p are together; otherwise all pressures are last */
  bool enclosed;    /* nothing flows out, so the pressure floats */
  double viscosity, mass, stabilization;
  double sign, lower_sign; /* of the whole, and of the divergence against the gradient */
} flow;

static const flow stokes = {12, true, false, 1, 0, 0, 1, 1};

static int unknown(flow f, int cell, int component) {
  if (f.interleaved)
    return 3 * cell + component;
  return component < 2 ? 2 * cell + component : 2 * f.side * f.side + cell;
}

/* The marker-and-cell scheme. A complex matrix has its pressures turned by a phase. */
static problem make_flow(starsolve_context *context, starsolve_scalar scalar, flow f) {
  const int cells = f.side * f.side;
  const double complex phase = is_complex(scalar) ? 0.6 + 0.8 * I : 1;
  test_system a = blank_system(scalar, 20 * cells);
  a.n = 3 * cells;
  for (int cell = 0; cell < cells; cell++) {
    for (int axis = 0; axis < 2; axis++) {
      const int u = unknown(f, cell, axis), step = axis ? f.side : 1;
      const bool is_last = cell / step % f.side == f.side - 1;
      add_entry(&a, u, u, 4 * f.viscosity + f.mass);
      for (int along = 1; along <= f.side && f.viscosity > 0; along *= f.side)
        if (cell / along % f.side > 0) {
          add_entry(&a, u, unknown(f, cell - along, axis), -f.viscosity);
          add_entry(&a, unknown(f, cell - along, axis), u, -f.viscosity);
        }
      for (int k = 0; k < (!is_last ? 2 : !f.enclosed); k++) {
        add_entry(&a, u, unknown(f, cell + k * step, 2), (k ? -1 : 1) * phase);
        add_entry(&a, unknown(f, cell + k * step, 2), u, (k ? -1 : 1) * conj(phase) * f.lower_sign);
      }
    }
    if (f.stabilization != 0)
      add_entry(&a, unknown(f, cell, 2), unknown(f, cell, 2), -f.stabilization * f.lower_sign);
  }
  for (int k = 0; k < a.entries; k++)
    a.value[k] *= f.sign;
  return consistent_problem(context, &a, f.interleaved ? 3 : 2);
}

/* Infinity if the solution is not right. It destroys the solver. */
static double iterations_with(problem *p, starsolve_solver *solver) {
  const starsolve_status status = solve(solver, p);
  if (status && rank == 0)
    tap_note("%s", starsolve_error_detail());
  const double residual = residual_of(p), iterations = number_of(solver, "iterations");
  starsolve_solver_destroy(solver);
  return !status && residual <= (is_single(p->all.scalar) ? 1.1e-4 : 1.1e-8) ? iterations
                                                                             : INFINITY;
}

static double iterations_of(problem *p, const char *options) {
  return iterations_with(
      p, solver_with(p->matrix, "precond=field_split max_iterations=400 %s", options));
}

static void check_flow(starsolve_context *context, starsolve_scalar scalar, flow f,
                       const char *options, double most, const char *what) {
  problem p = make_flow(context, scalar, f);
  char both[2][100];
  snprintf(both[0], sizeof both[0], "method=gmres %s", options);
  snprintf(both[1], sizeof both[1], "method=minres %s", options);
  const double gmres = iterations_of(&p, both[0]),
               minres = f.lower_sign > 0 ? iterations_of(&p, both[1]) : 0;
  all_ok(gmres <= most && minres <= most, "%s %s: %s takes %g iterations of GMRES and %g of MINRES",
         device, scalar_names[scalar], what, gmres, minres);
  free_problem(&p);
}

static void check_flows(starsolve_context *context) {
  flow f = stokes;
  for (int s = 0; s < COUNT(scalars); s++) {
    f.side = 20;
    f.interleaved = s % 2;
    check_flow(context, scalars[s], f, s < 2 ? "" : "blocks=2", 45, "Stokes flow");
  }
  f = stokes, f.side = ranks > 1 ? 40 : 96;
  check_flow(context, STARSOLVE_F64, f, "", 45, "a finer grid");
  f = stokes, f.viscosity = 1e-2, f.sign = -1;
  check_flow(context, STARSOLVE_F64, f, "point_size=3", 45, "a negated matrix");
  f = stokes, f.lower_sign = -1;
  check_flow(context, STARSOLVE_C64, f, "", 30, "a negated divergence");
  f = stokes, f.stabilization = 0.1;
  check_flow(context, STARSOLVE_F64, f, "", 45, "a stabilized pressure");
  f = stokes, f.enclosed = true, f.side = 30;
  check_flow(context, STARSOLVE_F64, f, "", 45, "an enclosed flow");
  f.viscosity = 0, f.mass = 0.3;
  check_flow(context, STARSOLVE_F64, f, "", 30, "enclosed Darcy flow");
  f.enclosed = f.interleaved = false;
  check_flow(context, STARSOLVE_C64, f, "split_precond=jacobi", 30, "Darcy flow");
}

/* With exact blocks the preconditioned matrix has a minimal polynomial of degree 2. */
static void check_exact(starsolve_context *context) {
  flow f = stokes;
  f.viscosity = 0, f.mass = 0.3;
  check_flow(context, STARSOLVE_C64, f, "split_schur=product", 2, "a split with exact blocks");
}

/* The pressure's diagonal is positive here, so it does not tell the fields apart. */
static void check_given_fields(starsolve_context *context) {
  flow f = stokes;
  f.lower_sign = -1, f.stabilization = 0.1;
  problem p = make_flow(context, STARSOLVE_F64, f);
  starsolve_solver *solver = solver_with(p.matrix, "precond=field_split");
  all_fail(solve(solver, &p), STARSOLVE_ERROR_ARGUMENT, "all 432 rows are in the first",
           "%s: one field is refused", device);
  const double by_option = iterations_of(&p, "point_size=3 split_components=1");
  int32_t *fields = zeros((size_t)p.rows, sizeof *fields);
  for (int i = 0; i < p.rows; i++)
    fields[i] = i % 3 == 2 ? 1 + (p.first + i == 431) : 0;
  all_fail(starsolve_matrix_set_fields(p.matrix, fields), STARSOLVE_ERROR_ARGUMENT, "row 431",
           "and so is a third");
  for (int i = 0; i < p.rows; i++)
    fields[i] = i % 3 == 2;
  MUST(starsolve_matrix_set_fields(p.matrix, p.rows ? fields : NULL));
  const double by_array = iterations_with(&p, solver);
  MUST(starsolve_matrix_set_fields(p.matrix, NULL));
  solver = solver_with(p.matrix, "precond=field_split split_components=1");
  all_fail(solve(solver, &p), STARSOLVE_ERROR_OPTION, "point_size",
           "and a field that is the whole point");
  starsolve_solver_destroy(solver);
  free(fields);
  free_problem(&p);
  f.interleaved = false;
  p = make_flow(context, STARSOLVE_F64, f);
  const double by_rows = iterations_of(&p, "split_rows=144");
  all_ok(by_option <= 30 && by_array <= 30 && by_rows <= 30,
         "the caller's fields take %g, %g and %g iterations", by_option, by_array, by_rows);
  free_problem(&p);
}

/* The source has the pressure's mass matrix as its second diagonal block. */
static void check_source(starsolve_context *context) {
  flow f = stokes;
  problem p = make_flow(context, STARSOLVE_F64, f);
  f.stabilization = 1;
  problem source = make_flow(context, STARSOLVE_F64, f);
  starsolve_solver *solver =
      solver_with(p.matrix, "method=minres precond=field_split split_schur=block");
  MUST(starsolve_solver_set_precond_source(solver, source.matrix));
  const double iterations = iterations_with(&p, solver);
  all_ok(iterations <= 45, "%s: the caller's Schur approximation takes %g iterations", device,
         iterations);
  free_problem(&source);
  free_problem(&p);
}

/* With several blocks or ranks, the last ones have only pressures. */
static void check_ilu(starsolve_context *context, starsolve_scalar scalar, int s) {
  flow f = stokes;
  f.side = 6, f.interleaved = false;
  problem p = make_flow(context, scalar, f);
  const double iterations =
      iterations_with(&p, solver_with(p.matrix, "precond=ilu method=%s blocks=%d restart=80",
                                      s % 2 ? "minres" : "gmres", 1 + s));
  all_ok(iterations <= 108, "%s %s: ILU with no stored diagonal takes %g iterations", device,
         scalar_names[scalar], iterations);
  free_problem(&p);
}

static void cases(starsolve_context *context) {
  check_flows(context);
  check_exact(context);
  check_given_fields(context);
  check_source(context);
  for (int s = 0; s < COUNT(scalars); s++)
    check_ilu(context, scalars[s], s);
}

int main(void) {
  return run_on_each_device(cases);
}
