#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// The entry points of device/openmp/arrays/fortran_arrays.cpp start with these. All threads that
// meet a construct call those of the first two kinds together.
inline constexpr llvm::StringLiteral kTeamsArray = "__ferry_teams_array_";
inline constexpr llvm::StringLiteral kRegionArray = "__ferry_region_array_";
inline constexpr llvm::StringLiteral kArrayAdd = "__ferry_array_add_";

// The operands of a call of the last kind.
enum ArrayAddOperand : unsigned { kAddedElementBytes = 1, kAddedElement };

void placeArraySums(llvm::Module& module, Context& context);

}  // namespace ferry::passes
