libcore_la_SOURCES += \
  src/operator/apply.c \
  src/operator/assemble.c \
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
  src/operator/element/restriction.c \
  src/operator/element/restriction.h \
  src/operator/element/restriction_apply.c \
  src/operator/element/row_parts.c \
  src/operator/element/row_parts.h \
  src/operator/element/shape.c \
  src/operator/element/shape.h \
  src/operator/element_matrix.c \
  src/operator/element_matrix.h \
  src/operator/generator/generator.h \
  src/operator/map.c \
  src/operator/operator.c \
  src/operator/operator.h \
  src/operator/plan/cell_set.c \
  src/operator/plan/colouring.c \
  src/operator/plan/colouring.h \
  src/operator/plan/divide.c \
  src/operator/plan/pack.c \
  src/operator/plan/plan.c \
  src/operator/plan/plan.h \
  src/operator/sparsity.c \
  src/operator/sparsity.h \
  src/operator/term/backend.c \
  src/operator/term/bind.c \
  src/operator/term/geometry.c \
  src/operator/term/host.c \
  src/operator/term/host.h \
  src/operator/term/point_layout.c \
  src/operator/term/sum.c \
  src/operator/term/sum.h \
  src/operator/term/term.c \
  src/operator/term/term.h \
  src/operator/transfer.c

libcodelets_la_SOURCES += src/operator/affine_cell.c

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
