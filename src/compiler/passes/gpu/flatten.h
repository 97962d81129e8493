// Undoing the front ends' outlining, so that a whole kernel is one function. A parallel region
// becomes the code between two markers, until lowerRegionMarkers.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {

inline constexpr llvm::StringLiteral kBeginRegion = "__ferry_begin_region";
inline constexpr llvm::StringLiteral kEndRegion = "__ferry_end_region";

// False if LLVM cannot.
bool inlineCall(llvm::CallInst& call);

// Inlines what the front ends outlined and, while they are not recursive, the functions in `also`.
void inlineOutlined(llvm::Function& kernel, const FunctionSet& also = {});

// Such as a lambda that is a loop's body, and the accessors in it. Returns whether there were any.
bool inlineShortCalls(llvm::Function& kernel);

// `threads` is how many of the block's threads OpenMP counts as the region's.
void inlineParallelRegion(openmp::Parallel parallel, llvm::Value* threads);

// The instructions between the markers.
llvm::DenseSet<llvm::Instruction*> parallelCode(llvm::Function& kernel);

// Makes the thread's OpenMP state follow the markers, for the runtime calls that are left.
void lowerRegionMarkers(llvm::Function& kernel);

}  // namespace ferry::passes
