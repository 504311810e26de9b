/* Usage: test_faults [restarts|allocations|threads|cycles [cpu|cuda [WORDS]]]
 * WORDS picks the stories for allocations by their names or options. STARSOLVE_TEST_SWEEP makes
 * each part thorough, which takes minutes. On several ranks only allocations run. */
#include "tests/faults/allocations.h"
#include "tests/faults/lives.h"

static bool is_picked(const char *pick, const char *name) {
  return !*pick || strstr(name, pick);
}

int main(int argc, char **argv) {
  static const char *const devices[] = {"device=cpu", "device=cuda"};
  const char *part = argc > 1 ? argv[1] : "", *place = argc > 2 ? argv[2] : "";
  const char *words = argc > 3 ? argv[3] : "";
  sweeps = getenv("STARSOLVE_TEST_SWEEP");
  setvbuf(stdout, NULL, _IOLBF, 0);
  ranks_begin();
  make_folder();
  if (ranks == 1 && is_picked(part, "restarts")) {
    check_restarts();
    if (sweeps)
      check_allocations(&stories[0], "");
  }
  starsolve_context *keeps_starpu = ranks_context(NULL);
  double gpus = 0;
  MUST(starsolve_context_get_stat(keeps_starpu, "workers.cuda", &gpus));
  for (int32_t d = 0; d < (gpus > 0 ? 2 : 1); d++) {
    if (!is_picked(place, devices[d]))
      continue;
    for (const story *plot = stories; plot < stories + SS_LENGTH(stories); plot++)
      if (is_picked(part, "allocations") && (ranks == 1 || !plot->one_rank) &&
          (is_picked(words, plot->name) || is_picked(words, plot->options)))
        check_allocations(plot, devices[d]);
    if (ranks == 1 && is_picked(part, "threads"))
      check_threads(devices[d]);
    if (ranks == 1 && is_picked(part, "cycles"))
      check_lives(devices[d]);
  }
  if (gpus == 0 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(keeps_starpu);
  all_ok(remove_folder(), "no temporary file is left");
  return ranks_finish();
}
