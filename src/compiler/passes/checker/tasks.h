// Takes device code whose tasks are still the front ends' runtime calls, and reports to the checker
// where each task is spawned, begins, ends and is waited for, so that it can tell what orders them.
#pragma once

#include "compiler/passes/checker/device_hooks.h"

namespace ferry::passes::checker {

// Before announceConstructs, whose own calls would be taken for the program's.
void announceTasks(DeviceHooks& hooks);

// To come first: the checker knows a task by its address, which Flang gives to no body that has no
// variables.
void passTasksToBodies(llvm::Module& module);

}  // namespace ferry::passes::checker
