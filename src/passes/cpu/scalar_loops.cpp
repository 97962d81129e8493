#include "passes/cpu/scalar_loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes/common/runtime_calls.h"
#include "passes/cpu/loop_analyses.h"
#include "passes/cpu/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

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

void shortenConversion(llvm::CallInst& call) {
  llvm::Value* real = call.getArgOperand(0);
  bool is_double = real->getType()->isDoubleTy();
  llvm::IRBuilder<> builder(&call);
  auto* type = llvm::FixedVectorType::get(real->getType(), is_double ? 2 : 4);
  llvm::Value* plain = builder.CreateIntrinsic(
      is_double ? llvm::Intrinsic::x86_sse2_cvttsd2si : llvm::Intrinsic::x86_sse_cvttss2si,
      {builder.CreateInsertElement(type, real, uint64_t{0})});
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

}  // namespace

void markShortLoops(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (vectorBytes(function) == 0) continue;
    LoopAnalyses analyses(function);
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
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
