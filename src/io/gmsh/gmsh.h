/* The reader of Gmsh's versions 2.2 and 4.1. It fills a draft, section by section. */
#ifndef SS_IO_GMSH_GMSH_H
#define SS_IO_GMSH_GMSH_H

#include "src/io/gmsh/stream.h"
#include "src/mesh/input.h"
#include "src/mesh/keys.h"

/* The partitions that own the elements of one dimension. */
typedef struct ss_gmsh_owners {
  bool any, several;
  int64_t partition; /* the latest, or 0 for an element without one */
} ss_gmsh_owners;

typedef struct ss_gmsh {
  ss_gmsh_stream stream;
  int32_t version; /* 2 or 4 */
  bool before_2_2;
  starsolve_mesh *mesh;
  ss_mesh_input input;
  int64_t element_node_count;
  int64_t first_tag, counting; /* so many nodes have tags that count up from the first */
  ss_keys node_tags;           /* of the nodes after those */
  ss_keys groups;              /* (dimension, number), in the order of the mesh's groups */
  ss_keys entities; /* (dimension, tag, k) for an entity's k-th group, which is entity_groups[] */
  int32_t *entity_groups;
  int64_t partition_count; /* 0 if the file does not say */
  ss_keys partitioned;     /* (dimension, tag) of an entity, whose partition is in partition_of[] */
  int64_t *partition_of;
  ss_gmsh_owners owners[4];
  struct {
    int64_t points, elements, element_nodes, group_entries, entity_groups, partition_of;
  } capacity;
} ss_gmsh;

/* The index of a physical group, which is added if it is new. */
starsolve_status ss_gmsh_group(ss_gmsh *file, int64_t dimension, int64_t number, int32_t *group);

/* The node that has a tag, or -1. */
static inline int64_t ss_gmsh_node(const ss_gmsh *file, int64_t tag) {
  const uint64_t place = (uint64_t)tag - (uint64_t)file->first_tag;
  if (place < (uint64_t)file->counting)
    return (int64_t)place;
  const int32_t later = ss_keys_find(&file->node_tags, &tag);
  return later < 0 ? -1 : file->counting + later;
}

/* Each reads a section's content. */
starsolve_status ss_gmsh_read_names(ss_gmsh *file);
starsolve_status ss_gmsh_read_entities(ss_gmsh *file);
starsolve_status ss_gmsh_read_nodes(ss_gmsh *file);
starsolve_status ss_gmsh_read_elements(ss_gmsh *file);

/* Notes the partition of some elements, and at the end refuses one file of a split mesh. */
void ss_gmsh_note_partition(ss_gmsh *file, int32_t dimension, int64_t partition);
starsolve_status ss_gmsh_check_whole(const ss_gmsh *file);

starsolve_status ss_gmsh_read_dimension(ss_gmsh_stream *stream, int64_t *dimension);

/* $Nodes or $Elements in version 4.1: a header, and then blocks, each of which `read_block` adds to
 * `*total`. `noun` is what they hold. */
starsolve_status ss_gmsh_read_blocks(ss_gmsh *file, const char *noun,
                                     starsolve_status (*read_block)(ss_gmsh *file),
                                     const int64_t *total);

#endif
