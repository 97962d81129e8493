#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/cpu/vectors/lane_body.h"

namespace ferry::passes::cpu {

// Puts copies of a loop in front of it, each running some of its iterations several at a time. The
// loop itself then runs those that are left.
class LoopWidener {
 public:
  explicit LoopWidener(const LanePlan& plan);

  // For values that the stages depend on: they go before all of them.
  llvm::IRBuilder<>& setup() { return builder_; }
  llvm::Value* expand(const llvm::SCEV* value);
  llvm::Value* trips() const { return trips_; }

  // Runs whole groups of `lanes` iterations, for as long as no more than `limit` have run in all.
  // Streaming stores bypass the caches, and each group's must be whole cache lines.
  void addStage(unsigned lanes, llvm::Value* limit, bool streaming = false);
  // The same, with code of the caller's. If there is a group to run, `emit` gets the iteration to
  // end at, and writes the stage with the builder of `setup`.
  void addStage(unsigned lanes, llvm::Value* limit, llvm::function_ref<void(llvm::Value*)> emit);
  // After this the plan and its analyses are out of date.
  void finish();

  // For a stage's code.
  llvm::Value* done() const { return done_; }
  llvm::Value* inductionAt(llvm::PHINode& phi, llvm::Value* iteration);
  void defineInductions(LaneBody& body, llvm::Value* first_iteration);
  // What a reduction has come to, which each stage brings up to date.
  llvm::Value*& partial(llvm::PHINode& phi) { return partials_.at(&phi); }

 private:
  // What a header phi holds when `done_` iterations have run.
  llvm::Value* resumeValue(llvm::PHINode& phi);

  const LanePlan& plan_;
  llvm::BasicBlock* preheader_;
  llvm::IRBuilder<> builder_;
  llvm::SCEVExpander expander_;
  llvm::Value* trips_;
  llvm::Value* done_;
  llvm::DenseMap<llvm::PHINode*, llvm::Value*> steps_;     // of the inductions
  llvm::DenseMap<llvm::PHINode*, llvm::Value*> partials_;  // of the reductions
};

// For a loop with gathers, math calls, private arrays, calls or atomics. Returns the number of
// lanes, or 0.
unsigned widenIfCheaper(const LanePlan& plan, unsigned vector_bytes);

}  // namespace ferry::passes::cpu
