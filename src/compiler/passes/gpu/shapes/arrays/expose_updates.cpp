#include "compiler/passes/gpu/shapes/arrays/expose_updates.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"

namespace ferry::passes {
namespace {

// Whether it is an element of a reduction's copy, chosen at run time.
bool isElement(llvm::Value* value) {
  if (!value->getType()->isPointerTy()) return false;
  auto* copy = llvm::dyn_cast<llvm::AllocaInst>(objectOf(value));
  return copy && splitOffset(value, copy->getDataLayout()).first != copy && isReducedCopy(*copy);
}

bool isElementOrItsValue(llvm::Value* value) {
  while (auto* conversion = llvm::dyn_cast<llvm::CastInst>(value))
    value = conversion->getOperand(0);
  auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  return isElement(load ? load->getPointerOperand() : value);
}

bool passesElement(llvm::Instruction& instruction) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && calleeOf(*call) && !calleeOf(*call)->isDeclaration() &&
         llvm::any_of(call->args(), isElementOrItsValue);
}

// The load of the element that `test` compares with what `store` would put there.
llvm::LoadInst* comparedElement(llvm::CmpInst& test, llvm::StoreInst& store) {
  if (!llvm::is_contained(test.operands(), store.getValueOperand())) return nullptr;
  for (llvm::Value* operand : test.operands())
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(operand);
        load && load->getPointerOperand() == store.getPointerOperand())
      return load;
  return nullptr;
}

// Where the test fails, the element gets the value that it has.
bool storeAlways(llvm::StoreInst& store) {
  llvm::BasicBlock* block = store.getParent();
  llvm::BasicBlock* before = block->getSinglePredecessor();
  auto* branch = before ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
  if (!branch || branch->isUnconditional() || &store != &block->front()) return false;
  auto* test = llvm::dyn_cast<llvm::CmpInst>(branch->getCondition());
  llvm::LoadInst* old = test ? comparedElement(*test, store) : nullptr;
  if (!old || old->getParent() != before || !isElement(store.getPointerOperand()) ||
      std::any_of(old->getIterator(), before->end(),
                  [](llvm::Instruction& between) { return between.mayWriteToMemory(); }))
    return false;
  store.moveBefore(branch->getIterator());
  llvm::Value *if_true = store.getValueOperand(), *if_false = old;
  if (branch->getSuccessor(0) != block) std::swap(if_true, if_false);
  store.setOperand(0, llvm::IRBuilder<>(&store).CreateSelect(test, if_true, if_false));
  return true;
}

}  // namespace

void exposeUpdates(llvm::Function& kernel, Context& context) {
  if (llvm::any_of(llvm::instructions(kernel), passesElement) && inlineShortCalls(kernel))
    runLlvmPasses(kernel, context,
                  "sroa,simplifycfg,instcombine<no-verify-fixpoint>,sroa,simplifycfg,early-cse");
  if (llvm::count_if(instructionsIn<llvm::StoreInst>(kernel),
                     [](llvm::StoreInst* store) { return storeAlways(*store); }) != 0)
    runLlvmPasses(kernel, context, "simplifycfg");
}

}  // namespace ferry::passes
