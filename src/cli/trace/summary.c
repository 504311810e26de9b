/* Chooses a trace's time window, and totals the calls, flops, bytes and idle time within it. A
 * task that crosses its edge counts in proportion. */
#include "src/cli/trace/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_times(const char *window, double *from, double *to) {
  char *end = NULL;
  *from = 1e-3 * strtod(window, &end);
  if (*end != ':')
    return false;
  *to = end[1] ? 1e-3 * strtod(end + 1, &end) : INFINITY;
  return (!*end || strcmp(end, ":") == 0) && *from >= 0 && *to > *from;
}

bool check_window(const char *window, outcome *result) {
  double from = 0, to = 0;
  const bool is_phase = !window || !window[strspn(window, "abcdefghijklmnopqrstuvwxyz")];
  return is_phase || parse_times(window, &from, &to) ||
         fail(result, STARSOLVE_ERROR_OPTION,
              "--trace-window takes a phase, or FROM:TO in milliseconds with FROM below TO, not "
              "\"%s\"",
              window);
}

/* Widens the window to the slices of that name, or to all if it is -1. */
static void cover(trace *run, const slices *list, int32_t name) {
  for (size_t k = 0; k < list->count; k++)
    if (name < 0 || list->items[k].name == name) {
      run->begin = fmin(run->begin, list->items[k].begin);
      run->end = fmax(run->end, list->items[k].end);
    }
}

static bool refuse_phase(const trace *run, const char *window, outcome *result) {
  char known[256] = "";
  for (size_t k = 0; k < run->phase_names.count; k++)
    snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", k ? ", " : "",
             run->phase_names.texts[k]);
  return fail(result, STARSOLVE_ERROR_OPTION, "the trace has no phase \"%s\"; it has %s", window,
              *known ? known : "none");
}

bool set_window(trace *run, const char *window, outcome *result) {
  run->begin = INFINITY, run->end = -INFINITY;
  cover(run, &run->phases, -1);
  cover(run, &run->transfers, -1);
  for (size_t w = 0; w < run->worker_aliases.count; w++)
    cover(run, &run->workers[w].work, -1);
  if (run->begin > run->end)
    run->begin = run->end = 0;
  run->origin = run->begin;
  if (!window)
    return true;
  double from = 0, to = 0;
  if (parse_times(window, &from, &to)) {
    if (run->origin + from >= run->end)
      return fail(result, STARSOLVE_ERROR_OPTION, "--trace-window=%s starts after the trace's %s",
                  window, format_seconds(run->end - run->origin).text);
    run->begin = run->origin + from;
    run->end = fmin(run->end, run->origin + to);
    return true;
  }
  const int32_t phase = find_name(&run->phase_names, window);
  if (phase < 0)
    return refuse_phase(run, window, result);
  run->begin = INFINITY, run->end = -INFINITY;
  cover(run, &run->phases, phase);
  return true;
}

static bool is_within(const trace *run, const slice *item) {
  return item->begin < item->end ? seconds_within(run, item) > 0
                                 : item->begin >= run->begin && item->end <= run->end;
}

static double idle_share(const trace *run, double busy) {
  return run->end > run->begin ? fmax(1 - busy / (run->end - run->begin), 0) : 1;
}

/* `rows` has a place for each codelet. */
static void add_worker(const trace *run, size_t w, codelet_total *rows, summary *totals) {
  const worker *own = &run->workers[w];
  double busy = 0;
  for (size_t k = 0; k < own->work.count; k++) {
    const slice *item = &own->work.items[k];
    if (!is_within(run, item))
      continue;
    const double seconds = seconds_within(run, item), whole = item->end - item->begin;
    codelet_total *row = &rows[item->name];
    row->name = item->name;
    row->kind = own->kind;
    row->calls += item->kind != SLICE_HELP;
    row->flops += item->amount * (whole > 0 ? seconds / whole : 1);
    *(item->kind == SLICE_HELP ? &row->help_seconds : &row->seconds) += seconds;
    totals->calls += item->kind == SLICE_CALL;
    busy += seconds;
  }
  totals->busy_seconds += busy;
  totals->workers[w] = (idle_total){.rank = own->rank, .idle = idle_share(run, busy)};
  memcpy(totals->workers[w].name, own->name, sizeof own->name);
}

static int longest_first(const void *first, const void *second) {
  const codelet_total *a = first, *b = second;
  const double lead = a->seconds + a->help_seconds - (b->seconds + b->help_seconds);
  return lead > 0 ? -1 : lead < 0 ? 1 : a->name - b->name;
}

static bool add_codelets(const trace *run, summary *totals, outcome *result) {
  const size_t count = run->codelet_names.count, workers = run->worker_aliases.count;
  names kinds = {0};
  for (size_t w = 0; w < workers; w++)
    add_name(&kinds, run->workers[w].kind, result);
  if (!result->status)
    totals->codelets = allocate(kinds.count * count, sizeof *totals->codelets, result);
  if (totals->codelets) {
    for (size_t w = 0; w < workers; w++)
      add_worker(run, w, totals->codelets + count * find_name(&kinds, run->workers[w].kind),
                 totals);
    for (size_t k = 0; k < kinds.count * count; k++)
      if (totals->codelets[k].kind)
        totals->codelets[totals->codelet_count++] = totals->codelets[k];
    qsort(totals->codelets, totals->codelet_count, sizeof *totals->codelets, longest_first);
  }
  free_names(&kinds);
  return totals->codelets != NULL;
}

static int earliest_first(const void *first, const void *second) {
  const slice *a = first, *b = second;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

/* The time in which at least one of them runs. It empties the list. */
static double seconds_covered(const trace *run, slices *list) {
  double seconds = 0, reached = -INFINITY;
  if (list->count > 0)
    qsort(list->items, list->count, sizeof *list->items, earliest_first);
  for (size_t k = 0; k < list->count; k++) {
    seconds += seconds_within(
        run, &(slice){.begin = fmax(list->items[k].begin, reached), .end = list->items[k].end});
    reached = fmax(reached, list->items[k].end);
  }
  list->count = 0;
  return seconds;
}

/* A GPU's streams are neighbouring workers, such as CUDA0_0 and CUDA0_1. */
static void add_gpus(const trace *run, slices *scratch, summary *totals, outcome *result) {
  const worker *end = run->workers + run->worker_aliases.count;
  for (const worker *first = run->workers, *own = first; first < end; first = own) {
    const size_t length = strcspn(first->name, "_");
    if (!first->name[length]) {
      own++;
      continue;
    }
    for (; own < end && own->rank == first->rank && !strncmp(own->name, first->name, length + 1);
         own++)
      for (size_t k = 0; k < own->work.count && !result->status; k++)
        add_slice(scratch, own->work.items[k], result);
    idle_total *gpu = &totals->gpus[totals->gpu_count++];
    *gpu =
        (idle_total){.rank = first->rank, .idle = idle_share(run, seconds_covered(run, scratch))};
    memcpy(gpu->name, first->name, length);
  }
}

/* A rank's phases follow each other in the list. */
static void add_phases(const trace *run, slices *scratch, summary *totals, outcome *result) {
  const slices *all = &run->phases;
  for (size_t name = 0; name < run->phase_names.count; name++)
    for (size_t k = 0; k < all->count && !result->status; k++) {
      if (all->items[k].name == (int32_t)name)
        add_slice(scratch, all->items[k], result);
      if (k + 1 == all->count || all->items[k + 1].rank != all->items[k].rank)
        totals->phase_seconds[name] =
            fmax(totals->phase_seconds[name], seconds_covered(run, scratch));
    }
}

bool summarise(const trace *run, summary *totals, outcome *result) {
  totals->workers = allocate(run->worker_aliases.count, sizeof *totals->workers, result);
  totals->gpus = allocate(run->worker_aliases.count, sizeof *totals->gpus, result);
  totals->ranks = allocate((size_t)run->ranks, sizeof *totals->ranks, result);
  totals->phase_seconds = allocate(run->phase_names.count, sizeof(double), result);
  if (result->status || !add_codelets(run, totals, result))
    return false;
  for (size_t k = 0; k < run->transfers.count; k++) {
    const slice *item = &run->transfers.items[k];
    rank_total *rank = &totals->ranks[item->rank];
    const double bytes = is_within(run, item) ? item->amount : 0;
    *(item->kind == SLICE_SENT ? &rank->sent : &rank->moved) += bytes;
    *(item->kind == SLICE_SENT ? &totals->bytes.sent : &totals->bytes.moved) += bytes;
  }
  slices scratch = {0};
  add_gpus(run, &scratch, totals, result);
  add_phases(run, &scratch, totals, result);
  free(scratch.items);
  return result->status == STARSOLVE_SUCCESS;
}

void free_summary(summary *totals) {
  free(totals->codelets);
  free(totals->workers);
  free(totals->gpus);
  free(totals->ranks);
  free(totals->phase_seconds);
}
