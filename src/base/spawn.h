/* Runs another program to its end with posix_spawnp(), and no shell. It needs only the C library,
 * so the program includes it too. */
#ifndef SS_BASE_SPAWN_H
#define SS_BASE_SPAWN_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child starts in `folder`, unless that is NULL, and writes its output and errors to the new
 * file `log`. Its signals are unblocked and at their defaults, but for those that nohup and a
 * background job ignore. Returns an errno, or 0 with the wait status in `ending`. ECHILD means that
 * it has run, and that the host ignores SIGCHLD or has reaped it. */
static inline int ss_spawn(const char *const words[], char *const variables[], const char *folder,
                           const char *log, int *ending) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t signals;
  pid_t child = 0;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  sigdelset(&signals, SIGHUP);
  sigdelset(&signals, SIGINT);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_init(&actions);
  int error = ENOMEM;
  if (!(folder && posix_spawn_file_actions_addchdir_np(&actions, folder)) &&
      !posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
      !posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_EXCL,
                                        0666) &&
      !posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO))
    error = posix_spawnp(&child, words[0], &actions, &attributes, (char *const *)words, variables);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  while (!error && waitpid(child, ending, 0) < 0)
    error = errno == EINTR ? 0 : errno;
  return error;
}

#endif
