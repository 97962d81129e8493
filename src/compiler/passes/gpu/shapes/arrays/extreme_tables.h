#pragma once

#include "compiler/passes/gpu/shapes/arrays/array_updates.h"

namespace ferry::passes {

// Sends the updates to device/openmp/arrays/extreme_table.cpp. Returns where they go, in a user's
// words.
std::string_view shareExtremeTable(const ArrayUpdates& array);

}  // namespace ferry::passes
