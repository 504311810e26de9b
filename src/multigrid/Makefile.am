libcore_la_SOURCES += \
  src/multigrid/amg.c \
  src/multigrid/amg.h \
  src/multigrid/check.c \
  src/multigrid/coarsen.c \
  src/multigrid/coarsen.h \
  src/multigrid/convert.c \
  src/multigrid/cycle.c \
  src/multigrid/cycle.h \
  src/multigrid/exchange.c \
  src/multigrid/exchange.h \
  src/multigrid/gather.c \
  src/multigrid/gather.h

include src/multigrid/pmg.am
