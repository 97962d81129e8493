#include "compiler/passes/cpu/regions/region_effects.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/checker.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes::cpu {
namespace {

bool needsTeam(llvm::StringRef name) {
  if (Entry entry = openmp::entryNamed(name); entry != Entry::None)
    return entry != Entry::Critical && entry != Entry::EndCritical;
  return startsWithAny(name, {"omp_", "ompc_", "ompx_", "ferry.fork", "__ferry_team_",
                              "__ferry_spread", "__ferry_finish_ordered"}) &&
         !startsWithAny(name, {"omp_get_wti", "omp_set_lock", "omp_unset_lock", "omp_test_lock"});
}

// A lock counts, since a thread may poll under one.
bool waits(llvm::StringRef name) {
  if (Entry entry = openmp::entryNamed(name); entry != Entry::None)
    return entry != Entry::ThreadsInit && !llvm::is_contained(openmp::OneThread::kEntries, entry);
  return name.ends_with("_lock") ||
         startsWithAny(name, {"__ferry_finish_ordered", "ompx_", "pthread_", "__atomic_load"});
}

// An atomic update reads its variable too, but only to start a loop of compare-and-swap.
bool startsUpdate(const llvm::LoadInst& load) {
  const llvm::BasicBlock* next = load.getParent()->getSingleSuccessor();
  return next && llvm::any_of(*next, llvm::IsaPred<llvm::AtomicCmpXchgInst>);
}

bool mayPoll(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load->isVolatile() || (load->isAtomic() && !startsUpdate(*load));
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return !llvm::is_contained(llvm::successors(swap->getParent()), swap->getParent()) ||
           llvm::isa<llvm::Constant>(swap->getCompareOperand());
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return !update->use_empty();
  return llvm::isa<llvm::FenceInst>(instruction);
}

// Flang copies the descriptor of a reduction array, to look at it.
bool copiesToLocal(const llvm::Instruction& instruction) {
  const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction);
  return copy && llvm::isa<llvm::AllocaInst>(copy->getDest());
}

bool doesNothing(const llvm::Instruction& instruction) {
  return !instruction.mayHaveSideEffects() || instruction.isLifetimeStartOrEnd() ||
         copiesToLocal(instruction) || openmp::calls(instruction, Entry::Barrier) ||
         externalCallee(instruction).starts_with("llvm.stackrestore");
}

// The checker's own atomics wait for nothing.
bool isCheckerHook(const llvm::Function& function) {
  return function.getName().starts_with(abi::check::kHookPrefix);
}

// A kernel's address goes only to the host, and a region's only to the runtime.
bool mayBeCalledThroughPointer(const llvm::Function& function) {
  if (openmp::isKernel(function)) return false;
  return llvm::any_of(function.uses(), [](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return !call || !(call->isCallee(&use) || needsTeam(externalCallee(*call)));
  });
}

}  // namespace

llvm::SetVector<llvm::Function*> reachedFrom(llvm::Function& function) {
  llvm::SetVector<llvm::Function*> reached;
  reached.insert(&function);
  bool follows_pointers = false;
  for (size_t index = 0; index < reached.size(); index++) {
    for (llvm::Instruction& instruction : llvm::instructions(*reached[index])) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (!call) continue;
      for (llvm::Value* operand : call->operand_values())
        if (auto* callee = llvm::dyn_cast<llvm::Function>(operand->stripPointerCastsAndAliases()))
          if (!isCheckerHook(*callee)) reached.insert(callee);
      if (!call->isIndirectCall() || std::exchange(follows_pointers, true)) continue;
      for (llvm::Function& other : *function.getParent())
        if (mayBeCalledThroughPointer(other)) reached.insert(&other);
    }
  }
  return reached;
}

bool mayBeSpunOn(const llvm::Instruction& instruction) {
  return mayPoll(instruction) ||
         openmp::calls(instruction,
                       {Entry::Critical, Entry::Taskyield, Entry::CancellationPoint}) ||
         startsWithAny(externalCallee(instruction),
                       {"omp_set_lock", "omp_set_nest_lock", "omp_test_", "__atomic_"});
}

Effects effectsOf(const llvm::Function& function,
                  llvm::function_ref<bool(const llvm::Instruction&)> ignored) {
  Effects effects;
  llvm::SetVector<const llvm::Function*> reached;
  reached.insert(&function);
  for (size_t index = 0; index < reached.size(); index++) {
    for (const llvm::Instruction& instruction : llvm::instructions(*reached[index])) {
      if (index == 0 && ignored && ignored(instruction)) continue;
      effects.may_wait |= mayPoll(instruction);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (!call) continue;
      llvm::StringRef name = externalCallee(*call);
      bool unknown = !calleeOf(*call) && !call->isInlineAsm();
      if (!effects.needs_team && (unknown || needsTeam(name))) effects.needs_team = call;
      effects.may_wait |= unknown || waits(name);
      effects.ordered |= openmp::calls(*call, Entry::Ordered);
      for (const llvm::Value* operand : call->operand_values())
        if (const auto* callee = llvm::dyn_cast<llvm::Function>(operand))
          if (!isCheckerHook(*callee)) reached.insert(callee);
    }
  }
  return effects;
}

Effects effectsOf(const llvm::CallBase& call) {
  const llvm::Function* callee = calleeOf(call);
  if (callee && !callee->isDeclaration()) return effectsOf(*callee);
  llvm::StringRef name = externalCallee(call);
  return {.needs_team = !callee || needsTeam(name) ? &call : nullptr,
          .may_wait = !callee || waits(name)};
}

bool isFinalBarrier(const llvm::Instruction& instruction) {
  if (!openmp::calls(instruction, Entry::Barrier)) return false;
  // Each instruction that may follow, and whether it lies in a reduction's combining step.
  llvm::SetVector<std::pair<const llvm::Instruction*, unsigned>> later;
  later.insert({&instruction, false});
  for (size_t index = 0; index < later.size(); index++) {
    auto [current, combining] = later[index];
    combining |= externalCallee(*current) == kBeginCombine;
    if (!combining && !doesNothing(*current)) return false;
    combining &= externalCallee(*current) != kEndCombine;
    if (!current->isTerminator())
      later.insert({current->getNextNode(), combining});
    else
      for (const llvm::BasicBlock* next : llvm::successors(current))
        later.insert({&next->front(), combining});
  }
  return true;
}

}  // namespace ferry::passes::cpu
