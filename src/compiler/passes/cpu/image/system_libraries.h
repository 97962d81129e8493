// The shared libraries that an image for cpu may call.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/passes/options.h"

namespace ferry::passes::cpu {

// Those of the host program, and those that generated code may need whatever the host links: the
// C library, its mathematics, and the helpers for complex numbers and wide atomics.
std::vector<std::filesystem::path> callableLibraries(const Options& options);

}  // namespace ferry::passes::cpu
