EMBEDDED += \
  src/task/cuda/scratch.h

libcore_la_SOURCES += \
  src/task/codelet.h \
  src/task/context.c \
  src/task/context.h \
  src/task/cuda/device.h \
  src/task/cuda/device_scope.h \
  src/task/cuda/device_worker.h \
  src/task/data/arena.c \
  src/task/data/arena.h \
  src/task/data/pager.c \
  src/task/data/pager.h \
  src/task/data/pool.c \
  src/task/data/pool.h \
  src/task/data/replica.c \
  src/task/data/replica.h \
  src/task/data/slab.c \
  src/task/data/slab.h \
  src/task/data/slab_copy.c \
  src/task/data/slab_notes.c \
  src/task/data/span.c \
  src/task/data/span.h \
  src/task/jobs.c \
  src/task/jobs.h \
  src/task/launch.c \
  src/task/launch.h \
  src/task/parallel.c \
  src/task/parallel.h \
  src/task/pinned.c \
  src/task/pinned.h \
  src/task/program.c \
  src/task/program.h \
  src/task/runtime/activity.c \
  src/task/runtime/activity.h \
  src/task/runtime/machine.c \
  src/task/runtime/machine.h \
  src/task/runtime/trace.c \
  src/task/runtime/trace.h \
  src/task/runtime/trace_nvtx.c \
  src/task/sequence.c \
  src/task/sequence.h \
  src/task/start/binding.c \
  src/task/start/binding.h \
  src/task/start/bus.c \
  src/task/start/bus.h \
  src/task/start/host.c \
  src/task/start/host.h \
  src/task/start/settings.c \
  src/task/start/settings.h \
  src/task/start/share.c \
  src/task/start/share.h \
  src/task/start/start.c \
  src/task/start/start.h \
  src/task/start/workers.c \
  src/task/start/workers.h \
  src/task/step_log.c \
  src/task/step_log.h \
  src/task/task.c \
  src/task/task.h

if HAVE_CUDA
libcore_la_SOURCES += \
  src/task/cuda/device_memory.c \
  src/task/cuda/device_scope.c \
  src/task/cuda/device_worker.c \
  src/task/cuda/gpu_cuda.cu
else
libcore_la_SOURCES += \
  src/task/cuda/device_none.c
endif
