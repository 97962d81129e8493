// Takes loops over threads whose work is all under a test of the thread's number and constants. It
// tries the test on each number, and if those that pass are evenly spaced, visits only them:
//
//   for (t = 0; t < 256; t++)        ->      for (i = 0; i < 8; i++)
//     if (t % 32 == 0) work(t);                work(32 * i);
#include "compiler/passes/cpu/blocks/sparse_threads.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/loops/loop_tags.h"

namespace ferry::passes::cpu {
namespace {

// Null unless the header works the condition out from the counter alone.
llvm::ConstantInt* outcomeFor(llvm::PHINode& counter, uint64_t number, llvm::Value& condition) {
  llvm::SmallDenseMap<llvm::Value*, llvm::Constant*, 8> known = {
      {&counter, llvm::ConstantInt::get(counter.getType(), number)}};
  for (llvm::Instruction& instruction : llvm::drop_begin(*counter.getParent())) {
    llvm::SmallVector<llvm::Constant*, 3> operands;
    for (llvm::Value* operand : instruction.operand_values())
      operands.push_back(llvm::isa<llvm::Constant>(operand) ? llvm::cast<llvm::Constant>(operand)
                                                            : known.lookup(operand));
    if (!instruction.mayReadOrWriteMemory() && !llvm::is_contained(operands, nullptr))
      known[&instruction] =
          llvm::ConstantFoldInstOperands(&instruction, operands, counter.getDataLayout());
  }
  return llvm::dyn_cast_or_null<llvm::ConstantInt>(known.lookup(&condition));
}

// Whether a thread that goes straight from the header to the latch leaves no trace.
bool canBeSkipped(llvm::Loop& loop, const llvm::BranchInst& guard) {
  llvm::BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
  auto has_effect = [](const llvm::Instruction& one) { return one.mayHaveSideEffects(); };
  return loop.getExitingBlock() == latch && header != latch && loop.getLoopPredecessor() &&
         llvm::is_contained(guard.successors(), latch) && llvm::hasSingleElement(header->phis()) &&
         llvm::none_of(*header, has_effect) && llvm::none_of(*latch, has_effect) &&
         llvm::findDefsUsedOutsideOfLoop(&loop).empty();
}

// Empty unless they are known, evenly spaced, and fewer than all.
std::vector<uint64_t> busyThreads(llvm::Loop& loop, llvm::BranchInst& guard,
                                  llvm::ScalarEvolution& evolution) {
  llvm::PHINode* counter = loop.getCanonicalInductionVariable();
  unsigned count = evolution.getSmallConstantTripCount(&loop);
  if (!counter || count > abi::kCpuLargestTeam) return {};
  std::vector<uint64_t> busy;
  for (uint64_t number = 0; number < count; number++) {
    llvm::ConstantInt* outcome = outcomeFor(*counter, number, *guard.getCondition());
    if (!outcome) return {};
    if (guard.getSuccessor(outcome->isZero()) == loop.getLoopLatch()) continue;
    if (busy.size() >= 2 && number - busy.back() != busy[1] - busy[0]) return {};
    busy.push_back(number);
  }
  return busy.size() < count ? busy : std::vector<uint64_t>();
}

void visitOnly(llvm::ArrayRef<uint64_t> busy, llvm::Loop& loop, llvm::BranchInst& guard) {
  llvm::PHINode* counter = loop.getCanonicalInductionVariable();
  llvm::Type* type = counter->getType();
  auto number = [&](uint64_t value) { return llvm::ConstantInt::get(type, value); };
  llvm::IRBuilder<> builder(counter);
  llvm::PHINode* index = builder.CreatePHI(type, 2, "busy");
  builder.SetInsertPoint(counter->getNextNode());
  llvm::Value* offset =
      builder.CreateMul(index, number(busy.size() > 1 ? busy[1] - busy[0] : 1), "", true, true);
  counter->replaceAllUsesWith(builder.CreateAdd(offset, number(busy[0]), "", true, true));
  counter->eraseFromParent();
  guard.setCondition(builder.getInt1(guard.getSuccessor(1) == loop.getLoopLatch()));

  auto* back = llvm::cast<llvm::BranchInst>(loop.getLoopLatch()->getTerminator());
  builder.SetInsertPoint(back);
  llvm::Value* next = builder.CreateNUWAdd(index, number(1));
  index->addIncoming(number(0), loop.getLoopPredecessor());
  index->addIncoming(next, loop.getLoopLatch());
  back->setCondition(builder.CreateICmp(
      back->getSuccessor(0) == loop.getHeader() ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ,
      next, number(busy.size())));
}

bool skipIn(llvm::Function& function) {
  LoopAnalyses analyses(function);
  bool any = false;
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    auto* guard = llvm::dyn_cast<llvm::BranchInst>(loop->getHeader()->getTerminator());
    if (!hasTag(*loop, kThreadsTag) || !guard || !guard->isConditional() ||
        !canBeSkipped(*loop, *guard))
      continue;
    std::vector<uint64_t> busy = busyThreads(*loop, *guard, analyses.evolution);
    if (busy.empty()) continue;
    analyses.evolution.forgetLoop(loop);
    visitOnly(busy, *loop, *guard);
    any = true;
  }
  return any;
}

}  // namespace

void skipIdleThreads(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && skipIn(function))
      runLlvmPasses(function, context,
                    "simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion)");
}

}  // namespace ferry::passes::cpu
