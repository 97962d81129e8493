#pragma once

#include <span>
#include <string>

#include "compiler/driver/session.h"

namespace ferry::driver {

// Stands in for the linker called `name`. A compiler that is given -B and the folder with Ferry's
// `ld` comes here, so that GCC can link objects and archives that hold device code.
void actAsLinker(const std::string& name, std::span<const std::string> arguments,
                 const Session& session);

}  // namespace ferry::driver
