libcodelets_la_SOURCES += \
  codelets/operator/batch.c \
  codelets/operator/generated.h \
  codelets/operator/interpret.c \
  codelets/operator/kernel.h \
  codelets/operator/operator.h \
  codelets/operator/point/builtin.h \
  codelets/operator/point/geometry.h \
  codelets/operator/recipe.c \
  codelets/operator/recipe.h \
  codelets/operator/start.c \
  codelets/operator/start.h \
  codelets/operator/tables.c \
  codelets/operator/tables.h

EMBEDDED += codelets/operator/point/builtin.h codelets/operator/point/geometry.h

include codelets/operator/cpu/Makefile.am
include codelets/operator/cuda/Makefile.am
