#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace ferry::runtime::services {

struct DevicePrint {
  std::FILE* stream;
  std::string text;
};

// Formats the body of an abi::MessageKind::Printf message as the host's printf would.
DevicePrint formatDevicePrint(std::string_view message);

}  // namespace ferry::runtime::services
