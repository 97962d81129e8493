// The whole-program device link for one architecture.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "compiler/passes/options.h"

namespace ferry::codegen {

struct DeviceInput {
  std::string name;  // of the object that it came from
  std::string_view bitcode;
  std::map<std::string, std::string> renames;  // of kernels and variables that are local to it
};

// Returns a serialised image. Links for different architectures may run in parallel.
std::string linkDeviceImage(std::span<const DeviceInput> inputs, const passes::Options& options);

}  // namespace ferry::codegen
