/* Bad files, bad arrays, bad names, and a lack of memory. */
#ifndef TESTS_MESH_REFUSALS_H
#define TESTS_MESH_REFUSALS_H

#include "tests/mesh/audit.h"
#include "tests/mesh/files.h"

#include <sys/stat.h>

#define OLD "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
#define NEW "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
/* The first element is on line 19. */
#define ELEMENTS(list)                                                                             \
  OLD "$Nodes\n10\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 2 0 0\n6 0 0 1\n7 .5 0 0\n8 .5 .5 0\n"    \
      "9 .6 .6 0\n10 0 .5 0\n$EndNodes\n$Elements\n" list "\n$EndElements\n"

static starsolve_status read_as(starsolve_context *context, const char *text,
                                starsolve_mesh **mesh) {
  const char *path = scratch(".msh");
  FILE *file = rank == 0 ? fopen(path, "w") : NULL;
  if (file) {
    fputs(text, file);
    fclose(file);
  }
  return starsolve_mesh_read(context, path, mesh);
}

static void test_bad_files(starsolve_context *context) {
  const starsolve_status bad = STARSOLVE_ERROR_FORMAT, beyond = STARSOLVE_ERROR_UNSUPPORTED;
  const struct {
    const char *text;
    starsolve_status status;
    const char *words;
  } cases[] = {
      {"", bad, "the file is empty"},
      {"%%MatrixMarket matrix\n1 1 1\n", bad, "not a Gmsh mesh"},
      {"$MeshFormat\n4 0 8\n$EndMeshFormat\n", beyond, ":2: version 4 is not supported"},
      {"$NOD\n0\n$ENDNOD\n", beyond, "version 1"},
      {OLD "$Nodes\n99999999999\n1 0 0 0\n$EndNodes\n", bad,
       ":5: the number of nodes is 99999999999, more than"},
      {NEW "$Elements\n1 99999999999 1 1\n$EndElements\n", bad,
       ":5: the number of elements is 99999999999"},
      {NEW "$Nodes\n1 2 1 1\n0 1 0 1\n1\n0 0 0\n$EndNodes\n", bad,
       "has 1 nodes, but its header says 2"},
      {OLD "$Nodes\n2\n1 0 0 0\n$EndNodes\n", bad, ":7: $EndNodes comes too soon"},
      {OLD "$Nodes\n1\n1 0 0 0\n2 0 0 0\n$EndNodes\n", bad, "holds more than its header says"},
      {OLD "$Nodes\n2\n7 0 0 0\n7 1 0 0\n$EndNodes\n", bad, ":7: there is a node 7 already"},
      {OLD "$Nodes\n1\n1 0 nan 0\n$EndNodes\n", STARSOLVE_ERROR_NOT_FINITE, ":6: the y coordinate"},
      {OLD "$Nodes\n1\n1 0,5 0 0\n$EndNodes\n", bad, "write decimals with a point"},
      {ELEMENTS("1\n8 2 0 1 2 44"), bad, ":19: element 8 has node 44, which is not in $Nodes"},
      {ELEMENTS("1\n8 2 0 1 2 3 4"), bad, ":19: the line should end before \"4\""},
      {ELEMENTS("1\n8 6 0 1 2 3 4 5 6"), beyond, ":19: element 8 has type 6, a prism"},
      {ELEMENTS("1\n8 21 0 1 2 3"), beyond, "of order 3 or more"},
      {NEW "$Elements\n1 1 1 1\n3 1 7 1\n", beyond,
       ":6: a block of elements has type 7, a pyramid"},
      {ELEMENTS("1\n8 1 0 1 2"), bad, "has no triangles"},
      {ELEMENTS("1\n8 2 0 1 2 6"), beyond, "cell 8 leaves the plane"},
      {ELEMENTS("2\n8 4 0 1 2 4 6\n9 5 0 1 2 3 4 5 6 7 8"), beyond,
       "hexahedron 9 and tetrahedron 8"},
      {ELEMENTS("1\n8 3 0 1 2 4 3"), bad, "quadrilateral 8 is tangled"},
      {ELEMENTS("1\n8 9 0 1 2 4 9 8 10"), bad, "triangle 8 is tangled"},
      {ELEMENTS("1\n8 2 0 1 2 5"), bad, "triangle 8 is flat"},
      {ELEMENTS("1\n8 3 0 1 2 3 3"), bad, "quadrilateral 8 has one node at two corners"},
      {ELEMENTS("2\n8 2 0 1 2 3\n9 2 0 1 2 4"), bad, "the cells 8 and 9 are tangled"},
      {ELEMENTS("3\n7 2 0 2 4 1\n8 2 0 2 4 3\n9 2 0 2 4 5"), bad, "7, 8 and 9 share one side"},
      {ELEMENTS("2\n8 9 0 1 2 4 7 9 10\n9 2 0 2 3 4"), bad, "curve their common side differently"}};
  starsolve_mesh *mesh = NULL;
  for (int k = 0; k < SS_LENGTH(cases); k++)
    all_fail(read_as(context, cases[k].text, &mesh), cases[k].status, cases[k].words, "%s",
             cases[k].words);
  all_fail(starsolve_mesh_read(context, scratch(".none"), &mesh), STARSOLVE_ERROR_FILE, ".none",
           "a missing file");

  const ss_group *found[4];
  int32_t count = 0;
  MUST(read_as(context,
               ELEMENTS("5\n5 15 1 3 1\n6 15 1 2 5\n7 1 1 1 1 2\n8 9 1 1 1 2 4 7 8 10\n9 2 1 1 2 3 "
                        "4") "$PhysicalNames\n3\n1 1 \"wall\"\n0 3 \"wall\"\n1 4 "
                             "\"none\"\n$EndPhysicalNames\n",
               &mesh));
  all_ok(is_sound(mesh, 1), "a straight cell beside one of second order");
  all_ok(!ss_mesh_find_groups(mesh, "wall", 0, 2, found, &count) && count == 2 &&
             !ss_mesh_find_groups(mesh, "1", 0, 1, found, &count) && count == 1 &&
             found[0]->dimension == 1,
         "a name may span dimensions, and a number means one");
  const char *const keys[][2] = {{"Wall", "'wall' = 3 (points), 2 (points), 'wall' = 1 (lines)"},
                                 {"", "unknown group"},
                                 {"2", "element 6 is no part of any cell"},
                                 {"none", "is empty"}};
  for (int k = 0; k < SS_LENGTH(keys); k++)
    all_fail(ss_mesh_find_groups(mesh, keys[k][0], 0, 1, found, &count), STARSOLVE_ERROR_ARGUMENT,
             keys[k][1], "the group '%s' is refused", keys[k][0]);
  starsolve_mesh_destroy(mesh);
}

/* Only its last line end can be taken from a file. */
static void test_cut_files(starsolve_context *context) {
  const sample *s = make_sample((recipe){"", 2, 1, 0, 3});
  for (int k = 0; k < SS_LENGTH(dialects); k += 2) {
    const char *path = write_sample(s, dialects[k], 3);
    struct stat about = {0};
    bool refused = stat(path, &about) == 0;
    for (off_t length = about.st_size - 2; length >= 0 && refused; length -= 3) {
      starsolve_mesh *mesh = NULL;
      refused = truncate(path, length) == 0 && starsolve_mesh_read(context, path, &mesh) && !mesh &&
                strstr(starsolve_error_detail(), path) &&
                (length < 20 || strstr(starsolve_error_detail(), "cut off"));
    }
    if (!tap_ok(refused, "%s: a file that is cut off anywhere", dialects[k].name))
      tap_note("%s", starsolve_error_detail());
  }
}

static void test_bad_arguments(starsolve_context *context) {
  const starsolve_status bad = STARSOLVE_ERROR_ARGUMENT;
  const int last = rank == ranks - 1, nodes = 4 * last;
  const double x[] = {0, 0, 1, 0, 1, 1, 0, 1}, wild[] = {0, 0, 1, 0, 1, NAN, 0, 1};
  const int32_t square[] = {0, 1, 2, 3, 0, 1, 2, 3}, one[] = {0, 4}, two[] = {0, 4, 8},
                pair[] = {0, 2};
  starsolve_mesh *mesh = NULL, *fine = NULL;
#define CREATE(d, points, cells, start, corners)                                                   \
  starsolve_mesh_create(context, d, nodes, points, (int64_t)(cells)*last, start, corners, 0, &mesh)
  all_fail(CREATE(1, x, 1, one, square), bad, "dimension 2 or 3, not 1", "a bad dimension");
  all_fail(CREATE(2, wild, 1, one, square), STARSOLVE_ERROR_NOT_FINITE, "node 2", "NaN");
  all_fail(CREATE(2, NULL, 1, one, square), bad, "coordinates is NULL", "no coordinates");
  all_fail(CREATE(2, x, 0, NULL, NULL), bad, "has no triangles", "no cells");
  all_fail(CREATE(2, x, 1, two + 1, square), bad, "must begin with 0, not 4", "a bad start");
  all_fail(CREATE(2, x, 1, pair, square), STARSOLVE_ERROR_UNSUPPORTED, "cell 0 has 2 nodes",
           "a line");
  all_fail(CREATE(2, x, 1, one, ((int32_t[]){1, 2, 3, 4})), bad,
           "cell 0 has node 4, but the nodes are 0 to 3", "a node out of range");
  all_fail(CREATE(2, x, 2, two, square), bad, "1 has the corners of an earlier cell",
           "a cell twice");
  MUST(CREATE(2, x, 1, one, square));
  all_fail(starsolve_mesh_add_group(mesh, "a", 1, last, pair, pair, 0), bad, "is not an edge",
           "a diagonal for an edge");
  MUST(starsolve_mesh_add_group(mesh, "a", 1, 1, pair, square, 0));
  all_fail(starsolve_mesh_add_group(mesh, "a", 1, 1, pair, square, 0), bad, "'a' already",
           "a name twice");
  int64_t members = 0;
  all_ok(!starsolve_mesh_get_group(mesh, 0, NULL, NULL, NULL, &members) && members == 1 &&
             starsolve_mesh_get_group(mesh, 1, NULL, NULL, NULL, NULL),
         "a refused group leaves no trace, and a member counts once");
  all_fail(starsolve_mesh_create_refined(mesh, -1, &fine), bad, "-1 times", "negative refinement");
  all_fail(starsolve_mesh_create_refined(mesh, 30, &fine), STARSOLVE_ERROR_MEMORY,
           "cells on one rank", "endless refinement");
  starsolve_mesh_destroy(mesh);
  const char *const names[] = {"cube:3",    "box",         "box:0",        "box:2x",
                               "kershaw:6", "kershaw:6:0", "kershaw:6:nan"};
  for (int k = 0; k < SS_LENGTH(names); k++)
    all_fail(starsolve_mesh_create_model(context, last ? names[k] : "box:2", &mesh), bad, names[k],
             "%s is no mesh", names[k]);
  all_fail(starsolve_mesh_create_model(context, "box:99999999999999999999", &mesh),
           STARSOLVE_ERROR_MEMORY, "cells on one rank", "a vast box");
}

/* Every way to make or to write a mesh. */
static starsolve_status do_everything(starsolve_context *context, const sample *s) {
  starsolve_mesh *meshes[4] = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(starsolve_mesh_create_model(context, "box:2", &meshes[0]));
  SS_TRY(starsolve_mesh_read(context, scratch(".msh"), &meshes[1]));
  SS_TRY(create_from_arrays(context, s, &meshes[2]));
  SS_TRY(starsolve_mesh_create_refined(meshes[1], 1, &meshes[3]));
  SS_TRY(starsolve_mesh_write(meshes[3], "/dev/null"));
done:
  for (int k = 0; k < SS_LENGTH(meshes); k++)
    starsolve_mesh_destroy(meshes[k]);
  return status;
}

static void test_no_memory(starsolve_context *context) {
  const sample *s = make_sample((recipe){"", 2, 2, 2, 3});
  const int64_t live = ss_memory_live_count();
  write_sample(s, dialects[4], 0);
  bool sound = true;
  double found[3] = {0};
  int64_t turn = 1;
  /* On several ranks it takes a sample, since each try makes them meet hundreds of times. */
  for (; found[0] == 0; turn += ranks > 1 && !getenv("STARSOLVE_TEST_SWEEP") ? 23 : 1) {
    ss_memory_fail_after(rank == turn % ranks ? turn / ranks + 1 : 0);
    const starsolve_status status = do_everything(context, s);
    found[0] = ss_memory_fail_after(0) > 0 && rank == 0;
    found[1] = status == STARSOLVE_ERROR_MEMORY;
    found[2] = status == STARSOLVE_SUCCESS;
    ranks_sum(found, 3);
    sound &= HOLDS(found[1] == ranks || found[2] == ranks) && HOLDS(ss_memory_live_count() == live);
  }
  all_ok(sound && turn > 100,
         "an allocation that fails gives all ranks a status, and leaks nothing");
}

#endif
