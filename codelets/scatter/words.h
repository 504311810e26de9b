/* Includes the header named by SS_TEMPLATE once for each kind of word. There it may use:
 *   T             the type
 *   WRAPPING      the type in which its sums and products cannot overflow
 *   Typed(name)   name_f32, name_f64, name_i32, name_i64 or name_byte; in C++, name itself
 *   IS_INTEGER */
#include <math.h>
#include <stdint.h>

#ifdef __cplusplus
#define SS_SUFFIXED(name, suffix) name
#else
#define SS_SUFFIXED(name, suffix) name##suffix
#endif

#define IS_INTEGER 0

#define T float
#define WRAPPING float
#define Typed(name) SS_SUFFIXED(name, _f32)
#include SS_TEMPLATE
#undef T
#undef WRAPPING
#undef Typed

#define T double
#define WRAPPING double
#define Typed(name) SS_SUFFIXED(name, _f64)
#include SS_TEMPLATE
#undef T
#undef WRAPPING
#undef Typed

#undef IS_INTEGER
#define IS_INTEGER 1

#define T int32_t
#define WRAPPING uint32_t
#define Typed(name) SS_SUFFIXED(name, _i32)
#include SS_TEMPLATE
#undef T
#undef WRAPPING
#undef Typed

#define T int64_t
#define WRAPPING uint64_t
#define Typed(name) SS_SUFFIXED(name, _i64)
#include SS_TEMPLATE
#undef T
#undef WRAPPING
#undef Typed

#define T uint8_t
#define WRAPPING uint32_t
#define Typed(name) SS_SUFFIXED(name, _byte)
#include SS_TEMPLATE
#undef T
#undef WRAPPING
#undef Typed

#undef IS_INTEGER
#undef SS_SUFFIXED
#undef SS_TEMPLATE
