/* A steel bracket, bolted to a wall and loaded on its top: from a Gmsh mesh to a file for ParaView.
 * It runs on a GPU if there is one and the problem repays it.
 *
 *   bracket examples/bracket.msh bracket.vtu */
#include <starsolve.h>
#include <starsolve/problem.h>
#include <stdio.h>

int main(int argc, char **argv) {
  const double steel[] = {210e9, 0.3};   /* Young's modulus in pascals, and Poisson's ratio */
  const double weight[] = {0, -77e3, 0}; /* newtons in a cubic metre */
  double sag = 0;
  starsolve_context *context = NULL;
  starsolve_mesh *mesh = NULL;
  starsolve_problem *problem = NULL;
  starsolve_space *space = NULL;
  starsolve_vector *u = NULL;
  if (argc != 3) {
    fprintf(stderr, "usage: %s MESH OUTPUT\n", argv[0]);
    return 2;
  }

  const int failed =
      starsolve_context_create(NULL, &context) || starsolve_mesh_read(context, argv[1], &mesh) ||
      starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 4, &problem) ||
      starsolve_problem_set_material(problem, NULL, steel) ||
      starsolve_problem_set_dirichlet(problem, "wall", STARSOLVE_ALL_COMPONENTS, NULL, NULL,
                                      NULL) ||
      starsolve_problem_set_pressure(problem, "top", 2e6) ||
      starsolve_problem_set_source(problem, NULL, weight, NULL, NULL) ||
      starsolve_problem_solve(problem, NULL, &u) || starsolve_problem_get_space(problem, &space) ||
      starsolve_space_write(space, u, "displacement", argv[2]) ||
      starsolve_vector_norm(u, STARSOLVE_NORM_INFINITY, &sag);
  if (failed)
    fprintf(stderr, "%s\n", starsolve_error_detail());
  else
    printf("the tip sags by %.4f mm\n", 1e3 * sag);
  starsolve_vector_destroy(u);
  starsolve_space_destroy(space);
  starsolve_problem_destroy(problem);
  starsolve_mesh_destroy(mesh);
  starsolve_context_destroy(context);
  return failed;
}
