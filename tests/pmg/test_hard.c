/* Thin walls, boundary layers and nearly incompressible parts: the default method, and p-multigrid
 * with its subdomain. Pure bending, u = (-x z, 0, x^2 / 2), solves elasticity with a ratio of 0 on
 * any body whose faces across x bear the stress -z, and every space of degree 2 holds it. */
#include "src/base/memory.h"
#include "tests/pmg/devices.h"

#include <math.h>
#include <starsolve/problem.h>

/* Cubes of side 1: `block` of them along x and `width` along y and z. Below them are `layers` thin
 * cells, of which the lowest goes on as a fin for `fin` more cubes. */
typedef struct {
  int32_t block, fin, width, layers;
  double thickness; /* of the lowest layer; each other is twice as thick as the one below */
} body;

enum { MOST_NODES = 2048 };

typedef struct {
  int32_t count, start[MOST_NODES], nodes[8 * MOST_NODES];
} lists;

static void add(lists *to, int32_t count, const int32_t *nodes) {
  memcpy(to->nodes + to->start[to->count], nodes, sizeof *nodes * count);
  to->start[to->count + 1] = to->start[to->count] + count;
  to->count++;
}

static double height_of(body shape, int32_t k) {
  const int32_t thin = SS_MIN(k, shape.layers);
  return shape.thickness * ((1 << thin) - 1.5) + (k - thin);
}

/* The groups are "root" at x = 0, the other "ends" across x, and the cells "thin". */
static starsolve_mesh *make_mesh(body shape) {
  static const char *const names[] = {"root", "ends", "thin"};
  static double x[MOST_NODES][3];
  static lists cells, groups[3];
  const int32_t nx = shape.block + shape.fin + 1, ny = shape.width + 1, up = nx * ny;
  const int32_t nz = shape.layers + (shape.block ? shape.width : 0) + 1;
  starsolve_mesh *mesh = NULL;
  cells.count = groups[0].count = groups[1].count = groups[2].count = 0;
  for (int32_t n = 0; n < up * nz; n++) {
    const int32_t i = n % nx, j = n / nx % ny, k = n / up, length = k ? shape.block : nx - 1;
    const int32_t c[] = {n,      n + 1,      n + nx + 1,      n + nx,
                         n + up, n + up + 1, n + up + nx + 1, n + up + nx};
    x[n][0] = i, x[n][1] = j, x[n][2] = height_of(shape, k);
    if (rank > 0 || i >= length || j + 1 == ny || k + 1 == nz)
      continue;
    add(&cells, 8, c);
    if (i == 0)
      add(&groups[0], 4, (int32_t[]){c[0], c[3], c[4], c[7]});
    if (i + 1 == length)
      add(&groups[1], 4, (int32_t[]){c[1], c[2], c[5], c[6]});
    if (k < shape.layers)
      add(&groups[2], 8, c);
  }
  MUST(starsolve_mesh_create(context, 3, rank ? 0 : up * nz, x[0], cells.count, cells.start,
                             cells.nodes, 0, &mesh));
  for (int32_t g = 0; g < 3; g++)
    MUST(starsolve_mesh_add_group(mesh, names[g], 2 + g / 2, groups[g].count, groups[g].start,
                                  groups[g].nodes, 0));
  return mesh;
}

static void bending(const double *x, double *u, void *unused) {
  (void)unused;
  u[0] = -x[0] * x[2], u[2] = x[0] * x[0] / 2;
}

static void stress(const double *x, double *traction, void *unused) {
  (void)unused;
  traction[0] = -x[2];
}

static starsolve_problem *make_bent(body shape) {
  starsolve_mesh *mesh = make_mesh(shape);
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 2, &problem));
  MUST(starsolve_problem_set_material(problem, NULL, (double[]){1, 0}));
  MUST(starsolve_problem_set_dirichlet(problem, "root", 0, NULL, NULL, NULL));
  MUST(starsolve_problem_set_flux(problem, "ends", NULL, stress, NULL));
  starsolve_mesh_destroy(mesh);
  return problem;
}

typedef struct {
  bool is_direct;
  double iterations, error; /* over the norm of u */
} outcome;

/* Destroys the problem. */
static outcome solve(starsolve_problem *problem, const char *options,
                     starsolve_position_callback exact) {
  starsolve_solver *solver = NULL;
  starsolve_space *space = NULL;
  starsolve_vector *u = NULL;
  const char *method = "";
  double size = 0;
  outcome found = {0};
  MUST(starsolve_problem_solve(problem, options, &u));
  MUST(starsolve_problem_get_solver(problem, &solver));
  MUST(starsolve_problem_get_space(problem, &space));
  MUST(starsolve_solver_get_stat_text(solver, "method", &method));
  MUST(starsolve_solver_get_stat(solver, "iterations", &found.iterations));
  MUST(starsolve_space_norm(space, u, exact, NULL, &found.error, NULL));
  MUST(starsolve_space_norm(space, u, NULL, NULL, &size, NULL));
  found.is_direct = strcmp(method, "cholesky") == 0;
  found.error /= size;
  starsolve_vector_destroy(u);
  starsolve_space_destroy(space);
  starsolve_solver_destroy(solver);
  starsolve_problem_destroy(problem);
  return found;
}

static const body plate = {0, 12, 6, 1, 0.01}, finned = {4, 6, 4, 1, 0.01};

static void check_walls(void) {
  const struct {
    const char *name, *options;
    body shape;
    bool is_direct;
    double iterations;
  } cases[] = {{"a plate", "", plate, true, 10},
               {"a plate", "precond=pmg", plate, false, 15},
               {"a thick plate", "", {0, 6, 6, 1, 0.5}, false, 25},
               {"a block with a fin", "precond=pmg", finned, false, 30},
               {"a block with a fin", "precond=pmg blocks=3 precision=mixed", finned, false, 30}};
  for (int32_t k = 0; k < SS_LENGTH(cases); k++) {
    const outcome found = solve(make_bent(cases[k].shape), cases[k].options, bending);
    all_ok(found.is_direct == cases[k].is_direct && found.iterations <= cases[k].iterations &&
               found.error < 1e-7,
           "%s: %s, '%s': %s, %g iterations, error %.1e", device, cases[k].name, cases[k].options,
           found.is_direct ? "factored" : "CG", found.iterations, found.error);
  }
}

/* A uniform load on the plate is far below the forces that rounding its displacement makes. */
static void check_rounding_limit(void) {
  double tips[2] = {0, 0};
  for (int32_t k = 0; k < 2; k++) {
    starsolve_problem *problem = make_bent(plate);
    starsolve_vector *u = NULL;
    MUST(starsolve_problem_set_flux(problem, "ends", NULL, NULL, NULL));
    MUST(starsolve_problem_set_source(problem, NULL, (double[]){0, 0, 1}, NULL, NULL));
    MUST(starsolve_problem_solve(problem, k ? "precond=pmg" : "", &u));
    MUST(starsolve_vector_norm(u, STARSOLVE_NORM_INFINITY, &tips[k]));
    starsolve_vector_destroy(u);
    starsolve_problem_destroy(problem);
  }
  const double beam = 1.5 * pow(plate.fin, 4) / pow(plate.thickness, 2);
  all_ok(fabs(tips[0] / tips[1] - 1) < 1e-8 && fabs(tips[0] / beam - 1) < 0.01,
         "%s: a loaded plate sags by %.9g and %.9g, and a beam by %.9g", device, tips[0], tips[1],
         beam);
}

static void parabola(const double *x, double *u, void *unused) {
  (void)unused;
  u[0] = x[0] * x[0] - x[2] * x[2];
}

static void shear(const double *x, double *u, void *unused) {
  (void)unused;
  u[0] = x[1] * x[1];
}

static void check_layers(void) {
  starsolve_mesh *mesh = make_mesh((body){8, 0, 8, 4, 1e-4});
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_POISSON, 2, &problem));
  MUST(starsolve_problem_set_dirichlet(problem, NULL, 0, NULL, parabola, NULL));
  starsolve_mesh_destroy(mesh);
  const outcome found = solve(problem, "precond=pmg rtol=1e-12", parabola);
  all_ok(found.iterations <= 24 && found.error < 1e-10,
         "%s: a boundary layer: %g iterations, error %.1e", device, found.iterations, found.error);
}

/* With one shear modulus, a flow without divergence does not feel the other Lame parameter. */
static void check_rubber(void) {
  const double ratio = 0.49999;
  starsolve_mesh *mesh = make_mesh((body){5, 0, 5, 1, 1});
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 2, &problem));
  MUST(starsolve_problem_set_material(problem, NULL, (double[]){2.6, 0.3}));
  MUST(starsolve_problem_set_material(problem, "thin", (double[]){2 * (1 + ratio), ratio}));
  MUST(starsolve_problem_set_source(problem, NULL, (double[]){-2, 0, 0}, NULL, NULL));
  MUST(starsolve_problem_set_dirichlet(problem, NULL, 0, NULL, shear, NULL));
  starsolve_mesh_destroy(mesh);
  const outcome found = solve(problem, "precond=pmg", shear);
  all_ok(found.iterations <= 18 && found.error < 1e-6,
         "%s: a layer of rubber: %g iterations, error %.1e", device, found.iterations, found.error);
}

/* Fails allocations all through a solve, on the last rank. */
static void check_allocations(const char *options) {
  const int64_t live = ss_memory_live_count();
  int32_t refusals = 0, faults = 0;
  double reached = 1;
  for (int64_t turn = 1; reached > 0; turn += ranks > 1 ? 53 : 3) {
    starsolve_problem *problem = make_bent((body){1, 2, 1, 1, 0.01});
    starsolve_vector *u = NULL;
    ss_memory_fail_after(rank == ranks - 1 ? turn : 0);
    const starsolve_status status = starsolve_problem_solve(problem, options, &u);
    reached = ss_memory_fail_after(0) <= 0 && rank == ranks - 1;
    ranks_sum(&reached, 1);
    refusals += status == STARSOLVE_ERROR_MEMORY;
    faults += status && status != STARSOLVE_ERROR_MEMORY;
    starsolve_vector_destroy(u);
    starsolve_problem_destroy(problem);
  }
  all_ok(faults == 0 && refusals > 2 && ss_memory_live_count() == live,
         "'%s': %d failed allocations are reported, and %lld leak", options, refusals,
         (long long)(ss_memory_live_count() - live));
}

static void cases(bool on_cores) {
  check_walls();
  check_rounding_limit();
  check_layers();
  check_rubber();
  if (on_cores)
    check_allocations("precond=pmg");
}

int main(void) {
  return run_on_cores_and_gpu(cases);
}
