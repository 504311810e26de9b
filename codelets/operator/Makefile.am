libcodelets_la_SOURCES += \
  codelets/operator/generated.h \
  codelets/operator/kernel.h

include codelets/operator/cpu/Makefile.am
include codelets/operator/cuda/Makefile.am
