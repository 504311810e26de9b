EMBEDDED += \
  codelets/common/reduce.cuh

libcodelets_la_SOURCES += \
  codelets/common/blas.h \
  codelets/common/buffers.cuh \
  codelets/common/fronts.h \
  codelets/common/instantiate.h \
  codelets/common/largest.cuh \
  codelets/common/largest.h \
  codelets/common/launch.cuh \
  codelets/common/overlap.cuh \
  codelets/common/pass.c \
  codelets/common/pass.h \
  codelets/common/pending.cuh \
  codelets/common/pivots.h \
  codelets/common/portable.h \
  codelets/common/reduce.cuh \
  codelets/common/residual.cuh \
  codelets/common/residual.h \
  codelets/common/residual_cpu.h \
  codelets/common/scalar.cuh \
  codelets/common/team.h \
  codelets/common/user.c \
  codelets/common/user.h \
  codelets/common/warp_product.cuh

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/common/buffers.cu
endif
