// A copy of a parallel region that needs nothing of the runtime's teams but barriers.
#pragma once

#include <string>

#include "compiler/passes/context.h"
#include "compiler/passes/cpu/regions/constructs.h"

namespace ferry::passes::cpu {

// It takes the fork's captured values, and then the thread's number and the size of the team. If
// `size` is not 0, it is built for that size alone.
llvm::Function& createOneThread(const Fork& fork, uint32_t size, Context& context);

// What keeps its threads from taking turns, each running from one barrier to the next. Empty when
// nothing does.
std::string obstacleToTakingTurns(llvm::Function& one_thread);

}  // namespace ferry::passes::cpu
