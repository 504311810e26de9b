/* The Gantt chart: a lane for each rank's phases and for each worker.
 *
 * A lane is cut into columns, a pixel wide unless there are very many lanes. A slice as wide as a
 * column is a bar of its own. The narrower ones in a column make one bar, as high as they fill it.
 * So the file's size does not depend on the number of tasks. */
#include "src/cli/trace/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEFT = 96, WIDTH = 1000, RIGHT = 64, TOP = 44, LANE = 16, BAR = 13 };
enum { MOST_COLUMNS = 24000, MOST_KEYS = 48, KEYS_IN_A_LINE = 6, KEY_CHARACTERS = 22 };

typedef struct {
  double left, right, height;
  int32_t name;
} bar;

typedef struct {
  const trace *run;
  FILE *stream;
  int32_t *colours; /* of the codelets */
  double *deficit;  /* for each name, the columns it has filled less those drawn in its colour */
  double column_width;
  int32_t top; /* of the lane */
  bool shows_phases;
  bar merged;            /* of narrow slices, and not yet drawn */
  double column, filled; /* the one being gathered */
  int32_t dominant;
} chart;

/* At most `most` characters of it. */
static void print_escaped(FILE *stream, const char *text, int32_t most) {
  static const char special[] = "&<>\"";
  static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
  for (; *text; text++) {
    if ((*text & 0xc0) != 0x80 && most-- == 0) {
      fputs("&#8230;", stream);
      return;
    }
    const char *found = strchr(special, *text);
    if (found)
      fputs(entities[found - special], stream);
    else
      fputc(*text, stream);
  }
}

/* Hues a golden angle apart. */
static int32_t spare_colour(int32_t number) {
  int32_t colour = 0;
  for (int32_t k = 0; k < 3; k++)
    colour = colour << 8 | (int32_t)(140 + 85 * cos(2.4 * number + 2.094 * k + 2.5));
  return colour;
}

/* The codelets of the key. Where two of them have one colour, the lesser gets another. */
static int32_t list_keys(chart *page, const summary *totals, int32_t keys[MOST_KEYS]) {
  const trace *run = page->run;
  int32_t count = 0;
  for (size_t k = 0; k < run->codelet_names.count; k++)
    page->colours[k] = run->codelets[k].colour < 0 ? 0xb0b0b0 : run->codelets[k].colour;
  for (size_t k = 0; k < totals->codelet_count && count < MOST_KEYS; k++) {
    const int32_t name = totals->codelets[k].name;
    bool is_listed = false, clashes = run->codelets[name].colour < 0;
    for (int32_t other = 0; other < count; other++) {
      is_listed |= keys[other] == name;
      clashes |= page->colours[keys[other]] == page->colours[name];
    }
    if (!is_listed && clashes)
      page->colours[name] = spare_colour(count);
    if (!is_listed)
      keys[count++] = name;
  }
  return count;
}

static double position(const trace *run, double time) {
  return WIDTH * (fmin(fmax(time, run->begin), run->end) - run->begin) / (run->end - run->begin);
}

/* `item` is NULL for merged slices. */
static void draw(const chart *page, bar shape, const slice *item) {
  const names *set = page->shows_phases ? &page->run->phase_names : &page->run->codelet_names;
  const char *name = set->texts[shape.name];
  const double width = shape.right - shape.left;
  fprintf(page->stream, "<rect x=\"%.1f\" y=\"%g\" width=\"%.1f\" height=\"%g\" fill=\"#%06x\"",
          LEFT + shape.left, page->top + BAR - shape.height,
          item && width > 4 ? width - 0.5 : width, shape.height,
          page->shows_phases ? 0xd5dbe3 : page->colours[shape.name]);
  if (!item || width < 4) {
    fputs("/>\n", page->stream);
    return;
  }
  fputs("><title>", page->stream);
  print_escaped(page->stream, name, 60);
  fprintf(page->stream, "%s: %.4g ms</title></rect>\n", item->kind == SLICE_HELP ? " (help)" : "",
          1e3 * (item->end - item->begin));
  if (!page->shows_phases || width < 6.5 * (double)strlen(name))
    return;
  fprintf(page->stream, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
          LEFT + shape.left + width / 2, page->top + BAR - 3);
  print_escaped(page->stream, name, 60);
  fputs("</text>\n", page->stream);
}

/* Error diffusion: the column takes the colour with the largest deficit, so that colours come in
 * proportion to time. */
static void end_column(chart *page) {
  if (page->dominant < 0)
    return;
  const bar next = {page->column * page->column_width, (page->column + 1) * page->column_width,
                    fmax(round(BAR * fmin(page->filled, 1)), 2), page->dominant};
  page->deficit[page->dominant] -= page->filled;
  page->dominant = -1;
  page->filled = 0;
  bar *last = &page->merged;
  if (last->name == next.name && last->height == next.height && last->right == next.left) {
    last->right = next.right;
    return;
  }
  if (last->height > 0)
    draw(page, *last, NULL);
  *last = next;
}

static void gather(chart *page, double column, double share, int32_t name) {
  if (column > page->column) {
    end_column(page);
    page->column = column;
  }
  page->filled += share;
  page->deficit[name] += share;
  if (page->dominant < 0 || page->deficit[name] > page->deficit[page->dominant])
    page->dominant = name;
}

/* The slices of that rank, but for inner phases. Those of several threads may overlap. */
static void draw_lane(chart *page, const slices *list, int32_t rank) {
  const trace *run = page->run;
  double reached = 0;
  memset(page->deficit, 0,
         (run->codelet_names.count + run->phase_names.count) * sizeof *page->deficit);
  page->merged.height = page->column = 0;
  for (size_t k = 0; k < list->count; k++) {
    const slice *item = &list->items[k];
    if (item->rank != rank || item->kind == SLICE_INNER_PHASE || seconds_within(run, item) == 0)
      continue;
    const double left = fmax(position(run, item->begin), reached);
    reached = fmax(position(run, item->end), left);
    const double first = left / page->column_width, last = reached / page->column_width;
    const double edge = floor(first) + 1;
    if (last - first >= 1) {
      draw(page, (bar){left, reached, BAR, item->name}, item);
      continue;
    }
    gather(page, edge - 1, fmin(last, edge) - first, item->name);
    if (last > edge)
      gather(page, edge, last - edge, item->name);
  }
  end_column(page);
  if (page->merged.height > 0)
    draw(page, page->merged, NULL);
  page->top += LANE;
}

static void label_lane(const chart *page, int32_t rank, const char *name) {
  fprintf(page->stream, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">", LEFT - 6,
          page->top + BAR - 3);
  if (page->run->ranks > 1)
    fprintf(page->stream, "%d: ", rank);
  print_escaped(page->stream, name, 12);
  fputs("</text>\n", page->stream);
}

static void draw_axis(const chart *page, int32_t bottom) {
  const trace *run = page->run;
  const double span = 1e3 * (run->end - run->begin), from = 1e3 * (run->begin - run->origin);
  fprintf(page->stream, "<text x=\"%d\" y=\"%d\">idle</text>\n", LEFT + WIDTH + 24, TOP - 8);
  fprintf(page->stream, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">ms</text>\n", LEFT - 24,
          TOP - 8);
  if (span <= 0)
    return;
  const double power = pow(10, floor(log10(span / 2)));
  const double step = power * (span / power > 10 ? 2 : span / power > 5 ? 1 : 0.5);
  for (int32_t k = 0; k <= 12; k++) {
    const double time = (ceil(from / step) + k) * step, x = LEFT + WIDTH * (time - from) / span;
    if (x <= LEFT + WIDTH)
      fprintf(page->stream,
              "<path d=\"M%.1f %dV%d\" stroke=\"#e4e4e4\"/>"
              "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.9g</text>\n",
              x, TOP - 4, bottom, x, TOP - 8, time);
  }
}

static bool starts_rank(const trace *run, size_t w) {
  return run->phases.count > 0 && (w == 0 || run->workers[w].rank != run->workers[w - 1].rank);
}

static void draw_page(chart *page, const summary *totals) {
  const trace *run = page->run;
  FILE *stream = page->stream;
  int32_t keys[MOST_KEYS], lanes = 0;
  const int32_t key_count = list_keys(page, totals, keys);
  for (size_t w = 0; w < run->worker_aliases.count; w++)
    lanes += 1 + starts_rank(run, w);
  page->column_width = WIDTH / fmin(fmax(floor((double)MOST_COLUMNS / lanes), 10), WIDTH);
  const int32_t bottom = TOP + LANE * lanes, width = LEFT + WIDTH + RIGHT;
  const int32_t height = bottom + 20 + LANE * ((key_count + KEYS_IN_A_LINE - 1) / KEYS_IN_A_LINE);
  fprintf(
      stream,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
      "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"11\" fill=\"#222\">\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
      "<text x=\"%d\" y=\"17\" font-size=\"13\">%s call%s in %s, by worker and codelet</text>\n",
      width, height, width, height, LEFT, format_count(totals->calls).text, plural(totals->calls),
      format_seconds(run->end - run->begin).text);
  draw_axis(page, bottom);
  for (size_t w = 0; w < run->worker_aliases.count; w++) {
    const worker *own = &run->workers[w];
    page->shows_phases = starts_rank(run, w);
    if (page->shows_phases) {
      label_lane(page, own->rank, "phase");
      draw_lane(page, &run->phases, own->rank);
    }
    page->shows_phases = false;
    label_lane(page, own->rank, own->name);
    fprintf(stream, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f%%</text>\n",
            LEFT + WIDTH + 44, page->top + BAR - 3, 100 * totals->workers[w].idle);
    draw_lane(page, &own->work, own->rank);
  }
  for (int32_t k = 0; k < key_count; k++) {
    const int32_t x = LEFT + k % KEYS_IN_A_LINE * (WIDTH / KEYS_IN_A_LINE);
    const int32_t y = bottom + 12 + k / KEYS_IN_A_LINE * LANE;
    fprintf(stream,
            "<rect x=\"%d\" y=\"%d\" width=\"11\" height=\"11\" fill=\"#%06x\"/>"
            "<text x=\"%d\" y=\"%d\">",
            x, y, page->colours[keys[k]], x + 16, y + 10);
    print_escaped(stream, run->codelet_names.texts[keys[k]], KEY_CHARACTERS);
    fputs("</text>\n", stream);
  }
  fputs("</svg>\n", stream);
}

bool print_gantt(const trace *run, const summary *totals, FILE *stream, outcome *result) {
  const size_t codelets = run->codelet_names.count;
  chart page = {.run = run, .stream = stream, .top = TOP, .dominant = -1};
  page.colours = allocate(codelets, sizeof *page.colours, result);
  page.deficit = allocate(codelets + run->phase_names.count, sizeof *page.deficit, result);
  if (page.colours && page.deficit)
    draw_page(&page, totals);
  free(page.colours);
  free(page.deficit);
  return result->status == STARSOLVE_SUCCESS;
}
