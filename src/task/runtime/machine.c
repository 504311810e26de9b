/* Keeps the description of the machine, and estimates a task's time by the roofline model
 * (Williams, Waterman and Patterson). */
#include "src/task/runtime/machine.h"

#include "src/base/range.h"

static ss_machine machine;

const ss_machine *ss_runtime_machine(void) {
  return &machine;
}

void ss_runtime_set_machine(const ss_machine *found) {
  machine = *found;
}

double ss_cost_seconds(ss_cost cost, bool on_gpu) {
  /* Rates of one server core and of one data-centre GPU. Only their ratio places tasks. */
  const double flops_rate = on_gpu ? 3e13 : 3.5e10, bytes_rate = on_gpu ? 1.5e12 : 8e9;
  const double task_delay = on_gpu ? 21e-6 : 9e-6, launch_delay = on_gpu ? 6e-6 : 0;
  return task_delay + launch_delay * cost.launches +
         SS_MAX(cost.flops / flops_rate, cost.bytes / bytes_rate);
}

int32_t ss_clamp_priority(int64_t priority) {
  const int64_t least = starpu_sched_get_min_priority(), most = starpu_sched_get_max_priority();
  return (int32_t)SS_MAX(least, SS_MIN(most, priority));
}
