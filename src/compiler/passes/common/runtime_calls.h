// Finding and writing calls to the device runtime, which is linked late.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "compiler/passes/common/editing.h"

namespace ferry::passes {

// The function that a call names, even with the wrong type; null for an indirect call.
llvm::Function* calleeOf(const llvm::CallBase& call);

// Empty unless the instruction calls a function that the module only declares.
llvm::StringRef externalCallee(const llvm::Instruction& instruction);

// The function's calls to declared functions whose names start with `prefix`.
std::vector<llvm::CallInst*> callsIn(llvm::Function& function, llvm::StringRef prefix);

// The calls of the declared function with this name, or of all whose names start so.
std::vector<llvm::CallInst*> runtimeCalls(llvm::Module& module, llvm::StringRef name);
std::vector<llvm::CallInst*> runtimeCallsStartingWith(llvm::Module& module, llvm::StringRef prefix);

// Declares the function from the types given, if need be.
llvm::CallInst* callRuntime(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments = {});

// The parameter that a value is, or is loaded from a variable for; null if there is none. Flang
// passes each through a variable.
llvm::Argument* parameterBehind(llvm::Value* value);

// Room in the function's stack frame, as an ordinary pointer.
llvm::Value* stackSpace(llvm::Function& function, uint64_t bytes, llvm::Align alignment,
                        const llvm::Twine& name);

// An internal function with an empty entry block, built for the same processor as `sibling`.
llvm::Function* createHelper(llvm::Function& sibling, llvm::FunctionType* type,
                             const llvm::Twine& name);

}  // namespace ferry::passes
