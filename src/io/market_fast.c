/* The fast path of the Matrix Market reader. It takes the usual lines of a coordinate file
 * straight from the buffer, eight digits at a time in one 64-bit word. It refuses nothing: it
 * leaves a line that is in any way unusual to market.c. src/base/decimal.c says what this gains
 * over strtod_l(). */
#include "src/io/table.h"

#include "src/base/memory.h"

#include <string.h>

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* Appends up to eight digits to `number`, and returns how many there are. */
static inline int32_t take_eight(const char *text, uint64_t *number) {
  static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  uint64_t word = 0;
  memcpy(&word, text, sizeof word);
  if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
    word = __builtin_bswap64(word);
  word ^= EACH_BYTE('0');
  /* A byte above 9 gets its top bit set. A carry spoils only the bytes after such a one. */
  const uint64_t others = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
  const int32_t count = others ? __builtin_ctzll(others) / 8 : 8;
  word = word << (32 - 4 * count) << (32 - 4 * count);
  word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
  word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
  *number = *number * tens[count] + (uint32_t)(word * 10000 + (word >> 32));
  return count;
}

static inline const char *take_digits(const char *at, uint64_t *number) {
  int32_t count = 8;
  while (count == 8) {
    count = take_eight(at, number);
    at += count;
  }
  return at;
}

static inline const char *skip_spaces(const char *at) {
  while (*at == ' ')
    at++;
  return at;
}

/* 0 if there is none. */
static inline uint64_t take_index(const char **cursor) {
  const char *first = skip_spaces(*cursor);
  uint64_t index = 0;
  *cursor = take_digits(first, &index);
  return *cursor - first <= 10 ? index : 0;
}

/* Blanks, then [-]digits[.digits][e[sign]digits] with at most 19 digits that count. */
static inline bool take_value(const char **cursor, bool single, double *value) {
  if (**cursor != ' ')
    return false;
  const char *first = skip_spaces(*cursor + 1);
  const bool negative = *first == '-';
  first += negative;
  uint64_t w = 0, size = 0;
  const char *at = take_digits(first, &w);
  int64_t digits = at - first, q = 0;
  if (*at == '.') {
    const char *fraction = at + 1;
    at = take_digits(fraction, &w);
    digits += at - fraction;
    q = fraction - at;
  }
  for (const char *lead = first; digits > 19 && (*lead == '0' || *lead == '.'); lead++)
    digits -= *lead == '0';
  if ((*at | ' ') == 'e') {
    const bool down = at[1] == '-';
    at += 1 + (down || at[1] == '+');
    const int32_t count = take_eight(at, &size);
    if (count == 0)
      return false;
    at += count;
    q += down ? -(int64_t)size : (int64_t)size;
  }
  if (digits == 0 || digits > 19 || !ss_decimal_round(w, q, single, value))
    return false;
  *value *= 1 - 2 * negative;
  *cursor = at;
  return true;
}

/* A triangle's first entry is left to the general reader, which notes its line. */
static inline bool is_expected(const ss_table *table, uint64_t row, uint64_t column) {
  if (row - 1 >= (uint64_t)table->rows || column - 1 >= (uint64_t)table->columns)
    return false;
  return table->symmetry == SS_GENERAL || (((row > column) & (table->lower_line != 0)) |
                                           ((row < column) & (table->upper_line != 0)) |
                                           ((row == column) & (table->symmetry != SS_SKEW)));
}

int64_t ss_market_read_fast(ss_source *source, int32_t parts, int64_t most, ss_table *table) {
  const ss_table in = *table;
  const bool single = ss_scalar_is_single(in.scalar);
  const int64_t end = source->newline == '\n' ? SS_MIN(in.count + most, in.capacity) : 0;
  const char *line = source->next;
  int64_t k = in.count;
  for (; k < end; k++) {
    const char *at = line;
    const uint64_t row = take_index(&at), column = take_index(&at);
    double value[2] = {1, 0};
    int32_t part = 0;
    while (part < parts && take_value(&at, single, &value[part]))
      part++;
    at = skip_spaces(at);
    at += *at == '\r';
    if (part < parts || *at != '\n' || !is_expected(&in, row, column))
      break;
    in.row[k] = (int32_t)row;
    in.column[k] = (int32_t)column;
    ss_scalar_store(in.scalar, in.values, k, (ss_number){value[0], value[1]});
    line = at + 1;
  }
  source->next += line - source->next;
  source->line += k - in.count;
  table->count = k;
  return k - in.count;
}
