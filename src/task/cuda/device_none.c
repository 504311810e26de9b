/* device.h for a build without CUDA: there is no GPU, and no pointer is to one. */
#include "src/task/cuda/device.h"

static starsolve_status refuse(void) {
  return SS_ERROR(STARSOLVE_ERROR_DEVICE, "this StarSolve was built without CUDA");
}

starsolve_status ss_device_run(ss_device_function function, bool urgent, const void *arguments,
                               void *const *buffers) {
  (void)function, (void)urgent, (void)arguments, (void)buffers;
  return refuse();
}

void ss_device_close_workers(void) {}

ss_device_mark *ss_device_mark_create(void) {
  return NULL;
}

double ss_device_mark_seconds(ss_device_mark *first, ss_device_mark *second) {
  (void)first, (void)second;
  return 0;
}

void ss_device_mark_destroy(ss_device_mark *mark) {
  (void)mark;
}

void ss_device_get_name(uint32_t worker, char *name, size_t size) {
  (void)worker, (void)size;
  name[0] = '\0';
}

int32_t ss_device_count(void) {
  return 0;
}

int64_t ss_device_free_bytes(void) {
  return 0;
}

ss_device_space ss_device_get_space(uint32_t node) {
  (void)node;
  return (ss_device_space){0, 0};
}

bool ss_device_can_start(int32_t device) {
  (void)device;
  return false;
}

int64_t ss_device_finished_tasks(uint32_t node) {
  (void)node;
  return 0;
}

bool ss_device_pin(void *pointer, int64_t bytes) {
  (void)pointer, (void)bytes;
  return false;
}

void ss_device_unpin(void *pointer) {
  (void)pointer;
}

void *ss_device_allocate(uint32_t node, int64_t bytes) {
  (void)node, (void)bytes;
  return NULL;
}

void ss_device_free(uint32_t node, void *pointer, int64_t bytes) {
  (void)node, (void)pointer, (void)bytes;
}

starsolve_status ss_device_allocate_shared(int64_t bytes, void **pointer) {
  (void)bytes, (void)pointer;
  return refuse();
}

void ss_device_free_shared(void *pointer) {
  (void)pointer;
}

bool ss_device_owns(const void *pointer) {
  (void)pointer;
  return false;
}

starsolve_status ss_device_copy(void *target, int64_t target_pitch, const void *source,
                                int64_t source_pitch, int64_t bytes, int64_t columns) {
  (void)target, (void)target_pitch, (void)source, (void)source_pitch, (void)bytes, (void)columns;
  return refuse();
}

starsolve_status ss_device_find_node(const void *pointer, uint32_t *node) {
  (void)pointer;
  *node = 0;
  return refuse();
}

starsolve_status ss_device_finish_default_stream(uint32_t node) {
  (void)node;
  return refuse();
}

void ss_device_clear(void *pointer, int64_t bytes) {
  (void)pointer, (void)bytes;
}

ss_gpu_address ss_gpu_get_address(int32_t device) {
  (void)device;
  return (ss_gpu_address){""};
}

int32_t ss_gpu_find_missing_code(int32_t device) {
  (void)device;
  return 0;
}
