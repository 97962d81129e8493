// The user's reads and writes in the front ends' unoptimised IR. Checking them there gives the same
// reports at every optimisation level.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

#include "compiler/passes/checker/hooks.h"

namespace ferry::passes::checker {

struct Access {
  llvm::Instruction* instruction;
  llvm::Value* pointer;
  llvm::Value* bytes;
  uint32_t flags;  // of abi::check::Site
  bool aligned;    // so that its shadow lies in one chunk
};

// False for the helpers that the front ends make up, which handle private data only.
bool isUsersCode(const llvm::Function& function);

// `matters` picks among the variables that are accessed by name: locals and globals.
std::vector<Access> findAccesses(llvm::Function& function,
                                 llvm::function_ref<bool(const llvm::Value&)> matters);

// Whether it reads a variable that an outlined region shares with its creator, and only ever reads.
bool readsUnchangedCapture(const Access& access);

// Drops the lifetime markers of locals, so that no two of them share an address.
void keepApart(llvm::ArrayRef<llvm::AllocaInst*> locals);

// "v" or "m.area", from the names that Clang gives to values. Empty when there are none.
std::string variableName(const llvm::Value& pointer);

}  // namespace ferry::passes::checker
