#include "compiler/driver/architectures.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"
#include "toolchain/native_gpus.h"

namespace ferry::driver {
namespace {

using abi::Arch;
using abi::Isa;

void addOnce(std::vector<Arch>& archs, const Arch& arch) {
  if (std::ranges::find(archs, arch) == archs.end()) archs.push_back(arch);
}

std::vector<Arch> expand(std::string_view name) {
  std::string wanted = normalised(name);
  // rocminfo prints this feature too. Code that leaves it open runs either way.
  for (std::string_view feature : {":sramecc+", ":sramecc-"})
    if (size_t at = wanted.find(feature); at != std::string::npos)
      return {abi::parseArch(wanted.erase(at, feature.size()))};
  if (wanted == "sim") return {abi::parseArch("sim-nvidia"), abi::parseArch("sim-amd")};
  if (wanted != "native") return {abi::parseArch(name)};
  std::vector<Arch> archs = nativeGpus();
  archs.emplace_back();
  return archs;
}

Isa isaOfTriple(std::string_view triple) {
  std::string processor = normalised(triple.substr(0, triple.find('-')));
  if (processor == "nvptx64") return Isa::Nvptx;
  if (processor == "amdgcn") return Isa::Amdgcn;
  if (processor == "x86_64" || processor == "aarch64") return Isa::Cpu;
  std::vector<std::string> known;
  for (Isa isa : {Isa::Cpu, Isa::Nvptx, Isa::Amdgcn}) known.emplace_back(Arch{.isa = isa}.triple());
  fail("unknown offload target '{}'; did you mean '{}'?", triple, nearest(triple, known));
}

// For a triple with no processor: this machine's, else a widespread one.
std::vector<Arch> defaultsFor(Isa isa) {
  if (isa == Isa::Cpu) return {Arch{}};
  std::vector<Arch> archs = nativeGpus();
  std::erase_if(archs, [&](const Arch& arch) { return arch.isa != isa; });
  if (archs.empty()) archs.push_back(abi::parseArch(isa == Isa::Nvptx ? "sm_80" : "gfx942"));
  return archs;
}

}  // namespace

void ArchRequest::add(std::string_view list) {
  std::vector<std::string> names = split(list, ',');
  if (names.empty()) fail("--offload-arch needs a list, such as --offload-arch=cpu,sm_90");
  for (const std::string& name : names)
    for (const Arch& arch : expand(name)) addOnce(archs_, arch);
}

void ArchRequest::exclude(std::string_view list) {
  if (list == "all") return archs_.clear();
  for (const std::string& name : split(list, ','))
    for (const Arch& arch : expand(name)) std::erase(archs_, arch);
}

void ArchRequest::addTriples(std::string_view list) {
  for (const std::string& triple : split(list, ',')) isas_.push_back(isaOfTriple(triple));
}

void ArchRequest::addProcessor(std::string_view triple, std::string_view processor) {
  std::vector<Isa> meant = triple.empty() ? isas_ : std::vector{isaOfTriple(triple)};
  // The cpu image picks its vector unit when it loads, so any host processor means `cpu`.
  if (meant == std::vector{Isa::Cpu}) return addOnce(archs_, Arch{});
  if (processor == "native" && !meant.empty()) {
    for (Isa isa : meant)
      for (const Arch& arch : defaultsFor(isa)) addOnce(archs_, arch);
    return;
  }
  for (const std::string& name : split(processor, ','))
    for (const Arch& arch : expand(name)) {
      if (!triple.empty() && arch.isa != meant.front())
        fail("'{}' is not a processor of {}; it belongs to {}", name, triple, arch.triple());
      addOnce(archs_, arch);
    }
}

std::vector<Arch> ArchRequest::resolve() const {
  if (empty()) return expand("native");
  std::vector<Arch> archs = archs_;
  for (Isa isa : isas_)
    if (std::ranges::find(archs, isa, &Arch::isa) == archs.end())
      for (const Arch& arch : defaultsFor(isa)) archs.push_back(arch);
  return archs;
}

std::vector<Arch> archsOfEnvironment() {
  std::vector<Arch> archs;
  try {
    for (const std::string& name : split(setting("FERRY_ADD_ARCH").value_or(""), ','))
      archs = joinArchs(std::move(archs), expand(name));
  } catch (const Error& error) {
    fail("FERRY_ADD_ARCH: {}", error.what());
  }
  return archs;
}

std::vector<Arch> joinArchs(std::vector<Arch> archs, std::span<const Arch> more) {
  for (const Arch& arch : more) addOnce(archs, arch);
  return archs;
}

Arch frontEndArch(Arch arch) {
  arch.simulated = false;
  arch.xnack = abi::Xnack::Unspecified;
  return arch;
}

std::vector<Arch> frontEndArchs(std::span<const Arch> archs) {
  std::vector<Arch> result;
  for (const Arch& arch : archs) addOnce(result, frontEndArch(arch));
  return result;
}

std::string archList(std::span<const Arch> archs) {
  std::string list;
  for (const Arch& arch : archs) list += (list.empty() ? "" : ",") + arch.name();
  return list;
}

}  // namespace ferry::driver
