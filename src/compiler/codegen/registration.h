#pragma once

#include <span>
#include <string>

namespace ferry::codegen {

// A host object that holds the serialised images. It hands them to the runtime before the program's
// own constructors run, and takes them back at exit or dlclose.
std::string registrationObject(std::span<const std::string> images);

}  // namespace ferry::codegen
