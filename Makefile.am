ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include $(STARPU_CFLAGS) $(CUDA_CFLAGS) \
  $(MPI_CFLAGS) $(BLAS_CFLAGS) $(METIS_CFLAGS) $(AMD_CFLAGS) $(ZLIB_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra
SOURCE_CFLAGS = $(AM_CFLAGS)
if WERROR
SOURCE_CFLAGS += -Werror
CUDA_WARNINGS = --Werror all-warnings --compiler-options -Wall,-Wextra,-Werror
endif

# Each comes before those that it needs.
DEPENDENCY_LIBS = $(MPI_LIBS) $(STARPU_LIBS) $(CUDA_LIBS) $(HWLOC_LIBS) $(BLAS_LIBS) $(METIS_LIBS) \
  $(AMD_LIBS) $(ZLIB_LIBS) -ldl -lm

# The folders' fragments add to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE README.md autogen.sh quickstart.sh \
  .clang-format .clang-tidy .ruff.toml \
  build-aux/build-starpu.sh build-aux/install-packages.sh build-aux/lint.sh \
  build-aux/nvcc-libtool.sh build-aux/summarise-tests.sh
libcore_la_SOURCES =
libcodelets_la_SOURCES =
EMBEDDED =

# Unless it says otherwise, a program links libcore, where tests can reach internal symbols.
LDADD = libcore.la
AM_LDFLAGS = $(RPATHS)
noinst_LTLIBRARIES = libcodelets.la libcore.la
libcore_la_CFLAGS = $(SOURCE_CFLAGS) -fvisibility=hidden
# The static library is made of the shared one's objects, so that nothing is compiled twice.
libcore_la_LIBTOOLFLAGS = --tag=disable-static
libcodelets_la_LIBTOOLFLAGS = --tag=disable-static
libcore_la_LIBADD = libcodelets.la $(DEPENDENCY_LIBS)

# Kernels fuse multiply-adds and multiply complex numbers without C's rescue of infinities.
libcodelets_la_CFLAGS = $(libcore_la_CFLAGS) -ftree-vectorize -fopenmp-simd -ffp-contract=fast \
  -fno-math-errno $(COMPLEX_CFLAGS)

lib_LTLIBRARIES = libstarsolve.la
libstarsolve_la_SOURCES =
libstarsolve_la_LIBADD = libcore.la
libstarsolve_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(RPATHS) \
  -export-symbols-regex '^starsolve_'

include_HEADERS = include/starsolve.h
pkginclude_HEADERS = include/starsolve/basis.h include/starsolve/callback.h \
  include/starsolve/context.h include/starsolve/core.h include/starsolve/dense.h \
  include/starsolve/factors.h include/starsolve/forest.h include/starsolve/function.h \
  include/starsolve/matrix.h include/starsolve/mesh.h include/starsolve/operator.h \
  include/starsolve/problem.h include/starsolve/restriction.h include/starsolve/solver.h \
  include/starsolve/space.h include/starsolve/starpu.h include/starsolve/vector.h
if HAVE_CUDA
pkginclude_HEADERS += include/starsolve/cuda.h
endif
if HAVE_MPI
pkginclude_HEADERS += include/starsolve/mpi.h
endif

# The text of the files in EMBEDDED goes into the library, for kernels compiled at run time.
nodist_libcore_la_SOURCES = src/jit/embedded.c
CLEANFILES += src/jit/embedded.c
EXTRA_DIST += build-aux/embed.sh $(EMBEDDED)
src/jit/embedded.c: build-aux/embed.sh $(EMBEDDED) Makefile
	$(AM_V_GEN)$(MKDIR_P) src/jit && \
	  $(SHELL) $(top_srcdir)/build-aux/embed.sh $(top_srcdir) $(EMBEDDED) >$@.new && mv $@.new $@

SUFFIXES = .cu
.cu.lo:
	$(AM_V_GEN)$(LIBTOOL) --quiet --tag=CC --tag=disable-static --mode=compile \
	  $(SHELL) $(top_srcdir)/build-aux/nvcc-libtool.sh $(NVCC) -ccbin $(CXX) -std=c++17 -O3 \
	  $(CUDA_ARCH_FLAGS) $(CUDA_WARNINGS) $(NVCCFLAGS) --compiler-options -fvisibility=hidden \
	  -I. -I$(top_srcdir) -I$(top_srcdir)/include -MMD -MP -MT $@ -MF $@.d -c $< -o $@
-include $(wildcard codelets/*/*.lo.d codelets/*/*/*.lo.d src/*/*/*.lo.d)
CLEANFILES += codelets/*/*.lo.d codelets/*/*/*.lo.d src/*/*/*.lo.d

# For build-aux/lint.sh and tests/fuzz/run.sh.
print-cppflags:
	@echo $(AM_CPPFLAGS)
print-rpaths:
	@echo $(RPATHS)
.PHONY: print-cppflags print-rpaths

include codelets/amg/Makefile.am
include codelets/blocks/Makefile.am
include codelets/common/Makefile.am
include codelets/dense/Makefile.am
include codelets/distributed_front/Makefile.am
include codelets/front/Makefile.am
include codelets/inverse/Makefile.am
include codelets/krylov/Makefile.am
include codelets/operator/Makefile.am
include codelets/precond/Makefile.am
include codelets/scatter/Makefile.am
include codelets/sparse/Makefile.am
include codelets/triangular/Makefile.am
include codelets/vector/Makefile.am
include codelets/warm_up/Makefile.am
include src/base/Makefile.am
include src/cli/Makefile.am
include src/comm/Makefile.am
include src/direct/Makefile.am
include src/engine/Makefile.am
include src/io/Makefile.am
include src/jit/Makefile.am
include src/krylov/Makefile.am
include src/matrix/Makefile.am
include src/mesh/Makefile.am
include src/operator/Makefile.am
include src/order/Makefile.am
include src/precond/Makefile.am
include src/solver/Makefile.am
include src/space/Makefile.am
include src/task/Makefile.am
include src/vector/Makefile.am
include examples/Makefile.am
include tests/Makefile.am
include bench/Makefile.am
include doc/Makefile.am
include package/Makefile.am
