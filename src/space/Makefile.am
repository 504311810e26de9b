libcore_la_SOURCES += \
  src/space/connected.c \
  src/space/connected.h \
  src/space/nodes.c \
  src/space/nodes.h \
  src/space/norms.c \
  src/space/owners.c \
  src/space/positions.c \
  src/space/problem/dirichlet.c \
  src/space/problem/form.c \
  src/space/problem/form.h \
  src/space/problem/loads.c \
  src/space/problem/materials.c \
  src/space/problem/null_space.c \
  src/space/problem/problem.c \
  src/space/problem/problem.h \
  src/space/problem/singularity.c \
  src/space/problem/system.c \
  src/space/samples.c \
  src/space/samples.h \
  src/space/space.c \
  src/space/space.h \
  src/space/topology.c \
  src/space/topology.h \
  src/space/transfer.c \
  src/space/values.c
