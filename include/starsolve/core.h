/* Statuses, scalar types and handles. */
#ifndef STARSOLVE_CORE_H
#define STARSOLVE_CORE_H

#include <stdint.h>

#define STARSOLVE_VERSION_MAJOR 0
#define STARSOLVE_VERSION_MINOR 1
#define STARSOLVE_VERSION_PATCH 0

#ifdef __cplusplus
#define STARSOLVE_LINKAGE extern "C"
#else
#define STARSOLVE_LINKAGE extern
#endif

#ifdef __GNUC__
#define STARSOLVE_API STARSOLVE_LINKAGE __attribute__((visibility("default")))
#else
#define STARSOLVE_API STARSOLVE_LINKAGE
#endif

/** What a call returns. Success is 0. Later releases may add failures. */
typedef enum starsolve_status {
  STARSOLVE_SUCCESS = 0,
  STARSOLVE_ERROR_ARGUMENT = 1,               /**< a null pointer, or a bad size, index or type */
  STARSOLVE_ERROR_OPTION = 2,                 /**< an unknown option or statistic, or a bad value */
  STARSOLVE_ERROR_STATE = 3,                  /**< another call or method must come first */
  STARSOLVE_ERROR_FILE = 4,                   /**< a file cannot be opened, read or written */
  STARSOLVE_ERROR_FORMAT = 5,                 /**< a file's content is malformed */
  STARSOLVE_ERROR_UNSUPPORTED = 6,            /**< past a limit of this release or this build */
  STARSOLVE_ERROR_MEMORY = 7,                 /**< out of host or device memory */
  STARSOLVE_ERROR_DEVICE = 8,                 /**< no such worker, or StarPU or CUDA failed */
  STARSOLVE_ERROR_NOT_FINITE = 9,             /**< NaN or infinity in the input */
  STARSOLVE_ERROR_NOT_SYMMETRIC = 10,         /**< the method needs a Hermitian matrix */
  STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE = 11, /**< as Cholesky or CG has found */
  STARSOLVE_ERROR_TOLERANCE = 12,             /**< the solution misses the option rtol */
  STARSOLVE_ERROR_SINGULAR = 13,              /**< the matrix is, or a needed diagonal is zero */
  STARSOLVE_ERROR_BREAKDOWN = 14,             /**< an iteration cannot go on, or has met NaN */
  STARSOLVE_ERROR_STOPPED = 15                /**< the monitor asked to stop */
} starsolve_status;

/** The type of the values. A complex value is a real part followed by an imaginary part. */
typedef enum starsolve_scalar {
  STARSOLVE_SCALAR_AUTO = 0, /**< files and model problems only: f64, or c64 for complex data */
  STARSOLVE_F32 = 1,         /**< float */
  STARSOLVE_F64 = 2,         /**< double */
  STARSOLVE_C32 = 3,         /**< two floats */
  STARSOLVE_C64 = 4,         /**< two doubles */
  /* Vectors of these three can be stored, copied and moved by a forest, but have no arithmetic. */
  STARSOLVE_I32 = 5, /**< int32_t */
  STARSOLVE_I64 = 6, /**< int64_t */
  STARSOLVE_BYTE = 7 /**< a byte with no meaning to the library */
} starsolve_scalar;

/** The workers, the default options and the communicator that other objects share. */
typedef struct starsolve_context starsolve_context;
/** One or more dense columns, on the host, on a device or on both. */
typedef struct starsolve_vector starsolve_vector;
/** A star forest: a fixed pattern for moving values between vectors and ranks. */
typedef struct starsolve_forest starsolve_forest;
/** A linear map. */
typedef struct starsolve_matrix starsolve_matrix;
/** A way to solve A x = b for one matrix, and what it has computed so far. */
typedef struct starsolve_solver starsolve_solver;

/** The version of the library in use, as "major.minor.patch". */
STARSOLVE_API const char *starsolve_version_string(void);

/** A fixed short name for a status, such as "not positive definite". */
STARSOLVE_API const char *starsolve_status_string(starsolve_status status);

/** The cause of the calling thread's latest failure. Valid until its next failure. */
STARSOLVE_API const char *starsolve_error_detail(void);

#endif
