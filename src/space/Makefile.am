libcore_la_SOURCES += \
  src/space/bodies.c \
  src/space/bodies.h \
  src/space/dirichlet.c \
  src/space/form.c \
  src/space/form.h \
  src/space/held.c \
  src/space/loads.c \
  src/space/materials.c \
  src/space/motions.c \
  src/space/nodes.c \
  src/space/nodes.h \
  src/space/norms.c \
  src/space/owners.c \
  src/space/positions.c \
  src/space/problem.c \
  src/space/problem.h \
  src/space/samples.c \
  src/space/samples.h \
  src/space/space.c \
  src/space/space.h \
  src/space/system.c \
  src/space/topology.c \
  src/space/topology.h \
  src/space/transfer.c \
  src/space/values.c
