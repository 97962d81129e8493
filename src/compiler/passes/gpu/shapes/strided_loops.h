// Worksharing loops as a GPU programmer writes them:
//
//   for (i = first; i < end; i += stride)
//
// where neighbouring threads, or teams, take neighbouring iterations. Until it is finished its step
// is a marker, through which other passes find the loop.
#pragma once

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {

// Who shares the iterations.
struct Sharing {
  enum Among { Nobody, Teams, Threads, Grid } among;
  llvm::Value* threads = nullptr;  // how many of each block take part; null for all
};

// These rewrite the kernel's loops of one kind, and say how many, or whether, they did. A loop with
// a schedule of its own is left to the device runtime.
unsigned strideDistributeLoops(llvm::Function& kernel, Sharing sharing);
void strideThreadLoops(llvm::Function& kernel);
// For teams of one thread. Flang has such loops outside any parallel region, for `bind(parallel)`.
void serializeThreadLoops(llvm::Function& kernel);
bool strideCallbackCombinedLoops(llvm::Function& kernel, llvm::Value* threads);
// Only where each thread has its own copy of the team's variables.
bool strideClangCombinedLoop(llvm::Function& kernel, llvm::Value* threads);

struct StridedLoop {
  llvm::CallInst* step;

  static std::vector<StridedLoop> allIn(llvm::Function& kernel);

  llvm::Value& index() const { return *step->getArgOperand(0); }
  llvm::Value* stride() const { return step->getArgOperand(1); }
  llvm::Value* end() const { return step->getArgOperand(2); }
  // Whether there are at most 2^31 - 1 iterations.
  bool countFitsInt() const;
  // The step past the last iteration could, near 2^32.
  bool stepCannotWrap() const { return countFitsInt() || step->getType()->isIntegerTy(64); }

  void finish() const;
  // For a grid with a thread for each iteration.
  void finishWithoutLoop() const;
};

}  // namespace ferry::passes
