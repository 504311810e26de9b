libcodelets_la_SOURCES += \
  codelets/warm_up/arguments.h \
  codelets/warm_up/warm_up.c \
  codelets/warm_up/warm_up.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/warm_up/warm_up.cu
endif
