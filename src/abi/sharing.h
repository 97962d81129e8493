// How the images of a program and of its shared libraries use each other's device code.
//
// A library carries the bitcode of its device functions. A link that needs some *borrows* them: it
// compiles them into its own image, and notes the *lender's* fingerprint, so that the runtime can
// tell when that library has changed. Variables are never copied. Code reaches a borrowed one, and
// one of its own that another binary may define too, through a pointer that the runtime fills in.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace ferry::abi {

// Takes a BinaryDescriptor and a Sharing, in place of __tgt_register_lib. The name carries the
// version of the layouts below, so a runtime that is too old for them refuses the binary.
inline constexpr char kRegisterSharing[] = "__ferry_register_sharing_1";

struct Lender {
  const char* name;  // of its file
  uint64_t fingerprint;
};

struct SharedVariable {
  const char* name;
  uint64_t lender;  // its fingerprint; 0 for a variable that the image defines
  // For those: the host's variable, if any. Definitions that the dynamic linker has made one on the
  // host are one on a device.
  const void* host;
  uint64_t is_tentative;  // a common block with no initial value, which yields to any other
};

struct Sharing {
  uint64_t fingerprint;  // of the code that this binary lends; 0 for a program
  const Lender* lenders;
  uint64_t lender_count;
  const SharedVariable* variables;
  uint64_t variable_count;
};

// An image has this pointer if its code uses the shared variable.
inline constexpr std::string_view kSharedPointerPrefix = "__ferry_shared_";
inline std::string pointerToShared(std::string_view name, uint64_t lender) {
  return fmt::format("{}{:x}_{}", kSharedPointerPrefix, lender, name);
}

}  // namespace ferry::abi
