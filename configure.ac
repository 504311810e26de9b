AC_PREREQ([2.69])
AC_INIT([StarSolve], [0.1.0], [], [starsolve])
AC_CONFIG_SRCDIR([include/starsolve.h])
AC_CONFIG_AUX_DIR([build-aux/gnu])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat warnings in the library and the program as errors])])
AM_CONDITIONAL([WERROR], [test "x$enable_werror" = xyes])

AC_MSG_CHECKING([whether $CC takes -fcx-limited-range])
saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -Werror -fcx-limited-range"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()],
  [AC_MSG_RESULT([yes]); COMPLEX_CFLAGS=-fcx-limited-range], [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS
AC_SUBST([COMPLEX_CFLAGS])

STARSOLVE_CHECK_STARPU
STARSOLVE_CHECK_CUDA
STARSOLVE_CHECK_NVTX
STARSOLVE_CHECK_MPI
STARSOLVE_CHECK_LIBRARIES
STARSOLVE_SET_RUN_PATHS

features=
AS_IF([test "$have_cuda" = yes], [features="$features cuda"])
AS_IF([test "$have_mpi" = yes], [features="$features mpi"])
AS_IF([test "$starpu_has_fxt" = yes], [features="$features fxt"])
AS_IF([test "$have_nvtx" = yes], [features="$features nvtx"])
FEATURES=${features# }
AC_SUBST([FEATURES])
AC_DEFINE_UNQUOTED([STARSOLVE_FEATURES], ["$FEATURES"], [The optional parts of this build.])
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<SUMMARY

StarSolve $PACKAGE_VERSION
  StarPU       $starpu_summary
  hwloc        $hwloc_summary
  CUDA         $cuda_summary
  NVTX         $have_nvtx
  MPI          $mpi_summary
  BLAS/LAPACK  $BLAS_LIBS
  METIS        $METIS_LIBS
  AMD          $AMD_LIBS
  zlib         $ZLIB_LIBS
  Prefix       $prefix

SUMMARY
