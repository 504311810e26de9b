libcodelets_la_SOURCES += \
  codelets/front/arguments.h \
  codelets/front/assemble.c \
  codelets/front/children.cuh \
  codelets/front/delay.h \
  codelets/front/extend_add.c \
  codelets/front/front.h \
  codelets/front/kernels.c \
  codelets/front/kernels.h \
  codelets/front/kernels_cpu.h \
  codelets/front/launch.cuh \
  codelets/front/panel.c \
  codelets/front/pivot_cpu.h \
  codelets/front/pivot_math.cuh \
  codelets/front/pivot_tile.cuh \
  codelets/front/prepare.c \
  codelets/front/prepare.h \
  codelets/front/product_cpu.h \
  codelets/front/singletons_cpu.h \
  codelets/front/small_front.cuh \
  codelets/front/subtrees.c \
  codelets/front/tile.cuh \
  codelets/front/update.c

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/front/codelets.cu \
  codelets/front/entries.cu \
  codelets/front/pivoted.cu \
  codelets/front/prepare.cu \
  codelets/front/small_front.cu \
  codelets/front/step.cu \
  codelets/front/tile.cu
endif
