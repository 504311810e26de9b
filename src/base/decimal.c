/* Converts decimal text to the nearest float or double, by the first stage of the algorithm of
 * Eisel and Lemire. A decimal is w 10^q, with w its first 19 digits. One 64 x 64 bit product
 * with a tabulated 10^q brackets it so tightly that the rounding is nearly always settled.
 * strtod() gets the rest.
 *
 * strtod_l() alone makes reading a matrix take two to three times as long. With glibc 2.36 on
 * one EPYC core, starsolve_matrix_read() takes in a file of 17-digit real numbers at 740 MB/s
 * with this and at 300 MB/s with strtod_l(), and a complex one at 780 and 245 MB/s. */
#include "src/base/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

enum {
  POWER_LIMIT = 330,
  WORD_DIGITS = 19,
  DECIDING_DIGITS = 800, /* no midpoint of two doubles has more than 768 significant digits */
  EXPONENT_LIMIT = 100000000
};

/* 10^q = (mantissa + d) 2^exponent, with the mantissa's top bit set and 0 <= d < 1.001. */
typedef struct power {
  uint64_t mantissa;
  int32_t exponent;
} power;

static power powers[2 * POWER_LIMIT + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;
static atomic_bool tabulated;

/* Steps away from 10^0 with 124 bits, so that the truncations stay far below the 64 kept. */
static void tabulate_powers(void) {
  for (int32_t direction = -1; direction <= 1; direction += 2) {
    uint128 mantissa = (uint128)1 << 123;
    int32_t exponent = -123;
    for (int32_t q = 0; q <= POWER_LIMIT; q++) {
      powers[POWER_LIMIT + direction * q] = (power){(uint64_t)(mantissa >> 60), exponent + 60};
      mantissa = direction > 0 ? mantissa * 10 : (mantissa << 4) / 10;
      exponent -= direction > 0 ? 0 : 4;
      for (; mantissa >> 124; mantissa >>= 1)
        exponent++;
    }
  }
  tabulated = true;
}

/* Rounds (w + t) 10^q, where t = 0 or, if `truncated`, 0 <= t < 1. False if too close to call. */
static inline bool round_quickly(uint64_t w, int64_t q, bool truncated, bool single,
                                 double *value) {
  if (q < -POWER_LIMIT || q > POWER_LIMIT)
    return false;
  if (!atomic_load_explicit(&tabulated, memory_order_acquire))
    pthread_once(&powers_once, tabulate_powers);
  const power ten = powers[POWER_LIMIT + q];
  const int32_t shift = __builtin_clzll(w);
  const uint64_t high = (uint64_t)(((uint128)(w << shift) * ten.mantissa) >> 64);
  /* The exact product lies in [high, high + slack). Truncation means w >= 10^18, so shift <= 4. */
  const uint64_t slack = truncated ? 3 + 16 : 3;
  const int32_t bits = single ? FLT_MANT_DIG : DBL_MANT_DIG;
  const int32_t dropped = 63 + (int32_t)(high >> 63) - bits;
  const uint64_t half = (uint64_t)1 << (dropped - 1), rest = high & (2 * half - 1);
  const int32_t exponent = ten.exponent + 64 - shift + dropped;
  if (half - rest < slack) /* it wraps round if rest is larger, which saves a random branch */
    return false;
  if (exponent < (single ? FLT_MIN_EXP - bits : DBL_MIN_EXP - 1) ||
      exponent + bits >= (single ? FLT_MAX_EXP : DBL_MAX_EXP))
    return false;
  const uint64_t pattern = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
  double unit = 0;
  memcpy(&unit, &pattern, sizeof unit);
  *value = (double)(int64_t)((high >> dropped) + (rest > half)) * unit;
  return true;
}

bool ss_decimal_round(uint64_t w, int64_t q, bool single, double *value) {
  *value = (double)(uint32_t)w;
  return w == 0 || (q == 0 && w >> FLT_MANT_DIG == 0) || round_quickly(w, q, false, single, value);
}

/* Rounds the digits from `first` to `last`, taken as an integer, times 10^exponent (2^exponent if
 * `hex`). The C library is shown no radix point, so its locale cannot matter. */
static double round_exactly(const char *first, const char *last, int64_t exponent, bool hex,
                            bool single) {
  char text[DECIDING_DIGITS + 32] = "0x0";
  const int32_t start = hex ? 3 : 1, step = hex ? 4 : 1;
  int32_t length = start;
  bool inexact = false;
  for (const char *at = first; at < last; at++) {
    if (*at == '.' || (*at == '0' && length == start))
      continue;
    if (length < DECIDING_DIGITS) {
      text[length++] = *at;
    } else {
      inexact |= *at != '0';
      exponent += step;
    }
  }
  snprintf(text + length, sizeof text - (size_t)length, "%d%c%" PRId64, inexact, hex ? 'p' : 'e',
           exponent - step);
  return single ? strtof(text, NULL) : strtod(text, NULL);
}

static const char *parse_exponent(const char *at, int64_t *exponent) {
  const bool negative = *at == '-';
  at += negative || *at == '+' || *at == ' '; /* old Fortran writes E+05 as "E 05" */
  if (!ss_is_digit(*at))
    return NULL;
  int64_t size = 0;
  for (; ss_is_digit(*at); at++)
    size = size < EXPONENT_LIMIT ? size * 10 + (*at - '0') : size;
  *exponent = negative ? -size : size;
  return at;
}

static const char *parse_hexadecimal(const char *first, bool single, double *value) {
  static const char digits[] = "0123456789abcdefABCDEF";
  const size_t whole = strspn(first, digits);
  const bool has_point = first[whole] == '.';
  const size_t fraction = has_point ? strspn(first + whole + 1, digits) : 0;
  const char *last = first + whole + has_point + fraction;
  int64_t exponent = 0;
  const char *end = ss_lower(*last) == 'p' ? parse_exponent(last + 1, &exponent) : last;
  *value = round_exactly(first, last, exponent - 4 * (int64_t)fraction, true, single);
  return whole + fraction > 0 ? end : NULL;
}

static const char *parse_word(const char *text, double *value) {
  *value = ss_starts_with(text, "nan") ? NAN : INFINITY;
  if (ss_starts_with(text, "infinity"))
    return text + strlen("infinity");
  return ss_starts_with(text, "nan") || ss_starts_with(text, "inf") ? text + 3 : NULL;
}

/* The first 19 significant digits of a longer number. Adds the number of the others to `q`. */
static uint64_t leading_digits(const char *first, const char *last, int64_t *q, bool *truncated) {
  uint64_t w = 0;
  int32_t taken = 0;
  for (const char *at = first; at < last; at++) {
    if (*at == '.')
      continue;
    if (taken < WORD_DIGITS) {
      w = w * 10 + (uint64_t)(*at - '0');
      taken += w != 0;
    } else {
      *truncated |= *at != '0';
      ++*q;
    }
  }
  return w;
}

static const char *parse_unsigned(const char *first, const ss_decimal_style *style, double *value) {
  if (first[0] == '0' && ss_lower(first[1]) == 'x')
    return parse_hexadecimal(first + 2, style->single, value);
  const char *at = first, *point = NULL;
  uint64_t w = 0;
  for (; ss_is_digit(*at); at++)
    w = w * 10 + (uint64_t)(*at - '0');
  if (*at == '.')
    for (point = at++; ss_is_digit(*at); at++)
      w = w * 10 + (uint64_t)(*at - '0');
  const char *last = at;
  const int64_t digits = last - first - (point != NULL);
  if (digits == 0)
    return parse_word(first, value);

  int64_t exponent = -style->scale;
  const char letter = ss_lower(*at);
  if (letter == 'e' || letter == 'd' || letter == 'q') {
    at = parse_exponent(at + 1, &exponent);
  } else if (letter == '+' || letter == '-') {
    /* Fortran drops the letter to make room for a third digit: 1.5-100. */
    at = parse_exponent(at, &exponent);
    if (!style->fortran && (!point || at != last + 4))
      return NULL;
  }
  exponent -= point ? last - point - 1 : style->decimals;

  int64_t q = exponent;
  bool truncated = false;
  if (digits > WORD_DIGITS)
    w = leading_digits(first, last, &q, &truncated);
  if (w == 0)
    *value = 0;
  else if (!round_quickly(w, q, truncated, style->single, value))
    *value = round_exactly(first, last, exponent, false, style->single);
  return at;
}

const char *ss_decimal_parse(const char *text, const ss_decimal_style *style, double *value) {
  const bool negative = *text == '-';
  const char *end = parse_unsigned(text + (negative || *text == '+'), style, value);
  *value = negative ? -*value : *value;
  return end;
}
