/* Finds the neighbours of each node of an operator: the nodes of x in the cells that have it. */
#include "src/operator/sparsity.h"

#include "src/base/memory.h"
#include "src/operator/operator.h"

#include <stdlib.h>
#include <string.h>

int32_t ss_sparsity_unit(const ss_operator *op) {
  int32_t unit = 0;
  for (int32_t m = 0; m < op->count; m++) {
    const ss_binding *u = op->summands[m].term->pair[SS_IN];
    if (!u || !ss_restriction_is_of_space(u->restriction) ||
        (unit && u->restriction->components != unit))
      return 1;
    unit = u->restriction->components;
  }
  return unit;
}

static starsolve_status list_ghosts(const ss_operator *op, ss_side side, ss_row_set *list) {
  for (const ss_summand *summand = op->summands; summand < op->summands + op->count; summand++)
    for (int32_t k = 0; k < summand->term->counts[side]; k++) {
      const ss_binding *binding = &summand->term->bindings[side][k];
      for (int64_t g = 0; !binding->vector && g < binding->restriction->ghosts.list.count; g++)
        SS_CHECK(ss_row_set_add(list, binding->restriction->ghosts.list.rows[g]));
    }
  ss_row_set_sort(list);
  return STARSOLVE_SUCCESS;
}

static starsolve_status describe_side(const starsolve_matrix *matrix, ss_side side,
                                      ss_operator_side *made) {
  const ss_operator *op = matrix->state;
  made->rows.layout = side == SS_IN ? matrix->columns : matrix->rows;
  SS_CHECK(list_ghosts(op, side, &made->rows.list));
  const int64_t own = made->rows.layout.own, rows = ss_ghosts_local_rows(&made->rows);
  SS_CHECK(ss_matrix_check_size(matrix->scalar, rows, rows, 0));
  SS_CHECK(SS_NEW_ZEROED(made->constrained, rows));
  for (const ss_summand *summand = op->summands; summand < op->summands + op->count; summand++)
    for (int32_t k = 0; k < summand->term->counts[side]; k++) {
      const ss_binding *binding = &summand->term->bindings[side][k];
      const ss_row_set *ghosts = &binding->restriction->ghosts.list;
      const bool *mask = summand->masks[side][k];
      if (binding->vector || !mask)
        continue;
      memcpy(made->constrained, mask, (size_t)own);
      for (int64_t g = 0; g < ghosts->count; g++)
        made->constrained[ss_ghosts_local(&made->rows, ghosts->rows[g])] = mask[own + g];
    }
  return STARSOLVE_SUCCESS;
}

int32_t ss_sparsity_cell(const ss_sparsity *pattern, const ss_term *term, ss_side side,
                         int32_t cell, int32_t *nodes, int32_t *signs) {
  int32_t count = 0;
  for (int32_t k = 0; k < term->counts[side]; k++) {
    const starsolve_restriction *r = term->bindings[side][k].restriction;
    const int32_t components = term->bindings[side][k].vector ? 0 : r->components / pattern->unit;
    for (int32_t c = 0; c < components; c++)
      for (int32_t n = 0; n < r->nodes; n++, count++) {
        const int64_t row = ss_restriction_row(r, cell, n, c);
        nodes[count] = (int32_t)ss_ghosts_local(&pattern->sides[side].rows, row) / pattern->unit;
        if (signs)
          signs[count] = ss_restriction_sign(r, cell, n);
      }
  }
  return count;
}

/* A counting sort of the cells' columns by row. The first pass, without `neighbours`, counts in
 * start[k + 2]. The second writes at start[k + 1], and advances it. */
static starsolve_status distribute(const ss_sparsity *pattern, int32_t index,
                                   const ss_sparsity_part *part) {
  for (const ss_linearization *work = pattern->terms; work < pattern->terms + pattern->term_count;
       work++) {
    int32_t *columns = NULL;
    SS_CHECK(SS_NEW(columns, (int64_t)work->counts[SS_IN] + work->counts[SS_OUT]));
    int32_t *rows = columns + work->counts[SS_IN];
    const int32_t width = work->counts[SS_IN] / pattern->unit;
    for (int32_t cell = 0; cell < work->term->cells; cell++) {
      if (!ss_row_parts_meet(&work->parts, index, cell))
        continue;
      if (part->neighbours)
        ss_sparsity_cell(pattern, work->term, SS_IN, cell, columns, NULL);
      for (int32_t i = ss_sparsity_cell(pattern, work->term, SS_OUT, cell, rows, NULL); i-- > 0;) {
        const int32_t k = rows[i] - part->first;
        if (k < 0 || k >= part->count)
          continue;
        if (part->neighbours)
          memcpy(part->neighbours + part->start[k + 1], columns, sizeof *columns * width);
        part->start[k + (part->neighbours ? 1 : 2)] += width;
      }
    }
    ss_free(columns);
  }
  return STARSOLVE_SUCCESS;
}

static int compare(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

static void sort(int32_t *items, int64_t count) {
  if (count > 64) {
    qsort(items, (size_t)count, sizeof *items, compare);
    return;
  }
  for (int64_t k = 1; k < count; k++) {
    const int32_t item = items[k];
    int64_t place = k;
    for (; place > 0 && items[place - 1] > item; place--)
      items[place] = items[place - 1];
    items[place] = item;
  }
}

/* Keeps each neighbour once, in order. `seen` is all false, and is left so. */
static void compress(const ss_sparsity *pattern, const ss_sparsity_part *part, bool *seen) {
  int32_t *neighbours = part->neighbours;
  for (int64_t k = 0, p = 0, kept = 0; k < part->count; k++) {
    int64_t distinct = kept;
    for (; p < part->start[k + 1]; p++) {
      const int32_t node = neighbours[distinct] = neighbours[p];
      distinct += !seen[node];
      seen[node] = true;
    }
    for (int64_t q = kept; q < distinct; q++) {
      const int32_t node = neighbours[kept] = neighbours[q];
      seen[node] = false;
      kept += ss_sparsity_free_rows(pattern, SS_IN, node) > 0;
    }
    sort(neighbours + part->start[k], kept - part->start[k]);
    part->start[k + 1] = kept;
  }
}

static starsolve_status find_part(ss_sparsity *pattern, int32_t index) {
  const ss_row_part rows = ss_row_parts_at(&pattern->terms->parts, index);
  const int64_t end = SS_MIN(rows.end, ss_ghosts_local_rows(&pattern->sides[SS_OUT].rows));
  ss_sparsity_part *part = &pattern->parts[index];
  bool *seen = NULL;
  part->first = (int32_t)(rows.first / pattern->unit);
  part->count = (int32_t)(end / pattern->unit) - part->first;
  SS_CHECK(SS_NEW_ZEROED(part->start, (int64_t)part->count + 2));
  SS_CHECK(distribute(pattern, index, part));
  for (int32_t k = 0; k < part->count; k++)
    part->start[k + 2] += part->start[k + 1];
  SS_CHECK(SS_NEW(part->neighbours, part->start[part->count + 1]));
  SS_CHECK(distribute(pattern, index, part));
  SS_CHECK(SS_NEW_ZEROED(seen, ss_ghosts_local_rows(&pattern->sides[SS_IN].rows) / pattern->unit));
  compress(pattern, part, seen);
  ss_free(seen);
  SS_CHECK(ss_memory_resize(&part->neighbours, part->start[part->count], sizeof *part->neighbours));
  SS_CHECK(SS_NEW(part->offsets, part->start[part->count]));
  for (int32_t k = 0; k < part->count; k++)
    for (int64_t p = part->start[k], offset = 0; p < part->start[k + 1]; p++) {
      part->offsets[p] = (int32_t)offset;
      offset += ss_sparsity_free_rows(pattern, SS_IN, part->neighbours[p]);
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status find_parts(const void *pattern, ss_range run) {
  for (int32_t index = run.begin; index < run.end; index++)
    SS_CHECK(find_part(*(ss_sparsity *const *)pattern, index));
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_sparsity_create(const starsolve_matrix *matrix, ss_sparsity *pattern) {
  double entries = 0;
  for (int32_t m = 0; m < pattern->term_count; m++)
    entries += (double)pattern->terms[m].term->cells * (double)pattern->terms[m].size;
  SS_CHECK(ss_memory_check_fits(4 * entries / pattern->unit / pattern->unit,
                                "the assembly of the operator"));
  SS_CHECK(describe_side(matrix, SS_IN, &pattern->sides[SS_IN]));
  SS_CHECK(describe_side(matrix, SS_OUT, &pattern->sides[SS_OUT]));
  return ss_row_parts_run(matrix->context, &pattern->terms->parts, find_parts, &pattern);
}

void ss_sparsity_free(ss_sparsity *pattern) {
  for (int32_t side = SS_IN; side <= SS_OUT; side++) {
    ss_free(pattern->sides[side].rows.list.rows);
    ss_free(pattern->sides[side].constrained);
  }
  for (ss_sparsity_part *part = pattern->parts; part < pattern->parts + SS_MOST_ROW_PARTS; part++) {
    ss_free(part->start);
    ss_free(part->neighbours);
    ss_free(part->offsets);
  }
}
