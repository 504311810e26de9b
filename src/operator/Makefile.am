pkginclude_HEADERS += include/starsolve/basis.h include/starsolve/function.h \
  include/starsolve/operator.h include/starsolve/restriction.h

libcore_la_SOURCES += \
  src/operator/addresses.c \
  src/operator/addresses.h \
  src/operator/apply.c \
  src/operator/assemble.c \
  src/operator/basis.c \
  src/operator/basis.h \
  src/operator/bind.c \
  src/operator/builtin.c \
  src/operator/constraints.c \
  src/operator/diagonal.c \
  src/operator/divide.c \
  src/operator/engine.c \
  src/operator/function.c \
  src/operator/function.h \
  src/operator/geometry.c \
  src/operator/ghosts.c \
  src/operator/ghosts.h \
  src/operator/host.c \
  src/operator/host.h \
  src/operator/lagrange.c \
  src/operator/linear.c \
  src/operator/linear.h \
  src/operator/map.c \
  src/operator/operator.c \
  src/operator/operator.h \
  src/operator/pack.c \
  src/operator/patch.c \
  src/operator/plan.c \
  src/operator/plan.h \
  src/operator/quadrature.c \
  src/operator/quadrature.h \
  src/operator/restrict.c \
  src/operator/restriction.c \
  src/operator/restriction.h \
  src/operator/term.c \
  src/operator/term.h \
  src/operator/transfer.c \
  src/operator/variant.c

include src/operator/cpu/Makefile.am
include src/operator/cuda/Makefile.am
