/* Many threads at once, and many lives one after another. */
#ifndef TESTS_FAULTS_LIVES_H
#define TESTS_FAULTS_LIVES_H

#include "tests/faults/stories.h"

#include <malloc.h>
#include <pthread.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

enum { THREADS = 4, CYCLES = 10000 };

typedef struct {
  const char *device;
  starsolve_context *shared;
  const stage *references;
  pthread_barrier_t *together;
  int32_t thread_number, faults;
} player;

/* All play the same story at once, and in a sweep then different ones. */
static void *play_all(void *argument) {
  player *self = argument;
  for (int32_t round = 0; round < (sweeps ? 10 : 1); round++)
    for (int32_t k = 0; k < SS_LENGTH(stories); k++) {
      const int32_t index = (k + round * self->thread_number) % SS_LENGTH(stories);
      if (round == 0)
        pthread_barrier_wait(self->together);
      const stage s =
          perform(&stories[index], UNDISTURBED, self->device, self->shared, self->thread_number);
      if (s.wrong || !agree(&s, &self->references[index])) {
        tap_note("thread %d: %s %s", self->thread_number, stories[index].name,
                 stories[index].options);
        self->faults++;
      }
    }
  return NULL;
}

/* Half of the threads share a context. */
static void check_threads(const char *device) {
  static stage references[SS_LENGTH(stories)];
  starsolve_context *shared = NULL;
  pthread_t threads[THREADS];
  player players[THREADS];
  pthread_barrier_t together;
  for (int32_t k = 0; k < SS_LENGTH(stories); k++)
    references[k] = perform(&stories[k], UNDISTURBED, device, NULL, 0);
  const int64_t live = ss_memory_live_count();
  MUST(create_context(device, &shared));
  pthread_barrier_init(&together, NULL, THREADS);
  for (int32_t t = 0; t < THREADS; t++) {
    players[t] = (player){device, t % 2 ? shared : NULL, references, &together, t, 0};
    if (pthread_create(&threads[t], NULL, play_all, &players[t]) != 0)
      abort();
  }
  int32_t faults = 0;
  for (int32_t t = 0; t < THREADS; t++) {
    pthread_join(threads[t], NULL);
    faults += players[t].faults;
  }
  pthread_barrier_destroy(&together);
  starsolve_context_destroy(shared);
  tap_ok(faults == 0 && ss_memory_live_count() == live,
         "%s: %d threads play all %d stories at once", device, THREADS, SS_LENGTH(stories));
}

static double entries_of(const char *path) {
  double count = 0;
  DIR *entries = opendir(path);
  while (entries && readdir(entries))
    count++;
  if (entries)
    closedir(entries);
  return count;
}

/* In bytes: what all libraries hold of the heap, the resident pages, and what the GPU has given. */
typedef struct {
  double heap, resident, device, files, threads;
} footprint;

/* AddressSanitizer keeps a heap of its own, and holds freed pages back. */
static footprint measure_footprint(bool on_gpu) {
  footprint now = {.files = entries_of("/proc/self/fd"), .threads = entries_of("/proc/self/task")};
#if SANITIZED
  size_t __sanitizer_get_current_allocated_bytes(void);
  now.heap = (double)__sanitizer_get_current_allocated_bytes();
#else
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
  const struct mallinfo2 heap = mallinfo2();
  now.heap = (double)(heap.uordblks + heap.hblkhd);
#endif
  char line[128] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  if (file && fgets(line, sizeof line, file))
    now.resident = strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
  if (file)
    fclose(file);
#endif
  (void)on_gpu;
#ifdef STARSOLVE_HAVE_CUDA
  size_t unused = 0, total = 0;
  if (on_gpu && cudaMemGetInfo(&unused, &total) == cudaSuccess)
    now.device = (double)(total - unused);
#endif
  return now;
}

static void play_briefly(stage *s) {
  const double b[] = {2, 2, 2, 2};
  double x[4] = {0};
  CALL(starsolve_matrix_create_model(s->context, STARSOLVE_F64, "lap2d:2", &s->m[0]));
  CALL(starsolve_solver_create(s->m[0], s->options, &s->solver[0]));
  CALL(starsolve_solver_solve_array(s->solver[0], 1, b, x));
  expect(s, x[3], 1, "the solution");
}

/* The first tenth fills the caches. A leak of one small block in each cycle is several times the
 * allowance for the heap. */
static void check_cycles(const char *device, const story *plots, int32_t count, int32_t cycles,
                         const char *what) {
  const bool on_gpu = strstr(device, "cuda");
  starsolve_context *shared = NULL;
  const int64_t live = ss_memory_live_count();
  MUST(create_context(device, &shared));
  footprint before = {0};
  bool right = true;
  for (int32_t cycle = 0; cycle < cycles && right; cycle++) {
    if (cycle == cycles / 10)
      before = measure_footprint(on_gpu);
    right =
        !perform(&plots[cycle % count], UNDISTURBED, device, cycle / count % 2 ? shared : NULL, 0)
             .wrong;
  }
  const footprint after = measure_footprint(on_gpu);
  starsolve_context_destroy(shared);
  tap_ok(right && ss_memory_live_count() == live && after.heap - before.heap < 128e3 &&
             after.resident - before.resident < 4e6 && after.device - before.device < 64e6 &&
             after.files <= before.files && after.threads <= before.threads,
         "%s: %d cycles of %s: the heap grows by %.0f kB, the resident set by %.0f kB, the GPU's "
         "memory by %.0f kB",
         device, cycles, what, (after.heap - before.heap) / 1e3,
         (after.resident - before.resident) / 1e3, (after.device - before.device) / 1e3);
}

static void check_lives(const char *device) {
  static const story brief[] = {{"", play_briefly, "method=cholesky", true},
                                {"", play_briefly, "method=cg", true},
                                {"", play_briefly, "method=ldlt", true},
                                {"", play_briefly, "method=lu", true},
                                {"", play_briefly, "method=cholesky precision=mixed", true},
                                {"", play_briefly, "method=gmres precond=ilu", true}};
  check_cycles(device, brief, SS_LENGTH(brief), SANITIZED && !sweeps ? CYCLES / 10 : CYCLES,
               "create, solve and destroy");
  if (sweeps)
    check_cycles(device, stories, SS_LENGTH(stories), 30 * SS_LENGTH(stories), "all stories");
}

/* With no other context alive, each of these starts and stops StarPU. */
static void check_restarts(void) {
  const story plot = {"", play_briefly, "", true};
  const int32_t rounds = sweeps ? 40 : 3;
  bool right = !perform(&plot, UNDISTURBED, "", NULL, 0).wrong;
  const footprint before = measure_footprint(false);
  for (int32_t round = 0; round < rounds; round++)
    right &= !perform(&plot, UNDISTURBED, "", NULL, 0).wrong;
  const footprint after = measure_footprint(false);
  tap_ok(right && ss_memory_live_count() == 0 && after.files <= before.files &&
             after.threads <= before.threads,
         "StarPU starts again %d times, and leaves no file or thread; the heap grows by %.0f kB",
         rounds, (after.heap - before.heap) / 1e3);
}

#endif
