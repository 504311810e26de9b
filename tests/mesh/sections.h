/* Periodic links and partitions, in each of Gmsh's formats. */
#ifndef TESTS_MESH_SECTIONS_H
#define TESTS_MESH_SECTIONS_H

#include "tests/mesh/audit.h"
#include "tests/mesh/files.h"

#include <starsolve/space.h>

static bool refuses(starsolve_status status, const char *words) {
  return status == STARSOLVE_ERROR_UNSUPPORTED && strstr(starsolve_error_detail(), words);
}

/* `links` copies of a link from the origin to itself. Version 2 has them as text in any file. */
static const char *write_periodic(const sample *s, dialect as, int links) {
  const char *path = write_sample(s, as, 0);
  if (rank != 0)
    return path;
  as.size = as.version == 2 ? 0 : as.size;
  const writer w = {fopen(path, "ab"), as};
  fputs("$Periodic\n", w.file);
  PUT(&w, "s.", links);
  for (int k = 0; k < links; k++) {
    PUT(&w, as.version == 2 ? "iii." : "iii.s.", 0, ORIGIN, ORIGIN, 0);
    PUT(&w, "s.ss.", 1, tag_of(0), tag_of(0));
  }
  end_section(&w, "Periodic");
  fclose(w.file);
  return path;
}

static void test_periodic(starsolve_context *context) {
  const sample *s = make_sample(recipes[0]);
  for (int k = 0; k < SS_LENGTH(dialects); k++) {
    bool right = true;
    for (int links = 0; links < 2; links++) {
      starsolve_mesh *mesh = NULL, *fine = NULL;
      starsolve_space *space = NULL;
      MUST(starsolve_mesh_read(context, write_periodic(s, dialects[k], links), &mesh));
      MUST(starsolve_mesh_create_refined(mesh, 1, &fine));
      right &= is_sample(mesh, s, 0);
      const starsolve_status status = starsolve_space_create(fine, 1, 1, &space);
      right &= HOLDS(links ? refuses(status, "periodic sides") : !status);
      starsolve_space_destroy(space);
      starsolve_mesh_destroy(fine);
      starsolve_mesh_destroy(mesh);
    }
    all_ok(right, "%s: a mesh with periodic links is read, but has no space", dialects[k].name);
  }
}

static void test_partitions(starsolve_context *context) {
  const sample *s = make_sample(recipes[0]);
  for (int k = 0; k < SS_LENGTH(dialects); k++) {
    dialect as = dialects[k];
    starsolve_mesh *mesh = NULL;
    as.partitions = 2;
    MUST(starsolve_mesh_read(context, write_sample(s, as, 0), &mesh));
    all_ok(is_sample(mesh, s, 0), "%s: a whole mesh in two partitions", as.name);
    starsolve_mesh_destroy(mesh);
    as.partitions = 1;
    all_ok(refuses(starsolve_mesh_read(context, write_sample(s, as, 0), &mesh),
                   "partition 2, as in one file of a split mesh"),
           "%s: one file of a split mesh", as.name);
  }
}

#endif
