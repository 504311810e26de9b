/* A profiler that prints each NVTX range as it ends, with those around it: StarSolve/outer/inner.
 * NVTX finds it by the symbol at the end of this file. */
#include "config.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef STARSOLVE_HAVE_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static _Thread_local const char *open_ranges[16];
static _Thread_local int depth;

static nvtxDomainHandle_t create_domain(const char *name) {
  return (nvtxDomainHandle_t)name;
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *range) {
  (void)domain;
  open_ranges[depth] = range->message.ascii;
  return depth++;
}

static int pop(nvtxDomainHandle_t domain) {
  flockfile(stdout);
  fputs((const char *)domain, stdout);
  for (int k = 0; k < depth; k++)
    printf("/%s", open_ranges[k]);
  putchar('\n');
  funlockfile(stdout);
  return --depth;
}

static int attach(NvtxGetExportTableFunc_t get_table) {
  const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table = NULL;
  unsigned size = 0;
  if (!getenv("PRINT_RANGES") ||
      !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
    return 0;
  *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
  *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
  return 1;
}

NvtxInitializeInjectionNvtxFunc_t InitializeInjectionNvtx2_fnptr = attach;
#endif
