#pragma once

#include "abi/image.h"
#include "compiler/passes/gpu/shapes/arrays/array_updates.h"

namespace ferry::passes {

// Sends the updates to device/openmp/arrays/real_array.h. Returns where they go, in a user's words;
// or nothing if there is no room. `may_copy` allows each thread a copy of its own.
std::string_view sumRealArray(const ArrayUpdates& array, bool may_copy, abi::KernelInfo& info,
                              const abi::Arch& arch);

}  // namespace ferry::passes
