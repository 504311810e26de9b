// The set-up's passes over values, on a GPU.
#include "codelets/amg/items.cuh"
#include "codelets/amg/strength_rules.h"

using namespace ss;

namespace {

template <typename T>
struct Passes {
#include "codelets/amg/invert_passes.h"
#include "codelets/amg/modes_passes.h"
#include "codelets/amg/strength_passes.h"
#include "codelets/amg/survey_passes.h"
};

} // namespace

SS_ITEMS_IMPLEMENTATION(invert_level, ss_invert_level_arguments)
SS_ITEMS_IMPLEMENTATION(check_rows, ss_check_rows_arguments)
SS_ITEMS_IMPLEMENTATION(survey, ss_survey_arguments)
SS_ITEMS_IMPLEMENTATION(inverse_roots, ss_strength_arguments)
SS_ITEMS_IMPLEMENTATION(strength, ss_strength_arguments)
SS_ITEMS_IMPLEMENTATION(jacobi_weights, ss_strength_arguments)
SS_ITEMS_IMPLEMENTATION(restrict_modes, ss_tentative_arguments)
SS_ITEMS_IMPLEMENTATION(factor_modes, ss_tentative_arguments)
SS_ITEMS_IMPLEMENTATION(coarse_diagonal, ss_coarse_diagonal_arguments)
SS_ITEMS_IMPLEMENTATION(adjoint, ss_pattern_arguments)
