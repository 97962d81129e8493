// Lanes that each read a row of their own, as in a matrix times a vector, would fetch every element
// by itself. Instead each reads 16 bytes at once, and the tile is turned over in the registers:
//
//   lane 0:  a0 a1 a2 a3            a0 b0 c0 d0
//   lane 1:  b0 b1 b2 b3     ->     a1 b1 c1 d1
//   ...                             ...
//
// The same serves the neighbouring fields of a structure that each lane looks up.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/cpu/vectors/lane_plan.h"

namespace ferry::passes::cpu {

// Unrolls the inner loops that read such rows, so that each trip has a tile. If it returns true,
// the plan and its analyses are out of date.
bool unrollRows(const LanePlan& plan);

// Two or four loads of neighbouring elements, by rising address, which may all be done where `load`
// is. Empty unless it is the first of them to run.
using Tile = llvm::SmallVector<llvm::LoadInst*, 4>;
Tile tileFrom(llvm::LoadInst& load, const LanePlan& plan,
              llvm::function_ref<bool(llvm::LoadInst*)> is_taken);

// From each lane's address of the tile's first element, a vector for each of its loads.
llvm::SmallVector<llvm::Value*, 4> emitTile(llvm::IRBuilder<>& builder, const Tile& tile,
                                            llvm::ArrayRef<llvm::Value*> addresses);

// The bytes that the access moves on in each trip of its inner loop, if they divide a tile; else 0.
unsigned stepAlongRow(const llvm::Instruction& access, const LanePlan& plan);

}  // namespace ferry::passes::cpu
