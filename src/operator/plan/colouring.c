/* Computes the indices of a cell's values, and colours cells greedily so that those of one
 * colour write different rows and can run in parallel. */
#include "src/operator/plan/colouring.h"

#include "src/base/memory.h"

#include <string.h>

static uint32_t index_of(const ss_index_map *index_map, int64_t row) {
  return (uint32_t)(index_map->halo ? ss_row_set_find(index_map->halo, row)
                                    : row - index_map->base);
}

void ss_cell_indices(const ss_index_map *index_map, int32_t cell, int32_t components,
                     uint32_t *indices) {
  const starsolve_restriction *r = index_map->restriction;
  for (int32_t c = 0; c < components; c++)
    for (int32_t n = 0; n < r->nodes; n++) {
      const int64_t row = ss_restriction_row(r, cell, n, c);
      uint32_t index = index_of(index_map, row);
      if ((r->fresh && (row < r->fresh[cell] || !ss_layout_owns(&r->ghosts.layout, row))) ||
          (index_map->mask && index_map->mask[ss_ghosts_local(&r->ghosts, row)]))
        index |= SS_INDEX_SKIP;
      *indices++ = ss_restriction_sign(r, cell, n) < 0 ? index | SS_INDEX_NEGATED : index;
    }
}

/* Leaves an output's indices for the cell at `position` in `indices`, and returns their number.
 * Those of the corners tell where the cells of one space meet. */
static int32_t list(const ss_write_set *writes, int32_t output, int32_t position) {
  const starsolve_restriction *r = writes->outputs[output].restriction;
  if (r && ss_restriction_is_of_space(r) && writes->output_count == 1) {
    for (int32_t k = 0; k < r->corner_count; k++)
      writes->indices[k] = index_of(
          writes->outputs, ss_restriction_row(r, writes->cells[position], r->corners[k], 0));
    return r->corner_count;
  }
  if (r)
    ss_cell_indices(&writes->outputs[output], writes->cells[position], r->components,
                    writes->indices);
  return r ? ss_restriction_cell_size(r) : 0;
}

/* Adds `bits` to the colours of all that a run writes, and returns what those were. */
static uint64_t mark(const ss_write_set *writes, int64_t run, int32_t size, uint64_t bits,
                     uint64_t *colours) {
  uint64_t seen = 0;
  for (int64_t position = run * size; position < SS_MIN((run + 1) * size, writes->count);
       position++)
    for (int32_t o = 0; o < writes->output_count; o++)
      for (int32_t k = list(writes, o, (int32_t)position); k-- > 0;)
        if (!(writes->indices[k] & SS_INDEX_SKIP)) {
          uint64_t *at = colours + writes->outputs[o].key + (writes->indices[k] & SS_INDEX_MASK);
          seen |= *at;
          *at |= bits;
        }
  return seen;
}

/* Greedily, 64 colours at a time. */
starsolve_status ss_colour_cells(const ss_write_set *writes, int32_t size, int32_t most,
                                 ss_colouring *colouring) {
  const int32_t runs = (writes->count - 1) / size + 1;
  uint64_t *colours = NULL;
  ss_free(colouring->of_runs);
  *colouring = (ss_colouring){size, 0, NULL};
  SS_CHECK(SS_NEW(colouring->of_runs, runs));
  SS_CHECK(SS_NEW(colours, writes->keys));
  memset(colouring->of_runs, UINT8_MAX, (size_t)runs);
  int32_t left = runs;
  for (int32_t first = 0; left > 0 && first < most; first += 64) {
    memset(colours, 0, sizeof *colours * writes->keys);
    for (int32_t run = 0; run < runs; run++) {
      const uint64_t open =
          colouring->of_runs[run] == UINT8_MAX ? ~mark(writes, run, size, 0, colours) : 0;
      if (!open)
        continue;
      const int32_t colour = first + __builtin_ctzll(open);
      if (colour >= most)
        break;
      mark(writes, run, size, UINT64_C(1) << colour % 64, colours);
      colouring->of_runs[run] = (uint8_t)colour;
      colouring->colours = SS_MAX(colouring->colours, colour + 1);
      left--;
    }
  }
  if (left > 0)
    colouring->colours = 0;
  ss_free(colours);
  return STARSOLVE_SUCCESS;
}

/* Long runs keep the order of the cells, and with it their locality. Cells in no good order are
 * coloured one by one. The number of cores plays no part, so neither does it in the sums' bits. */
starsolve_status ss_colour_cells_for_cores(const ss_write_set *writes, int32_t lanes,
                                           int64_t cell_work, ss_colouring *colouring,
                                           int32_t *range_size) {
  const int64_t least_work = 8192, most_ranges = 1024;
  const int64_t cells = SS_MAX(least_work / cell_work, writes->count / most_ranges) + 1;
  *range_size = (int32_t)((cells + lanes - 1) / lanes * lanes);
  colouring->colours = 0;
  if (writes->count > 2 * *range_size) {
    SS_CHECK(ss_colour_cells(writes, *range_size, 24, colouring));
    if (colouring->colours == 0)
      SS_CHECK(ss_colour_cells(writes, 1, UINT8_MAX, colouring));
  }
  if (colouring->colours == 0) {
    ss_free(colouring->of_runs);
    *colouring = (ss_colouring){writes->count, 1, NULL};
    *range_size = writes->count;
  }
  return STARSOLVE_SUCCESS;
}

static int32_t colour_at(ss_colouring colouring, int64_t position) {
  return colouring.of_runs ? colouring.of_runs[position / colouring.size] : 0;
}

starsolve_status ss_sort_cells_by_colour(const ss_write_set *writes, ss_colouring colouring,
                                         int32_t range_size, ss_pool *pool, ss_cell_loop *loop,
                                         ss_host_array *order, int32_t *slots) {
  const int32_t lanes = loop->backend->lanes;
  int32_t counts[UINT8_MAX] = {0}, next[UINT8_MAX] = {0}, ranges = 0;
  for (int64_t first = 0; first < writes->count; first += colouring.size)
    counts[colour_at(colouring, first)] += (int32_t)SS_MIN(colouring.size, writes->count - first);
  SS_CHECK(SS_NEW(loop->phase_start, colouring.colours + 1));
  SS_CHECK(SS_NEW(loop->ranges, writes->count / range_size + colouring.colours));
  *slots = 0;
  for (int32_t colour = 0; colour < colouring.colours; colour++) {
    loop->phase_start[colour] = ranges;
    next[colour] = *slots;
    for (int64_t first = 0; first < counts[colour]; first += range_size)
      loop->ranges[ranges++] = (ss_cell_range){
          *slots + (int32_t)first, *slots + (int32_t)SS_MIN(first + range_size, counts[colour])};
    *slots += (counts[colour] + lanes - 1) / lanes * lanes;
  }
  loop->phases = colouring.colours;
  loop->phase_start[loop->phases] = ranges;

  SS_CHECK(ss_host_array_create(pool, *slots * (int64_t)sizeof(int32_t), order));
  int32_t *cells = order->data;
  for (int64_t first = 0; first < writes->count; first += colouring.size) {
    const int32_t count = (int32_t)SS_MIN(colouring.size, writes->count - first);
    int32_t *place = &next[colour_at(colouring, first)];
    memcpy(cells + *place, writes->cells + first, sizeof *cells * count);
    *place += count;
  }
  for (int32_t colour = 0; colour < colouring.colours; colour++)
    for (int32_t slot = next[colour]; slot % lanes != 0; slot++)
      cells[slot] = cells[slot - 1];
  return STARSOLVE_SUCCESS;
}
