// The step between the front ends and the host's code generator that makes an object "fat".
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "compiler/driver/session.h"

namespace llvm {
class Module;
}

namespace ferry::driver {

struct DeviceBitcode {
  abi::Arch arch;  // one of frontEndArchs()
  std::filesystem::path file;
};

struct Embedding {
  std::string source;  // as the user named it
  unsigned opt_level = 0;
  std::filesystem::path host_bitcode;
  std::vector<DeviceBitcode> devices;
  bool self_maps = false;  // the source says `requires self_maps`, and was compiled as for USM
  std::function<void(llvm::Module&)> repair_host;  // optional
};

// Returns a new bitcode file: the host's, with the device code inside. Whatever the front end then
// makes of it with `-x ir` (an object, assembly, or bitcode for LTO) is ready for Ferry's link.
std::filesystem::path embedDeviceCode(const Embedding& embedding, const Session& session);

}  // namespace ferry::driver
