/* A point function, as the rest of the library sees it. */
#ifndef SS_OPERATOR_ELEMENT_FUNCTION_H
#define SS_OPERATOR_ELEMENT_FUNCTION_H

#include "codelets/operator/qfunction.h"
#include "src/task/context.h"

#include <starsolve/operator.h>

/* Inputs and outputs are told apart by an index. */
typedef enum ss_side { SS_IN, SS_OUT } ss_side;

typedef struct ss_signature {
  int32_t counts[2];
  starsolve_argument arguments[2][SS_MOST_ARGUMENTS];
  int32_t components, factors; /* of a built-in function, as in point/builtin.h */
  bool symmetric;
} ss_signature;

struct starsolve_function {
  atomic_int references;
  starsolve_context *context;
  char *name, *source; /* the source may be NULL */
  starsolve_point_callback callback;
  const ss_builtin *builtin; /* NULL for a user's function */
  ss_signature signature;    /* of a user's function, which owns its fields' names */
};

starsolve_function *ss_function_retain(const starsolve_function *function);

starsolve_status ss_builtin_find(const char *name, const ss_builtin **builtin);

/* `name` is what messages call it. */
starsolve_status ss_function_create_builtin(starsolve_context *context, const char *name,
                                            const ss_builtin *builtin,
                                            starsolve_function **function);

/* A built-in function's arguments, with the sizes that these fields give them. */
starsolve_status ss_builtin_signature(const starsolve_function *function, int64_t count,
                                      const starsolve_field *fields, ss_signature *signature);

/* NULL if there is none of that name. */
const starsolve_field *ss_field_find(int64_t count, const starsolve_field *fields,
                                     const char *name);

static inline bool ss_is_of_field(starsolve_evaluation evaluation) {
  return evaluation < STARSOLVE_WEIGHT;
}

const char *ss_evaluation_name(starsolve_evaluation evaluation);

/* The numbers in a weight or in a geometric input. */
int32_t ss_geometric_size(starsolve_evaluation evaluation, int32_t dimension, int32_t space);

#endif
