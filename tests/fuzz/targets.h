/* What the fuzzers run. A target returns whether it accepted the input, and aborts if a rule that
 * holds for any input is broken. None starts StarPU. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

typedef bool fuzz_target(const char *data, size_t size);

/* "market", "boeing", "vector", "gmsh" or "options"; NULL for another name. */
fuzz_target *fuzz_find(const char *name);

#endif
