/* Parts of slabs, and a rank's rows as blocks of them. */
#ifndef SS_TASK_DATA_SPAN_H
#define SS_TASK_DATA_SPAN_H

#include "src/base/scalar.h"
#include "src/task/data/slab.h"

/* A slab from `offset` bytes on. Tasks are ordered by the whole slab. */
typedef struct ss_span {
  ss_slab slab;
  int64_t offset;
  bool partial; /* the slab holds other values too, which a write must keep */
} ss_span;

static inline ss_span ss_span_of(ss_slab slab) {
  return (ss_span){slab, 0, false};
}

static inline ss_span ss_span_within(ss_span span, int64_t bytes) {
  return (ss_span){span.slab, span.offset + bytes, true};
}

enum { SS_MOST_BLOCKS = 16 };

/* Block b has the rank's rows start[b] to start[b+1] - 1, perhaps none. A block is the unit of
 * placement: on GPUs, block b stays on device b modulo their number. */
typedef struct ss_cut {
  int32_t blocks;
  int64_t start[SS_MOST_BLOCKS + 1];
} ss_cut;

static inline ss_cut ss_cut_evenly(int64_t rows, int32_t blocks) {
  ss_cut cut = {.blocks = blocks};
  for (int32_t b = 0; b <= blocks; b++)
    cut.start[b] = rows / blocks * b + rows % blocks * b / blocks;
  return cut;
}

/* The block that has one of the cut's rows. */
static inline int32_t ss_cut_block(const ss_cut *cut, int64_t row) {
  int32_t block = 0;
  while (row >= cut->start[block + 1])
    block++;
  return block;
}

static inline int64_t ss_cut_rows(const ss_cut *cut, int32_t block) {
  return cut->start[block + 1] - cut->start[block];
}

/* This rank's part of one column of values: what graphs compute with. It owns nothing, unless it
 * comes from ss_column_create(). Its spans may all lie in one slab. */
typedef struct ss_column {
  starsolve_scalar scalar;
  ss_cut cut;
  ss_span spans[SS_MOST_BLOCKS];
} ss_column;

/* A slab for each block, with no value until a task writes it. */
ss_column ss_column_create(ss_pool *pool, starsolve_scalar scalar, const ss_cut *cut);
/* Waits for its tasks, and zeroes the structure. A zeroed one is left alone. */
void ss_column_destroy(ss_column *column);

/* The values that lie one after another in `span`, seen as blocks. */
ss_column ss_column_over(ss_span span, starsolve_scalar scalar, const ss_cut *cut);

#endif
