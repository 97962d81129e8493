#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace ferry::passes::cpu {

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

// Tags in a loop's metadata. The first marks the loop over a construct's iterations.
inline constexpr char kIterationsTag[] = "ferry.iterations";
// No iteration depends on another, except through the function's own variables.
inline constexpr char kIndependentTag[] = "ferry.independent";

inline bool hasTag(const llvm::Loop& loop, const char* tag) {
  return llvm::findOptionMDForLoop(&loop, tag) != nullptr;
}

// Outer loops first. A header still names its loop after the analyses are made anew.
inline std::vector<llvm::BasicBlock*> taggedHeaders(llvm::Function& function, const char* tag) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  std::vector<llvm::BasicBlock*> headers;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder())
    if (hasTag(*loop, tag)) headers.push_back(loop->getHeader());
  return headers;
}

}  // namespace ferry::passes::cpu
