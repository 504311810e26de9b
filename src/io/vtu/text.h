/* The XML of a VTU file, and of the index of several. */
#ifndef SS_IO_VTU_TEXT_H
#define SS_IO_VTU_TEXT_H

#include "src/io/sink.h"
#include "src/io/vtu/piece.h"

starsolve_status ss_vtu_print_piece(ss_sink *sink, const starsolve_mesh *mesh,
                                    const ss_vtu_piece *piece);

/* Rank r's piece is the file `stem`_r.vtu. Of `piece` it reads only the arrays' names and types. */
starsolve_status ss_vtu_print_index(ss_sink *sink, const starsolve_mesh *mesh,
                                    const ss_vtu_piece *piece, const char *stem);

#endif
