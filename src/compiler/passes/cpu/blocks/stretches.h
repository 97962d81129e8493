// Divides the code of one thread of a team into what the team does once and what each thread does.
//
// The team's blocks hold the barriers, the branches that decide which barrier comes next, and the
// places where the paths from those branches meet. Between any two of them lies a stretch: code
// with one way in and one way out, which one thread can run to its end before the next starts.
//
//   a[t] = x;                                 stretch
//   for (half = 128; half; half /= 2) {       the team's
//     barrier;                                the team's
//     if (t < half) a[t] += a[t + half];      stretch
//   }
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace ferry::passes::cpu {

// The numbers from `begin` up to `end`.
struct ThreadRange {
  llvm::Value* begin;
  llvm::Value* end;
};

// A range of threads, or a range of columns in a range of rows.
struct Threads {
  uint32_t row_length = 0;  // 0 if they are not taken as rows
  ThreadRange along;        // their numbers, or their columns
  ThreadRange rows = {};
};

struct Stretch {
  llvm::BasicBlock* before;               // the team's, with no other successor
  std::vector<llvm::BasicBlock*> blocks;  // each after those that dominate it; the last leaves
  Threads threads;                        // those that run it
  bool combines = false;                  // it adds each thread's part to a reduction

  llvm::BasicBlock& first() const { return *blocks.front(); }
  llvm::BasicBlock& last() const { return *blocks.back(); }
  // Not if it takes a lock: all threads would enter a critical section before any left it.
  bool canBeCut() const;
};

// A barrier, or either end of the step that combines a reduction.
bool isMeetingPoint(const llvm::Instruction& instruction);

class Stretches {
 public:
  // The function has one return, and its loops are in simplified form.
  Stretches(llvm::Function& function, llvm::Argument& thread, llvm::Value& size);

  // False when a thread may never come to the next barrier or to the end. Nothing else holds then.
  bool complete() const { return complete_; }

  llvm::Function& function() const { return function_; }
  llvm::Argument& thread() const { return thread_; }
  llvm::Value& size() const { return size_; }
  // In reverse post-order.
  const std::vector<Stretch>& all() const { return stretches_; }
  // Null for a block of the team's.
  const Stretch* of(const llvm::BasicBlock* block) const { return owners_.lookup(block); }
  bool hasAllThreads(const Stretch& stretch) const;
  // Whether it is computed once for the whole team.
  bool isTeamValue(const llvm::Value* value) const;

  // The block's branch goes straight to `join` for all but some threads. Makes the rest of the way
  // there a stretch of its own, for those threads alone. `threads` emits their ranges before `at`.
  void separate(llvm::BasicBlock& block, llvm::BasicBlock& join,
                llvm::function_ref<Threads(llvm::Instruction* at)> threads);

  // Makes a loop the team's. It lies on every path through a stretch that all threads run.
  void claimLoop(llvm::BasicBlock& header);

 private:
  llvm::BasicBlock* claimFrom(llvm::Instruction& instruction);
  void claimHead(llvm::BasicBlock& block);
  bool claimBranches();
  bool claimMerges();
  void startStretches();
  void settle();
  void collect();
  bool collect(Stretch& stretch, llvm::BasicBlock& start);

  llvm::Function& function_;
  llvm::Argument& thread_;
  llvm::Value& size_;
  llvm::SetVector<llvm::BasicBlock*> team_blocks_;
  llvm::MapVector<llvm::BasicBlock*, Threads> starts_;
  std::vector<Stretch> stretches_;
  llvm::DenseMap<const llvm::BasicBlock*, const Stretch*> owners_;
  bool complete_ = true;
};

}  // namespace ferry::passes::cpu
