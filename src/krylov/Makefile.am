libcore_la_SOURCES += \
  src/krylov/bicgstab.c \
  src/krylov/cg.c \
  src/krylov/gmres.c \
  src/krylov/iterate.c \
  src/krylov/iterative.c \
  src/krylov/iterative.h \
  src/krylov/iterative_choice.c \
  src/krylov/iterative_solve.c \
  src/krylov/krylov.h \
  src/krylov/minres.c \
  src/krylov/probe.c \
  src/krylov/probe.h \
  src/krylov/steps.c \
  src/krylov/steps.h \
  src/krylov/workspace.c
