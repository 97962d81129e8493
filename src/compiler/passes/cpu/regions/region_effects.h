// What a region's code may do that depends on how many threads run it, and on when they do.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace ferry::passes::cpu {

struct Effects {
  // A call that needs a team, such as a barrier or omp_get_thread_num, or that cannot be followed.
  const llvm::Instruction* needs_team = nullptr;
  // One thread may wait for something that another does, so they have to run at the same time.
  bool may_wait = false;
  bool ordered = false;
};

// The function and all that it may call or hand to the runtime, through pointers too.
llvm::SetVector<llvm::Function*> reachedFrom(llvm::Function& function);

// Whether a thread could repeat it to wait for another, with no help from the runtime.
bool mayBeSpunOn(const llvm::Instruction& instruction);

// Includes all that the function calls. `ignored` picks instructions of its own to leave out.
Effects effectsOf(const llvm::Function& function,
                  llvm::function_ref<bool(const llvm::Instruction&)> ignored = nullptr);
Effects effectsOf(const llvm::CallBase& call);

// Whether it is a barrier with nothing after it in its function. In a parallel region that makes
// no tasks, the end of the region does as well.
bool isFinalBarrier(const llvm::Instruction& instruction);

}  // namespace ferry::passes::cpu
