// Finds OpenMP's constructs in device code, by the runtime calls that the front ends make of them,
// and reports each as an abi::check::Step.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/passes/checker/device_hooks.h"

namespace ferry::passes::checker {

void announceConstructs(llvm::ArrayRef<llvm::Function*> kernels, DeviceHooks& hooks);

// What it calls or hands on, and so on.
using Functions = llvm::SetVector<llvm::Function*>;
Functions reachableFrom(llvm::Function& start);

// Where the user's code begins and ends. In a GPU-style kernel, some threads leave before it.
llvm::Instruction* usersStart(llvm::Function& function);
std::vector<llvm::Instruction*> usersExits(llvm::Function& function);

}  // namespace ferry::passes::checker
