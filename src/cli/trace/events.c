/* Turns StarPU's Paje events into each worker's tasks, the phases and the transfers. A container's
 * alias starts with its rank, as in 3_w0, if there are several. The library's own notes are listed
 * in src/task/runtime/trace.h. */
#include "src/cli/trace/trace.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is(const paje_event *event, paje_field field, const char *text) {
  return strcmp(event->fields[field], text) == 0;
}

/* -1 if it is no rank. */
static int16_t rank_of(trace *run, const char *alias) {
  const long rank = strtol(alias, NULL, 10);
  if (rank < 0 || rank >= INT16_MAX)
    return -1;
  if (rank >= run->ranks)
    run->ranks = (int32_t)rank + 1;
  return (int16_t)rank;
}

/* Takes a number that is not negative, and the space after it. */
static bool take_number(const char **text, double *value) {
  char *end = NULL;
  *value = strtod(*text, &end);
  const bool is_valid = end > *text && (!*end || *end == ' ') && *value >= 0 && *value < 1e30;
  *text = end + (*end == ' ');
  return is_valid;
}

static int32_t add_codelet(trace *run, const char *name, outcome *result) {
  const size_t count = run->codelet_names.count;
  if (!grow(&run->codelets, count, &run->codelet_capacity, sizeof *run->codelets, result))
    return -1;
  run->codelets[count] = (codelet){.colour = -1};
  return add_name(&run->codelet_names, name, result);
}

/* A colour that the program chose goes from 0 to 255, and one that StarPU made up from 0 to 1. */
static bool define_value(trace *run, const paje_event *event, outcome *result) {
  if (!is(event, FIELD_TYPE, "WS"))
    return true;
  const int32_t name = add_codelet(run, event->fields[FIELD_ALIAS], result);
  if (name < 0)
    return false;
  const char *text = event->fields[FIELD_COLOUR];
  int32_t colour = 0;
  double part = 0;
  for (int32_t k = 0; k < 3 && take_number(&text, &part); k++)
    colour = colour << 8 | (int32_t)fmin(part, 255);
  run->codelets[name].is_state |= !run->has_started;
  if (colour & 0xfefefe)
    run->codelets[name].colour = colour;
  return true;
}

static bool create(trace *run, const paje_event *event, outcome *result) {
  const char *alias = event->fields[FIELD_ALIAS], *name = event->fields[FIELD_NAME];
  const size_t count = run->worker_aliases.count;
  run->has_started = true;
  run->threads += is(event, FIELD_TYPE, "T");
  run->message_threads += is(event, FIELD_TYPE, "MPICt");
  if (!is(event, FIELD_TYPE, "W"))
    return true;
  if (!grow(&run->workers, count, &run->worker_capacity, sizeof *run->workers, result))
    return false;
  worker *made = &run->workers[count];
  *made = (worker){.rank = rank_of(run, alias)};
  name += strspn(name, "0123456789_");
  for (size_t k = 0; name[k] && k + 1 < sizeof made->name; k++)
    made->name[k] = (char)((unsigned char)name[k] < 0x80 ? name[k] : '?');
  for (size_t k = 0; isalpha((unsigned char)name[k]) && k + 1 < sizeof made->kind; k++)
    made->kind[k] = (char)tolower((unsigned char)name[k]);
  return made->rank >= 0 && add_name(&run->worker_aliases, alias, result) == (int32_t)count;
}

static bool add_work(worker *own, slice item, outcome *result) {
  if (own->work.count > 0)
    item.begin = fmax(item.begin, own->work.items[own->work.count - 1].end);
  item.end = fmax(item.end, item.begin);
  item.rank = own->rank;
  return add_slice(&own->work, item, result);
}

/* A task starts with a state of its name. That is set again with details, unless STARPU_FXT_EVENTS
 * leaves them out. Any other state ends it. */
static bool set_state(trace *run, const paje_event *event, outcome *result) {
  const int32_t number = find_name(&run->worker_aliases, event->fields[FIELD_CONTAINER]);
  if (number < 0 || !is(event, FIELD_TYPE, "WS"))
    return true;
  worker *own = &run->workers[number];
  const char *details = event->fields[FIELD_GFLOP];
  const bool has_details = *details != '\0';
  const int32_t name = has_details ? add_codelet(run, event->fields[FIELD_VALUE], result)
                                   : find_name(&run->codelet_names, event->fields[FIELD_VALUE]);
  double gigaflops = 0;
  if (has_details && (name < 0 || !take_number(&details, &gigaflops)))
    return false;
  own->task.end = event->time;
  if (own->is_running && !has_details && !add_work(own, own->task, result))
    return false;
  own->is_running = name >= 0 && (has_details || !run->codelets[name].is_state);
  own->task = (slice){.begin = event->time, .amount = 1e9 * gigaflops, .name = name};
  return true;
}

/* The steps are laid at the end of their task, and squeezed if a GPU began them before StarPU knew.
 */
static bool take_fused(worker *own, double seconds) {
  if (own->work.count == 0)
    return true;
  slice *task = &own->work.items[own->work.count - 1];
  own->steps_end = task->end;
  own->steps_scale = seconds > task->end - task->begin ? (task->end - task->begin) / seconds : 1;
  task->end = fmax(task->end - seconds, task->begin);
  task->kind = SLICE_OVERHEAD;
  task->amount = 0;
  return true;
}

static bool take_step(trace *run, worker *own, double seconds, const char *text, outcome *result) {
  double flops = 0, colour = 0;
  if (!take_number(&text, &flops) || !take_number(&text, &colour))
    return false;
  const int32_t name = add_codelet(run, text, result);
  if (name < 0 || own->work.count == 0)
    return name >= 0;
  run->codelets[name].colour = (int32_t)fmin(colour, 0xffffff);
  const double begin = own->work.items[own->work.count - 1].end;
  const double end = fmin(begin + own->steps_scale * seconds, own->steps_end);
  return add_work(own, (slice){begin, end, flops, name, 0, SLICE_CALL}, result);
}

static bool take_word(const char **text, const char *word) {
  const size_t length = strlen(word);
  const bool found = strncmp(*text, word, length) == 0 && (*text)[length] == ' ';
  *text += found ? length + 1 : 0;
  return found;
}

static bool add_transfer(trace *run, const paje_event *event, paje_field from, slice_kind kind,
                         const char *text, outcome *result) {
  slice item = {event->time, event->time, 0, 0, rank_of(run, event->fields[from]), (uint8_t)kind};
  return item.rank >= 0 && take_number(&text, &item.amount) &&
         add_slice(&run->transfers, item, result);
}

static bool take_phase(trace *run, const paje_event *event, const char *text, outcome *result) {
  double depth = 0, nanoseconds = 0;
  if (!take_number(&text, &depth) || !take_number(&text, &nanoseconds))
    return false;
  const slice item = {.begin = event->time - 1e-9 * nanoseconds,
                      .end = event->time,
                      .name = add_name(&run->phase_names, text, result),
                      .rank = rank_of(run, event->fields[FIELD_CONTAINER]),
                      .kind = depth > 0 ? SLICE_INNER_PHASE : SLICE_PHASE};
  return item.name >= 0 && item.rank >= 0 && add_slice(&run->phases, item, result);
}

/* Takes a worker's number, and finds it beside the program that made the note. */
static worker *take_worker(trace *run, const paje_event *event, const char **text) {
  const char *program = event->fields[FIELD_CONTAINER];
  char alias[64];
  double number = 0;
  if (!take_number(text, &number))
    return NULL;
  snprintf(alias, sizeof alias, "%.*sw%.0f", (int)strcspn(program, "p"), program, number);
  const int32_t index = find_name(&run->worker_aliases, alias);
  return index < 0 ? NULL : &run->workers[index];
}

static bool take_note(trace *run, const paje_event *event, outcome *result) {
  const char *text = event->fields[FIELD_VALUE];
  if (!is(event, FIELD_TYPE, "prog_event") || !take_word(&text, "starsolve"))
    return true;
  if (take_word(&text, "phase"))
    return take_phase(run, event, text, result);
  if (take_word(&text, "moved"))
    return add_transfer(run, event, FIELD_CONTAINER, SLICE_MOVED, text, result);
  if (take_word(&text, "sent"))
    return add_transfer(run, event, FIELD_CONTAINER, SLICE_SENT, text, result);
  const bool is_guest = take_word(&text, "guest"), is_fused = take_word(&text, "fused");
  const bool is_step = take_word(&text, "step"), is_help = take_word(&text, "help");
  if (!is_guest && !is_fused && !is_step && !is_help)
    return true;
  worker *own = take_worker(run, event, &text);
  double nanoseconds = 0;
  if (!own || (!is_guest && !take_number(&text, &nanoseconds)))
    return false;
  if (is_fused)
    return take_fused(own, 1e-9 * nanoseconds);
  if (is_step)
    return take_step(run, own, 1e-9 * nanoseconds, text, result);
  if (is_guest) {
    own->is_running = false;
    return true;
  }
  const int32_t name = add_codelet(run, text, result);
  const slice help = {event->time - 1e-9 * nanoseconds, event->time, 0, name, 0, SLICE_HELP};
  return name >= 0 && add_work(own, help, result);
}

/* Copies between memories are links too: fetches, and three kinds of prefetch. */
static bool start_link(trace *run, const paje_event *event, outcome *result) {
  const bool is_message = is(event, FIELD_TYPE, "MPIL");
  const bool is_copy = is(event, FIELD_TYPE, "F") || is(event, FIELD_TYPE, "PF") ||
                       is(event, FIELD_TYPE, "IF") || is(event, FIELD_TYPE, "TF");
  return (!is_message && !is_copy) ||
         add_transfer(run, event, FIELD_START, is_message ? SLICE_SENT : SLICE_MOVED,
                      event->fields[FIELD_VALUE], result);
}

bool take_event(trace *run, const paje_event *event, outcome *result) {
  switch (event->kind) {
  case PAJE_DEFINE_VALUE:
    return define_value(run, event, result);
  case PAJE_CREATE:
    return create(run, event, result);
  case PAJE_DESTROY:
    run->stopped_threads += is(event, FIELD_TYPE, "T");
    return true;
  case PAJE_EVENT:
    return take_note(run, event, result);
  case PAJE_SET_STATE:
    return set_state(run, event, result);
  case PAJE_START_LINK:
    return start_link(run, event, result);
  default:
    return true;
  }
}
