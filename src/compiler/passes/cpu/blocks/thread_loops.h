#pragma once

#include <llvm/IR/Function.h>

#include <string>

namespace ferry::passes::cpu {

struct ThreadLoops {
  std::string obstacle;    // if it is not empty, the function is spoiled
  bool unbounded = false;  // a thread may have any amount of work between two barriers
};

// Takes the code of one thread of a team, and makes it the code of the whole team, in which
// `thread` is no longer used and no barrier is left. `size` is at most `most_threads`.
ThreadLoops loopOverThreads(llvm::Argument& thread, llvm::Value& size, uint32_t most_threads);

}  // namespace ferry::passes::cpu
