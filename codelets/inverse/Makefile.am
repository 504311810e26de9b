libcodelets_la_SOURCES += \
  codelets/inverse/arguments.h \
  codelets/inverse/inverse.h \
  codelets/inverse/invert.c \
  codelets/inverse/invert_cpu.h \
  codelets/inverse/pick.c

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/inverse/invert.cu
endif
