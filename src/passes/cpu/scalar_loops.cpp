#include "passes/cpu/scalar_loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes/common/runtime_calls.h"
#include "passes/cpu/loop_tags.h"
#include "passes/cpu/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

constexpr size_t kShortLoop = 24;
constexpr unsigned kCopies = 4;

// A scalar loop has too few loads in flight to keep memory busy.
void prefetchInput(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  constexpr uint64_t kBytesAhead = 2048;
  for (llvm::Instruction& instruction : *loop.getHeader()) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    const auto* series =
        load ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(load->getPointerOperand()))
             : nullptr;
    if (!series || series->getLoop() != &loop || !evolution.isKnownPositive(series->getOperand(1)))
      continue;
    llvm::IRBuilder<> builder(load);
    llvm::Value* ahead =
        builder.CreatePtrAdd(load->getPointerOperand(), builder.getInt64(kBytesAhead));
    // For reading, into every level of the data cache.
    builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::prefetch,
                            {ahead, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
    return;
  }
}

// Whether a number, perhaps after additions, only picks elements of an even size. `steps` gets the
// instructions on the way.
bool isOnlySubscript(llvm::Instruction& number, std::vector<llvm::Instruction*>& steps) {
  return llvm::all_of(number.users(), [&](llvm::User* user) {
    auto* step = steps.emplace_back(llvm::cast<llvm::Instruction>(user));
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(step))
      return element->getNumIndices() == 1 &&
             step->getDataLayout().getTypeAllocSize(element->getSourceElementType()) % 2 == 0;
    if (match(step, m_Shl(m_Specific(&number), m_StrictlyPositive())))
      return llvm::all_of(step->users(), llvm::IsaPred<llvm::GetElementPtrInst>);
    return (step->getOpcode() == llvm::Instruction::Add ||
            step->getOpcode() == llvm::Instruction::Sub) &&
           isOnlySubscript(*step, steps);
  });
}

llvm::Value* convertPlainly(llvm::CallInst& call, llvm::Intrinsic::ID of_double,
                            llvm::Intrinsic::ID of_float) {
  llvm::Value* real = call.getArgOperand(0);
  bool is_double = real->getType()->isDoubleTy();
  llvm::IRBuilder<> builder(&call);
  auto* type = llvm::FixedVectorType::get(real->getType(), is_double ? 2 : 4);
  return builder.CreateIntrinsic(is_double ? of_double : of_float,
                                 {builder.CreateInsertElement(type, real, uint64_t{0})});
}

// A subscript that saturates is out of bounds anyway. For a NaN, which Flang converts to 0, the
// 64-bit instruction gives 2^63, and that picks the same element.
bool convertSubscript(llvm::CallInst& call) {
  auto* wide = call.hasOneUse() ? llvm::dyn_cast<llvm::SExtInst>(call.user_back()) : nullptr;
  std::vector<llvm::Instruction*> steps;
  if (!wide || !wide->getType()->isIntegerTy(64) || !isOnlySubscript(*wide, steps)) return false;
  for (llvm::Instruction* step : steps) step->dropPoisonGeneratingFlags();
  wide->replaceAllUsesWith(convertPlainly(call, llvm::Intrinsic::x86_sse2_cvttsd2si64,
                                          llvm::Intrinsic::x86_sse_cvttss2si64));
  wide->eraseFromParent();
  call.eraseFromParent();
  return true;
}

void shortenConversion(llvm::CallInst& call) {
  if (convertSubscript(call)) return;
  llvm::Value* plain =
      convertPlainly(call, llvm::Intrinsic::x86_sse2_cvttsd2si, llvm::Intrinsic::x86_sse_cvttss2si);
  llvm::IRBuilder<> builder(&call);
  llvm::BasicBlock* before = call.getParent();
  llvm::Instruction* rare = llvm::SplitBlockAndInsertIfThen(
      builder.CreateICmpEQ(plain, builder.getInt32(INT32_MIN)), &call, false,
      llvm::MDBuilder(call.getContext()).createUnlikelyBranchWeights());
  llvm::PHINode* result = llvm::IRBuilder<>(&call).CreatePHI(call.getType(), 2);
  call.replaceAllUsesWith(result);
  call.moveBefore(rare->getIterator());
  result->addIncoming(plain, before);
  result->addIncoming(&call, rare->getParent());
}

// Flang ends a DO loop when a count of its own is no longer above 1. As a test for equality, it can
// be made on the DO variable, and the count goes.
void testCountForEquality(const llvm::Loop& loop) {
  llvm::ICmpInst* test = loop.getLatchCmpInst();
  llvm::BasicBlock *entry = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
  if (!test || !entry || test->getPredicate() != llvm::ICmpInst::ICMP_UGT ||
      !match(test->getOperand(1), m_One()) ||
      latch->getTerminator()->getSuccessor(0) != loop.getHeader())
    return;
  auto* count = llvm::dyn_cast<llvm::PHINode>(test->getOperand(0));
  if (!count || count->getParent() != loop.getHeader() ||
      !match(count->getIncomingValueForBlock(latch), m_Add(m_Specific(count), m_AllOnes())) ||
      !llvm::isKnownNonZero(count->getIncomingValueForBlock(entry),
                            {test->getDataLayout(), entry->getTerminator()}))
    return;
  test->setPredicate(llvm::ICmpInst::ICMP_NE);
  test->setSameSign(false);
}

}  // namespace

void markShortLoops(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (vectorBytes(function) == 0) continue;
    LoopAnalyses analyses(function);
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
      testCountForEquality(*loop);
      if (!hasTag(*loop, kIterationsTag) || hasTag(*loop, "llvm.loop.isvectorized") ||
          loop->getNumBlocks() != 1 || loop->getHeader()->size() > kShortLoop)
        continue;
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kCopies);
      prefetchInput(*loop, analyses.evolution);
    }
  }
}

void shortenConversions(llvm::Module& module, Context& /*context*/) {
  for (const char* name : {"llvm.fptosi.sat.i32.f64", "llvm.fptosi.sat.i32.f32"})
    for (llvm::CallInst* call : runtimeCalls(module, name))
      if (vectorBytes(*call->getFunction()) != 0) shortenConversion(*call);
}

}  // namespace ferry::passes::cpu
