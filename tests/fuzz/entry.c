/* libFuzzer's entry point. STARSOLVE_FUZZ_TARGET names the target. */
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static fuzz_target *target;
  if (!target) {
    const char *name = getenv("STARSOLVE_FUZZ_TARGET");
    target = fuzz_find(name ? name : "");
  }
  if (!target) {
    fputs("set STARSOLVE_FUZZ_TARGET to market, boeing, vector, gmsh or options\n", stderr);
    exit(2);
  }
  target((const char *)data, size);
  return 0;
}
