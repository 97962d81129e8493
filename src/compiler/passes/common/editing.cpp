#include "compiler/passes/common/editing.h"

#include <llvm/IR/Module.h>

#include <map>

namespace ferry::passes {

llvm::Function* withType(llvm::Function& old, llvm::FunctionType* type, unsigned first_old) {
  llvm::Function* function = llvm::Function::Create(type, old.getLinkage());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->takeName(&old);
  function->splice(function->begin(), &old);
  for (auto [parameter, moved] :
       llvm::zip(old.args(), llvm::drop_begin(function->args(), first_old))) {
    parameter.replaceAllUsesWith(&moved);
    moved.takeName(&parameter);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  return function;
}

llvm::AllocaInst* createLocal(llvm::Function& function, llvm::Type* type, const llvm::Twine& name) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type, nullptr, name);
}

llvm::Instruction* gatherLocals(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::BasicBlock::iterator first_other = entry.getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction& instruction :
       llvm::make_early_inc_range(llvm::make_range(first_other, entry.end())))
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (local->isStaticAlloca()) local->moveBefore(first_other);
  return &*first_other;
}

std::vector<llvm::Function*> takeFunctionList(llvm::Module& module, llvm::StringRef name) {
  llvm::GlobalVariable* list = module.getNamedGlobal(name);
  if (!list) return {};
  std::multimap<uint64_t, llvm::Function*> by_priority;
  for (llvm::Value* item : list->getInitializer()->operand_values()) {
    auto* entry = llvm::cast<llvm::Constant>(item);
    llvm::Value* callee = entry->getAggregateElement(1)->stripPointerCastsAndAliases();
    if (auto* function = llvm::dyn_cast<llvm::Function>(callee))
      by_priority.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
                          function);
  }
  list->eraseFromParent();
  auto functions = llvm::make_second_range(by_priority);
  return {functions.begin(), functions.end()};
}

}  // namespace ferry::passes
