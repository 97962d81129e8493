// The offload flags of NVIDIA's compilers and of GCC, so that a build file for those needs no edit.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/command_line.h"

namespace ferry::driver {

// The flags that Ferry has for such a flag, which may be none. Nothing for any other word.
std::optional<std::vector<std::string>> translateFlag(std::string_view word, Language language);

}  // namespace ferry::driver
