/* Vectors with ghosts. */
#include "tests/scatter/model.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 2 };

typedef struct {
  int64_t rows, all;
  array own[COLUMNS], ghosts[COLUMNS];
  starsolve_vector *vector, *local;
  double *values;
} subject;

static bool agrees(const subject *it) {
  bool same = true;
  must(starsolve_vector_get_values(it->local, 0, it->values));
  for (int j = 0; j < COLUMNS; j++)
    same &= array_matches(&it->own[j], it->values + j * it->all) &&
            array_matches(&it->ghosts[j], it->values + j * it->all + it->rows);
  if (it->vector)
    must(starsolve_vector_get_values(it->vector, 0, it->values));
  for (int j = 0; j < COLUMNS && it->vector; j++)
    same &= array_matches(&it->own[j], it->values + j * it->rows);
  return same;
}

static bool exchanges(const setting *where, shape form) {
  model graph = model_create(where->rank, where->ranks, form, 300, NULL, 8);
  for (int64_t place = 0; place < graph.place_start[where->ranks]; place++)
    graph.root_of[place] = llabs(graph.root_of[place]);
  const int64_t ghosts = own_count(&graph, graph.place_start);
  subject it = {.rows = own_count(&graph, graph.root_start)};
  it.all = it.rows + ghosts;
  it.values = must_allocate(8 * it.all * COLUMNS);
  must(starsolve_vector_create_ghosted(where->context, STARSOLVE_F64, it.rows, COLUMNS, ghosts,
                                       graph.root_of + graph.place_start[where->rank],
                                       STARSOLVE_INDEX64, &it.vector));
  must(starsolve_vector_create_local_view(it.vector, &it.local));
  for (uint64_t j = 0; j < COLUMNS; j++) {
    it.own[j] = array_create(&graph, graph.root_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM, j);
    it.ghosts[j] = array_create(&graph, graph.place_start, STARSOLVE_F64, 1, STARSOLVE_OP_SUM, ~j);
    memcpy(it.values + j * it.all, array_at(&it.own[j], graph.root_start[where->rank]),
           8 * (size_t)it.rows);
    memcpy(it.values + j * it.all + it.rows,
           array_at(&it.ghosts[j], graph.place_start[where->rank]), 8 * (size_t)ghosts);
  }
  must(starsolve_vector_set_values(it.local, 0, it.values));

  must(starsolve_vector_reduce_ghosts_begin(it.vector, STARSOLVE_OP_SUM));
  must(starsolve_vector_reduce_ghosts_end(it.vector));
  for (int j = 0; j < COLUMNS; j++)
    model_reduce(&graph, STARSOLVE_OP_SUM, &it.ghosts[j], &it.own[j]);
  bool same = agrees(&it);

  must(starsolve_vector_update_ghosts_begin(it.vector));
  must(starsolve_vector_fill(it.vector, 0, 0));
  must(starsolve_vector_update_ghosts_end(it.vector));
  for (int j = 0; j < COLUMNS; j++) {
    model_broadcast(&graph, STARSOLVE_OP_REPLACE, &it.own[j], &it.ghosts[j]);
    memset(it.own[j].bytes, 0, 8 * (size_t)it.own[j].count);
  }
  same &= agrees(&it);

  starsolve_vector_destroy(it.vector);
  it.vector = NULL;
  same &= agrees(&it);
  starsolve_vector_destroy(it.local);
  for (int j = 0; j < COLUMNS; j++) {
    free(it.own[j].bytes);
    free(it.ghosts[j].bytes);
  }
  free(it.values);
  free(graph.root_of);
  return same;
}

void test_ghosts(const setting *where) {
  const shape forms[] = {DENSE, RUNS, LOPSIDED};
  bool same = true;
  for (int k = 0; k < 3; k++)
    same &= exchanges(where, forms[k]);
  report(where, same, "ghosts are reduced and updated, and the local view outlives the vector");
}
