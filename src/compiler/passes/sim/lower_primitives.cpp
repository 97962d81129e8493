// Takes the vendor's intrinsics, which the host lacks, and gives reads of the team's state and
// calls of the simulator. Inline assembly, and an intrinsic that the simulator does not model, are
// reported.
#include "compiler/passes/sim/lower_primitives.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/sim/vendor_primitives.h"

namespace ferry::passes::sim {
namespace {

using abi::sim::Stop;
using abi::sim::Team;

llvm::Value* isWithin(llvm::Value* pointer, size_t start_field, size_t size_field,
                      Builder& builder) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* offset =
      builder.CreateSub(builder.address(pointer), builder.field(start_field, word));
  return builder.CreateICmpULT(offset, builder.field(size_field, word));
}

void refuse(const llvm::CallInst& call, std::string_view what, Context& context) {
  context.error(locationOf(call),
                fmt::format("the simulator cannot run {}; leave it out of the build for {}", what,
                            context.arch().name()));
}

void lowerVendorIntrinsic(llvm::IntrinsicInst& call, Context& context) {
  llvm::StringRef full_name = llvm::Intrinsic::getBaseName(call.getIntrinsicID());
  llvm::StringRef name = full_name;
  Builder builder(call);
  std::optional<llvm::Value*> lowered;
  if (name.consume_front("llvm.nvvm."))
    lowered = lowerNvvm(name, call, builder);
  else if (name.consume_front("llvm.amdgcn."))
    lowered = lowerAmdgcn(name, call, builder, context.arch().lanes());
  if (lowered)
    replaceAndErase(call, *lowered);
  else
    refuse(call, fmt::format("the intrinsic '{}'", full_name.str()), context);
}

void lowerIntrinsic(llvm::IntrinsicInst& call, Context& context) {
  if (call.getCalledFunction()->isTargetIntrinsic()) return lowerVendorIntrinsic(call, context);
  Builder builder(call);
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::trap:
    case llvm::Intrinsic::debugtrap:
    case llvm::Intrinsic::ubsantrap:
      return replaceAndErase(call, builder.call(Hook::Stop, {builder.constant(Stop::Trap)}));
    case llvm::Intrinsic::readcyclecounter:
      return replaceAndErase(call, builder.call(Hook::Nanoseconds));
    case llvm::Intrinsic::readsteadycounter:
      return replaceAndErase(call, context.arch().isa == abi::Isa::Amdgcn
                                       ? steadyClock(builder)
                                       : builder.call(Hook::Nanoseconds));
    default: return;
  }
}

// An empty statement only holds the optimiser back, and that has run.
void lowerAssembly(llvm::CallInst& call, Context& context) {
  llvm::StringRef text =
      llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getAsmString().trim();
  if (text.empty() && call.getType()->isVoidTy())
    replaceAndErase(call, nullptr);
  else if (text.empty() && call.arg_size() == 1 && call.getOperand(0)->getType() == call.getType())
    replaceAndErase(call, call.getArgOperand(0));
  else
    refuse(call, "inline assembly", context);
}

// The host would run on into the next function.
void guard(llvm::UnreachableInst& end) {
  const auto* before = llvm::dyn_cast_or_null<llvm::CallInst>(end.getPrevNode());
  if (before && hookOf(before->getCalledFunction()) == Hook::Stop) return;
  Builder builder(end);
  builder.call(Hook::Stop, {builder.constant(Stop::Unreachable)});
}

// x86 stops by itself, and Arm would give 0.
void guardDivisor(llvm::Instruction& division) {
  llvm::Value* divisor = division.getOperand(1);
  if (llvm::isa<llvm::Constant>(divisor)) return;
  Builder builder(division);
  llvm::Value* is_zero = builder.CreateIsNull(divisor);
  builder.continueIfRarely(is_zero->getType()->isVectorTy() ? builder.CreateOrReduce(is_zero)
                                                            : is_zero);
  builder.call(Hook::Stop, {builder.constant(Stop::DivisionByZero)});
}

// All of a team runs on one host thread, so ordering within it takes no instruction.
void lowerScope(llvm::Instruction& atomic) {
  llvm::StringRef scope =
      atomic.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&atomic)).value_or("");
  scope.consume_back("-one-as");
  bool within_team = llvm::is_contained({"singlethread", "wavefront", "workgroup", "block"}, scope);
  llvm::setAtomicSyncScopeID(&atomic,
                             within_team ? llvm::SyncScope::SingleThread : llvm::SyncScope::System);
}

void lower(llvm::Instruction& instruction, Context& context) {
  if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    lowerIntrinsic(*intrinsic, context);
  else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->isInlineAsm())
    lowerAssembly(*call, context);
  else if (auto* end = llvm::dyn_cast<llvm::UnreachableInst>(&instruction))
    guard(*end);
  else if (instruction.isAtomic())
    lowerScope(instruction);
  else if (instruction.isIntDivRem() && context.options().host == abi::Host::Arm)
    guardDivisor(instruction);
}

}  // namespace

llvm::Value* isInSharedMemory(llvm::Value* pointer, Builder& builder) {
  return isWithin(pointer, offsetof(Team, shared), offsetof(Team, shared_bytes), builder);
}

llvm::Value* isInPrivateMemory(llvm::Value* pointer, Builder& builder) {
  return isWithin(pointer, offsetof(Team, stack_limit), offsetof(Team, stack_bytes), builder);
}

llvm::Value* sleep(Builder& builder) { return builder.call(Hook::Preempt, {builder.getInt32(0)}); }

void lowerPrimitives(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module)
    for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function))
      lower(*instruction, context);
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (function.isTargetIntrinsic() && function.use_empty()) function.eraseFromParent();
}

}  // namespace ferry::passes::sim
