libcodelets_la_SOURCES += \
  codelets/dense/largest.cuh \
  codelets/dense/stage.c \
  codelets/dense/stage.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/dense/stage.cu
endif
