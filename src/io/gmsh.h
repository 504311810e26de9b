/* The reader of Gmsh's versions 2.2 and 4.1. It fills a draft, section by section. */
#ifndef SS_IO_GMSH_H
#define SS_IO_GMSH_H

#include "src/io/gmsh_stream.h"
#include "src/mesh/draft.h"
#include "src/mesh/keys.h"

typedef struct ss_gmsh {
  ss_gmsh_stream stream;
  int32_t version; /* 2 or 4 */
  starsolve_mesh *mesh;
  ss_draft draft;
  int64_t element_node_count;
  ss_keys node_tags;
  ss_keys groups;   /* (dimension, number), in the order of the mesh's groups */
  ss_keys entities; /* (dimension, tag, k) for an entity's k-th group, which is entity_groups[] */
  int32_t *entity_groups;
  struct {
    int64_t points, elements, element_nodes, links, entity_groups;
  } capacity;
} ss_gmsh;

/* The index of a physical group, which is added if it is new. */
starsolve_status ss_gmsh_group(ss_gmsh *file, int64_t dimension, int64_t number, int32_t *group);

/* Each reads a section's content. */
starsolve_status ss_gmsh_read_names(ss_gmsh *file);
starsolve_status ss_gmsh_read_entities(ss_gmsh *file);
starsolve_status ss_gmsh_read_nodes(ss_gmsh *file);
starsolve_status ss_gmsh_read_elements(ss_gmsh *file);

starsolve_status ss_gmsh_read_dimension(ss_gmsh_stream *stream, int64_t *dimension);

/* The header that $Nodes and $Elements share in version 4.1; `what` names `count`. */
starsolve_status ss_gmsh_read_blocks_header(ss_gmsh_stream *stream, const char *what,
                                            int64_t *blocks, int64_t *count);

#endif
