libcore_la_SOURCES += \
  src/solver/factoring.c \
  src/solver/mixed.c \
  src/solver/refine.c \
  src/solver/solver.c \
  src/solver/solver.h
