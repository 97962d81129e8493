#include "abi/arch.h"

#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace ferry::abi {
namespace {

std::vector<Arch> knownArchs() {
  std::vector<Arch> archs = {Arch{}, {Isa::Nvptx, true, "sm_90"}, {Isa::Amdgcn, true, "gfx1100"}};
  for (const char* processor :
       {"sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_88", "sm_89"})
    archs.push_back({Isa::Nvptx, false, processor});
  for (const char* processor :
       {"sm_90", "sm_100", "sm_101", "sm_103", "sm_110", "sm_120", "sm_121"})
    for (const char* suffix : {"", "a"})
      archs.push_back({Isa::Nvptx, false, std::string(processor) + suffix});
  for (const char* processor : {"gfx1030", "gfx1031", "gfx1032", "gfx1100", "gfx1101", "gfx1102",
                                "gfx1150", "gfx1151", "gfx1200", "gfx1201"})
    archs.push_back({Isa::Amdgcn, false, processor});
  for (Xnack xnack : {Xnack::Unspecified, Xnack::On, Xnack::Off}) {
    archs.push_back({Isa::Amdgcn, true, "gfx942", xnack});
    for (const char* processor : {"gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"})
      archs.push_back({Isa::Amdgcn, false, processor, xnack});
  }
  return archs;
}

}  // namespace

std::string Arch::name() const {
  if (isa == Isa::Cpu) return "cpu";
  std::string base = !simulated          ? processor
                     : isa == Isa::Nvptx ? "sim-nvidia"
                     : isRadeon()        ? "sim-radeon"
                                         : "sim-amd";
  if (xnack == Xnack::Unspecified) return base;
  return base + (xnack == Xnack::On ? ":xnack+" : ":xnack-");
}

std::string_view Arch::triple(Host host) const {
  switch (isa) {
    case Isa::Nvptx: return "nvptx64-nvidia-cuda";
    case Isa::Amdgcn: return "amdgcn-amd-amdhsa";
    case Isa::Cpu: break;
  }
  return tripleOf(host);
}

std::string Arch::processorOn(Host host) const {
  return isGpu() ? processor : std::string(baselineProcessor(host));
}

Arch parseArch(std::string_view name) {
  std::string wanted = normalised(name);
  std::vector<std::string> names = {"sim", "native"};  // the driver expands these two
  for (const Arch& arch : knownArchs()) {
    if (arch.name() == wanted) return arch;
    names.push_back(arch.name());
  }
  fail(
      "unknown architecture '{}'; did you mean '{}'? --offload-arch takes cpu, sim, native, or a "
      "GPU such as sm_90 or gfx942",
      name, nearest(wanted, names));
}

}  // namespace ferry::abi
