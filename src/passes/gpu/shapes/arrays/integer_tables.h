#pragma once

#include "passes/gpu/shapes/arrays/array_updates.h"

namespace ferry::passes {

// Sends the updates to devicert/arrays/integer_table.h. Returns where they go, in a user's words.
std::string_view shareIntegerTable(const ArrayUpdates& array);

}  // namespace ferry::passes
