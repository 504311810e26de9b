#include "src/cli/cli.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence at `text`, or 0. */
static size_t sequence_length(const unsigned char *text, size_t available) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (*text < 0x80)
    return 1;
  const size_t length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
  if (*text < 0xc0 || length == 0 || length > available)
    return 0;
  uint32_t code = *text & (0x7fU >> length);
  for (size_t k = 1; k < length; k++) {
    if ((text[k] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (text[k] & 0x3f);
  }
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

/* A path may hold any bytes, but JSON must be Unicode. */
static void print_string(const char *text, size_t size) {
  putchar('"');
  for (size_t at = 0; at < size;) {
    const unsigned char *next = (const unsigned char *)text + at;
    const size_t length = sequence_length(next, size - at);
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
  fputs(changed && *object->group ? "}, " : ", ", stdout);
  if (changed && dot)
    printf("\"%s\": {", group);
  printf("\"%s\": ", dot ? dot + 1 : key);
  memcpy(object->group, group, strlen(group) + 1);
}

json json_begin(const outcome *result) {
  json object = {""};
  printf("{\"status\": \"%s\"", starsolve_status_string(result->status));
  if (result->status != STARSOLVE_SUCCESS)
    json_text(&object, "error", result->error);
  return object;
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

void json_end(json *object) {
  puts(*object->group ? "}}" : "}");
}
