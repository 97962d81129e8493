#pragma once

#include <string>

namespace ferry::driver {

// The path of the header that Clang made a precompiled header from.
std::string sourceOfPrecompiledHeader(const std::string& precompiled);

}  // namespace ferry::driver
