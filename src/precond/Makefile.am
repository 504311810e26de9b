libcore_la_SOURCES += \
  src/precond/jacobi.c \
  src/precond/kinds.h \
  src/precond/precond.c \
  src/precond/precond.h
