// The constructs at which threads meet or exclude each other.
#pragma once

#include <llvm/ADT/StringSwitch.h>

#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::openmp {

// The call that combines the threads' private copies. A thread that gets kMerges from it merges
// its own into the originals; in the host's style it then calls Entry::EndReduce.
class Reduction : public CallView<Reduction> {
 public:
  static constexpr Entry kEntries[] = {Entry::Reduce, Entry::GpuThreadsReduce,
                                       Entry::GpuTeamsReduce};
  static constexpr int kMerges = 1;
  using CallView::CallView;

  // An array with the address of each private copy.
  llvm::Value* list() const { return operand(listOperand()); }
  // In the host's style.
  llvm::Value* thread() const { return operand(1); }
  // In the GPU's: the helper that fetches another lane's copies and combines them.
  llvm::Function& shuffler() const { return *functionAt(listOperand() + 1); }
  bool isAmongTeams() const { return entry() == Entry::GpuTeamsReduce; }

 private:
  unsigned listOperand() const { return entry() == Entry::GpuThreadsReduce ? 2 : 4; }
};

// A call at which all the threads of a team wait.
class Barrier : public CallView<Barrier> {
 public:
  static constexpr Entry kEntries[] = {Entry::Barrier, Entry::CancelBarrier, Entry::Copyprivate};
  using CallView::CallView;
};

// The call that says whether this thread runs a `single`, `master` or `masked` construct.
class OneThread : public CallView<OneThread> {
 public:
  static constexpr Entry kEntries[] = {Entry::Single, Entry::Master, Entry::Masked};
  using CallView::CallView;

  // The number of a thread that may be the one.
  llvm::Value* chosen() const {
    return entry() == Entry::Masked ? operand(2) : llvm::ConstantInt::get(call().getType(), 0);
  }
};

enum class LockRole { None, Acquire, Attempt, Release };

// Of `critical` and the lock routines, under their names in C or in Fortran.
inline LockRole lockRoleOf(const llvm::Instruction& instruction) {
  if (calls(instruction, Entry::Critical)) return LockRole::Acquire;
  if (calls(instruction, Entry::EndCritical)) return LockRole::Release;
  return llvm::StringSwitch<LockRole>(externalCallee(instruction).rtrim('_'))
      .Cases({"omp_set_lock", "omp_set_nest_lock"}, LockRole::Acquire)
      .Cases({"omp_test_lock", "omp_test_nest_lock"}, LockRole::Attempt)
      .Cases({"omp_unset_lock", "omp_unset_nest_lock"}, LockRole::Release)
      .Default(LockRole::None);
}

// The lock of such a call, or of the start or end of a reduction in the host's style.
inline llvm::Value* lockOf(const llvm::CallBase& call) {
  Entry entry = entryOf(call);
  return call.getArgOperand(entry == Entry::None ? 0 : entry == Entry::Reduce ? 6 : 2);
}

}  // namespace ferry::passes::openmp
