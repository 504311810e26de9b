/* Bounds the number of a front's children. Dense rows can give it as many as there are unknowns,
 * and one thread block would have to add them all up. So each run of siblings sends its blocks
 * through its last, the relay, whose own block gets all the rows of their destination. Runs of
 * relays do the same, which makes a reduction tree with a fixed order of sums. */
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

typedef struct {
  int32_t first_child, next_sibling, children;
} family;

/* Among the first `count` children, gives each run of `size` to its last, and leaves the rest
 * linked. Returns the number of runs. */
static int32_t gather_runs(ss_supernode *fronts, family *of, int32_t parent, int32_t count,
                           int64_t size) {
  int32_t runs = 0, length = 0, *link = &of[parent].first_child;
  for (int32_t c = *link; count-- > 0; c = of[c].next_sibling) {
    if (++length < size || fronts[c].spare > 0) /* spare rows must keep their places */
      continue;
    for (int32_t sibling = *link; sibling != c; sibling = of[sibling].next_sibling) {
      fronts[sibling].parent = c;
      fronts[sibling].is_relayed = true;
    }
    fronts[c].rows = fronts[c].pivots + fronts[parent].rows;
    runs++;
    *link = c;
    link = &of[c].next_sibling;
    length = 0;
  }
  return runs;
}

/* A relay is as large as its destination, so it takes several children for each row of that. */
starsolve_status ss_plan_choose_relays(ss_supernodes *tree) {
  const int64_t least_run = 64, children_per_row = 4, run_of_relays = 12;
  family *of = NULL;
  SS_CHECK(SS_NEW(of, tree->count + 1));
  for (int32_t s = 0; s <= tree->count; s++)
    of[s] = (family){-1, -1, 0};
  for (int32_t s = tree->count - 1; s >= 0; s--) {
    family *parent = &of[tree->nodes[s].parent];
    of[s].next_sibling = parent->first_child;
    parent->first_child = s;
    parent->children++;
  }
  for (int32_t s = tree->count - 1; s >= 0; s--) {
    const int64_t size = SS_MAX(least_run, children_per_row * tree->nodes[s].rows);
    int32_t relays =
        of[s].children < 2 * size ? 0 : gather_runs(tree->nodes, of, s, of[s].children, size);
    while (relays >= 2 * run_of_relays)
      relays = gather_runs(tree->nodes, of, s, relays, run_of_relays);
  }
  ss_free(of);
  return STARSOLVE_SUCCESS;
}
