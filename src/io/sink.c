/* Writes a text file through zlib. A regular file is written under a temporary name, synced and
 * renamed, so a failure leaves the old one whole. */
#include "src/io/sink.h"

#include "src/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MOST_NAMES = 1000, ZLIB_BYTES = 1 << 17 };

struct ss_sink {
  const char *path;
  char target[PATH_MAX];    /* the path, with the links at its end followed */
  char temporary[PATH_MAX]; /* beside the target; empty when writing in place */
  int descriptor;
  gzFile stream;
};

static starsolve_status fail(const ss_sink *sink, int cause) {
  return SS_ERROR(cause == ENOMEM ? STARSOLVE_ERROR_MEMORY : STARSOLVE_ERROR_FILE,
                  "%s: cannot write: %s", sink->path, strerror(cause));
}

static starsolve_status open_temporary(ss_sink *sink, const struct stat *old) {
  static atomic_uint serial;
  int cause = EEXIST;
  for (int32_t tries = 0; tries < MOST_NAMES && cause == EEXIST; tries++) {
    char name[64];
    snprintf(name, sizeof name, ".starsolve-%ld-%u.tmp", (long)getpid(),
             atomic_fetch_add(&serial, 1));
    if (!ss_path_beside(sink->temporary, sink->target, name))
      return fail(sink, ENAMETOOLONG);
    sink->descriptor =
        open(sink->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    cause = sink->descriptor < 0 ? errno : 0;
  }
  if (cause) {
    sink->temporary[0] = 0;
    return fail(sink, cause);
  }
  if (old) {
    /* As far as the user's rights and the file system allow. A group that cannot be kept must not
     * hand its access to another. */
    const bool same_group = fchown(sink->descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(sink->descriptor, (uid_t)-1, old->st_gid) == 0;
    const mode_t others_as_group = (old->st_mode & 0707) | (old->st_mode & 07) << 3;
    fchmod(sink->descriptor, same_group ? old->st_mode & 0777 : others_as_group);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status open_target(ss_sink *sink) {
  const int cause = ss_path_follow(sink->path, sink->target);
  if (cause)
    return fail(sink, cause);
  const int named = ss_path_descriptor(sink->target);
  struct stat old;
  if (named >= 0)
    sink->descriptor = fcntl(named, F_DUPFD_CLOEXEC, 0);
  else if (stat(sink->path, &old) != 0)
    return errno == ENOENT && *sink->path ? open_temporary(sink, NULL) : fail(sink, errno);
  else if (!S_ISREG(old.st_mode))
    sink->descriptor = open(sink->path, O_WRONLY | O_CLOEXEC);
  else if (access(sink->target, W_OK) == 0) /* rename() would replace a read-only file */
    return open_temporary(sink, &old);
  return sink->descriptor >= 0 ? STARSOLVE_SUCCESS : fail(sink, errno);
}

static starsolve_status open_stream(ss_sink *sink) {
  const size_t length = strlen(sink->path);
  const bool compressed = length >= 3 && strcmp(sink->path + length - 3, ".gz") == 0;
  /* zlib closes its descriptor, and ours must outlive it for fsync(). */
  const int copy = fcntl(sink->descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0)
    return fail(sink, errno);
  sink->stream = gzdopen(copy, compressed ? "wb" : "wbT");
  if (!sink->stream) {
    close(copy);
    return fail(sink, ENOMEM);
  }
  gzbuffer(sink->stream, ZLIB_BYTES);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_sink_print(ss_sink *sink, const char *format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (gzputs(sink->stream, text) > 0)
    return STARSOLVE_SUCCESS;
  const int cause = errno;
  int code = Z_OK;
  gzerror(sink->stream, &code);
  return fail(sink, code == Z_ERRNO ? cause : ENOMEM);
}

/* Closes everything, and puts the new file in place only if all has gone well. */
static starsolve_status finish(ss_sink *sink, starsolve_status status) {
  const bool replacing = sink->temporary[0] != 0;
  if (sink->stream && gzclose(sink->stream) != Z_OK && status == STARSOLVE_SUCCESS)
    status = fail(sink, errno);
  if (replacing && status == STARSOLVE_SUCCESS && fsync(sink->descriptor) != 0 && errno != EINVAL)
    status = fail(sink, errno);
  if (sink->descriptor >= 0 && close(sink->descriptor) != 0 && status == STARSOLVE_SUCCESS)
    status = fail(sink, errno);
  if (replacing && status == STARSOLVE_SUCCESS && rename(sink->temporary, sink->target) != 0)
    status = fail(sink, errno);
  if (replacing && status != STARSOLVE_SUCCESS)
    unlink(sink->temporary);
  return status;
}

starsolve_status ss_sink_write_file(const char *path,
                                    starsolve_status (*print)(ss_sink *sink, const void *data),
                                    const void *data) {
  ss_sink sink = {.path = path, .descriptor = -1};
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return fail(&sink, ENOMEM);
  const locale_t host = uselocale(plain);

  /* A closed pipe or a limit on file sizes must give a status, not end the host program. */
  sigset_t fatal, mask;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &mask);

  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(open_target(&sink));
  SS_TRY(open_stream(&sink));
  SS_TRY(print(&sink, data));
done:
  status = finish(&sink, status);
  if (status != STARSOLVE_SUCCESS)
    while (sigtimedwait(&fatal, NULL, &(struct timespec){0}) > 0)
      continue;
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  uselocale(host);
  freelocale(plain);
  return status;
}
