/* Bad input on the last rank alone, missed calls, early destruction, and lack of memory. */
#include "tests/scatter/model.h"

#include "src/base/memory.h"
#include "src/comm/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void refused_as(const setting *where, starsolve_status status, starsolve_status expected,
                       const char *words) {
  const bool passed = status == expected && strstr(starsolve_error_detail(), words);
  if (!passed)
    printf("# rank %d got %d: %s\n", where->rank, status, starsolve_error_detail());
  report(where, passed, words);
}

static void refused(const setting *where, starsolve_status status, const char *words) {
  refused_as(where, status, STARSOLVE_ERROR_ARGUMENT, words);
}

static starsolve_vector *zeros(const setting *where, starsolve_scalar scalar, int64_t rows) {
  starsolve_vector *vector = NULL;
  must(starsolve_vector_create(where->context, scalar, rows, 1, &vector));
  return vector;
}

static void test_graphs(const setting *where, bool bad) {
  starsolve_context *context = where->context;
  const int32_t good[] = {0, 1}, same[] = {0, 0}, far[] = {0, 99}, negative[] = {-1, 0};
  const int64_t huge[] = {0, bad ? INT64_C(1) << 32 : 1};
  starsolve_forest *forest = NULL;
  starsolve_vector *vector = NULL;
  refused(where,
          starsolve_forest_create(context, 2, 2, 2, NULL, bad ? far : same, good, 0, &forest),
          "entry 1 of root_rank is 99");
  refused(where,
          starsolve_forest_create(context, 2, 2, 2, NULL, same, bad ? far : good, 0, &forest),
          "there are 2 roots on its rank");
  refused(where,
          starsolve_forest_create(context, 2, 2, 2, bad ? same : good, same, good, 0, &forest),
          "two leaves are at place 0");
  refused(where,
          starsolve_forest_create_global(context, 2, 2, 2, bad ? negative : good, good, 0, &forest),
          "entry 0 of leaf_place is -1");
  refused(where,
          starsolve_forest_create_global(context, 2, 2, 2, NULL, huge, STARSOLVE_INDEX64, &forest),
          "root_index is 4294967296");
  refused(where,
          starsolve_forest_create_global(context, 2, 2, 2, NULL, good,
                                         bad ? STARSOLVE_ONE_BASED : 0, &forest),
          "counted from 1");
  refused(where,
          starsolve_forest_create_global(context, 2, 2, 2, NULL, good, bad ? STARSOLVE_LOWER : 0,
                                         &forest),
          "the layout 0x4");
  refused(where,
          starsolve_forest_create_global(context, bad ? -1 : 2, 2, 2, NULL, good, 0, &forest),
          "cannot have -1 roots");
  refused(where, starsolve_forest_create_global(context, 2, bad ? 1 : 2, 2, NULL, good, 0, &forest),
          "2 leaves do not fit in 1 places");
  refused(where,
          starsolve_forest_create_global(context, 2, 2, 2, NULL, bad ? NULL : good, 0, &forest),
          "root_index is NULL");
  refused(where,
          starsolve_forest_create_global(context, 2, 2, 2, NULL, good, 0, bad ? NULL : &forest),
          "the new forest is NULL");
  refused(where,
          starsolve_vector_create_ghosted(context, STARSOLVE_F64, 2, 1, 2, bad ? far : good, 0,
                                          &vector),
          "entry 1 of ghost_index is 99");
  report(where, !forest && !vector, "no handle comes of a refusal");
}

static void test_calls(const setting *where, bool bad) {
  const int32_t index[] = {0, 0, 1}, far[] = {bad ? 7 : 0};
  const starsolve_op sum = STARSOLVE_OP_SUM;
  starsolve_forest *forest = NULL, *other = NULL;
  must(starsolve_forest_create_global(where->context, 2, 3, 3, NULL, index, 0, &forest));
  starsolve_vector *roots = zeros(where, STARSOLVE_F64, 2),
                   *leaves = zeros(where, STARSOLVE_F64, 3);
  starsolve_vector *longer = zeros(where, STARSOLVE_F64, 3 + bad);
  starsolve_vector *singles = zeros(where, STARSOLVE_F32, 3);
  refused(where, starsolve_forest_broadcast_begin(forest, sum, 1, roots, longer),
          "leaves is 4 x 1, but must be 3 x 1");
  refused(where, starsolve_forest_reduce_begin(forest, sum, 1, bad ? singles : leaves, roots),
          "leaves holds f32");
  refused(where, starsolve_forest_reduce_begin(forest, sum, 1, leaves, bad ? NULL : roots),
          "roots is NULL");
  refused(where, starsolve_forest_reduce_begin(forest, sum, !bad, leaves, roots),
          "the block size is 0");
  refused(where, starsolve_forest_reduce_begin(forest, bad ? 13 : sum, 1, leaves, roots),
          "13 is not an operation");
  refused(where, starsolve_forest_reduce_begin(forest, STARSOLVE_OP_BITWISE_OR, 1, leaves, roots),
          "BITWISE_OR does not apply to f64");
  refused(where, starsolve_forest_reduce_begin(forest, STARSOLVE_OP_MINLOC, 1, leaves, roots),
          "must be even");
  refused(where, starsolve_forest_fetch_begin(forest, sum, 1, leaves, leaves, leaves),
          "fetched overlaps roots");
  refused(where, starsolve_forest_gather_begin(forest, 1, leaves, roots), "gathered is 2 x 1");
  if (where->ranks > 1)
    refused(where,
            starsolve_forest_reduce_begin(forest, bad ? STARSOLVE_OP_MAX : sum, 1, leaves, roots),
            "the ranks must agree");
  refused(where, starsolve_forest_invert(forest, &other), "so the forest has no inverse");
  refused(where, starsolve_forest_compose(forest, forest, &other), "the first has 3 places");
  refused(where, starsolve_forest_restrict_roots(forest, 1, far, 0, &other), "of roots is 7");
  refused(where, starsolve_forest_restrict_leaves(forest, 1, far, 0, &other), "of places is 7");
  refused_as(where, starsolve_vector_update_ghosts_begin(roots), STARSOLVE_ERROR_STATE,
             "starsolve_vector_create_ghosted");

  void *held = NULL;
  if (bad)
    must(
        starsolve_vector_acquire(roots, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ, NULL, &held));
  refused_as(where, starsolve_forest_reduce_begin(forest, sum, 1, leaves, roots),
             STARSOLVE_ERROR_STATE, "starsolve_vector_release");
  if (bad)
    must(starsolve_vector_release(roots));

  must(starsolve_vector_fill(leaves, 1, 0));
  must(starsolve_forest_reduce_begin(forest, sum, 1, leaves, roots));
  refused_as(where, starsolve_forest_broadcast_end(forest, roots, leaves), STARSOLVE_ERROR_STATE,
             "first call starsolve_forest_broadcast_begin");
  refused_as(where, starsolve_forest_reduce_end(forest, bad ? longer : leaves, roots),
             STARSOLVE_ERROR_STATE, "first call starsolve_forest_reduce_begin");
  must(starsolve_forest_reduce_end(forest, leaves, roots));
  double got[2];
  must(starsolve_vector_get_values(roots, 0, got));
  report(where, got[0] == (where->rank ? 0 : 2 * where->ranks) && got[1] == got[0] / 2,
         "the forest works after all that");
  starsolve_forest_destroy(forest);
  starsolve_vector *vectors[] = {roots, leaves, longer, singles};
  for (int k = 0; k < 4; k++)
    starsolve_vector_destroy(vectors[k]);
}

/* The first rank has all the rows, so only it can tell the columns apart. */
static void test_empty_slices(const setting *where) {
  const int64_t rows = where->rank == 0;
  const int32_t root = 0;
  double values[] = {3, 5, 0, 0};
  starsolve_forest *forest = NULL;
  starsolve_vector *all = NULL, *columns[4] = {NULL};
  must(starsolve_forest_create_global(where->context, rows, rows, rows, NULL, &root, 0, &forest));
  must(starsolve_vector_create_from(where->context, STARSOLVE_F64, rows, 4, 0, values, &all));
  for (int k = 0; k < 4; k++)
    must(starsolve_vector_slice_columns(all, k, 1, &columns[k]));
  for (int k = 0; k < 2; k++)
    must(starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_SUM, 1, columns[k], columns[k + 2]));
  if (where->ranks > 1)
    refused(where,
            starsolve_forest_broadcast_end(forest, columns[0], where->rank ? NULL : columns[2]),
            "leaves is NULL");
  for (int k = 2; k-- > 0;)
    must(starsolve_forest_broadcast_end(forest, columns[k], columns[k + 2]));
  must(starsolve_vector_get_values(all, 0, values));
  report(where, rows == 0 || (values[2] == 3 && values[3] == 5),
         "operations on slices end in any order, though a rank has no rows");
  for (int k = 0; k < 4; k++)
    starsolve_vector_destroy(columns[k]);
  starsolve_vector_destroy(all);
  starsolve_forest_destroy(forest);
}

static void test_early_destruction(const setting *where) {
  must(ss_sequence_wait(&where->context->sequence, NULL));
  const int64_t before = ss_memory_live_count();
  for (int turn = 0; turn < 4; turn++) {
    model graph = model_create(where->rank, where->ranks, turn < 2 ? DENSE : SHIFT, 9000, NULL, 1);
    const int64_t rows = own_count(&graph, graph.root_start);
    const int64_t places = own_count(&graph, graph.place_start);
    starsolve_forest *forest = NULL;
    starsolve_vector *roots = zeros(where, STARSOLVE_F64, rows), *ghosted = NULL;
    starsolve_vector *leaves = zeros(where, STARSOLVE_F64, places);
    must(model_to_forest(&graph, where->context, 0, &forest));
    must(starsolve_vector_create_ghosted(where->context, STARSOLVE_I32, rows, 1, places,
                                         graph.root_of + graph.place_start[where->rank],
                                         STARSOLVE_INDEX64, &ghosted));
    must(starsolve_vector_update_ghosts_begin(ghosted));
    must(starsolve_forest_broadcast_begin(forest, STARSOLVE_OP_REPLACE, 1, roots, leaves));
    must(starsolve_forest_fetch_begin(forest, STARSOLVE_OP_SUM, 1, leaves, roots, leaves));
    const bool forest_first = (turn + where->rank) % 2;
    starsolve_forest_destroy(forest_first ? forest : NULL);
    starsolve_vector_destroy(ghosted);
    starsolve_vector_destroy(leaves);
    starsolve_vector_destroy(roots);
    starsolve_forest_destroy(forest_first ? NULL : forest);
    free(graph.root_of);
  }
  report(where,
         !ss_sequence_wait(&where->context->sequence, NULL) && ss_memory_live_count() <= before,
         "forests and vectors are destroyed with operations in flight");
}

static starsolve_status use_much(const setting *where, const model *graph, starsolve_vector *roots,
                                 starsolve_vector *leaves) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_forest *forest = NULL, *restricted = NULL;
  starsolve_vector *ghosted = NULL;
  const int32_t some[] = {3, 1, 2};
  SS_TRY(model_to_forest(graph, where->context, 8, &forest));
  SS_TRY(starsolve_forest_restrict_roots(forest, 3, some, 0, &restricted));
  SS_TRY(starsolve_forest_fetch_begin(forest, STARSOLVE_OP_SUM, 1, leaves, roots, leaves));
  SS_TRY(starsolve_forest_fetch_end(forest, leaves, roots, leaves));
  SS_TRY(
      starsolve_vector_create_ghosted(where->context, STARSOLVE_F32, 4, 2, 3, some, 0, &ghosted));
  SS_TRY(starsolve_vector_update_ghosts_begin(ghosted));
  SS_TRY(starsolve_vector_update_ghosts_end(ghosted));
done:
  starsolve_vector_destroy(ghosted);
  starsolve_forest_destroy(restricted);
  starsolve_forest_destroy(forest);
  return status;
}

static void test_lack_of_memory(const setting *where, bool bad) {
  model graph = model_create(where->rank, where->ranks, RANDOM, 12, NULL, 2);
  starsolve_vector *roots = zeros(where, STARSOLVE_F64, own_count(&graph, graph.root_start));
  starsolve_vector *leaves = zeros(where, STARSOLVE_F64, own_count(&graph, graph.place_start));
  bool clean = true;
  int64_t countdown = 0, failures = 0;
  for (int64_t struck = 1; struck;) {
    ss_memory_fail_after(bad ? ++countdown : 0);
    const starsolve_status status = use_much(where, &graph, roots, leaves);
    int64_t most[] = {ss_memory_fail_after(0) == 0 && bad, status};
    ss_ranks_all_reduce_integers(where->context, SS_REDUCE_MAX, most, 2);
    struck = most[0];
    /* A task whose memory was refused asks again, and succeeds. */
    if (status != most[1] || (status && (!struck || status != STARSOLVE_ERROR_MEMORY))) {
      printf("# rank %d got %d: %s\n", where->rank, status, starsolve_error_detail());
      clean = false;
    }
    failures += status != STARSOLVE_SUCCESS;
  }
  report(where, clean && failures > 30, "each allocation fails in turn, on all ranks");
  starsolve_vector_destroy(roots);
  starsolve_vector_destroy(leaves);
  free(graph.root_of);
}

void test_refusals(const setting *where) {
  const bool bad = where->rank == where->ranks - 1;
  test_graphs(where, bad);
  test_calls(where, bad);
  test_empty_slices(where);
  test_early_destruction(where);
  if (where->ranks <= 2 && strcmp(where->device, "device=cpu") == 0)
    test_lack_of_memory(where, bad);
}
