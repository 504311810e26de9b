libcore_la_SOURCES += \
  src/order/amd.c \
  src/order/dissection.h \
  src/order/graph.h \
  src/order/matching.c \
  src/order/matching.h \
  src/order/matching_pairs.c \
  src/order/matching_parts.h \
  src/order/matching_scale.c \
  src/order/matching_search.c \
  src/order/matching_start.c \
  src/order/metis.c \
  src/order/order.c \
  src/order/order.h

include src/order/dissection/Makefile.am
