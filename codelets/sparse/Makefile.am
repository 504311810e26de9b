libcodelets_la_SOURCES += \
  codelets/sparse/arguments.h \
  codelets/sparse/entries.c \
  codelets/sparse/entries_cpu.h \
  codelets/sparse/gather.c \
  codelets/sparse/gather_cpu.h \
  codelets/sparse/inspect.c \
  codelets/sparse/inspect_cpu.h \
  codelets/sparse/multiply.c \
  codelets/sparse/multiply_cpu.h \
  codelets/sparse/residual.c \
  codelets/sparse/residual_cpu.h \
  codelets/sparse/row_sum_cpu.h \
  codelets/sparse/row_sums.cuh \
  codelets/sparse/rows.cuh \
  codelets/sparse/slices.cuh \
  codelets/sparse/sparse.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/sparse/entries.cu \
  codelets/sparse/gather.cu \
  codelets/sparse/inspect.cu \
  codelets/sparse/multiply.cu \
  codelets/sparse/residual.cu
endif
