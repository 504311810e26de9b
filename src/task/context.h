/* The context, as the rest of the library sees it. */
#ifndef SS_TASK_CONTEXT_H
#define SS_TASK_CONTEXT_H

#include "src/base/options.h"
#include "src/task/codelet.h"
#include "src/task/start/start.h"

#include <starsolve/context.h>

struct starsolve_context {
  atomic_int references;
  ss_options options;
  int32_t rank, ranks;
  int32_t neighbours;                   /* its ranks on this host, this one included */
  bool threaded;                        /* all of several ranks have MPI_THREAD_MULTIPLE */
  struct ss_communicator *communicator; /* NULL unless it was made over one */
  void (*free_communicator)(struct ss_communicator *communicator);
  starsolve_context *self; /* for objects of this rank alone: itself, if it has one rank */
  ss_pool *pool;           /* for vectors and matrices */
  ss_sequence sequence;    /* their tasks */
  atomic_int_fast64_t tasks[2];
  double start_seconds;
  starsolve_progress_callback progress;
  void *progress_user;
};

/* `share` is as for ss_runtime_retain(). */
starsolve_status ss_context_create(const char *options, const ss_share *share,
                                   starsolve_context **context);

starsolve_context *ss_context_retain(starsolve_context *context);

void ss_sequence_init(ss_sequence *sequence, starsolve_context *context);

/* The workers that the option `device` allows, or the reason why there are none. */
starsolve_status ss_context_allowed_place(const ss_options *options, ss_place *place);

/* Where a vector or matrix operation goes that touches `bytes`. */
ss_place ss_context_place(const ss_options *options, int64_t bytes);
ss_queue ss_context_queue(starsolve_context *context, int64_t bytes);

/* Tells the progress callback, at most ten times a second. 1 ends a phase. */
void ss_context_report(starsolve_context *context, const char *phase, double fraction);

#endif
