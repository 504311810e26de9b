libcore_la_SOURCES += \
  src/task/activity.c \
  src/task/activity.h \
  src/task/context.c \
  src/task/context.h \
  src/task/cuda/device.h \
  src/task/cuda/device_access.h \
  src/task/cuda/device_capacity.h \
  src/task/cuda/device_scope.h \
  src/task/cuda/device_solver.h \
  src/task/cuda/device_worker.h \
  src/task/cuda/gpu.h \
  src/task/data/arena.c \
  src/task/data/arena.h \
  src/task/data/pager.c \
  src/task/data/pager.h \
  src/task/data/pool.c \
  src/task/data/pool.h \
  src/task/data/slab.c \
  src/task/data/slab.h \
  src/task/data/slab_copy.c \
  src/task/data/slab_notes.c \
  src/task/data/span.c \
  src/task/data/span.h \
  src/task/jobs.c \
  src/task/jobs.h \
  src/task/program.c \
  src/task/program.h \
  src/task/sequence.c \
  src/task/sequence.h \
  src/task/start/binding.c \
  src/task/start/binding.h \
  src/task/start/bus.c \
  src/task/start/bus.h \
  src/task/start/host.c \
  src/task/start/host.h \
  src/task/start/runtime.c \
  src/task/start/runtime.h \
  src/task/start/settings.c \
  src/task/start/settings.h \
  src/task/start/share.c \
  src/task/start/share.h \
  src/task/start/workers.c \
  src/task/start/workers.h \
  src/task/step_log.c \
  src/task/step_log.h \
  src/task/task.c \
  src/task/task.h \
  src/task/task_parts.h \
  src/task/team.c \
  src/task/team.h \
  src/task/trace.c \
  src/task/trace.h \
  src/task/trace_nvtx.c

if HAVE_CUDA
libcore_la_SOURCES += \
  src/task/cuda/device_memory.c \
  src/task/cuda/device_scope.c \
  src/task/cuda/device_worker.c \
  src/task/cuda/gpu_cuda.cu
else
libcore_la_SOURCES += \
  src/task/cuda/device_none.c \
  src/task/cuda/gpu_none.c
endif
