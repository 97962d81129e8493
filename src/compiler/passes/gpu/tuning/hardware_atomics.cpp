#include "compiler/passes/gpu/tuning/hardware_atomics.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/common/retry_loops.h"
#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

namespace match = llvm::PatternMatch;
using Rmw = llvm::AtomicRMWInst;

// Runs `update` only if `changes`, and otherwise gives its users `unchanged`.
void runOnlyIf(llvm::Value* changes, llvm::Instruction& update, llvm::Value* unchanged) {
  llvm::BasicBlock* before = update.getParent();
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(changes, update.getIterator(), false);
  llvm::PHINode* result = llvm::IRBuilder<>(&update).CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(result);
  update.moveBefore(end->getIterator());
  result->addIncoming(&update, end->getParent());
  result->addIncoming(unchanged, before);
}

// A floating-point min or max needs a compare-and-swap loop, yet seldom changes anything. If it is
// relaxed, reading the variable is then enough. This handles Flang's loop, and the next Clang's
// instruction.
void skipIfUnchanged(llvm::AtomicCmpXchgInst& swap) {
  auto* expected = llvm::dyn_cast<llvm::PHINode>(swap.getCompareOperand());
  if (!expected || swap.isVolatile() || !isRetryLoop(swap, *expected) ||
      swap.getSuccessOrdering() != llvm::AtomicOrdering::Monotonic)
    return;
  auto was_read = [&](llvm::Value* guess) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(guess);
    return guess == expected->getIncomingValueForBlock(swap.getParent()) ||
           (load && load->isAtomic() && load->getPointerOperand() == swap.getPointerOperand());
  };
  auto old = match::m_BitCast(match::m_Specific(expected));
  if (!llvm::all_of(expected->incoming_values(), was_read) ||
      !match::match(swap.getNewValOperand(),
                    match::m_BitCast(match::m_c_Select(old, match::m_Value()))))
    return;
  llvm::IRBuilder<> builder(&swap);
  runOnlyIf(builder.CreateICmpNE(swap.getNewValOperand(), expected), swap,
            outcomeOf(builder, swap, expected));
}

void skipIfUnchanged(Rmw& update) {
  bool is_min = update.getOperation() == Rmw::FMin;
  if ((!is_min && update.getOperation() != Rmw::FMax) || update.isVolatile() ||
      update.getOrdering() != llvm::AtomicOrdering::Monotonic || update.getType()->isVectorTy())
    return;
  llvm::IRBuilder<> builder(&update);
  llvm::LoadInst* old =
      builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  old->setAtomic(update.getOrdering(), update.getSyncScopeID());
  runOnlyIf(builder.CreateFCmp(is_min ? llvm::CmpInst::FCMP_ULT : llvm::CmpInst::FCMP_UGT,
                               update.getValOperand(), old),
            update, old);
}

// Neither vendor has a floating-point subtraction.
void addTheNegative(Rmw& update) {
  update.setOperation(Rmw::FAdd);
  update.setOperand(1, llvm::IRBuilder<>(&update).CreateFNeg(update.getValOperand()));
}

// From MI300 and RDNA 4 on, the instruction is atomic among the device's threads on any memory,
// which is what OpenMP asks. Before, it does nothing on fine-grained memory, where any pointer
// might lead. It is not atomic with the host, which under unified memory may update any variable
// too.
void fitToAmd(Rmw& update, const Options& options) {
  llvm::LLVMContext& llvm_context = update.getContext();
  llvm::StringRef processor = options.arch.processor;
  bool any_memory =
      processor == "gfx942" || processor == "gfx950" || processor.starts_with("gfx12");
  bool coarse_grained = options.unsafe_fp_atomics ||
                        llvm::isa<llvm::GlobalVariable>(objectOf(update.getPointerOperand()));
  if (update.getSyncScopeID() == llvm::SyncScope::System &&
      update.getOrdering() == llvm::AtomicOrdering::Monotonic &&
      (coarse_grained || !options.unified_memory))
    update.setSyncScopeID(llvm_context.getOrInsertSyncScopeID("agent"));
  if (any_memory && update.getSyncScopeID() != llvm::SyncScope::System) return;
  for (const char* promise : {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"})
    update.setMetadata(promise, coarse_grained ? llvm::MDNode::get(llvm_context, {}) : nullptr);
}

}  // namespace

bool useHardwareAtomics(llvm::Function& function, Context& context) {
  bool replaced = false;
  for (llvm::AtomicCmpXchgInst* swap : instructionsIn<llvm::AtomicCmpXchgInst>(function))
    if (replaceRetryLoop(*swap))
      replaced = true;
    else
      skipIfUnchanged(*swap);

  for (Rmw* update : instructionsIn<Rmw>(function)) {
    if (!update->isFloatingPointOperation()) continue;
    if (update->getOperation() == Rmw::FSub) addTheNegative(*update);
    if (context.arch().isa == abi::Isa::Amdgcn) fitToAmd(*update, context.options());
    skipIfUnchanged(*update);
  }
  return replaced;
}

}  // namespace ferry::passes
