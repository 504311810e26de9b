libcodelets_la_SOURCES += \
  codelets/cholesky/arguments.h \
  codelets/cholesky/assemble.c \
  codelets/cholesky/cholesky.h \
  codelets/cholesky/extend_add.c \
  codelets/cholesky/forest.c \
  codelets/cholesky/kernels.c \
  codelets/cholesky/kernels.h \
  codelets/cholesky/kernels_cpu.h \
  codelets/cholesky/launch.cuh \
  codelets/cholesky/panel.c \
  codelets/cholesky/pivot_cpu.h \
  codelets/cholesky/pivot_math.cuh \
  codelets/cholesky/pivot_tile.cuh \
  codelets/cholesky/prepare.c \
  codelets/cholesky/product_cpu.h \
  codelets/cholesky/small_front.cuh \
  codelets/cholesky/tile.cuh \
  codelets/cholesky/update.c \
  codelets/cholesky/warm_up.c

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/cholesky/codelets.cu \
  codelets/cholesky/entries.cu \
  codelets/cholesky/pivoted.cu \
  codelets/cholesky/small_front.cu \
  codelets/cholesky/step.cu \
  codelets/cholesky/tile.cu
endif
