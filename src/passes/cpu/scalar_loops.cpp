#include "passes/cpu/scalar_loops.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes/cpu/loop_analyses.h"
#include "passes/cpu/vector_variants.h"
#include "passes/gpu/runtime_calls.h"

namespace ferry::passes::cpu {
namespace {

constexpr size_t kShortLoop = 24;
constexpr unsigned kCopies = 4;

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
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    for (llvm::Loop* loop : loops.getLoopsInPreorder())
      if (hasTag(*loop, kIterationsTag) && !hasTag(*loop, "llvm.loop.isvectorized") &&
          loop->getNumBlocks() == 1 && loop->getHeader()->size() <= kShortLoop)
        llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kCopies);
  }
}

void shortenConversions(llvm::Module& module, Context& /*context*/) {
  for (const char* name : {"llvm.fptosi.sat.i32.f64", "llvm.fptosi.sat.i32.f32"})
    for (llvm::CallInst* call : runtimeCalls(module, name))
      if (vectorBytes(*call->getFunction()) != 0) shortenConversion(*call);
}

}  // namespace ferry::passes::cpu
