// Recognises the variables that a loop only accumulates into.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace ferry::passes::cpu {

// A value of which each lane keeps its own part, until the loop ends.
struct LaneReduction {
  llvm::PHINode* phi;
  llvm::Instruction* update;    // what an iteration leaves in it
  llvm::Instruction* extremum;  // a step that takes the minimum or the maximum; null in a sum
  // All that hold the running value, in branches and inner loops too.
  llvm::SmallPtrSet<const llvm::Value*, 8> steps;
  // A sum whose order the program fixes has no parts: the lanes' terms are added one by one.
  bool ordered = false;
};

std::optional<LaneReduction> asReduction(llvm::PHINode& phi, const llvm::Loop& loop);

}  // namespace ferry::passes::cpu
