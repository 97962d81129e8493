#pragma once

#include "compiler/passes/gpu/shapes/arrays/array_updates.h"

namespace ferry::passes {

// Sends the updates to device/openmp/arrays/integer_table.h. Returns where they go, in a user's
// words.
std::string_view shareIntegerTable(const ArrayUpdates& array);

}  // namespace ferry::passes
