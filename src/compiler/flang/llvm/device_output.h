// A kernel that calls Fortran's runtime may print or stop, which the host then does for it: see
// abi/fortran_record.h.
#pragma once

#include <filesystem>

namespace llvm {
class Module;
}

namespace ferry::flang {

bool callsFortranRuntime(const llvm::Module& device);
// Adds the function that does it.
void supportDeviceOutput(llvm::Module& host, const std::filesystem::path& resource_dir);

}  // namespace ferry::flang
