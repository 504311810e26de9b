/* Run-time compilation and its cache, in a folder of the test's own. */
#include "src/base/memory.h"
#include "src/jit/cache.h"
#include "src/jit/compile.h"
#include "src/jit/folders.h"
#include "src/jit/sources.h"
#include "tests/tap.h"

#include <dirent.h>
#include <fcntl.h>
#include <float.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static char top[PATH_MAX];
static const char *const no_options[] = {NULL};

/* A path under the test's folder, valid until the next call. */
static const char *inside(const char *name) {
  static char path[PATH_MAX];
  if (!ss_path_join(path, top, name))
    exit(1);
  return path;
}

static void write_file(const char *path, const char *text, mode_t mode) {
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
  if (file < 0 || !ss_file_write(file, text, (int64_t)strlen(text)) || close(file) != 0)
    exit(1);
}

/* Counts what a folder holds, and gives the path of one item. */
static int32_t list(const char *folder, char path[PATH_MAX]) {
  int32_t count = 0;
  DIR *listing = opendir(folder);
  for (const struct dirent *item; listing && (item = readdir(listing));)
    count += item->d_name[0] != '.' && ss_path_join(path, folder, item->d_name);
  if (listing)
    closedir(listing);
  return count;
}

static starsolve_status build(int32_t number, const char *const options[], ss_module **module) {
  char source[80];
  snprintf(source, sizeof source, "int answer(void) { return %d; }", number);
  return ss_compile(source, ss_compile_target(), options, module);
}

static int32_t ask(const ss_module *module) {
  return ((int (*)(void))ss_module_function(module, "answer"))();
}

/* The runs of the compiler that it takes to get the right answer, or -1. */
static int64_t runs_for(int32_t number, const char *const options[]) {
  const int64_t before = ss_compile_count();
  ss_module *module = NULL;
  const bool right = !build(number, options, &module) && ask(module) == number;
  ss_module_release(module);
  return right ? ss_compile_count() - before : -1;
}

static void test_text(void) {
  const double values[] = {0, 1, -0.1, 1.0 / 3, DBL_MAX, DBL_MIN / 8};
  bool exact = true;
  for (int32_t i = 0; i < SS_LENGTH(values); i++) {
    ss_text text = {0};
    ss_text_add_number(&text, values[i]);
    exact = exact && !text.status && strtod(text.data, NULL) == values[i];
    ss_text_free(&text);
  }
  tap_ok(exact, "numbers are printed exactly");
}

static void test_cache(void) {
  char entry[PATH_MAX], folder[PATH_MAX];
  struct stat facts;
  setenv("STARSOLVE_CACHE", inside("a cache/with $(odd) 'names';"), 1);
  close(ss_folder_open_cache(folder));
  tap_ok(runs_for(1, no_options) == 1, "a new source is compiled");
  tap_ok(runs_for(1, no_options) == 0, "and then comes from the cache");
  tap_ok(list(folder, entry) == 1 && !stat(entry, &facts) && (facts.st_mode & 077) == 0 &&
             !stat(folder, &facts) && (facts.st_mode & 077) == 0,
         "the cache and its entry are private");

  const int file = open(entry, O_WRONLY);
  tap_ok(pwrite(file, "damage", 6, 700) == 6 && !close(file) && runs_for(1, no_options) == 1,
         "a damaged entry is compiled again");
  const int again = open(entry, O_WRONLY);
  tap_ok(pwrite(again, "damage", 6, lseek(again, -6, SEEK_END)) == 6 && !close(again) &&
             runs_for(1, no_options) == 1,
         "also if only its last bytes are damaged");
  tap_ok(!truncate(entry, 1000) && runs_for(1, no_options) == 1, "so is a shortened one");
  tap_ok(!truncate(entry, 0) && runs_for(1, no_options) == 1, "and an empty one");
  tap_ok(!chmod(entry, 0620) && runs_for(1, no_options) == 1, "and one that others may write");
  if (chown(entry, geteuid() + 1, (gid_t)-1) == 0)
    tap_ok(runs_for(1, no_options) == 1, "and another user's");
  else
    tap_skip("another user's entry", "files cannot be given away");
  tap_ok(!unlink(entry) && !mkfifo(entry, 0600) && runs_for(1, no_options) == 1, "and a pipe");
  tap_ok(runs_for(1, no_options) == 0, "the entry is then whole again");
  tap_ok(!chmod(folder, 0777) && runs_for(1, no_options) == 1 && !chmod(folder, 0700),
         "a folder that others may write is not used");

  char other[PATH_MAX];
  tap_ok(!rename(entry, inside("aside")) && runs_for(2, no_options) == 1 &&
             list(folder, other) == 1 && !rename(inside("aside"), other) &&
             runs_for(2, no_options) == 1,
         "an entry under another key's name is refused");
  tap_ok(runs_for(2, (const char *const[]){"-O1", NULL}) == 1, "options are part of the key");

  const struct timespec long_ago[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
  write_file(entry, "", 0600);
  tap_ok(!truncate(entry, 600 << 20) && !utimensat(AT_FDCWD, entry, long_ago, 0) &&
             runs_for(3, no_options) == 1 && access(entry, F_OK) != 0 &&
             runs_for(2, no_options) == 0,
         "a full cache drops its oldest entry");

  setenv("STARSOLVE_CACHE", "", 1);
  tap_ok(runs_for(2, no_options) == 1, "an empty STARSOLVE_CACHE turns the cache off");
  unsetenv("STARSOLVE_CACHE");
  unsetenv("XDG_CACHE_HOME");
  write_file(inside("no folder"), "", 0600);
  setenv("HOME", inside("no folder"), 1);
  const int64_t first = runs_for(2, no_options);
  tap_ok(first == 1 && runs_for(2, no_options) == 0,
         "with no home to write in, the cache is in the temporary folder");
  tap_ok(list(inside("temporary files"), entry) == 1, "where nothing else is left behind");
}

/* Gives the entry of one key the name of another's, as if their hashes were equal. */
static bool misses_after_collision(const char *stored, const char *sought) {
  char folder[PATH_MAX], own[PATH_MAX], other[PATH_MAX];
  void *bytes = NULL;
  int64_t size = 0;
  setenv("STARSOLVE_CACHE", inside("collisions"), 1);
  close(ss_folder_open_cache(folder));
  ss_cache_store(sought, "right", 5);
  bool ready = ss_cache_load(sought, &bytes, &size) && size == 5 && !memcmp(bytes, "right", 5);
  ss_free(bytes);
  ready = ready && list(folder, own) == 1 && !unlink(own);
  ss_cache_store(stored, "wrong", 5);
  ready = ready && list(folder, other) == 1 && !rename(other, own);
  const bool hit = ss_cache_load(sought, &bytes, &size);
  ss_free(bytes);
  return ready && !unlink(own) && !hit;
}

static void test_collisions(void) {
  tap_ok(misses_after_collision("key 1", "key 2") && misses_after_collision("key", "key 2") &&
             misses_after_collision("key 2", "key"),
         "keys with one hash are kept apart, also if one starts with the other");
}

/* Each process rewrites one entry with its own byte, while reading what the others wrote. */
static bool contend(int32_t own) {
  static char content[1 << 15];
  memset(content, own, sizeof content);
  bool whole = runs_for(7, no_options) >= 0;
  for (int32_t round = 0; round < 20 && whole; round++) {
    void *bytes = NULL;
    int64_t size = 0;
    ss_cache_store("key", content, sizeof content);
    whole = ss_cache_load("key", &bytes, &size) && size == sizeof content &&
            memcmp(bytes, (char *)bytes + 1, sizeof content - 1) == 0;
    ss_free(bytes);
  }
  return whole;
}

static void test_processes(void) {
  char entry[PATH_MAX];
  setenv("STARSOLVE_CACHE", inside("shared"), 1);
  for (int32_t own = 1; own <= 4; own++)
    if (fork() == 0)
      _exit(!contend(own));
  int32_t good = 0;
  for (int outcome = 0; wait(&outcome) > 0;)
    good += outcome == 0;
  tap_ok(good == 4 && list(inside("shared/kernels-1"), entry) == 2,
         "four processes share a new cache");

  ss_module *first = NULL, *second = NULL, *again = NULL;
  MUST(build(7, no_options, &first));
  MUST(build(8, no_options, &second));
  MUST(build(7, no_options, &again));
  ss_module_release(first);
  tap_ok(again == first && ask(again) == 7 && ask(second) == 8 &&
             !ss_module_function(again, "other"),
         "modules are kept apart, and equal ones are shared");
  ss_module_release(second);
  ss_module_release(again);

  signal(SIGCHLD, SIG_IGN);
  tap_ok(runs_for(9, no_options) == 1, "a program that ignores its children can compile");
  signal(SIGCHLD, SIG_DFL);
}

static void test_failures(void) {
  const ss_simd_target *target = ss_compile_target();
  ss_module *module = NULL;
  ss_text text = {0};
  ss_text_add(&text, "\n\n\n#warning not the user's concern\n");
  ss_text_add_source(&text, "my \"own\" %s\n.c", "int f(void) {\n\n  return missing;\n}");
  tap_fails(ss_compile(text.data, target, no_options, &module), STARSOLVE_ERROR_ARGUMENT,
            "my \"own\" %s .c:3:", "an error has the user's own file name and line");
  tap_ok(strstr(starsolve_error_detail(), "missing") &&
             !strstr(starsolve_error_detail(), "concern"),
         "and the compiler's words, without earlier warnings");
  ss_text_free(&text);
  tap_fails(ss_compile("int nowhere(void); int f(void) { return nowhere(); }", target, no_options,
                       &module),
            STARSOLVE_ERROR_ARGUMENT, "nowhere", "a function that nothing defines is named");

  const int64_t live = ss_memory_live_count();
  bool clean = true, reached = true;
  setenv("STARSOLVE_CACHE", "", 1);
  for (int64_t countdown = 1; reached; countdown++) {
    ss_memory_fail_after(countdown);
    const starsolve_status status = build(1, no_options, &module);
    reached = ss_memory_fail_after(0) == 0;
    ss_module_release(module);
    clean = clean && status == (reached ? STARSOLVE_ERROR_MEMORY : STARSOLVE_SUCCESS);
  }
  tap_ok(clean && ss_memory_live_count() == live, "each allocation may fail");

  setenv("STARSOLVE_CC", "cc; true", 1);
  tap_fails(build(1, no_options, &module), STARSOLVE_ERROR_UNSUPPORTED, "cc; true",
            "the compiler's name is not a command line");
  setenv("STARSOLVE_CC", "false", 1);
  tap_fails(build(1, no_options, &module), STARSOLVE_ERROR_UNSUPPORTED, "does not work",
            "a broken compiler is not blamed on the source");
  unsetenv("STARSOLVE_CC");
  setenv("PATH", top, 1);
  tap_fails(build(1, no_options, &module), STARSOLVE_ERROR_UNSUPPORTED, "no C compiler",
            "a missing compiler is reported");
}

static int remove_item(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(path);
}

int main(void) {
  if (!ss_folder_create_scratch(0, top) && !ss_folder_create_scratch(1, top))
    return 1;
  mkdir(inside("temporary files"), 0700);
  setenv("TMPDIR", inside("temporary files"), 1);
  test_text();
  test_collisions();
  setenv("STARSOLVE_CACHE", "", 1);
  ss_module *module = NULL;
  if (build(0, no_options, &module) == STARSOLVE_ERROR_UNSUPPORTED &&
      strstr(starsolve_error_detail(), "no C compiler")) {
    tap_skip("compilation", starsolve_error_detail());
  } else {
    ss_module_release(module);
    test_cache();
    test_processes();
    test_failures();
  }
  nftw(top, remove_item, 8, FTW_DEPTH | FTW_PHYS);
  return tap_finish();
}
