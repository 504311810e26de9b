libcore_la_SOURCES += \
  src/operator/apply.c \
  src/operator/assemble.c \
  src/operator/bind.c \
  src/operator/constraints.c \
  src/operator/cpu/emit.c \
  src/operator/cpu/kernel.c \
  src/operator/cpu/layout.c \
  src/operator/cpu/layout.h \
  src/operator/cuda/plan.h \
  src/operator/diagonal.c \
  src/operator/element/basis.c \
  src/operator/element/basis.h \
  src/operator/element/builtin.c \
  src/operator/element/function.c \
  src/operator/element/function.h \
  src/operator/element/lagrange.c \
  src/operator/element/quadrature.c \
  src/operator/element/quadrature.h \
  src/operator/element/restrict.c \
  src/operator/element/restriction.c \
  src/operator/element/restriction.h \
  src/operator/geometry.c \
  src/operator/ghosts.c \
  src/operator/ghosts.h \
  src/operator/host.c \
  src/operator/host.h \
  src/operator/linear.c \
  src/operator/linear.h \
  src/operator/map.c \
  src/operator/operator.c \
  src/operator/operator.h \
  src/operator/plan/addresses.c \
  src/operator/plan/addresses.h \
  src/operator/plan/divide.c \
  src/operator/plan/engine.c \
  src/operator/plan/pack.c \
  src/operator/plan/patch.c \
  src/operator/plan/plan.c \
  src/operator/plan/plan.h \
  src/operator/plan/variant.c \
  src/operator/term.c \
  src/operator/term.h \
  src/operator/transfer.c

if HAVE_CUDA
libcore_la_SOURCES += \
  src/operator/cuda/banks.c \
  src/operator/cuda/create.c \
  src/operator/cuda/plan.c \
  src/operator/cuda/source.c \
  src/operator/cuda/tables.c \
  src/operator/cuda/tuning.c
else
libcore_la_SOURCES += \
  src/operator/cuda/none.c
endif
