/* Gives the table of options the names and the options of the Krylov methods and preconditioners.
 */
#include "src/krylov/krylov.h"
#include "src/precond/precond.h"

const char *ss_options_method_name(int32_t method) {
  static const char *const direct[SS_METHOD_FIRST_KRYLOV] = {"auto", "cholesky", "ldlt", "lu"};
  if (!ss_options_is_iterative(method))
    return direct[method];
  return ss_krylov_method_of(method) ? ss_krylov_method_of(method)->name : NULL;
}

const char *ss_options_precond_name(int32_t precond) {
  if (precond == SS_PRECOND_AUTO)
    return "auto";
  return ss_precond_of(precond) ? ss_precond_of(precond)->name : NULL;
}

void ss_options_list_added(void (*add)(const ss_option *const *options)) {
  for (int32_t method = SS_METHOD_FIRST_KRYLOV; ss_krylov_method_of(method); method++)
    add(ss_krylov_method_of(method)->options);
  add(ss_null_space_options);
  for (int32_t precond = SS_PRECOND_AUTO + 1; ss_precond_of(precond); precond++)
    add(ss_precond_of(precond)->options);
}
