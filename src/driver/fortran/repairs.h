// The list of places where Ferry corrects Flang. Each correction has a file in repairs/, and a test
// in test/flang that fails once Flang no longer needs it.
#pragma once

#include <filesystem>
#include <string>

#include "abi/arch.h"
#include "driver/fortran/fir/ir.h"
#include "driver/fortran/source_scan.h"

namespace ferry::driver {

struct FortranUnit {
  std::string source;  // as the user named it
  SourceScan scan;
  bool quiet = false;  // -w
};

void repairHostFir(const fir::Module& module, const FortranUnit& unit);
void repairDeviceFir(const fir::Module& module, const FortranUnit& unit);
// Further repairs of the devices' module, after which it serves the GPUs alone.
void repairGpuFir(const fir::Module& module, const abi::Arch& gpu, const FortranUnit& unit);

void repairHostBitcode(const std::filesystem::path& file, const FortranUnit& unit);
void repairDeviceBitcode(const std::filesystem::path& input, const std::filesystem::path& output,
                         const abi::Arch& arch, const FortranUnit& unit);

}  // namespace ferry::driver
