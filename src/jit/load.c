/* Loads a shared object with dlopen(), from an anonymous file or else from a scratch folder. */
#include "src/jit/load.h"

#include "src/jit/folders.h"

#include <dlfcn.h>
#include <fcntl.h>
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
static starsolve_status load_from_memory(const void *bytes, int64_t size, void **handle) {
  static atomic_uint_fast64_t serial;
  char path[256] = "/proc/self/fd/";
  size_t length = strlen(path);
  for (uint64_t bits = ++serial; bits > 0; bits >>= 1)
    length += (size_t)snprintf(path + length, sizeof path - length, "%s", bits & 1 ? "./" : ".//");
  starsolve_status status = STARSOLVE_ERROR_UNSUPPORTED;
  const int file = memfd_create("starsolve-kernel", MFD_CLOEXEC);
  if (file < 0)
    return status;
  snprintf(path + length, sizeof path - length, "%d", file);
  if (ss_file_write(file, bytes, size))
    status = open_object(path, handle);
  close(file);
  return status;
}

static starsolve_status load_from_folder(int32_t place, const void *bytes, int64_t size,
                                         void **handle) {
  char folder[PATH_MAX], path[PATH_MAX];
  starsolve_status status = STARSOLVE_ERROR_UNSUPPORTED;
  if (!ss_folder_create_scratch(place, folder))
    return status;
  const int file = ss_path_join(path, folder, "kernel.so")
                       ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700)
                       : -1;
  if (file >= 0) {
    const bool written = ss_file_write(file, bytes, size);
    if (close(file) == 0 && written)
      status = open_object(path, handle);
  }
  ss_folder_remove_scratch(folder);
  return status;
}

starsolve_status ss_load_object(const void *bytes, int64_t size, void **handle) {
  starsolve_status status = load_from_memory(bytes, size, handle);
  for (int32_t place = 0; status == STARSOLVE_ERROR_UNSUPPORTED && place < SS_SCRATCH_PLACES;
       place++)
    status = load_from_folder(place, bytes, size, handle);
  return status == STARSOLVE_ERROR_UNSUPPORTED
             ? SS_ERROR(status, "compiled code can be loaded neither from memory nor from a "
                                "temporary folder; set TMPDIR to one that allows programs")
             : status;
}
