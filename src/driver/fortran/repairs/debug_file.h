#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace ferry::driver {

// Flang names its input in the debug information, and the input of this stage was a temporary file.
void repairDebugFile(llvm::Module& module, const std::string& source);

}  // namespace ferry::driver
