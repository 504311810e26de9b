/* Meshes from arrays, files and models; their refinement, their order and their output. */
#include "tests/mesh/output.h"
#include "tests/mesh/refusals.h"
#include "tests/mesh/sections.h"

#include "src/mesh/incidence.h"

static void test_shape(starsolve_context *context, int number) {
  const sample *s = make_sample(recipes[number]);
  const int times = s->cells < 20 ? 2 : 1;
  starsolve_mesh *mesh = NULL, *fine = NULL;
  MUST(create_from_arrays(context, s, &mesh));
  all_ok(is_sample(mesh, s, 0), "%s: from arrays", s->of.name);
  MUST(starsolve_mesh_create_refined(mesh, times, &fine));
  all_ok(is_sample(fine, s, times), "%s: refined", s->of.name);
  bool right = writes_field(mesh, 1, false);
  right &= writes_field(mesh, s->curved ? 4 : 3, true);
  all_ok(right, "%s: fields in VTU and PVTU", s->of.name);
  starsolve_mesh_destroy(mesh);
  starsolve_mesh_destroy(fine);
  right = true;
  for (int k = number % ranks; k < SS_LENGTH(dialects); k += ranks) {
    /* With that much filler the nodes straddle the end of the reader's buffer. */
    const int filler = number == 0 ? (1 << 20) - 2001 : 300;
    MUST(starsolve_mesh_read(context, write_sample(s, dialects[k], filler), &mesh));
    right &= holds(is_sample(mesh, s, 0), dialects[k].name, __LINE__);
    starsolve_mesh_destroy(mesh);
  }
  all_ok(right, "%s: from files", s->of.name);
}

/* The share of this rank's inner sides that lie between 8 even runs of its cells. */
static double cut_share(const starsolve_mesh *mesh) {
  const int64_t cells = ss_mesh_own_cells(mesh);
  int32_t *neighbours = NULL;
  double inner = 0, cut = 0;
  MUST(ss_mesh_find_neighbours(mesh, &neighbours));
  for (int64_t k = 0; k < cells * SS_MOST_SIDES; k++) {
    inner += neighbours[k] >= 0;
    cut +=
        neighbours[k] >= 0 && 8 * (int64_t)neighbours[k] / cells != 8 * (k / SS_MOST_SIDES) / cells;
  }
  ss_free(neighbours);
  return cut / inner;
}

/* A square's cells, given in a random order, in which 7 sides of 8 would be cut. */
static void test_order(starsolve_context *context) {
  enum { SIDE = 60, CELLS = SIDE * SIDE, NODES = (SIDE + 1) * (SIDE + 1) };
  static int order[CELLS];
  static int64_t start[CELLS + 1], corners[CELLS][4];
  static double x[NODES][2];
  for (int k = 0; k < NODES; k++)
    x[k][0] = k % (SIDE + 1), x[k][1] = (k - x[k][0]) / (SIDE + 1);
  for (int k = 0; k < CELLS; k++)
    order[k] = k + k / SIDE;
  shuffle(order, CELLS);
  for (int k = 0; k < CELLS; k++) {
    start[k + 1] = start[k] + 4;
    memcpy(corners[k],
           (int64_t[]){order[k], order[k] + 1, order[k] + SIDE + 2, order[k] + SIDE + 1},
           sizeof corners[k]);
  }
  starsolve_mesh *mesh = NULL;
  MUST(starsolve_mesh_create(context, 2, rank ? 0 : NODES, x[0], rank ? 0 : CELLS, start, corners,
                             STARSOLVE_INDEX64, &mesh));
  all_ok(fabs(stat_of(mesh, "cells.own") * ranks / CELLS - 1) < 0.03, "the ranks have even shares");
  all_ok(cut_share(mesh) < 0.05 * sqrt(ranks), "runs of cells are compact");
  starsolve_mesh_destroy(mesh);
}

static void test_models(starsolve_context *context) {
  const struct {
    const char *name;
    double side;
  } models[] = {{"box:1", 1}, {"box:11", 11}, {"kershaw:5:0.05", 5}, {"kershaw:6:0.3", 6}};
  for (int k = 0; k < SS_LENGTH(models); k++) {
    const double n = models[k].side;
    starsolve_mesh *mesh = NULL;
    MUST(starsolve_mesh_create_model(context, models[k].name, &mesh));
    bool right = is_sound(mesh, 1) && HOLDS(stat_of(mesh, "cells") == n * n * n);
    right &= HOLDS(fabs(stat_of(mesh, "cells.own") - n * n * n / ranks) < 1);
    right &= HOLDS(is_near(integrate(mesh, group_of(mesh, "domain"), MEASURE), 1));
    right &= HOLDS(is_near(integrate(mesh, group_of(mesh, "right"), NORMAL_X), 1));
    for (int side = 0; side < 6; side++) /* x . n is 0 or 1 */
      right &= HOLDS(is_near(3 * integrate(mesh, &mesh->groups[side], MEASURE), side % 2));
    /* Where y and z were 1/2, Kershaw's mesh zigzags between epsilon / 2 and 1 - epsilon / 2. */
    for (int64_t at = 0; at < 8 * mesh->cells[0].count && n == 6; at++) {
      static const double middle[] = {0.15, 0.15, 0.85, 0.5, 0.15, 0.85, 0.85};
      const int64_t vertex = mesh->cells[0].vertices[at];
      right &= vertex / 7 % 7 != 3 ||
               HOLDS(is_near(mesh->cells[0].coordinates[3 * at + 1], middle[vertex % 7]));
      right &= vertex / 49 != 3 ||
               HOLDS(is_near(mesh->cells[0].coordinates[3 * at + 2], middle[vertex % 7]));
    }
    all_ok(right, "%s", models[k].name);
    starsolve_mesh_destroy(mesh);
  }
}

/* $STARSOLVE_TEST_DATA/SOURCES.tsv has a row for each file, and a column mesh_measure. */
static void test_data(starsolve_context *context) {
  const char *folder = getenv("STARSOLVE_TEST_DATA");
  char path[1024];
  snprintf(path, sizeof path, "%s/SOURCES.tsv", folder ? folder : "/nonexistent");
  char *table = read_text(path), *rest = table;
  const char *header = strsep(&rest, "\n"), *title = strstr(header, "mesh_measure");
  int column = 0;
  for (const char *at = header; title && at < title; at++)
    column += *at == '\t';
  if (!title && rank == 0)
    tap_skip("meshes from the wild",
             "STARSOLVE_TEST_DATA does not name a folder with a SOURCES.tsv");
  while (title && rest) {
    char *row = strsep(&rest, "\n");
    const char *file = row, *field = NULL;
    for (int k = 0; k <= column; k++)
      field = strsep(&row, "\t");
    if (!field || !*field)
      continue;
    starsolve_mesh *mesh = NULL;
    snprintf(path, sizeof path, "%s/%s", folder, file);
    MUST(starsolve_mesh_read(context, path, &mesh));
    bool right = is_sound(mesh, strtod(field, NULL));
    for (int32_t index = 0; index < mesh->group_count; index++)
      right &= HOLDS(mesh->groups[index].total > 0 && mesh->groups[index].orphans == 0);
    all_ok(right, "%s has the measure %s", file, field);
    starsolve_mesh_destroy(mesh);
  }
  free(table);
}

int main(void) {
  ranks_begin();
  starsolve_context *context = ranks_context("device=cpu");
  for (int number = 0; number < SS_LENGTH(recipes); number++)
    test_shape(context, number);
  test_order(context);
  test_models(context);
  test_data(context);
  test_periodic(context);
  test_partitions(context);
  test_node_order();
  test_failed_output(context);
  test_bad_files(context);
  if (ranks == 1)
    test_cut_files(context);
  test_bad_arguments(context);
  test_no_memory(context);
  if (rank == 0)
    remove(scratch(".msh"));
  starsolve_context_destroy(context);
  return ranks_finish();
}
