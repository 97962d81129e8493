#pragma once

#include <filesystem>
#include <string>

namespace ferry::tools {

// The bytes of the device images in an executable or shared library. Fails where there are none.
std::string readImageSection(const std::filesystem::path& path);

}  // namespace ferry::tools
