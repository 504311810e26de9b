/* What the host reads of a finished factorization: its pivots' notes, and its border. */
#include "src/base/memory.h"
#include "src/direct/numeric/portion.h"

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
      const ss_region tail = {part->size * size - bytes, bytes, 1, bytes, true};
      ss_note *own = notes + piece->pivots.begin + part->shape.origin;
      SS_CHECK(factor->portion
                   ? ss_portion_read_notes(factor, (int32_t)(piece - plan->pieces), p, own)
                   : ss_slab_read_region(factor->parts[0][p], tail, own, bytes));
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_factor_read_part(const ss_factor *factor, int32_t side, int32_t part,
                                     void *values) {
  const ss_plan *plan = factor->plan;
  const int64_t bytes = plan->parts[part].size * ss_scalar_size(plan->scalar);
  if (!factor->portion)
    return ss_slab_read_region(factor->parts[side][part], (ss_region){0, bytes, 1, bytes, true},
                               values, bytes);
  int32_t piece = 0;
  while (plan->pieces[piece].blocks.end <= part)
    piece++;
  return ss_portion_read_part(factor, side, piece, part, values);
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
  starsolve_status status = STARSOLVE_SUCCESS;
  char *panel = NULL;
  SS_TRY(ss_ranks_agree(
      plan->group, SS_NEW(panel, plan->parts[parts.begin].size * ss_scalar_size(plan->scalar))));
  for (int32_t p = parts.begin; p < parts.end; p++)
    for (int32_t upper = 0; upper < 2; upper++) {
      if (upper < ss_form_sides(plan->form))
        SS_TRY(ss_factor_read_part(factor, upper, p, panel));
      copy_panel(plan, plan->parts[p].shape, panel, upper, values);
    }
done:
  ss_free(panel);
  return status;
}
