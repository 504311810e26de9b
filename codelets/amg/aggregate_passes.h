/* Passes: the aggregates. They do not depend on the scalar type. */

/* The point at the other end of entry p, if the entry is strong and the point is this rank's. */
SS_HELPER int32_t Typed(neighbour_at)(const ss_aggregate_arguments *on, ss_strong_graph graph,
                                      int32_t p) {
  const int32_t column = graph.index[p];
  if (graph.strength[p] < SS_ENTRY_STRONG || graph.strength[p] == SS_ENTRY_DIAGONAL ||
      column >= on->rows)
    return -1;
  return on->point_size == 1 ? column : column / on->point_size;
}

/* A point's list has room for all its entries. */
SS_HELPER int32_t *Typed(neighbours_of)(const ss_aggregate_arguments *on, int32_t point) {
  const int32_t row = point * on->point_size;
  return on->neighbours + on->graphs[0].start[row] +
         (on->graphs[1].start ? on->graphs[1].start[row] : 0);
}

/* The lists have no set order, and nothing depends on it. */
SS_PASS void Typed(list_neighbours)(const void *arguments, ss_range points) {
  const ss_aggregate_arguments *on = (const ss_aggregate_arguments *)arguments;
  for (int32_t point = points.begin; point < points.end; point++) {
    int32_t *list = Typed(neighbours_of)(on, point), *degree = &on->degree[point];
    for (int32_t side = 0; side < 2 && on->graphs[side].start; side++) {
      const ss_strong_graph graph = on->graphs[side];
      const int32_t end = graph.start[(point + 1) * on->point_size];
      for (int32_t p = graph.start[point * on->point_size] + LANE; p < end; p += LANES) {
        const int32_t other = Typed(neighbour_at)(on, graph, p);
        if (other >= 0) {
          const int32_t k = LANES > 1 ? TAKE_NEXT(degree) : (*degree)++;
          list[k] = other;
          on->weights[list - on->neighbours + k] = graph.strength[p];
        }
      }
    }
    if (LANE == 0)
      on->bids[point] = 0;
  }
}

/* A fixed random number for each point and round. No two are equal, and later rounds outbid. */
SS_HELPER uint64_t Typed(bid_of)(const ss_aggregate_arguments *on, int32_t point) {
  uint32_t bits = ((uint32_t)point + 0x9e3779b9U * (uint32_t)on->turn) * 0x85ebca6bU;
  bits = (bits ^ bits >> 15) * 0xc2b2ae35U;
  return (uint64_t)(on->turn + 1) << 56 | (uint64_t)((bits ^ bits >> 13) >> 8) << 32 |
         (uint32_t)point;
}

/* A free point stands as a root while it has enough neighbours that are in no aggregate: all, or in
 * the second phase nearly all. It bids for them and for itself. */
SS_PASS void Typed(bid)(const void *arguments, ss_range points) {
  const ss_aggregate_arguments *on = (const ss_aggregate_arguments *)arguments;
  for (int32_t point = points.begin; point < points.end; point++) {
    if (on->turn % SS_AGGREGATE_ROUNDS > 0 && !on->stands[point])
      continue;
    on->stands[point] = false;
    if (on->aggregate[point] != SS_POINT_FREE)
      continue;
    const int32_t *list = Typed(neighbours_of)(on, point), degree = on->degree[point];
    int32_t open = 0;
    for (int32_t k = 0; k < degree; k++)
      open += on->aggregate[list[k]] < 0;
    const bool fills_gap = on->turn >= SS_AGGREGATE_ROUNDS && open >= 4 && open >= 0.85 * degree;
    if (degree == 0 || (open < degree && !fills_gap))
      continue;
    const uint64_t bid = Typed(bid_of)(on, point);
    on->stands[point] = true;
    RAISE(&on->bids[point], bid);
    for (int32_t k = 0; k < degree; k++)
      if (on->aggregate[list[k]] < 0)
        RAISE(&on->bids[list[k]], bid);
  }
}

/* A point that nobody has outbid in this round is a root. Until they are numbered, aggregates are
 * known by their roots. */
SS_PASS void Typed(win)(const void *arguments, ss_range points) {
  const ss_aggregate_arguments *on = (const ss_aggregate_arguments *)arguments;
  for (int32_t point = points.begin; point < points.end; point++) {
    if (!on->stands[point] || on->bids[point] != Typed(bid_of)(on, point))
      continue;
    const int32_t *list = Typed(neighbours_of)(on, point), degree = on->degree[point];
    const uint64_t bid = on->bids[point];
    int32_t lost = 0;
    for (int32_t k = 0; k < degree; k++)
      lost += on->bids[list[k]] > bid;
    if (lost > 0)
      continue;
    on->aggregate[point] = point;
    for (int32_t k = 0; k < degree; k++)
      if (on->bids[list[k]] == bid)
        on->aggregate[list[k]] = point;
  }
}

/* The aggregate to which a point is most strongly connected, or else a new one of its own. The
 * lowest root wins a tie. A point with very many neighbours goes by the strongest alone. */
SS_HELPER int32_t Typed(strongest_aggregate)(const ss_aggregate_arguments *on, int32_t point) {
  const int32_t *list = Typed(neighbours_of)(on, point), degree = on->degree[point];
  const uint8_t *weights = on->weights + (list - on->neighbours);
  const int32_t most_summed = 64;
  int32_t best = point, largest = 0;
  for (int32_t k = 0; k < degree; k++) {
    const int32_t candidate = on->aggregate[list[k]];
    if (candidate < 0 || (candidate == best && degree <= most_summed))
      continue;
    int32_t total = degree > most_summed ? weights[k] : 0;
    for (int32_t other = 0; degree <= most_summed && other < degree; other++)
      total += on->aggregate[list[other]] == candidate ? weights[other] : 0;
    if (total > largest || (total == largest && candidate < best)) {
      best = candidate;
      largest = total;
    }
  }
  return best;
}

/* Leaves in `degree` whether each point is a root. */
SS_PASS void Typed(join)(const void *arguments, ss_range points) {
  const ss_aggregate_arguments *on = (const ss_aggregate_arguments *)arguments;
  for (int32_t point = points.begin; point < points.end; point++) {
    const int32_t known = on->aggregate[point];
    const int32_t root = known == SS_POINT_FREE ? Typed(strongest_aggregate)(on, point) : known;
    on->joined[point] = root;
    on->degree[point] = root == point;
  }
}

SS_PASS void Typed(number)(const void *arguments, ss_range points) {
  const ss_aggregate_arguments *on = (const ss_aggregate_arguments *)arguments;
  for (int32_t point = points.begin; point < points.end; point++) {
    const int32_t root = on->joined[point];
    on->aggregate[point] = root < 0 ? root : on->degree[root] - 1;
    for (int32_t r = 1; r <= on->point_size; r++)
      on->tentative_start[point * on->point_size + r] = root >= 0;
  }
}

SS_PASS void Typed(total)(const void *arguments, ss_range one) {
  const ss_aggregate_arguments *on = (const ss_aggregate_arguments *)arguments;
  (void)one;
  on->totals->aggregates = on->rows > 0 ? on->degree[on->rows / on->point_size - 1] : 0;
  on->totals->rows = on->tentative_start[on->rows];
}

static void Typed(aggregate)(const ss_aggregate_arguments *given, ss_device_worker *worker) {
  ss_aggregate_arguments state = *given, *on = &state;
  const int32_t points = on->rows / on->point_size;
  SS_CLEAR(on->degree, points);
  SS_EACH_IN_LANES(list_neighbours, points, on->nnz);
  for (on->turn = 0; on->turn < 2 * SS_AGGREGATE_ROUNDS; on->turn++) {
    SS_EACH(bid, points, points);
    SS_EACH(win, points, points);
  }
  SS_EACH(join, points, on->nnz);
  SS_SUM_UP(on->degree, points);
  SS_CLEAR(on->tentative_start, 1);
  SS_EACH(number, points, on->rows);
  SS_SUM_UP(on->tentative_start, on->rows + 1);
  SS_EACH(total, 1, 1);
}
