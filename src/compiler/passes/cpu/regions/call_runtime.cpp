// Takes the forks that no other pass has turned into loops, and gives calls of the back end, each
// of which says whether its threads may wait for each other. Each kernel gets one parameter, an
// array of its arguments, so that the back end can call them all alike.
#include "compiler/passes/cpu/regions/call_runtime.h"

#include <llvm/IR/InstIterator.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/openmp/loops.h"

namespace ferry::passes::cpu {
namespace {

llvm::FunctionType* takesOnePointer(llvm::LLVMContext& context) {
  return llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                                 {llvm::PointerType::getUnqual(context)}, false);
}

// An abi::CpuRegion.
llvm::Function* createEntry(const Fork& fork, bool checked_fibers) {
  llvm::Function& region = fork.region();
  llvm::Function* entry =
      createSibling(region, takesOnePointer(region.getContext()), region.getName() + ".entry");
  llvm::IRBuilder<> builder(&entry->getEntryBlock());
  // The checker keeps what it knows of a thread in a variable of the system thread's.
  if (checked_fibers)
    callRuntime(builder, "__ferry_keep_with_fiber", builder.getVoidTy(),
                {callRuntime(builder, "__ferry_check_position", builder.getPtrTy()),
                 callRuntime(builder, "__ferry_check_position_bytes", builder.getInt64Ty())});
  fork.callWithPacked(builder, region, entry->getArg(0));
  builder.CreateRetVoid();
  return entry;
}

// To wait in one of these would stop every fiber of the system thread.
bool mayBlock(const llvm::Function* function) {
  return function->isDeclaration() &&
         startsWithAny(function->getName(),
                       {"pthread_", "sem_", "mtx_", "cnd_", "__cxa_guard_acquire"});
}

// Threads that never wait for each other need not all exist at once.
abi::CpuWaiting waitingIn(const Fork& fork) {
  if (fork.level() == Level::Teams) return abi::CpuWaiting::Never;
  llvm::Function& region = fork.region();
  if (effectsOf(region, isFinalBarrier).may_wait)
    return llvm::any_of(reachedFrom(region), mayBlock) ? abi::CpuWaiting::Anyhow
                                                       : abi::CpuWaiting::InRuntime;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(region)))
    if (isFinalBarrier(instruction)) instruction.eraseFromParent();
  return abi::CpuWaiting::Never;
}

// A fiber that spins has to let the one that it waits for run.
void addPolls(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!mayBeSpunOn(instruction)) continue;
    llvm::IRBuilder<> builder(&instruction);
    callRuntime(builder, "__ferry_poll", builder.getVoidTy())->setDoesNotThrow();
  }
}

void lowerFork(const Fork& fork, abi::CpuWaiting waiting, const Options& options) {
  llvm::Value* entry = createEntry(fork, options.sanitize && waiting == abi::CpuWaiting::InRuntime);
  llvm::Value* captures = fork.packCaptures();
  llvm::IRBuilder<> builder(&fork.call());
  if (fork.level() == Level::Teams)
    callRuntime(builder, "__ferry_fork_teams", builder.getVoidTy(),
                {entry, captures, fork.count(), fork.threadLimit()});
  else
    callRuntime(builder, "__ferry_fork_parallel", builder.getVoidTy(),
                {entry, captures, fork.count(), builder.getInt32(static_cast<int32_t>(waiting))});
  fork.call().eraseFromParent();
}

// The runtime gets copies, so that a loop's own bounds can live in registers.
void passCopiesOfBounds(openmp::WorksharingLoop loop) {
  llvm::IRBuilder<> before(&loop.call()), after(loop->getNextNode());
  for (LoopSlot slot : {kIsLast, kLower, kUpper, kStride}) {
    llvm::Use& address = loop.slot(slot);
    llvm::Type* type = slot == kIsLast ? before.getInt32Ty() : loop.indexType();
    llvm::Value* copy = createLocal(*loop->getFunction(), type, "bound");
    before.CreateStore(before.CreateLoad(type, address), copy);
    after.CreateStore(after.CreateLoad(type, copy), address);
    address.set(copy);
  }
}

// An abi::CpuKernel.
void wrapKernel(llvm::Function& kernel) {
  llvm::Function* wrapper = createSibling(kernel, takesOnePointer(kernel.getContext()), "");
  wrapper->takeName(&kernel);
  kernel.setName(wrapper->getName() + ".body");
  wrapper->setLinkage(kernel.getLinkage());
  wrapper->setVisibility(kernel.getVisibility());
  kernel.setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::IRBuilder<> builder(&wrapper->getEntryBlock());
  if (llvm::DISubprogram* source = wrapper->getSubprogram())
    builder.SetCurrentDebugLocation(
        llvm::DILocation::get(kernel.getContext(), source->getLine(), 0, source));
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Value* word =
        builder.CreateConstGEP1_32(builder.getInt64Ty(), wrapper->getArg(0), parameter.getArgNo());
    arguments.push_back(builder.CreateLoad(parameter.getType(), word));
  }
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
}

}  // namespace

void callTheRuntime(llvm::Module& module, Context& context) {
  std::vector<std::pair<Fork, abi::CpuWaiting>> forks;
  llvm::SetVector<llvm::Function*> on_fibers;
  for (const Fork& fork : Fork::in(module)) {
    forks.emplace_back(fork, waitingIn(fork));
    if (forks.back().second == abi::CpuWaiting::InRuntime)
      on_fibers.set_union(reachedFrom(fork.region()));
  }
  for (llvm::Function* function : on_fibers) addPolls(*function);
  for (const auto& [fork, waiting] : forks) lowerFork(fork, waiting, context.options());
  llvm::for_each(openmp::WorksharingLoop::in(module, {Entry::ThreadsInit, Entry::DispatchNext}),
                 passCopiesOfBounds);
  for (llvm::Function& function : module) forgetPrivateCopies(function);
  for (llvm::Function* kernel : context.kernelFunctions(module)) wrapKernel(*kernel);
}

}  // namespace ferry::passes::cpu
