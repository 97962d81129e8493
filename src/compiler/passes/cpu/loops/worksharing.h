// A worksharing or distribute loop, as the front ends write it:
//
//   init(&is_last, &lower, &upper, &stride)
//   for each chunk                   only with some schedules, and around an inner parallel loop
//     for (i = lower; i <= upper; i++) body
//
// The four slots stay in memory until the runtime calls go, so the loops that read them can be
// found.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <vector>

#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/openmp/loops.h"

namespace ferry::passes::cpu {

class Worksharing {
 public:
  static std::vector<Worksharing> in(llvm::Function& function);
  static std::vector<Worksharing> in(llvm::Function& function, Level level);

  llvm::CallInst& start() const { return start_.call(); }
  bool owns(const llvm::Instruction& call) const {
    return &call == &start() || &call == &next_.call();
  }
  llvm::Value* slot(LoopSlot slot) const { return next_.slot(slot); }
  Level level() const { return start_.isAmongTeams() ? Level::Teams : Level::Parallel; }
  // Whether its iterations may be run in any grouping: not sections, and not an ordered loop.
  bool isPlainLoop() const {
    return isDynamic() ? !abi::isOrdered(start_.schedule()) : !start_.mayBeSections();
  }
  bool isDynamic() const { return start_.entry() == Entry::DispatchInit; }

  // Each is null where there is none.
  llvm::Loop* chunkLoop(const llvm::LoopInfo& loops) const;
  llvm::Loop* iterationLoop(const llvm::LoopInfo& loops) const;

  // Computes the number of iterations, as 64 bits, just before start().
  llvm::Value* emitTrips() const;
  // Replaces the runtime calls, so that the loop runs the iterations from `begin` up to `end`,
  // counted from its first. With no range it runs them all.
  void runRange(const llvm::LoopInfo& loops, llvm::Value* begin = nullptr,
                llvm::Value* end = nullptr) const;

 private:
  Worksharing(openmp::WorksharingLoop start, openmp::WorksharingLoop next)
      : start_(start), next_(next) {}
  llvm::Loop* loopThatReadsStride(const llvm::LoopInfo& loops) const;
  llvm::Value* bound(llvm::IRBuilder<>& builder, LoopSlot which) const;

  openmp::WorksharingLoop start_;
  openmp::WorksharingLoop next_;  // the same call, for a static schedule
};

}  // namespace ferry::passes::cpu
