/* Exports the unit triangles of a sparse factorization as matrices. The factor comes to the host a
 * part at a time. What is stored is T E, where T is the triangle of the scaled matrix with its rows
 * permuted within each tile, and E is block diagonal. */
#include "src/direct/query/export.h"

#include "src/base/memory.h"
#include "src/direct/sparse/sparse.h"

starsolve_status ss_plan_list_rows(const ss_factor_plan *plan, int32_t **rows) {
  int32_t *list = NULL;
  SS_CHECK(SS_NEW(list, plan->map_count));
  for (int32_t f = plan->front_count - 1; f >= 0; f--) {
    const ss_tree_node tree = plan->tree[f];
    for (int32_t i = 0; i < plan->fronts[f].rows - plan->fronts[f].pivots; i++) {
      const ss_front *parent = &plan->fronts[tree.parent];
      const int32_t row = plan->maps[tree.map + i];
      list[tree.map + i] = row < parent->pivots
                               ? parent->first + row
                               : list[plan->tree[tree.parent].map + row - parent->pivots];
    }
  }
  *rows = list;
  return STARSOLVE_SUCCESS;
}

typedef struct {
  const ss_factor_plan *plan;
  const ss_pivot_table *table;
  int32_t side, stored; /* the one asked for, and the one that holds it */
  int32_t *rows;        /* of ss_plan_list_rows() */
  int32_t *pivot_at;    /* each place in the plan's order */
  double *scales;       /* of each pivot */
  char *part;
  ss_triplets triplets;
} exporter;

typedef double complex square[SS_STEP][SS_STEP];

static void emit(exporter *out, int32_t i, int32_t j, double complex value) {
  value *= out->scales[j] / out->scales[i];
  if (out->side == 0)
    ss_triplets_add(&out->triplets, i, j, value);
  else
    ss_triplets_add(&out->triplets, j, i, ss_form_mirror(out->plan->form, value));
}

/* From a tile's inverse, E^-1 T^-1, to T below its diagonal blocks. */
static void invert_tile(int32_t width, const int32_t *partner, const ss_block_row *inverse_e,
                        square tile) {
  square unit;
  for (int32_t i = 0; i < width; i++) {
    const ss_block_row e = ss_block_invert(inverse_e[i], inverse_e[partner[i]], partner[i] != i);
    for (int32_t j = 0; j < i; j++)
      unit[i][j] = j == partner[i] ? 0 : e.own * tile[i][j] + e.other * tile[partner[i]][j];
  }
  for (int32_t i = 0; i < width; i++)
    for (int32_t j = 0; j < i; j++) {
      tile[i][j] = -unit[i][j];
      for (int32_t k = j + 1; k < i; k++)
        tile[i][j] -= unit[i][k] * tile[k][j];
    }
}

static void export_tile(exporter *out, int32_t f, int32_t origin) {
  const ss_factor_plan *plan = out->plan;
  const ss_front *front = &plan->fronts[f];
  const ss_stored_column at = ss_plan_column(plan, f, origin);
  const int32_t first = front->first + origin, width = SS_MIN(SS_STEP, front->pivots - origin);
  const bool pivoted = plan->form != SS_CHOLESKY;
  int32_t partner[SS_STEP];
  ss_block_row inverse_e[SS_STEP];
  square tile;
  for (int32_t j = 0; j < width; j++) {
    const int64_t column = out->table->sides[out->stored].place[first + j] - first;
    partner[j] = out->table->partner[first + j] - first;
    for (int32_t i = pivoted ? 0 : j; i < width; i++)
      tile[i][j] =
          ss_complex_load(plan->scalar, out->part, at.offset + column * at.stride + origin + i);
  }
  for (int32_t j = 0; j < width; j++)
    inverse_e[j] = (ss_block_row){pivoted ? tile[j][j] : 1 / creal(tile[j][j]),
                                  partner[j] == j ? 0 : tile[j][partner[j]]};
  if (pivoted)
    invert_tile(width, partner, inverse_e, tile);

  for (int32_t j = 0; j < width; j++) {
    const int64_t own = at.offset + (int64_t)j * at.stride;
    const int64_t other = at.offset + (int64_t)partner[j] * at.stride;
    emit(out, first + j, first + j, 1);
    for (int32_t i = j + 1; i < width; i++)
      emit(out, first + i, first + j, pivoted ? tile[i][j] : tile[i][j] * inverse_e[j].own);
    for (int32_t i = origin + width; i < front->rows; i++) {
      const int32_t place =
          i < front->pivots ? front->first + i : out->rows[plan->tree[f].map + i - front->pivots];
      double complex value = ss_complex_load(plan->scalar, out->part, own + i) * inverse_e[j].own;
      if (partner[j] != j)
        value += ss_complex_load(plan->scalar, out->part, other + i) * inverse_e[partner[j]].other;
      emit(out, out->pivot_at[place], first + j, value);
    }
  }
}

static starsolve_status export_part(exporter *out, const ss_part *part) {
  const ss_range fronts = out->plan->clusters[part->cluster].fronts;
  for (int32_t f = fronts.begin; f < fronts.end; f++) {
    const ss_front *front = &out->plan->fronts[f];
    const int32_t end = SS_MIN(front->pivots, part->pivots.end - front->first);
    for (int32_t origin = part->shape.origin; origin < end; origin += SS_STEP) {
      SS_CHECK(ss_triplets_reserve(&out->triplets, (int64_t)SS_STEP * (front->rows - origin)));
      export_tile(out, f, origin);
    }
  }
  return STARSOLVE_SUCCESS;
}

/* Each rank is taken to get an even share. */
static starsolve_status begin(exporter *out) {
  const ss_factor_plan *plan = out->plan;
  const ss_pivot_side *side = &out->table->sides[out->stored];
  double entries = 0;
  int64_t largest = 0;
  for (const ss_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    entries += front->pivots * (front->rows - (front->pivots - 1) / 2.0) / plan->group->ranks;
  SS_CHECK(ss_triplets_expect(&out->triplets, entries));
  for (const ss_part *part = plan->parts; part < plan->parts + plan->part_count; part++)
    largest = ss_part_is_factor(part) ? SS_MAX(largest, part->size) : largest;
  SS_CHECK(SS_NEW(out->part, largest * ss_scalar_size(plan->scalar)));
  SS_CHECK(SS_NEW(out->pivot_at, plan->n));
  SS_CHECK(SS_NEW(out->scales, plan->n));
  for (int32_t k = 0; k < plan->n; k++) {
    out->pivot_at[side->place[k]] = k;
    out->scales[k] = ss_plan_side_scale(plan, out->stored, side->order[k]);
  }
  return ss_plan_list_rows(plan, &out->rows);
}

starsolve_status ss_factor_export(starsolve_solver *solver, const ss_pivot_table *table,
                                  int32_t side, const starsolve_matrix *like,
                                  starsolve_matrix **matrix) {
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  exporter out = {.plan = plan,
                  .table = table,
                  .side = side,
                  .stored = plan->form == SS_LU ? side : 0,
                  .triplets = {.like = like}};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(plan->group, begin(&out)));
  for (int32_t part = 0; part < plan->part_count; part++)
    if (ss_part_is_factor(&plan->parts[part])) {
      status = ss_factor_read_part(ss_sparse_of(solver)->factor, out.stored, part, out.part);
      SS_TRY(ss_ranks_agree(plan->group, status ? status : export_part(&out, &plan->parts[part])));
    }
done:
  ss_free(out.rows);
  ss_free(out.pivot_at);
  ss_free(out.scales);
  ss_free(out.part);
  return ss_triplets_finish(&out.triplets, status, matrix);
}
