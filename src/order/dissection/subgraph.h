/* The weighted graphs that dissection works on, and what all its steps share. */
#ifndef SS_ORDER_DISSECTION_SUBGRAPH_H
#define SS_ORDER_DISSECTION_SUBGRAPH_H

#include "src/base/memory.h"
#include "src/task/jobs.h"

#include <stdint.h>

/* adjacent[begin] to adjacent[end - 1] are the neighbours within the subgraph, in any order. From
 * there to halo_end come those in the separators around it, by a number unique in the whole graph.
 */
typedef struct ss_vertex {
  int32_t begin, end, halo_end;
  int32_t weight; /* how many rows of the matrix it stands for */
} ss_vertex;

typedef struct ss_subgraph {
  int32_t count;
  int32_t weight; /* of all vertices */
  int32_t edges;  /* the length of all lists, halo included; there may be gaps between them */
  ss_vertex *vertex;
  int32_t *adjacent;
  int32_t *edge_weight; /* beside `adjacent`: how many edges each stands for; NULL means one */
} ss_subgraph;

/* Where a vertex lies. No edge joins the left to the right. */
enum { SS_LEFT, SS_RIGHT, SS_SEPARATOR };

/* Loops are cut into chunks by size alone, so that their results do not depend on the workers. */
enum { SS_MAX_CHUNKS = 32 };

static inline int32_t ss_chunk_count(int64_t work, int32_t grain) {
  return (int32_t)SS_MAX(1, SS_MIN(work / grain, SS_MAX_CHUNKS));
}

static inline int32_t ss_chunk_begin(int32_t count, int32_t chunks, int32_t chunk) {
  return (int32_t)((int64_t)count * chunk / chunks);
}

static inline starsolve_status ss_chunks_run(ss_jobs *jobs, const char *name, int32_t chunks,
                                             ss_loop_body body, void *argument) {
  return chunks == 1 ? body(argument, 0) : ss_jobs_for(jobs, name, chunks, body, argument);
}

/* Advances a stream of the SplitMix64 generator, for which any state is a good seed. */
static inline uint64_t ss_random_next(uint64_t *state) {
  uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

static inline int32_t ss_random_below(uint64_t *state, int32_t bound) {
  return (int32_t)(((ss_random_next(state) >> 32) * (uint64_t)bound) >> 32);
}

#endif
