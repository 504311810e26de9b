/* Turns C source into a loaded module: from those that the process has, from the cache, or from
 * the compiler. */
#include "src/jit/compile.h"

#include "src/base/memory.h"
#include "src/jit/compiler.h"
#include "src/jit/load.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

struct ss_module {
  ss_text key;
  void *handle;
  int64_t users;
  ss_module *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ss_module *modules;
static atomic_int_fast64_t compiler_runs;

const ss_simd_target *ss_compile_target(void) {
  static const ss_simd_target generic = {"generic", 16, {NULL}};
#ifdef __x86_64__
  static const ss_simd_target avx2 = {"avx2", 32, {"-mavx2", "-mfma"}};
  static const ss_simd_target avx512 = {
      "avx512",
      64,
      {"-mavx512f", "-mavx512vl", "-mavx512dq", "-mfma", "-mprefer-vector-width=512"}};
  const char *limit = getenv("STARSOLVE_SIMD");
  limit = limit ? limit : "";
  if (!strcmp(limit, generic.name) || !__builtin_cpu_supports("avx2") ||
      !__builtin_cpu_supports("fma"))
    return &generic;
  if (!strcmp(limit, avx2.name) || !__builtin_cpu_supports("avx512vl") ||
      !__builtin_cpu_supports("avx512dq"))
    return &avx2;
  return &avx512;
#else
  return &generic;
#endif
}

/* Call under the lock. */
static ss_module *share(const char *key) {
  ss_module *module = modules;
  while (module && strcmp(module->key.data, key) != 0)
    module = module->next;
  if (module)
    module->users++;
  return module;
}

/* After a refusal, a source that is surely right tells whether the fault is the compiler's. */
static starsolve_status run_compiler(const char *path, const char *const options[],
                                     const char *source, void **bytes, int64_t *size) {
  compiler_runs++;
  const starsolve_status status = ss_compiler_run(path, options, source, bytes, size);
  if (status != STARSOLVE_ERROR_ARGUMENT)
    return status;
  const starsolve_status probe =
      ss_compiler_run(path, options, "#include <math.h>\nint probe;\n", bytes, size);
  ss_free(*bytes);
  *bytes = NULL;
  if (probe == STARSOLVE_ERROR_ARGUMENT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "the C compiler %s does not work: %s", path,
                    starsolve_error_detail());
  return probe ? probe : status;
}

static starsolve_status load(const char *key, const char *path, const char *const options[],
                             const char *source, void **handle) {
  void *bytes = NULL;
  int64_t size = 0;
  if (ss_cache_load(key, &bytes, &size)) {
    const starsolve_status status = ss_load_object(bytes, size, handle);
    ss_free(bytes);
    if (!status)
      return status;
  }
  SS_CHECK(run_compiler(path, options, source, &bytes, &size));
  const starsolve_status status = ss_load_object(bytes, size, handle);
  if (!status)
    ss_cache_store(key, bytes, size);
  ss_free(bytes);
  return status;
}

/* A home folder may be shared by machines of different kinds. */
static void add_system(ss_text *key) {
  struct utsname system;
  ss_cache_key_add(key, uname(&system) == 0 ? system.machine : "");
  char library[64] = "";
  confstr(_CS_GNU_LIBC_VERSION, library, sizeof library);
  ss_cache_key_add(key, library);
}

starsolve_status ss_compile(const char *source, const ss_simd_target *target,
                            const char *const options[], ss_module **module) {
  static const char *const always[] = {"-shared", "-fPIC", "-pipe", NULL};
  const char *const *const lists[] = {always, target->options, options};
  const char *all[SS_MOST_COMPILER_OPTIONS + 1] = {NULL};
  char path[PATH_MAX];
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_module *fresh = *module = NULL;
  SS_CHECK(SS_NEW_ZEROED(fresh, 1));
  SS_TRY(ss_compiler_find(path, &fresh->key));
  add_system(&fresh->key);
  for (int32_t list = 0, count = 0; list < SS_LENGTH(lists); list++)
    for (const char *const *option = lists[list]; *option; option++) {
      if (count == SS_MOST_COMPILER_OPTIONS)
        SS_TRY(SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "more than %d compiler options", count));
      ss_cache_key_add(&fresh->key, all[count++] = *option);
    }
  ss_cache_key_add(&fresh->key, source);
  SS_TRY(fresh->key.status);

  pthread_mutex_lock(&lock);
  *module = share(fresh->key.data);
  pthread_mutex_unlock(&lock);
  if (*module)
    goto done;
  SS_TRY(load(fresh->key.data, path, all, source, &fresh->handle));
  pthread_mutex_lock(&lock);
  fresh->users = 1;
  fresh->next = modules;
  *module = modules = fresh;
  pthread_mutex_unlock(&lock);
done:
  if (*module != fresh) {
    ss_text_free(&fresh->key);
    ss_free(fresh);
  }
  return status;
}

ss_function ss_module_function(const ss_module *module, const char *name) {
  const void *address = dlsym(module->handle, name);
  ss_function function = NULL;
  memcpy(&function, &address, sizeof function);
  return function;
}

void ss_module_release(ss_module *module) {
  if (!module)
    return;
  pthread_mutex_lock(&lock);
  const bool last = --module->users == 0;
  if (last) {
    ss_module **link = &modules;
    while (*link != module)
      link = &(*link)->next;
    *link = module->next;
  }
  pthread_mutex_unlock(&lock);
  if (last) {
    dlclose(module->handle);
    ss_text_free(&module->key);
    ss_free(module);
  }
}

int64_t ss_compile_count(void) {
  return compiler_runs;
}
