/* What the host reads of a finished factorization: its pivots' notes, and its border. */
#include "src/direct/factor.h"

starsolve_status ss_factor_read_notes(const ss_factor *factor, ss_note *notes) {
  const ss_plan *plan = factor->plan;
  const int64_t size = ss_scalar_size(plan->scalar);
  for (const ss_piece *piece = plan->pieces; piece < plan->pieces + plan->piece_count; piece++)
    for (int32_t p = piece->factor.begin; p < piece->factor.end && !ss_piece_is_border(plan, piece);
         p++) {
      const ss_part *part = &plan->parts[p];
      const int64_t count =
          ss_piece_is_forest(piece) ? ss_range_size(piece->pivots) : part->shape.columns;
      const int64_t bytes = count * (int64_t)sizeof *notes;
      SS_CHECK(ss_slab_read_region(factor->parts[0][p],
                                   (ss_region){part->size * size - bytes, bytes, 1, bytes, true},
                                   notes + piece->pivots.begin + part->shape.origin, bytes));
    }
  return STARSOLVE_SUCCESS;
}

/* Side 0 gives the lower triangle, and the last side the upper one. */
static void copy_panel(const ss_plan *plan, ss_panel_shape shape, const void *panel, bool upper,
                       void *values) {
  for (int64_t j = 0; j < shape.columns; j++)
    for (int64_t i = j + upper; i < shape.rows; i++) {
      ss_number value = ss_scalar_load(plan->scalar, panel, i + j * shape.rows);
      const int64_t row = shape.origin + (upper ? j : i), column = shape.origin + (upper ? i : j);
      if (upper && plan->form != SS_LDLT)
        value.imaginary = -value.imaginary;
      if (i == j && plan->form <= SS_LDLH)
        value.imaginary = 0;
      ss_scalar_store(plan->scalar, values, row + column * plan->border, value);
    }
}

starsolve_status ss_factor_read_border(const ss_factor *factor, void *values) {
  const ss_plan *plan = factor->plan;
  const ss_range parts = plan->pieces[plan->piece_count - 1].factor;
  for (int32_t p = parts.begin; p < parts.end; p++)
    for (int32_t upper = 0; upper < 2; upper++) {
      ss_slab slab = factor->parts[upper && plan->form == SS_LU][p];
      SS_CHECK(ss_slab_reserve(slab, false));
      copy_panel(plan, plan->parts[p].shape, ss_slab_acquire(slab, STARPU_R), upper, values);
      ss_slab_release(slab);
    }
  return STARSOLVE_SUCCESS;
}
