/* The context, and the options. */
#ifndef STARSOLVE_CONTEXT_H
#define STARSOLVE_CONTEXT_H

#include <starsolve/core.h>

/** Creates a context for this process alone; <starsolve/mpi.h> has one over a communicator.
 *
 * It starts StarPU, or joins it if the program has already called starpu_init(). A program with
 * StarPU tasks of its own should call that first: a StarPU that we start is paused when idle.
 *
 * `options` is NULL or "key=value" pairs separated by spaces or commas. They override the
 * environment's STARSOLVE_OPTIONS, and are the defaults of the context's solvers. */
STARSOLVE_API starsolve_status starsolve_context_create(const char *options,
                                                        starsolve_context **context);

/** Drops the caller's reference. The context lives on until its last object is destroyed. */
STARSOLVE_API starsolve_status starsolve_context_destroy(starsolve_context *context);

/** Told how far a phase such as "factor" is: from 0 to 1, or negative when that is unknown.
 * A phase that has ended, well or not, reports 1. */
typedef void (*starsolve_progress_callback)(const char *phase, double fraction, void *user);

/** Sets the progress callback, or removes it with NULL. It runs on the thread that called the
 * library, about ten times a second during long work, and must not call the library. */
STARSOLVE_API starsolve_status starsolve_context_set_progress(starsolve_context *context,
                                                              starsolve_progress_callback callback,
                                                              void *user);

/** Reads a numeric statistic: "rank", "ranks", "workers.cpu", "workers.cuda", "devices",
 * "memory.host", "memory.device" (bytes), "tasks.cpu", "tasks.cuda", "seconds.start". */
STARSOLVE_API starsolve_status starsolve_context_get_stat(const starsolve_context *context,
                                                          const char *name, double *value);

/** Reads a text statistic: "scheduler", "device" (the GPU's name, or ""), "starpu" (its version),
 * "features" (of this build, such as "cuda mpi fxt"). The text lives as long as the context. */
STARSOLVE_API starsolve_status starsolve_context_get_stat_text(const starsolve_context *context,
                                                               const char *name, const char **text);

/** The number of options. */
STARSOLVE_API starsolve_status starsolve_option_count(int64_t *count);

/** Describes option `index`, from 0: its key, the values it takes ("auto|cpu|cuda", or a word
 * such as "NUMBER"), its default and one line of help. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_option_describe(int64_t index, const char **key,
                                                         const char **values,
                                                         const char **default_value,
                                                         const char **help);

#endif
