/* What a file holds, between a format's reader and the matrix or vector that is made from it. */
#ifndef SS_IO_TABLE_H
#define SS_IO_TABLE_H

#include "src/base/scalar.h"
#include "src/io/source.h"

typedef enum ss_symmetry { SS_GENERAL, SS_SYMMETRIC, SS_HERMITIAN, SS_SKEW } ss_symmetry;

/* As a Matrix Market banner spells it. */
const char *ss_symmetry_name(ss_symmetry symmetry);

typedef struct ss_table {
  bool for_vector;         /* set by the caller */
  bool for_solver;         /* set by the caller, who refuses more rows than entries */
  starsolve_scalar scalar; /* set by the caller; ss_table_begin() resolves AUTO */
  bool is_complex;         /* the file has imaginary parts */
  bool dense;              /* no indices: `values` holds whole columns */
  ss_symmetry symmetry;
  int64_t rows, columns, count, capacity;
  int32_t *row, *column; /* from 1 */
  char *values;
  int64_t lower_line, upper_line; /* where each strict triangle first had an entry, or 0 */
} ss_table;

/* Reads a file of any format. A table for a vector comes back dense. Free it even if this fails. */
starsolve_status ss_table_read(starsolve_context *context, const char *path, ss_table *table);

/* Checks the header, once the reader has stored it, and allocates as many of the promised
 * entries as a file of its length could hold. */
starsolve_status ss_table_begin(ss_table *table, const ss_source *source, int64_t promised);
/* Refuses complex values if the type is real. */
starsolve_status ss_table_check_scalar(const ss_table *table, const ss_source *source);
void ss_table_free(ss_table *table);

/* Appends an entry, whose value the reader then stores at count - 1. The first is for a dense
 * table; the second checks the place against the sizes and the symmetry. */
starsolve_status ss_table_append(ss_table *table);
starsolve_status ss_table_append_at(ss_table *table, const ss_source *source, int64_t row,
                                    int64_t column);

/* The formats. A test looks at the start of the text and consumes nothing. */
bool ss_market_is_banner(const char *line);
starsolve_status ss_market_read(ss_source *source, ss_table *table);
/* Takes up to `most` lines of two indices and `parts` numbers, and returns how many. */
int64_t ss_market_read_fast(ss_source *source, int32_t parts, int64_t most, ss_table *table);
bool ss_boeing_test(const ss_source *source);
starsolve_status ss_boeing_read(ss_source *source, ss_table *table);
starsolve_status ss_delimited_read(ss_source *source, ss_table *table);

#endif
