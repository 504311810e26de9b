/* Finds the block triangular form of a matrix, and groups its large blocks into stages.
 *
 * A large block's stage is the number of large blocks in the longest chain that ends in it. Each
 * stage costs a solve a few tasks, so neighbours are merged while that is cheap. Couplings that are
 * merged into a block at worst become a separator, so c of them are taken to cost c^2 in fill. */
#include "src/direct/blocks/form.h"

#include "codelets/common/fronts.h"
#include "src/base/memory.h"
#include "src/order/components.h"

#include <string.h>

typedef struct {
  ss_block_form *form;
  const int32_t *start, *index, *rows;
  int32_t count, *component_of;
  int32_t *first; /* of each component in the form's order, until that is sorted by phase */
} finder;

starsolve_status ss_sort_by_key(const int32_t *keys, int32_t limit, int32_t count, int32_t *items,
                                int32_t *start) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *next = NULL, *given = NULL;
  SS_TRY(SS_NEW_ZEROED(next, (int64_t)limit + 1));
  SS_TRY(SS_NEW(given, count));
  memcpy(given, items, (size_t)count * sizeof *items);
  for (int32_t k = 0; k < count; k++)
    next[keys[given[k]] + 1]++;
  for (int32_t key = 0; key < limit; key++)
    next[key + 1] += next[key];
  if (start)
    memcpy(start, next, ((size_t)limit + 1) * sizeof *next);
  for (int32_t k = 0; k < count; k++)
    items[next[keys[given[k]]]++] = given[k];
done:
  ss_free(next);
  ss_free(given);
  return status;
}

static ss_range row_of(const finder *work, int32_t v) {
  return (ss_range){work->start[work->rows[v]], work->start[work->rows[v] + 1]};
}

/* Each block goes as early as its couplings allow. */
static void schedule_block(const finder *work, int32_t c) {
  ss_block_form *form = work->form;
  const ss_range members = {work->first[c], work->first[c + 1]};
  const bool is_large = ss_range_size(members) > SS_STEP;
  int32_t phase = 0, level = 0;
  for (int32_t k = members.begin; k < members.end; k++) {
    const ss_range row = row_of(work, form->order[k]);
    for (int32_t p = row.begin; p < row.end; p++) {
      const int32_t w = work->index[p];
      if (work->component_of[w] == c)
        continue;
      form->couplings++;
      phase = form->stages > 0 ? SS_MAX(phase, form->phase_of[w]) : 0;
      level = SS_MAX(level, form->level_of[w] + 1);
    }
  }
  phase += phase % 2 + is_large;
  for (int32_t k = members.begin; k < members.end; k++) {
    form->phase_of[form->order[k]] = phase;
    form->level_of[form->order[k]] = level;
  }
  form->stages = SS_MAX(form->stages, (phase + 1) / 2);
  form->levels = SS_MAX(form->levels, level + 1);
}

/* A small block that no large one depends on goes last, where no merge takes it in. */
static starsolve_status postpone_small(const finder *work) {
  const ss_block_form *form = work->form;
  bool *is_needed = NULL;
  SS_CHECK(SS_NEW_ZEROED(is_needed, work->count));
  for (int32_t k = form->n - 1; k >= 0; k--) {
    const int32_t v = form->order[k];
    const ss_range row = row_of(work, v);
    if (form->phase_of[v] % 2 == 0 && !is_needed[work->component_of[v]])
      form->phase_of[v] = 2 * form->stages;
    else
      for (int32_t p = row.begin; p < row.end; p++)
        is_needed[work->component_of[work->index[p]]] = true;
  }
  ss_free(is_needed);
  return STARSOLVE_SUCCESS;
}

/* The couplings of some unknowns of the order to the phases from `earliest` on. */
static int32_t count_couplings(const finder *work, ss_range unknowns, int32_t earliest) {
  const ss_block_form *form = work->form;
  int32_t count = 0;
  for (int32_t k = unknowns.begin; k < unknowns.end; k++) {
    const int32_t v = form->order[k];
    const ss_range row = row_of(work, v);
    for (int32_t p = row.begin; p < row.end; p++) {
      const int32_t w = work->index[p];
      count += work->component_of[w] != work->component_of[v] && form->phase_of[w] >= earliest;
    }
  }
  return count;
}

/* A stage takes in the next one, with the small blocks between them, until the fill may cost as
 * much as the tasks that this saves. */
static starsolve_status merge_stages(const finder *work) {
  const int32_t most_merged = 256;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_block_form *form = work->form;
  const int32_t phases = 2 * form->stages + 1;
  int32_t *start = NULL, *renamed = NULL, last = 1;
  SS_TRY(SS_NEW(start, phases + 1));
  SS_TRY(SS_NEW(renamed, phases));
  SS_TRY(postpone_small(work));
  SS_TRY(ss_sort_by_key(form->phase_of, phases, form->n, form->order, start));
  renamed[0] = 0;
  renamed[1] = 1;
  for (int32_t phase = 3, earliest = 1, merged = 0; phase < phases; phase += 2) {
    const int32_t more =
        count_couplings(work, (ss_range){start[phase - 1], start[phase + 1]}, earliest);
    const bool joins = more <= most_merged - merged;
    renamed[phase - 1] = joins ? last : ++last;
    renamed[phase] = joins ? last : ++last;
    form->couplings -= joins ? more : 0;
    merged = joins ? merged + more : 0;
    earliest = joins ? earliest : phase;
  }
  renamed[phases - 1] = last + 1;
  form->stages = (last + 1) / 2;
  for (int32_t v = 0; v < form->n; v++)
    form->phase_of[v] = renamed[form->phase_of[v]];
done:
  ss_free(start);
  ss_free(renamed);
  return status;
}

/* Beside large blocks, a few couplings cause too little fill to repay the substitution's tasks. */
static bool pays_off(const ss_block_form *form, int32_t entries) {
  return (double)form->couplings * form->couplings > (form->stages > 0 ? 16.0 * entries : 0);
}

static starsolve_status name_blocks(const finder *work) {
  ss_block_form *form = work->form;
  int32_t *key = form->block_of;
  for (int32_t v = 0; v < form->n && form->stages > 0; v++)
    key[v] = form->phase_of[v] / 2 + form->phase_of[v] % 2 * (form->stages + 1);
  if (form->stages > 0)
    SS_CHECK(ss_sort_by_key(key, 2 * form->stages + 1, form->n, form->order, NULL));
  for (int32_t k = 0, start = 0; k < form->n; k++) {
    const int32_t v = form->order[k];
    const int32_t *name = form->phase_of[v] % 2 ? form->phase_of : work->component_of;
    start = name[v] == name[form->order[start]] ? start : k;
    form->block_of[v] = start;
    form->small += form->phase_of[v] % 2 == 0;
  }
  return STARSOLVE_SUCCESS;
}

/* A GPU takes 0.4 us for each block of a chain. If the couplings stay near the diagonal, a whole
 * factor has little fill, and dissection gives it a low tree. */
static bool is_long_band(const finder *work, int32_t entries) {
  const int32_t long_chain = 4096;
  const ss_block_form *form = work->form;
  int64_t envelope = 0;
  if (form->stages > 0 || form->levels < long_chain)
    return false;
  for (int32_t k = 0; k < form->n; k++) {
    const ss_range row = row_of(work, form->order[k]);
    int32_t leftmost = k;
    for (int32_t p = row.begin; p < row.end; p++)
      leftmost = SS_MIN(leftmost, form->block_of[work->index[p]]);
    envelope += k - leftmost;
  }
  return envelope <= 4 * (int64_t)entries;
}

starsolve_status ss_block_form_find(const starsolve_matrix *matrix, const int32_t *rows,
                                    bool needs_gpu, ss_block_form *form) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t n = matrix->csr.shape.rows;
  finder work = {
      .form = form, .start = matrix->host.start, .index = matrix->host.index, .rows = rows};
  ss_block_form_free(form);
  SS_TRY(SS_NEW(work.component_of, n));
  SS_TRY(ss_strong_components(n, work.start, work.index, rows, work.component_of, &work.count));
  if (work.count <= 1)
    goto done;
  form->n = n;
  SS_TRY(SS_NEW(work.first, work.count + 1));
  SS_TRY(SS_NEW(form->order, n));
  SS_TRY(SS_NEW(form->block_of, n));
  SS_TRY(SS_NEW(form->phase_of, n));
  SS_TRY(SS_NEW(form->level_of, n));
  for (int32_t v = 0; v < n; v++)
    form->order[v] = v;
  SS_TRY(ss_sort_by_key(work.component_of, work.count, n, form->order, work.first));
  for (int32_t c = 0; c < work.count; c++)
    schedule_block(&work, c);
  if (form->stages > 1)
    SS_TRY(merge_stages(&work));
  if (pays_off(form, matrix->csr.shape.nnz))
    SS_TRY(name_blocks(&work));
  if (!pays_off(form, matrix->csr.shape.nnz) ||
      (needs_gpu && is_long_band(&work, matrix->csr.shape.nnz)))
    ss_block_form_free(form);
done:
  ss_free(work.component_of);
  ss_free(work.first);
  return status;
}

void ss_block_form_free(ss_block_form *form) {
  ss_free(form->order);
  ss_free(form->block_of);
  ss_free(form->phase_of);
  ss_free(form->level_of);
  *form = (ss_block_form){0};
}

bool ss_block_form_has_giant(const ss_block_form *form) {
  for (int32_t k = form->small; k < form->n; k++)
    if (k - form->block_of[form->order[k]] >= form->n - form->n / 4)
      return true;
  return false;
}

starsolve_status ss_block_form_arrange(const ss_block_form *form, const int32_t *given,
                                       int32_t *order) {
  int32_t *placed = NULL;
  SS_CHECK(SS_NEW_ZEROED(placed, form->n));
  for (int32_t k = 0; k < form->n; k++) {
    const int32_t block = form->block_of[given[k]];
    order[block + placed[block]++] = given[k];
  }
  ss_free(placed);
  return STARSOLVE_SUCCESS;
}

/* A block is a tree of its own, and a postorder keeps the trees in their order. */
void ss_block_form_fill_small(const ss_block_form *form, ss_elimination *tree) {
  for (int32_t j = form->small - 1; j >= 0; j--)
    if (tree->parent[j] >= 0) {
      tree->parent[j] = j + 1;
      tree->count[j] = tree->count[j + 1] + 1;
    }
}
