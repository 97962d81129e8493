#include "compiler/driver/link/libraries.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "compiler/driver/architectures.h"

namespace ferry::driver {
namespace {

// Its variables live in its own image, so it needs one that loads wherever this one does.
bool serves(const Unit& library, const abi::Arch& arch) {
  return std::ranges::any_of(library.archs, [&](abi::Arch built) {
    if (built.xnack == abi::Xnack::Unspecified || arch.xnack == abi::Xnack::Unspecified)
      built.xnack = arch.xnack;
    return built == arch;
  });
}

void addLentCode(std::span<const codegen::LinkedImage> images, std::span<const abi::Arch> archs,
                 codegen::Sharing& sharing) {
  Unit unit{.archs = {archs.begin(), archs.end()}};
  std::set<uint64_t> fingerprints;
  for (size_t index = 0; index < images.size(); index++) {
    if (unit.codeFor(archs[index])) continue;
    unit.code.push_back({frontEndArch(archs[index]), images[index].lent_code});
    fingerprints.insert(images[index].fingerprint);
  }
  for (uint64_t fingerprint : fingerprints)
    unit.fingerprint = llvm::xxh3_64bits(fmt::format("{} {}", unit.fingerprint, fingerprint));
  sharing.fingerprint = unit.fingerprint;
  sharing.lent_code = serializeUnit(unit);
}

}  // namespace

std::vector<codegen::Lender> lendersFor(const abi::Arch& arch, const LinkInputs& inputs) {
  std::vector<codegen::Lender> lenders;
  for (const LendingLibrary& library : inputs.lenders) {
    const FoundUnit& unit = library.unit;
    if (unit.code.empty()) continue;
    const Unit::Code* code = unit.codeFor(arch);
    lenders.push_back({.file = unit.file,
                       .fingerprint = unit.fingerprint,
                       .archs = archList(unit.archs),
                       .serves = code != nullptr && serves(unit, arch),
                       .bitcode = (code ? *code : unit.code.front()).bitcode});
  }
  return lenders;
}

codegen::Sharing describeSharing(std::span<const codegen::LinkedImage> images,
                                 std::span<const abi::Arch> archs, const LinkInputs& inputs) {
  codegen::Sharing sharing;
  for (const codegen::LinkedImage& image : images) {
    sharing.variables.insert(image.variables.begin(), image.variables.end());
    for (const LendingLibrary& library : inputs.lenders)
      if (image.lenders.contains(library.unit.fingerprint))
        sharing.lenders.emplace(library.unit.fingerprint,
                                std::filesystem::path(library.unit.file).filename());
  }
  if (!images.front().lent_code.empty()) addLentCode(images, archs, sharing);
  return sharing;
}

void keepLenders(Job& link, const codegen::Sharing& sharing, const LinkInputs& inputs) {
  for (const LendingLibrary& library : inputs.lenders)
    if (sharing.lenders.contains(library.unit.fingerprint) && !library.spelling.empty())
      link.words.insert(link.words.end(), {"--push-state", "--no-as-needed", "-Bdynamic",
                                           library.spelling, "--pop-state"});
}

}  // namespace ferry::driver
