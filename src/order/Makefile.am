libcore_la_SOURCES += \
  src/order/amd.c \
  src/order/dissection.h \
  src/order/graph.h \
  src/order/metis.c \
  src/order/order.c \
  src/order/order.h

include src/order/dissection/Makefile.am
