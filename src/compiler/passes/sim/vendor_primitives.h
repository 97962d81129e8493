// Each of these writes what stands in for one of its vendor's intrinsics. The result is nothing
// for an intrinsic that the simulator does not have, and is ignored for one that returns void.
#pragma once

#include <optional>

#include "compiler/passes/sim/builder.h"

namespace ferry::passes::sim {

// `name` lacks "llvm.nvvm." or "llvm.amdgcn.", and the suffixes of an overloaded intrinsic.
std::optional<llvm::Value*> lowerNvvm(llvm::StringRef name, llvm::CallInst& call, Builder& builder);
std::optional<llvm::Value*> lowerAmdgcn(llvm::StringRef name, llvm::CallInst& call,
                                        Builder& builder, unsigned lanes);

// AMD's clock of 100 MHz.
llvm::Value* steadyClock(Builder& builder);

// What both vendors have.
llvm::Value* isInSharedMemory(llvm::Value* pointer, Builder& builder);
llvm::Value* isInPrivateMemory(llvm::Value* pointer, Builder& builder);
llvm::Value* sleep(Builder& builder);

}  // namespace ferry::passes::sim
