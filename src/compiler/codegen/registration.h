#pragma once

#include <span>
#include <string>

#include "compiler/codegen/device_link.h"

namespace ferry::codegen {

// Holds a library's lent code, in the format of an object's.
inline constexpr std::string_view kLentCodeSection = ".ferry.lent";

// Of all the images of a program or library, as in abi/sharing.h.
struct Sharing {
  uint64_t fingerprint = 0;
  std::string lent_code;
  std::map<uint64_t, std::string> lenders;  // their names
  std::set<SharedVariable> variables;
};

// A host object that holds the serialised images. It hands them to the runtime before the program's
// own constructors run, and takes them back at exit or dlclose.
std::string registrationObject(std::span<const LinkedImage> images, const Sharing& sharing,
                               abi::Host host);

}  // namespace ferry::codegen
