// The set-up's passes over patterns, on a GPU.
#include "codelets/amg/items.cuh"

using namespace ss;

namespace {

// An entry's place in its row is the number of smaller ones.
SS_PASS void rank_slots(const void *arguments, ss_range entries) {
  const auto *on = static_cast<const ss_pattern_arguments *>(arguments);
  const int32_t row = ss_row_of_entry(on->result_start, on->columns, entries.begin);
  const int32_t own = on->slots[entries.begin], end = on->result_start[row + 1];
  int32_t place = on->result_start[row];
#pragma unroll 8
  for (int32_t q = place; q < end; q++)
    place += __ldg(&on->slots[q]) < own;
  on->result_index[place] = own;
}

void sort_slots(const ss_pattern_arguments *on, ss_device_worker *worker) {
  SS_EACH(rank_slots, on->nnz, on->nnz);
}

#include "codelets/amg/aggregate_passes.h"
#include "codelets/amg/pattern_passes.h"

} // namespace

SS_PATTERN_IMPLEMENTATION(aggregate, ss_aggregate_arguments)
SS_PATTERN_IMPLEMENTATION(transpose, ss_pattern_arguments)
SS_PATTERN_IMPLEMENTATION(expand, ss_pattern_arguments)
SS_PATTERN_IMPLEMENTATION(tiles, ss_tiles_arguments)
SS_PATTERN_IMPLEMENTATION(extremes, ss_extremes_arguments)
