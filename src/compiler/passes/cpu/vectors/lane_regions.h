// Where the lanes of a loop may part ways, and so need masks.
//
// Around each branch on which lanes may disagree, this finds the smallest region that has one way
// in and one way out. Everywhere else the lanes stay together, and branch as the source does:
//
//   for (j = 0; j < n; j++) {         together, with an ordinary counter
//     r = distance(i, j);             the region's entry
//     if (r < cutoff) f += force(r);  its one block
//   }                                 its exit
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/PostDominators.h>

#include "compiler/passes/common/loop_analyses.h"

namespace ferry::passes::cpu {

// Both ends are in the same loop, and neither is inside a region.
struct LaneRegion {
  llvm::BasicBlock* entry;
  llvm::BasicBlock* exit;
};

class LaneRegions {
 public:
  // For a branch of a loop that is left only at its latch. Returns whether a region is new or grew.
  bool enclose(llvm::BasicBlock& branch, const LoopAnalyses& analyses,
               const llvm::PostDominatorTree& post_dominators);

  bool empty() const { return exits_.empty(); }
  // The entry of the region that the block is inside; null if there is none.
  llvm::BasicBlock* entryAround(const llvm::BasicBlock& block) const {
    return entries_.lookup(&block);
  }
  // Null unless the block is a region's entry.
  llvm::BasicBlock* exitOf(const llvm::BasicBlock& entry) const { return exits_.lookup(&entry); }
  // Whether lanes may come to it by different paths, or at different times.
  bool isMeetingPlace(const llvm::BasicBlock& block) const;

 private:
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> entries_;  // by the blocks inside
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> exits_;    // by the entries
};

}  // namespace ferry::passes::cpu
