// Takes instrumented functions whose loops ask at each access whether races are being checked.
// Gives each a second version for the race check, and asks once, at its start. Neither version's
// loops then hold the other's tests.
#include "compiler/passes/checker/split_by_races.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/checker/inline_check.h"

namespace ferry::passes::checker {
namespace {

bool asks(const llvm::Instruction& instruction) { return instruction.hasMetadata(kAsksForRaces); }

bool isWorthSplitting(const llvm::Function& function) {
  if (function.hasOptNone() || function.isVarArg() ||
      llvm::any_of(function,
                   [](const llvm::BasicBlock& block) { return block.hasAddressTaken(); }) ||
      llvm::none_of(llvm::instructions(function), asks))
    return false;
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

void answer(llvm::Function& function, bool races) {
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (asks(instruction))
      instruction.replaceAllUsesWith(llvm::ConstantInt::get(instruction.getType(), races));
}

void split(llvm::Function& function) {
  llvm::Function* with_races = copyOf(function);
  with_races->setLinkage(llvm::GlobalValue::InternalLinkage);
  answer(*with_races, true);
  answer(function, false);

  BuilderAt builder(gatherLocals(function));
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNotNull(loadChecksRaces(builder)), builder.GetInsertPoint(), true);
  BuilderAt diverted(end);
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
  llvm::CallInst* call = diverted.CreateCall(with_races, arguments);
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  call->setCallingConv(function.getCallingConv());
  diverted.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  end->eraseFromParent();
}

}  // namespace

void splitByRaces(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module)))
    if (isWorthSplitting(*function)) split(*function);
}

}  // namespace ferry::passes::checker
