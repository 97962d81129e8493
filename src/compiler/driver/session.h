// What every step of one run of ferry-cc, ferry-c++ or ferry-fc can see.
#pragma once

#include <filesystem>

#include "compiler/driver/command_line.h"
#include "toolchain/toolchain.h"

namespace ferry::driver {

struct Session {
  Language language = Language::C;
  CommandLine command_line;
  Toolchain toolchain;
  std::filesystem::path scratch;  // removed when the run ends

  // A path in `scratch` that no other call returns.
  std::filesystem::path temporary(std::string_view suffix) const;
};

}  // namespace ferry::driver
