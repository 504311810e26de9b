libcore_la_SOURCES += \
  src/jit/cache.c \
  src/jit/cache.h \
  src/jit/compile.c \
  src/jit/compile.h \
  src/jit/compiler.c \
  src/jit/compiler.h \
  src/jit/folders.c \
  src/jit/folders.h \
  src/jit/load.c \
  src/jit/load.h \
  src/jit/nvrtc.h \
  src/jit/sources.c \
  src/jit/sources.h

if HAVE_CUDA
libcore_la_SOURCES += \
  src/jit/cuda_module.c \
  src/jit/nvrtc.c
endif
