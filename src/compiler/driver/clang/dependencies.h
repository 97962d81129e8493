// Dependency files, in the form that -MD writes for Make.
#pragma once

#include <span>
#include <string>

namespace ferry::driver {

// The host's file, with the headers added that only a device's compile included. `phony_targets`
// gives each a rule of its own too, as -MP does.
std::string mergeDependencies(std::string host, std::span<const std::string> devices,
                              bool phony_targets);

}  // namespace ferry::driver
