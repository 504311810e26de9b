AC_DEFUN([STARSOLVE_CHECK_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi], [use MPI @<:@default: if found@:>@])],
    [], [with_mpi=check])
  AC_ARG_VAR([MPICC], [MPI's compiler wrapper, asked for the flags])
  AC_ARG_VAR([MPI_CFLAGS], [compiler flags for MPI, overriding MPICC])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding MPICC])

  have_mpi=no
  mpi_summary="no (disabled)"
  AS_IF([test "$with_mpi" != no], [
    AC_PATH_PROG([MPICC], [mpicc])
    AS_IF([test -z "$MPI_LIBS" && test -n "$MPICC"], [
      # Open MPI's wrapper, or else one that can only show its whole command, as MPICH's does.
      AS_IF([MPI_LIBS=$("$MPICC" --showme:link 2>/dev/null)],
        [MPI_CFLAGS=$("$MPICC" --showme:compile 2>/dev/null)],
        [MPI_CFLAGS= MPI_LIBS=
         for flag in $("$MPICC" -show 2>/dev/null | tr -d '"'); do
           AS_CASE([$flag], [-I*|-D*], [MPI_CFLAGS="$MPI_CFLAGS $flag"], [-L*|-l*], [MPI_LIBS="$MPI_LIBS $flag"])
         done])
    ])
    STARSOLVE_SYSTEM_INCLUDES([MPI_CFLAGS])
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
    AC_MSG_CHECKING([for MPI])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Finalize();]])],
      [have_mpi=yes mpi_summary=$MPI_LIBS],
      [mpi_summary="no (install libopenmpi-dev or openmpi-devel, or set MPI_CFLAGS and MPI_LIBS)"])
    AC_MSG_RESULT([$have_mpi])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    AS_IF([test "$have_mpi" = yes], [
      AS_IF([$PKG_CONFIG --exists starpumpi-1.4], [
        mpi_summary="$MPI_LIBS, with StarPU-MPI"
        MPI_LIBS="-L$starpu_libdir -lstarpumpi-1.4 $MPI_LIBS"
      ], [
        have_mpi=no
        mpi_summary="no (this StarPU was built without MPI: build-aux/build-starpu.sh builds one with it)"
      ])
    ])
    AS_IF([test "$have_mpi" = no && test "$with_mpi" != check], [AC_MSG_ERROR([MPI: $mpi_summary])])
  ])
  AS_IF([test "$have_mpi" = yes],
    [AC_DEFINE([STARSOLVE_HAVE_MPI], [1], [Define to build with MPI.])], [MPI_CFLAGS= MPI_LIBS=])
  AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
])
