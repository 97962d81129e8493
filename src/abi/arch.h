// The architectures that `--offload-arch` names.
#pragma once

#include <string>
#include <string_view>

#include "abi/host.h"

namespace ferry::abi {

// Whose IR the front ends emit. A simulated architecture has its vendor's.
enum class Isa { Cpu, Nvptx, Amdgcn };

enum class Xnack { Unspecified, On, Off };

// The most threads that a block has on any GPU.
inline constexpr unsigned kLargestBlock = 1024;

struct Arch {
  Isa isa = Isa::Cpu;
  bool simulated = false;
  std::string processor;  // a GPU's, as the front ends know it: sm_90 for sim-nvidia
  Xnack xnack = Xnack::Unspecified;

  // "cpu", "sm_90", "gfx942:xnack+", "sim-nvidia", "sim-amd:xnack-", "sim-radeon".
  std::string name() const;
  // The host decides these two for `cpu` only.
  std::string_view triple(Host host = kThisHost) const;
  std::string processorOn(Host host) const;
  // Whether code for it follows the GPU execution model, on hardware or simulated.
  bool isGpu() const { return isa != Isa::Cpu; }
  // RDNA, from gfx1000 on, as against the GCN and CDNA of the gfx9 family.
  bool isRadeon() const { return isa == Isa::Amdgcn && processor.starts_with("gfx1"); }
  unsigned lanes() const { return !isGpu() ? 1 : isa == Isa::Amdgcn && !isRadeon() ? 64 : 32; }

  bool operator==(const Arch&) const = default;
};

// The inverse of Arch::name(). An unknown name fails with the nearest known one.
Arch parseArch(std::string_view name);

}  // namespace ferry::abi
