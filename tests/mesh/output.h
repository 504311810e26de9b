/* VTU files, decoded again. */
#ifndef TESTS_MESH_OUTPUT_H
#define TESTS_MESH_OUTPUT_H

#include "src/io/vtu/piece.h"
#include "tests/mesh/audit.h"
#include "tests/mesh/files.h"

#include <sys/stat.h>

/* The caller frees it. */
static char *read_text(const char *path) {
  struct stat about = {0};
  FILE *file = stat(path, &about) ? NULL : fopen(path, "rb");
  char *text = calloc((size_t)about.st_size + 1, 1);
  if (file) {
    text[fread(text, 1, (size_t)about.st_size, file)] = 0;
    fclose(file);
  }
  return text;
}

/* The array's words of 8 bytes, after the first, which is their count. The caller frees them. */
typedef union {
  int64_t integer;
  double real;
} word;

static word *decode(const char *text, const char *name) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const char *at = strstr(text, name);
  at = at ? strchr(at, '>') + 1 : "";
  const size_t length = strspn(at, digits);
  word *words = calloc(length / 8 + 2, sizeof *words);
  unsigned char *next = (unsigned char *)words;
  for (uint32_t k = 0, bits = 0; k < length; k++) {
    bits = bits << 6 | (uint32_t)(strchr(digits, at[k]) - digits);
    if (k % 4)
      *next++ = (unsigned char)(bits >> (6 - k % 4 * 2));
  }
  words[0].integer =
      words[0].integer == next - (unsigned char *)(words + 1) ? words[0].integer / 8 : -1;
  return words;
}

/* A polynomial that a space holds exactly, if its degree is `power` times the geometry's. */
static double field_at(const double *x, int power) {
  return pow(0.5 + x[0] - 2 * x[1] + x[2] / 2, power);
}

/* Gives each cell its own points, and sets the field (f, -f) there. */
static void sample_field(const starsolve_mesh *mesh, int32_t list, ss_vtu_fields *fields,
                         int32_t *numbers, double *values) {
  const ss_cells *cells = &mesh->cells[list];
  const int64_t d = mesh->dimension, nodes = ss_shape_nodes(cells->shape, fields->degree);
  double positions[3 * 216], weights[27];
  starsolve_basis *basis = NULL;
  MUST(starsolve_basis_create_lagrange(mesh->context, cells->shape, fields->degree, STARSOLVE_GAUSS,
                                       1, &basis));
  MUST(starsolve_basis_get_positions(basis, positions, NULL));
  starsolve_basis_destroy(basis);
  fields->nodes[list] = numbers + fields->points;
  for (int64_t node = 0; node < nodes; node++) {
    double *u = positions + node * d;
    for (int axis = 0; axis < d && !ss_shape_is_simplex(cells->shape); axis++)
      u[axis] = (1 + u[axis]) / 2;
    ss_shape_evaluate(cells->shape, mesh->degree, u, weights, NULL);
    for (int64_t cell = 0; cell < cells->count; cell++) {
      const int64_t point = fields->points + cell * nodes + node;
      double x[3] = {0};
      for (int64_t k = 0; k < cells->nodes * d; k++)
        x[k % d] += weights[k / d] * cells->coordinates[cell * cells->nodes * d + k];
      numbers[point] = (int32_t)point;
      values[2 * point] = field_at(x, fields->degree / mesh->degree);
      values[2 * point + 1] = -values[2 * point];
    }
  }
  fields->points += cells->count * nodes;
}

/* Also that the cells use every point, and, if straight, have an even step along their first edge.
 */
static bool holds_field(const char *text, const starsolve_mesh *mesh, int degree, double cells) {
  word *x = decode(text, "\"Points\""), *u = decode(text, "Name=\"u&#60;v\"");
  word *used = decode(text, "\"connectivity\""), *ends = decode(text, "\"offsets\"");
  bool right = HOLDS(x->integer == u->integer && (double)ends->integer == cells);
  right = right && HOLDS(ends->integer == 0 || ends[ends->integer].integer == used->integer);
  int64_t largest = -1;
  for (int64_t k = 1; k <= used->integer && right; k++) {
    const int64_t at = 1 + 3 * used[k].integer;
    const double f =
        field_at((double[]){x[at].real, x[at + 1].real, x[at + 2].real}, degree / mesh->degree);
    right = HOLDS(is_near(u[at].real, f) && is_near(u[at + 1].real, -f) && u[at + 2].real == 0);
    largest = SS_MAX(largest, used[k].integer);
  }
  right = right && HOLDS(3 * (largest + 1) == x->integer);
  if (right && cells > 0 && mesh->degree == 1 && mesh->lists == 1 && degree > 1)
    for (int axis = 1; axis <= 3; axis++) {
      const double from = x[3 * used[1].integer + axis].real,
                   to = x[3 * used[2].integer + axis].real;
      right &= HOLDS(is_near(x[3 * used[1 + mesh->cells[0].corners].integer + axis].real,
                             from + (to - from) / degree));
    }
  free(x), free(u), free(used), free(ends);
  return right;
}

static bool writes_field(const starsolve_mesh *mesh, int degree, bool indexed) {
  const size_t most = (size_t)ss_mesh_own_cells(mesh) * 216 + 1;
  int32_t *numbers = calloc(most, sizeof *numbers);
  double *values = calloc(2 * most, sizeof *values);
  ss_vtu_fields fields = {
      .degree = degree, .count = 1, .fields = &(ss_vtu_field){"u<v", 2, values}};
  for (int32_t list = 0; list < mesh->lists; list++)
    sample_field(mesh, list, &fields, numbers, values);
  MUST(ss_vtu_write(mesh, STARSOLVE_SUCCESS, &fields, scratch(indexed ? ".pvtu" : ".vtu")));
  free(numbers), free(values);
  char ending[32];
  snprintf(ending, sizeof ending, "_%d.vtu", rank);
  bool right = true;
  if (indexed || rank == 0) {
    char *text = read_text(scratch(indexed ? ending : ".vtu"));
    remove(scratch(indexed ? ending : ".vtu"));
    right = holds_field(text, mesh, degree, stat_of(mesh, indexed ? "cells.own" : "cells"));
    right &= HOLDS(strstr(text, "Name=\"&#60;all&#62; &#38; &#34;more&#34;\""));
    free(text);
  }
  if (indexed && rank == 0) {
    char *text = read_text(scratch(".pvtu"));
    remove(scratch(".pvtu"));
    snprintf(ending, sizeof ending, "_%d.vtu\"/>\n</P", ranks - 1);
    right &= HOLDS(strstr(text, strrchr(scratch(ending), '/') + 1) && !strstr(text, "Source=\"/"));
    free(text);
  }
  return right;
}

/* The steps of the nodes are those at which VTK 9 has them, after reading a file of version 1.0. */
static void test_node_order(void) {
  static const struct {
    starsolve_cell shape;
    int32_t degree;
    const char *steps;
  } known[] = {
      {STARSOLVE_CELL_TRIANGLE, 4, "000 400 040 100 200 300 310 220 130 030 020 010 110 210 120 "},
      {STARSOLVE_CELL_QUADRILATERAL, 3,
       "000 300 330 030 100 200 310 320 130 230 010 020 110 210 120 220 "},
      {STARSOLVE_CELL_TETRAHEDRON, 4,
       "000 400 040 004 100 200 300 310 220 130 030 020 010 001 002 003 301 202 103 031 022 013 "
       "101 201 102 121 112 211 011 012 021 110 120 210 111 "},
      {STARSOLVE_CELL_HEXAHEDRON, 3,
       "000 300 330 030 003 303 333 033 100 200 310 320 130 230 010 020 103 203 313 323 133 233 "
       "013 023 001 002 301 302 031 032 331 332 011 021 012 022 311 321 312 322 101 201 102 202 "
       "131 231 132 232 110 210 120 220 113 213 123 223 111 211 121 221 112 212 122 222 "}};
  for (int k = 0; k < SS_LENGTH(known); k++) {
    int32_t nodes[64], steps[3];
    char text[4 * 64 + 1] = "";
    ss_vtu_list_nodes(known[k].shape, known[k].degree, nodes);
    for (int64_t n = 0; n < ss_shape_nodes(known[k].shape, known[k].degree); n++) {
      ss_shape_steps(known[k].shape, known[k].degree, nodes[n], steps);
      memcpy(text + 4 * n,
             (char[]){(char)('0' + steps[0]), (char)('0' + steps[1]), (char)('0' + steps[2]), ' '},
             4);
    }
    all_ok(strcmp(text, known[k].steps) == 0, "VTK's order of a %s's nodes",
           ss_shape_name(known[k].shape));
  }
}

static void test_failed_output(starsolve_context *context) {
  starsolve_mesh *mesh = NULL;
  char last[32], own[32];
  snprintf(last, sizeof last, "_%d.vtu", ranks - 1);
  snprintf(own, sizeof own, "_%d.vtu", rank);
  MUST(starsolve_mesh_create_model(context, "box:1", &mesh));
  all_fail(starsolve_mesh_write(mesh, scratch("/none/a.vtu")), STARSOLVE_ERROR_FILE, "a.vtu",
           "output into a missing folder");
  all_fail(starsolve_mesh_write(mesh, scratch("/none/a.pvtu")), STARSOLVE_ERROR_FILE, "a.pvtu",
           "an index in a missing folder");
  if (rank == ranks - 1)
    mkdir(scratch(last), 0700);
  all_fail(starsolve_mesh_write(mesh, scratch(".pvtu")), STARSOLVE_ERROR_FILE, last,
           "a piece that cannot be written");
  if (rank == ranks - 1)
    rmdir(scratch(last));
  all_ok(access(scratch(own), F_OK) != 0 && access(scratch(".pvtu"), F_OK) != 0,
         "leaves no other piece and no index");
  starsolve_mesh_destroy(mesh);
}

#endif
