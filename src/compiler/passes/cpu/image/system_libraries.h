// The host's libraries that an image for cpu or the simulator may call.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/passes/options.h"

namespace ferry::passes::cpu {

// Those that generated code may need whatever the host links: the C library, its mathematics, and
// the helpers for complex numbers and wide atomics.
std::vector<std::filesystem::path> systemLibraries(const Options& options);

// For cpu: those, and the shared libraries of the host program.
std::vector<std::filesystem::path> callableLibraries(const Options& options);

// Archives that the code generator's own calls need. On Arm, an atomic update calls the best
// sequence that the running processor has.
std::vector<std::filesystem::path> helperArchives(const Options& options);

}  // namespace ferry::passes::cpu
