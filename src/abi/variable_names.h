// Flang's IR has no names for a kernel's variables. ferry-flang can give the checker one.
#pragma once

#include <string_view>

namespace ferry::abi {

// Followed by a variable's name. In Flang's IR it is a function that returns its argument, and in
// LLVM's the name of an address with no offset.
inline constexpr std::string_view kNamedAddress = "__ferry_named.";

}  // namespace ferry::abi
