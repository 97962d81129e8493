#pragma once

#include "compiler/passes/context.h"

namespace ferry::passes {

// For `target` with a separate `teams loop`, Clang 22 writes the loop of a combined construct but
// leaves out the parallel region: every thread runs the first iteration of each chunk, and nothing
// runs the others. Makes that a generic kernel with chunks of one iteration.
void repairTeamsLoop(llvm::Module& module, Context& context);

}  // namespace ferry::passes
