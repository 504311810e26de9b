/* Writes a cell set's indices and geometric factors in the layout that its kernel reads,
 * interleaved over the cells of a batch. */
#include "src/base/memory.h"
#include "src/operator/plan/colouring.h"

/* On one GPU, geometry of so many bytes keeps no copy on the host. */
enum { LEAST_MOVED = 1 << 16 };

typedef struct {
  const ss_cell_set *set;
  const ss_kernel_operand *operand;
  const ss_index_map *index_map;
  int64_t size, lanes; /* items of a cell; cells in a batch */
  void *array;
} packing;

/* Where a slot's first item is. The others follow at steps of the lanes. */
static int64_t start_of(const packing *work, int64_t slot) {
  return slot / work->lanes * work->size * work->lanes + slot % work->lanes;
}

static starsolve_status pack_indices(const void *argument, ss_range run) {
  const packing *work = argument;
  const int32_t *cells = work->set->cells.data;
  const int32_t components = work->operand->index_each ? work->operand->components : 1;
  uint32_t *indices = NULL;
  SS_CHECK(SS_NEW(indices, work->size));
  for (int32_t slot = run.begin; slot < run.end; slot++) {
    uint32_t *target = (uint32_t *)work->array + start_of(work, slot);
    ss_cell_indices(work->index_map, cells[slot], components, indices);
    for (int64_t k = 0; k < work->size; k++)
      target[k * work->lanes] = indices[k];
  }
  ss_free(indices);
  return STARSOLVE_SUCCESS;
}

static starsolve_status pack_geometry(const void *argument, ss_range run) {
  const packing *work = argument;
  const ss_term *term = work->set->summand->term;
  const int32_t *cells = work->set->cells.data;
  double *values = NULL;
  SS_CHECK(SS_NEW(values, work->size + ss_geometry_scratch(term)));
  for (int32_t slot = run.begin; slot < run.end; slot++) {
    const int64_t start = start_of(work, slot);
    if (work->operand->basis)
      ss_geometry_nodes(&term->geometry, cells[slot], work->operand->value_at < 0, values);
    else
      ss_geometry_factors(term, work->set->geometry, cells[slot], values, values + work->size);
    for (int64_t k = 0; term->scalar == STARSOLVE_F32 && k < work->size; k++)
      ((float *)work->array)[start + k * work->lanes] = (float)values[k];
    for (int64_t k = 0; term->scalar == STARSOLVE_F64 && k < work->size; k++)
      ((double *)work->array)[start + k * work->lanes] = values[k];
  }
  ss_free(values);
  return STARSOLVE_SUCCESS;
}

/* Whether no index, of a sample, is far beyond the share of the rows that its place suggests. */
static bool is_roughly_ascending(const uint32_t *indices, int64_t count, int64_t rows) {
  enum { STEP = 61, SLACK = 8 };
  for (int64_t k = 0; k < count; k += STEP)
    if ((indices[k] & SS_INDEX_MASK) > (double)rows * ((double)k / (double)count + 1.0 / SLACK))
      return false;
  return true;
}

/* Outputs come first, since an input shares the array of the output that aliases it. */
starsolve_status ss_cell_set_pack(ss_cell_set *set, const ss_index_map *index_maps, int32_t slots) {
  const ss_kernel_backend *backend = set->loop.backend;
  const ss_kernel *kernel = &backend->kernel;
  starsolve_context *context = set->summand->term->context;
  set->bytes = slots * (int64_t)sizeof(int32_t);
  for (int32_t k = kernel->input_count + kernel->output_count; k-- > 0;) {
    const ss_kernel_operand *operand = ss_operand_at(kernel, k);
    if (operand->access == SS_STRIDED || set->loop.arrays[k])
      continue;
    const bool is_packed = operand->access == SS_PACKED;
    packing work = {.set = set,
                    .operand = operand,
                    .index_map = &index_maps[k],
                    .size = (int64_t)operand->nodes *
                            (is_packed || operand->index_each ? operand->components : 1),
                    .lanes = backend->lanes};
    const int64_t bytes = slots * work.size * (is_packed ? ss_scalar_size(kernel->scalar) : 4);
    SS_CHECK(ss_host_array_create(context->pool, bytes, &set->arrays[k]));
    work.array = set->arrays[k].data;
    SS_CHECK(ss_for_items(context, slots, SS_MAX(work.size, kernel->points),
                          is_packed ? pack_geometry : pack_indices, &work));
    if (backend->cuda && k == kernel->input_count)
      set->loop.ascending =
          set->loop.phase_start[set->loop.phases] == 1 &&
          is_roughly_ascending(work.array, slots * work.size, index_maps[k].extent);
    if (backend->cuda && is_packed && bytes >= LEAST_MOVED && ss_runtime_machine()->devices == 1)
      SS_CHECK(ss_host_array_move_to_gpu(context->pool, &set->arrays[k]));
    set->bytes += bytes;
    set->loop.arrays[k] = set->arrays[k].slab;
    if (operand->alias >= 0)
      set->loop.arrays[operand->alias] = set->arrays[k].slab;
  }
  return STARSOLVE_SUCCESS;
}
