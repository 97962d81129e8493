#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

// Of a function as it was when they were made.
struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function& function)
      : library_(function.getParent()->getTargetTriple()),
        library_info_(library_),
        assumptions_(function),
        dominators(function),
        loops(dominators),
        evolution(function, library_info_, assumptions_, dominators, loops) {}

 private:
  llvm::TargetLibraryInfoImpl library_;
  llvm::TargetLibraryInfo library_info_;
  llvm::AssumptionCache assumptions_;

 public:
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

}  // namespace ferry::passes
