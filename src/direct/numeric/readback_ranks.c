/* What every rank reads of a factor that several share. */
#include "src/base/memory.h"
#include "src/direct/numeric/portion.h"

#include <string.h>

static starsolve_status read_tail(ss_slab slab, int64_t count, ss_note *notes) {
  const int64_t bytes = count * (int64_t)sizeof *notes;
  return ss_slab_read_region(slab, (ss_region){ss_slab_bytes(slab) - bytes, bytes, 1, bytes, true},
                             notes, bytes);
}

/* Leaves a panel's notes in the portion of the rank that has its corner, with the largest entries
 * of all slices. Those that cannot be read count as infinite. */
static starsolve_status merge_notes(const ss_factor *factor, const ss_grid *grid, int32_t panel) {
  const ss_plan *plan = factor->plan;
  const ss_portion *portion = factor->portion;
  const int64_t columns = ss_cycle_height(grid->cycle, panel);
  starsolve_status status = STARSOLVE_SUCCESS;
  memset(portion->peaks, 0, 2 * (size_t)columns * sizeof *portion->peaks);
  for (int32_t suit = grid->cycle.suits - 1; suit >= SS_CORNER; suit--) {
    const int32_t s = ss_grid_slice(grid, panel, suit);
    if (plan->division->slices[s].rank != plan->group->rank || !portion->slices[0][s])
      continue;
    status = status ? status : read_tail(portion->slices[0][s], columns, portion->notes);
    for (int64_t i = 0; i < 2 * columns; i++) {
      const double largest = status ? INFINITY : portion->notes[i / 2].largest[i % 2];
      portion->peaks[i] = largest <= portion->peaks[i] ? portion->peaks[i] : largest;
    }
  }
  ss_ranks_all_reduce(plan->group, SS_REDUCE_MAX, portion->peaks, 2 * columns);
  for (int64_t i = 0; i < 2 * columns; i++)
    portion->notes[i / 2].largest[i % 2] = (float)portion->peaks[i];
  return status;
}

static int32_t corner_rank(const ss_plan *plan, const ss_grid *grid, int32_t panel) {
  return plan->division->slices[ss_grid_slice(grid, panel, SS_CORNER)].rank;
}

void ss_portion_finish_reports(const ss_factor *factor) {
  const ss_plan *plan = factor->plan;
  const bool is_complex = ss_scalar_is_complex(plan->scalar);
  for (int32_t p = 0; p < plan->piece_count && plan->form != SS_CHOLESKY; p++) {
    const ss_piece *piece = &plan->pieces[p];
    const ss_grid *grid = &plan->division->grids[p];
    if (!ss_grid_is_shared(grid) || ss_piece_is_border(plan, piece))
      continue;
    for (int32_t panel = 0; panel < ss_range_size(piece->factor); panel++) {
      ss_report *report = &factor->reports[factor->first_report[piece->factor.begin + panel]];
      merge_notes(factor, grid, panel);
      if (corner_rank(plan, grid, panel) != plan->group->rank)
        continue;
      *report = ss_report_empty();
      for (int32_t j = 0; j < ss_cycle_height(grid->cycle, panel); j++)
        *report = ss_report_merge(*report,
                                  ss_report_of(&factor->portion->notes[j], plan->form, is_complex));
    }
  }
}

/* In the ranks' order, so that all get the same bits. */
ss_report ss_portion_merge(const ss_plan *plan, ss_report own) {
  ss_report all = ss_report_empty();
  for (int32_t rank = 0; rank < plan->group->ranks; rank++) {
    ss_report other = own;
    ss_ranks_broadcast(plan->group, rank, &other, sizeof other);
    all = ss_report_merge(all, other);
  }
  return all;
}

starsolve_status ss_portion_read_notes(const ss_factor *factor, int32_t piece, int32_t part,
                                       ss_note *notes) {
  const ss_plan *plan = factor->plan;
  const ss_grid *grid = &plan->division->grids[piece];
  const int32_t panel = part - plan->pieces[piece].factor.begin;
  const int64_t count = ss_piece_is_forest(&plan->pieces[piece])
                            ? ss_range_size(plan->pieces[piece].pivots)
                            : plan->parts[part].shape.columns;
  const int32_t root = ss_grid_is_shared(grid) ? corner_rank(plan, grid, panel) : grid->ranks.begin;
  starsolve_status status = STARSOLVE_SUCCESS;
  if (ss_grid_is_shared(grid)) {
    status = merge_notes(factor, grid, panel);
    memcpy(notes, factor->portion->notes, (size_t)count * sizeof *notes);
  } else if (root == plan->group->rank) {
    status = read_tail(factor->parts[0][part], count, notes);
  }
  SS_CHECK(ss_ranks_agree(plan->group, status));
  ss_ranks_broadcast(plan->group, root, notes, count * (int64_t)sizeof *notes);
  return STARSOLVE_SUCCESS;
}

/* The first `bytes` of a slab that `root` has. */
static starsolve_status share_slab(const ss_plan *plan, starsolve_status status, int32_t root,
                                   ss_slab slab, int64_t bytes, void *values) {
  if (!status && root == plan->group->rank)
    status = ss_slab_read_region(slab, (ss_region){0, bytes, 1, bytes, true}, values, bytes);
  SS_CHECK(ss_ranks_agree(plan->group, status));
  ss_ranks_broadcast(plan->group, root, values, bytes);
  return STARSOLVE_SUCCESS;
}

static void insert_slice(ss_cycle cycle, const ss_slice *slice, int64_t size, const char *values,
                         char *panel) {
  const int64_t origin = slice->window.origin, stride = cycle.rows - origin;
  for (int64_t j = 0; j < slice->window.columns; j++)
    for (int32_t block = slice->blocks.begin; block < slice->blocks.end; block += cycle.suits) {
      const int64_t bytes = ss_cycle_height(cycle, block) * size;
      memcpy(panel + (j * stride + ss_cycle_start(cycle, block) - origin) * size, values,
             (size_t)bytes);
      values += bytes;
    }
}

starsolve_status ss_portion_read_part(const ss_factor *factor, int32_t side, int32_t piece,
                                      int32_t part, void *values) {
  const ss_plan *plan = factor->plan;
  const ss_grid *grid = &plan->division->grids[piece];
  const ss_panel_shape shape = plan->parts[part].shape;
  const int64_t size = ss_scalar_size(plan->scalar), entries = (int64_t)shape.rows * shape.columns;
  if (!ss_grid_is_shared(grid))
    return share_slab(plan, STARSOLVE_SUCCESS, grid->ranks.begin, factor->parts[side][part],
                      plan->parts[part].size * size, values);
  char *copy = NULL;
  starsolve_status status = ss_ranks_agree(plan->group, SS_NEW(copy, entries * size));
  for (int32_t suit = SS_CORNER; suit < grid->cycle.suits && !status; suit++) {
    const int32_t s = ss_grid_slice(grid, part - plan->pieces[piece].factor.begin, suit);
    const ss_slice *slice = &plan->division->slices[s];
    status = share_slab(plan, status, slice->rank, factor->portion->slices[side][s],
                        ss_window_size(slice->window) * size, copy);
    if (!status)
      insert_slice(grid->cycle, slice, size, copy, values);
  }
  ss_free(copy);
  if (status || side > 0 || plan->form == SS_CHOLESKY)
    return status;
  return ss_portion_read_notes(factor, piece, part,
                               (ss_note *)((char *)values + ss_notes_start(entries) * size));
}
