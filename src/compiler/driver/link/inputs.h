#pragma once

#include <filesystem>
#include <vector>

#include "compiler/driver/job.h"
#include "compiler/driver/link/object_file.h"

namespace ferry::driver {

struct LinkInputs {
  std::vector<FoundUnit> units;  // of every object and archive member, in the link's order
  std::vector<std::filesystem::path> shared_libraries;
};

// Reads the files that a linker command names: by path, with -l, or in a linker script.
LinkInputs scanLinkInputs(const Job& link);

}  // namespace ferry::driver
