#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "compiler/driver/job.h"
#include "compiler/driver/link/object_file.h"

namespace ferry::driver {

struct LendingLibrary {
  FoundUnit unit;
  std::string spelling;  // "-lx" or a path; empty if only another library names it
};

struct LinkInputs {
  abi::Host host = abi::kThisHost;
  std::vector<std::filesystem::path> folders;  // those of -L
  std::vector<FoundUnit> units;  // of every object and archive member, in the link's order
  std::vector<std::filesystem::path> shared_libraries;
  std::vector<LendingLibrary> lenders;  // those of them that have device code to lend
};

// What a linker command links for. Nothing for any other command.
std::optional<abi::Host> hostOfLink(const Job& link);

// Reads the files that a linker command names: by path, with -l, or in a linker script. Also
// the libraries that a lender depends on, since its code may use theirs.
LinkInputs scanLinkInputs(const Job& link);

}  // namespace ferry::driver
