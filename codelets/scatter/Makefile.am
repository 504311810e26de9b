libcodelets_la_SOURCES += \
  codelets/scatter/arguments.h \
  codelets/scatter/combine.h \
  codelets/scatter/move.c \
  codelets/scatter/move.h \
  codelets/scatter/move_cpu.h \
  codelets/scatter/words.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/scatter/move.cu
endif
