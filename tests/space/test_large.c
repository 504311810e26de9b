/* The set-up on a mesh that is large enough for its loops to run on all cores: counts against the
 * lattice's, loads against the volume, and entries against the matrix-free operator. */
#include "src/base/memory.h"
#include "src/mesh/mesh.h"
#include "src/operator/plan/plan.h"
#include "tests/space/grid.h"

enum { SIDE = 24 };

/* Given again as arrays, and shuffled, a refined grid's cells have to be matched and ordered. */
static starsolve_mesh *make_mesh(starsolve_context *context) {
  starsolve_mesh *coarse = grid_create(context, TETRAHEDRA, SIDE / 4, 0), *fine = NULL,
                 *mesh = NULL;
  MUST(starsolve_mesh_create_refined(coarse, 2, &fine));
  const ss_cells *cells = &fine->cells[0];
  int32_t *order = NULL, *start = NULL, *nodes = NULL;
  double(*x)[3] = NULL;
  MUST(SS_NEW_ZEROED(order, cells->count));
  MUST(SS_NEW_ZEROED(start, cells->count + 1));
  MUST(SS_NEW(nodes, 4 * cells->count));
  MUST(SS_NEW_ZEROED(x, fine->vertex_bound));
  for (int32_t cell = 0; cell < cells->count; cell++)
    order[cell] = cell;
  shuffle(order, (int)cells->count);
  for (int64_t k = 0; k < 4 * cells->count; k++) {
    const int64_t from = 4 * (int64_t)order[k / 4] + k % 4;
    start[k / 4 + 1] = (int32_t)k + 1;
    nodes[k] = (int32_t)cells->vertices[from];
    memcpy(x[nodes[k]], cells->coordinates + 3 * from, sizeof *x);
  }
  MUST(starsolve_mesh_create(context, 3, fine->vertex_bound, x[0], cells->count, start, nodes, 0,
                             &mesh));
  ss_free(order), ss_free(start), ss_free(nodes), ss_free(x);
  starsolve_mesh_destroy(coarse);
  starsolve_mesh_destroy(fine);
  return mesh;
}

static double stat_of(const starsolve_mesh *mesh, const char *name) {
  double value = NAN;
  MUST(starsolve_mesh_get_stat(mesh, name, &value));
  return value;
}

static void rough(const double *x, double *u, void *unused) {
  (void)unused;
  u[0] = sin(1e3 * x[0] + 317 * x[1] * x[2]);
}

/* The largest entry of x - y, which replaces x. */
static double distance(starsolve_vector *x, const starsolve_vector *y) {
  double norm = NAN;
  MUST(starsolve_vector_axpy(x, -1, 0, y));
  MUST(starsolve_vector_norm(x, STARSOLVE_NORM_INFINITY, &norm));
  return norm;
}

/* Whether a kernel's geometry, its last input, has a copy on the host. */
static bool keeps_geometry(const starsolve_matrix *op) {
  const ss_cell_set *set = ((const ss_operator *)op->state)->latest->sets;
  return set->arrays[set->loop.backend->kernel.input_count - 1].allocation;
}

static void check_system(starsolve_problem *problem, const starsolve_space *space, bool on_gpu) {
  starsolve_matrix *op = NULL, *sparse = NULL;
  starsolve_vector *b = NULL, *x = NULL, *y = NULL;
  double sum = NAN;
  MUST(starsolve_problem_get_system(problem, &op, &b, &y));
  if (on_gpu && ss_runtime_machine()->devices == 1)
    tap_ok(!keeps_geometry(op), "stored geometry is on the GPU alone");
  MUST(starsolve_vector_fill(y, 1, 0));
  MUST(starsolve_vector_dot(b, y, &sum));
  /* The fixed vertex at the origin has -1 / 20 of the volume of each of its 6 cells. */
  tap_ok(fabs(sum - 1 - 0.05 / pow(SIDE, 3)) < 1e-12, "the loads add up to %.15g", sum);
  MUST(starsolve_operator_assemble(op, &sparse));
  MUST(starsolve_space_interpolate(space, rough, NULL, &x));
  MUST(starsolve_matrix_apply(op, x, b));
  MUST(starsolve_matrix_apply(sparse, x, y));
  tap_ok(distance(b, y) < 1e-13, "the assembled matrix is the operator");
  MUST(starsolve_matrix_get_diagonal(op, b));
  MUST(starsolve_matrix_get_diagonal(sparse, y));
  tap_ok(distance(b, y) < 1e-14, "and has its diagonal");
  starsolve_vector_destroy(b), starsolve_vector_destroy(x), starsolve_vector_destroy(y);
  starsolve_matrix_destroy(op), starsolve_matrix_destroy(sparse);
}

static void check_all(starsolve_context *context, bool on_gpu) {
  starsolve_mesh *mesh = make_mesh(context);
  starsolve_problem *problem = NULL;
  starsolve_space *space = NULL;
  int64_t nodes = 0;
  tap_ok(stat_of(mesh, "cells") == 6 * pow(SIDE, 3) &&
             stat_of(mesh, "boundary_sides") == 12 * pow(SIDE, 2) &&
             fabs(stat_of(mesh, "measure") - 1) < 1e-13 && stat_of(mesh, "max.z") == 1,
         "the mesh has the cube's cells, boundary and volume");
  const int64_t *vertex = mesh->cells[0].vertices;
  for (const double *x = mesh->cells[0].coordinates; x[0] + x[1] + x[2] > 0; x += 3)
    vertex++;
  MUST(
      starsolve_mesh_add_group(mesh, "origin", 0, 1, (int64_t[]){0, 1}, vertex, STARSOLVE_INDEX64));
  MUST(starsolve_problem_create(mesh, STARSOLVE_POISSON, 2, &problem));
  MUST(starsolve_problem_get_space(problem, &space));
  MUST(starsolve_space_get_shape(space, NULL, NULL, &nodes, NULL));
  tap_ok((double)nodes == pow(2 * SIDE + 1, 3), "the space has the lattice's nodes");
  MUST(starsolve_problem_set_source(problem, NULL, (double[]){1}, NULL, NULL));
  MUST(starsolve_problem_set_dirichlet(problem, "origin", 0, NULL, NULL, NULL));
  check_system(problem, space, on_gpu);
  starsolve_space_destroy(space);
  starsolve_problem_destroy(problem);
  starsolve_mesh_destroy(mesh);
}

int main(void) {
  starsolve_context *first = ranks_context(NULL);
  double gpus = 0;
  MUST(starsolve_context_get_stat(first, "workers.cuda", &gpus));
  for (int32_t on_gpu = 0; on_gpu <= (gpus > 0); on_gpu++) {
    starsolve_context *context =
        ranks_context(on_gpu ? "device=cuda geometry=stored" : "device=cpu kernel=interpreted");
    check_all(context, on_gpu);
    starsolve_context_destroy(context);
  }
  if (gpus == 0)
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(first);
  return tap_finish();
}
