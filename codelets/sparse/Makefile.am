libcodelets_la_SOURCES += \
  codelets/sparse/arguments.h \
  codelets/sparse/gather.c \
  codelets/sparse/gather_cpu.h \
  codelets/sparse/inspect.c \
  codelets/sparse/inspect_cpu.h \
  codelets/sparse/product.c \
  codelets/sparse/product_cpu.h \
  codelets/sparse/rows.cuh \
  codelets/sparse/sparse.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/sparse/gather.cu \
  codelets/sparse/inspect.cu \
  codelets/sparse/product.cu
endif
