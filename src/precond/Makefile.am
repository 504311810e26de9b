libcore_la_SOURCES += \
  src/precond/chebyshev.c \
  src/precond/chebyshev.h \
  src/precond/incomplete.c \
  src/precond/jacobi.c \
  src/precond/kinds.h \
  src/precond/levels.c \
  src/precond/point_block.c \
  src/precond/precond.c \
  src/precond/precond.h \
  src/precond/schedule.c \
  src/precond/schedule.h \
  src/precond/spectrum.c
