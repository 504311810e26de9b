libcore_la_SOURCES += src/operator/cuda/plan.h src/runtime/compile_cuda.h

if HAVE_CUDA
libcore_la_SOURCES += \
  src/operator/cuda/banks.c \
  src/operator/cuda/create.c \
  src/operator/cuda/plan.c \
  src/operator/cuda/source.c \
  src/operator/cuda/tables.c \
  src/operator/cuda/tuning.c \
  src/runtime/compile_cuda.c \
  src/runtime/compile_cuda_load.c
else
libcore_la_SOURCES += src/operator/cuda/none.c
endif
