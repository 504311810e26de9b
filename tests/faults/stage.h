/* A story is a short use of the public interface, which notes numbers that tell whether it went
 * right. The tests play each story while allocations fail, from several threads, and over and over.
 */
#ifndef TESTS_FAULTS_STAGE_H
#define TESTS_FAULTS_STAGE_H

#include "src/base/memory.h"
#include "tests/ranks.h"

#include <math.h>
#include <starsolve/problem.h>
#include <unistd.h>

typedef enum {
  UNDISTURBED,
  EACH_CALL, /* a call fails at its first allocation, then at its second, until it gets through */
  REPEAT,    /* the test makes one allocation fail, and that call is made again */
  GIVE_UP    /* all fail from some point on, and the first refusal ends the story */
} manner;

enum { PROPS = 12, MOST_NOTES = 64 };

typedef struct {
  manner how;
  const char *options; /* the story's own */
  char path[512];      /* a scratch file's, without an ending */
  int64_t tries, refusals;
  const char *refused; /* the latest call that was */
  bool stopped, wrong;
  int32_t note_count;
  double notes[MOST_NOTES];
  starsolve_context *context;
  starsolve_vector *v[PROPS];
  starsolve_matrix *m[PROPS];
  starsolve_solver *solver[PROPS];
  starsolve_forest *forest[PROPS];
  starsolve_mesh *mesh[PROPS];
  starsolve_basis *basis[PROPS];
  starsolve_restriction *restriction[PROPS];
  starsolve_function *function[PROPS];
  starsolve_space *space;
  starsolve_problem *problem;
} stage;

typedef struct {
  const char *name;
  void (*play)(stage *s);
  const char *options;
  bool one_rank;
} story;

/* On several ranks, only the last one's allocations fail. */
static void fail_after(int64_t countdown) {
  ss_memory_fail_after(rank == ranks - 1 ? countdown : 0);
}

static bool goes_on(stage *s) {
  if (s->how == EACH_CALL && !s->stopped)
    fail_after(++s->tries);
  return !s->stopped;
}

static bool needs_repeating(stage *s, starsolve_status status, const char *call) {
  if (s->how == EACH_CALL)
    fail_after(0);
  if (!status) {
    s->tries = 0;
    return false;
  }
  s->refusals++;
  s->wrong = status != STARSOLVE_ERROR_MEMORY || !strstr(starsolve_error_detail(), "memory") ||
             s->how == UNDISTURBED || (s->how == REPEAT && s->refusals > 1) || s->tries > 100000;
  if (s->wrong)
    tap_note("%.60s: %s: %s", call, starsolve_status_string(status), starsolve_error_detail());
  s->refused = call;
  s->stopped = s->wrong || s->how == GIVE_UP;
  return true;
}

/* Makes a call until it succeeds. Once the story has stopped, it does nothing. */
#define CALL(call)                                                                                 \
  do {                                                                                             \
  } while (goes_on(s) && needs_repeating(s, call, #call))

static void note(stage *s, double value) {
  if (s->note_count < MOST_NOTES)
    s->notes[s->note_count++] = value;
}

static void expect(stage *s, double value, double wanted, const char *what) {
  if (s->stopped || fabs(value - wanted) <= 1e-6 * fmax(1, fabs(wanted)))
    return;
  tap_note("%s is %g, not %g", what, value, wanted);
  s->wrong = s->stopped = true;
}

static double norm_of(stage *s, const starsolve_vector *vector) {
  double norm = NAN;
  CALL(starsolve_vector_norm(vector, STARSOLVE_NORM_FROBENIUS, &norm));
  return norm;
}

static void note_vector(stage *s, const starsolve_vector *vector) {
  note(s, norm_of(s, vector));
}

/* Valid until the thread's next call. */
static const char *file_named(const stage *s, const char *ending) {
  static _Thread_local char path[sizeof s->path + 32];
  snprintf(path, sizeof path, "%s%s", s->path, ending);
  return path;
}

/* In the order of their making, so that objects outlive the caller's references to their parts. */
static bool clear(stage *s) {
  int32_t failures = 0;
  for (int32_t k = 0; k < PROPS; k++)
    failures +=
        (starsolve_mesh_destroy(s->mesh[k]) != 0) + (starsolve_basis_destroy(s->basis[k]) != 0) +
        (starsolve_restriction_destroy(s->restriction[k]) != 0) +
        (starsolve_function_destroy(s->function[k]) != 0) +
        (starsolve_forest_destroy(s->forest[k]) != 0) + (starsolve_vector_destroy(s->v[k]) != 0) +
        (starsolve_matrix_destroy(s->m[k]) != 0) + (starsolve_solver_destroy(s->solver[k]) != 0);
  failures +=
      (starsolve_space_destroy(s->space) != 0) + (starsolve_problem_destroy(s->problem) != 0);
  return failures == 0;
}

static bool agree(const stage *s, const stage *reference) {
  bool same = s->note_count == reference->note_count;
  for (int32_t k = 0; k < s->note_count && same; k++) {
    same = fabs(s->notes[k] - reference->notes[k]) <= 1e-6 * fmax(1, fabs(reference->notes[k]));
    if (!same)
      tap_note("note %d is %g, not %g", k, s->notes[k], reference->notes[k]);
  }
  return same;
}

#endif
