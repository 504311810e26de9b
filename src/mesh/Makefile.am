libcore_la_SOURCES += \
  src/mesh/add_group.c \
  src/mesh/arrays.c \
  src/mesh/build.h \
  src/mesh/distribute.c \
  src/mesh/groups.c \
  src/mesh/incidence.c \
  src/mesh/incidence.h \
  src/mesh/input.c \
  src/mesh/input.h \
  src/mesh/input_cells.c \
  src/mesh/jacobian.c \
  src/mesh/keys.c \
  src/mesh/keys.h \
  src/mesh/lists.c \
  src/mesh/lists.h \
  src/mesh/matching.c \
  src/mesh/matching.h \
  src/mesh/mesh.c \
  src/mesh/mesh.h \
  src/mesh/model.c \
  src/mesh/neighbours.c \
  src/mesh/numbering.c \
  src/mesh/order.c \
  src/mesh/refine.c \
  src/mesh/rendezvous.c \
  src/mesh/rendezvous.h
