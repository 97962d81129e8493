// What a `target_device` selector of a metadirective finds on a device. The compiler answers for
// code that runs on the device itself, and the runtime for the host's code.
#pragma once

#include <string>
#include <string_view>

#include "abi/arch.h"

namespace ferry::abi {

struct DeviceTraits {
  std::string arch;  // as a triple starts: "x86_64", "aarch64", "nvptx64" or "amdgcn"
  std::string isa;   // such as "sm_90"
  bool is_host = false;
};

inline DeviceTraits traitsOf(const Arch& arch, Host host, bool is_host) {
  std::string_view triple = arch.triple(host);
  return {std::string(triple.substr(0, triple.find('-'))), arch.processorOn(host), is_host};
}

// For example, whether the device has kind(gpu).
inline bool hasTrait(const DeviceTraits& device, std::string_view selector,
                     std::string_view property) {
  bool is_nvidia = device.arch == "nvptx64", is_amd = device.arch == "amdgcn";
  if (selector == "kind")
    return property == "any" || property == (device.is_host ? "host" : "nohost") ||
           property == (is_nvidia || is_amd ? "gpu" : "cpu");
  if (selector == "arch") return property == device.arch || (is_nvidia && property == "nvptx");
  if (selector == "vendor")
    return (is_nvidia && property == "nvidia") || (is_amd && property == "amd");
  return selector == "isa" && property == device.isa;
}

}  // namespace ferry::abi
