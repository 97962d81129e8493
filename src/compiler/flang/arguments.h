// How ferry-fc runs ferry-flang: as it would run `flang -fc1 -emit-llvm-bc`, with these flags more.
#pragma once

#include <string_view>

namespace ferry::flang {

// Followed by ARCH=FILE, for each device. No such file is written for a source that can have
// nothing to do with devices.
inline constexpr std::string_view kDeviceFlag = "-ferry-device=";
// For -fsanitize=offload, which needs those files all the same.
inline constexpr std::string_view kCheckedFlag = "-ferry-checked";
// Followed by the name of a module that the driver can build. If the source needs the one in the
// nth such flag, ferry-flang prints nothing and exits with kWantsModuleStatus + n.
inline constexpr std::string_view kMissingModuleFlag = "-ferry-missing-module=";
inline constexpr int kWantsModuleStatus = 80;

// A flag of the host's module: the source says `requires self_maps`.
inline constexpr std::string_view kSelfMapsFlag = "ferry.self_maps";

}  // namespace ferry::flang
