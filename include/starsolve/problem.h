/* Boundary value problems on a mesh. Every call but destroy and get_space is collective. */
#ifndef STARSOLVE_PROBLEM_H
#define STARSOLVE_PROBLEM_H

#include <starsolve/space.h>

/** An equation, a space, and the data given so far. */
typedef struct starsolve_problem starsolve_problem;

typedef enum starsolve_equation {
  /** -div(k grad u) = f. The material is k, or 1 if none is given. */
  STARSOLVE_POISSON = 1,
  /** -div stress(u) = f for small strains, with a component for each axis; plane strain in 2D. The
   * material is Young's modulus and Poisson's ratio, or 1 and 0.3 if none is given. */
  STARSOLVE_ELASTICITY = 2
} starsolve_equation;

/** Components of the solution; combine them with |. */
enum starsolve_components {
  STARSOLVE_ALL_COMPONENTS = 0,
  STARSOLVE_COMPONENT_X = 1 << 0,
  STARSOLVE_COMPONENT_Y = 1 << 1,
  STARSOLVE_COMPONENT_Z = 1 << 2
};

/** Creates a problem in a space of `degree`, with no source and no flux through the boundary. */
STARSOLVE_API starsolve_status starsolve_problem_create(const starsolve_mesh *mesh,
                                                        starsolve_equation equation, int64_t degree,
                                                        starsolve_problem **problem);

/** Destroys the problem. What it has given out stays valid. */
STARSOLVE_API starsolve_status starsolve_problem_destroy(starsolve_problem *problem);

/** Gives a reference to the space of the solution. */
STARSOLVE_API starsolve_status starsolve_problem_get_space(const starsolve_problem *problem,
                                                           starsolve_space **space);

/* Data.
 * - `group` is the name or the number of one of the mesh's groups. NULL is the whole mesh for a
 *   material or a source, and its whole boundary for the rest.
 * - Data are the host array `values`, with a number for each component, or else `function`, which
 *   is called with `user` whenever the system is built. With neither they are zero.
 * - Where two calls of one kind meet, the later one holds. A Dirichlet value overrides a flux. */

/** The material's one or two numbers, on a group of cells. Once any is given, a system is built
 * only if every cell has one. */
STARSOLVE_API starsolve_status starsolve_problem_set_material(starsolve_problem *problem,
                                                              const char *group,
                                                              const double *values);

/** f, on a group of cells. */
STARSOLVE_API starsolve_status starsolve_problem_set_source(starsolve_problem *problem,
                                                            const char *group, const double *values,
                                                            starsolve_position_callback function,
                                                            void *user);

/** k grad u . n, or the traction stress(u) n, on a group of faces with the outward normal n. */
STARSOLVE_API starsolve_status starsolve_problem_set_flux(starsolve_problem *problem,
                                                          const char *group, const double *values,
                                                          starsolve_position_callback function,
                                                          void *user);

/** A pressure on a group of faces of an elastic body: the traction -pressure n, beside any other.
 */
STARSOLVE_API starsolve_status starsolve_problem_set_pressure(starsolve_problem *problem,
                                                              const char *group, double pressure);

/** The value of some `components` of u, on a group of any dimension; cells only if no other
 * group has that name or number. The numbers given for the other components are ignored. */
STARSOLVE_API starsolve_status starsolve_problem_set_dirichlet(
    starsolve_problem *problem, const char *group, uint32_t components, const double *values,
    starsolve_position_callback function, void *user);

/** Gives references to a positive definite operator A, a right-hand side b, and a vector g that
 * has the Dirichlet values and zeros. The solution is u = g + x, where A x = b. Any output may be
 * NULL. They do not follow later changes to the problem.
 *
 * It refuses a problem whose Dirichlet values leave some part of the mesh free to shift or to
 * turn, as do the calls below. */
STARSOLVE_API starsolve_status starsolve_problem_get_system(starsolve_problem *problem,
                                                            starsolve_matrix **matrix,
                                                            starsolve_vector **b,
                                                            starsolve_vector **g);

/** Gives a reference to the solver of that matrix which starsolve_problem_solve() uses, for its
 * options, its monitor and its statistics. Unless the context's options say otherwise it is CG with
 * precond=pmg, or Cholesky where thin or nearly incompressible cells make that faster; for a direct
 * method or precond=amg the matrix is assembled. A change between the two forms, a material, or
 * Dirichlet values in a new place bring a new solver, which takes over the options and the monitor.
 */
STARSOLVE_API starsolve_status starsolve_problem_get_solver(starsolve_problem *problem,
                                                            starsolve_solver **solver);

/** Solves the problem and creates u. `options` is NULL, or changes those of the solver. */
STARSOLVE_API starsolve_status starsolve_problem_solve(starsolve_problem *problem,
                                                       const char *options, starsolve_vector **u);

#endif
