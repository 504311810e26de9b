# STARSOLVE_FIND(NAME, CFLAGS CANDIDATES, LIBS CANDIDATES, INCLUDES, BODY, PACKAGES)
# Sets NAME_CFLAGS and NAME_LIBS to the first candidates that link; the user's own settings come
# in their place. Candidates are shell words.
AC_DEFUN([STARSOLVE_FIND], [
  AC_ARG_VAR([$1_CFLAGS], [compiler flags for $1])
  AC_ARG_VAR([$1_LIBS], [linker flags for $1])
  AC_MSG_CHECKING([for $1])
  found=no saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
  for cflags in $2; do
    for libs in $3; do
      cflags=${$1_CFLAGS:-$cflags} libs=${$1_LIBS:-$libs}
      CPPFLAGS="$saved_CPPFLAGS $cflags" LIBS="$libs -lm $saved_LIBS"
      AC_LINK_IFELSE([AC_LANG_PROGRAM([[$4]], [[$5]])], [found=yes])
      test $found = yes && break 2
    done
  done
  CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
  AS_IF([test $found = no], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([$1 is missing. Install $6, or set $1_CFLAGS and $1_LIBS.])
  ])
  AC_MSG_RESULT([$libs])
  $1_CFLAGS=$cflags $1_LIBS=$libs
])

AC_DEFUN([STARSOLVE_CHECK_LIBRARIES], [
  STARSOLVE_FIND([BLAS], ["" "-isystem /usr/include/openblas"],
    ["-lopenblas" "-llapacke -lopenblas" "-llapacke -llapack -lcblas" "-llapacke -llapack -lblas"],
    [#include <cblas.h>
#include <lapacke.h>],
    [double a = 1; return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', 1, &a, 1) + cblas_ddot(1, &a, 1, &a, 1);],
    [libopenblas-dev and liblapacke-dev (Debian, Ubuntu) or openblas-devel])
  STARSOLVE_FIND([METIS], [""], ["-lmetis" "-lmetis -lGKlib"], [#include <metis.h>],
    [idx_t options@<:@METIS_NOPTIONS@:>@; return METIS_SetDefaultOptions(options);],
    [libmetis-dev (Debian, Ubuntu) or metis-devel])
  STARSOLVE_FIND([AMD], ["" "-isystem /usr/include/suitesparse"],
    ["-lamd" "-lamd -lsuitesparseconfig"], [#include <amd.h>], [return amd_valid(0, 0, 0, 0);],
    [libsuitesparse-dev (Debian, Ubuntu) or suitesparse-devel])
  STARSOLVE_FIND([ZLIB], [""], ["-lz"], [#include <zlib.h>], [return !zlibVersion();],
    [zlib1g-dev (Debian, Ubuntu) or zlib-devel])
])

# Records where each dependency was found, so that programs run with no module loaded and no
# LD_LIBRARY_PATH.
AC_DEFUN([STARSOLVE_SET_RUN_PATHS], [
  RPATHS=
  for flag in $STARPU_LIBS $CUDA_LIBS $MPI_LIBS $HWLOC_LIBS $BLAS_LIBS $METIS_LIBS $AMD_LIBS $ZLIB_LIBS; do
    folder=${flag#-L}
    AS_CASE([$flag], [-L/usr/lib*|-L/lib*], [],
      [-L/*], [AS_CASE(["$RPATHS "], [*" -R$folder "*], [], [RPATHS="$RPATHS -R$folder"])])
  done
  AS_IF([test "$starpu_is_bundled" = yes], [RPATHS="$RPATHS -R\$(pkglibdir)/lib"])
  AC_SUBST([RPATHS])
])
