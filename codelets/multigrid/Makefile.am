libcodelets_la_SOURCES += \
  codelets/multigrid/cast.c \
  codelets/multigrid/cast.h \
  codelets/multigrid/cast_arguments.h

if HAVE_CUDA
libcodelets_la_SOURCES += \
  codelets/multigrid/cast_kernel.cu
endif
