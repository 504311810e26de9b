libcore_la_SOURCES += \
  src/comm/channel.h \
  src/comm/collectives.h \
  src/comm/communicator.h \
  src/comm/forest/create.c \
  src/comm/forest/derive.c \
  src/comm/forest/edges.c \
  src/comm/forest/edges.h \
  src/comm/forest/forest.h \
  src/comm/forest/ghosts.c \
  src/comm/forest/graph.c \
  src/comm/forest/graph.h \
  src/comm/forest/links.c \
  src/comm/forest/operations.c \
  src/comm/forest/plan.c \
  src/comm/forest/plan.h \
  src/comm/forest/query.c \
  src/comm/forest/scatter.c \
  src/comm/forest/scatter.h \
  src/comm/ranks.c \
  src/comm/ranks.h

if HAVE_MPI
libcore_la_SOURCES += \
  src/comm/channel_messages_mpi.c \
  src/comm/channel_sum_mpi.c \
  src/comm/collectives_mpi.c \
  src/comm/context_mpi.c \
  src/comm/progress_mpi.c \
  src/comm/request.h \
  src/comm/request_mpi.c \
  src/comm/share_mpi.c \
  src/comm/shared_memory.h \
  src/comm/shared_memory_mpi.c
else
libcore_la_SOURCES += \
  src/comm/mpi_none.c
endif
