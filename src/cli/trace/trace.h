/* starsolve trace: records a run, has StarPU convert it to Paje, and reads that into a chart and a
 * summary. Times are in seconds. */
#ifndef SS_CLI_TRACE_TRACE_H
#define SS_CLI_TRACE_TRACE_H

#include "src/cli/cli.h"

#define BYTE_ORDER_MARK "\357\273\277"

/* store.c: zeroed memory, and capacity for one more element. */
void *allocate(size_t count, size_t size, outcome *result);
bool grow(void *array, size_t count, size_t *capacity, size_t size, outcome *result);

/* A set of strings, numbered from 0. */
typedef struct names {
  char **texts;
  void *tree; /* of tsearch(), which owns the texts */
  size_t count, capacity;
} names;
/* Both return -1 if it is not there. */
int32_t find_name(const names *set, const char *text);
int32_t add_name(names *set, const char *text, outcome *result);
void free_names(names *set);

typedef enum slice_kind {
  SLICE_CALL,     /* a task, or a step of a fused one */
  SLICE_OVERHEAD, /* a fused task outside its steps */
  SLICE_HELP,     /* a share of another worker's loop */
  SLICE_PHASE,
  SLICE_INNER_PHASE,
  SLICE_MOVED,
  SLICE_SENT
} slice_kind;

typedef struct slice {
  double begin, end;
  double amount; /* flops or bytes */
  int32_t name;  /* a codelet or a phase */
  int16_t rank;
  uint8_t kind;
} slice;

typedef struct slices {
  slice *items;
  size_t count, capacity;
} slices;
bool add_slice(slices *list, slice item, outcome *result);

typedef struct codelet {
  int32_t colour; /* 0xRRGGBB, or -1 */
  bool is_state;  /* StarPU has a state of the same name */
} codelet;

typedef struct worker {
  char name[32], kind[16]; /* such as CUDA0_1 and cuda */
  int16_t rank;
  slices work; /* in order, and apart */
  /* For the reader. */
  slice task;
  bool is_running;
  double steps_end, steps_scale;
} worker;

typedef struct trace {
  names codelet_names, worker_aliases, phase_names;
  codelet *codelets;
  worker *workers;
  size_t codelet_capacity, worker_capacity;
  slices phases, transfers;
  int32_t ranks;
  int64_t threads, stopped_threads, message_threads;
  bool has_started;          /* the definitions of StarPU's own states are over */
  double origin, begin, end; /* the first task or phase, and the window */
} trace;
void free_trace(trace *run);

/* The part of a slice that is within the window. */
double seconds_within(const trace *run, const slice *item);

/* paje.c */
typedef enum paje_field {
  FIELD_TIME,
  FIELD_ALIAS,
  FIELD_TYPE,
  FIELD_CONTAINER,
  FIELD_NAME,
  FIELD_VALUE,
  FIELD_COLOUR,
  FIELD_START,
  FIELD_GFLOP,
  PAJE_FIELDS
} paje_field;

typedef enum paje_kind {
  PAJE_OTHER,
  PAJE_DEFINE_VALUE,
  PAJE_CREATE,
  PAJE_DESTROY,
  PAJE_EVENT,
  PAJE_SET_STATE,
  PAJE_START_LINK,
  PAJE_KINDS
} paje_kind;

typedef struct paje_event {
  paje_kind kind;
  double time;
  const char *fields[PAJE_FIELDS]; /* "" if it has none */
} paje_event;

/* Returns false if nothing could be read. If only a first part could, `damage` says why. */
bool read_paje(const char *path, trace *run, outcome *damage, outcome *result);

/* events.c. Returns false for an event that makes no sense, and after a failure. */
bool take_event(trace *run, const paje_event *event, outcome *result);

/* summary.c */
typedef struct codelet_total {
  int32_t name;
  const char *kind; /* of the workers */
  double calls, seconds, help_seconds, flops;
} codelet_total;

typedef struct idle_total {
  char name[32];
  int32_t rank;
  double idle; /* from 0 to 1 */
} idle_total;

typedef struct rank_total {
  double moved, sent;
} rank_total;

typedef struct summary {
  codelet_total *codelets; /* the longest first */
  idle_total *workers, *gpus;
  rank_total *ranks, bytes;
  double *phase_seconds; /* on the rank that took longest */
  size_t codelet_count, gpu_count;
  double calls, busy_seconds;
} summary;

/* `window` is NULL, a phase, or FROM:TO in milliseconds. */
bool check_window(const char *window, outcome *result);
bool set_window(trace *run, const char *window, outcome *result);
bool summarise(const trace *run, summary *totals, outcome *result);
void free_summary(summary *totals);

/* files.c */
typedef struct trace_files {
  char folder[PATH_MAX];
  bool folder_is_new;
  char paje[PATH_MAX], gantt[PATH_MAX], summary[PATH_MAX];
  names recordings; /* the FxT files; none if the Paje file was given */
} trace_files;

bool join_path(char path[PATH_MAX], const char *folder, const char *name, outcome *result);
/* A new folder, or the `wanted` one if it is new or empty. */
bool make_folder(const char *wanted, trace_files *files, outcome *result);
bool find_inputs(const request *task, trace_files *files, outcome *result);

/* tool.c */
#define CONVERTER_LOG "starpu_fxt_tool.log"
bool find_converter(char tool[PATH_MAX], outcome *result);
bool convert(const char *tool, const trace_files *files, outcome *result);

/* report.c and gantt.c */
void print_summary(const trace *run, const summary *totals, FILE *stream);
void print_summary_json(const trace *run, const summary *totals, json *object);
bool print_gantt(const trace *run, const summary *totals, FILE *stream, outcome *result);

#endif
