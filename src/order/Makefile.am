libcore_la_SOURCES += \
  src/order/amd.c \
  src/order/dissection/coarsen.c \
  src/order/dissection/coarsen.h \
  src/order/dissection/cut.h \
  src/order/dissection/dissection.h \
  src/order/dissection/domain.h \
  src/order/dissection/flow.c \
  src/order/dissection/leaf.c \
  src/order/dissection/levels.c \
  src/order/dissection/reduce.c \
  src/order/dissection/refine.c \
  src/order/dissection/search.c \
  src/order/dissection/search.h \
  src/order/dissection/split.c \
  src/order/dissection/subgraph.h \
  src/order/dissection/tree.c \
  src/order/matching/assignment.h \
  src/order/matching/matching.c \
  src/order/matching/matching.h \
  src/order/matching/pairs.c \
  src/order/matching/scale.c \
  src/order/matching/search.c \
  src/order/matching/start.c \
  src/order/metis.c \
  src/order/order.c \
  src/order/order.h
