/* Loads a shared object with dlopen(), from an anonymous file in memory. */
#include "src/jit/load.h"

#include "src/jit/folders.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static starsolve_status open_object(const char *path, void **handle) {
  *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (*handle)
    return STARSOLVE_SUCCESS;
  const char *reason = dlerror();
  const char *symbol = reason ? strstr(reason, "undefined symbol") : NULL;
  return symbol ? SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the compiled source has an %s", symbol)
                : SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "compiled code cannot be loaded: %s",
                           reason ? reason : path);
}

/* The loader takes a path that it has seen for the object that it loaded then, and descriptors are
 * reused. So each path spells a new serial number in binary, as steps that lead nowhere. */
starsolve_status ss_load_object(const void *bytes, int64_t size, void **handle) {
  static atomic_uint_fast64_t serial;
  char path[256] = "/proc/self/fd/";
  size_t length = strlen(path);
  for (uint64_t bits = ++serial; bits > 0; bits >>= 1)
    length += (size_t)snprintf(path + length, sizeof path - length, "%s", bits & 1 ? "./" : ".//");
  const int file = memfd_create("starsolve-kernel", MFD_CLOEXEC);
  if (file < 0)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "compiled code cannot be loaded from memory: %s",
                    strerror(errno));
  snprintf(path + length, sizeof path - length, "%d", file);
  const starsolve_status status =
      ss_file_write(file, bytes, size)
          ? open_object(path, handle)
          : SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                     "compiled code cannot be copied to memory; check ulimit -f");
  close(file);
  return status;
}
