// Clang and Flang turn each OpenMP construct into calls of LLVM's runtime. This folder alone knows
// the names of those calls and the order of their arguments, and offers a view of each construct:
//
//   regions.h          TargetRegion, Teams, Parallel, Clauses
//   loops.h            WorksharingLoop, CallbackLoop
//   synchronization.h  Reduction, Barrier, OneThread, locks
//   tasks.h            Task, TaskSpawn, Dependences
//
// A view wraps one call, and is good until that call is erased. A pass that needs no argument of a
// call asks only which entry point it is.
#pragma once

#include <optional>
#include <vector>

#include "abi/place.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {

// clang-format off
enum class Entry {
  None, Other,  // not an entry point; one that no pass looks for
  TargetInit, TargetDeinit, ThreadNumber, BlockThreads,
  ForkTeams, ForkThreads, GpuParallel, BeginSerial, EndSerial,
  PushThreads, PushTeams, PushTeamsRange, PushBinding,
  ThreadsInit, TeamsInit, CombinedInit, ThreadsFini, TeamsFini,
  DispatchInit, DispatchNext, DispatchFini, DispatchDeinit,
  ThreadsLoop, TeamsLoop, CombinedLoop,
  Reduce, EndReduce, GpuThreadsReduce, GpuTeamsReduce, ReductionBuffer,
  Barrier, CancelBarrier, Copyprivate, CancellationPoint, Flush,
  Single, Master, Masked, EndOneThread,
  Critical, EndCritical, Ordered, EndOrdered, DoacrossInit, DoacrossWait,
  NewTask, NewTargetTask, Spawn, SpawnAfter, SpawnUndeferred, Taskloop, TaskAffinity, TaskEvent,
  Taskwait, TaskwaitFor, Taskyield, Taskgroup, EndTaskgroup, TaskReduction, TaskReductionCopy,
  Allocate, Free, AllocateShared, FreeShared,
};
// clang-format on

namespace openmp {

using Entries = llvm::ArrayRef<Entry>;

Entry entryNamed(llvm::StringRef function);
// The entry point that a value calls. Once the device runtime is linked, its functions are none.
Entry entryOf(const llvm::Value& value);
inline bool calls(const llvm::Value& value, Entries entries) {
  return llvm::is_contained(entries, entryOf(value));
}

// Whether it calls any entry point, or one of Ferry's own, that is not linked yet.
bool isRuntimeCall(const llvm::Instruction& instruction);

std::vector<llvm::CallInst*> callsOf(llvm::Function& function, Entries entries);
std::vector<llvm::CallInst*> callsOf(llvm::Module& module, Entries entries);

// Removes the calls. Whatever used a result gets zero.
void eraseCalls(llvm::ArrayRef<llvm::CallInst*> calls);

// Writes a call that passes a place and a thread's number, as most do, and then `rest`. A loop's
// entry points need the type of its index: "4", "4u", "8" or "8u".
llvm::CallInst* emit(llvm::IRBuilder<>& builder, Entry entry, llvm::Value* place,
                     llvm::Value* thread, llvm::ArrayRef<llvm::Value*> rest = {},
                     llvm::StringRef index = "");
llvm::Value* emitThreadNumber(llvm::IRBuilder<>& builder, llvm::Value* place);

// What an abi::Ident says, and a new one.
abi::Place readPlace(const llvm::Value& ident);
uint64_t flagsOfPlace(const llvm::Value& ident);
llvm::Constant* createPlace(llvm::IRBuilder<>& builder, const abi::Place& place);

// The base of a view, which lists its entry points in kEntries.
template <typename View>
class CallView {
 public:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): the views inherit it
  explicit CallView(const llvm::Value& call)
      : call_(llvm::cast<llvm::CallInst>(const_cast<llvm::Value*>(&call))) {}

  static bool is(const llvm::Value& value) { return calls(value, View::kEntries); }
  static std::optional<View> of(const llvm::Value& value) {
    return View::is(value) ? std::optional(View(value)) : std::nullopt;
  }
  // Those of a function or a module, or only those with some entry points.
  static std::vector<View> in(auto& code, Entries entries = View::kEntries) {
    std::vector<View> views;
    for (llvm::CallInst* call : callsOf(code, entries)) views.emplace_back(*call);
    return views;
  }

  llvm::CallInst& call() const { return *call_; }
  llvm::CallInst* operator->() const { return call_; }
  Entry entry() const { return entryOf(*call_); }
  llvm::Value* place() const { return operand(0); }

 protected:
  llvm::Value* operand(unsigned index) const { return call_->getArgOperand(index); }
  // Null if it is not a function.
  llvm::Function* functionAt(unsigned index) const {
    return llvm::dyn_cast<llvm::Function>(operand(index)->stripPointerCasts());
  }

 private:
  llvm::CallInst* call_;
};

}  // namespace openmp
}  // namespace ferry::passes
