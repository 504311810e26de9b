/* Runs a test's cases on the cores, with interpreted kernels, and then on a GPU if there is one. */
#ifndef TESTS_PMG_DEVICES_H
#define TESTS_PMG_DEVICES_H

#include "tests/ranks.h"

static starsolve_context *context;
static const char *device;

static inline int run_on_cores_and_gpu(void (*cases)(bool on_cores)) {
  static const char *const devices[] = {"cpu", "cuda"};
  ranks_begin();
  starsolve_context *first = ranks_context(NULL);
  double gpus = 0;
  MUST(starsolve_context_get_stat(first, "workers.cuda", &gpus));
  for (int32_t d = 0; d < (gpus > 0 ? 2 : 1); d++) {
    device = devices[d];
    context = ranks_context(d ? "device=cuda" : "device=cpu kernel=interpreted");
    cases(d == 0);
    starsolve_context_destroy(context);
  }
  if (gpus == 0 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(first);
  return ranks_finish();
}

#endif
