#pragma once

#include <vector>

#include "compiler/passes/common/loop_analyses.h"

namespace ferry::passes::cpu {

// Tags in a loop's metadata. The first marks the loop over a construct's iterations.
inline constexpr char kIterationsTag[] = "ferry.iterations";
// It has this one instead once it runs only the iterations that did not fill the lanes.
inline constexpr char kRemainderTag[] = "ferry.remainder";
// No iteration depends on another, except through the function's own variables.
inline constexpr char kIndependentTag[] = "ferry.independent";
// A loop over the threads of a team. It starts with the next tag too.
inline constexpr char kThreadsTag[] = "ferry.threads";
inline constexpr char kNoUnrollingTag[] = "llvm.loop.unroll.disable";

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
