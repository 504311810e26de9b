libcodelets_la_SOURCES += \
  codelets/blocks/arguments.h \
  codelets/blocks/blocks.h \
  codelets/blocks/substitute.c \
  codelets/blocks/substitute_cpu.h

if HAVE_CUDA
libcodelets_la_SOURCES += codelets/blocks/substitute.cu
endif
