# STARSOLVE_SYSTEM_INCLUDES(VARIABLE)
# Turns -I into -isystem, so that warnings in other projects' headers are not ours.
AC_DEFUN([STARSOLVE_SYSTEM_INCLUDES],
  [$1=$(echo " $[]$1 " | sed 's| -I/usr/include | |g; s| -I| -isystem |g')])

# STARSOLVE_STARPU_HAS(MACRO, VARIABLE)
AC_DEFUN([STARSOLVE_STARPU_HAS], [
  saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
  AC_CHECK_DECL([$1], [$2=yes], [$2=no], [#include <starpu_config.h>])
  CPPFLAGS=$saved_CPPFLAGS
])

AC_DEFUN([STARSOLVE_CHECK_STARPU], [
  PKG_CHECK_MODULES([HWLOC], [hwloc], [],
    [AC_MSG_ERROR([hwloc is missing. Install libhwloc-dev (Debian, Ubuntu) or hwloc-devel.])])
  hwloc_summary=$($PKG_CONFIG --modversion hwloc)

  PKG_CHECK_MODULES([STARPU], [starpu-1.4], [],
    [AC_MSG_ERROR([StarPU 1.4 is missing. ./quickstart.sh builds it; or run
build-aux/build-starpu.sh PREFIX and add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH.])])
  STARSOLVE_SYSTEM_INCLUDES([STARPU_CFLAGS])
  STARSOLVE_STARPU_HAS([STARPU_USE_CUDA], [starpu_has_cuda])
  STARSOLVE_STARPU_HAS([STARPU_USE_FXT], [starpu_has_fxt])
  STARSOLVE_STARPU_HAS([STARPU_HAVE_HWLOC], [starpu_has_hwloc])
  AS_IF([test "$starpu_has_hwloc" = no],
    [AC_MSG_ERROR([This StarPU was built without hwloc. build-aux/build-starpu.sh builds one with it.])])
  starpu_libdir=$($PKG_CONFIG --variable=libdir starpu-1.4)
  starpu_summary="$($PKG_CONFIG --modversion starpu-1.4) in $starpu_libdir"
  starpu_summary="$starpu_summary (CUDA: $starpu_has_cuda, FxT: $starpu_has_fxt)"

  # A StarPU inside the source tree goes when the tree does, so `make install` takes a copy.
  AC_SUBST([STARPU_PREFIX], [$($PKG_CONFIG --variable=prefix starpu-1.4)])
  starpu_is_bundled=no
  AS_CASE([$(cd "$starpu_libdir" 2>/dev/null && pwd -P)], ["$(cd "$srcdir" && pwd -P)"/*/lib],
    [starpu_is_bundled=yes starpu_summary="$starpu_summary, to be installed with StarSolve"])
  AM_CONDITIONAL([BUNDLED_STARPU], [test "$starpu_is_bundled" = yes])
])
