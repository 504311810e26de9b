/* Assembles the source text of a kernel from embedded files, exact numbers and formatted pieces. */
#include "src/jit/sources.h"

#include "src/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *ss_embedded_text(const char *name) {
  for (const ss_embedded_file *file = ss_embedded; file->name; file++)
    if (strcmp(file->name, name) == 0)
      return file->text;
  return NULL;
}

void ss_text_add(ss_text *text, const char *format, ...) {
  if (text->status)
    return;
  va_list arguments;
  va_start(arguments, format);
  const int64_t added = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  text->status = added < 0 ? SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "a source text exceeds 2 GB")
                           : SS_GROW(text->data, text->capacity, text->length + added + 1);
  if (text->status)
    return;
  va_start(arguments, format);
  vsnprintf(text->data + text->length, (size_t)added + 1, format, arguments);
  va_end(arguments);
  text->length += added;
}

/* An integer times a power of two has no decimal point for a locale to change. */
void ss_text_add_number(ss_text *text, double value) {
  int exponent = 0;
  const uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
  ss_text_add(text, "%s0x%" PRIx64 "p%d", value < 0 ? "-" : "", digits, exponent - 53);
}

void ss_text_add_source(ss_text *text, const char *name, const char *source) {
  ss_text_add(text, "\n#line 1 \"");
  for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++)
    if (*letter == '"' || *letter == '\\' || *letter == '?')
      ss_text_add(text, "\\%c", *letter);
    else
      ss_text_add(text, "%c", *letter < ' ' ? ' ' : *letter);
  /* The empty line ends a last line that has a backslash. */
  ss_text_add(text, "\"\n%s\n\n#line 1 \"generated\"\n", source);
}

void ss_text_add_embedded(ss_text *text, const char *name) {
  const char *source = ss_embedded_text(name);
  if (source)
    ss_text_add_source(text, name, source);
  else if (!text->status)
    text->status = SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "this build lacks the source %s", name);
}

void ss_text_free(ss_text *text) {
  ss_free(text->data);
  *text = (ss_text){0};
}
