/* Chooses the strides of a tensor field in shared memory, by counting the bank conflicts of each
 * small padding. The lines and their threads are those of codelets/operator/cuda/tiles.cuh. */
#include "src/operator/cuda/plan.h"

#include "src/base/memory.h"

#include <math.h>

/* The lines along x touch no vector, so any order of j, k and the tile will do. */
enum { ALONG_Y, ALONG_Z, ALONG_X, STAGES = ALONG_X + 6 };
enum { BANK_BYTES = 128, SAMPLE = 256, MOST_PADDING = 16 };

typedef struct position {
  int16_t i, j, k, tile;
} position;

/* The starts of a stage's first lines, in the order of their threads. */
typedef struct stage {
  int32_t count;
  double weight; /* accesses in the whole stage, for each in the sample */
  position starts[SAMPLE];
} stage;

typedef struct extents {
  int32_t nodes, nodes_x, points_x, points_y, pass_width, inner, tiles;
} extents;

/* Sets the periods for one of those six orders. */
static void set_order(const extents *size, int32_t order, ss_cuda_strides *strides) {
  int32_t *const periods[] = {&strides->j_period, &strides->k_period, &strides->tile_period};
  const int32_t counts[] = {size->points_y, size->nodes, size->tiles};
  for (int32_t place = 0, period = 1; place < 3; place++) {
    const int32_t which = (order + place * (1 + order / 3)) % 3;
    *periods[which] = period;
    period *= counts[which];
  }
}

static position start_of(const extents *size, int32_t which, int32_t line) {
  int32_t i = 0, j = 0, k = 0, tile = 0;
  if (which == ALONG_Y) {
    const int32_t rest = line / size->inner;
    i = rest % size->nodes_x;
    k = rest / size->nodes_x % size->nodes;
    tile = rest / (size->nodes_x * size->nodes) * size->inner + line % size->inner;
  } else if (which == ALONG_Z) {
    i = line % size->points_x;
    j = line / size->points_x % size->points_y;
    tile = line / (size->points_x * size->points_y) * size->pass_width;
  } else {
    ss_cuda_strides order;
    set_order(size, which - ALONG_X, &order);
    j = line / order.j_period % size->points_y;
    k = line / order.k_period % size->nodes;
    tile = line / order.tile_period % size->tiles;
  }
  return (position){(int16_t)i, (int16_t)j, (int16_t)k, (int16_t)tile};
}

static void sample(const ss_cuda_plan *plan, const ss_cuda_field *field, const extents *size,
                   stage stages[STAGES]) {
  const int32_t dimension = plan->kernel->dimension, cells = plan->tuning.cells;
  const int32_t planes = field->operand->derivative_at >= 0 ? dimension : 1;
  const int32_t y_planes = planes == 3 ? 2 : 1;
  const int32_t x_accesses = field->operand->basis->is_identity
                                 ? planes * size->nodes * 5 / 6
                                 : y_planes * size->nodes + planes * size->points_x;
  const int32_t lines[] = {size->tiles * size->nodes_x * size->nodes, cells * plan->rows,
                           size->tiles * size->points_y * size->nodes};
  const int32_t accesses[] = {y_planes * size->points_y, size->pass_width * planes * size->nodes,
                              dimension > 1 ? x_accesses : 0};
  for (int32_t s = 0; s < STAGES; s++) {
    const int32_t axis = SS_MIN(s, ALONG_X);
    stages[s].count = SS_MIN(lines[axis], SAMPLE);
    stages[s].weight = (double)accesses[axis] * lines[axis] / stages[s].count;
    for (int32_t line = 0; line < stages[s].count; line++)
      stages[s].starts[line] = start_of(size, s, line);
  }
}

/* As many threads as there are banks go together, and take a cycle for each word in one bank. */
static double cycles(const stage *lines, ss_cuda_strides strides, int32_t banks) {
  int32_t total = 0;
  for (int32_t first = 0; first < lines->count; first += banks) {
    uint8_t words[SS_WARP] = {0}, most = 0;
    for (int32_t line = first; line < SS_MIN(first + banks, lines->count); line++) {
      const position at = lines->starts[line];
      const int32_t address = at.i + at.j * strides.j + at.k * strides.k + at.tile * strides.tile;
      const uint8_t count = ++words[address & (banks - 1)];
      most = SS_MAX(most, count);
    }
    total += most;
  }
  return total * lines->weight;
}

ss_cuda_strides ss_cuda_choose_strides(const ss_cuda_plan *plan, const ss_cuda_field *field,
                                       int32_t capacity) {
  const int32_t dimension = plan->kernel->dimension, points = plan->kernel->points_1d;
  const int32_t nodes = field->operand->basis->nodes_1d;
  const int32_t banks = BANK_BYTES / (int32_t)ss_scalar_size(plan->kernel->scalar);
  const extents size = {nodes,
                        dimension > 1 ? nodes : 1,
                        dimension > 1 ? points : 1,
                        dimension > 2 ? points : 1,
                        field->pass_width,
                        field->operand->interleaved ? field->pass_width : 1,
                        plan->tuning.cells * field->pass_width};
  stage stages[STAGES];
  sample(plan, field, &size, stages);

  const int32_t width = SS_MAX(size.nodes_x, size.points_x);
  ss_cuda_strides tight = {
      .j = width, .k = width * size.points_y, .tile = width * size.points_y * nodes};
  set_order(&size, 0, &tight);
  const int32_t tile_paddings = size.tiles > 1 ? MOST_PADDING : 1;
  ss_cuda_strides best = tight;
  double least = INFINITY;
  for (int32_t choice = 0; choice < 2 * MOST_PADDING * tile_paddings; choice++) {
    ss_cuda_strides tried = {.j = width + choice % 2};
    tried.k = tried.j * size.points_y + choice / 2 % MOST_PADDING;
    tried.tile = tried.k * (nodes - 1) + tried.j * size.points_y + choice / (2 * MOST_PADDING);
    if (tried.tile > capacity)
      continue;
    /* Padding takes space from the cache, and from other thread blocks. */
    const double memory_cost = 7.0 * tight.tile + tried.tile;
    const double others =
        cycles(&stages[ALONG_Y], tried, banks) + cycles(&stages[ALONG_Z], tried, banks);
    const double conflict_free =
        stages[ALONG_X].weight * ss_cuda_divide_up(stages[ALONG_X].count, banks);
    for (int32_t s = ALONG_X; s < STAGES && (others + conflict_free) * memory_cost < least; s++) {
      const double cost = (others + cycles(&stages[s], tried, banks)) * memory_cost;
      if (cost < least) {
        least = cost;
        best = tried;
        set_order(&size, s - ALONG_X, &best);
      }
    }
  }
  return best;
}
