#pragma once

#include "passes/gpu/shapes/arrays/array_updates.h"

namespace ferry::passes {

// Sends the updates to devicert/arrays/extreme_table.cpp. Returns where they go, in a user's words.
std::string_view shareExtremeTable(const ArrayUpdates& array);

}  // namespace ferry::passes
