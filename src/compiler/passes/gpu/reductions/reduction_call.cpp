#include "compiler/passes/gpu/reductions/reduction_call.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral kReducedCopy = "ferry.reduced";
constexpr unsigned kFirstItem = 2;
constexpr unsigned kOperandsPerItem = 4;

uint64_t constantOperand(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

}  // namespace

bool isReducedCopy(llvm::AllocaInst& variable) {
  for (const ReductionCall& reduction : ReductionCall::allIn(*variable.getFunction()))
    for (const ReductionItem& item : reduction.items())
      if (objectOf(item.data) == &variable) return true;
  return variable.hasMetadata(kReducedCopy);
}

bool isDescriptorOfReduction(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::InsertValueInst>(instruction) &&
         llvm::all_of(instruction.users(), [](const llvm::User* user) {
           const auto& next = *llvm::cast<llvm::Instruction>(user);
           return externalCallee(next) == kReduce || isDescriptorOfReduction(next);
         });
}

ReductionCall ReductionCall::create(llvm::IRBuilder<>& builder, abi::ReductionScope scope,
                                    llvm::Function& combiner, llvm::ArrayRef<ReductionItem> items) {
  std::vector<llvm::Value*> operands = {builder.getInt32(static_cast<uint32_t>(scope)), &combiner};
  for (const ReductionItem& item : items)
    operands.insert(operands.end(),
                    {item.data, builder.getInt64(item.bytes), builder.getInt64(item.alignment),
                     item.descriptor ? item.descriptor : builder.getFalse()});
  llvm::CallInst* call =
      builder.CreateCall(combiner.getParent()->getOrInsertFunction(
                             kReduce, llvm::FunctionType::get(builder.getInt32Ty(), true)),
                         operands);
  call->setConvergent();
  call->setDoesNotThrow();
  return ReductionCall(call);
}

std::vector<ReductionCall> ReductionCall::allIn(llvm::Function& function) {
  std::vector<ReductionCall> all;
  for (llvm::CallInst* call : callsIn(function, kReduce)) all.push_back(ReductionCall(call));
  return all;
}

abi::ReductionScope ReductionCall::scope() const {
  return static_cast<abi::ReductionScope>(constantOperand(*call_, 0));
}

void ReductionCall::setScope(abi::ReductionScope scope) const {
  call_->setArgOperand(0, llvm::ConstantInt::get(call_->getType(), static_cast<uint32_t>(scope)));
}

bool ReductionCall::crossesTeams() const {
  using enum abi::ReductionScope;
  return scope() == League || scope() == Grid || scope() == BlocksToAll;
}

llvm::Function& ReductionCall::combiner() const {
  return *llvm::cast<llvm::Function>(call_->getArgOperand(1));
}

std::vector<ReductionItem> ReductionCall::items() const {
  std::vector<ReductionItem> items;
  for (unsigned first = kFirstItem; first < call_->arg_size(); first += kOperandsPerItem) {
    llvm::Value* descriptor = call_->getArgOperand(first + 3);
    items.push_back({.data = call_->getArgOperand(first),
                     .bytes = constantOperand(*call_, first + 1),
                     .alignment = constantOperand(*call_, first + 2),
                     .descriptor = descriptor->getType()->isStructTy() ? descriptor : nullptr});
  }
  return items;
}

void ReductionCall::dropItem(size_t index) const {
  llvm::Use& data = call_->getArgOperandUse(kFirstItem + index * kOperandsPerItem);
  data = llvm::Constant::getNullValue(data->getType());
}

llvm::SmallVector<llvm::BasicBlock*> ReductionCall::mergeBlocks() const {
  llvm::DominatorTree dominators(*call_->getFunction());
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::User* test : call_->users())
    for (llvm::User* reader : test->users())
      if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(reader))
        dominators.getDescendants(branch->getSuccessor(0), blocks);
  return blocks;
}

std::vector<llvm::Instruction*> ReductionCall::mergeWrites() const {
  std::vector<llvm::Instruction*> writes;
  for (llvm::BasicBlock* block : mergeBlocks())
    for (llvm::Instruction& instruction : *block)
      if (instruction.mayWriteToMemory() && !instruction.isLifetimeStartOrEnd())
        writes.push_back(&instruction);
  return writes;
}

void ReductionCall::skip() const {
  for (const ReductionItem& item : items())
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(objectOf(item.data)))
      variable->setMetadata(kReducedCopy, llvm::MDNode::get(call_->getContext(), {}));
  replaceAndErase(*call_, llvm::ConstantInt::get(call_->getType(), 1));
}

}  // namespace ferry::passes
