pkginclude_HEADERS += include/starsolve/callback.h

libcore_la_SOURCES += \
  src/krylov/bicgstab.c \
  src/krylov/cg.c \
  src/krylov/gmres.c \
  src/krylov/iterate.c \
  src/krylov/krylov.h \
  src/krylov/minres.c \
  src/krylov/probe.c \
  src/krylov/probe.h \
  src/krylov/steps.c \
  src/krylov/steps.h \
  src/krylov/workspace.c \
  src/matrix/callback.c \
  src/matrix/callback.h
