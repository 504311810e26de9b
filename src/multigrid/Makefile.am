libcore_la_SOURCES += \
  src/multigrid/amg.c \
  src/multigrid/amg.h \
  src/multigrid/cycle.c \
  src/multigrid/cycle.h \
  src/multigrid/gather.c \
  src/multigrid/gather.h

include src/multigrid/pmg.am
