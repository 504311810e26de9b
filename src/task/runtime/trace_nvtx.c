/* Marks ranges for NVIDIA's profilers.
 *
 * NVTX is headers alone. It loads a profiler's library at its first call if the environment
 * names one, and otherwise each call is the test of a null pointer. */
#include "config.h"
#include "src/task/runtime/trace.h"

#ifdef STARSOLVE_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

static nvtxDomainHandle_t domain;

static void create_domain(void) {
  domain = nvtxDomainCreateA("StarSolve");
}

void ss_nvtx_push(const char *name, uint32_t colour) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_domain);
  const nvtxEventAttributes_t range = {.version = NVTX_VERSION,
                                       .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                       .colorType = NVTX_COLOR_ARGB,
                                       .color = 0xff000000U | colour,
                                       .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                       .message.ascii = name};
  nvtxDomainRangePushEx(domain, &range);
}

void ss_nvtx_pop(void) {
  nvtxDomainRangePop(domain);
}

#else

void ss_nvtx_push(const char *name, uint32_t colour) {
  (void)name, (void)colour;
}

void ss_nvtx_pop(void) {}

#endif
