#include "compiler/passes/common/check_undefined.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Instruction.h>

#include <optional>

#include "abi/checker.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {
namespace {

// Nothing when only dead constants refer to the value.
std::optional<SourceLocation> placeOfUse(const llvm::Value& value) {
  std::optional<SourceLocation> best;
  for (const llvm::User* user : value.users()) {
    std::optional<SourceLocation> place;
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
      place = locationOf(*instruction);
    else
      place = llvm::isa<llvm::GlobalValue>(user) ? SourceLocation() : placeOfUse(*user);
    if (!place) continue;
    if (!best || !best->known() || (place->known() && place->line < best->line)) best = place;
  }
  return best;
}

std::string_view wayOut(llvm::StringRef name) {
  if (openmp::entryNamed(name) != Entry::None || name.starts_with("__tgt_"))
    return "the construct here does not work on this device, so move it out of the target region";
  if (name.starts_with("omp_"))
    return "this routine does not work on this device, so call it outside the target region";
  return "define it under 'declare target' in a file that Ferry compiles, and link that file";
}

}  // namespace

void checkUndefined(llvm::Module& module, Context& context,
                    llvm::function_ref<bool(const llvm::GlobalValue&)> supplied) {
  for (const llvm::GlobalObject& symbol : module.global_objects()) {
    if (!symbol.isDeclaration() || symbol.hasExternalWeakLinkage()) continue;
    if (symbol.getName().starts_with("llvm.")) continue;
    if (symbol.getName().starts_with(abi::check::kHookPrefix)) continue;
    std::optional<SourceLocation> place = placeOfUse(symbol);
    if (!place || supplied(symbol)) continue;
    context.error(*place, fmt::format("undefined device {} '{}' for {}; {}",
                                      llvm::isa<llvm::Function>(symbol) ? "function" : "variable",
                                      llvm::demangle(symbol.getName()), context.arch().name(),
                                      wayOut(symbol.getName())));
  }
}

}  // namespace ferry::passes
