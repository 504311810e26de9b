/* A trace's summary, as text and as JSON. */
#include "src/cli/trace/trace.h"

#include <math.h>
#include <string.h>

enum { MOST_CODELETS = 12, WORKERS_IN_A_LINE = 6 };

/* NaN for a codelet that counts none. The help of other cores is within the time. */
static double gigaflops(const codelet_total *row) {
  return row->flops > 0 && row->seconds > 0 ? 1e-9 * row->flops / row->seconds : NAN;
}

static void print_codelet(const char *name, int width, const codelet_total *row, double busy,
                          FILE *stream) {
  const double rate = gigaflops(row);
  char text[32] = "-";
  if (!isnan(rate))
    snprintf(text, sizeof text, rate < 10 ? "%.2f" : rate < 1000 ? "%.1f" : "%.0f", rate);
  fprintf(stream, "%-*s %-4s %9s %10s %10s %5.1f%% %9s\n", width, name, row->kind,
          format_count(row->calls).text, format_seconds(row->seconds).text,
          row->help_seconds > 0 ? format_seconds(row->help_seconds).text : "-",
          busy > 0 ? 100 * (row->seconds + row->help_seconds) / busy : 0, text);
}

/* Cores and GPUs each get their longest, since many cores would crowd a GPU out. */
static bool is_shown(const codelet_total *row, int32_t counts[2]) {
  return counts[strcmp(row->kind, "cpu") == 0]++ < MOST_CODELETS;
}

static void print_codelets(const trace *run, const summary *totals, FILE *stream) {
  const codelet_total *end = totals->codelets + totals->codelet_count;
  char *const *texts = run->codelet_names.texts;
  int32_t measured[2] = {0, 0}, printed[2] = {0, 0}, others = 0;
  int width = 12;
  for (const codelet_total *row = totals->codelets; row < end; row++)
    if (is_shown(row, measured))
      width = (int)fmax(width, fmin((double)strlen(texts[row->name]), 28));
  fprintf(stream, "\n%-*s %-4s %9s %10s %10s %6s %9s\n", width, "codelet", "on", "calls", "time",
          "help", "share", "GFlop/s");
  codelet_total rest = {.kind = ""};
  for (const codelet_total *row = totals->codelets; row < end; row++) {
    if (is_shown(row, printed)) {
      print_codelet(texts[row->name], width, row, totals->busy_seconds, stream);
      continue;
    }
    others++;
    rest.calls += row->calls;
    rest.seconds += row->seconds;
    rest.help_seconds += row->help_seconds;
  }
  char name[32];
  snprintf(name, sizeof name, "%d other%s", others, plural(others));
  if (others > 0)
    print_codelet(name, width, &rest, totals->busy_seconds, stream);
}

static void print_idle(const trace *run, const char *title, const idle_total *rows, size_t count,
                       FILE *stream) {
  for (size_t k = 0, column = 0; k < count; k++, column++) {
    const bool starts_rank = k == 0 || rows[k].rank != rows[k - 1].rank;
    if (starts_rank || column == WORKERS_IN_A_LINE) {
      column = 0;
      fprintf(stream, "\n%-7s", k == 0 ? title : "");
      if (run->ranks > 1)
        fprintf(stream, starts_rank ? "  rank %-3d" : "          ", rows[k].rank);
    }
    fprintf(stream, "  %-7s %3.0f%%", rows[k].name, 100 * rows[k].idle);
  }
}

void print_summary(const trace *run, const summary *totals, FILE *stream) {
  const double workers = (double)run->worker_aliases.count;
  fprintf(stream, "window   %s", format_seconds(run->end - run->begin).text);
  if (run->begin > run->origin)
    fprintf(stream, " from %s", format_seconds(run->begin - run->origin).text);
  fprintf(stream, ": %s call%s on %.0f worker%s", format_count(totals->calls).text,
          plural(totals->calls), workers, plural(workers));
  if (run->ranks > 1)
    fprintf(stream, " of %d ranks", run->ranks);
  const char *before = "\nphases   ";
  for (size_t k = 0; k < run->phase_names.count; k++)
    if (totals->phase_seconds[k] > 0) {
      fprintf(stream, "%s%s %s", before, run->phase_names.texts[k],
              format_seconds(totals->phase_seconds[k]).text);
      before = ", ";
    }
  fprintf(stream, "\nbytes    %s moved between memories, %s sent between ranks\n",
          format_bytes(totals->bytes.moved).text, format_bytes(totals->bytes.sent).text);
  if (totals->codelet_count > 0)
    print_codelets(run, totals, stream);
  print_idle(run, "idle", totals->workers, run->worker_aliases.count, stream);
  print_idle(run, "GPU", totals->gpus, totals->gpu_count, stream);
  fputc('\n', stream);
}

static void print_idle_json(json *object, const char *key, const idle_total *rows, size_t count) {
  json list = json_open(object, key, '[');
  for (size_t k = 0; k < count; k++) {
    json item = json_open(&list, NULL, '{');
    json_text(&item, "name", rows[k].name);
    json_number(&item, "rank", rows[k].rank);
    json_number(&item, "idle", rows[k].idle);
    json_close(&item, '}');
  }
  json_close(&list, ']');
}

void print_summary_json(const trace *run, const summary *totals, json *object) {
  json_number(object, "start", run->begin - run->origin);
  json_number(object, "seconds", run->end - run->begin);
  json_number(object, "calls", totals->calls);
  json_number(object, "bytes.moved", totals->bytes.moved);
  json_number(object, "bytes.sent", totals->bytes.sent);
  json list = json_open(object, "phases", '[');
  for (size_t k = 0; k < run->phase_names.count; k++) {
    if (totals->phase_seconds[k] == 0)
      continue;
    json item = json_open(&list, NULL, '{');
    json_text(&item, "name", run->phase_names.texts[k]);
    json_number(&item, "seconds", totals->phase_seconds[k]);
    json_close(&item, '}');
  }
  json_close(&list, ']');
  list = json_open(object, "codelets", '[');
  for (size_t k = 0; k < totals->codelet_count; k++) {
    const codelet_total *row = &totals->codelets[k];
    json item = json_open(&list, NULL, '{');
    json_text(&item, "name", run->codelet_names.texts[row->name]);
    json_text(&item, "device", row->kind);
    json_number(&item, "calls", row->calls);
    json_number(&item, "seconds", row->seconds);
    json_number(&item, "help_seconds", row->help_seconds);
    json_number(&item, "flops", round(row->flops));
    json_number(&item, "gflops", gigaflops(row));
    json_close(&item, '}');
  }
  json_close(&list, ']');
  print_idle_json(object, "workers", totals->workers, run->worker_aliases.count);
  print_idle_json(object, "gpus", totals->gpus, totals->gpu_count);
  list = json_open(object, "ranks", '[');
  for (int32_t rank = 0; rank < run->ranks; rank++) {
    json item = json_open(&list, NULL, '{');
    json_number(&item, "moved", totals->ranks[rank].moved);
    json_number(&item, "sent", totals->ranks[rank].sent);
    json_close(&item, '}');
  }
  json_close(&list, ']');
}
