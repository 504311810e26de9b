/* inverse_roots: 1 / sqrt |A(i,i)|.
 * strength: a coupling's magnitude in |D|^-1/2 A |D|^-1/2, or between points the Frobenius norm of
 * their block. It is strong if it reaches the threshold times the strongest of its point.
 * jacobi_weights: I - omega D^-1 A', where the filtered matrix A' has its weak entries on the
 * diagonal if there is one mode, and is A otherwise.
 * Each submit function lists its buffers. */
#include "codelets/amg/items_cpu.h"
#include "codelets/amg/strength_rules.h"

#define SS_TEMPLATE "codelets/amg/strength_passes.h"
#include "codelets/common/instantiate.h"

SS_ITEMS_CODELET(inverse_roots, ss_strength_arguments);
SS_ITEMS_CODELET(strength, ss_strength_arguments);
SS_ITEMS_CODELET(jacobi_weights, ss_strength_arguments);

static ss_strength_arguments arguments_of(const ss_level_rows *level) {
  const ss_block_rows *matrix = &level->matrix;
  return (ss_strength_arguments){{0, matrix->scalar},
                                 .rows = matrix->rows,
                                 .columns = matrix->columns,
                                 .nnz = matrix->nnz,
                                 .point_size = level->point_size,
                                 .lumps = level->point_size == 1 && level->mode_count == 1,
                                 .threshold = level->threshold};
}

starsolve_status ss_inverse_roots_submit(ss_queue queue, const ss_level_rows *level) {
  ss_strength_arguments on = arguments_of(level);
  const ss_operand operands[] = {{level->matrix.start, STARPU_R},
                                 {level->matrix.index, STARPU_R},
                                 {level->matrix.values, STARPU_R},
                                 {0},
                                 {0},
                                 {level->inverse_roots, STARPU_W}};
  return SS_SUBMIT(inverse_roots_codelet, queue, on, operands, on.rows);
}

starsolve_status ss_strength_submit(ss_queue queue, const ss_level_rows *level) {
  ss_strength_arguments on = arguments_of(level);
  const ss_operand operands[] = {{level->matrix.start, STARPU_R},
                                 {level->matrix.index, STARPU_R},
                                 {level->matrix.values, STARPU_R},
                                 {level->ghosts, STARPU_R},
                                 {on.lumps ? level->modes : NULL, STARPU_R},
                                 {level->inverse_roots, STARPU_R},
                                 {level->strength, STARPU_W},
                                 {level->aggregate, STARPU_W}};
  return SS_SUBMIT(strength_codelet, queue, on, operands, on.nnz);
}

starsolve_status ss_jacobi_weights_submit(ss_queue queue, const ss_level_rows *level,
                                          double damping, double largest, ss_jacobi_step step,
                                          ss_slab drift) {
  ss_strength_arguments on = arguments_of(level);
  on.damping = damping;
  on.largest = largest;
  const ss_operand operands[] = {{level->matrix.start, STARPU_R},
                                 {level->matrix.index, STARPU_R},
                                 {level->matrix.values, STARPU_R},
                                 {0},
                                 {on.lumps ? level->modes : NULL, STARPU_R},
                                 {level->inverse_roots, STARPU_R},
                                 {level->strength, STARPU_R},
                                 {0},
                                 {step.weight, STARPU_W},
                                 {step.centre, STARPU_W},
                                 {drift, STARPU_W}};
  return SS_SUBMIT(jacobi_weights_codelet, queue, on, operands, on.nnz);
}
