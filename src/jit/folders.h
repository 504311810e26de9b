/* Where run-time compilation keeps its files. */
#ifndef SS_JIT_FOLDERS_H
#define SS_JIT_FOLDERS_H

#include "src/base/path.h"

#include <stdint.h>

/* Whether it is this user's, and no one else may write it. */
bool ss_file_is_private(const struct stat *facts);

/* These move all `size` bytes, or return false. */
bool ss_file_read(int file, void *bytes, int64_t size);
bool ss_file_write(int file, const void *bytes, int64_t size);

/* Opens the cache, creating it if need be, or returns -1. It lies in STARSOLVE_CACHE, of which an
 * empty value turns it off; or else in the first that is private and writable of
 * XDG_CACHE_HOME/starsolve, HOME/.cache/starsolve, TMPDIR/starsolve-UID and /tmp/starsolve-UID.
 * `path`, unless NULL, holds PATH_MAX bytes. */
int ss_folder_open_cache(char *path);

/* Creates a private, empty folder in one of several places, of which some may be unwritable or
 * full. */
enum { SS_SCRATCH_PLACES = 4 };
bool ss_folder_create_scratch(int32_t place, char path[PATH_MAX]);

#endif
