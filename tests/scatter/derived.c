/* Forests made from others. */
#include "tests/scatter/model.h"

#include <stdlib.h>
#include <string.h>

/* Checks the graph and a reduce, which shows the roots' side, and frees both. */
static bool settle(const setting *where, model *graph, starsolve_forest *forest) {
  array roots = array_create(graph, graph->root_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM, 1);
  array leaves = array_create(graph, graph->place_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM, 2);
  starsolve_vector *target = array_to_vector(&roots, where->context);
  starsolve_vector *source = array_to_vector(&leaves, where->context);
  must(starsolve_forest_reduce_begin(forest, STARSOLVE_OP_SUM, 1, source, target));
  must(starsolve_forest_reduce_end(forest, source, target));
  model_reduce(graph, STARSOLVE_OP_SUM, &leaves, &roots);
  const bool same = model_is_forest(graph, forest) && array_is_vector(&roots, target);
  starsolve_forest_destroy(forest);
  starsolve_vector_destroy(source);
  starsolve_vector_destroy(target);
  free(roots.bytes);
  free(leaves.bytes);
  free(graph->root_of);
  return same;
}

static bool composes(const setting *where, shape form) {
  model first = model_create(where->rank, where->ranks, form, 60, NULL, 3);
  model second = model_create(where->rank, where->ranks, RANDOM, 50, first.place_start, 4);
  starsolve_forest *a = NULL, *b = NULL, *composed = NULL;
  must(model_to_forest(&first, where->context, 0, &a));
  must(model_to_forest(&second, where->context, 15, &b));
  must(starsolve_forest_compose(a, b, &composed));
  starsolve_forest_destroy(a);
  starsolve_forest_destroy(b);
  memcpy(second.root_start, first.root_start, sizeof first.root_start);
  for (int64_t place = 0; place < second.place_start[where->ranks]; place++)
    if (second.root_of[place] >= 0)
      second.root_of[place] = first.root_of[second.root_of[place]];
  free(first.root_of);
  return settle(where, &second, composed);
}

static bool inverts(const setting *where, shape form) {
  model graph = model_create(where->rank, where->ranks, form, 60, NULL, 5), turned = graph;
  starsolve_forest *forest = NULL, *inverse = NULL;
  must(model_to_forest(&graph, where->context, 0, &forest));
  must(starsolve_forest_invert(forest, &inverse));
  starsolve_forest_destroy(forest);
  memcpy(turned.root_start, graph.place_start, sizeof graph.place_start);
  memcpy(turned.place_start, graph.root_start, sizeof graph.root_start);
  turned.root_of = must_allocate(8 * graph.root_start[where->ranks]);
  memset(turned.root_of, -1, 8 * (size_t)graph.root_start[where->ranks]);
  for (int64_t place = 0; place < graph.place_start[where->ranks]; place++)
    if (graph.root_of[place] >= 0)
      turned.root_of[graph.root_of[place]] = place;
  free(graph.root_of);
  return settle(where, &turned, inverse);
}

/* Keeps every third, listed backwards and twice. */
static bool restricts(const setting *where, shape form, bool by_roots) {
  model graph = model_create(where->rank, where->ranks, form, 60, NULL, 6);
  const int64_t *start = by_roots ? graph.root_start : graph.place_start;
  int64_t *kept = must_allocate(16 * own_count(&graph, start)), count = 0;
  for (int64_t k = own_count(&graph, start); k-- > 0;)
    for (int twice = 0; twice < 2 && (start[where->rank] + k) % 3 == 0; twice++)
      kept[count++] = k + 1;
  starsolve_forest *forest = NULL, *restricted = NULL;
  must(model_to_forest(&graph, where->context, 0, &forest));
  must((by_roots ? starsolve_forest_restrict_roots : starsolve_forest_restrict_leaves)(
      forest, count, kept, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, &restricted));
  starsolve_forest_destroy(forest);
  for (int64_t place = 0; place < graph.place_start[where->ranks]; place++)
    if ((by_roots ? graph.root_of[place] : place) % 3 != 0)
      graph.root_of[place] = -1;
  free(kept);
  return settle(where, &graph, restricted);
}

void test_derived(const setting *where) {
  const shape forms[] = {RANDOM, LOPSIDED, EMPTY}, invertible[] = {INJECTIVE, SHIFT, EMPTY};
  bool composed = true, inverted = true, restricted = true;
  for (int k = 0; k < 3; k++) {
    composed &= composes(where, forms[k]);
    inverted &= inverts(where, invertible[k]);
    restricted &= restricts(where, forms[k], true);
    restricted &= restricts(where, forms[k], false);
  }
  report(where, composed, "compose");
  report(where, inverted, "invert");
  report(where, restricted, "restrict to roots and to leaves");
}
