/* Gives every panel, block and vector its place, and adds up the memory and the work. */
#include "src/base/memory.h"
#include "src/direct/plan/division.h"

static int32_t rest_of(const ss_front *front) {
  return front->rows - front->pivots;
}

typedef enum { BLOCKS, VECTORS } cargo;

static int64_t size_of(const ss_plan *plan, const ss_front *front, cargo kind) {
  return kind == BLOCKS ? ss_strip_size(rest_of(front), plan->block_width) : rest_of(front);
}

static int64_t *offset_of(ss_front *front, cargo kind) {
  return kind == BLOCKS ? &front->block : &front->vector;
}

/* What a front hands to its parent lives from the one's batch to the other's: a batch is a level,
 * or one front of a depth-first walk. Fronts of even depth stack theirs from the start of a buffer
 * and those of odd depth from its end, so a parent's never sits on top of its children's.
 * `freed` is workspace for each front. Returns the buffer's size; the roots' go to `output`. */
static int64_t stack(ss_plan *plan, ss_range fronts, cargo kind, int64_t *freed, int64_t *output) {
  int64_t top[2] = {0, 0}, peak = 0, pending = 0;
  for (int32_t f = fronts.begin; f < fronts.end; f++)
    freed[f] = 0;
  for (int32_t f = fronts.begin; f < fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    const int32_t depth = plan->kin[f].depth, side = depth % 2;
    const int64_t size = size_of(plan, front, kind);
    if (front->is_root) {
      *offset_of(front, kind) = *output;
      *output += size;
    } else {
      *offset_of(front, kind) = top[side];
      top[side] += size;
      freed[plan->kin[f].parent] += size;
    }
    peak = SS_MAX(peak, top[0] + top[1]);
    pending += freed[f];
    if (!ss_plan_has_levels(plan) || f + 1 == fronts.end || plan->kin[f + 1].depth != depth) {
      top[1 - side] -= pending;
      pending = 0;
    }
  }
  for (int32_t f = fronts.begin; f < fronts.end; f++) {
    int64_t *offset = offset_of(&plan->fronts[f], kind);
    if (plan->kin[f].depth % 2)
      *offset = peak - *offset - size_of(plan, &plan->fronts[f], kind);
  }
  return peak;
}

/* The values that a slab of L takes with the notes of its pivots. */
static int64_t with_notes(const ss_plan *plan, int64_t values, int32_t pivots) {
  const int64_t each = (int64_t)sizeof(ss_note) / ss_scalar_size(plan->scalar);
  return plan->form == SS_CHOLESKY ? values : ss_notes_start(values) + pivots * each;
}

static void number_fronts(ss_plan *plan, ss_piece *piece, int32_t first_pivot) {
  const int32_t sides = ss_form_sides(plan->form);
  const double size = (double)(sides * ss_scalar_size(plan->scalar));
  piece->pivots = (ss_range){first_pivot, first_pivot};
  for (int32_t f = piece->fronts.begin, depth = -1, steps = 0; f < piece->fronts.end; f++) {
    ss_front *front = &plan->fronts[f];
    const double rest = rest_of(front), panel = (double)front->rows * front->pivots;
    const int32_t tiles = ss_tiles(front->pivots, SS_STEP);
    front->first = piece->pivots.end;
    front->factor = piece->factor_size;
    plan->kin[f].map = plan->map_count;
    piece->pivots.end += front->pivots;
    piece->factor_size += (int64_t)front->rows * front->pivots;
    plan->map_count += rest_of(front);
    piece->cost.flops +=
        sides * ss_front_flops(front->pivots, front->rows) * ss_scalar_flops(plan->scalar);
    piece->cost.bytes += (4 * panel + rest * rest) * size;
    /* A level takes two launches, and two for each step of its widest panel. */
    steps = plan->kin[f].depth == depth ? steps : -1;
    depth = plan->kin[f].depth;
    piece->cost.launches += 2 * SS_MAX(tiles - steps, 0);
    steps = SS_MAX(steps, tiles);
  }
}

static int32_t part_count_of(const ss_plan *plan, const ss_piece *piece) {
  const ss_front *front = &plan->fronts[piece->fronts.begin];
  if (ss_piece_is_forest(piece))
    return 2;
  return ss_tiles(front->pivots, piece->panel_width) + ss_tiles(rest_of(front), piece->panel_width);
}

static ss_range add_panels(ss_plan *plan, const ss_piece *piece, int32_t begin, int32_t end) {
  const int32_t rows = plan->fronts[piece->fronts.begin].rows, first = plan->part_count;
  for (int32_t j = begin; j < end; j += piece->panel_width) {
    const ss_panel_shape shape = {j, rows - j, SS_MIN(piece->panel_width, end - j)};
    const int64_t values = (int64_t)shape.rows * shape.columns;
    plan->parts[plan->part_count++] = (ss_part){
        .size = j < ss_range_size(piece->pivots) ? with_notes(plan, values, shape.columns) : values,
        .shape = shape};
  }
  return (ss_range){first, plan->part_count};
}

static ss_range add_part(ss_plan *plan, int64_t size) {
  plan->parts[plan->part_count++] = (ss_part){.size = size};
  return (ss_range){plan->part_count - 1, plan->part_count};
}

static void place_parts(ss_plan *plan, ss_piece *piece, int64_t *freed) {
  const int32_t pivots = ss_range_size(piece->pivots);
  if (!ss_plan_has_levels(plan))
    stack(plan, piece->fronts, VECTORS, freed, &(int64_t){0});
  if (ss_piece_is_forest(piece)) {
    int64_t output = 0;
    piece->scratch_size = stack(plan, piece->fronts, BLOCKS, freed, &output);
    piece->scratch_size += ss_plan_has_levels(plan) ? pivots : 0; /* for L's diagonal */
    for (ss_front *front = plan->fronts + piece->fronts.begin;
         front < plan->fronts + piece->fronts.end; front++)
      front->notes = with_notes(plan, piece->factor_size, front->first - piece->pivots.begin);
    piece->factor = add_part(plan, with_notes(plan, piece->factor_size, pivots));
    piece->blocks = add_part(plan, output);
    return;
  }
  piece->factor = add_panels(plan, piece, 0, pivots);
  piece->blocks = add_panels(plan, piece, pivots, plan->fronts[piece->fronts.begin].rows);
}

static int64_t bytes_of(const ss_plan *plan, ss_range parts) {
  int64_t bytes = 0;
  for (int32_t part = parts.begin; part < parts.end; part++)
    bytes += ss_pool_rounded(plan->parts[part].size * ss_scalar_size(plan->scalar));
  return bytes;
}

/* The peak if each piece frees its scratch and its children's blocks `window` pieces late. */
static int64_t work_bytes(const ss_plan *plan, int32_t window) {
  const int64_t size = ss_scalar_size(plan->scalar);
  int64_t alive = 0, peak = 0;
  for (int32_t p = 0; p < plan->piece_count; p++) {
    if (p >= window) {
      const ss_piece *done = &plan->pieces[p - window];
      alive -= ss_pool_rounded(done->scratch_size * size);
      for (int32_t c = done->children.begin; c < done->children.end; c++)
        alive -= bytes_of(plan, plan->pieces[plan->children[c]].blocks);
    }
    alive += ss_pool_rounded(plan->pieces[p].scratch_size * size);
    alive += bytes_of(plan, plan->pieces[p].blocks);
    peak = SS_MAX(peak, alive);
  }
  return ss_form_sides(plan->form) * peak;
}

/* A large front's updates spread over the workers, so only its panels are on the critical path. */
static void find_critical_paths(ss_plan *plan) {
  for (int32_t p = plan->piece_count - 1; p >= 0; p--) {
    if (plan->pieces[p].parent < 0)
      continue;
    const ss_piece *parent = &plan->pieces[plan->pieces[p].parent];
    const int32_t panels = parent->blocks.end - parent->factor.begin;
    const double share = ss_piece_is_forest(parent) ? 1 : SS_MIN(1, 4.0 / panels);
    plan->pieces[p].remaining =
        parent->remaining + share * ss_cost_seconds(parent->cost, ss_plan_has_levels(plan));
  }
}

starsolve_status ss_plan_lay_out(ss_plan *plan) {
  int64_t parts = 0, *freed = NULL;
  for (int32_t p = 0; p < plan->piece_count; p++)
    parts += part_count_of(plan, &plan->pieces[p]);
  SS_CHECK(SS_NEW(plan->parts, parts));
  SS_CHECK(SS_NEW(freed, plan->front_count));
  for (int32_t p = 0; p < plan->piece_count; p++) {
    ss_piece *piece = &plan->pieces[p];
    number_fronts(plan, piece, p > 0 ? piece[-1].pivots.end : 0);
    place_parts(plan, piece, freed);
    plan->factor_bytes += ss_form_sides(plan->form) * bytes_of(plan, piece->factor);
  }
  ss_free(freed);
  plan->least_work_bytes = work_bytes(plan, 1);
  plan->most_work_bytes = work_bytes(plan, plan->window);
  find_critical_paths(plan);
  return ss_plan_distribute(plan);
}
