/* Writes a sample in each of Gmsh's formats, with what a reader may meet: tags out of order and
 * with gaps, unused and parametric nodes, and a section that it does not know. */
#ifndef TESTS_MESH_FILES_H
#define TESTS_MESH_FILES_H

#include "tests/mesh/sample.h"

#include <unistd.h>

typedef struct {
  const char *name;
  int version, size; /* `size` is 0 for text */
  bool big_end_first, parametric;
  int partitions; /* how many of two have cells in the file, or 0 if it is not partitioned */
} dialect;

static const dialect dialects[] = {{"2.2, text", 2, 0, false, false, 0},
                                   {"2.2, parametric text", 2, 0, false, true, 0},
                                   {"2.2, little-endian", 2, 8, false, false, 0},
                                   {"2.2, big-endian and parametric", 2, 8, true, true, 0},
                                   {"4.1, parametric text", 4, 0, false, true, 0},
                                   {"4.1, little-endian, sizes of 4 bytes", 4, 4, false, true, 0},
                                   {"4.1, big-endian, sizes of 8 bytes", 4, 8, true, false, 0}};

/* A path that is the same on all ranks. Valid until the next call. */
static const char *scratch(const char *ending) {
  static char path[512];
  static double process;
  if (process == 0) {
    process = rank == 0 ? getpid() : 0;
    ranks_sum(&process, 1);
  }
  const char *folder = getenv("TMPDIR");
  snprintf(path, sizeof path, "%s/starsolve-mesh-%.0f%s", folder ? folder : "/tmp", process,
           ending);
  return path;
}

typedef struct {
  FILE *file;
  dialect as;
} writer;

/* One number for each letter: i for an int, s for a size, and r for a real. A dot ends a line. */
static void put(const writer *w, const char *letters, const double *values) {
  for (; *letters; letters++) {
    if (*letters == '.') {
      fputs(w->as.size ? "" : "\n", w->file);
      continue;
    }
    const double value = *values++;
    const int bytes = *letters == 'r' ? 8 : *letters == 's' ? w->as.size : 4;
    uint64_t word = (uint64_t)(int64_t)value;
    if (*letters == 'r')
      memcpy(&word, &value, sizeof word);
    for (int k = 0; k < bytes && w->as.size; k++)
      fputc((int)(word >> 8 * (w->as.big_end_first ? bytes - 1 - k : k) & 255), w->file);
    if (!w->as.size)
      fprintf(w->file, "%.17g ", value);
  }
}

#define PUT(w, letters, ...) put(w, letters, (const double[]){__VA_ARGS__})

static void end_section(const writer *w, const char *name) {
  fprintf(w->file, "%s$End%s\n", w->as.size ? "\n" : "", name);
}

static int tag_of(int node) {
  return 3 + node * 7919 % 10007;
}

static void put_nodes_of(const writer *w, const element *e) {
  for (int k = 0; k < e->count; k++)
    PUT(w, w->as.version == 2 ? "i" : "s", tag_of(e->nodes[k]));
  PUT(w, ".", 0);
}

static int partition_of(const writer *w, int entity) {
  return w->as.partitions == 2 && entity == NEAR ? 1 : 2;
}

static void put_version_2(const writer *w, const sample *s) {
  const char *nodes = w->as.parametric ? "ParametricNodes" : "Nodes";
  fprintf(w->file, "$%s\n%d\n", nodes, s->nodes);
  for (int node = s->nodes; node-- > 0;) {
    static const char *const endings[] = {"ii.", "iir.", "iirr.", "ii."};
    double x[3];
    place_of_node(s, node, x);
    PUT(w, "irrr", tag_of(node), x[0], x[1], x[2]);
    PUT(w, w->as.parametric ? endings[node % 4] : ".", node % 4, 1, 0.5, 0.5);
  }
  end_section(w, nodes);
  fprintf(w->file, "$Elements\n%d\n", s->elements + s->near_cells);
  for (int group = NEAR; group >= ORIGIN; group--)
    for (const element *e = s->list; e < s->list + s->elements; e++) {
      const int tag = group * MOST_ELEMENTS + (int)(e - s->list);
      if (!is_in(e, group))
        continue;
      const int tags = w->as.partitions ? 4 : 2;
      if (w->as.size)
        PUT(w, "iiiiii", e->type, 1, tags, tag, group, e->entity);
      else
        PUT(w, "iiiii", tag, e->type, tags, group, e->entity);
      PUT(w, w->as.partitions ? "ii" : "", 1, partition_of(w, e->entity));
      put_nodes_of(w, e);
    }
  end_section(w, "Elements");
}

static void put_entities(const writer *w, const sample *s) {
  const int d = s->of.dimension;
  fputs("$Entities\n", w->file);
  PUT(w, "ssss.", 1, d == 2 ? 2 : 1, d == 2 ? 2 : 1, d == 2 ? 0 : 2);
  PUT(w, "irrrsi.", ORIGIN, 0, 0, 0, 1, ORIGIN);
  for (int entity = AXIS; entity < NEAR; entity++)
    PUT(w, "irrrrrrsisi.", entity, 0, 0, 0, 2, 2, 2, 1, entity == LEFT ? -LEFT : entity, 1, -1);
  PUT(w, "irrrrrrsiis.", NEAR, 0, 0, 0, 2, 2, 2, 2, NEAR, ALL, 0);
  end_section(w, "Entities");
  if (!w->as.partitions)
    return;
  /* Each entity of cells is its own parent. */
  fputs("$PartitionedEntities\n", w->file);
  PUT(w, "s.s.ssss.", 2, 0, 0, 0, d == 2 ? 2 : 0, d == 2 ? 0 : 2);
  for (int entity = ALL; entity <= NEAR; entity++)
    PUT(w, "iiisirrrrrrss.", entity, d, entity, 1, partition_of(w, entity), 0, 0, 0, 2, 2, 2, 0, 0);
  end_section(w, "PartitionedEntities");
}

static void put_version_4(const writer *w, const sample *s) {
  put_entities(w, s);
  fputs("$Nodes\n", w->file);
  PUT(w, "ssss.", 2, s->nodes, 3, 10010);
  for (int parity = 0; parity < 2; parity++) {
    const bool parametric = parity && w->as.parametric;
    PUT(w, "iiis.", 2, ALL, parametric, (s->nodes + 1 - parity) >> 1);
    for (int node = parity; node < s->nodes; node += 2)
      PUT(w, "s.", tag_of(node));
    for (int node = parity; node < s->nodes; node += 2) {
      double x[5] = {0};
      place_of_node(s, node, x);
      put(w, parametric ? "rrrrr." : "rrr.", x);
    }
  }
  end_section(w, "Nodes");
  for (int pass = 0, blocks = 0; pass < 2; pass++) {
    if (pass) {
      fputs("$Elements\n", w->file);
      PUT(w, "ssss.", blocks, s->elements, 1, s->elements);
    }
    for (int k = 0, end = 0; k < s->elements; k++) {
      const element *e = &s->list[k];
      const bool starts = k == end;
      while (end < s->elements && s->list[end].type == e->type && s->list[end].entity == e->entity)
        end++;
      blocks += starts;
      if (pass && starts)
        PUT(w, "iiis.", e->dimension, e->entity, e->type, end - k);
      if (pass) {
        PUT(w, "s", k + 1);
        put_nodes_of(w, e);
      }
    }
  }
  end_section(w, "Elements");
}

/* The first rank writes, as it alone reads. `filler` is the length of the unknown section. */
static const char *write_sample(const sample *s, dialect as, int filler) {
  const char *path = scratch(".msh");
  if (rank != 0)
    return path;
  const writer w = {fopen(path, "wb"), as};
  fprintf(w.file, "$MeshFormat\n%s %d %d\n", as.version == 2 ? "2.2" : "4.1", as.size > 0,
          as.size ? as.size : 8);
  PUT(&w, as.size ? "i" : "", 1);
  end_section(&w, "MeshFormat");
  fprintf(w.file, "$PhysicalNames\n%d\n", NEAR);
  for (int group = ORIGIN; group <= NEAR; group++)
    fprintf(w.file, "%d %d \"%s\"\n", dimension_of_group(s, group), group, group_names[group]);
  fputs("$EndPhysicalNames\n$Notes\n$Nodes\n", w.file);
  for (int k = 0; k < filler; k++)
    fputc(k % 251, w.file);
  fputs("\n$EndNotes\n", w.file);
  (as.version == 2 ? put_version_2 : put_version_4)(&w, s);
  fclose(w.file);
  return path;
}

#endif
