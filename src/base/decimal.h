/* Text to floating point: correctly rounded, in any locale, in C's and Fortran's spellings. */
#ifndef SS_BASE_DECIMAL_H
#define SS_BASE_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ss_decimal_style {
  bool single;      /* round straight to float: a detour through double would round twice */
  bool fortran;     /* a formatted field, where any sign after the digits starts an exponent */
  int32_t decimals; /* the d of Ew.d: digits after the point, if none is written */
  int32_t scale;    /* the k of kP: a value without an exponent is divided by 10^k */
} ss_decimal_style;

/* Reads the number that starts at `text`, and returns its end, or NULL if there is none.
 * "nan", "inf" and overflows give a value that is not finite. */
const char *ss_decimal_parse(const char *text, const ss_decimal_style *style, double *value);

/* Rounds w 10^q. False for the few that are too close to call, or near the ends of the range. */
bool ss_decimal_round(uint64_t w, int64_t q, bool single, double *value);

static inline bool ss_is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* tolower() for ASCII alone: in a Turkish locale that function does not take I to i. */
static inline char ss_lower(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* Whether `text` starts with the lower-case `word`, in any case. */
static inline bool ss_starts_with(const char *text, const char *word) {
  for (; *word; text++, word++)
    if (ss_lower(*text) != *word)
      return false;
  return true;
}

#endif
