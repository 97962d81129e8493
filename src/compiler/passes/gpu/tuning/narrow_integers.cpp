#include "compiler/passes/gpu/tuning/narrow_integers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/common/loop_analyses.h"

namespace ferry::passes {
namespace {

namespace match = llvm::PatternMatch;

bool narrowConversion(llvm::Instruction& conversion) {
  if (!llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(conversion)) return false;
  llvm::Value* wide = conversion.getOperand(0);
  if (!wide->getType()->isIntegerTy(64) ||
      llvm::computeKnownBits(wide, conversion.getDataLayout()).countMaxActiveBits() > 31)
    return false;
  llvm::IRBuilder<> builder(&conversion);
  conversion.setOperand(0, builder.CreateTrunc(wide, builder.getInt32Ty()));
  return true;
}

// count = phi(first, count + constant), which serves only the test `count > constant`.
bool narrowCount(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  llvm::ICmpInst* test = loop.getLatchCmpInst();
  auto* count = test ? llvm::dyn_cast<llvm::PHINode>(test->getOperand(0)) : nullptr;
  llvm::BasicBlock *entry = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
  if (!count || !entry || count->getParent() != loop.getHeader() || !count->hasNUses(2) ||
      count->getNumIncomingValues() != 2 || !count->getType()->isIntegerTy(64))
    return false;
  auto fits = [&](llvm::Value* value) {
    return evolution.getUnsignedRangeMax(evolution.getSCEV(value)).isIntN(31);
  };
  llvm::Value* next = count->getIncomingValueForBlock(latch);
  llvm::ConstantInt *step = nullptr,
                    *limit = llvm::dyn_cast<llvm::ConstantInt>(test->getOperand(1));
  if (!match::match(next, match::m_OneUse(match::m_Add(match::m_Specific(count),
                                                       match::m_ConstantInt(step)))) ||
      !limit || !fits(count) || !fits(limit))
    return false;
  llvm::IRBuilder<> builder(count);
  llvm::Type* type = builder.getInt32Ty();
  llvm::PHINode* narrow = builder.CreatePHI(type, 2, "count");
  builder.SetInsertPoint(entry->getTerminator());
  narrow->addIncoming(builder.CreateTrunc(count->getIncomingValueForBlock(entry), type), entry);
  builder.SetInsertPoint(llvm::cast<llvm::Instruction>(next));
  narrow->addIncoming(builder.CreateAdd(narrow, builder.CreateTrunc(step, type)), latch);
  test->setOperand(0, narrow);
  test->setOperand(1, builder.CreateTrunc(limit, type));
  return true;
}

}  // namespace

bool narrowIntegers(llvm::Function& function) {
  bool changed = false;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    changed |= narrowConversion(instruction);
  LoopAnalyses analyses(function);
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder())
    changed |= narrowCount(*loop, analyses.evolution);
  return changed;
}

}  // namespace ferry::passes
