/* A pivot order in which no pivot needs a delay, for the calls that present A as L D U and so can
 * have no spare unknowns. It is found as in MA57 and MUMPS (Duff and Reid): by a multifrontal
 * elimination with threshold pivoting, whose fronts grow by the pivots that their children could
 * not take. That runs on one core, and keeps nothing but the order. */
#include "codelets/common/blas.h"
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"
#include "src/task/runtime/activity.h"

#include <string.h>

/* A diagonal entry with this share of the best one is preferred, since it adds no fill. */
#define DOMINANCE 0.1

/* Once it has been factored, what is left after the first `done` is its contribution block. */
typedef struct dense_front {
  int32_t order, summed, done;
  int32_t *labels[2]; /* the vertex of each row, and of each column */
  void *values;
  int32_t first_child, next_sibling; /* plus 1 */
} dense_front;

typedef struct {
  void (*add)(void *target, const int32_t *rows, int32_t count, const void *column);
  int32_t (*factor)(dense_front *front, ss_form form, double u);
} front_kernels;

#define SS_TEMPLATE "src/direct/pivot/threshold_cpu.h"
#include "codelets/common/instantiate.h"

typedef struct {
  const ss_pivoting *pivoting;
  const ss_pattern *pattern;
  const ss_supernodes *supernodes;
  const front_kernels *kernels;
  starsolve_scalar scalar;
  const void *values;
  dense_front *fronts;
  int32_t *front_of;  /* each vertex */
  int32_t *vertices;  /* sorted by front */
  int32_t *places[2]; /* of each vertex among the rows and the columns of the present front */
  int32_t *scratch, *taken[2]; /* the latter: the row and the column of each pivot so far */
  int32_t count;
} eliminator;

static void free_front(dense_front *front) {
  ss_free(front->labels[0]);
  ss_free(front->labels[1]);
  ss_free(front->values);
  front->labels[0] = front->labels[1] = front->values = NULL;
}

static void add_line(const eliminator *work, dense_front *front, int32_t row, int32_t column) {
  const int32_t place = work->places[0][row];
  if (place < front->order && front->labels[0][place] == row)
    return;
  work->places[0][row] = work->places[1][column] = front->order;
  front->labels[0][front->order] = row;
  front->labels[1][front->order++] = column;
}

/* Its own pivots, the children's delayed ones, and then the rest. */
static starsolve_status list_lines(const eliminator *work, int32_t s, const int32_t *own) {
  const ss_graph *graph = &work->pattern->graph;
  const ss_supernode node = work->supernodes->nodes[s];
  dense_front *front = &work->fronts[s];
  SS_CHECK(SS_NEW(front->labels[0], node.rows + front->summed));
  SS_CHECK(SS_NEW(front->labels[1], node.rows + front->summed));
  front->summed += node.pivots;
  for (int32_t k = 0; k < node.pivots; k++)
    add_line(work, front, own[k], own[k]);
  for (int32_t is_rest = 0; is_rest < 2; is_rest++)
    for (int32_t c = front->first_child; c > 0; c = work->fronts[c - 1].next_sibling) {
      const dense_front *child = &work->fronts[c - 1];
      for (int32_t i = child->done; i < (is_rest ? child->order : child->summed); i++)
        add_line(work, front, child->labels[0][i], child->labels[1][i]);
    }
  for (int32_t k = 0; k < node.pivots; k++)
    for (int32_t edge = graph->start[own[k]]; edge < graph->start[own[k] + 1]; edge++)
      if (work->front_of[graph->adjacent[edge]] > s)
        add_line(work, front, graph->adjacent[edge], graph->adjacent[edge]);
  return STARSOLVE_SUCCESS;
}

/* Stores the scaled B(v, w), which is A's value at `position`, or the conjugate of that. */
static void store(const eliminator *work, const dense_front *front, int32_t v, int32_t w,
                  int32_t position, bool conjugates) {
  const ss_pivoting *pivoting = work->pivoting;
  if (position < 0 || position >= work->pattern->matrix->csr.shape.nnz)
    return;
  const ss_number value = ss_scalar_load(work->scalar, work->values, position);
  const double row = pivoting->scales[pivoting->form == SS_LU ? pivoting->partner[v] : v];
  const double column = pivoting->scales[(int64_t)pivoting->n + w];
  ss_scalar_store(work->scalar, front->values,
                  work->places[0][v] + (int64_t)work->places[1][w] * front->order,
                  (ss_number){value.real * row * column,
                              (conjugates ? -value.imaginary : value.imaginary) * row * column});
}

static starsolve_status assemble(const eliminator *work, int32_t s, const int32_t *own) {
  const ss_pattern *pattern = work->pattern;
  dense_front *front = &work->fronts[s];
  const int64_t order = front->order, size = ss_scalar_size(work->scalar);
  front->values = ss_memory_allocate(order * (order + 2), (size_t)size, true);
  if (!front->values)
    return STARSOLVE_ERROR_MEMORY;
  for (const int32_t *v = own; v < own + work->supernodes->nodes[s].pivots; v++) {
    store(work, front, *v, *v, pattern->diagonal[*v], false);
    for (int32_t edge = pattern->graph.start[*v]; edge < pattern->graph.start[*v + 1]; edge++) {
      const int32_t w = pattern->graph.adjacent[edge];
      const int32_t position = ss_pattern_position(pattern, *v, edge);
      if (work->front_of[w] >= s)
        store(work, front, *v, w, position, false);
      if (work->front_of[w] > s)
        store(work, front, w, *v, pattern->mirror ? pattern->mirror[edge] : position,
              work->pivoting->form == SS_LDLH);
    }
  }
  for (int32_t c = front->first_child; c > 0; c = work->fronts[c - 1].next_sibling) {
    dense_front *child = &work->fronts[c - 1];
    for (int32_t i = child->done; i < child->order; i++)
      work->scratch[i] = work->places[0][child->labels[0][i]];
    for (int64_t j = child->done; j < child->order; j++)
      work->kernels->add((char *)front->values +
                             work->places[1][child->labels[1][j]] * order * size,
                         work->scratch + child->done, child->order - child->done,
                         (char *)child->values + (child->done + j * child->order) * size);
    free_front(child);
  }
  return STARSOLVE_SUCCESS;
}

/* What a root cannot take is null, and comes last. */
static starsolve_status eliminate(eliminator *work, int32_t s, const int32_t *own, double u) {
  const int32_t parent = work->supernodes->nodes[s].parent;
  dense_front *front = &work->fronts[s], *above = &work->fronts[parent];
  SS_CHECK(list_lines(work, s, own));
  SS_CHECK(assemble(work, s, own));
  front->done = work->kernels->factor(front, work->pivoting->form, u);
  const int32_t taken = parent == work->supernodes->count ? front->summed : front->done;
  for (int32_t side = 0; side < 2; side++)
    memcpy(work->taken[side] + work->count, front->labels[side], (size_t)taken * sizeof(int32_t));
  work->count += taken;
  above->summed += front->summed - taken;
  front->next_sibling = above->first_child;
  above->first_child = s + 1;
  return STARSOLVE_SUCCESS;
}

/* In a symmetric form, only the two steps of a 2 x 2 pivot are off the diagonal. */
static void adopt(const eliminator *work, ss_pivoting *pivoting) {
  const int32_t *rows = work->taken[0], *columns = work->taken[1];
  for (int32_t k = 0; k < pivoting->n; k++)
    work->scratch[k] = pivoting->form == SS_LU ? pivoting->partner[rows[k]] : rows[k];
  for (int32_t k = 0; k < pivoting->n; k++) {
    pivoting->order[k] = columns[k];
    pivoting->partner[columns[k]] = work->scratch[k];
    pivoting->weak[columns[k]] = pivoting->form != SS_LU && rows[k] != columns[k];
  }
}

starsolve_status ss_pivoting_find_stable_order(ss_pivoting *pivoting, const ss_pattern *pattern,
                                               const ss_elimination *tree, double u) {
  static const front_kernels *const typed[] = SS_TYPED_TABLE(&, kernels);
  const starsolve_matrix *matrix = pattern->matrix;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_supernodes supernodes = {0};
  eliminator work = {pivoting,       pattern,
                     &supernodes,    typed[matrix->scalar],
                     matrix->scalar, .values = ss_slab_acquire(matrix->csr.values, STARPU_R)};
  int32_t **const arrays[] = {&work.front_of, &work.vertices, &work.places[0], &work.places[1],
                              &work.scratch,  &work.taken[0], &work.taken[1]};
  ss_activity_hold();
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    SS_TRY(SS_NEW_ZEROED(*arrays[i], tree->n));
  SS_TRY(ss_supernodes_build(tree, NULL, &supernodes));
  SS_TRY(SS_NEW_ZEROED(work.fronts, supernodes.count + 1));
  for (int32_t s = 0, first = 0; s < supernodes.count; first += supernodes.nodes[s++].pivots)
    work.scratch[s] = first;
  for (int32_t j = 0; j < tree->n; j++) {
    work.front_of[tree->vertex[j]] = supernodes.of_column[j];
    work.vertices[work.scratch[supernodes.of_column[j]]++] = tree->vertex[j];
  }
  for (int32_t s = 0, first = 0; s < supernodes.count; first += supernodes.nodes[s++].pivots)
    SS_TRY(eliminate(&work, s, work.vertices + first, u));
  adopt(&work, pivoting);
done:
  ss_activity_release();
  ss_slab_release(matrix->csr.values);
  for (int32_t s = 0; work.fronts && s < supernodes.count; s++)
    free_front(&work.fronts[s]);
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(*arrays[i]);
  ss_free(work.fronts);
  ss_supernodes_free(&supernodes);
  return status;
}
