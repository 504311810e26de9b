AC_DEFUN([STARSOLVE_CHECK_CUDA], [
  AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [the CUDA Toolkit @<:@default: if found@:>@])],
    [], [with_cuda=check])
  AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch=LIST],
      [compute capabilities to compile for; newer GPUs compile the last when they load it
       @<:@default: this machine's GPUs, or else "80 90"@:>@])],
    [], [with_cuda_arch=])
  AC_ARG_VAR([NVCC], [the CUDA compiler])
  AC_ARG_VAR([NVCCFLAGS], [more flags for the CUDA compiler])

  have_cuda=no
  AS_CASE([$with_cuda],
    [no], [cuda_summary="no (disabled)"],
    [yes|check], [cuda_path="${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin"],
    [cuda_path=$with_cuda/bin])
  AS_IF([test "$with_cuda" != no], [
    AC_PATH_PROG([NVCC], [nvcc], [], [$cuda_path])
    AS_IF([test -z "$NVCC"],
      [cuda_summary="no (nvcc not found: install the CUDA Toolkit 12 or 13, or give --with-cuda=DIR)"],
      [test "$starpu_has_cuda" = no],
      [cuda_summary="no (this StarPU was built without CUDA: build-aux/build-starpu.sh builds one with it)"],
      [STARSOLVE_CHECK_CUDA_LIBRARIES])
    AS_IF([test "$have_cuda" = no && test "$with_cuda" != check], [AC_MSG_ERROR([CUDA: $cuda_summary])])
  ])

  AS_IF([test "$have_cuda" = yes], [
    AC_DEFINE([STARSOLVE_HAVE_CUDA], [1], [Define to build the CUDA codelets.])
    for arch in $(echo "$with_cuda_arch" | tr , ' '); do
      CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$arch,code=sm_$arch"
    done
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$arch,code=compute_$arch"
  ], [CUDA_CFLAGS= CUDA_LIBS=])
  AC_SUBST([CUDA_ARCH_FLAGS])
  AC_SUBST([CUDA_CFLAGS])
  AC_SUBST([CUDA_LIBS])
  AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
])

# The driver's libcuda is never linked, so that the library loads on a machine without a GPU.
AC_DEFUN([STARSOLVE_CHECK_CUDA_LIBRARIES], [
  cuda_dir=$(dirname "$(dirname "$NVCC")")
  cuda_version=$("$NVCC" --version | sed -n 's/.*release \(@<:@0-9.@:>@*\).*/\1/p')
  AS_IF([test -z "$with_cuda_arch"], [
    for arch in $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -nu); do
      "$NVCC" --list-gpu-arch | grep -qx "compute_$arch" && with_cuda_arch="$with_cuda_arch${with_cuda_arch:+ }$arch"
    done
    : "${with_cuda_arch:=80 90}"
  ])
  CUDA_LIBS="-lcusolver -lcublas -lcudart -lstdc++"
  AS_IF([test "$cuda_dir" != /usr], [
    cuda_libdir=$cuda_dir/lib64
    test -d "$cuda_libdir" || cuda_libdir=$cuda_dir/lib
    CUDA_CFLAGS="-isystem $cuda_dir/include"
    CUDA_LIBS="-L$cuda_libdir $CUDA_LIBS"
  ])
  saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $CUDA_CFLAGS" LIBS="$CUDA_LIBS $LIBS"
  AC_MSG_CHECKING([for the CUDA runtime, cuBLAS and cuSOLVER, 12 or later])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <cusolverDn.h>
#if CUDART_VERSION < 12000
#error too old
#endif]], [[cublasHandle_t handle; return cublasCreate(&handle) + cusolverDnCreate(0) + cudaFree(0);]])],
    [have_cuda=yes
     cuda_summary="$cuda_version in $cuda_dir, for compute capability $with_cuda_arch"],
    [cuda_summary="no (the toolkit in $cuda_dir lacks NVRTC, cuBLAS or cuSOLVER, or is older than 12: install the whole CUDA Toolkit 12 or 13)"])
  AC_MSG_RESULT([$have_cuda])
  CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
])
