/* Loads, stores and evicts the entries of the kernel cache. An entry is the CRC-32 of its
 * content, its key with a final zero, and the content. */
#include "src/jit/cache.h"

#include "src/base/memory.h"
#include "src/jit/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum { NAME_LENGTH = 16, MOST_BYTES = 512 << 20 };

void ss_cache_key_add(ss_text *key, const char *part) {
  ss_text_add(key, "%zu:%s\n", strlen(part), part);
}

static void name_entry(const char *key, char name[NAME_LENGTH + 1]) {
  snprintf(name, NAME_LENGTH + 1, "%08x%08x", (uint32_t)crc32_z(0, (const Bytef *)key, strlen(key)),
           (uint32_t)adler32_z(1, (const Bytef *)key, strlen(key)));
}

static uint32_t checksum(const void *bytes, int64_t size) {
  return (uint32_t)crc32_z(0, bytes, (size_t)size);
}

static bool read_entry(int file, const char *key, void **bytes, int64_t *size) {
  const int64_t key_size = (int64_t)strlen(key) + 1;
  struct stat facts;
  uint32_t sum = 0;
  if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || !ss_file_is_private(&facts) ||
      facts.st_size < (int64_t)sizeof sum + key_size || facts.st_size > MOST_BYTES)
    return false;
  *size = facts.st_size - (int64_t)sizeof sum - key_size;
  *bytes = ss_memory_allocate(SS_MAX(*size, key_size), 1, false);
  return *bytes && ss_file_read(file, &sum, sizeof sum) && ss_file_read(file, *bytes, key_size) &&
         memcmp(*bytes, key, (size_t)key_size) == 0 && ss_file_read(file, *bytes, *size) &&
         checksum(*bytes, *size) == sum;
}

bool ss_cache_load(const char *key, void **bytes, int64_t *size) {
  char name[NAME_LENGTH + 1];
  *bytes = NULL;
  const int folder = ss_folder_open_cache(NULL);
  if (folder < 0)
    return false;
  name_entry(key, name);
  const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  close(folder);
  if (file < 0)
    return false;
  const bool hit = read_entry(file, key, bytes, size);
  if (hit) {
    futimens(file, NULL);
  } else {
    ss_free(*bytes);
    *bytes = NULL;
  }
  close(file);
  return hit;
}

/* Removes the entries and drafts last used before `limit`. Returns the bytes of the others, and the
 * time of the oldest. */
static int64_t remove_before(DIR *listing, time_t limit, time_t *oldest) {
  int64_t kept = 0;
  *oldest = time(NULL);
  rewinddir(listing);
  for (const struct dirent *item; (item = readdir(listing));) {
    struct stat facts;
    if (strspn(item->d_name, "0123456789abcdef") < NAME_LENGTH ||
        fstatat(dirfd(listing), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    if (facts.st_mtime < limit && unlinkat(dirfd(listing), item->d_name, 0) == 0)
      continue;
    kept += facts.st_size;
    *oldest = SS_MIN(*oldest, facts.st_mtime);
  }
  return kept;
}

/* Each round drops the older half of the span of ages. Closes the folder. */
static void trim(int folder) {
  DIR *listing = fdopendir(folder);
  if (!listing) {
    close(folder);
    return;
  }
  time_t limit = 0, oldest = 0;
  for (int32_t round = 0; round < 32 && remove_before(listing, limit, &oldest) > MOST_BYTES;
       round++)
    limit = oldest + (time(NULL) - oldest + 1) / 2;
  closedir(listing);
}

void ss_cache_store(const char *key, const void *bytes, int64_t size) {
  static atomic_uint drafts;
  char name[NAME_LENGTH + 1], draft[NAME_LENGTH + 64];
  const uint32_t sum = checksum(bytes, size);
  struct timespec now;
  const int folder = ss_folder_open_cache(NULL);
  if (folder < 0)
    return;
  name_entry(key, name);
  clock_gettime(CLOCK_REALTIME, &now); /* hosts that share the folder may share process numbers */
  snprintf(draft, sizeof draft, "%s.%ld.%u.%ld", name, (long)getpid(), drafts++, now.tv_nsec);
  const int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) {
    const bool written = ss_file_write(file, &sum, sizeof sum) &&
                         ss_file_write(file, key, (int64_t)strlen(key) + 1) &&
                         ss_file_write(file, bytes, size);
    if (close(file) != 0 || !written || renameat(folder, draft, folder, name) != 0)
      unlinkat(folder, draft, 0);
  }
  trim(folder);
}
