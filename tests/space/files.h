/* Real meshes. Each prints its errors, which test_ranks.sh compares between numbers of ranks. */
#ifndef TESTS_SPACE_FILES_H
#define TESTS_SPACE_FILES_H

#include "tests/space/accuracy.h"

#include <glob.h>

static inline double mesh_stat(const starsolve_mesh *mesh, const char *name) {
  double value = NAN;
  MUST(starsolve_mesh_get_stat(mesh, name, &value));
  return value;
}

static inline wave wave_across(const starsolve_mesh *mesh) {
  wave w = {1, {2.9, -2.3, 0}, 0.4};
  w.waves[0] /= mesh_stat(mesh, "max.x") - mesh_stat(mesh, "min.x");
  w.waves[1] /= mesh_stat(mesh, "max.y") - mesh_stat(mesh, "min.y");
  if (mesh_stat(mesh, "dimension") == 3)
    w.waves[2] = 2.6 / (mesh_stat(mesh, "max.z") - mesh_stat(mesh, "min.z"));
  return w;
}

/* Each degree must cut the error to a quarter. Without `sweep`, only small problems are solved. */
static inline void test_file(starsolve_context *context, const char *path, bool sweep) {
  const char *name = strrchr(path, '/') + 1;
  starsolve_mesh *mesh = NULL;
  MUST(starsolve_mesh_read(context, path, &mesh));
  wave w = wave_across(mesh);
  const double scale = sqrt(mesh_stat(mesh, "measure"));
  double before = 1.2;
  for (int degree = 1; degree <= 4; degree++) {
    if (!sweep && mesh_stat(mesh, "vertices") * pow(degree, mesh_stat(mesh, "dimension")) > 4000)
      break;
    starsolve_problem *problem = wave_problem(mesh, &w, degree);
    MUST(starsolve_problem_set_dirichlet(problem, NULL, 0, NULL, wave_values, &w));
    const double error = solve_and_compare(problem, wave_with_slopes, &w).l2 / scale;
    all_ok(error < before / 4, "%s at degree %d has the error %.9e", name, degree, error);
    before = error;
  }
  starsolve_mesh_destroy(mesh);
}

static inline glob_t find_files(void) {
  const char *data = getenv("STARSOLVE_TEST_DATA");
  char pattern[4096];
  glob_t found = {0};
  snprintf(pattern, sizeof pattern, "%s/meshes/*.msh", data ? data : "");
  if ((!data || glob(pattern, 0, NULL, &found)) && rank == 0)
    tap_skip("real meshes", "STARSOLVE_TEST_DATA has none");
  return found;
}

#endif
