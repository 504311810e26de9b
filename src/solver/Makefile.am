libcore_la_SOURCES += \
  src/solver/cholesky.c \
  src/solver/statistics.c \
  src/solver/steps.c \
  src/solver/factoring.c \
  src/solver/mixed.c \
  src/solver/refine.c \
  src/solver/solver.c \
  src/solver/solver.h
