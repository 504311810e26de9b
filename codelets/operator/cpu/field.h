/* The types of a generated kernel. A vector holds one number for each of SS_LANES cells.
 *
 * A cell's points are SS_LAYERS layers of SS_LINES lines of SS_LINE points; without a tensor basis
 * they are one line. In an array of the scratch the layers are SS_PITCH vectors apart.
 *
 * Every function is inlined with a constant ss_field, so that its tests and sizes fold away. Names
 * start with ss_, since the user's text joins this one. */
typedef starsolve_real ss_vector __attribute__((vector_size(SS_LANES * sizeof(starsolve_real))));
typedef int32_t ss_indices __attribute__((vector_size(SS_LANES * sizeof(int32_t))));
typedef ss_word ss_bits __attribute__((vector_size(sizeof(ss_vector))));

enum { SS_LAYER = SS_LINES * SS_LINE, SS_POINTS = SS_LAYERS * SS_LAYER };

typedef struct {
  int32_t number; /* in the call's data */
  ss_cpu_method method;
  _Bool indexed, strided, index_each, identity;
  _Bool planar;    /* the components of a node lie far apart */
  int32_t samples; /* of a line of nodes, that are prefetched */
  int32_t alias;   /* an output that is prefetched through this input's indices, or -1 */
  int32_t nodes, nodes_1d, components;
  int32_t value_at, value_size, derivative_at, derivative_size;
  /* In the scratch: the first component's arrays, and the step to the next component's. A
   * derivative of pitch 0 is held for one layer at a time. */
  int32_t values, derivatives[3], pitches[3], step;
  int32_t spare_indices; /* of an output, in the scratch */
  int32_t corners;       /* in the batch's array, for SS_TRILINEAR */
  /* Of one direction: at [point * nodes_1d + node], and at [to * SS_LINE + from]. */
  const double *interpolation, *differentiation, *collocated;
  const starsolve_real *positions;
} ss_field;

/* The code of a method that no field has is dropped as it is parsed, which saves compile time. */
#define SS_IS(field, kind) ((SS_METHODS >> (kind)&1) && (field)->method == (kind))

/* The cells in hand. */
typedef struct {
  const ss_cpu_call *call;
  int64_t number, next; /* the last batch is its own next */
  int32_t count;        /* of the lanes that hold a cell of the run */
  const starsolve_real *parameters;
  ss_vector *scratch, *corners;
  const char *ahead; /* what to prefetch next */
} ss_cell_batch;

/* Point data is read in bursts, between which the memory would idle. So each line of a contraction
 * asks for a little of the next batch's. */
SS_INLINE void ss_prefetch(ss_cell_batch *batch) {
  SS_UNROLL
  for (int32_t at = 0; at < SS_STREAM_STEP; at += 64)
    __builtin_prefetch(batch->ahead + at, 0, 2);
  batch->ahead += SS_STREAM_STEP;
}
