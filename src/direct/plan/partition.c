/* Partitions the assembly tree into clusters, from the leaves up. A front's subtree stays open,
 * to join its parent's cluster, until it would make that cluster too heavy or the parent is a
 * large front. */
#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

/* What a cluster of subtrees holds. Offsets in its slab must fit 32 bits. */
typedef struct {
  double flops, blocks, entries;
} load;

static const double most_entries = 2e9;

typedef struct {
  load open; /* of its open subtree */
  int32_t first_child, next_sibling;
  int32_t last_root; /* the last root of its cluster; -1 while it is open */
  int32_t width;     /* of its panels, or SS_ONE_STRIP */
  int32_t cluster, depth, height, stage;
} node;

static int32_t panel_width(ss_supernode front, const ss_grain *grain, bool forced) {
  const int32_t wanted = ss_tiles(front.rows / grain->panels_wanted, SS_TILE) * SS_TILE;
  const int32_t width = SS_MAX(grain->least_width, SS_MIN(grain->most_width, wanted));
  const bool heavy = ss_front_flops(front.pivots, front.rows) > grain->panel_flops;
  return (heavy && front.rows >= 2 * width) || front.rows > grain->panel_rows || forced
             ? width
             : SS_ONE_STRIP;
}

static double block_entries(ss_supernode front) {
  const double order = front.rows - front.pivots;
  return order * (order + SS_TILE) / 2;
}

static load add(load a, load b) {
  return (load){a.flops + b.flops, a.blocks + b.blocks, a.entries + b.entries};
}

static bool is_too_heavy(load total, const ss_grain *grain) {
  return total.flops > grain->subtrees_flops || total.blocks > grain->subtrees_blocks ||
         total.entries > SS_MIN(most_entries, grain->subtrees_entries);
}

/* Siblings share a cluster while they fit. The list runs from the last child to the first. */
static void close_children(node *nodes, int32_t parent, const ss_grain *grain) {
  load total = {0, 0, 0};
  for (int32_t c = nodes[parent].first_child, last_root = -1; c >= 0; c = nodes[c].next_sibling) {
    if (nodes[c].last_root >= 0) {
      last_root = -1; /* keeps the clusters in the order of a depth-first walk */
      continue;
    }
    total = add(total, nodes[c].open);
    if (last_root < 0 || is_too_heavy(total, grain) || nodes[c].stage != nodes[last_root].stage) {
      last_root = c;
      total = nodes[c].open;
    }
    nodes[c].last_root = last_root;
  }
}

static void cut(const ss_supernodes *tree, const ss_grain *grain, node *nodes) {
  for (int32_t s = 0; s <= tree->count; s++)
    nodes[s] = (node){.first_child = -1, .last_root = -1};
  for (int32_t s = 0; s < tree->count; s++) {
    const ss_supernode front = tree->nodes[s];
    const double order = front.rows - front.pivots;
    const load own = {
        ss_front_flops(front.pivots, front.rows) + SS_FRONT_OVERHEAD + 20 * order * order,
        order * SS_MIN(order, SS_TILE + order / 2), (double)front.rows * front.pivots};
    /* Level by level, about two levels' blocks are alive: its own and its children's, or any two
     * further down. */
    load below = {0, 0, 0};
    double two_levels = own.blocks;
    for (int32_t c = nodes[s].first_child; c >= 0; c = nodes[c].next_sibling)
      if (nodes[c].last_root < 0) {
        below = add(below, nodes[c].open);
        two_levels += block_entries(tree->nodes[c]);
      }
    node *self = &nodes[s];
    self->stage = front.stage;
    self->width = panel_width(front, grain, tree->ends_large && s == tree->count - 1);
    self->open = add(own, below);
    self->open.blocks = SS_MAX(two_levels, below.blocks);
    if (self->width != SS_ONE_STRIP)
      self->last_root = s;
    if (self->last_root >= 0 || is_too_heavy(self->open, grain)) {
      close_children(nodes, s, grain);
      self->open = own;
    }
    self->next_sibling = nodes[front.parent].first_child;
    nodes[front.parent].first_child = s;
    nodes[front.parent].height = SS_MAX(nodes[front.parent].height, self->height + 1);
  }
  close_children(nodes, tree->count, grain);
}

/* Clusters take the order of their leaders. */
static void assign_clusters(const ss_supernodes *tree, node *nodes, int32_t *clusters) {
  for (int32_t s = 0; s < tree->count; s++)
    if (nodes[s].last_root == s)
      nodes[s].cluster = (*clusters)++;
  for (int32_t s = tree->count - 1; s >= 0; s--) {
    const node *parent = &nodes[tree->nodes[s].parent];
    const bool is_root = nodes[s].last_root >= 0;
    nodes[s].cluster = is_root ? nodes[nodes[s].last_root].cluster : parent->cluster;
    nodes[s].depth = is_root ? 0 : parent->depth + 1;
  }
}

/* Links each node's children again, from the tallest subtree to the lowest. `sorted` is workspace.
 */
static starsolve_status link_by_height(const ss_supernodes *tree, node *nodes, int32_t *sorted) {
  int32_t *next = NULL;
  SS_CHECK(SS_NEW_ZEROED(next, nodes[tree->count].height + 1));
  for (int32_t s = 0; s < tree->count; s++)
    next[nodes[s].height + 1]++;
  for (int32_t height = 0; height < nodes[tree->count].height; height++)
    next[height + 1] += next[height];
  for (int32_t s = 0; s < tree->count; s++) {
    sorted[next[nodes[s].height]++] = s;
    nodes[tree->nodes[s].parent].first_child = -1;
  }
  for (const int32_t *s = sorted; s < sorted + tree->count; s++) {
    nodes[*s].next_sibling = nodes[tree->nodes[*s].parent].first_child;
    nodes[tree->nodes[*s].parent].first_child = *s;
  }
  ss_free(next);
  return STARSOLVE_SUCCESS;
}

/* The supernodes by level, the deepest first: a breadth-first search, backwards. Siblings stay
 * together, and the one that a parent would wait longest for is their last. */
static starsolve_status sort_by_level(const ss_supernodes *tree, node *nodes, int32_t *sorted) {
  SS_CHECK(link_by_height(tree, nodes, sorted));
  sorted[tree->count] = tree->count;
  for (int32_t turn = tree->count, next = turn; turn > 0; turn--)
    for (int32_t c = nodes[sorted[turn]].first_child; c >= 0; c = nodes[c].next_sibling)
      sorted[--next] = c;
  return STARSOLVE_SUCCESS;
}

static void place_fronts(ss_factor_plan *plan, const ss_supernodes *tree, const node *nodes,
                         const int32_t *sorted, int32_t *front_of) {
  for (int32_t s = 0; s < tree->count; s++)
    plan->clusters[nodes[s].cluster].fronts.end++;
  for (int32_t p = 0, begin = 0; p < plan->cluster_count; p++) {
    const int32_t size = plan->clusters[p].fronts.end;
    plan->clusters[p].fronts = (ss_range){begin, begin};
    begin += size;
  }
  for (int32_t turn = 0; turn < tree->count; turn++) {
    const int32_t s = sorted ? sorted[turn] : turn;
    front_of[s] = plan->clusters[nodes[s].cluster].fronts.end++;
  }
  for (int32_t s = tree->count - 1; s >= 0; s--) {
    const ss_supernode front = tree->nodes[s];
    const bool has_parent = front.parent < tree->count;
    const int32_t parent = has_parent ? front_of[front.parent] : -1;
    plan->fronts[front_of[s]] = (ss_front){.pivots = front.pivots,
                                           .rows = front.rows,
                                           .spare = front.spare,
                                           .is_root = nodes[s].depth == 0};
    plan->tree[front_of[s]] =
        (ss_tree_node){.parent = parent,
                       .destination = front.is_relayed ? plan->tree[parent].destination : parent,
                       .first_child = -1,
                       .next_sibling = -1,
                       .cluster = nodes[s].cluster,
                       .depth = nodes[s].depth};
    if (nodes[s].last_root == s) {
      plan->clusters[nodes[s].cluster].parent = has_parent ? nodes[front.parent].cluster : -1;
      plan->clusters[nodes[s].cluster].panel_width = nodes[s].width;
      plan->clusters[nodes[s].cluster].stage = front.stage;
    }
  }
}

static void list_children(ss_factor_plan *plan) {
  for (int32_t f = plan->front_count - 1; f >= 0; f--)
    if (plan->tree[f].parent >= 0) {
      plan->tree[f].next_sibling = plan->tree[plan->tree[f].parent].first_child;
      plan->tree[plan->tree[f].parent].first_child = f;
    }
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++)
    if (cluster->parent >= 0)
      plan->clusters[cluster->parent].children.end++;
  for (int32_t p = 0, begin = 0; p < plan->cluster_count; p++) {
    const int32_t size = plan->clusters[p].children.end;
    plan->clusters[p].children = (ss_range){begin, begin};
    begin += size;
  }
  for (int32_t p = 0; p < plan->cluster_count; p++)
    if (plan->clusters[p].parent >= 0)
      plan->children[plan->clusters[plan->clusters[p].parent].children.end++] = p;
}

starsolve_status ss_plan_partition(ss_factor_plan *plan, const ss_supernodes *supernodes,
                                   const ss_grain *grain, int32_t *front_of) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t count = plan->front_count = supernodes->count;
  node *nodes = NULL;
  int32_t *sorted = NULL;
  SS_TRY(SS_NEW(nodes, count + 1));
  cut(supernodes, grain, nodes);
  assign_clusters(supernodes, nodes, &plan->cluster_count);
  if (ss_plan_has_levels(plan)) {
    SS_TRY(SS_NEW(sorted, count + 1));
    SS_TRY(sort_by_level(supernodes, nodes, sorted));
  }
  SS_TRY(SS_NEW(plan->fronts, count));
  SS_TRY(SS_NEW(plan->tree, count));
  SS_TRY(SS_NEW_ZEROED(plan->clusters, plan->cluster_count));
  SS_TRY(SS_NEW(plan->children, plan->cluster_count));
  place_fronts(plan, supernodes, nodes, sorted, front_of);
  list_children(plan);
done:
  ss_free(nodes);
  ss_free(sorted);
  return status;
}
