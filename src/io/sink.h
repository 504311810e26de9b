/* Text output, gzip or not, that replaces a regular file whole or not at all. */
#ifndef SS_IO_SINK_H
#define SS_IO_SINK_H

#include "src/base/error.h"

typedef struct ss_sink ss_sink;

/* Appends up to a line of text, with numbers as in the C locale. */
starsolve_status ss_sink_print(ss_sink *sink, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes what `print` prints the content of `path`, compressed if that ends in ".gz". */
starsolve_status ss_sink_write_file(const char *path,
                                    starsolve_status (*print)(ss_sink *sink, const void *data),
                                    const void *data);

#endif
