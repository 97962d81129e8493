// Which components of a scalar of derived type a region uses.
//
// With no clause, OpenMP maps a variable with all its allocatable components. An application's
// state often has dozens, of which a kernel names two or three. It cannot tell whether the others
// were mapped, so they are not.
#pragma once

#include <optional>

#include "compiler/flang/fir/maps/list_items.h"

namespace ferry::flang {

// The values that stand for each component, by its name.
using UsedComponents = llvm::MapVector<llvm::StringRef, Values>;

// Nothing if the variable is used as a whole, or is no such scalar.
std::optional<UsedComponents> usedComponentsOf(const Values& variable);
std::optional<UsedComponents> usedComponentsOf(Value argument, omp::TargetOp target);

}  // namespace ferry::flang
