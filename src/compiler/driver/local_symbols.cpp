#include "compiler/driver/local_symbols.h"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <set>

#include "abi/kernel_name.h"
#include "compiler/driver/offload_entries.h"
#include "compiler/passes/common/indirect_variables.h"
#include "compiler/passes/common/offload_info.h"

namespace ferry::driver {
namespace {

using Renames = std::map<std::string, std::string>;

// Another shared library may have an object with the same tag.
void keepInLibrary(llvm::GlobalValue& symbol) {
  if (!symbol.hasLocalLinkage()) symbol.setVisibility(llvm::GlobalValue::HiddenVisibility);
}

// The name is __omp_offloading_DEVICE_FILE_FUNCTION_lLINE. The tag is mixed into FILE.
void nameKernel(OffloadEntry& entry, llvm::Module& host, uint32_t tag, Renames& renames) {
  std::string old_name = entry.name();
  llvm::StringRef rest = old_name;
  if (!rest.consume_front(abi::kKernelPrefix) || !entry.target()) return;
  auto [device, after_device] = rest.split('_');
  auto [file, place] = after_device.split('_');
  const llvm::Function* parent = host.getFunction(place.rsplit("_l").first);
  if (!parent || !parent->hasLocalLinkage()) return;

  uint32_t unique = tag ^ llvm::xxh3_64bits(file);
  std::string name =
      fmt::format("{}{}_{:x}_{}", abi::kKernelPrefix, device.str(), unique, place.str());
  entry.rename(name);
  entry.target()->setName("." + name + ".region_id");
  keepInLibrary(*entry.target());
  renames[old_name] = name;
}

// Under `link` or unified shared memory, device code reaches a variable through such a pointer.
void namePointerToLocal(OffloadEntry& entry, uint32_t tag, Renames& renames) {
  constexpr llvm::StringRef kSuffix = abi::kPointerSuffix;
  std::string old_name = entry.name();
  llvm::GlobalVariable* pointer = entry.target();
  if (!old_name.ends_with(kSuffix) || !pointer || !pointer->hasInitializer()) return;
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer->getInitializer());
  if (!variable || !variable->hasLocalLinkage()) return;

  std::string name = fmt::format("{}_{:x}{}", old_name.substr(0, old_name.size() - kSuffix.size()),
                                 tag, kSuffix.data());
  entry.rename(name);
  pointer->setName(name);
  keepInLibrary(*pointer);
  renames[old_name] = name;
}

// Memory that an allocator gives to each team or thread has no one address.
bool hasOneCopy(const llvm::Module& device, const std::string& name) {
  constexpr unsigned kGlobalSpace = 1;
  const llvm::GlobalVariable* variable = device.getNamedGlobal(name);
  return variable && !variable->isDeclaration() && !variable->isThreadLocal() &&
         variable->getAddressSpace() <= kGlobalSpace;
}

}  // namespace

// No two objects of a program define the same symbol, unless weakly.
uint32_t tagOfObject(const llvm::Module& host, std::string_view bitcode) {
  std::string defined;
  for (const llvm::GlobalValue& symbol : host.global_values())
    if (symbol.hasExternalLinkage() && !symbol.isDeclaration() && !symbol.hasComdat())
      defined += ' ' + symbol.getName().str();
  if (defined.empty()) return llvm::xxh3_64bits(bitcode);
  return llvm::xxh3_64bits(host.getSourceFileName() + defined);
}

Renames nameLocalSymbols(llvm::Module& host, std::span<const std::unique_ptr<llvm::Module>> devices,
                         uint32_t tag) {
  Renames renames;
  std::set<const llvm::GlobalVariable*> listed;
  for (OffloadEntry& entry : OffloadEntry::allOf(host)) {
    listed.insert(entry.target());
    nameKernel(entry, host, tag, renames);
    namePointerToLocal(entry, tag, renames);
  }
  for (const std::string& name : passes::declareTargetVariables(host)) {
    llvm::GlobalVariable* variable = host.getNamedGlobal(name);
    if (!variable || variable->isDeclaration() || variable->isConstant()) continue;
    if (listed.contains(variable) || variable->getValueType()->isEmptyTy()) continue;
    if (!std::ranges::all_of(devices, [&](const auto& code) { return hasOneCopy(*code, name); }))
      continue;
    bool local = variable->hasLocalLinkage();
    if (local) renames[name] = fmt::format("{}{}{:x}", name, abi::kLocalSuffix, tag);
    OffloadEntry::addFor(*variable, local ? renames[name] : name);
  }
  return renames;
}

Renames lendHostVariables(llvm::Module& host,
                          std::span<const std::unique_ptr<llvm::Module>> devices, uint32_t tag) {
  Renames renames;
  for (llvm::GlobalVariable* variable : llvm::to_vector(llvm::make_pointer_range(host.globals()))) {
    std::string name = variable->getName().str();
    auto lacks_it = [&](const std::unique_ptr<llvm::Module>& device) {
      const llvm::GlobalVariable* wanted = device->getNamedGlobal(name);
      return wanted && wanted->isDeclaration();
    };
    if (variable->isDeclaration() || variable->isThreadLocal() || variable->isConstant() ||
        std::ranges::none_of(devices, lacks_it))
      continue;
    std::string unique = fmt::format("{}_{:x}", name, tag);
    renames[name] = unique + passes::kOnHostSuffix.str();
    auto* pointer = new llvm::GlobalVariable(host, variable->getType(), false,
                                             llvm::GlobalValue::WeakAnyLinkage, variable,
                                             llvm::Twine(unique) + abi::kPointerSuffix);
    keepInLibrary(*pointer);
    OffloadEntry::addFor(*pointer, pointer->getName().str());
  }
  return renames;
}

}  // namespace ferry::driver
