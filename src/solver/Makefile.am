libcore_la_SOURCES += \
  src/solver/descriptors.c \
  src/solver/engines.c \
  src/solver/preconditioner.c \
  src/solver/solver.c \
  src/solver/solver.h \
  src/solver/statistics.c \
  src/solver/steps.c
