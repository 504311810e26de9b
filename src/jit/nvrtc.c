/* Compiles CUDA C++ with NVRTC, through the cache. Loading NVRTC takes longer than all the rest
 * of a warm set-up, so it waits for a miss. */
#include "src/jit/nvrtc.h"

#include "src/base/memory.h"
#include "src/jit/cache.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// clang-format off
#define FUNCTIONS(X)                                                                               \
  X(CreateProgram) X(CompileProgram) X(DestroyProgram) X(GetErrorString) X(GetProgramLogSize)      \
  X(GetProgramLog) X(GetCUBINSize) X(GetCUBIN) X(GetPTXSize) X(GetPTX) X(GetNumSupportedArchs)     \
  X(GetSupportedArchs) X(Version)
// clang-format on
#define MEMBER(name) __typeof__(nvrtc##name) *(name);
#define SYMBOL(name) {"nvrtc" #name, &nvrtc.name},

static struct { FUNCTIONS(MEMBER) } nvrtc;
static char why_missing[SS_DETAIL_SIZE];

static const char *const options[] = {"--std=c++17", "--device-as-default-execution-space",
                                      "--disable-warnings"};

/* Its bare name or, if `beside`, its path in the folder of the CUDA runtime that is in use. */
static void name_library(bool beside, char path[PATH_MAX]) {
  Dl_info runtime = {0};
  const bool found = beside && dladdr(dlsym(RTLD_DEFAULT, "cudaGetDevice"), &runtime);
  const char *slash = found ? strrchr(runtime.dli_fname, '/') : NULL;
  snprintf(path, PATH_MAX, "%.*slibnvrtc.so.%d", slash ? (int)(slash + 1 - runtime.dli_fname) : 0,
           slash ? runtime.dli_fname : "", CUDART_VERSION / 1000);
}

static void open_library(void) {
  static const struct {
    const char *name;
    void *address;
  } symbols[] = {FUNCTIONS(SYMBOL)};
  char path[PATH_MAX];
  void *library = NULL;
  for (int32_t attempt = 0; attempt < 2 && !library; attempt++) {
    name_library(attempt == 0, path);
    library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  }
  for (int32_t i = 0; i < SS_LENGTH(symbols) && !why_missing[0]; i++) {
    const void *function = library ? dlsym(library, symbols[i].name) : NULL;
    memcpy(symbols[i].address, &function, sizeof function);
    if (!function)
      snprintf(why_missing, sizeof why_missing, "%s", dlerror());
  }
}

static starsolve_status need_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_library);
  if (why_missing[0])
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "NVRTC cannot be loaded (%s): install the whole CUDA Toolkit", why_missing);
  return STARSOLVE_SUCCESS;
}

static starsolve_status identify_compiler(ss_text *key) {
  char path[PATH_MAX];
  struct stat facts;
  name_library(true, path);
  ss_cache_key_add(key, path);
  if (path[0] == '/' && stat(path, &facts) == 0) {
    ss_text_add(key, "file %jd %jd\n", (intmax_t)facts.st_size, (intmax_t)facts.st_mtime);
    return STARSOLVE_SUCCESS;
  }
  int version[2] = {0};
  SS_CHECK(need_library());
  nvrtc.Version(&version[0], &version[1]);
  ss_text_add(key, "version %d.%d\n", version[0], version[1]);
  return STARSOLVE_SUCCESS;
}

static starsolve_status check(nvrtcResult result) {
  if (result == NVRTC_SUCCESS)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(result == NVRTC_ERROR_OUT_OF_MEMORY ? STARSOLVE_ERROR_MEMORY
                                                      : STARSOLVE_ERROR_UNSUPPORTED,
                  "NVRTC failed with %s", nvrtc.GetErrorString(result));
}

/* The newest capability that NVRTC knows and the GPU runs. */
static starsolve_status find_target(int32_t capability, int32_t *target) {
  int count = 0, *known = NULL;
  SS_CHECK(check(nvrtc.GetNumSupportedArchs(&count)));
  SS_CHECK(SS_NEW_ZEROED(known, count));
  nvrtc.GetSupportedArchs(known);
  *target = 0;
  for (int32_t i = 0; i < count; i++)
    if (known[i] <= capability)
      *target = SS_MAX(*target, known[i]);
  ss_free(known);
  if (*target == 0)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "compute capability %d is too old for this NVRTC",
                    capability);
  return STARSOLVE_SUCCESS;
}

static starsolve_status report(nvrtcProgram program) {
  size_t size = 0;
  char *log = NULL;
  SS_CHECK(check(nvrtc.GetProgramLogSize(program, &size)));
  SS_CHECK(SS_NEW_ZEROED(log, (int64_t)size + 1));
  nvrtc.GetProgramLog(program, log);
  for (size = strlen(log); size > 0 && log[size - 1] == '\n';)
    log[--size] = '\0';
  ss_error_set_detail("%s", log);
  ss_free(log);
  return STARSOLVE_ERROR_ARGUMENT;
}

/* For a GPU that is newer than NVRTC, the code is PTX, which the driver finishes. */
static starsolve_status translate(nvrtcProgram program, int32_t capability, void **code,
                                  int64_t *size) {
  int32_t target = 0;
  SS_CHECK(find_target(capability, &target));
  const bool native = target == capability;
  char architecture[48];
  snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d", native ? "sm" : "compute",
           target);
  const char *all[SS_LENGTH(options) + 1] = {architecture};
  memcpy(all + 1, options, sizeof options);
  const nvrtcResult result = nvrtc.CompileProgram(program, SS_LENGTH(all), all);
  SS_CHECK(result == NVRTC_ERROR_COMPILATION ? report(program) : check(result));

  size_t length = 0;
  char *bytes = NULL;
  SS_CHECK(check((native ? nvrtc.GetCUBINSize : nvrtc.GetPTXSize)(program, &length)));
  SS_CHECK(SS_NEW(bytes, (int64_t)length));
  *code = bytes;
  *size = (int64_t)length;
  return check((native ? nvrtc.GetCUBIN : nvrtc.GetPTX)(program, bytes));
}

static starsolve_status run_compiler(const ss_cuda_source *source, int32_t capability, void **code,
                                     int64_t *size) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t count = source->header_count;
  const char **texts = NULL;
  nvrtcProgram program = NULL;
  SS_CHECK(need_library());
  SS_CHECK(SS_NEW(texts, 2 * count));
  const char **names = texts + count;
  for (int32_t i = 0; i < count; i++) {
    texts[i] = source->headers[i].text;
    names[i] = source->headers[i].name;
  }
  SS_TRY(check(nvrtc.CreateProgram(&program, source->text, "generated", count, texts, names)));
  SS_TRY(translate(program, capability, code, size));
done:
  if (program)
    nvrtc.DestroyProgram(&program);
  ss_free(texts);
  if (status) {
    ss_free(*code);
    *code = NULL;
  }
  return status;
}

starsolve_status ss_cuda_compile(const ss_cuda_source *source, int32_t capability, void **code,
                                 int64_t *size) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_text key = {0};
  *code = NULL;
  SS_TRY(identify_compiler(&key));
  ss_text_add(&key, "%d\n", capability);
  for (int32_t i = 0; i < SS_LENGTH(options); i++)
    ss_cache_key_add(&key, options[i]);
  for (int32_t i = 0; i < source->header_count; i++) {
    ss_cache_key_add(&key, source->headers[i].name);
    ss_cache_key_add(&key, source->headers[i].text);
  }
  ss_cache_key_add(&key, source->text);
  SS_TRY(key.status);
  if (!ss_cache_load(key.data, code, size)) {
    SS_TRY(run_compiler(source, capability, code, size));
    ss_cache_store(key.data, *code, *size);
  }
done:
  ss_text_free(&key);
  return status;
}
