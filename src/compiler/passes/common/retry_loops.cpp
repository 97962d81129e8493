#include "compiler/passes/common/retry_loops.h"

#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/common/editing.h"

namespace ferry::passes {
namespace {

namespace match = llvm::PatternMatch;
using Rmw = llvm::AtomicRMWInst;

// Sets `operand` if `value` is `old OP operand`.
std::optional<Rmw::BinOp> operationOf(llvm::Value* value, llvm::Value* old, llvm::Value*& operand) {
  auto same = match::m_Specific(old);
  auto real = match::m_BitCast(same);
  auto other = match::m_Value(operand);
  auto is = [&](const auto& pattern) { return match::match(value, pattern); };
  if (is(match::m_BitCast(match::m_c_FAdd(real, other)))) return Rmw::FAdd;
  if (is(match::m_BitCast(match::m_FSub(real, other)))) return Rmw::FSub;
  if (is(match::m_c_Add(same, other))) return Rmw::Add;
  if (is(match::m_Sub(same, other))) return Rmw::Sub;
  if (is(match::m_c_And(same, other))) return Rmw::And;
  if (is(match::m_c_Or(same, other))) return Rmw::Or;
  if (is(match::m_c_Xor(same, other))) return Rmw::Xor;
  if (is(match::m_c_SMax(same, other))) return Rmw::Max;
  if (is(match::m_c_SMin(same, other))) return Rmw::Min;
  return std::nullopt;
}

}  // namespace

bool isRetryLoop(llvm::AtomicCmpXchgInst& swap, llvm::PHINode& expected) {
  llvm::BasicBlock* block = swap.getParent();
  auto succeeded = match::m_ExtractValue<1>(match::m_Specific(&swap));
  return expected.getParent() == block && llvm::hasSingleElement(block->phis()) &&
         match::match(block->getTerminator(),
                      match::m_Br(succeeded, match::m_BasicBlock(), match::m_SpecificBB(block))) &&
         match::match(expected.getIncomingValueForBlock(block),
                      match::m_ExtractValue<0>(match::m_Specific(&swap))) &&
         llvm::none_of(*block, [&](llvm::Instruction& other) {
           return &other != &swap && other.mayReadOrWriteMemory();
         });
}

llvm::Value* outcomeOf(llvm::IRBuilder<>& builder, llvm::AtomicCmpXchgInst& successful,
                       llvm::Value* old) {
  return builder.CreateInsertValue(
      builder.CreateInsertValue(llvm::PoisonValue::get(successful.getType()), old, 0),
      builder.getTrue(), 1);
}

bool replaceRetryLoop(llvm::AtomicCmpXchgInst& swap) {
  auto* expected = llvm::dyn_cast<llvm::PHINode>(swap.getCompareOperand());
  if (!expected || swap.isVolatile() || !isRetryLoop(swap, *expected)) return false;
  llvm::Value* operand = nullptr;
  std::optional<Rmw::BinOp> operation = operationOf(swap.getNewValOperand(), expected, operand);
  auto varies = [&](llvm::Value* value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return instruction && instruction->getParent() == swap.getParent();
  };
  if (!operation || operand->getType()->isVectorTy() || varies(operand) ||
      varies(swap.getPointerOperand()))
    return false;

  llvm::IRBuilder<> builder(&*swap.getParent()->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(swap.getDebugLoc());
  llvm::Value* old = builder.CreateBitCast(
      builder.CreateAtomicRMW(*operation, swap.getPointerOperand(), operand, swap.getAlign(),
                              swap.getSuccessOrdering(), swap.getSyncScopeID()),
      expected->getType());
  replaceAndErase(swap, outcomeOf(builder, swap, old));
  std::vector<llvm::Value*> guesses(expected->value_op_begin(), expected->value_op_end());
  replaceAndErase(*expected, old);
  for (llvm::Value* guess : guesses)
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(guess);
        load && load->use_empty() && !load->isVolatile())
      load->eraseFromParent();
  return true;
}

}  // namespace ferry::passes
