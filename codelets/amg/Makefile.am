libcodelets_la_SOURCES += \
  codelets/amg/aggregate.c \
  codelets/amg/aggregate_passes.h \
  codelets/amg/amg.h \
  codelets/amg/arguments.h \
  codelets/amg/invert.c \
  codelets/amg/invert_passes.h \
  codelets/amg/items.c \
  codelets/amg/items.cuh \
  codelets/amg/items.h \
  codelets/amg/items_cpu.h \
  codelets/amg/lanczos.c \
  codelets/amg/lanczos_cpu.h \
  codelets/amg/modes.c \
  codelets/amg/modes_passes.h \
  codelets/amg/pattern.c \
  codelets/amg/pattern_passes.h \
  codelets/amg/product.c \
  codelets/amg/product_cpu.h \
  codelets/amg/strength.c \
  codelets/amg/survey.c \
  codelets/amg/survey_passes.h \
  codelets/amg/strength_passes.h \
  codelets/amg/strength_rules.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/amg/lanczos.cu \
  codelets/amg/pattern.cu \
  codelets/amg/product.cu \
  codelets/amg/sum_up.cu \
  codelets/amg/values.cu
endif
