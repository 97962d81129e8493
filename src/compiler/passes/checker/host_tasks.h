#pragma once

#include "compiler/passes/checker/hooks.h"

namespace ferry::passes::checker {

// Tells the checker where host code spawns tasks, runs them and waits for them.
void announceTasks(llvm::Module& module, Hooks& hooks);

}  // namespace ferry::passes::checker
