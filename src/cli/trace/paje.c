/* Parses a Paje file. Its header gives each kind of event a number and a list of fields, and
 * each later line is an event: that number, and those fields. */
#include "src/base/utf8.h"
#include "src/cli/trace/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEFINITIONS = 256, MOST_FIELDS = 32 };

static const char *const kind_names[PAJE_KINDS] = {"",
                                                   "PajeDefineEntityValue",
                                                   "PajeCreateContainer",
                                                   "PajeDestroyContainer",
                                                   "PajeNewEvent",
                                                   "PajeSetState",
                                                   "PajeStartLink"};
static const char *const field_names[PAJE_FIELDS] = {
    "Time", "Alias", "Type", "Container", "Name", "Value", "Color", "StartContainer", "GFlop"};

typedef struct {
  bool exists;
  paje_kind kind;
  int32_t count;
  int32_t places[PAJE_FIELDS]; /* from 1 */
} definition;

typedef struct {
  definition definitions[MOST_DEFINITIONS];
  definition *open;
} header;

static char *trim(char *word, char *end) {
  while (end > word && end[-1] == ' ')
    end--;
  while (word < end && *word == ' ')
    word++;
  if (end - word >= 2 && *word == '"' && end[-1] == '"')
    word++, end--;
  *end = '\0';
  return word;
}

/* StarPU puts tabs between the fields of any line that has a name of the user's, which it neither
 * always quotes nor ever escapes. Other lines have any blanks. */
static int32_t split(char *line, int32_t expected, char *words[MOST_FIELDS]) {
  int32_t tabbed = 0, count = 0;
  for (const char *at = line; *at; at++)
    tabbed += *at != '\t' && (at == line || at[-1] == '\t');
  const bool has_tabs = expected > 0 && tabbed > expected;
  const char *blanks = has_tabs ? "\t" : " \t";
  for (line += strspn(line, blanks); *line && count < MOST_FIELDS; line += strspn(line, blanks)) {
    char *quote = !has_tabs && *line == '"' ? strchr(line + 1, '"') : NULL;
    char *end = quote ? quote : line;
    end += strcspn(end, blanks);
    const bool is_last = !*end;
    words[count++] = trim(line, end);
    line = is_last ? end : end + 1;
  }
  return count;
}

static definition *definition_of(header *known, const char *text) {
  char *end = NULL;
  const long number = strtol(text, &end, 10);
  const bool is_valid = end > text && strchr(" \t", *end) && number >= 0;
  return is_valid && number < MOST_DEFINITIONS ? &known->definitions[number] : NULL;
}

static bool define(header *known, char *line) {
  char *words[MOST_FIELDS];
  const int32_t count = split(line, 0, words);
  if (count == 3 && strcmp(words[0], "EventDef") == 0) {
    known->open = definition_of(known, words[2]);
    for (int32_t kind = 0; known->open && kind < PAJE_KINDS; kind++)
      if (kind == PAJE_OTHER || strcmp(words[1], kind_names[kind]) == 0)
        *known->open = (definition){.exists = true, .kind = (paje_kind)kind};
    return known->open != NULL;
  }
  if (count == 0 || !known->open)
    return false;
  if (strcmp(words[0], "EndEventDef") == 0) {
    known->open = NULL;
    return true;
  }
  known->open->count++;
  for (int32_t field = 0; field < PAJE_FIELDS; field++)
    if (strcmp(words[0], field_names[field]) == 0)
      known->open->places[field] = known->open->count;
  return known->open->count < MOST_FIELDS;
}

/* Names go on to a terminal, to JSON and to XML. */
static void make_printable(char *line, size_t size) {
  for (size_t at = 0; at < size;) {
    const unsigned char first = (unsigned char)line[at];
    const size_t length = first < 0x80 ? (first >= ' ' && first != 0x7f) || first == '\t'
                                       : ss_utf8_xml_length(line + at, size - at);
    if (length == 0)
      line[at++] = '?';
    at += length;
  }
}

static bool take_line(header *known, char *line, bool ends, trace *run, outcome *result) {
  line += strspn(line, " \t");
  if (!*line || *line == '#')
    return true;
  if (*line == '%')
    return define(known, line + 1);
  const definition *form = definition_of(known, line);
  if (!form || !form->exists || form->kind == PAJE_OTHER)
    return form && form->exists;
  char *words[MOST_FIELDS], *end = NULL;
  const int32_t count = split(line, form->count, words);
  if (!ends && count < form->count)
    return false;
  paje_event event = {.kind = form->kind};
  for (int32_t field = 0; field < PAJE_FIELDS; field++) {
    const int32_t place = form->places[field];
    event.fields[field] = place > 0 && place < count ? words[place] : "";
  }
  if (form->kind != PAJE_DEFINE_VALUE) {
    event.time = 1e-3 * strtod(event.fields[FIELD_TIME], &end);
    if (*end || end == event.fields[FIELD_TIME] || !(fabs(event.time) < 1e12))
      return false;
  }
  return take_event(run, &event, result);
}

static void read_lines(FILE *file, const char *path, trace *run, outcome *damage, outcome *result) {
  header known = {.open = NULL};
  char *line = NULL;
  size_t capacity = 0;
  ssize_t length = 0;
  for (int64_t number = 1; !damage->status && (length = getline(&line, &capacity, file)) > 0;
       number++) {
    const bool ends = line[length - 1] == '\n';
    length -= ends;
    length -= length > 0 && line[length - 1] == '\r';
    line[length] = '\0';
    const size_t mark = number == 1 ? strspn(line, BYTE_ORDER_MARK) : 0;
    make_printable(line + mark, (size_t)length - mark);
    const bool is_taken = take_line(&known, line + mark, ends, run, result);
    if (!ends && (!is_taken || run->stopped_threads < run->threads))
      fail(damage, STARSOLVE_ERROR_FILE, "%s:%" PRId64 ": the trace is cut off within this line",
           path, number);
    else if (!is_taken)
      fail(damage, STARSOLVE_ERROR_FILE,
           "%s:%" PRId64 ": the trace is damaged: this line is no event of StarPU's", path, number);
  }
  if (length < 0 && !feof(file))
    fail(result, errno == ENOMEM ? STARSOLVE_ERROR_MEMORY : STARSOLVE_ERROR_FILE,
         "%s: cannot read: %s", path, strerror(errno));
  free(line);
}

bool read_paje(const char *path, trace *run, outcome *damage, outcome *result) {
  FILE *file = fopen(path, "r");
  if (!file)
    return fail(result, STARSOLVE_ERROR_FILE, "%s: cannot read: %s", path, strerror(errno));
  read_lines(file, path, run, damage, result);
  fclose(file);
  if (run->worker_aliases.count == 0)
    fail(damage, STARSOLVE_ERROR_FILE,
         "%s: the trace has no worker: it is cut off, or is not StarPU's", path);
  if (run->stopped_threads < run->threads)
    fail(damage, STARSOLVE_ERROR_FILE,
         "%s: the trace is cut off before the workers stop: the program ended early, or a disk was "
         "full",
         path);
  if (run->worker_aliases.count == 0)
    fail(result, damage->status, "%s", damage->error);
  return result->status == STARSOLVE_SUCCESS;
}
