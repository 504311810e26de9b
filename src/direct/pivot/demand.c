/* How many spare rows each front gets, from the pivots that have failed in a factorization.
 *
 * A pivot that found no spare row would have gone to the parent, and might have failed there again.
 * That is taken to be as likely as it is for one of the front's other rows to outlast the parent.
 * Every front above a failure gets a margin, since an unused row costs less than another plan. So
 * does every other, if an eighth of the fronts have had failures. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"
#include "src/direct/plan/distribution.h"

typedef struct {
  int32_t failed;  /* pivots that found no spare row */
  double needed;   /* rows, for those and for the ones that did */
  double arriving; /* pivots that failed below, and are expected to fail here too */
  int32_t gained;  /* pivots, from the children's new spare rows */
  int32_t unknown; /* under which its spare rows are filed */
} front_demand;

/* On several ranks each panel has an even share of the spare rows, so the neediest counts for all.
 */
static void count_failures(const ss_factor_plan *plan, int32_t f, const ss_pivot_record *records,
                           double limit, front_demand *own) {
  const ss_front *front = &plan->fronts[f];
  const bool is_single = ss_scalar_is_single(plan->scalar);
  const int32_t p = plan->tree[f].cluster;
  const int32_t width = ss_plan_is_distributed(plan, p)
                            ? SS_MIN(plan->clusters[p].panel_width, front->pivots)
                            : front->pivots;
  for (int32_t first = 0; first < front->pivots; first += width) {
    int32_t count = 0;
    for (int32_t k = first; k < SS_MIN(first + width, front->pivots); k++) {
      const ss_pivot_record *record = &records[front->first + k];
      const bool fails = ss_record_growth(record, plan->form, is_single) > limit;
      count += fails || record->is_delayed;
      own->failed += fails;
    }
    own->needed = fmax(own->needed, (double)count * front->pivots / width);
  }
}

/* A root of one tile is searched completely, so none of its pivots fails. */
static int32_t rows_wanted(const ss_front *front, const front_demand *own, bool is_widespread) {
  const double margin = 1.5, share_of_rest = 0.1, least = 2;
  const int32_t pivots = front->pivots + own->gained;
  const int32_t rest = front->rows - front->pivots - front->spare;
  if ((own->failed == 0 && own->gained == 0 && !is_widespread) || (rest == 0 && pivots <= SS_STEP))
    return 0;
  /* What a subtree cannot eliminate is about the rank of its coupling with the rest, or less. */
  const double arriving = fmin(own->arriving, 8 + rest / 4.0);
  const double expected = margin * (own->needed + arriving) + share_of_rest * rest + least;
  return (int32_t)fmin(fmax(expected, own->failed > 0 ? 2.0 * front->spare : 0), pivots);
}

static void pass_up(const ss_factor_plan *plan, int32_t f, int32_t added, front_demand *fronts) {
  const ss_front *front = &plan->fronts[f];
  const int32_t parent = plan->tree[f].destination, order = front->rows - front->pivots;
  if (order == front->spare)
    return;
  const int32_t relay = plan->tree[f].parent,
                shift = relay == parent ? 0 : plan->fronts[relay].pivots;
  const int32_t outlasting = order - ss_map_lower_bound(plan->maps + plan->tree[f].map, order,
                                                        shift + plan->fronts[parent].pivots);
  fronts[parent].arriving +=
      (fronts[f].failed + fronts[f].arriving) * outlasting / (order - front->spare);
  fronts[parent].gained += SS_MAX(added, fronts[f].gained > 0);
}

starsolve_status ss_pivoting_add_spare_rows(ss_pivoting *pivoting, const ss_factor_plan *plan,
                                            const ss_pivot_record *records, double limit,
                                            ss_demand *demand) {
  const double flops = ss_form_sides(plan->form) * ss_scalar_flops(plan->scalar);
  front_demand *fronts = NULL;
  if (!pivoting->spare)
    SS_CHECK(SS_NEW_ZEROED(pivoting->spare, pivoting->n));
  SS_CHECK(SS_NEW_ZEROED(fronts, plan->front_count));
  *demand = (ss_demand){0};
  const int32_t count = plan->front_count - (plan->schur_size > 0);
  int32_t failing = 0;
  for (int32_t f = 0; f < count; f++) {
    count_failures(plan, f, records, limit, &fronts[f]);
    failing += fronts[f].failed > 0;
  }
  for (int32_t f = 0; f < count; f++) {
    const ss_front *front = &plan->fronts[f];
    front_demand *own = &fronts[f];
    /* The chain above a root grows with that root's spare rows. */
    const bool is_link = plan->order[front->first] >= plan->n;
    own->unknown = is_link ? fronts[plan->tree[f].first_child].unknown : plan->order[front->first];
    int32_t *spare = &pivoting->spare[own->unknown];
    const int32_t added = is_link
                              ? (own->failed > 0 && front->spare > 0) * *spare
                              : SS_MAX(rows_wanted(front, own, failing > count / 8) - *spare, 0);
    *spare += added;
    demand->added += added;
    demand->flops +=
        flops * ss_front_flops(front->pivots + own->gained, front->rows + own->gained + added);
    pass_up(plan, f, added, fronts);
  }
  ss_free(fronts);
  return STARSOLVE_SUCCESS;
}
