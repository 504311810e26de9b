/* The decimal parser against the C library, bit for bit, in both precisions. */
#include "src/base/decimal.h"
#include "tests/tap.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 40000 };

static uint64_t next_random(void) {
  static uint64_t state = 88172645463325252U;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

/* Whether all of `text` reads as the C library reads `reference`. */
static bool reads_as(const char *text, const char *reference) {
  for (int32_t single = 0; single < 2; single++) {
    double got = 0;
    const char *end = ss_decimal_parse(text, &(ss_decimal_style){.single = single}, &got);
    const double wanted = single ? strtof(reference, NULL) : strtod(reference, NULL);
    if (!end || *end || got != wanted || !signbit(got) != !signbit(wanted)) {
      printf("# %.60s gives %a, not %a\n", text, got, wanted);
      return false;
    }
  }
  return true;
}

static bool random_digits(void) {
  char text[80];
  snprintf(text, sizeof text, "%" PRIu64 ".%" PRIu64 "e%d", next_random() >> next_random() % 64,
           next_random() >> next_random() % 64, (int)(next_random() % 700) - 360);
  return reads_as(text, text);
}

/* The midpoint of two neighbouring floats or doubles, cut to a random number of digits. */
static bool near_midpoint(void) {
  const int32_t bits = next_random() % 2 ? 24 : 53, range = bits == 24 ? 150 : 1050;
  const uint64_t odd = (next_random() | (uint64_t)1 << 63) >> (63 - bits) | 1;
  const int exponent = (int)(next_random() % (2 * (uint64_t)range)) - range - bits;
  char text[1000];
  snprintf(text, sizeof text, "%.*Le", next_random() % 16 ? (int)(next_random() % 25) : 900,
           ldexpl((long double)odd, exponent));
  return reads_as(text, text);
}

int main(void) {
  static const char *const spellings[][2] = {{"1.5D+03", "1500"},
                                             {"-1.5d-3", "-1.5e-3"},
                                             {"1.5Q3", "1500"},
                                             {"1.5E 03", "1500"},
                                             {"1.5+100", "1.5e100"},
                                             {".15-100", ".15e-100"},
                                             {"+5.", "5"},
                                             {"-0.0", "-0.0"},
                                             {"0x1.8p3", "12"},
                                             {"0X.1P-1070", "0x1p-1074"},
                                             {"-Infinity", "-inf"},
                                             {"1e99999999999", "inf"},
                                             {"1e-99999999999", "0"},
                                             {"9007199254740993", "9007199254740992"},
                                             {"1.7976931348623158e308", "1.7976931348623157e308"},
                                             {"2.4703282292062328e-324", "0x1p-1074"},
                                             {"0.00000000000000000000000000125", "1.25e-27"}};
  for (size_t k = 0; k < sizeof spellings / sizeof *spellings; k++)
    tap_ok(reads_as(spellings[k][0], spellings[k][1]), "reads %s", spellings[k][0]);
  static const char *const refused[] = {"", "-", ".", "e5", "1e", "1e+", "1-2", "1.5-2", "0x"};
  for (size_t k = 0; k < sizeof refused / sizeof *refused; k++) {
    double value = 0;
    tap_ok(!ss_decimal_parse(refused[k], &(ss_decimal_style){0}, &value), "refuses '%s'",
           refused[k]);
  }
  bool right = true;
  for (int32_t k = 0; k < TRIALS && right; k++)
    right = random_digits();
  tap_ok(right, "random digits round correctly");
  right = true;
  for (int32_t k = 0; k < TRIALS && right; k++)
    right = near_midpoint();
  tap_ok(right, "numbers at and near midpoints round correctly");
  return tap_finish();
}
