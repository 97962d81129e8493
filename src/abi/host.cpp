#include "abi/host.h"

namespace ferry::abi {

std::string_view nameOf(Host host) {
  return host == Host::Arm ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
}

std::string_view tripleOf(Host host) {
  return host == Host::Arm ? "aarch64-unknown-linux-gnu" : "x86_64-pc-linux-gnu";
}

std::string_view baselineProcessor(Host host) { return host == Host::Arm ? "generic" : "x86-64"; }

std::optional<Host> hostOfTriple(std::string_view triple) {
  std::string_view processor = triple.substr(0, triple.find('-'));
  if (!triple.ends_with("-linux") && !triple.ends_with("-linux-gnu")) return std::nullopt;
  if (processor == "aarch64" || processor == "arm64") return Host::Arm;
  if (processor == "x86_64" || processor == "amd64") return Host::X86;
  return std::nullopt;
}

std::filesystem::path librariesFor(Host host, const std::filesystem::path& resource_dir) {
  return host == kThisHost ? resource_dir : resource_dir / nameOf(host);
}

}  // namespace ferry::abi
