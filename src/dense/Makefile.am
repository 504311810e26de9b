pkginclude_HEADERS += include/starsolve/dense.h

libcore_la_SOURCES += \
  src/dense/dense.h \
  src/dense/factor.c \
  src/dense/factor.h \
  src/dense/inspect.c \
  src/dense/map.c \
  src/dense/matrix.c \
  src/dense/plan.c \
  src/dense/values.c \
  src/runtime/device_solver.h \
  src/solver/dense.c \
  src/solver/dense.h \
  src/solver/dense_ldlt.c \
  src/solver/refine.h
