/* Compiles C at run time with the system's compiler, and loads the result. */
#ifndef SS_JIT_COMPILE_H
#define SS_JIT_COMPILE_H

#include "src/base/error.h"

#include <stdbool.h>

/* What code is compiled for. */
typedef struct {
  const char *name;
  int32_t vector_bytes;
  const char *options[6]; /* for the compiler; the rest is NULL */
} ss_simd_target;

/* The widest of "avx512", "avx2" and "generic" that this processor runs, and that is no wider than
 * the one STARSOLVE_SIMD names. */
const ss_simd_target *ss_compile_target(void);

typedef struct ss_module ss_module;
typedef void (*ss_function)(void);

/* Gives the loaded code of `source`: from this process if it has it, or from the cache, or from the
 * compiler, which is the program STARSOLVE_CC names or else the first of cc, gcc and clang on the
 * PATH. `options` ends with NULL.
 *
 * An error in the source is STARSOLVE_ERROR_ARGUMENT, with the compiler's message. With no compiler
 * that works, or no way to load its output, it is STARSOLVE_ERROR_UNSUPPORTED. */
starsolve_status ss_compile(const char *source, const ss_simd_target *target,
                            const char *const options[], ss_module **module);

/* NULL if the module exports no such function. */
ss_function ss_module_function(const ss_module *module, const char *name);

/* Accepts NULL. */
void ss_module_release(ss_module *module);

/* How often this process has run the compiler. */
int64_t ss_compile_count(void);

#endif
