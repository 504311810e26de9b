/* Prints the JSON report on standard output, member by member. */
#include "src/base/utf8.h"
#include "src/cli/cli.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A path may hold any bytes, but JSON must be Unicode. */
static void print_string(const char *text, size_t size) {
  putchar('"');
  for (size_t at = 0; at < size;) {
    const unsigned char *next = (const unsigned char *)text + at;
    const size_t length = ss_utf8_decode(text + at, size - at, &(wchar_t){0});
    if (length == 0)
      fputs("\\ufffd", stdout);
    else if (*next == '"' || *next == '\\')
      printf("\\%c", *next);
    else if (*next < ' ')
      printf("\\u%04x", *next);
    else
      fwrite(next, 1, length, stdout);
    at += length ? length : 1;
  }
  putchar('"');
}

static void print_key(json *object, const char *key) {
  const char *dot = strchr(key, '.');
  char group[sizeof object->group];
  snprintf(group, sizeof group, "%.*s", dot ? (int)(dot - key) : 0, key);
  const bool changed = strcmp(group, object->group) != 0;
  fputs(changed && *object->group ? "}, " : object->is_empty ? "" : ", ", stdout);
  object->is_empty = false;
  if (changed && dot)
    printf("\"%s\": {", group);
  printf("\"%s\": ", dot ? dot + 1 : key);
  memcpy(object->group, group, strlen(group) + 1);
}

static bool is_deferred, is_open;
static json deferred = {.is_empty = true};

void json_defer(void) {
  is_deferred = true;
}

json json_begin(const outcome *result) {
  json object = deferred;
  if (!is_open)
    putchar('{');
  is_open = true;
  if (is_deferred)
    return object;
  json_text(&object, "status", starsolve_status_string(result->status));
  if (result->status != STARSOLVE_SUCCESS)
    json_text(&object, "error", result->error);
  return object;
}

json json_resume(const outcome *result) {
  is_deferred = false;
  return json_begin(result);
}

void json_number(json *object, const char *key, double value) {
  char text[32] = "null";
  /* Counts as integers; the rest with as few digits, from 15, as read back the same. */
  if (fabs(value) < 0x1p63 && value == floor(value))
    snprintf(text, sizeof text, "%.0f", value);
  else if (isfinite(value))
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG && strtod(text, NULL) != value; digits++)
      snprintf(text, sizeof text, "%.*g", digits, value);
  print_key(object, key);
  fputs(text, stdout);
}

void json_text(json *object, const char *key, const char *text) {
  print_key(object, key);
  print_string(text, strlen(text));
}

void json_words(json *object, const char *key, const char *words) {
  print_key(object, key);
  putchar('[');
  for (words += strspn(words, " "); *words;) {
    const size_t length = strcspn(words, " ");
    print_string(words, length);
    words += length + strspn(words + length, " ");
    fputs(*words ? ", " : "", stdout);
  }
  putchar(']');
}

json json_open(json *outer, const char *key, char bracket) {
  if (key)
    print_key(outer, key);
  else if (!outer->is_empty)
    fputs(", ", stdout);
  outer->is_empty = false;
  putchar(bracket);
  return (json){.is_empty = true};
}

void json_close(json *inner, char bracket) {
  printf("%s%c", *inner->group ? "}" : "", bracket);
}

void json_end(json *object) {
  if (is_deferred) {
    deferred = *object;
    return;
  }
  json_close(object, '}');
  putchar('\n');
}
