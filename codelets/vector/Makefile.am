libcodelets_la_SOURCES += \
  codelets/vector/arguments.h \
  codelets/vector/combine.c \
  codelets/vector/combine_cpu.h \
  codelets/vector/convert.c \
  codelets/vector/convert.h \
  codelets/vector/copy.c \
  codelets/vector/dot_cpu.h \
  codelets/vector/dots.c \
  codelets/vector/dots_cpu.h \
  codelets/vector/fill.c \
  codelets/vector/norm.c \
  codelets/vector/norm_cpu.h \
  codelets/vector/panels.c \
  codelets/vector/panels.h \
  codelets/vector/pointwise.c \
  codelets/vector/pointwise_cpu.h \
  codelets/vector/terms.h \
  codelets/vector/vector.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/vector/await.c \
  codelets/vector/await.h \
  codelets/vector/convert_kernel.cu \
  codelets/vector/panels.cuh \
  codelets/vector/sums.cu \
  codelets/vector/vector.cu
endif
