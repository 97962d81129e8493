#pragma once

#include <string>
#include <string_view>

namespace ferry::abi {

// A function or variable as its source spells it, without parameters.
std::string sourceName(std::string_view symbol);

// The function that holds a target region, as its source spells it, from the kernel's symbol.
std::string enclosingFunction(std::string_view kernel_name);

}  // namespace ferry::abi
