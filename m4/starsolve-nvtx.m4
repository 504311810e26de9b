# NVTX 3 is headers alone, and comes with the CUDA Toolkit.
AC_DEFUN([STARSOLVE_CHECK_NVTX], [
  AC_ARG_WITH([nvtx],
    [AS_HELP_STRING([--without-nvtx], [leave out the ranges that NVIDIA's profilers show])],
    [], [with_nvtx=check])
  have_nvtx=no
  AS_IF([test "$with_nvtx" != no], [
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $CUDA_CFLAGS"
    AC_CHECK_HEADER([nvtx3/nvToolsExt.h], [have_nvtx=yes])
    CPPFLAGS=$saved_CPPFLAGS
  ])
  AS_IF([test "$have_nvtx" = yes],
    [AC_DEFINE([STARSOLVE_HAVE_NVTX], [1], [Define to mark phases and CUDA codelets with NVTX ranges.])],
    [test "$with_nvtx" = yes],
    [AC_MSG_ERROR([nvtx3/nvToolsExt.h is missing. Build with CUDA, or add its folder to CPPFLAGS.])])
])
