/* How a kernel is laid over a GPU's threads and shared memory. The members become the constants of
 * the files in codelets/operator/cuda, which explain them. Sizes count values, not bytes. */
#ifndef SS_OPERATOR_CUDA_PLAN_H
#define SS_OPERATOR_CUDA_PLAN_H

#include "src/operator/generator/generator.h"

enum { SS_WARP = 32 };

typedef enum ss_cuda_kind {
  SS_CUDA_TRILINEAR,
  SS_CUDA_POINT,
  SS_CUDA_TENSOR,
  SS_CUDA_DENSE
} ss_cuda_kind;

typedef struct ss_cuda_strides {
  int32_t j, k, tile;
  int32_t j_period, k_period, tile_period; /* the lines along x after which each one changes */
} ss_cuda_strides;

typedef struct ss_cuda_field {
  const ss_kernel_operand *operand;
  bool is_output;
  ss_cuda_kind kind;
  bool preloaded;          /* SS_CUDA_POINT */
  int32_t pass_width;      /* SS_CUDA_TENSOR, SS_CUDA_DENSE */
  ss_cuda_strides strides; /* SS_CUDA_TENSOR */
  int32_t work_at;         /* SS_CUDA_TRILINEAR */
  int32_t table;
} ss_cuda_field;

/* What decides the speed alone. */
typedef struct ss_cuda_tuning {
  int32_t cells;
  int32_t registers; /* that a thread should have at least */
  int32_t ahead;
  int32_t preloaded;  /* the most values of one input that a thread loads before its points */
  int32_t pass_width; /* the most components in a pass */
} ss_cuda_tuning;

typedef struct ss_cuda_plan {
  const ss_kernel *kernel;
  ss_cuda_tuning tuning;
  int32_t rows, depth, threads, lanes;
  int32_t widest; /* the numbers at a point that inputs, or else outputs, have from a basis */
  int32_t blocks; /* that should fit on a multiprocessor */
  bool cells_first, unrolled;
  bool in_place; /* every thread writes only the lines that it has just read */
  bool clears;   /* the kernel can set its output to zero as it goes */
  int32_t work_size, table_size, weights;
  int32_t field_count;
  ss_cuda_field fields[SS_MOST_OPERANDS]; /* the inputs, then the outputs */
} ss_cuda_plan;

/* A plan whose thread blocks need no more than `shared_bytes`, or STARSOLVE_ERROR_UNSUPPORTED.
 * Without a `tuning` it takes that of ss_cuda_tune(). */
starsolve_status ss_cuda_plan_create(const ss_kernel *kernel, const ss_cuda_tuning *tuning,
                                     int32_t shared_bytes, ss_cuda_plan *plan);

/* For a plan of which the fields' kinds, the rows and the depth are known. */
ss_cuda_tuning ss_cuda_tune(const ss_cuda_plan *plan);

/* The numbers that a basis gives for each component at a point. */
int32_t ss_cuda_numbers(const ss_kernel_operand *operand);

/* The strides of a tensor field with few bank conflicts, and a tile of at most `capacity` values
 * if that is possible. */
ss_cuda_strides ss_cuda_choose_strides(const ss_cuda_plan *plan, const ss_cuda_field *field,
                                       int32_t capacity);

/* Sets table_size, weights and each field's table. */
starsolve_status ss_cuda_place_tables(ss_cuda_plan *plan);

/* Fills table_size zeroed values of the kernel's scalar type. */
void ss_cuda_fill_tables(const ss_cuda_plan *plan, void *tables);

/* Compiles the kernel "ss_apply", which reads the array "ss_tables". As for ss_cuda_compile(). */
starsolve_status ss_cuda_plan_compile(const ss_cuda_plan *plan, int32_t capability, void **code,
                                      int64_t *size);

/* Of a component's 8 coefficients in shared memory: 16 bytes more, against bank conflicts. */
static inline int32_t ss_cuda_trilinear_stride(const ss_kernel *kernel) {
  return 8 + 16 / (int32_t)ss_scalar_size(kernel->scalar);
}

static inline int32_t ss_cuda_divide_up(int32_t count, int32_t size) {
  return (count + size - 1) / size;
}

#endif
