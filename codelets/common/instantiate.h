/* Includes the header named by SS_TEMPLATE once for each scalar type. There it may use:
 *   T, REAL, WIDE    the type, its real part, and the same type in double precision
 *   Typed(name)      name_f32, name_f64, name_c32 or name_c64
 *   CONJ, RE, IM, ABS of a T; ABS gives a double and also takes a WIDE
 *   IS_COMPLEX, IS_SINGLE */
#include "src/base/scalar.h"

#include <complex.h>
#include <math.h>

/* The initialiser of a table, indexed by scalar type, of `prefix` and each typed name. */
#define SS_TYPED_TABLE(prefix, name)                                                               \
  { NULL, prefix name##_f32, prefix name##_f64, prefix name##_c32, prefix name##_c64 }

#define IS_COMPLEX 0
#define WIDE double
#define CONJ(x) (x)
#define RE(x) (x)
#define IM(x) ((REAL)0)
#define ABS(x) fabs((double)(x))

#define IS_SINGLE 1
#define REAL float
#define T float
#define Typed(name) name##_f32
#include SS_TEMPLATE
#undef IS_SINGLE
#undef REAL
#undef T
#undef Typed

#define IS_SINGLE 0
#define REAL double
#define T double
#define Typed(name) name##_f64
#include SS_TEMPLATE
#undef IS_SINGLE
#undef REAL
#undef T
#undef Typed

#undef IS_COMPLEX
#undef WIDE
#undef CONJ
#undef RE
#undef IM
#undef ABS
#define IS_COMPLEX 1
#define WIDE double complex
#define CONJ(x) _Generic((x), float complex : conjf, default : conj)(x)
#define RE(x) _Generic((x), float complex : crealf, default : creal)(x)
#define IM(x) _Generic((x), float complex : cimagf, default : cimag)(x)
#define ABS(x) cabs((double complex)(x))

#define IS_SINGLE 1
#define REAL float
#define T float complex
#define Typed(name) name##_c32
#include SS_TEMPLATE
#undef IS_SINGLE
#undef REAL
#undef T
#undef Typed

#define IS_SINGLE 0
#define REAL double
#define T double complex
#define Typed(name) name##_c64
#include SS_TEMPLATE
#undef IS_SINGLE
#undef REAL
#undef T
#undef Typed

#undef IS_COMPLEX
#undef WIDE
#undef CONJ
#undef RE
#undef IM
#undef ABS
#undef SS_TEMPLATE
