/* For CPU templates: the BLAS routine and the constants of the present scalar type, and functions
 * compiled once for each instruction set, chosen when the library loads. */
#ifndef SS_CODELETS_BLAS_H
#define SS_CODELETS_BLAS_H

#include <cblas.h>
#include <complex.h>

#define Blas(routine)                                                                              \
  _Generic((T)0, float                                                                             \
           : cblas_s##routine, double                                                              \
           : cblas_d##routine, float complex                                                       \
           : cblas_c##routine, double complex                                                      \
           : cblas_z##routine)

#define BLAS_HERK                                                                                  \
  _Generic((T)0, float                                                                             \
           : cblas_ssyrk, double                                                                   \
           : cblas_dsyrk, float complex                                                            \
           : cblas_cherk, double complex                                                           \
           : cblas_zherk)

/* The complex routines take their scalars by address. */
#define BLAS_SCALAR(value)                                                                         \
  _Generic((T)0, float : (REAL)(value), double : (REAL)(value), default : &(T){value})

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define SS_VECTORIZED __attribute__((target_clones("fma", "default")))
#else
#define SS_VECTORIZED
#endif

#define SS_ALWAYS_INLINE inline __attribute__((always_inline))

#endif
