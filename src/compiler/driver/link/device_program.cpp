#include "compiler/driver/link/device_program.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "abi/offload.h"
#include "compiler/driver/architectures.h"
#include "support/error.h"

namespace ferry::driver {
namespace {

struct Symbols {
  std::vector<std::string> defined;
  std::vector<std::string> needed;
};

// A unit that lacks the architecture is judged by another, so that the link can say what it lacks.
Symbols symbolsOf(const FoundUnit& unit, const abi::Arch& arch) {
  if (unit.code.empty()) return {};
  const Unit::Code* code = unit.codeFor(arch) ? unit.codeFor(arch) : &unit.code.front();
  llvm::LLVMContext context;
  auto module = llvm::getLazyBitcodeModule({code->bitcode, unit.file}, context, true);
  if (!module)
    fail("the device code in '{}' is corrupt ({}); compile it again", unit.file,
         llvm::toString(module.takeError()));
  Symbols symbols;
  for (const llvm::GlobalValue& symbol : (*module)->global_values()) {
    if (symbol.hasLocalLinkage() || symbol.hasExternalWeakLinkage()) continue;
    (symbol.isDeclarationForLinker() ? symbols.needed : symbols.defined)
        .push_back(symbol.getName().str());
  }
  return symbols;
}

std::string_view requirementText(uint64_t requirements) {
  if (requirements & abi::kRequiresSelfMaps) return "'requires self_maps'";
  if (requirements & abi::kRequiresUnifiedSharedMemory) return "'requires unified_shared_memory'";
  return "no memory requirement";
}

}  // namespace

std::vector<abi::Arch> archsToLink(const Units& units, const CommandLine& line) {
  if (line.archs_given) return line.archs;
  // A library may be built for more devices than the program that uses it.
  bool only_archives = std::ranges::all_of(units, &FoundUnit::in_archive);
  std::vector<abi::Arch> archs;
  for (const FoundUnit* unit : units)
    if (only_archives || !unit->in_archive) archs = joinArchs(std::move(archs), unit->archs);
  return joinArchs(std::move(archs), line.added_archs);
}

Units withDeviceDependencies(Units units, std::span<const FoundUnit> candidates,
                             const abi::Arch& arch) {
  llvm::StringMap<const FoundUnit*> providers;
  for (const FoundUnit& unit : candidates)
    if (std::ranges::find(units, unit.id, &FoundUnit::id) == units.end())
      for (const std::string& name : symbolsOf(unit, arch).defined)
        providers.try_emplace(name, &unit);
  if (providers.empty()) return units;

  std::vector<std::string> needed;
  auto take = [&](const FoundUnit& unit) {
    Symbols symbols = symbolsOf(unit, arch);
    for (const std::string& name : symbols.defined) providers.erase(name);
    std::ranges::move(symbols.needed, std::back_inserter(needed));
  };
  for (const FoundUnit* unit : units) take(*unit);
  for (size_t next = 0; next < needed.size(); next++) {
    const FoundUnit* provider = providers.lookup(needed[next]);
    if (!provider) continue;
    units.push_back(provider);
    take(*provider);
  }
  return units;
}

void checkHosts(const Units& units, abi::Host host) {
  for (const FoundUnit* unit : units)
    if (unit->host != host)
      fail("'{}' was compiled for {}, but the link is for {}; give both the same --target",
           unit->file, abi::nameOf(unit->host), abi::nameOf(host));
}

void checkArchitectures(const Units& units, std::span<const abi::Arch> archs) {
  for (const abi::Arch& arch : archs) {
    auto serves = [&](const FoundUnit* unit) { return unit->codeFor(arch) != nullptr; };
    auto lacking = std::ranges::find_if_not(units, serves);
    if (lacking == units.end()) continue;
    auto having = std::ranges::find_if(units, serves);
    std::string asker =
        having == units.end() ? "the link asks for" : fmt::format("'{}' has", (*having)->file);
    fail(
        "'{}' has no device code for {}, which {}: it was compiled with --offload-arch={}. Compile "
        "'{}' for {} too, or link with an --offload-arch that every object has",
        (*lacking)->file, arch.name(), asker, archList((*lacking)->archs), (*lacking)->source,
        arch.name());
  }
}

void checkRequirements(const Units& units) {
  const FoundUnit* first = nullptr;
  for (const FoundUnit* unit : units) {
    if (!unit->has_regions) continue;
    if (!first) first = unit;
    if (requirementText(unit->requirements) == requirementText(first->requirements)) continue;
    fail(
        "'{}' has {}, but '{}' has {}; give every file with target constructs the same 'requires' "
        "directive{}",
        first->source, requirementText(first->requirements), unit->source,
        requirementText(unit->requirements),
        (first->requirements | unit->requirements) & abi::kRequiresSelfMaps
            ? ""
            : ", or compile them all with -fopenmp-force-usm");
  }
}

}  // namespace ferry::driver
