// The list of places where Ferry corrects Flang. Each correction has a file in repairs/, and a test
// in test/flang that fails once Flang no longer needs it.
#pragma once

#include <filesystem>
#include <string>

#include "driver/fortran/source_scan.h"

namespace ferry::driver {

enum class Side { Host, Device };

struct FortranUnit {
  std::string source;  // as the user named it
  SourceScan scan;
  bool quiet = false;  // -w
};

// Both rewrite the file in place.
void repairFir(const std::filesystem::path& file, Side side, const FortranUnit& unit);
void repairBitcode(const std::filesystem::path& file, Side side, const FortranUnit& unit);

}  // namespace ferry::driver
