/* Cuts a pass into parts for the cores, and adds up the sums of the parts in order. */
#include "codelets/common/pass.h"

#include "src/base/memory.h"
#include "src/task/parallel.h"

#include <string.h>

typedef struct {
  ss_pass_kernel kernel;
  const void *arguments;
  void *const *buffers;
  ss_pass pass;
  int32_t parts;
  ss_number sums[SS_MOST_PARTS][SS_PASS_SUMS];
} shared_pass;

static void run_part(void *argument, int32_t part) {
  shared_pass *shared = argument;
  const ss_pass pass = shared->pass;
  const int64_t end = ss_parallel_start(pass.rows, shared->parts, part + 1);
  ss_number sums[SS_PASS_SUMS] = {{0, 0}};
  for (int64_t first = ss_parallel_start(pass.rows, shared->parts, part); first < end;
       first += SS_PASS_RUN)
    shared->kernel(shared->arguments, shared->buffers, first,
                   (int32_t)SS_MIN(end - first, SS_PASS_RUN), sums);
  memcpy(shared->sums[part], sums, (size_t)pass.sums * sizeof *sums);
}

void ss_pass_run(ss_pass_kernel kernel, ss_pass pass, const void *arguments, void *const *buffers) {
  shared_pass shared; /* an initializer would clear all the sums */
  shared.kernel = kernel;
  shared.arguments = arguments;
  shared.buffers = buffers;
  shared.pass = pass;
  shared.parts =
      ss_parallel_parts((double)pass.rows * pass.vectors * (double)ss_scalar_size(pass.scalar));
  ss_parallel_for(shared.parts, run_part, &shared);
  for (int32_t k = 0; k < pass.sums; k++) {
    ss_number total = {0, 0};
    for (int32_t part = 0; part < shared.parts; part++) {
      const ss_number own = shared.sums[part][k];
      total.real += own.real;
      total.imaginary =
          pass.maxima ? ss_larger(total.imaginary, own.imaginary) : total.imaginary + own.imaginary;
    }
    pass.totals[k] = total;
  }
}
