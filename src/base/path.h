/* Joins paths, follows symbolic links, and makes and removes folders. It needs only the C library,
 * so the program includes it too. */
#ifndef SS_BASE_PATH_H
#define SS_BASE_PATH_H

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns false if the result is too long. */
static inline bool ss_path_join(char path[PATH_MAX], const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

/* The same for the folder of `sibling`, which may be `path`. An absolute `name` stays as it is. */
static inline bool ss_path_beside(char path[PATH_MAX], const char *sibling, const char *name) {
  const char *slash = strrchr(sibling, '/');
  const size_t kept = slash && *name != '/' ? (size_t)(slash + 1 - sibling) : 0;
  if (kept + strlen(name) >= PATH_MAX)
    return false;
  memmove(path, sibling, kept);
  memcpy(path + kept, name, strlen(name) + 1);
  return true;
}

static inline bool ss_path_is_program(const char *path) {
  struct stat facts;
  return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

/* The descriptor that a path such as /dev/fd/3 stands for, or -1. */
static inline int ss_path_descriptor(const char *path) {
  static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
  for (size_t k = 0; k < sizeof folders / sizeof *folders; k++) {
    const size_t length = strlen(folders[k]);
    if (strncmp(path, folders[k], length) != 0)
      continue;
    char *end = NULL;
    const long number = strtol(path + length, &end, 10);
    if (end != path + length && !*end && number >= 0 && number <= INT_MAX)
      return (int)number;
  }
  return -1;
}

/* Follows the links at a path's end, and returns an errno or 0. Unlike realpath(), it follows a
 * link whose target does not exist yet, and stops at a descriptor: /dev/stdout means the open
 * stream, not the file that the shell sent it to. */
static inline int ss_path_follow(const char *path, char target[PATH_MAX]) {
  enum { MOST_LINKS = 40 };
  if (!ss_path_beside(target, "", path))
    return ENAMETOOLONG;
  for (int hops = 0; hops < MOST_LINKS; hops++) {
    char link[PATH_MAX];
    const ssize_t length = readlink(target, link, sizeof link - 1);
    if (length < 0 || ss_path_descriptor(target) >= 0)
      return 0;
    link[length] = 0;
    if (!ss_path_beside(target, target, link))
      return ENAMETOOLONG;
  }
  return ELOOP;
}

/* Creates the missing folders that lead to `path`, after its first `given` bytes, as private. */
static inline void ss_path_create_parents(char *path, size_t given) {
  for (char *slash = strchr(path + given + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

static inline int ss_path_remove_entry(const char *path, const struct stat *facts, int kind,
                                       struct FTW *walk) {
  (void)facts, (void)kind, (void)walk;
  return remove(path);
}

/* Removes a folder with all that is in it. */
static inline void ss_path_remove_tree(const char *path) {
  const int open_folders = 8;
  nftw(path, ss_path_remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
}

#endif
