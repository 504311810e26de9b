/* Properties of nested dissection, on seeded families of graphs. */
#include "src/base/memory.h"
#include "src/order/dissection/dissection.h"
#include "tests/fill.h"
#include "tests/tap.h"

#include <math.h>
#include <starsolve.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Arcs as (tail, head) in one word, so that sorting them gives sorted lists. */
typedef struct builder {
  int32_t vertices;
  int64_t count, capacity;
  uint64_t *arc;
  uint64_t random;
} builder;

/* Makes a graph with about `size` vertices and edges. */
typedef void (*generator)(builder *b, int32_t size);

static int32_t draw(builder *b, int64_t bound) {
  b->random = b->random * UINT64_C(6364136223846793005) + 1;
  return (int32_t)((b->random >> 33) % (uint64_t)bound);
}

static void link_vertices(builder *b, int32_t u, int32_t v) {
  b->vertices = SS_MAX(b->vertices, SS_MAX(u, v) + 1);
  if (u == v)
    return;
  MUST(SS_GROW(b->arc, b->capacity, b->count + 2));
  b->arc[b->count++] = (uint64_t)u << 32 | (uint32_t)v;
  b->arc[b->count++] = (uint64_t)v << 32 | (uint32_t)u;
}

static void link_ranges(builder *b, int32_t u, int32_t u_count, int32_t v, int32_t v_count) {
  for (int32_t i = u; i < u + u_count; i++)
    for (int32_t j = v; j < v + v_count; j++)
      if (u != v || j <= i)
        link_vertices(b, i, j);
}

static void isolated(builder *b, int32_t size) {
  b->vertices = size;
}

static void chain(builder *b, int32_t size) {
  for (int32_t v = 1; v < size / 2; v++)
    link_vertices(b, v - 1, v);
}

static void star(builder *b, int32_t size) {
  link_ranges(b, 0, 1, 1, size / 2);
}

/* The hubs are too small to count as dense, and their leaves cannot be paired. */
static void chain_of_stars(builder *b, int32_t size) {
  const int32_t period = (int32_t)sqrt(size) + 1;
  for (int32_t v = 1; v < size / 2; v++)
    link_vertices(b, v, (v - 1) / period * period);
}

static void tree(builder *b, int32_t size) {
  for (int32_t v = 1; v < size / 2; v++)
    link_vertices(b, v, draw(b, v));
}

static void clique(builder *b, int32_t size) {
  const int32_t count = (int32_t)sqrt(2.0 * size);
  link_ranges(b, 0, count, 0, count);
}

/* Without twins, and without any separator. */
static void near_clique(builder *b, int32_t size) {
  for (int32_t v = 0; v * v < 2 * size; v++)
    for (int32_t u = 0; u < v; u++)
      if (draw(b, 10))
        link_vertices(b, u, v);
}

/* One vertex of the reduced graph outweighs all the others. */
static void clique_with_tail(builder *b, int32_t size) {
  clique(b, size);
  for (int32_t count = b->vertices / 4; count > 0; count--)
    link_vertices(b, b->vertices - 1, b->vertices);
}

static void bipartite(builder *b, int32_t size) {
  const int32_t count = (int32_t)sqrt(size / 2.0);
  link_ranges(b, 0, count, count, 2 * count);
}

static void power_law(builder *b, int32_t size) {
  link_vertices(b, 0, 1);
  for (int32_t k = 4; k < 2 * size / 3; k++)
    link_vertices(b, k / 2, (int32_t)(b->arc[draw(b, b->count)] >> 32));
}

static void expander(builder *b, int32_t size) {
  for (int32_t k = 0; k < 3 * (size / 4); k++)
    link_vertices(b, k / 3, draw(b, size / 4));
}

/* Cycles of all lengths, mostly short. */
static void components(builder *b, int32_t size) {
  while (b->vertices < size / 2) {
    const int32_t first = b->vertices, length = 1 + draw(b, 1 << draw(b, 10));
    for (int32_t k = 0; k < length; k++)
      link_vertices(b, first + k, first + (k + 1) % length);
  }
}

static void square(builder *b, int32_t size) {
  const int32_t k = (int32_t)sqrt(size / 3.0);
  for (int32_t v = 0; v < k * k; v++) {
    link_vertices(b, v, v % k ? v - 1 : v);
    link_vertices(b, v, v >= k ? v - k : v);
  }
}

static void cube(builder *b, int32_t size) {
  const int32_t k = (int32_t)cbrt(size / 4.0);
  for (int32_t v = 0; v < k * k * k; v++)
    for (int32_t axis = 0, step = 1; axis < 3; axis++, step *= k)
      link_vertices(b, v, v / step % k ? v - step : v);
}

static void bordered_square(builder *b, int32_t size) {
  square(b, size / 2);
  link_ranges(b, 0, b->vertices, b->vertices, 3);
}

/* A cube of nodes with `fewest` to `most` unknowns, each coupled to those within a box around it
 * with a probability of `percent`. */
static void couple_nodes(builder *b, int32_t k, int32_t fewest, int32_t most, int32_t percent) {
  int32_t *first = NULL;
  MUST(SS_NEW_ZEROED(first, k * k * k + 1));
  for (int32_t v = 0; v < k * k * k; v++) {
    first[v + 1] = first[v] + fewest + draw(b, most - fewest + 1);
    for (int32_t d = 0; d <= 13; d++) {
      const int32_t x = v % k + d % 3 - 1, y = v / k % k + d / 3 % 3 - 1, z = v / k / k + d / 9 - 1;
      const int32_t u = x + k * (y + k * z);
      if (x >= 0 && x < k && y >= 0 && y < k && z >= 0 && draw(b, 100) < percent)
        link_ranges(b, first[u], first[u + 1] - first[u], first[v], first[v + 1] - first[v]);
    }
  }
  ss_free(first);
}

static void blocks(builder *b, int32_t size) {
  couple_nodes(b, (int32_t)cbrt(size / 50.0), 1, 3, 100);
}

static void irregular_mesh(builder *b, int32_t size) {
  couple_nodes(b, (int32_t)cbrt(size / 7.0), 1, 1, 50);
}

static const struct family {
  const char *name;
  generator generate;
  double most_flops; /* over METIS's */
} families[] = {
    {"isolated vertices", isolated, 1},
    {"chain", chain, 1.1},
    {"star", star, 1},
    {"chain of stars", chain_of_stars, 1.1},
    {"tree", tree, 1.1},
    {"clique", clique, 1},
    {"near clique", near_clique, 1.05},
    {"clique with a tail", clique_with_tail, 1.25},
    {"complete bipartite", bipartite, 1.1},
    {"power law", power_law, 1.25},
    {"expander", expander, 1.25},
    {"components", components, 1.1},
    {"square", square, 1},
    {"cube", cube, 0.75},
    {"square with dense rows", bordered_square, 1},
    {"blocks", blocks, 1.15},
    {"irregular mesh", irregular_mesh, 1.15},
};

enum { FAMILIES = SS_LENGTH(families), MEDIUM = 100000 };

static int compare_arcs(const void *a, const void *b) {
  const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
  return (x > y) - (x < y);
}

/* The vertices are numbered at random. */
static ss_graph make_graph(generator generate, int32_t size, uint64_t seed) {
  builder b = {.random = seed};
  generate(&b, size);
  ss_graph graph = {.vertices = b.vertices};
  int32_t *name = NULL;
  MUST(SS_NEW_ZEROED(name, b.vertices));
  MUST(SS_NEW_ZEROED(graph.start, b.vertices + 1));
  MUST(SS_NEW(graph.adjacent, b.count));
  for (int32_t v = 0; v < b.vertices; v++) {
    const int32_t other = draw(&b, v + 1);
    name[v] = name[other];
    name[other] = v;
  }
  for (int64_t k = 0; k < b.count; k++)
    b.arc[k] = (uint64_t)name[b.arc[k] >> 32] << 32 | (uint32_t)name[b.arc[k] & UINT32_MAX];
  if (b.count > 0)
    qsort(b.arc, (size_t)b.count, sizeof *b.arc, compare_arcs);
  for (int64_t k = 0, edges = 0; k < b.count; k++) {
    if (k == 0 || b.arc[k] != b.arc[k - 1]) {
      graph.adjacent[edges++] = (int32_t)(b.arc[k] & UINT32_MAX);
      graph.start[(b.arc[k] >> 32) + 1]++;
    }
  }
  for (int32_t v = 0; v < b.vertices; v++)
    graph.start[v + 1] += graph.start[v];
  ss_free(name);
  ss_free(b.arc);
  return graph;
}

static void free_graph(const ss_graph *graph) {
  ss_free(graph->start);
  ss_free(graph->adjacent);
}

static starsolve_context *start(const char *workers) {
  starsolve_context *context = NULL;
  setenv("STARPU_NCPU", workers, 1);
  MUST(starsolve_context_create("device=cpu", &context));
  return context;
}

static int32_t *new_order(const ss_graph *graph) {
  int32_t *order = NULL;
  MUST(SS_NEW(order, graph->vertices));
  memset(order, -1, (size_t)graph->vertices * sizeof *order);
  return order;
}

static int32_t *dissect(starsolve_context *context, const ss_graph *graph) {
  int32_t *order = new_order(graph);
  MUST(ss_order_dissection(context, graph, 0, 1, order));
  return order;
}

static bool same(const ss_graph *graph, const int32_t *a, const int32_t *b) {
  return memcmp(a, b, (size_t)graph->vertices * sizeof *a) == 0;
}

static bool orders_small_graphs(starsolve_context *context, generator generate) {
  bool valid = true;
  for (int32_t size = 0; size < 20000; size += 1 + size / 2) {
    const ss_graph graph = make_graph(generate, size, (uint64_t)size);
    int32_t *order = dissect(context, &graph);
    valid = valid && fill_measure(&graph, order, &(fill){0});
    ss_free(order);
    free_graph(&graph);
  }
  return valid;
}

/* Infinite unless `order` is a permutation. */
static double flops_over_metis(const ss_graph *graph, const int32_t *order) {
  int32_t *reference = new_order(graph);
  fill ours, theirs;
  const bool valid = fill_order_by_metis(graph, reference) &&
                     fill_measure(graph, reference, &theirs) && fill_measure(graph, order, &ours);
  ss_free(reference);
  return valid ? ours.flops / theirs.flops : INFINITY;
}

/* This thread's processor time for each vertex and arc. With one worker, that is all the work. */
static double unit_cost(starsolve_context *context, generator generate, int32_t size) {
  const ss_graph graph = make_graph(generate, size, 2);
  struct timespec begin, end;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
  ss_free(dissect(context, &graph));
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  const double units = (double)graph.vertices + graph.start[graph.vertices];
  free_graph(&graph);
  return (1e9 * (double)(end.tv_sec - begin.tv_sec) + (double)(end.tv_nsec - begin.tv_nsec)) /
         units;
}

/* Fails every `stride`-th allocation in turn. The runtime absorbs some by running a job in place.
 */
static bool survives_failures(starsolve_context *context, int32_t size, int64_t stride) {
  const ss_graph graph = make_graph(irregular_mesh, size, 3);
  int32_t *expected = dissect(context, &graph), *order = new_order(&graph), failures = 0;
  bool right = true;
  for (int64_t countdown = 1, left = 0; right && left <= 0; countdown += stride) {
    const int64_t live = ss_memory_live_count();
    ss_memory_fail_after(countdown);
    const starsolve_status status = ss_order_dissection(context, &graph, 0, 1, order);
    left = ss_memory_fail_after(0);
    failures += status != STARSOLVE_SUCCESS;
    right = ss_memory_live_count() == live &&
            (status == STARSOLVE_SUCCESS ? same(&graph, order, expected)
                                         : status == STARSOLVE_ERROR_MEMORY &&
                                               strstr(starsolve_error_detail(), "out of memory"));
  }
  ss_free(expected);
  ss_free(order);
  free_graph(&graph);
  return right && failures > 0;
}

int main(void) {
  ss_graph graph[FAMILIES];
  int32_t *order[FAMILIES];
  starsolve_context *context = start("1");
  /* Against a mesh of the same size, a quadratic step would be hundreds of times slower. */
  const double usual_cost = unit_cost(context, irregular_mesh, 4 * MEDIUM);
  for (int32_t k = 0; k < FAMILIES; k++) {
    const struct family *family = &families[k];
    tap_ok(orders_small_graphs(context, family->generate), "%s: permutations", family->name);
    graph[k] = make_graph(family->generate, MEDIUM, 1);
    order[k] = dissect(context, &graph[k]);
    const double flops = flops_over_metis(&graph[k], order[k]);
    tap_ok(flops <= family->most_flops, "%s: %.2f times METIS's flops", family->name, flops);
    const double cost = unit_cost(context, family->generate, 4 * MEDIUM) / usual_cost;
    tap_ok(cost < 20, "%s: near-linear work, %.1f times a mesh's", family->name, cost);
  }
  tap_ok(survives_failures(context, 6000, 1), "failed allocations, one worker");
  /* Large enough for every loop to have several chunks. */
  const ss_graph large = make_graph(irregular_mesh, 6 * MEDIUM, 4);
  int32_t *serial = dissect(context, &large);
  starsolve_context_destroy(context);

  context = start("4");
  int32_t *parallel = dissect(context, &large);
  tap_ok(fill_measure(&large, serial, &(fill){0}) && same(&large, serial, parallel),
         "a large mesh: the same permutation on four workers");
  ss_free(serial);
  ss_free(parallel);
  free_graph(&large);
  for (int32_t k = 0; k < FAMILIES; k++) {
    int32_t *again = dissect(context, &graph[k]);
    tap_ok(same(&graph[k], order[k], again), "%s: the same on four workers", families[k].name);
    ss_free(again);
    ss_free(order[k]);
    free_graph(&graph[k]);
  }
  tap_ok(survives_failures(context, 20000, 23), "failed allocations, four workers");
  starsolve_context_destroy(context);
  tap_ok(ss_memory_live_count() == 0, "nothing leaks");
  return tap_finish();
}
