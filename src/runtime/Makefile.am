libcore_la_SOURCES += \
  src/runtime/activity.c \
  src/runtime/activity.h \
  src/runtime/arena.c \
  src/runtime/arena.h \
  src/runtime/binding.c \
  src/runtime/binding.h \
  src/runtime/bus.c \
  src/runtime/bus.h \
  src/runtime/cgroup.c \
  src/runtime/cgroup.h \
  src/runtime/channel.h \
  src/runtime/clock.h \
  src/runtime/collectives.h \
  src/runtime/communicator.h \
  src/runtime/context.c \
  src/runtime/context.h \
  src/runtime/device.h \
  src/runtime/device_access.h \
  src/runtime/device_room.h \
  src/runtime/device_scope.h \
  src/runtime/device_worker.h \
  src/runtime/error.c \
  src/runtime/error.h \
  src/runtime/gpu.h \
  src/runtime/host.c \
  src/runtime/host.h \
  src/runtime/jobs.c \
  src/runtime/jobs.h \
  src/runtime/memory.c \
  src/runtime/memory.h \
  src/runtime/names.c \
  src/runtime/names.h \
  src/runtime/options.c \
  src/runtime/options.h \
  src/runtime/pager.c \
  src/runtime/pager.h \
  src/runtime/pool.c \
  src/runtime/pool.h \
  src/runtime/program.c \
  src/runtime/program.h \
  src/runtime/ranks.c \
  src/runtime/ranks.h \
  src/runtime/runtime.c \
  src/runtime/runtime.h \
  src/runtime/scalar.h \
  src/runtime/sequence.c \
  src/runtime/sequence.h \
  src/runtime/settings.c \
  src/runtime/settings.h \
  src/runtime/share.c \
  src/runtime/share.h \
  src/runtime/slab.c \
  src/runtime/slab.h \
  src/runtime/slab_copy.c \
  src/runtime/slab_notes.c \
  src/runtime/span.c \
  src/runtime/span.h \
  src/runtime/step_log.c \
  src/runtime/step_log.h \
  src/runtime/task.c \
  src/runtime/task.h \
  src/runtime/task_parts.h \
  src/runtime/team.c \
  src/runtime/team.h \
  src/runtime/trace.c \
  src/runtime/trace.h \
  src/runtime/trace_nvtx.c \
  src/runtime/workers.c \
  src/runtime/workers.h

if HAVE_CUDA
libcore_la_SOURCES += src/runtime/device_memory.c src/runtime/device_scope.c \
  src/runtime/device_worker.c
else
libcore_la_SOURCES += src/runtime/device_none.c
endif

if HAVE_CUDA
libcore_la_SOURCES += src/runtime/gpu_cuda.cu
src/runtime/gpu_cuda.lo: src/runtime/gpu.h
CLEANFILES += src/runtime/gpu_cuda.lo.d
else
libcore_la_SOURCES += src/runtime/gpu_none.c
endif

if HAVE_MPI
libcore_la_SOURCES += \
  src/runtime/channel_mpi.c \
  src/runtime/channel_sum_mpi.c \
  src/runtime/collectives_mpi.c \
  src/runtime/context_mpi.c \
  src/runtime/flight.h \
  src/runtime/flight_mpi.c \
  src/runtime/handover.h \
  src/runtime/handover_mpi.c \
  src/runtime/share_mpi.c \
  src/runtime/wire_mpi.c
else
libcore_la_SOURCES += src/runtime/mpi_none.c
endif

include src/runtime/compile.am
