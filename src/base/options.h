/* Options: one table serves the API, the environment and the command line. The descriptors of
 * Krylov methods and preconditioners add their names and their own options to it. */
#ifndef SS_BASE_OPTIONS_H
#define SS_BASE_OPTIONS_H

#include "src/base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Each lists the values of one option, in the table's order. */
enum { SS_DEVICE_AUTO, SS_DEVICE_CPU, SS_DEVICE_CUDA };
enum {
  SS_METHOD_AUTO,
  SS_METHOD_CHOLESKY,
  SS_METHOD_LDLT,
  SS_METHOD_LU,
  SS_METHOD_FIRST_KRYLOV /* the values from here on follow src/krylov/table.c */
};
enum { SS_PRECOND_AUTO /* the others follow src/precond/table.c */ };
enum { SS_GEOMETRY_AUTO, SS_GEOMETRY_AFFINE, SS_GEOMETRY_RECOMPUTED, SS_GEOMETRY_STORED };
enum { SS_KERNEL_AUTO, SS_KERNEL_GENERATED, SS_KERNEL_INTERPRETED };

enum { SS_FUSE_YES, SS_FUSE_NO };
enum { SS_GUESS_ZERO, SS_GUESS_GIVEN };
enum { SS_PRECISION_FULL, SS_PRECISION_MIXED };
enum { SS_SINGULAR_REFUSE, SS_SINGULAR_SOLVE };
enum { SS_PLACEMENT_AUTO, SS_PLACEMENT_FREE };
enum {
  SS_ORDERING_AUTO,
  SS_ORDERING_DISSECTION,
  SS_ORDERING_METIS,
  SS_ORDERING_AMD,
  SS_ORDERING_NATURAL
};

/* The value of a number that is left to the library. */
#define SS_AUTO (-1)

enum { SS_MOST_DESCRIPTOR_OPTIONS = 8 /* of one */, SS_MOST_ADDED_OPTIONS = 32 /* of all */ };

typedef struct ss_options {
  double added[SS_MOST_ADDED_OPTIONS]; /* the descriptors' options; see ss_option_value() */
  int32_t device, method, ordering, precision, placement;
  int32_t refine, panel_width, singular;
  double rtol, pivot_threshold, task_flops;
  int32_t precond, guess, max_iterations, point_size, blocks, fuse;
  double atol;
  int32_t geometry, kernel, repeatable;

  /* These have no key. */
  int32_t backward_only; /* a solve may have a large residual, as in a condition estimate */
  int32_t is_strict;     /* made by ss_strict_options() */
} ss_options;

/* A row of the table. A descriptor lists rows with the first few members set. */
typedef struct ss_option {
  const char *key;
  const char *values; /* INTEGER or NUMBER, perhaps after "auto|"; or words such as "yes|no" */
  const char *default_value, *help;
  double least, most; /* of a number */
  /* In place of `values`: the word for a value, "" if that is not allowed, or NULL past the last.
   */
  const char *(*word)(int32_t value);
  const char *before; /* NULL, or the key that follows it in the listing */
  bool per_rank;      /* the ranks of a solver need not agree on it */
  /* These are the table's to set. A descriptor's options all shape the analysis. */
  bool shapes_analysis;
  size_t offset;
} ss_option;

/* The value of a descriptor's option: a number, SS_AUTO, or the position of a word. */
double ss_option_value(const ss_options *options, const ss_option *option);

/* A digest of the descriptors' options that ranks must agree on. */
int64_t ss_options_digest(const ss_options *options);

/* The defaults, overridden by STARSOLVE_OPTIONS. */
starsolve_status ss_options_from_environment(ss_options *options);

/* Applies all of `text`, which may be NULL, or on an error none of it. */
starsolve_status ss_options_parse(ss_options *options, const char *text);

static inline bool ss_options_is_iterative(int32_t method) {
  return method >= SS_METHOD_FIRST_KRYLOV;
}

/* These three read the tables of descriptors, so they are defined above them, in
 * src/solver/descriptors.c. The first two give the word for a value of the option method or
 * precond, or NULL past the last. The third calls `add` with each descriptor's options. */
const char *ss_options_method_name(int32_t method);
const char *ss_options_precond_name(int32_t precond);
void ss_options_list_added(void (*add)(const ss_option *const *options));

/* Whether an analysis made under one set of options also serves the other. */
bool ss_options_same_analysis(const ss_options *a, const ss_options *b);

#endif
