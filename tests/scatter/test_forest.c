/* Star forests against a serial model, on each device. Also run on several ranks. */
#include "tests/ranks.h"
#include "tests/scatter/model.h"

#include "src/base/memory.h"

void report(const setting *where, bool passed, const char *what) {
  all_ok(passed, "%s: %s", where->device, what);
}

int main(void) {
  ranks_begin();
  double gpus = 0;
  starsolve_context *first = ranks_context(NULL);
  MUST(starsolve_context_get_stat(first, "workers.cuda", &gpus));
  const char *const devices[] = {"device=cpu", "device=cuda"};
  for (int d = 0; d < 2; d++) {
    if (d == 1 && gpus == 0) {
      if (rank == 0)
        tap_skip(devices[d], "no GPU");
      continue;
    }
    const setting where = {ranks_context(devices[d]), rank, ranks, devices[d], gpus > 0};
    test_moves(&where);
    test_blocks(&where);
    test_derived(&where);
    test_ghosts(&where);
    test_refusals(&where);
    double elsewhere = 0;
    MUST(starsolve_context_get_stat(where.context, d ? "tasks.cpu" : "tasks.cuda", &elsewhere));
    report(&where, elsewhere == 0, "no task ran on the other device");
    starsolve_context_destroy(where.context);
  }
  if (gpus > 0)
    test_moves(&(setting){first, rank, ranks, "device=auto", true});
  starsolve_context_destroy(first);
  all_ok(ss_memory_live_count() == 0, "nothing is left allocated");
  return ranks_finish();
}
