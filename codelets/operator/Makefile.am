EMBEDDED += \
  codelets/operator/cpu/call.h \
  codelets/operator/cpu/cells.h \
  codelets/operator/cpu/dense.h \
  codelets/operator/cpu/field.h \
  codelets/operator/cpu/point.h \
  codelets/operator/cpu/prelude.h \
  codelets/operator/cpu/restrict.h \
  codelets/operator/cpu/tensor.h \
  codelets/operator/cpu/trilinear.h \
  codelets/operator/cuda/access.cuh \
  codelets/operator/cuda/arguments.h \
  codelets/operator/cuda/clearing.cuh \
  codelets/operator/cuda/contraction.cuh \
  codelets/operator/cuda/dense.cuh \
  codelets/operator/cuda/kernel.cuh \
  codelets/operator/cuda/pointwise.cuh \
  codelets/operator/cuda/prelude.cuh \
  codelets/operator/cuda/tensor_input.cuh \
  codelets/operator/cuda/tensor_output.cuh \
  codelets/operator/cuda/tiles.cuh \
  codelets/operator/cuda/trilinear.cuh \
  codelets/operator/operand_data.h \
  codelets/operator/point/builtin.h \
  codelets/operator/point/geometry.h

libcodelets_la_SOURCES += \
  codelets/operator/builtin.c \
  codelets/operator/cell_loop.c \
  codelets/operator/cpu/call.h \
  codelets/operator/cuda/launch.h \
  codelets/operator/generated.h \
  codelets/operator/interpret.c \
  codelets/operator/kernel.h \
  codelets/operator/operand_data.h \
  codelets/operator/operator.h \
  codelets/operator/point/builtin.h \
  codelets/operator/point/geometry.h \
  codelets/operator/qfunction.c \
  codelets/operator/qfunction.h \
  codelets/operator/start.c \
  codelets/operator/start.h \
  codelets/operator/tables.c \
  codelets/operator/tables.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/operator/cuda/launch.c \
  codelets/operator/cuda/start.cu
endif
