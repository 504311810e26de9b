/* The numbers of a Gmsh file, whether it writes them as text or as bytes. */
#ifndef SS_IO_GMSH_STREAM_H
#define SS_IO_GMSH_STREAM_H

#include "src/io/source.h"

typedef struct ss_gmsh_stream {
  ss_source source;
  bool binary;        /* the file is, though some of its lines are text all the same */
  bool swapped;       /* its byte order is not ours */
  int32_t size_bytes; /* of a count, or of a node's or element's tag */
  const char *cursor; /* in a record of text, and NULL in one of bytes */
  char section[64];   /* empty between sections */
} ss_gmsh_stream;

/* Puts the path and the line, or the byte, before the calling thread's detail. */
void ss_gmsh_locate(const ss_gmsh_stream *stream);
#define SS_GMSH_ERROR(stream, code, ...)                                                           \
  (ss_error_set_detail(__VA_ARGS__), ss_gmsh_locate(stream), (code))
#define SS_GMSH_MALFORMED(stream, ...) SS_GMSH_ERROR(stream, STARSOLVE_ERROR_FORMAT, __VA_ARGS__)

/* Starts a record. One of text lies within a line, which it may share with those before it. */
starsolve_status ss_gmsh_record(ss_gmsh_stream *stream);
/* Starts one that is text in any file. */
starsolve_status ss_gmsh_text_record(ss_gmsh_stream *stream);
/* Refuses more words on the line. */
starsolve_status ss_gmsh_end_record(ss_gmsh_stream *stream);

/* `what` names the number in messages. */
starsolve_status ss_gmsh_int(ss_gmsh_stream *stream, const char *what, int64_t *value);
starsolve_status ss_gmsh_size(ss_gmsh_stream *stream, const char *what, int64_t *value);
starsolve_status ss_gmsh_real(ss_gmsh_stream *stream, const char *what, double *value);
/* Passes over real numbers, which need not be finite. */
starsolve_status ss_gmsh_skip_reals(ss_gmsh_stream *stream, const char *what, int64_t count);

/* Reads a count of things, and refuses it if the file is too short to give each `least_bytes`. */
starsolve_status ss_gmsh_count(ss_gmsh_stream *stream, const char *what, int32_t least_bytes,
                               int64_t *count);

/* Moves into the next section. After the last, `section` stays empty. */
starsolve_status ss_gmsh_enter(ss_gmsh_stream *stream);
/* Expects the section's end, or passes over all up to it. */
starsolve_status ss_gmsh_leave(ss_gmsh_stream *stream);
starsolve_status ss_gmsh_skip_section(ss_gmsh_stream *stream);

#endif
