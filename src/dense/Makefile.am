libcore_la_SOURCES += \
  src/dense/dense.h \
  src/dense/matrix.c \
  src/solver/dense.c
