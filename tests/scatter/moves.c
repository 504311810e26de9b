/* The public operations. */
#include "tests/scatter/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
  const setting *where;
  model graph;
  starsolve_forest *forest;
} subject;

static subject subject_create(const setting *where, shape form, int64_t size, uint32_t seed) {
  subject made = {where, model_create(where->rank, where->ranks, form, size, NULL, seed), NULL};
  must(model_to_forest(&made.graph, where->context, seed, &made.forest));
  return made;
}

static void subject_free(subject *old) {
  starsolve_forest_destroy(old->forest);
  free(old->graph.root_of);
}

typedef struct {
  array model;
  starsolve_vector *vector;
} twin;

static twin twin_create(const subject *it, const int64_t *start, starsolve_scalar scalar,
                        int64_t block, starsolve_op op) {
  static uint64_t seed;
  twin made = {array_create(&it->graph, start, scalar, block, op, draw(&seed)), NULL};
  made.vector = array_to_vector(&made.model, it->where->context);
  return made;
}

/* Compares the two, and frees them. */
static bool twin_settle(twin *both) {
  const bool same = array_is_vector(&both->model, both->vector);
  starsolve_vector_destroy(both->vector);
  free(both->model.bytes);
  return same;
}

/* The three are in flight together, and end in another order. */
static bool combines(const subject *it, starsolve_scalar scalar, int64_t block, starsolve_op op) {
  const model *graph = &it->graph;
  twin roots[3], leaves[3];
  for (int k = 0; k < 3; k++) {
    roots[k] = twin_create(it, graph->root_start, scalar, block, op);
    leaves[k] = twin_create(it, graph->place_start, scalar, block, op);
  }
  must(starsolve_forest_broadcast_begin(it->forest, op, block, roots[0].vector, leaves[1].vector));
  must(starsolve_forest_reduce_begin(it->forest, op, block, leaves[0].vector, roots[1].vector));
  must(starsolve_forest_fetch_begin(it->forest, op, block, leaves[0].vector, roots[2].vector,
                                    leaves[2].vector));
  must(starsolve_forest_reduce_end(it->forest, leaves[0].vector, roots[1].vector));
  must(starsolve_forest_fetch_end(it->forest, leaves[0].vector, roots[2].vector, leaves[2].vector));
  must(starsolve_forest_broadcast_end(it->forest, roots[0].vector, leaves[1].vector));
  model_broadcast(graph, op, &roots[0].model, &leaves[1].model);
  model_reduce(graph, op, &leaves[0].model, &roots[1].model);
  model_fetch(graph, op, &leaves[0].model, &roots[2].model, &leaves[2].model);
  bool same = true;
  for (int k = 0; k < 3; k++) {
    same &= twin_settle(&roots[k]);
    same &= twin_settle(&leaves[k]);
  }
  if (!same)
    printf("# rank %d: type %d, block %d, operation %d\n", graph->rank, scalar, (int)block, op);
  return same;
}

static bool gathers(const subject *it, starsolve_scalar scalar, int64_t block) {
  const model *graph = &it->graph;
  int64_t start[MOST_RANKS + 1], *slots = model_slots(graph, start);
  twin leaves[2], gathered[2];
  for (int k = 0; k < 2; k++) {
    leaves[k] = twin_create(it, graph->place_start, scalar, block, STARSOLVE_OP_REPLACE);
    gathered[k] = twin_create(it, start, scalar, block, STARSOLVE_OP_REPLACE);
  }
  must(starsolve_forest_gather_begin(it->forest, block, leaves[0].vector, gathered[0].vector));
  must(starsolve_forest_scatter_begin(it->forest, block, gathered[1].vector, leaves[1].vector));
  must(starsolve_forest_gather_end(it->forest, leaves[0].vector, gathered[0].vector));
  must(starsolve_forest_scatter_end(it->forest, gathered[1].vector, leaves[1].vector));
  const size_t unit = (size_t)leaves[0].model.unit;
  for (int64_t place = 0; place < leaves[0].model.count; place++)
    if (slots[place] >= 0) {
      memcpy(array_at(&gathered[0].model, slots[place]), array_at(&leaves[0].model, place), unit);
      memcpy(array_at(&leaves[1].model, place), array_at(&gathered[1].model, slots[place]), unit);
    }
  bool same = true;
  for (int k = 0; k < 2; k++) {
    same &= twin_settle(&leaves[k]);
    same &= twin_settle(&gathered[k]);
  }
  free(slots);
  return same;
}

static bool counts_degrees(const subject *it) {
  const model *graph = &it->graph;
  const int64_t roots = own_count(graph, graph->root_start), first = graph->root_start[graph->rank];
  int64_t *degrees = must_allocate(8 * roots), sum = 0;
  must(starsolve_forest_get_degrees(it->forest, degrees, &sum));
  for (int64_t place = 0; place < graph->place_start[graph->ranks]; place++)
    if (graph->root_of[place] >= first && graph->root_of[place] < first + roots) {
      degrees[graph->root_of[place] - first]--;
      sum--;
    }
  bool same = sum == 0;
  for (int64_t root = 0; root < roots; root++)
    same &= degrees[root] == 0;
  free(degrees);
  return same;
}

static void test_every_operation(const setting *where) {
  bool same = true;
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_BYTE; scalar++) {
    subject it = subject_create(where, RANDOM, 40, 100 + scalar);
    for (starsolve_op op = 0; op <= STARSOLVE_OP_MAXLOC; op++)
      for (int64_t wide = 0; wide < 2 && op_applies(op, scalar); wide++)
        same &= combines(&it, scalar, (op < STARSOLVE_OP_MINLOC ? 1 : 2) + 2 * wide, op);
    same &= gathers(&it, scalar, 1 + scalar % 3);
    subject_free(&it);
  }
  report(where, same, "every operation on every type, in narrow and wide blocks");
}

static void test_shapes(const setting *where) {
  for (shape form = 0; form < SHAPES; form++) {
    bool same = true;
    for (uint32_t large = 0; large < 2; large++) {
      subject it = subject_create(where, form, large ? 12000 : 9, 2 * form + large);
      same &= model_is_forest(&it.graph, it.forest) && counts_degrees(&it);
      same &= combines(&it, STARSOLVE_F64, 1, STARSOLVE_OP_SUM);
      same &= combines(&it, large ? STARSOLVE_I64 : STARSOLVE_BYTE, large ? 1 : 7,
                       STARSOLVE_OP_REPLACE);
      if (!large)
        same &= combines(&it, STARSOLVE_C32, 2, STARSOLVE_OP_PRODUCT);
      same &= gathers(&it, STARSOLVE_I32, 1);
      subject_free(&it);
    }
    report(where, same, shape_names[form]);
  }
}

/* Roots and leaves are the first rows of the columns of one vector. */
static bool moves_in_place(const subject *it, bool reduces, starsolve_op op) {
  enum { COLUMNS = 3 };
  const model *graph = &it->graph;
  const int64_t roots = own_count(graph, graph->root_start);
  const int64_t places = own_count(graph, graph->place_start), rows = roots + places;
  int64_t *given = must_allocate(8 * rows * COLUMNS), *wanted = must_allocate(8 * rows * COLUMNS);
  for (int64_t j = 0; j < COLUMNS; j++) {
    array from = array_create(graph, graph->root_start, STARSOLVE_I64, 1, op, (uint64_t)j);
    array to = array_create(graph, graph->place_start, STARSOLVE_I64, 1, op, (uint64_t)j + 9);
    for (int r = 0; r < graph->ranks; r++)
      for (int64_t k = 0;
           from.start[r] + k < from.start[r + 1] && to.start[r] + k < to.start[r + 1]; k++)
        memcpy(array_at(&to, to.start[r] + k), array_at(&from, from.start[r] + k), 8);
    const char *own_roots = array_at(&from, from.start[graph->rank]);
    const char *own_leaves = array_at(&to, to.start[graph->rank]);
    memcpy(given + j * rows, own_roots, 8 * (size_t)roots);
    memcpy(given + j * rows, own_leaves, 8 * (size_t)places);
    memcpy(wanted + j * rows, given + j * rows, 8 * (size_t)rows);
    if (reduces)
      model_reduce(graph, op, &to, &from);
    else
      model_broadcast(graph, op, &from, &to);
    memcpy(wanted + j * rows, reduces ? own_roots : own_leaves,
           8 * (size_t)(reduces ? roots : places));
    free(from.bytes);
    free(to.bytes);
  }
  starsolve_vector *both = NULL;
  must(starsolve_vector_create(it->where->context, STARSOLVE_I64, rows, COLUMNS, &both));
  must(starsolve_vector_set_values(both, 0, given));
  must((reduces ? starsolve_forest_reduce_begin : starsolve_forest_broadcast_begin)(it->forest, op,
                                                                                    1, both, both));
  must((reduces ? starsolve_forest_reduce_end : starsolve_forest_broadcast_end)(it->forest, both,
                                                                                both));
  must(starsolve_vector_get_values(both, 0, given));
  const bool same = memcmp(given, wanted, 8 * (size_t)rows * COLUMNS) == 0;
  starsolve_vector_destroy(both);
  free(given);
  free(wanted);
  return same;
}

static void test_in_place(const setting *where) {
  bool same = true;
  for (shape form = RANDOM; form <= SHIFT; form++) {
    subject it = subject_create(where, form, 3000, 50 + form);
    for (int turn = 0; turn < 4; turn++)
      same &= moves_in_place(&it, turn % 2, turn < 2 ? STARSOLVE_OP_REPLACE : STARSOLVE_OP_SUM);
    subject_free(&it);
  }
  report(where, same, "one vector of three columns as both roots and leaves");
}

static void test_many_in_flight(const setting *where) {
  enum { OPERATIONS = 9 };
  subject it = subject_create(where, DENSE, 500, 77);
  twin roots = twin_create(&it, it.graph.root_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM);
  twin leaves[OPERATIONS];
  for (int k = 0; k < OPERATIONS; k++) {
    leaves[k] = twin_create(&it, it.graph.place_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM);
    must(starsolve_forest_broadcast_begin(it.forest, (starsolve_op)(k % 2), 1, roots.vector,
                                          leaves[k].vector));
    model_broadcast(&it.graph, (starsolve_op)(k % 2), &roots.model, &leaves[k].model);
    must(starsolve_vector_fill(roots.vector, k, 0));
    for (int64_t root = 0; root < roots.model.count; root++)
      memcpy(array_at(&roots.model, root), &(double){k}, 8);
  }
  bool same = true;
  for (int k = OPERATIONS; k-- > 0;) {
    must(starsolve_forest_broadcast_end(it.forest, roots.vector, leaves[k].vector));
    same &= twin_settle(&leaves[k]);
  }
  report(where, twin_settle(&roots) && same, "nine in flight, whose source changes in between");
  subject_free(&it);
}

static int lowest_free_file(void) {
  const int file = dup(STDOUT_FILENO);
  close(file);
  return file;
}

/* Ranks with three workers hand these over in shared memory. A rank that may open no file can
 * neither make nor map a segment, and must fall back on messages. */
static void test_long_messages(const setting *where) {
  subject it = subject_create(where, SHIFT, 3000, 9);
  bool same = combines(&it, STARSOLVE_F64, 25, STARSOLVE_OP_REPLACE);
  same &= combines(&it, STARSOLVE_F64, 25, STARSOLVE_OP_SUM);
  report(where, same, "long messages");
  struct rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  if (where->rank == 1 && !where->has_gpu)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free_file(), usual.rlim_max});
  same = combines(&it, STARSOLVE_I64, 25, STARSOLVE_OP_REPLACE);
  setrlimit(RLIMIT_NOFILE, &usual);
  report(where, same, "long messages, when a rank has no file to spare");
  subject_free(&it);
}

/* Under device=auto an operation goes to its data, so this one changes places. */
static void test_changing_places(const setting *where) {
  subject it = subject_create(where, RUNS, 50, 10);
  twin roots = twin_create(&it, it.graph.root_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM);
  twin leaves = twin_create(&it, it.graph.place_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM);
  for (int turn = 0; turn < 5; turn++) {
    const starsolve_memory memory = where->has_gpu && (turn + where->rank) % 2
                                        ? STARSOLVE_MEMORY_DEVICE
                                        : STARSOLVE_MEMORY_HOST;
    void *values = NULL;
    for (int k = 0; k < 2; k++) {
      must(starsolve_vector_acquire(k ? roots.vector : leaves.vector, memory,
                                    STARSOLVE_ACCESS_READ_WRITE, NULL, &values));
      must(starsolve_vector_release(k ? roots.vector : leaves.vector));
    }
    must(
        starsolve_forest_reduce_begin(it.forest, STARSOLVE_OP_SUM, 1, leaves.vector, roots.vector));
    must(starsolve_forest_reduce_end(it.forest, leaves.vector, roots.vector));
    model_reduce(&it.graph, STARSOLVE_OP_SUM, &leaves.model, &roots.model);
  }
  const bool same = twin_settle(&roots);
  report(where, twin_settle(&leaves) && same, "vectors that the caller moves in between");
  subject_free(&it);
}

static void test_nan(const setting *where) {
  const int32_t zeros[3] = {0};
  const double given[] = {1, 7, where->rank == where->ranks - 1 ? NAN : 2, 5, 3, 4};
  starsolve_forest *forest = NULL;
  starsolve_vector *leaves = NULL, *root = NULL;
  must(starsolve_forest_create(where->context, 1, 3, 3, NULL, zeros, zeros, 0, &forest));
  must(starsolve_vector_create(where->context, STARSOLVE_F64, 6, 1, &leaves));
  must(starsolve_vector_create(where->context, STARSOLVE_F64, 2, 1, &root));
  must(starsolve_vector_set_values(leaves, 0, given));
  const starsolve_op ops[] = {STARSOLVE_OP_MIN, STARSOLVE_OP_MAX, STARSOLVE_OP_MINLOC,
                              STARSOLVE_OP_MAXLOC};
  const double seconds[] = {0, 7, 5, 5};
  bool kept = true;
  for (int k = 0; k < 4; k++) {
    double got[2];
    must(starsolve_vector_fill(root, 0, 0));
    must(starsolve_forest_reduce_begin(forest, ops[k], 2, leaves, root));
    must(starsolve_forest_reduce_end(forest, leaves, root));
    must(starsolve_vector_get_values(root, 0, got));
    kept &= where->rank > 0 || (isnan(got[0]) && got[1] == seconds[k]);
  }
  report(where, kept, "a NaN wins a minimum and a maximum");
  starsolve_forest_destroy(forest);
  starsolve_vector_destroy(leaves);
  starsolve_vector_destroy(root);
}

void test_moves(const setting *where) {
  test_every_operation(where);
  test_shapes(where);
  test_in_place(where);
  test_many_in_flight(where);
  test_long_messages(where);
  test_changing_places(where);
  test_nan(where);
}
