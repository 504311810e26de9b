/* Orders a small domain by approximate minimum fill, on the exact elimination graph held as rows
 * of bits.
 *
 * The halo, its neighbours in the separators around it, has columns but no rows: it counts in
 * every degree and is never eliminated, as in the halo AMD of Pellegrini, Roman and Amestoy. So
 * vertices next to a separator go late, as they would in the whole graph. */
#include "src/order/dissection/domain.h"

#include <string.h>

/* A larger halo shares columns, which only blurs the degrees. */
enum { HALO_CAPACITY = 512, TABLE_BITS = 10, TABLE_SIZE = 1 << TABLE_BITS };
enum { MAX_WORDS = (SS_LEAF_CAPACITY + HALO_CAPACITY) / 64, INDEX_BITS = 8 };

typedef struct leaf {
  int32_t count, words;
  /* Row v holds v itself and its neighbours that are not yet eliminated. */
  uint64_t row[SS_LEAF_CAPACITY][MAX_WORDS];
  /* The vertices left, each as its score above its index; `place` finds a vertex here. */
  int32_t key[SS_LEAF_CAPACITY];
  uint8_t place[SS_LEAF_CAPACITY];
} leaf;

typedef struct halo_table {
  int32_t count;
  int32_t vertex[HALO_CAPACITY];
  int16_t entry[TABLE_SIZE]; /* one more than an index of `vertex`, or 0 */
} halo_table;

static int32_t halo_column(halo_table *table, int32_t vertex) {
  uint32_t slot = (uint32_t)vertex * UINT32_C(0x9e3779b1) >> (32 - TABLE_BITS);
  for (; table->entry[slot]; slot = (slot + 1) % TABLE_SIZE)
    if (table->vertex[table->entry[slot] - 1] == vertex)
      return table->entry[slot] - 1;
  if (table->count == HALO_CAPACITY)
    return vertex % HALO_CAPACITY;
  table->vertex[table->count++] = vertex;
  table->entry[slot] = (int16_t)table->count;
  return table->count - 1;
}

static inline void set_bit(uint64_t *row, int32_t column) {
  row[(uint32_t)column / 64] |= UINT64_C(1) << ((uint32_t)column % 64);
}

static void load(leaf *l, const ss_subgraph *graph) {
  halo_table table;
  table.count = 0;
  memset(table.entry, 0, sizeof table.entry);
  memset(l->row, 0, (size_t)graph->count * sizeof l->row[0]);
  for (int32_t v = 0; v < graph->count; v++) {
    const ss_vertex vertex = graph->vertex[v];
    set_bit(l->row[v], v);
    for (int32_t e = vertex.begin; e < vertex.end; e++)
      set_bit(l->row[v], graph->adjacent[e]);
    for (int32_t e = vertex.end; e < vertex.halo_end; e++)
      set_bit(l->row[v], graph->count + halo_column(&table, graph->adjacent[e]));
  }
  l->count = graph->count;
  l->words = (graph->count + table.count + 63) / 64;
}

/* Twice the edges that eliminating v would add, if its only neighbours joined so far were the
 * `clique` that it shares with the latest pivot. */
static inline int32_t make_key(int32_t v, int32_t degree, int32_t clique) {
  return (degree * (degree - 1) - clique * (clique - 1)) << INDEX_BITS | v;
}

static inline void retire(leaf *l, int32_t v) {
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): v is among the keys */
  const int32_t moved = l->key[--l->count];
  l->key[l->place[v]] = moved;
  l->place[moved % (1 << INDEX_BITS)] = l->place[v];
}

static inline __attribute__((always_inline)) void eliminate(leaf *l,
                                                            const ss_dissection_node *domain) {
  const int32_t count = l->count, words = l->words;
  for (int32_t v = 0; v < count; v++) {
    int32_t size = 0;
    for (int32_t w = 0; w < words; w++)
      size += __builtin_popcountll(l->row[v][w]);
    l->key[v] = make_key(v, size - 1, 0);
    l->place[v] = (uint8_t)v;
  }
  int32_t position = domain->first_row;
  while (l->count > 0) {
    int32_t least = INT32_MAX;
    for (int32_t k = 0; k < l->count; k++)
      least = SS_MIN(least, l->key[k]);
    const int32_t pivot = least % (1 << INDEX_BITS);
    const uint64_t *reach = l->row[pivot];

    /* Mass elimination: neighbours that reach nothing more than the pivot go with it, with no
     * fill. */
    uint64_t gone[MAX_WORDS] = {0};
    int32_t staying[SS_LEAF_CAPACITY], beyond[SS_LEAF_CAPACITY], stay = 0, clique = -1;
    set_bit(gone, pivot);
    position = ss_dissection_emit(domain, pivot, position);
    retire(l, pivot);
    for (int32_t w = 0; w * 64 < count; w++) {
      for (uint64_t bits = reach[w] & ~gone[w]; bits; bits &= bits - 1) {
        const int32_t v = w * 64 + __builtin_ctzll(bits);
        if (v >= count)
          break;
        int32_t more = 0;
        for (int32_t k = 0; k < words; k++)
          more += __builtin_popcountll(l->row[v][k] & ~reach[k]);
        if (more) {
          staying[stay] = v;
          beyond[stay++] = more;
        } else {
          set_bit(gone, v);
          position = ss_dissection_emit(domain, v, position);
          retire(l, v);
        }
      }
    }
    for (int32_t w = 0; w < words; w++)
      clique += __builtin_popcountll(reach[w] & ~gone[w]);
    for (int32_t k = 0; k < stay; k++) {
      const int32_t v = staying[k];
      for (int32_t w = 0; w < words; w++)
        l->row[v][w] = (l->row[v][w] | reach[w]) & ~gone[w];
      l->key[l->place[v]] = make_key(v, clique + beyond[k], clique);
    }
  }
}

#ifdef __x86_64__
/* The baseline instruction set would count bits by a library call. */
__attribute__((target("popcnt"))) static void
eliminate_with_popcnt(leaf *l, const ss_dissection_node *domain) {
  eliminate(l, domain);
}
#endif

void ss_dissection_order_leaf(const ss_dissection_node *domain) {
  leaf l;
  load(&l, &domain->graph);
#ifdef __x86_64__
  if (__builtin_cpu_supports("popcnt")) {
    eliminate_with_popcnt(&l, domain);
    return;
  }
#endif
  eliminate(&l, domain);
}
