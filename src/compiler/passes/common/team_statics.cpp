// Takes the static variables of omp_pteam_mem_alloc, which Clang puts in a GPU's shared memory but
// otherwise treats like any other: it fills them with zeros, and keeps their addresses for the host
// if they are `declare target`. No code generator takes either, since each team has its own copy.
// They come out undefined, and known to device code alone.
#include "compiler/passes/common/team_statics.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

bool isTeamStatic(const llvm::Value& value) {
  constexpr unsigned kSharedSpace = 3;
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  return variable && variable->getAddressSpace() == kSharedSpace && variable->hasInitializer() &&
         (variable->getInitializer()->isNullValue() ||
          llvm::isa<llvm::UndefValue>(variable->getInitializer()));
}

bool keepsAddress(const llvm::Constant* value) {
  const auto* holder = llvm::dyn_cast<llvm::GlobalVariable>(value);
  return holder && holder->hasInitializer() &&
         isTeamStatic(*holder->getInitializer()->stripPointerCasts());
}

}  // namespace

void releaseTeamStatics(llvm::Module& module, Context& /*context*/) {
  llvm::removeFromUsedLists(module, keepsAddress);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    if (keepsAddress(&variable) && variable.use_empty()) {
      variable.eraseFromParent();
    } else if (isTeamStatic(variable) && variable.getInitializer()->isNullValue()) {
      variable.setInitializer(llvm::UndefValue::get(variable.getValueType()));
      variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

}  // namespace ferry::passes
