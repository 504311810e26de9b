/* A rank's cells and fields, as the arrays of a VTU file. */
#ifndef SS_IO_VTU_PIECE_H
#define SS_IO_VTU_PIECE_H

#include "src/io/vtu/vtu.h"

/* The arrays in the order of the file. Fields follow the last. */
enum {
  SS_VTU_POINTS,
  SS_VTU_CONNECTIVITY,
  SS_VTU_OFFSETS,
  SS_VTU_TYPES,
  SS_VTU_TAGS,
  SS_VTU_GROUPS,
  SS_VTU_RANKS,
  SS_VTU_FIELDS
};

typedef struct ss_vtu_array {
  const char *name, *type;
  int32_t components, size; /* of a tuple, the second in bytes */
  int64_t tuples;
  void *data;
} ss_vtu_array;

typedef struct ss_vtu_piece {
  int32_t count;
  ss_vtu_array *arrays;
} ss_vtu_piece;

/* Not collective. Free it even if this fails. */
starsolve_status ss_vtu_piece_create(const starsolve_mesh *mesh, const ss_vtu_fields *fields,
                                     ss_vtu_piece *piece);
void ss_vtu_piece_free(ss_vtu_piece *piece);

/* VTK's number for a shape, and the lattice's nodes in VTK's order. */
uint8_t ss_vtu_cell_type(starsolve_cell shape, int32_t degree);
void ss_vtu_list_nodes(starsolve_cell shape, int32_t degree, int32_t *nodes);

#endif
