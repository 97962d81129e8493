#pragma once

#include <filesystem>

namespace ferry::driver {

// Removes the folder when a signal or a fatal error in LLVM ends the process, since neither runs
// destructors.
void removeOnAbruptExit(const std::filesystem::path& folder);

}  // namespace ferry::driver
