/* Finds the cache's folder and makes scratch folders, in places that no other user can tamper
 * with. */
#include "src/jit/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Its number changes if entries of the same name get another format. */
static const char cache_name[] = "kernels-1";

bool ss_file_is_private(const struct stat *facts) {
  return facts->st_uid == geteuid() && !(facts->st_mode & (S_IWGRP | S_IWOTH));
}

bool ss_file_read(int file, void *bytes, int64_t size) {
  for (int64_t done = 0; done < size;) {
    const ssize_t moved = read(file, (char *)bytes + done, (size_t)(size - done));
    if (moved == 0 || (moved < 0 && errno != EINTR))
      return false;
    done += moved < 0 ? 0 : moved;
  }
  return true;
}

bool ss_file_write(int file, const void *bytes, int64_t size) {
  struct rlimit limit; /* a write past it would end the program with a signal */
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
      (rlim_t)(lseek(file, 0, SEEK_CUR) + size) > limit.rlim_cur)
    return false;
  for (int64_t done = 0; done < size;) {
    const ssize_t moved = write(file, (const char *)bytes + done, (size_t)(size - done));
    if (moved == 0 || (moved < 0 && errno != EINTR))
      return false;
    done += moved < 0 ? 0 : moved;
  }
  return true;
}

/* The value of a variable, if it is an absolute path. */
static const char *folder_in(const char *variable) {
  const char *value = secure_getenv(variable);
  return value && value[0] == '/' ? value : NULL;
}

/* The checks are made on the open folder, through which its entries are then reached. So it does
 * not matter who may rename the folders above it. */
static int open_cache_in(const char *base, const char *below, bool create_base,
                         char path[PATH_MAX]) {
  const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  if (!base || snprintf(path, PATH_MAX, "%s/%s%s", base, below, cache_name) >= PATH_MAX)
    return -1;
  int folder = open(path, flags);
  if (folder < 0 && errno == ENOENT) {
    ss_path_create_parents(path, create_base ? 0 : strlen(base));
    mkdir(path, S_IRWXU);
    folder = open(path, flags);
  }
  struct stat facts;
  if (folder < 0 || (fstat(folder, &facts) == 0 && ss_file_is_private(&facts)))
    return folder;
  close(folder);
  return -1;
}

int ss_folder_open_cache(char *path) {
  char unwanted[PATH_MAX], own[32];
  path = path ? path : unwanted;
  const char *chosen = secure_getenv("STARSOLVE_CACHE");
  if (chosen)
    return chosen[0] ? open_cache_in(chosen, "", true, path) : -1;
  snprintf(own, sizeof own, "starsolve-%lu/", (unsigned long)geteuid());
  const char *const bases[] = {folder_in("XDG_CACHE_HOME"), folder_in("HOME"), folder_in("TMPDIR"),
                               "/tmp"};
  const char *const below[] = {"starsolve/", ".cache/starsolve/", own, own};
  for (int32_t place = 0; place < 4; place++) {
    const int folder = open_cache_in(bases[place], below[place], place == 0, path);
    if (folder >= 0 && faccessat(folder, ".", W_OK, AT_EACCESS) == 0)
      return folder;
    if (folder >= 0)
      close(folder);
  }
  return -1;
}

/* A compiler reaches its files by name, so no one else may be able to rename a folder on the way.
 */
static bool is_safe_from_renaming(const char *folder) {
  char path[PATH_MAX];
  if (!ss_path_join(path, folder, ""))
    return false;
  for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
    struct stat facts;
    slash[1] = '\0';
    if (stat(path, &facts) != 0)
      return false;
    /* In a container the owner of the system's folders may be unknown, and shown as 65534. */
    const bool trusted = facts.st_uid == geteuid() || facts.st_uid == 0 || facts.st_uid == 65534;
    if (!trusted || ((facts.st_mode & (S_IWGRP | S_IWOTH)) && !(facts.st_mode & S_ISVTX)))
      return false;
  }
  return true;
}

bool ss_folder_create_scratch(int32_t place, char path[PATH_MAX]) {
  char cache[PATH_MAX], real[PATH_MAX];
  const char *const bases[SS_SCRATCH_PLACES] = {folder_in("TMPDIR"), "/tmp", cache, "/dev/shm"};
  if (bases[place] == cache) {
    const int folder = ss_folder_open_cache(cache);
    if (folder < 0)
      return false;
    close(folder);
  }
  return bases[place] && realpath(bases[place], real) && is_safe_from_renaming(real) &&
         ss_path_join(path, real, "starsolve-XXXXXX") && mkdtemp(path);
}
