/* A serial model of star forests. Every rank builds all of it from a seed. */
#ifndef TESTS_SCATTER_MODEL_H
#define TESTS_SCATTER_MODEL_H

#include <starsolve.h>
#include <starsolve/forest.h>
#include <stdbool.h>

enum { MOST_RANKS = 8, OPS = STARSOLVE_OP_MAXLOC + 1 };

typedef enum {
  RANDOM,    /* sparse places, and roots of any degree */
  DENSE,     /* every place is a leaf */
  RUNS,      /* each rank takes a run of roots from every rank */
  SHIFT,     /* each rank takes all the roots of the next */
  ONE_ROOT,  /* all leaves have the same root */
  LOPSIDED,  /* odd ranks have no roots, and the last has no places */
  INJECTIVE, /* no root has two leaves */
  EMPTY,
  SHAPES
} shape;

extern const char *const shape_names[SHAPES];

/* Roots and places are numbered through all the ranks. */
typedef struct {
  int rank, ranks;
  int64_t root_start[MOST_RANKS + 1], place_start[MOST_RANKS + 1];
  int64_t *root_of; /* of each place, or -1 */
} model;

/* Values for all the ranks: `block` for each root, place or slot. */
typedef struct {
  starsolve_scalar scalar;
  int64_t block, unit; /* in values and in bytes */
  int rank;
  int64_t start[MOST_RANKS + 1], count;
  char *bytes;
} array;

uint64_t draw(uint64_t *seed);
int owner_of(const int64_t *start, int64_t index);
int64_t own_count(const model *graph, const int64_t *start);

/* With `root_start` NULL, a rank has about `size` roots. */
model model_create(int rank, int ranks, shape form, int64_t size, const int64_t *root_start,
                   uint64_t seed);

/* `variant` chooses the call, the layout and the order of the leaves. */
starsolve_status model_to_forest(const model *graph, starsolve_context *context, uint32_t variant,
                                 starsolve_forest **forest);
bool model_is_forest(const model *graph, const starsolve_forest *forest);

/* The slot of each place, or -1, and each rank's first slot. The caller frees the result. */
int64_t *model_slots(const model *graph, int64_t *slot_start);

bool op_applies(starsolve_op op, starsolve_scalar scalar);

/* Random values that make `op` tell. */
array array_create(const model *graph, const int64_t *start, starsolve_scalar scalar, int64_t block,
                   starsolve_op op, uint64_t seed);
char *array_at(const array *values, int64_t index);
int64_t array_own_rows(const array *values);
starsolve_vector *array_to_vector(const array *values, starsolve_context *context);
/* Whether this rank's part has the bits that are given; but two zeros are equal. */
bool array_matches(const array *values, const void *own);
bool array_is_vector(const array *values, const starsolve_vector *vector);

void model_broadcast(const model *graph, starsolve_op op, const array *roots, array *leaves);
void model_reduce(const model *graph, starsolve_op op, const array *leaves, array *roots);
void model_fetch(const model *graph, starsolve_op op, const array *leaves, array *roots,
                 array *fetched);

void *must_allocate(int64_t bytes);
void must(starsolve_status status);

/* The parts of test_forest. `report` is collective. */
typedef struct {
  starsolve_context *context;
  int rank, ranks;
  const char *device;
  bool has_gpu;
} setting;

void report(const setting *where, bool passed, const char *what);
void test_moves(const setting *where);
void test_blocks(const setting *where);
void test_derived(const setting *where);
void test_ghosts(const setting *where);
void test_refusals(const setting *where);

#endif
