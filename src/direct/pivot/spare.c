/* Adds the spare unknowns of codelets/front/delay.h to an assembly tree. Each is a vertex with a 1
 * on the diagonal and a stored zero in the column of a front's last pivot, and is ordered after the
 * parent's own pivots. That makes it a row of the front and a pivot of the parent.
 *
 * A root gets a chain of ancestors that have only spare pivots, half as many in each, until they
 * fit one tile. The children of a Schur front count as roots. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"

#include <string.h>

typedef struct {
  const ss_pattern *pattern;
  const ss_elimination *tree;
  const ss_supernodes *given;
  int32_t *spare;  /* of each given supernode */
  int32_t *number; /* that each has in the result, and then their count */
  int32_t *next;   /* in the result: the next column of each supernode */
  int64_t added;   /* unknowns */
  ss_augmented *result;
} builder;

static int32_t spare_above(int32_t pivots) {
  return pivots > SS_STEP ? (pivots + 1) / 2 : 0;
}

static bool is_root(const builder *work, int32_t s) {
  return work->given->nodes[s].parent >= work->given->count - work->given->ends_large;
}

static void count(builder *work, const int32_t *wanted) {
  const ss_supernodes *given = work->given;
  for (int32_t j = 0; j < work->tree->n; j++) {
    int32_t *spare = &work->spare[given->of_column[j]];
    *spare = SS_MAX(*spare, wanted[work->tree->vertex[j]]);
  }
  for (int32_t s = 0; s < given->count; s++) {
    work->number[s + 1] = work->number[s] + 1;
    work->added += is_root(work, s) ? 0 : work->spare[s];
    for (int32_t link = work->spare[s]; link > 0 && is_root(work, s); link = spare_above(link)) {
      work->number[s + 1]++;
      work->added += link;
    }
  }
}

static void list_supernodes(const builder *work) {
  const ss_supernodes *given = work->given;
  ss_supernode *nodes = work->result->supernodes.nodes;
  for (int32_t s = 0; s < given->count; s++) {
    ss_supernode node = given->nodes[s];
    node.spare = work->spare[s];
    for (int32_t t = work->number[s]; t < work->number[s + 1]; t++) {
      node.parent = t + 1 < work->number[s + 1] ? t + 1 : work->number[given->nodes[s].parent];
      nodes[t] = node;
      node.rows -= node.pivots;
      node.pivots = 0;
      node.spare = spare_above(node.spare);
    }
  }
  for (ss_supernode *node = nodes; node < nodes + work->number[given->count]; node++) {
    if (node->spare == 0)
      continue;
    node->rows += node->spare;
    nodes[node->parent].rows += node->spare;
    nodes[node->parent].pivots += node->spare;
  }
}

static void add_column(const builder *work, int32_t s, int32_t v) {
  const int32_t j = work->next[s]++;
  work->result->tree.vertex[j] = work->result->tree.order[j] = v;
  work->result->supernodes.of_column[j] = s;
}

static void copy_graph(const builder *work) {
  const ss_pattern *given = work->pattern, *pattern = &work->result->pattern;
  const size_t n = (size_t)given->graph.vertices, edges = (size_t)given->graph.start[n];
  memcpy(pattern->graph.start, given->graph.start, (n + 1) * sizeof(int32_t));
  memcpy(pattern->graph.adjacent, given->graph.adjacent, edges * sizeof(int32_t));
  memcpy(pattern->diagonal, given->diagonal, n * sizeof(int32_t));
  if (given->mirror)
    memcpy(pattern->mirror, given->mirror, edges * sizeof(int32_t));
  for (int32_t v = 0; v < given->graph.vertices; v++)
    for (int32_t edge = given->graph.start[v]; edge < given->graph.start[v + 1]; edge++)
      pattern->position[edge] = ss_pattern_position(given, v, edge);
}

/* Only the later end of an edge lists it, which is all that the plan reads. */
static void list_columns(const builder *work) {
  const ss_augmented *result = work->result;
  const ss_pattern *pattern = &result->pattern;
  const ss_supernodes *supernodes = &result->supernodes;
  const int32_t zero = pattern->matrix->csr.shape.nnz, one = zero + 1;
  for (int32_t s = 0, first = 0; s < supernodes->count; first += supernodes->nodes[s++].pivots)
    work->next[s] = first;
  for (int32_t j = 0; j < work->tree->n; j++)
    add_column(work, work->number[work->given->of_column[j]], work->tree->vertex[j]);
  for (int32_t s = 0, v = work->tree->n; s < supernodes->count; s++)
    for (const int32_t end = v + supernodes->nodes[s].spare; v < end; v++) {
      const int32_t edge = pattern->graph.start[v];
      pattern->graph.start[v + 1] = edge + 1;
      pattern->graph.adjacent[edge] = result->tree.vertex[work->next[s] - 1];
      pattern->position[edge] = zero;
      if (pattern->mirror)
        pattern->mirror[edge] = zero;
      pattern->diagonal[v] = one;
      add_column(work, supernodes->nodes[s].parent, v);
    }
}

static starsolve_status allocate(builder *work) {
  ss_augmented *result = work->result;
  ss_pattern *pattern = &result->pattern;
  ss_elimination *tree = &result->tree;
  const int64_t n = work->tree->n + work->added;
  const int64_t edges = work->pattern->graph.start[work->tree->n] + work->added;
  if (SS_MAX(n, edges) > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "with its delayed pivots the matrix has over %d entries", SS_MATRIX_LIMIT);
  *pattern = (ss_pattern){.matrix = work->pattern->matrix,
                          .graph.vertices = (int32_t)n,
                          .conjugates = work->pattern->conjugates};
  *tree = (ss_elimination){.n = (int32_t)n, .height = work->tree->height};
  result->supernodes = (ss_supernodes){.count = work->number[work->given->count],
                                       .ends_large = work->given->ends_large};
  int32_t **const columns[] = {
      &pattern->graph.start, &pattern->diagonal, &tree->vertex, &tree->parent,
      &tree->count,          &tree->edges_below, &tree->order,  &result->supernodes.of_column};
  for (int32_t i = 0; i < SS_LENGTH(columns); i++)
    SS_CHECK(SS_NEW(*columns[i], n + 1));
  SS_CHECK(SS_NEW(pattern->graph.adjacent, edges));
  SS_CHECK(SS_NEW(pattern->position, edges));
  if (work->pattern->mirror)
    SS_CHECK(SS_NEW(pattern->mirror, edges));
  SS_CHECK(SS_NEW(result->supernodes.nodes, result->supernodes.count));
  return SS_NEW(work->next, result->supernodes.count);
}

static void sum_costs(ss_augmented *result) {
  for (int32_t s = 0; s < result->supernodes.count; s++) {
    const double pivots = result->supernodes.nodes[s].pivots,
                 rows = result->supernodes.nodes[s].rows;
    result->tree.nnz += pivots * (rows - (pivots - 1) / 2);
    result->tree.flops += ss_front_flops(pivots, rows);
  }
}

starsolve_status ss_augment(const int32_t *spare, const ss_pattern *pattern,
                            const ss_elimination *tree, const ss_supernodes *supernodes,
                            ss_augmented *result) {
  starsolve_status status = STARSOLVE_SUCCESS;
  builder work = {.pattern = pattern, .tree = tree, .given = supernodes, .result = result};
  *result = (ss_augmented){0};
  SS_TRY(SS_NEW_ZEROED(work.spare, supernodes->count));
  SS_TRY(SS_NEW_ZEROED(work.number, supernodes->count + 1));
  count(&work, spare);
  SS_TRY(allocate(&work));
  list_supernodes(&work);
  copy_graph(&work);
  list_columns(&work);
  sum_costs(result);
  SS_TRY(ss_tree_update(&result->pattern.graph, &result->supernodes, &result->tree));
done:
  ss_free(work.spare);
  ss_free(work.number);
  ss_free(work.next);
  return status;
}

void ss_augmented_free(ss_augmented *augmented) {
  ss_pattern_free(&augmented->pattern);
  ss_elimination_free(&augmented->tree);
  ss_supernodes_free(&augmented->supernodes);
}

/* The pivot that a row of front f is. */
static int32_t pivot_of(const ss_factor_plan *plan, int32_t f, int32_t row) {
  for (; row >= plan->fronts[f].pivots; f = plan->tree[f].parent)
    row = plan->maps[plan->tree[f].map + row - plan->fronts[f].pivots];
  return plan->fronts[f].first + row;
}

void ss_plan_find_spare_rows(ss_factor_plan *plan) {
  for (int32_t f = 0; f < plan->front_count; f++) {
    ss_front *front = &plan->fronts[f];
    front->first_spare = front->pivots;
    while (front->spare > 0 && plan->order[pivot_of(plan, f, front->first_spare)] < plan->n)
      front->first_spare++;
  }
}
