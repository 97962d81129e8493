// Takes a team's short loops in which each step has fewer threads or more, as in a tree reduction
// or a scan, and gives a copy for each step. Every loop over threads then has a known length, so
// it needs no remainder and its values can stay in registers.
#include "compiler/passes/cpu/blocks/tree_steps.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/loop_tags.h"

namespace ferry::passes::cpu {
namespace {

constexpr unsigned kMostSteps = 12;  // for 2,048 elements, and the test that ends the loop
constexpr size_t kMostInstructions = 800;

bool halvesOrDoubles(const llvm::PHINode& counter, const llvm::Loop& loop) {
  const auto* next =
      llvm::dyn_cast<llvm::BinaryOperator>(counter.getIncomingValueForBlock(loop.getLoopLatch()));
  return next &&
         (next->isShift() || next->isIntDivRem() || next->getOpcode() == llvm::Instruction::Mul) &&
         llvm::is_contained(next->operand_values(), &counter) &&
         llvm::any_of(next->operand_values(), llvm::IsaPred<llvm::Constant>);
}

bool isTree(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  auto is_over_threads = [](const llvm::Loop* inner) { return hasTag(*inner, kThreadsTag); };
  if (!loop.getLoopLatch() || llvm::none_of(loop, is_over_threads)) return false;
  unsigned steps = evolution.getSmallConstantTripCount(&loop);
  return steps != 0 && steps <= kMostSteps && steps * lengthOf(loop) <= kMostInstructions &&
         llvm::any_of(loop.getHeader()->phis(),
                      [&](const llvm::PHINode& phi) { return halvesOrDoubles(phi, loop); });
}

bool markTrees(llvm::Function& function) {
  LoopAnalyses analyses(function);
  llvm::LLVMContext& context = function.getContext();
  bool any = false;
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!isTree(*loop, analyses.evolution)) continue;
    loop->setLoopID(llvm::makePostTransformationMetadata(
        context, loop->getLoopID(), {"llvm.loop.unroll."},
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"))));
    any = true;
  }
  return any;
}

}  // namespace

void unrollTreeSteps(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && markTrees(function))
      runLlvmPasses(function, context, "loop(loop-unroll-full),instsimplify");
}

}  // namespace ferry::passes::cpu
