// Small tools that the passes of this folder share.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {

inline constexpr unsigned kGlobalAddressSpace = 1;
inline constexpr unsigned kSharedAddressSpace = 3;

// A variable of each team, as an ordinary pointer.
llvm::Constant* addShared(llvm::Module& module, llvm::Type* type, llvm::Align alignment,
                          const llvm::Twine& name);

// The size of those that the function itself uses.
uint64_t sharedBytesOf(llvm::Function& function);

// The pointer without its casts and constant offsets, and their sum.
std::pair<llvm::Value*, int64_t> splitOffset(llvm::Value* pointer, const llvm::DataLayout& layout);

// The value that `function` stores `offset` bytes into `object`; null unless there is just one.
llvm::Value* onlyValueStored(llvm::Function& function, llvm::Value* object, int64_t offset);

// The variable or argument that an address lies in, where that is plain.
llvm::Value* objectOf(llvm::Value* pointer);

// What the instruction does to memory that other threads can see.
llvm::ModRefInfo sharedAccessOf(llvm::Instruction& instruction);

// The hardware's own notions: see device/openmp/grid.cpp.
inline constexpr llvm::StringLiteral kBlockBarrier = "__ferry_block_barrier";
void blockBarrier(llvm::IRBuilder<>& builder);
llvm::Value* threadInBlock(llvm::IRBuilder<>& builder);
llvm::Value* blockThreads(llvm::IRBuilder<>& builder);
llvm::Value* blockInGrid(llvm::IRBuilder<>& builder);
llvm::Value* gridBlocks(llvm::IRBuilder<>& builder);
// Whether the threads of a block may see different values. What one keeps on its stack, or gets
// from a call, is taken to differ.
bool differsBetweenThreads(llvm::Value* value);

}  // namespace ferry::passes
