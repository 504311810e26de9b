libcore_la_SOURCES += \
  src/krylov/analysis.c \
  src/krylov/bicgstab.c \
  src/krylov/cg.c \
  src/krylov/driver.c \
  src/krylov/gmres.c \
  src/krylov/iterative.c \
  src/krylov/iterative.h \
  src/krylov/krylov.h \
  src/krylov/method.h \
  src/krylov/minres.c \
  src/krylov/null_space.c \
  src/krylov/null_space.h \
  src/krylov/penalty.c \
  src/krylov/penalty.h \
  src/krylov/probe.c \
  src/krylov/probe.h \
  src/krylov/projector.c \
  src/krylov/projector.h \
  src/krylov/setup.c \
  src/krylov/solve.c \
  src/krylov/steps.c \
  src/krylov/table.c \
  src/krylov/workspace.c
