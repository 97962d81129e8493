// Reading the calls with which Clang starts a loop that has a static schedule.
#pragma once

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {

inline constexpr llvm::StringLiteral kDistributeInit = "__kmpc_distribute_static_init_";
inline constexpr llvm::StringLiteral kThreadInit = "__kmpc_for_static_init_";

enum InitOperand : unsigned { kSchedule = 2, kIsLast, kLower, kUpper, kStride, kChunk = 8 };
enum Schedule : uint32_t { kStaticChunked = 33, kDistributeChunked = 91, kDistribute = 92 };

bool hasSchedule(llvm::CallInst& init, Schedule schedule);
bool hasChunkOfOne(llvm::CallInst& init);

// Clang's default for a combined construct: a chunk for each team, as large as the team.
bool dealsOneChunkPerBlock(llvm::CallInst& init);

// Whether a distribute loop hands each chunk to a parallel region.
bool passesChunksOn(llvm::CallInst& init);

}  // namespace ferry::passes
