libcodelets_la_SOURCES += \
  codelets/dense/arguments.h \
  codelets/dense/columns.c \
  codelets/dense/columns_cpu.h \
  codelets/dense/conjugate.c \
  codelets/dense/dense.h \
  codelets/dense/entries.c \
  codelets/dense/entries_cpu.h \
  codelets/dense/factor.c \
  codelets/dense/multiply.c \
  codelets/dense/panels.h \
  codelets/dense/product.c \
  codelets/dense/product_cpu.h \
  codelets/dense/solve.c \
  codelets/dense/tile.c \
  codelets/dense/tile.h \
  codelets/dense/tile_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/dense/entries.cu \
  codelets/dense/tile.cu
endif
