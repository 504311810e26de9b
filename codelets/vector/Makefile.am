libcodelets_la_SOURCES += \
  codelets/vector/arguments.h \
  codelets/vector/convert.c \
  codelets/vector/copy.c \
  codelets/vector/fill.c \
  codelets/vector/vector.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/vector/vector.cu
endif
