/* Long messages between the ranks of one host. MPI would copy each on one core. Here the sender's
 * cores copy it into a shared segment, the receiver's copy it out, and MPI carries only a
 * descriptor.
 */
#ifndef SS_COMM_SHARED_MEMORY_H
#define SS_COMM_SHARED_MEMORY_H

#include "src/comm/ranks.h"

/* For each rank, its process if this rank and that one can share memory, and else 0. Collective.
 * The caller frees the array. */
starsolve_status ss_shm_find_processes(const starsolve_context *context, int32_t **processes);

/* Where a segment is found. An inode of 0 means that the sender could not make one. */
typedef struct ss_shm_descriptor {
  int64_t file, bytes;
  uint64_t inode;
} ss_shm_descriptor;

/* Those that one channel has made or mapped, which it uses again. */
typedef struct ss_shm_segments {
  pthread_mutex_t mutex;
  struct ss_shm_segment *first;
} ss_shm_segments;

void ss_shm_segments_init(ss_shm_segments *segments);
void ss_shm_segments_free(ss_shm_segments *segments);

typedef struct ss_shm_copy {
  ss_sequence *sequence; /* which the caller keeps from draining */
  ss_shm_segments *segments;
  int32_t process; /* the other one */
  bool sends;
  bool is_irregular; /* one of many, of all sizes, that must overtake tasks of any priority */
  char *values;
  int64_t bytes;
  ss_shm_descriptor descriptor; /* the sender's task fills it in, and the receiver's reads it */
  char *shared;                 /* the segment, or NULL if the task could not copy */
} ss_shm_copy;

/* Copies in a task, also after the sequence has failed, and then calls `then`. */
void ss_shm_submit_copy(ss_shm_copy *copy, void (*then)(void *), void *argument);

/* Frees the sender's segment for another message. `mapped` tells whether the receiver found it. */
void ss_shm_finish_copy(const ss_shm_copy *copy, bool mapped);

#endif
