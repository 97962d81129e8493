// Takes the finished functions, records each kernel's stack size, and adds a check of the room that
// is left to each call and each variable-sized local.
//
// A launch is refused when a kernel's fixed stack need is past the model's limit. What can only be
// known while it runs is checked in code, since a guard page for every fiber would use up the
// process's memory mappings.
#include "compiler/passes/sim/check_stacks.h"

#include "compiler/passes/common/locals.h"
#include "compiler/passes/sim/builder.h"
#include "compiler/passes/sim/callees.h"

namespace ferry::passes::sim {
namespace {

using Depths = llvm::DenseMap<llvm::Function*, uint64_t>;

uint64_t frameBytes(llvm::Function& function) {
  uint64_t bytes = 0;
  for (llvm::Instruction& instruction : function.getEntryBlock())
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (local->isStaticAlloca())
        bytes = llvm::alignTo(bytes, local->getAlign()) +
                *local->getAllocationSize(function.getDataLayout());
  return bytes;
}

// The deepest chain of calls, going round no recursion twice.
uint64_t stackBytes(llvm::Function& function, Depths& known) {
  if (auto [entry, is_new] = known.try_emplace(&function, 0); !is_new) return entry->second;
  uint64_t deepest = 0;
  for (llvm::Function* callee : calleesOf(function))
    deepest = std::max(deepest, stackBytes(*callee, known));
  return known[&function] = frameBytes(function) + deepest;
}

void requireRoom(Builder& builder, llvm::Value* bytes) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* room = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::usub_sat, builder.address(builder.CreateStackSave()),
      builder.field(offsetof(abi::sim::Team, stack_limit), word));
  builder.continueIfRarely(builder.CreateICmpULE(room, bytes));
  builder.call(Hook::Stop, {builder.constant(abi::sim::Stop::StackOverflow)});
}

void checkVariableLocals(llvm::Function& function) {
  for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) {
    if (local->isStaticAlloca()) continue;
    Builder builder(*local);
    requireRoom(builder, emitBytes(builder, *local));
  }
}

}  // namespace

void checkStacks(llvm::Module& module, Context& context) {
  Depths known;
  std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
  for (llvm::Function* kernel : kernels)
    context.info(*kernel).stack_bytes = stackBytes(*kernel, known);

  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    checkVariableLocals(function);
    if (llvm::is_contained(kernels, &function)) continue;
    Builder builder(startOf(function));
    builder.SetCurrentDebugLocation({});  // a debugger's breakpoint goes after this
    requireRoom(builder, builder.getInt64(0));
  }
}

}  // namespace ferry::passes::sim
