/* Limits that the submit functions and both kinds of kernel share. */
#ifndef SS_CODELETS_VECTOR_TERMS_H
#define SS_CODELETS_VECTOR_TERMS_H

/* The vectors that one task combines, or takes dot products with. */
enum { SS_MOST_TERMS = 8 };

/* x y, x / y, or 1 / conj(x). The last is 0 where it would overflow. */
typedef enum ss_pointwise { SS_MULTIPLY, SS_DIVIDE, SS_INVERT_CONJUGATE } ss_pointwise;

/* A sum of squares is kept in three parts, as in Blue's algorithm and LAPACK's nrm2: of the numbers
 * between the two bounds, of those above divided by the scale, and of those below multiplied by it.
 * None overflows or underflows. */
enum { SS_SQUARES_MIDDLE, SS_SQUARES_LARGE, SS_SQUARES_SMALL, SS_NORM_SUMS };
#define SS_SQUARES_UPPER 0x1p450
#define SS_SQUARES_LOWER 0x1p-450
#define SS_SQUARES_SCALE 0x1p600

#endif
