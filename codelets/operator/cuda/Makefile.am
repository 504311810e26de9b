EMBEDDED += \
  codelets/common/reduce.cuh \
  codelets/operator/cuda/access.cuh \
  codelets/operator/cuda/arguments.h \
  codelets/operator/cuda/clearing.cuh \
  codelets/operator/cuda/contraction.cuh \
  codelets/operator/cuda/dense.cuh \
  codelets/operator/cuda/kernel.cuh \
  codelets/operator/cuda/pointwise.cuh \
  codelets/operator/cuda/prelude.cuh \
  codelets/operator/cuda/sheets.cuh \
  codelets/operator/cuda/tensor_input.cuh \
  codelets/operator/cuda/tensor_output.cuh \
  codelets/operator/cuda/trilinear.cuh

libcodelets_la_SOURCES += codelets/operator/cuda/launch.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/operator/cuda/launch.c \
  codelets/operator/cuda/start.cu
endif
