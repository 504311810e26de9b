/* Formats bytes, counts and times for people, and shows the progress bar and the iteration
 * monitor. */
#include "src/base/clock.h"
#include "src/cli/cli.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

label format_bytes(double bytes) {
  static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < LENGTH(units); unit++)
    bytes /= 1000;
  label result;
  snprintf(result.text, sizeof result.text, "%.3g %s", bytes, units[unit]);
  return result;
}

label format_count(double count) {
  char digits[24];
  snprintf(digits, sizeof digits, "%.0f", count);
  label result = {""};
  const size_t length = strlen(digits);
  for (size_t k = 0, at = 0; k < length; k++) {
    if (k > 0 && (length - k) % 3 == 0)
      result.text[at++] = ',';
    result.text[at++] = digits[k];
  }
  return result;
}

label format_seconds(double seconds) {
  label result;
  if (seconds < 0.9995)
    snprintf(result.text, sizeof result.text, seconds < 0.01 ? "%.2f ms" : "%.0f ms",
             seconds * 1e3);
  else
    snprintf(result.text, sizeof result.text, "%.2f s", seconds);
  return result;
}

/* The width of the progress line on the screen. Blanks erase it, as they do on any terminal. */
static int shown_width;
static double attached_at;

void progress_clear(void) {
  if (shown_width > 0)
    fprintf(stderr, "\r%*s\r", shown_width, "");
  shown_width = 0;
}

static void show_progress(const char *phase, double fraction, void *user) {
  static const char full[] = "##############################";
  const int bar = (int)sizeof full - 1;
  const double elapsed = ss_clock_seconds() - attached_at;
  (void)user;
  if (fraction >= 1) {
    progress_clear();
    return;
  }
  char line[80];
  if (fraction >= 0)
    snprintf(line, sizeof line, "%-8s [%-*.*s] %2d%%  %.1f s", phase, bar, (int)(fraction * bar),
             full, (int)(fraction * 100), elapsed);
  else
    snprintf(line, sizeof line, "%-8s %.1f s", phase, elapsed);
  shown_width = fprintf(stderr, "\r%-*s", shown_width, line) - 1;
}

void progress_attach(starsolve_context *context) {
  attached_at = ss_clock_seconds();
  if (launch_prints() && isatty(STDERR_FILENO))
    starsolve_context_set_progress(context, show_progress, NULL);
}

int32_t print_iteration(int64_t column, int64_t iteration, double residual, void *unused) {
  (void)unused;
  progress_clear();
  if (iteration == 0)
    fprintf(stderr, "column %" PRId64 "\n", column + 1);
  fprintf(stderr, "%6" PRId64 "  %.6e\n", iteration, residual);
  return 0;
}

const char *plural(double count) {
  return count == 1 ? "" : "s";
}

void print_time(FILE *stream, const char *phase, double seconds, const char *note) {
  fprintf(stream, "%-8s %9s%s%s\n", phase, format_seconds(seconds).text, note ? "   " : "",
          note ? note : "");
}
