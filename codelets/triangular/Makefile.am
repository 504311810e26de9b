libcodelets_la_SOURCES += \
  codelets/triangular/arguments.h \
  codelets/triangular/collect.c \
  codelets/triangular/collect_cpu.h \
  codelets/triangular/sweep.c \
  codelets/triangular/sweep.cuh \
  codelets/triangular/sweep_cpu.h \
  codelets/triangular/sweep_small_cpu.h \
  codelets/triangular/triangular.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/triangular/collect.cu \
  codelets/triangular/sweep.cu \
  codelets/triangular/sweep_leaves.cu \
  codelets/triangular/sweep_small.cu \
  codelets/triangular/sweep_tiles.cu
endif
