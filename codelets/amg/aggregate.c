/* aggregate: groups each root with its strong neighbours. The roots are a distance-2 independent
 * set, found in parallel by Luby's random priorities (Bell, Dalton and Olson). A second such set
 * makes aggregates in the gaps (Kelley and Rajamanickam), and each point that is left joins the
 * aggregate to which it is most strongly connected. The submit function lists the buffers. */
#include "codelets/amg/items_cpu.h"

#define Typed(name) name
#include "codelets/amg/aggregate_passes.h"

SS_PATTERN_CODELET(aggregate, ss_aggregate_arguments);

starsolve_status ss_aggregate_submit(ss_queue queue, const ss_level_rows *level,
                                     const ss_level_rows *adjoint, ss_aggregate_workspace workspace,
                                     ss_slab tentative_start, ss_slab totals) {
  const ss_block_rows *matrix = &level->matrix;
  ss_aggregate_arguments on = {
      .rows = matrix->rows, .nnz = matrix->nnz, .point_size = level->point_size};
  const ss_operand operands[] = {{matrix->start, STARPU_R},
                                 {matrix->index, STARPU_R},
                                 {level->strength, STARPU_R},
                                 {adjoint ? adjoint->matrix.start : NULL, STARPU_R},
                                 {adjoint ? adjoint->matrix.index : NULL, STARPU_R},
                                 {adjoint ? adjoint->strength : NULL, STARPU_R},
                                 {level->aggregate, STARPU_RW},
                                 {workspace.neighbours, STARPU_W},
                                 {workspace.degree, STARPU_W},
                                 {workspace.joined, STARPU_W},
                                 {workspace.bids, STARPU_W},
                                 {workspace.weights, STARPU_W},
                                 {workspace.stands, STARPU_W},
                                 {tentative_start, STARPU_W},
                                 {totals, STARPU_W}};
  return SS_SUBMIT(aggregate_codelet, queue, on, operands, 4 * (int64_t)matrix->nnz);
}
