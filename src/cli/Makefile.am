bin_PROGRAMS += starsolve
starsolve_SOURCES = \
  src/cli/arguments.c \
  src/cli/cli.h \
  src/cli/conditions.c \
  src/cli/destination.c \
  src/cli/display.c \
  src/cli/equations.c \
  src/cli/info.c \
  src/cli/json.c \
  src/cli/launch.c \
  src/cli/main.c \
  src/cli/manufactured.c \
  src/cli/outcome.c \
  src/cli/pde.c \
  src/cli/pde_report.c \
  src/cli/report.c \
  src/cli/solve.c \
  src/cli/trace/trace.c \
  src/cli/trace/trace.h \
  src/cli/trace/events.c \
  src/cli/trace/files.c \
  src/cli/trace/gantt.c \
  src/cli/trace/paje.c \
  src/cli/trace/report.c \
  src/cli/trace/store.c \
  src/cli/trace/summary.c \
  src/cli/trace/tool.c
starsolve_CFLAGS = $(SOURCE_CFLAGS)
starsolve_LDADD = libstarsolve.la $(MPI_LIBS) -lm
