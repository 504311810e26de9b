#include "tests/scatter/model.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const shape_names[SHAPES] = {"random",   "dense",    "runs",      "shift",
                                         "one root", "lopsided", "injective", "empty"};

void *must_allocate(int64_t bytes) {
  void *memory = calloc((size_t)bytes + 1, 1);
  if (!memory)
    abort();
  return memory;
}

void must(starsolve_status status) {
  if (!status)
    return;
  printf("Bail out! %s\n", starsolve_error_detail());
  exit(1);
}

uint64_t draw(uint64_t *seed) {
  uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 31) * UINT64_C(0xd6e8feb86659fd93);
  bits = (bits ^ bits >> 29) * UINT64_C(0xd6e8feb86659fd93);
  return bits ^ bits >> 32;
}

static int64_t below(uint64_t *seed, int64_t limit) {
  return limit > 0 ? (int64_t)(draw(seed) % (uint64_t)limit) : 0;
}

int owner_of(const int64_t *start, int64_t index) {
  int rank = 0;
  while (index >= start[rank + 1])
    rank++;
  return rank;
}

int64_t own_count(const model *graph, const int64_t *start) {
  return start[graph->rank + 1] - start[graph->rank];
}

static int64_t count_places(const model *graph, shape form, int64_t size, int rank,
                            uint64_t *seed) {
  const int next = (rank + 1) % graph->ranks;
  if (form == SHIFT)
    return graph->root_start[next + 1] - graph->root_start[next];
  if (form == RUNS)
    return size / 2 * graph->ranks;
  if (form == LOPSIDED && rank > 0 && rank == graph->ranks - 1)
    return 0;
  return form == EMPTY ? rank : size + below(seed, size);
}

static int64_t choose_root(const model *graph, shape form, int64_t size, int64_t place,
                           uint64_t *seed) {
  const int rank = owner_of(graph->place_start, place);
  const int64_t local = place - graph->place_start[rank], roots = graph->root_start[graph->ranks];
  if (form == EMPTY || roots == 0)
    return -1;
  if (form == SHIFT)
    return graph->root_start[(rank + 1) % graph->ranks] + local;
  if (form == RUNS)
    return graph->root_start[local / (size / 2)] + rank % 3 + local % (size / 2);
  if (form != DENSE && below(seed, 4) == 0)
    return -1;
  if (form == INJECTIVE)
    return place < roots ? (place * 100003 + 5) % roots : -1;
  return form == ONE_ROOT ? roots / 2 : below(seed, roots);
}

model model_create(int rank, int ranks, shape form, int64_t size, const int64_t *root_start,
                   uint64_t seed) {
  model graph = {.rank = rank, .ranks = ranks};
  for (int r = 0; r < ranks; r++) {
    const bool bare = form == EMPTY || (form == LOPSIDED && r % 2);
    graph.root_start[r + 1] =
        root_start ? root_start[r + 1]
                   : graph.root_start[r] + (bare ? 0 : size + below(&seed, size / 2));
  }
  for (int r = 0; r < ranks; r++)
    graph.place_start[r + 1] = graph.place_start[r] + count_places(&graph, form, size, r, &seed);
  graph.root_of = must_allocate(8 * graph.place_start[ranks]);
  for (int64_t place = 0; place < graph.place_start[ranks]; place++)
    graph.root_of[place] = choose_root(&graph, form, size, place, &seed);
  return graph;
}

static void put(void *list, uint32_t layout, int64_t k, int64_t index) {
  index += (layout & STARSOLVE_ONE_BASED) != 0;
  if (layout & STARSOLVE_INDEX64)
    ((int64_t *)list)[k] = index;
  else
    ((int32_t *)list)[k] = (int32_t)index;
}

typedef struct {
  int64_t count;
  void *place, *index;
  int32_t *rank;
} lists;

static lists lists_create(int64_t places) {
  return (lists){0, must_allocate(8 * places), must_allocate(8 * places),
                 must_allocate(4 * places)};
}

static void lists_free(lists *own) {
  free(own->place);
  free(own->index);
  free(own->rank);
}

static lists list_leaves(const model *graph, uint32_t layout, bool global, bool backwards) {
  const int64_t places = own_count(graph, graph->place_start);
  lists own = lists_create(places);
  for (int64_t k = 0; k < places; k++) {
    const int64_t place = backwards ? places - 1 - k : k;
    const int64_t root = graph->root_of[graph->place_start[graph->rank] + place];
    if (root < 0)
      continue;
    const int owner = own.rank[own.count] = owner_of(graph->root_start, root);
    put(own.place, layout, own.count, place);
    put(own.index, layout, own.count++, global ? root : root - graph->root_start[owner]);
  }
  return own;
}

starsolve_status model_to_forest(const model *graph, starsolve_context *context, uint32_t variant,
                                 starsolve_forest **forest) {
  const uint32_t layout = variant & (STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED);
  const bool global = variant & 4, backwards = variant & 8;
  const int64_t roots = own_count(graph, graph->root_start);
  const int64_t places = own_count(graph, graph->place_start);
  lists own = list_leaves(graph, layout, global, backwards);
  const void *place = own.count == places && !backwards ? NULL : own.place;
  const starsolve_status status =
      global ? starsolve_forest_create_global(context, roots, places, own.count, place, own.index,
                                              layout, forest)
             : starsolve_forest_create(context, roots, places, own.count, place, own.rank,
                                       own.index, layout, forest);
  lists_free(&own);
  return status;
}

bool model_is_forest(const model *graph, const starsolve_forest *forest) {
  int64_t roots = 0, places = 0, leaves = 0;
  must(starsolve_forest_get_shape(forest, &roots, &places, &leaves));
  bool same = roots == own_count(graph, graph->root_start) &&
              places == own_count(graph, graph->place_start);
  for (uint32_t layout = 0; layout < 4 && same; layout += 3) {
    lists wanted = list_leaves(graph, layout, false, false), got = lists_create(places);
    must(starsolve_forest_get_graph(forest, layout, got.place, got.rank, got.index));
    same = leaves == wanted.count && memcmp(wanted.place, got.place, 8 * (size_t)places) == 0 &&
           memcmp(wanted.index, got.index, 8 * (size_t)places) == 0 &&
           memcmp(wanted.rank, got.rank, 4 * (size_t)places) == 0;
    lists_free(&wanted);
    lists_free(&got);
  }
  return same;
}

int64_t *model_slots(const model *graph, int64_t *slot_start) {
  const int64_t roots = graph->root_start[graph->ranks], places = graph->place_start[graph->ranks];
  int64_t *next = must_allocate(8 * (roots + 2)), *slots = must_allocate(8 * places);
  for (int64_t place = 0; place < places; place++)
    if (graph->root_of[place] >= 0)
      next[graph->root_of[place] + 1]++;
  for (int64_t root = 0; root < roots; root++)
    next[root + 1] += next[root];
  for (int r = 0; r <= graph->ranks; r++)
    slot_start[r] = next[graph->root_start[r]];
  for (int64_t place = 0; place < places; place++)
    slots[place] = graph->root_of[place] < 0 ? -1 : next[graph->root_of[place]]++;
  free(next);
  return slots;
}

bool op_applies(starsolve_op op, starsolve_scalar scalar) {
  const bool bitwise = op >= STARSOLVE_OP_BITWISE_AND && op <= STARSOLVE_OP_BITWISE_XOR;
  if (scalar == STARSOLVE_BYTE)
    return op == STARSOLVE_OP_REPLACE || bitwise;
  if (scalar == STARSOLVE_C32 || scalar == STARSOLVE_C64)
    return op <= STARSOLVE_OP_PRODUCT;
  return scalar >= STARSOLVE_I32 || op <= STARSOLVE_OP_MAX || op >= STARSOLVE_OP_MINLOC;
}

static const int64_t sizes[] = {0, 4, 8, 8, 16, 4, 8, 1};

/* One value of any type. Single precision is rounded once from double, which gives the same sums
 * and products. */
typedef struct {
  double complex number;
  int64_t integer;
} value;

static value load(starsolve_scalar scalar, const void *at) {
  switch (scalar) {
  case STARSOLVE_F32:
    return (value){*(const float *)at, 0};
  case STARSOLVE_F64:
    return (value){*(const double *)at, 0};
  case STARSOLVE_C32:
    return (value){*(const float complex *)at, 0};
  case STARSOLVE_C64:
    return (value){*(const double complex *)at, 0};
  case STARSOLVE_I32:
    return (value){0, *(const int32_t *)at};
  default:
    return (value){0, scalar == STARSOLVE_I64 ? *(const int64_t *)at : *(const uint8_t *)at};
  }
}

static void store(starsolve_scalar scalar, void *at, value given) {
  const float singles[] = {(float)creal(given.number), (float)cimag(given.number)};
  const int32_t word = (int32_t)given.integer;
  const uint8_t byte = (uint8_t)given.integer;
  const void *const sources[] = {NULL,          singles, &given.number,  singles,
                                 &given.number, &word,   &given.integer, &byte};
  memcpy(at, sources[scalar], (size_t)sizes[scalar]);
}

static bool is_less(value a, value b) {
  return creal(a.number) < creal(b.number) || a.integer < b.integer;
}

static value combine(starsolve_op op, value a, value b) {
  const uint64_t x = (uint64_t)a.integer, y = (uint64_t)b.integer;
  if (op == STARSOLVE_OP_SUM)
    return (value){a.number + b.number, (int64_t)(x + y)};
  if (op == STARSOLVE_OP_PRODUCT)
    return (value){a.number * b.number, (int64_t)(x * y)};
  if (op == STARSOLVE_OP_MIN || op == STARSOLVE_OP_MAX)
    return is_less(a, b) == (op == STARSOLVE_OP_MIN) ? a : b;
  const uint64_t logic[] = {x && y, x || y, (x != 0) ^ (y != 0), x & y, x | y, x ^ y};
  return op == STARSOLVE_OP_REPLACE ? b : (value){0, (int64_t)logic[op - STARSOLVE_OP_LOGICAL_AND]};
}

static void combine_unit(starsolve_op op, const array *form, char *target, const char *source) {
  const starsolve_scalar scalar = form->scalar;
  const int64_t size = sizes[scalar];
  for (int64_t at = 0; at < form->unit; at += op < STARSOLVE_OP_MINLOC ? size : 2 * size) {
    const value a = load(scalar, target + at), b = load(scalar, source + at);
    if (op < STARSOLVE_OP_MINLOC)
      store(scalar, target + at, combine(op, a, b));
    else if (is_less(a, b) == is_less(b, a)
                 ? is_less(load(scalar, source + at + size), load(scalar, target + at + size))
                 : is_less(b, a) == (op == STARSOLVE_OP_MINLOC))
      memcpy(target + at, source + at, 2 * (size_t)size);
  }
}

static value choose_value(starsolve_scalar scalar, starsolve_op op, uint64_t *seed) {
  /* Products of these are exact, with fused operations or without. */
  const double complex factors[] = {1, -1, I, -I, 1 + I, 0.5 - 0.5 * I};
  const int64_t small = below(seed, 4) - 1, large = (int64_t)draw(seed);
  const double real = (double)below(seed, INT64_C(1) << 53) * 0x1p-52 - 1;
  if (op == STARSOLVE_OP_PRODUCT)
    return (value){scalar > STARSOLVE_F64 ? factors[below(seed, 6)] : 1 + real / 4, large | 1};
  if (op >= STARSOLVE_OP_MINLOC)
    return (value){(double)small, small};
  if (op >= STARSOLVE_OP_LOGICAL_AND && op <= STARSOLVE_OP_LOGICAL_XOR)
    return (value){0, small > 0 ? large : small};
  return (value){real + real * real * I, large};
}

array array_create(const model *graph, const int64_t *start, starsolve_scalar scalar, int64_t block,
                   starsolve_op op, uint64_t seed) {
  array made = {scalar, block, block * sizes[scalar], graph->rank, {0}, start[graph->ranks], NULL};
  memcpy(made.start, start, (size_t)(graph->ranks + 1) * sizeof *start);
  made.bytes = must_allocate(made.count * made.unit);
  for (int64_t k = 0; k < made.count * block; k++)
    store(scalar, made.bytes + k * sizes[scalar], choose_value(scalar, op, &seed));
  return made;
}

char *array_at(const array *values, int64_t index) {
  return values->bytes + index * values->unit;
}

int64_t array_own_rows(const array *values) {
  return (values->start[values->rank + 1] - values->start[values->rank]) * values->block;
}

starsolve_vector *array_to_vector(const array *values, starsolve_context *context) {
  starsolve_vector *vector = NULL;
  must(starsolve_vector_create(context, values->scalar, array_own_rows(values), 1, &vector));
  must(starsolve_vector_set_values(vector, 0, array_at(values, values->start[values->rank])));
  return vector;
}

bool array_matches(const array *values, const void *own) {
  const char *wanted = array_at(values, values->start[values->rank]);
  const int64_t size = sizes[values->scalar];
  for (int64_t at = 0; at < array_own_rows(values) * size; at += size) {
    const value a = load(values->scalar, wanted + at);
    const value b = load(values->scalar, (const char *)own + at);
    if (a.number != b.number || a.integer != b.integer)
      return false;
  }
  return true;
}

bool array_is_vector(const array *values, const starsolve_vector *vector) {
  void *own = must_allocate(array_own_rows(values) * sizes[values->scalar]);
  must(starsolve_vector_get_values(vector, 0, own));
  const bool same = array_matches(values, own);
  free(own);
  return same;
}

void model_broadcast(const model *graph, starsolve_op op, const array *roots, array *leaves) {
  for (int64_t place = 0; place < graph->place_start[graph->ranks]; place++)
    if (graph->root_of[place] >= 0)
      combine_unit(op, roots, array_at(leaves, place), array_at(roots, graph->root_of[place]));
}

void model_reduce(const model *graph, starsolve_op op, const array *leaves, array *roots) {
  for (int remote = 0; remote < 2; remote++)
    for (int64_t place = 0; place < graph->place_start[graph->ranks]; place++) {
      const int64_t root = graph->root_of[place];
      if (root >= 0 &&
          (owner_of(graph->root_start, root) != owner_of(graph->place_start, place)) == remote)
        combine_unit(op, roots, array_at(roots, root), array_at(leaves, place));
    }
}

void model_fetch(const model *graph, starsolve_op op, const array *leaves, array *roots,
                 array *fetched) {
  for (int64_t place = 0; place < graph->place_start[graph->ranks]; place++) {
    if (graph->root_of[place] < 0)
      continue;
    char *root = array_at(roots, graph->root_of[place]);
    memcpy(array_at(fetched, place), root, (size_t)roots->unit);
    combine_unit(op, roots, root, array_at(leaves, place));
  }
}
