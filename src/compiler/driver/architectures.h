// From the many ways of asking for devices to one list of architectures.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/arch.h"

namespace ferry::driver {

class ArchRequest {
 public:
  void add(std::string_view list);         // --offload-arch
  void exclude(std::string_view list);     // --no-offload-arch
  void addTriples(std::string_view list);  // -fopenmp-targets
  // -Xopenmp-target[=TRIPLE] -march=PROCESSOR
  void addProcessor(std::string_view triple, std::string_view processor);

  bool empty() const { return archs_.empty() && isas_.empty(); }
  std::vector<abi::Arch> resolve() const;

 private:
  std::vector<abi::Arch> archs_;
  std::vector<abi::Isa> isas_;
};

// Those that FERRY_ADD_ARCH adds to every compile and link, whatever a build file asks for.
std::vector<abi::Arch> archsOfEnvironment();
// Each once, in order.
std::vector<abi::Arch> joinArchs(std::vector<abi::Arch> archs, std::span<const abi::Arch> more);

// The architecture whose IR serves this one: sm_90 for sim-nvidia, gfx942 for gfx942:xnack+.
abi::Arch frontEndArch(abi::Arch arch);
// Those that a source is compiled for, each once.
std::vector<abi::Arch> frontEndArchs(std::span<const abi::Arch> archs);

// "cpu,sm_90".
std::string archList(std::span<const abi::Arch> archs);

}  // namespace ferry::driver
