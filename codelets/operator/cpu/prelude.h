/* What a point function may rely on. The generator has defined starsolve_real. */
#define _DEFAULT_SOURCE /* for M_PI and its kin */
#include <math.h>
#include <stdint.h>

#define SS_INLINE static inline __attribute__((always_inline))
#define SS_EXPORT __attribute__((visibility("default")))
#ifdef __clang__
#define SS_UNROLL _Pragma("clang loop unroll(full)")
#define SS_KEEP_LOOP _Pragma("clang loop unroll(disable)")
#else
#define SS_UNROLL _Pragma("GCC unroll 1024")
#define SS_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

/* These two have vector instructions, which a detour through double would slow. */
#define sqrt(x) _Generic((x), float : sqrtf, default : sqrt)(x)
#define fabs(x) _Generic((x), float : fabsf, default : fabs)(x)

/* The library's are calls, which would keep the point function from becoming vector code. */
SS_INLINE double ss_pick(_Bool greater, double a, double b) {
  return (greater ? a > b : a < b) | (b != b) ? a : b;
}

SS_INLINE float ss_pickf(_Bool greater, float a, float b) {
  return (greater ? a > b : a < b) | (b != b) ? a : b;
}

#define fmax(a, b) _Generic((a) + (b), float : ss_pickf, default : ss_pick)(1, a, b)
#define fmin(a, b) _Generic((a) + (b), float : ss_pickf, default : ss_pick)(0, a, b)

SS_INLINE starsolve_real ss_point(const starsolve_real *parameters, const starsolve_real *in,
                                  starsolve_real *out);
