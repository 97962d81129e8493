#include "compiler/passes/gpu/reductions/find_results.h"

namespace ferry::passes {
namespace {

bool isOnlyAccessedIn(llvm::Value& address, llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  return llvm::all_of(address.users(), [&](llvm::User* user) {
    if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user))
      return isOnlyAccessedIn(*user, blocks);
    auto* access = llvm::cast<llvm::Instruction>(user);
    return llvm::getLoadStorePointerOperand(access) == &address && !access->isAtomic() &&
           llvm::is_contained(blocks, access->getParent());
  });
}

}  // namespace

std::vector<uint32_t> resultParameters(const ReductionCall& reduction) {
  llvm::SmallVector<llvm::BasicBlock*> merge = reduction.mergeBlocks();
  std::vector<uint32_t> parameters;
  for (llvm::Argument& parameter : reduction.call().getFunction()->args())
    if (!parameter.use_empty() && isOnlyAccessedIn(parameter, merge))
      parameters.push_back(parameter.getArgNo());
  return parameters;
}

}  // namespace ferry::passes
