#pragma once

#include <filesystem>

namespace ferry::driver {

// If the device's bitcode calls Fortran's runtime, and so may print or stop, adds to the host's the
// function that does that for it: see abi/fortran_record.h.
void supportDeviceOutput(const std::filesystem::path& host, const std::filesystem::path& device,
                         const std::filesystem::path& resource_dir);

}  // namespace ferry::driver
