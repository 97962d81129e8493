#include "compiler/passes/cpu/vectors/lane_regions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

namespace ferry::passes::cpu {
namespace {

using Blocks = llvm::SmallSetVector<llvm::BasicBlock*, 16>;

Blocks blocksBetween(LaneRegion region) {
  Blocks inside;
  auto follow = [&](llvm::BasicBlock* block) {
    for (llvm::BasicBlock* next : llvm::successors(block))
      if (next != region.exit) inside.insert(next);
  };
  follow(region.entry);
  for (size_t index = 0; index < inside.size(); index++) follow(inside[index]);
  return inside;
}

bool hasOneWayIn(LaneRegion region) {
  Blocks inside = blocksBetween(region);
  auto belongs = [&](llvm::BasicBlock* from) {
    return from == region.entry || inside.contains(from);
  };
  return !inside.contains(region.entry) && llvm::all_of(inside, [&](llvm::BasicBlock* block) {
    return llvm::all_of(llvm::predecessors(block), belongs);
  });
}

}  // namespace

// The ends move apart until they make a region, as the loop's header and latch always do.
bool LaneRegions::enclose(llvm::BasicBlock& branch, const LoopAnalyses& analyses,
                          const llvm::PostDominatorTree& post_dominators) {
  if (entryAround(branch) || exitOf(branch)) return false;
  auto after = [&](llvm::BasicBlock* block) {
    return post_dominators[block]->getIDom()->getBlock();
  };
  LaneRegion region = {&branch, after(&branch)};
  while (true) {
    region.exit = post_dominators.findNearestCommonDominator(region.exit, after(region.entry));
    const llvm::Loop* loop = analyses.loops.getLoopFor(region.entry);
    bool stays_in_loop = loop->contains(region.exit);
    if (stays_in_loop &&
        (analyses.loops.getLoopFor(region.exit) != loop || entryAround(*region.exit)))
      region.exit = after(region.exit);
    else if (!stays_in_loop || entryAround(*region.entry) || !hasOneWayIn(region))
      region.entry = analyses.dominators[region.entry]->getIDom()->getBlock();
    else
      break;
  }
  for (llvm::BasicBlock* block : blocksBetween(region)) {
    entries_[block] = region.entry;
    exits_.erase(block);
  }
  exits_[region.entry] = region.exit;
  return true;
}

bool LaneRegions::isMeetingPlace(const llvm::BasicBlock& block) const {
  return llvm::any_of(llvm::predecessors(&block), [&](const llvm::BasicBlock* from) {
    return entryAround(*from) || exitOf(*from);
  });
}

}  // namespace ferry::passes::cpu
