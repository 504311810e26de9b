/* Small files, and what reading each must give. */
#ifndef TESTS_IO_SAMPLES_H
#define TESTS_IO_SAMPLES_H

#include <starsolve.h>

#define MARKET(kind) "%%MatrixMarket matrix " kind "\n"
#define GENERAL MARKET("coordinate real general")
#define SYMMETRIC MARKET("coordinate real symmetric")
#define BOEING(type, formats) "title\n 3 1 1 1\n" type " 2 2 3 0\n" formats "\n"
#define BOEING_RHS(type)                                                                           \
  "title\n 5 1 1 1 2\nRSA 2 2 3 0\n(3I1) (3I1) (3F2.0) (3F3.1)\n" type "\n134\n122\n4.2.5.\n"
#define CLEAN "4 2; 2 5"

enum { VECTOR = 1, MOST = 16 };

/* `expected` is the dense rows, or after a failure a part of the message. */
typedef struct sample {
  const char *name, *text, *expected;
  starsolve_status status;
  int32_t kind;
  starsolve_scalar scalar;
} sample;

#define GOOD(...)                                                                                  \
  { __VA_ARGS__, .status = STARSOLVE_SUCCESS }
#define GOOD_VECTOR(...)                                                                           \
  { __VA_ARGS__, .kind = VECTOR }
#define BAD(...)                                                                                   \
  { __VA_ARGS__, .status = STARSOLVE_ERROR_FORMAT }
#define BAD_VECTOR(...)                                                                            \
  { __VA_ARGS__, .status = STARSOLVE_ERROR_FORMAT, .kind = VECTOR }

static const sample samples[] = {
    GOOD("lower", SYMMETRIC "2 2 3\n1 1 4\n2 1 2\n2 2 5\n", CLEAN),
    GOOD("upper, no final newline", SYMMETRIC "2 2 3\n1 1 4\n1 2 2\n2 2 5", CLEAN),
    GOOD("BOM, CRLF, case, tabs, blank lines",
         "\357\273\277%%matrixmarket MATRIX Coordinate Real SYMMETRIC\r\n%c\r\n\r\n 2\t2\t3 \r\n1 "
         "1 4\r\n\r\n2\t1\t2\r\n%c\r\n2 2 5\r\n\r\n",
         CLEAN),
    GOOD("CR alone", "%%MatrixMarket matrix array real symmetric\r2 2\r4\r2\r5\r", CLEAN),
    GOOD("Fortran numbers, real indices", SYMMETRIC "2 2 3\n1 1 .4D+01\n2.0e0 +1 0.2+001\n2 2 5.\n",
         CLEAN),
    GOOD("duplicates", SYMMETRIC "2 2 4\n2 2 5\n1 1 3\n2 1 2\n1 1 1\n", CLEAN),
    GOOD("pattern", MARKET("coordinate pattern general") "2 3 2\n1 3\n2 1\n", "0 0 1; 1 0 0"),
    GOOD("large integer", MARKET("coordinate integer general") "1 1 1\n1 1 -5000000000\n",
         "-5e+09"),
    GOOD("no entries", GENERAL "2 1 0\n", "0; 0"),
    GOOD("size 0", GENERAL "0 0 0\n", ""),
    GOOD("Hermitian upper", MARKET("coordinate complex hermitian") "2 2 2\n1 1 4 0\n1 2 1 2\n",
         "4 1+2i; 1-2i 0"),
    GOOD("complex symmetric in parentheses",
         MARKET("coordinate complex symmetric") "2 2 1\n2 1 ( 1., 2.)\n", "0 1+2i; 1+2i 0"),
    GOOD("skew", MARKET("coordinate real skew-symmetric") "2 2 1\n2 1 3\n", "0 -3; 3 0"),
    GOOD("array", MARKET("array real general") "2 3\n1\n2\n3\n0\n5\n6\n", "1 3 5; 2 0 6"),
    GOOD("skew array", MARKET("array real skew-symmetric") "3 3\n1\n2\n3\n",
         "0 -1 -2; 1 0 -3; 2 3 0"),
    {"real as c32", SYMMETRIC "2 2 3\n1 1 4\n2 1 2\n2 2 5\n", CLEAN, .scalar = STARSOLVE_C32},
    GOOD_VECTOR("plain column", "# b\n1\n\n-2.5D0\r\n3", "1; -2.5; 3"),
    GOOD_VECTOR("array vector", MARKET("array complex general") "1 2\n1 2\n3 0\n", "1+2i 3"),
    GOOD_VECTOR("coordinate vector", GENERAL "3 1 2\n2 1 1\n2 1 6\n", "0; 7; 0"),
    GOOD_VECTOR("Hermitian array vector", MARKET("array complex hermitian") "2 2\n4 0\n1 2\n5 0\n",
                "4 1-2i; 1+2i 5"),
    GOOD_VECTOR("the object vector", "%%MatrixMarket vector coordinate real general\n2 1\n2 7\n",
                "0; 7"),
    GOOD("HB, touching fields",
         BOEING("RSA", "(3I1) (3I1) (2D7.1)") "134\n122\n0.4D+010.2D+01\n0.5D 01\n", CLEAN),
    GOOD("HB, scale factor and implied point",
         BOEING("rsa", "(3I2)(3I2)(1P,3E6.1)") " 1 3 4\n 1 2 2\n 4.0E0  20.0   500\n", CLEAN),
    GOOD("HB, widths not as declared",
         BOEING("RSA", "(3I9) (3I9) (3(1X,E24.16))") "1 3 4\n1 2 2\n4. 2. 5.\n", CLEAN),
    GOOD("HB pattern", BOEING("PUA", "(3I1) (3I1)") "134\n122\n", "1 0; 1 1"),
    GOOD("HB Hermitian", BOEING("CHA", "(3I1) (3I1) (6F2.0)") "134\n122\n4.0.1.2.5.0.\n",
         "4 1-2i; 1+2i 5"),
    GOOD("HB with right-hand sides", BOEING_RHS("F 2 0") "1.02.03.0\n4.0\n", CLEAN),
    GOOD_VECTOR("HB full right-hand sides", BOEING_RHS("FGX 2") "1.02.03.0\n4.0\n9.0\n",
                "1 3; 2 4"),
    GOOD_VECTOR("HB sparse right-hand side", BOEING_RHS("MNN 1 1") "12\n2\n7.0\n", "0; 7"),
    GOOD("HB, blank lines, CRLF, BOM",
         "\357\273\277\r\ntitle\r\n\r\n 3 1 1 1\r\n\r\nRSA 2 2 3\r\n\r\n(3I1) (3I1) (3F2.0)\r\n\r\n"
         "134\r\n122\r\n\r\n4.2.5.",
         CLEAN),
    GOOD("HB, blank title", "\n 3 1 1 1\nRSA 2 2 3\n(3I1) (3I1) (3F2.0)\n134\n122\n4.2.5.\n",
         CLEAN),
    GOOD("HB, a blank in an exponent, and a touching field",
         BOEING("RSA", "(3I1) (3I1) (2E8.1)") "134\n122\n 0.4E 01-0.2E+01\n 0.5E 01\n",
         "4 -2; -2 5"),
    GOOD("HB, exponents without a letter, and a negative scale factor",
         BOEING("RSA", "(3I1) (3I1) (-1P3G7.1)") "134\n122\n  0.4+1 20.0-1    0.5\n", CLEAN),
    GOOD("HB, card numbers after the fields",
         BOEING("RSA", "(3I2) (3I2) (3F3.0)") " 1 3 4 0005\n 1 2 2 0006\n 4. 2. 5. 0007\n", CLEAN),
    GOOD("RB integers past 2^31, skew",
         "title\n3 1 1 1\niza 2 2 1 0\n(3I2) (1I2) (1I11)\n 1 2 2\n 2\n 5000000000\n",
         "0 -5e+09; 5e+09 0"),
    GOOD("RB rectangular, without entries",
         "title\n1 1 0 0\nrra 1 2 0 0\n(3I2) (3I2) (3E9.2)\n 1 1 1\n", "0 0"),
    GOOD_VECTOR(
        "HB pattern with a right-hand side",
        "title\n 4 1 1 0 1\nPSA 2 2 3 0\n(3I1) (3I1) (9F9.0) (2F2.1)\nF 1\n134\n122\n1525\n",
        "1.5; 2.5"),
    GOOD_VECTOR("RB dense right-hand sides",
                "title\nrhsrd case 1   c 2 1 2\n(3D4.1)\n 1.0 2.0-3.0\n 0.0\n", "1+2i; -3"),
    GOOD_VECTOR("RB sparse right-hand sides",
                "title\nrhsrs          r 2 2 1\n(3I1) (3I1) (2F3.1)\n112\n2\n7.0\n", "0 0; 0 7"),

    BAD("RB right-hand sides as a matrix", "title\nrhsrd r 1 1 1\n(1F2.0)\n1.\n",
        ":3: this Rutherford-Boeing file holds right-hand sides"),
    BAD_VECTOR("RB right-hand sides without sizes", "title\nrhsrd r 1\n",
               ":2: the line must end with"),
    BAD("HB lying header", "title\n 3 1 1 1\nRUA 2 2 2000000000 0\n",
        ":3: the header promises 2 columns and 2000000000 entries"),
    BAD("HB index past the size", BOEING("PUA", "(3I1) (3I1)") "134\n132\n", ":6: the row index 3"),
    BAD("HB both triangles", BOEING("PSA", "(3I1) (3I1)") "134\n121\n",
        ":6: the file is marked symmetric but"),
    BAD("one line", "x", ":1: no Matrix Market banner"),
    BAD("index 0 among plain lines", GENERAL "2 2 4\n1 1 1\n2 1 1\n1 0 1\n2 2 1\n",
        ":5: the column index 0"),
    BAD("index 2^64 + 1 among plain lines", GENERAL "2 2 2\n18446744073709551617 1 1\n2 2 1\n",
        ":3: the row index \"18446744073709551617\" is not within"),
    BAD("both triangles among plain lines", SYMMETRIC "3 3 4\n2 1 1\n3 1 1\n1 2 1\n2 2 1\n",
        ":5: the file is marked symmetric but holds both"),
    BAD("skew diagonal among plain lines",
        MARKET("coordinate real skew-symmetric") "3 3 3\n2 1 3\n2 2 3\n3 1 3\n",
        ":4: entry (2, 2) is on the diagonal"),
    {"duplicates that overflow", GENERAL "1 1 2\n1 1 3e38\n1 1 3e38\n",
     "the sum of the entries at (1, 1) overflows f32", STARSOLVE_ERROR_NOT_FINITE, VECTOR,
     STARSOLVE_F32},
    BAD("empty", "", ":1: the file is empty"),
    BAD("no banner", "2 2 1\n1 1 1\n", ":1: no Matrix Market banner"),
    BAD("bad banner", MARKET("coordinate reel general"), ":1: the banner's field is \"reel\""),
    BAD("no sizes", GENERAL "% c\n", ":2: the file ends before"),
    BAD("negative size", GENERAL "2 -2 0\n", ":2: the number of columns is negative"),
    BAD("too few", GENERAL "2 2 3\n1 1 1\n",
        ":3: too few entries: line 2 promises 3, but the file holds 1"),
    BAD("too many", GENERAL "2 2 1\n1 1 1\n2 2 1\n1 2 1\n",
        ":5: too many entries: line 2 promises 1, but the file holds 3"),
    BAD("cut within an entry", GENERAL "2 2 3\n1 1 1\n2 2",
        ":4: the value is missing (the file ends here, after 1 of 3"),
    BAD("index 0", GENERAL "2 2 1\n0 1 1\n", ":3: the row index 0 is outside 1 to 2"),
    BAD("index past 2^32", GENERAL "2 2 1\n1 4294967297 1\n", ":3: the column index 4294967297"),
    BAD("fractional index", GENERAL "2 2 1\n1 1.5 1\n",
        ":3: the column index \"1.5\" is not a whole"),
    BAD("decimal comma", GENERAL "2 2 1\n1 1 1,5\n", ":3: the value \"1,5\" is not a number"),
    BAD("complex marked real", GENERAL "2 2 1\n1 1 1 2\n", ":3: unexpected \"2\""),
    BAD("both triangles", SYMMETRIC "2 2 2\n2 1 1\n1 2 1\n",
        ":4: the file is marked symmetric but holds both"),
    BAD("symmetric, not square", SYMMETRIC "2 3 0\n", ":2: a symmetric matrix must be square"),
    BAD("skew diagonal", MARKET("coordinate real skew-symmetric") "2 2 1\n1 1 3\n",
        ":3: entry (1, 1) is on the diagonal"),
    BAD("lying header", GENERAL "9 9 900000000000\n1 1 1\n",
        "promises 900000000000, but the file holds 1"),
    BAD("UTF-16", "\377\376%", ":1: the file is UTF-16"),
    BAD_VECTOR("two plain columns", "1 2\n", ":1: unexpected \"2\": a plain column"),
    BAD_VECTOR("HB without right-hand sides", BOEING("PUA", "(3I1) (3I1)") "134\n122\n",
               "stores no right-hand side"),
    BAD("HB bad pointer", BOEING("PUA", "(3I1) (3I1)") "135\n122\n", ":5: column pointer 3 is 5"),
    BAD("HB cut off", BOEING("RUA", "(3I1) (3I1) (2F2.0)") "134\n122\n1.2.\n",
        "promises 3, but they end after 2"),
    BAD("HB with a line twice", BOEING("RUA", "(3I1) (3I1) (1F2.0)") "134\n122\n1.\n2.\n2.\n3.\n",
        ":10: too many entries: the header promises 3, but the file holds 4"),
    BAD("HB with a line twice before its right-hand sides",
        BOEING_RHS("F 2") "4.2.5.\n1.02.03.0\n4.0\n",
        ":9: too many lines: the header promises 2 after the matrix, for its right-hand sides, but "
        "the file holds 3"),
    BAD_VECTOR("HB right-hand sides with a line twice",
               BOEING_RHS("F 3") "1.02.03.0\n"
                                 "1.02.03.0\n4.05.06.0\n4.05.06.0\n",
               ":11: too many lines: the header promises 2 after the matrix, for its right-hand "
               "sides, but the file holds 4"),
    BAD_VECTOR("RB right-hand sides with a line too many",
               "title\nrhsrd r 2 1 2\n(1F2.0)\n1.\n9.\n2.\n",
               ":6: too many entries: the header promises 2, but the file holds 3"),
    BAD("HB with a value too many in its last line",
        BOEING("RSA", "(3I1) (3I1) (4F3.0)") "134\n122\n 4. 9. 2. 5.\n",
        ":7: too many value fields: the header promises 3 in this line, but it holds 4"),
    BAD("HB with a value too many in a full line",
        BOEING("RSA", "(3I1) (3I1) (2F3.0)") "134\n122\n 4. 9. 2.\n 5.\n",
        ":7: too many value fields: the header promises 2 in this line, but it holds 3"),
    BAD("HB with a value too many past the card's end",
        BOEING("RSA", "(3I1) (3I1) (2F40.0)") "134\n122\n"
                                              "                                      4."
                                              "                                      9. 2.\n5.\n",
        ":7: too many value fields"),
    BAD("HB pattern with an index too many", BOEING("PUA", "(3I2) (4I2)") " 1 3 4\n 1 2 1 2\n",
        ":6: too many row index fields"),
    GOOD("HB with zeros that fill a line, and leftovers from column 73 on",
         BOEING("RSA", "(4I2) (4I24) (4E8.1)") " 1 3 4 0\n"
                                               "                       1                       2   "
                                               "                    2  9   10\n"
                                               " 0.4E+01 0.2E+01 0.5E+01 0.0E+01\n",
         CLEAN),
    BAD_VECTOR("HB right-hand sides that share lines, with a line twice",
               BOEING_RHS("F 3") "1.02.03.0\n1.02.03.0\n4.05.06.0\n",
               ":11: too many lines: the header promises 2"),
    BAD("HB with a line twice before right-hand sides that share lines",
        BOEING_RHS("F 6") "4.2.5.\n1.02.03.0\n1.02.03.0\n1.02.03.0\n1.02.03.0\n",
        ":9: too many lines: the header promises 4"),
    GOOD("HB whose right-hand sides each start a line",
         BOEING_RHS("F 3") "1.02.0\n3.04.0\n5.06.0\n", CLEAN),
    GOOD_VECTOR("HB whose solution starts in the line of its right-hand side",
                BOEING_RHS("F X 1") "6.07.01.0\n1.0\n", "6; 7"),
    GOOD("HB with a card's number after a short line",
         BOEING("RSA", "(8I2) (8I2) (3F2.0)") " 1 3 4    1\n 1 2 2    2\n4.2.5.\n", CLEAN),
    GOOD("HB with a tab for blanks, and fields that touch",
         BOEING("RSA", "(3I1) (3I1) (3F8.1)") "134\n122\n 4.0\t2.0000005.000000\n", CLEAN),
    GOOD("HB with tabs before its leftovers",
         BOEING("RSA", "(8I3) (8I3) (3F2.0)") "  1  3  4\n  1  2  2\t7\n4.2.5.\n", CLEAN),
    GOOD("HB whose count of lines leaves out guesses and solutions",
         BOEING_RHS("FGX 2") "1.02.0\n3.04.0\n0.00.0\n0.00.0\n1.01.0\n1.01.0\n", CLEAN),
    GOOD("HB whose count of lines is short of its sparse right-hand sides",
         BOEING_RHS("M 1 1") "12\n2\n7.0\n", CLEAN),
    BAD("HB cut off in its last value",
        BOEING("RSA", "(3I1) (3I1) (2E8.1)") "134\n122\n 0.4E+01 0.2E+01\n 0.5E+0",
        ":8: the file is cut off within its last value"),
    GOOD("HB without a final newline",
         BOEING("RSA", "(3I1) (3I1) (2E8.1)") "134\n122\n 0.4E+01 0.2E+01\n 0.5E+01", CLEAN),
    GOOD("HB with a second matrix",
         BOEING("RSA", "(3I1) (3I1) (3F2.0)") "134\n122\n4.2.5.\ntitle\n 3 1 1 1\n", CLEAN),
    BAD_VECTOR("a spreadsheet's bad cell", "# b\n1\n#N/A\n3\n", ":3: the value \"#N/A\""),
    BAD("HB bad format", BOEING("RUA", "(3I1) (3A1) (2F2.0)"),
        ":4: cannot read the Fortran format (3a1)"),
    {"HB elemental", BOEING("RSE", ""), ":3: the matrix is a list",
     .status = STARSOLVE_ERROR_UNSUPPORTED},
    {"past the limit", GENERAL "3000000000 1 0\n", ":2: ", .status = STARSOLVE_ERROR_UNSUPPORTED},
    {"past the memory", GENERAL "2000000000 2000000000 0\n", ":2: the vector needs",
     STARSOLVE_ERROR_MEMORY, .kind = VECTOR},
    {"NaN", GENERAL "1 1 1\n1 1 -NaN\n", ":3: the value -NaN is not finite",
     .status = STARSOLVE_ERROR_NOT_FINITE},
    {"f32 overflow", GENERAL "1 1 1\n1 1 1e39\n", ":3: the value 1e39 overflows single",
     STARSOLVE_ERROR_NOT_FINITE, .scalar = STARSOLVE_F32},
    {"complex as f64", MARKET("array complex general") "0 0\n", "the values are complex",
     STARSOLVE_ERROR_ARGUMENT, .scalar = STARSOLVE_F64},
};

#endif
