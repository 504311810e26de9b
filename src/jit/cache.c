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

enum { NAME_LENGTH = 2 * SS_DIGEST_SIZE, MOST_BYTES = 512 << 20 };

void ss_cache_key_start(ss_cache_key *key) {
  ss_digest_start(key);
}

/* The size comes first, so that no two lists of parts run together into the same bytes. */
void ss_cache_key_add(ss_cache_key *key, const void *bytes, size_t size) {
  const uint64_t count = size;
  ss_digest_add(key, &count, sizeof count);
  ss_digest_add(key, bytes, size);
}

void ss_cache_key_add_text(ss_cache_key *key, const char *text) {
  ss_cache_key_add(key, text, strlen(text));
}

static void name_entry(const ss_cache_key *key, char name[NAME_LENGTH + 1]) {
  uint8_t digest[SS_DIGEST_SIZE];
  ss_digest_read(key, digest);
  for (int32_t i = 0; i < SS_DIGEST_SIZE; i++)
    snprintf(name + 2 * i, 3, "%02x", digest[i]);
}

static void checksum(ss_cache_key key, const void *bytes, int64_t size,
                     uint8_t sum[SS_DIGEST_SIZE]) {
  ss_cache_key_add(&key, bytes, (size_t)size);
  ss_digest_read(&key, sum);
}

static bool read_entry(int file, const ss_cache_key *key, void **bytes, int64_t *size) {
  struct stat facts;
  if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || !ss_file_is_private(&facts) ||
      facts.st_size < SS_DIGEST_SIZE || facts.st_size > MOST_BYTES)
    return false;
  uint8_t stored[SS_DIGEST_SIZE], found[SS_DIGEST_SIZE];
  *size = facts.st_size - SS_DIGEST_SIZE;
  *bytes = ss_memory_allocate(*size, 1, false);
  if (!*bytes || !ss_file_read(file, stored, sizeof stored) || !ss_file_read(file, *bytes, *size))
    return false;
  checksum(*key, *bytes, *size, found);
  return memcmp(stored, found, sizeof found) == 0;
}

bool ss_cache_load(const ss_cache_key *key, void **bytes, int64_t *size) {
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
    if (strspn(item->d_name, "0123456789abcdef") != NAME_LENGTH ||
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

void ss_cache_store(const ss_cache_key *key, const void *bytes, int64_t size) {
  static atomic_uint drafts;
  char name[NAME_LENGTH + 1], draft[NAME_LENGTH + 64];
  uint8_t sum[SS_DIGEST_SIZE];
  struct timespec now;
  const int folder = ss_folder_open_cache(NULL);
  if (folder < 0)
    return;
  name_entry(key, name);
  checksum(*key, bytes, size, sum);
  clock_gettime(CLOCK_REALTIME, &now); /* hosts that share the folder may share process numbers */
  snprintf(draft, sizeof draft, "%s.%ld.%u.%ld", name, (long)getpid(), drafts++, now.tv_nsec);
  const int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) {
    const bool written = ss_file_write(file, sum, sizeof sum) && ss_file_write(file, bytes, size);
    if (close(file) != 0 || !written || renameat(folder, draft, folder, name) != 0)
      unlinkat(folder, draft, 0);
  }
  trim(folder);
}
